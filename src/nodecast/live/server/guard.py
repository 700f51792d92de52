"""Who may ask, and how much. A browser lets any page send requests to this machine, so loopback alone is not enough."""

import asyncio
import hmac
import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 16 * 2**20
LONGEST_PAUSE = 120  # seconds between the parts of a body
PAGE = Path(__file__).with_name("page")
# The same for every store, so they need no token.
PAGE_PATHS = ("/", *(f"/{path.name}" for path in sorted(PAGE.iterdir()) if path.suffix in (".js", ".css")))

_CLOSE = {"Connection": "close"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """Middleware that refuses other origins, other host names, a missing token and large bodies."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received, answered = 0, False

        async def counting() -> Message:
            nonlocal received
            try:
                async with asyncio.timeout(LONGEST_PAUSE):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"No part of the body came for {LONGEST_PAUSE} s.", _CLOSE) from None
            received += len(message.get("body", b""))
            _check_size(received)
            return message

        async def marking(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(scope["method"], scope["path"], Headers(scope=scope))
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, marking)
        try:
            await self._app(scope, counting, marking)
        except asyncio.CancelledError:  # uvicorn would print a traceback for each request that it gives up on
            if not answered:
                await JSONResponse({"detail": "The server is stopping."}, 503, _CLOSE)(scope, receive, marking)

    def _check(self, method: str, path: str, headers: Headers) -> None:
        host, public = headers.get("host", "").lower(), method == "GET" and path in PAGE_PATHS
        # A site that points its own name at this machine passes for the same origin, but not for the same Host.
        if self._token is None and not is_loopback(_host_name(host)):
            raise HTTPException(403, "Ask for this server as localhost or 127.0.0.1, or start it with a token.")
        foreign = headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
        if not public and (foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none")):
            raise HTTPException(403, "Pages of another origin may not use this server.")
        if self._token is not None and not public:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self._token.encode()):
                detail = "Send the server's token in the header 'Authorization: Bearer TOKEN'."
                raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        # A form of another site can send no JSON, even from a browser too old to name its origin.
        if method == "POST" and headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with the header 'Content-Type: application/json'.")
        _check_size(int(headers.get("content-length", 0)))


def _host_name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _check_size(size: int) -> None:
    if size > LARGEST_BODY:
        raise HTTPException(413, f"A request may hold at most {LARGEST_BODY >> 20} MiB. Send it in parts.")
