"""Bind a socket, and run the service on it."""

import gc
import re
import signal
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from nodecast.api.learner import Learner
from nodecast.core.errors import InputError
from nodecast.graph.columns import to_list
from nodecast.graph.graph import Graph
from nodecast.live.server import views
from nodecast.live.server.guard import is_loopback
from nodecast.live.store import Store

SHORTEST_TOKEN = 16
GRACE = 2  # seconds that open requests get, once the server is told to stop
_MAKE_TOKEN = 'python -c "import secrets; print(secrets.token_urlsafe())"'


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """A bound socket. Only with a token may it be reached from other machines."""
    if token is None and not is_loopback(host):
        raise InputError(
            f"On {host!r} other machines could read and change the labels. Set a token in NODECAST_TOKEN first, or "
            f"leave out --host. This makes one: {_MAKE_TOKEN}"
        )
    if token is not None and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise InputError(
            f"The token needs {SHORTEST_TOKEN} or more ASCII characters, and no spaces. This makes one: {_MAKE_TOKEN}"
        )
    address, family = "127.0.0.1" if host == "localhost" else host, socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. See --port and --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms between head and body
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def prepare(store: Store) -> None:
    """Do now what the first requests would wait for: learn the history, draw the walks, and load the kernels."""
    ids = store.graph.index.column
    if any(type(node) not in (int, str) for node in (ids if isinstance(ids, list) else [])) or any(
        isinstance(label, tuple) for label in store.classes
    ):
        raise InputError(
            f"{store.path} cannot be served: HTTP names nodes by text or integers, and no class by a tuple."
        )
    small = Learner(Graph.from_edges(range(5), range(1, 6)), store.method, None, 0)
    small.learn_many({0: "a", 1: "a"})
    small.probabilities(3)
    small.learn(5, "b")
    small.forget(1)
    with store.reading() as learner, suppress(InputError):  # a method may refuse these labels; they can be corrected
        for model in (small, learner):
            for node in model.suggest(2) + to_list(model.graph.index.column[:1]):
                views.report(model, node, None)


def run(app: ASGIApp, listener: socket.socket) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn ends by raising it again; the store must close
    gc.freeze()  # a full collection of what is loaded by now would hold up a request
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE,
    )
    uvicorn.Server(config).run([listener])
