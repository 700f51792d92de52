"""The routes. Predictions take turns at the store's learner; writes and /health do not wait for them."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from nodecast.api.export import first_kind_rows, result_table
from nodecast.core.errors import InputError, NodecastError
from nodecast.io.writers import write_table
from nodecast.live.assignment import Assignments, Client
from nodecast.live.contents import StaleWriteError
from nodecast.live.server import messages, team_routes, views
from nodecast.live.server.details import Details
from nodecast.live.server.guard import PAGE, PAGE_PATHS, Guard
from nodecast.live.server.messages import sent
from nodecast.live.store import Store
from nodecast.live.team import Team

MOST_SUGGESTIONS = 1000

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}  # Windows' registry may say otherwise
_REFUSALS = {
    401: "The token is missing or wrong",
    403: "The request comes from another origin, or names another host",
    408: "The body stopped arriving",
    412: "The header Nodecast-Store names another store",
    413: "The body is too large",
    415: "The body is not declared as JSON",
    422: "Bad input. Nothing was changed",
    503: "The store's file or a solver failed, or the server is stopping",
}


def build(store: Store, token: str | None = None, details: Details | None = None) -> FastAPI:
    """The service as an ASGI application. Without a token it answers only to loopback names."""
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="nodecast", version="1", docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_middleware(Guard, token=token)
    for kind in (NodecastError, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    team = Team(store)
    assignments = Assignments(team)

    async def same_store(request: Request) -> None:
        if request.headers.get("nodecast-store", team.store_id) != team.store_id:
            raise HTTPException(412, "This address now serves another store. Nothing was changed. Reload the page.")

    router = APIRouter(
        route_class=_StrictRoute,
        responses={code: {"model": messages.Problem, "description": text} for code, text in _REFUSALS.items()},
        # The token is named for the description; the guard checks it.
        dependencies=[Depends(same_store), *([Depends(HTTPBearer())] if token else [])],
    )
    _add_questions(router, store, assignments, details)
    _add_writes(router, store)
    team_routes.add(router, team, assignments, details)
    app.include_router(router)
    for path in PAGE_PATHS:
        app.add_route(path, _page_file, include_in_schema=False)
    return app


def _add_questions(router: APIRouter, store: Store, assignments: Assignments, details: Details | None) -> None:
    @router.post("/predict")
    def predict(body: messages.Nodes) -> messages.Predictions:
        """Each node's label, in the order asked."""
        with store.reading() as learner:
            return messages.Predictions(predictions=[views.prediction(learner, node) for node in body.nodes])

    @router.get("/suggestions")
    def suggest(
        count: Annotated[int, Query(ge=0, le=MOST_SUGGESTIONS)] = 1,
        exclude: Annotated[list[str], Query(description="Nodes not to suggest.")] = [],  # noqa: B006
        label: Annotated[str | None, Query(description="A class whose members are wanted.")] = None,
        client: Annotated[str | None, Query(max_length=200, description="Its earlier nodes are given back.")] = None,
        reserve: Annotated[bool, Query(description="False neither makes reservations nor heeds them.")] = True,
    ) -> messages.Suggestions:
        """The unlabelled nodes that are most worth labelling, best first. Others are not offered them for a while."""
        chooser = assignments if reserve else Assignments(Team(store))
        nodes = chooser.suggest(count, exclude, Client(client) if client else None, label)
        return messages.Suggestions(suggestions=list(map(sent, nodes)))

    @router.get("/health")
    async def health() -> messages.Health:
        """What the store holds."""
        return await asyncio.to_thread(views.health, store)  # FastAPI's own threads may all be waiting to predict

    @router.get("/node")
    def node(id: str) -> messages.Report:
        """A node's prediction, the reasons for it, its details and its neighbourhood."""
        with store.reading() as learner:
            return views.report(learner, id, details)

    @router.get("/search")
    def search(text: Annotated[str, Query(min_length=1, max_length=200)]) -> messages.Matches:
        """The first nodes whose id or details hold the text."""
        return messages.Matches(matches=views.search(store.graph, details, text))

    @router.get("/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
    def export(all_nodes: Annotated[bool, Query(description="Both kinds of a bipartite graph.")] = False) -> Response:
        """Every node's label, as `nodecast store export` writes it."""
        result = store.predict_all()
        table = result_table(result) if all_nodes else first_kind_rows(result_table(result), result.graph)
        with TemporaryDirectory() as folder:
            path = Path(folder, "predictions.csv")
            write_table(table, path)
            headers = {"Content-Disposition": f"attachment; filename={path.name}"}
            return Response(path.read_bytes(), headers=headers, media_type="text/csv")


def _add_writes(router: APIRouter, store: Store) -> None:
    def size() -> messages.Size:
        return messages.Size(**store.summary())

    @router.post("/labels", responses={409: {"model": messages.Conflict, "description": "A label is not as expected"}})
    def label(body: messages.NewLabels) -> messages.Written:
        """Give, correct or take back labels: all of them, or none. They are on the disk when the answer comes."""
        changed = store.update(body.labels, expected=body.expected, by=body.by, request_id=body.request_id)
        given = [node for node, label in body.labels.items() if label not in (None, "")]
        return messages.Written(changed=changed, not_in_graph=store.summary(given)["not_in_graph"])

    @router.post("/edges")
    def connect(body: messages.NewEdges) -> messages.Size:
        """Set the weights of edges, or add to them, adding any new node. Sending the same again changes nothing."""
        edges, weighted = body.edges, any(edge.weight is not None for edge in body.edges)
        weights = [1.0 if edge.weight is None else edge.weight for edge in edges] if weighted else None
        ends = [edge.source for edge in edges], [edge.target for edge in edges]
        types = [edge.type for edge in edges] if any(edge.type is not None for edge in edges) else None
        store.add_edges(*ends, weights, types=types, increment=body.increment, by=body.by, request_id=body.request_id)
        return size()

    @router.post("/nodes")
    def add_nodes(body: messages.NewNodes) -> messages.Size:
        """Add the nodes that the graph lacks, without edges."""
        store.add_nodes(body.nodes, by=body.by)
        return size()

    @router.post("/points")
    def add_points(body: messages.NewPoints) -> messages.Size:
        """Join new points to their nearest, where the graph came from features."""
        store.add_points([point.features for point in body.points], [point.node for point in body.points], by=body.by)
        return size()


class _StrictRequest(Request):
    async def json(self) -> Any:
        try:
            return messages.parse(await self.body())
        except InputError as error:
            raise HTTPException(422, str(error)) from None


class _StrictRoute(APIRoute):
    """Python's JSON takes NaN, and of two labels for one node the last."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return strictly


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": messages.describe(error.errors())}, 422)
    if isinstance(error, StaleWriteError):
        current = {str(node): sent(label) for node, label in error.current.items()}
        return JSONResponse({"detail": str(error), "current": current}, 409)
    return JSONResponse({"detail": str(error)}, 422 if isinstance(error, InputError) else 503)


async def _page_file(request: Request) -> Response:
    path = PAGE / (request.scope["path"].removeprefix("/") or "index.html")
    return FileResponse(path, media_type=_TYPES[path.suffix])
