"""The routes under /team, which the page uses."""

from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, JSONResponse

from nodecast.graph.columns import key
from nodecast.live.assignment import Assignments, Client
from nodecast.live.contents import StaleWriteError
from nodecast.live.server import team_messages as messages
from nodecast.live.server import views
from nodecast.live.server.details import PICTURE_TYPES, Details
from nodecast.live.server.messages import Problem, sent
from nodecast.live.server.result_views import EVENTS, ResultViews
from nodecast.live.team import Step, Team
from nodecast.methods import DEFAULT


def add(router: APIRouter, team: Team, assignments: Assignments, details: Details | None) -> None:
    results = ResultViews(team, details)
    _add_views(router, team, results, details)
    _add_reservations(router, team, assignments, results, details)
    _add_steps(router, team, results)


def _add_views(router: APIRouter, team: Team, results: ResultViews, details: Details | None) -> None:
    @router.get("/team")
    def overview() -> messages.Overview:
        """Which store this is, and its classes with their keys and colours."""
        counts = team.counts()
        classes = [
            {**style, "label": sent(style["label"]), "given": counts[key(style["label"])]} for style in team.styles()
        ]
        facts: dict[str, Any] = dict(views.health(team.store)) | {"classes": classes}
        return messages.Overview(**facts, store=team.store_id, skipped=len(team.skipped()))

    @router.get("/team/progress")
    def progress() -> messages.Progress:
        """The estimated accuracy as labels have grown, the predictions by class, and the latest labels."""
        return results.progress()

    @router.get("/team/suspects")
    def suspects() -> messages.Suspects:
        """The labels that the others contradict most, and that nobody has reviewed."""
        return results.suspects()

    @router.get("/team/evidence")
    def evidence(id: str) -> messages.Evidence:
        """The features and relations that speak for a node's prediction."""
        return results.evidence(id)

    pictures: Any = {200: {"content": {"image/*": {}}}, 404: {"model": Problem, "description": "It has none"}}

    @router.get("/picture", response_class=Response, responses=pictures)
    def picture(id: str) -> Response:
        """A node's picture."""
        if details is None or (path := details.picture(id)) is None:
            raise HTTPException(404, f"Node {id!r} has no picture.")
        return FileResponse(path, media_type=PICTURE_TYPES[path.suffix.lower()])


def _add_reservations(
    router: APIRouter, team: Team, assignments: Assignments, results: ResultViews, details: Details | None
) -> None:
    @router.post("/team/next")
    def next_node(body: messages.NextNode) -> messages.Next:
        """Reserve the next node to label."""
        node, source = assignments.next(_client(body), body.random, body.seek) or (None, None)
        held = set(map(key, team.unlabelled(assignments.held(_client(body)))))
        return messages.Next(node=sent(node), source=source, held=len(held))

    @router.post("/team/open")
    def open_node(body: messages.OneNode) -> messages.Opened:
        """Reserve a node, and describe it."""
        with team.store.reading() as learner:
            report = views.report(learner, body.node, details)
            has_evidence = team.store.method.name == DEFAULT and bool(learner.graph.attributes)
        assignments.hold(_client(body), [report.node])
        history = results.described(team.history([report.node])[:EVENTS])
        holders = assignments.holders(report.node, _client(body))
        return messages.Opened(**dict(report), history=history, holders=holders, has_evidence=has_evidence)

    @router.post("/team/grid")
    def grid(body: messages.OneClass) -> messages.Grid:
        """Reserve the most confident predictions of a class."""
        result = results.result()
        with assignments.choosing(_client(body)) as held:
            found = results.grid(result, body.label, [*held, *team.skipped()])
            assignments.hold(_client(body), [tile.node for tile in found.tiles])
        return found

    @router.post("/team/release", status_code=204)
    def release(body: messages.Asker) -> None:
        """Give back a client's nodes."""
        assignments.hold(_client(body), [])


def _add_steps(router: APIRouter, team: Team, results: ResultViews) -> None:
    clash: Any = {409: {"model": messages.Clash, "description": "A label is not as expected"}}

    @router.post("/team/step", status_code=204, responses=clash)
    def step(body: messages.NewStep) -> Response:
        """Label, skip or review nodes. Sending the same step again changes nothing."""
        try:
            team.take(Step(body.labels, body.expected, body.skipped, body.checked, body.reviewed), body.by, body.step)
        except StaleWriteError as error:
            last = {key(event.node): event for event in reversed(team.history(list(error.current)))}
            answer = messages.Clash(detail=str(error), events=results.described(list(last.values())))
            return JSONResponse(answer.model_dump(), 409)
        return Response(status_code=204)

    @router.post("/team/undo")
    def undo(body: messages.Undo) -> messages.Events:
        """Take back a step. Labels that others have written since stay, and are listed."""
        return messages.Events(events=results.described(team.undo(body.step, body.by)))

    @router.post("/team/class", status_code=204)
    def restyle(body: messages.NewStyle) -> None:
        """Set a class's key or colour, or stop offering one that no node has."""
        if body.remove:
            team.remove_class(body.label, body.by)
        else:
            team.restyle(body.label, body.key, body.colour, body.by)


def _client(body: messages.Asker) -> Client:
    return Client(body.client, body.by)
