"""The views that need every node's prediction: progress, the grid of confident ones, suspect labels and evidence."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from nodecast.api.prediction import STATUSES
from nodecast.api.result import Result
from nodecast.core.arrays import Bools
from nodecast.graph.columns import key, to_list
from nodecast.live.events import Event
from nodecast.live.progress import learning_curve
from nodecast.live.server import team_messages as messages
from nodecast.live.server import views
from nodecast.live.server.details import Details
from nodecast.live.server.messages import sent
from nodecast.live.team import Team

CONFIDENT = 0.8  # a prediction below this probability is doubtful
TILES, SUSPECTS, EVENTS, REASONS = 24, 50, 30, 12
_TILE_CELLS, _TILE_TEXT = 3, 200


class ResultViews:
    def __init__(self, team: Team, details: Details | None) -> None:
        self._team, self._details = team, details
        self._predicting = threading.Lock()  # so that people who ask together share one fit
        self._cached: tuple[object, Result] | None = None

    def result(self) -> Result:
        with self._predicting:
            version = self._team.version()
            if self._cached is None or self._cached[0] != version:
                self._cached = version, self._team.store.predict_all()
            return self._cached[1]

    def progress(self) -> messages.Progress:
        result, checks = self.result(), self._team.marks("check")
        predicted, confident = _having(result, "predicted"), _confident(result)
        judged = sum(check.label is not None for check in checks)
        return messages.Progress(
            curve=[messages.Estimate(**estimate._asdict()) for estimate in learning_curve(checks)],
            checks=judged,
            checks_skipped=len(checks) - judged,
            predicted=_by_class(result, predicted),
            confident=int(confident.sum()),
            doubtful=int((predicted & ~confident).sum()),
            unreachable=int(_having(result, "unreachable").sum()),
            events=self.described(self._team.latest(EVENTS)),
        )

    def grid(self, result: Result, label: Any, exclude: Sequence[Any]) -> messages.Grid:
        """The most confident predictions of a class; by default, of the class that has most."""
        free = _confident(result)
        free[[result.position(node) for node in exclude if node in result]] = False
        counts = _by_class(result, free)
        if label is None and counts:
            label = max(counts, key=lambda pair: pair[1])[0]
        code = next((code for code, (name, _) in enumerate(counts) if key(name) == key(label)), -1)
        rows = np.flatnonzero(free & (result.codes == code))
        rows = rows[np.argsort(-result.confidence[rows], kind="stable")[:TILES]]
        nodes = zip(to_list(result.index.take(rows)), result.confidence[rows].tolist(), strict=True)
        return messages.Grid(label=label, tiles=[self._tile(node, label, p) for node, p in nodes], confident=counts)

    def suspects(self) -> messages.Suspects:
        """Labels that the others contradict, and that nobody has reviewed."""
        result = self.result()
        reviewed = {key(mark.node) for mark in self._team.marks("review") if key(mark.noted) == key(mark.label)}
        table = result.suspects().query("suspicion > 0.5") if len(result.classes) > 1 else None
        columns = (
            () if table is None else (table[name].tolist() for name in ("node", "label", "predicted", "suspicion"))
        )
        rows = [row for row in zip(*columns, strict=True) if row[1] != row[2] and key(row[0]) not in reviewed]
        history = self._team.history([row[0] for row in rows[:SUSPECTS]])
        authors = {key(event.node): event.by for event in reversed(history)}
        return messages.Suspects(
            suspects=[
                messages.Suspect(
                    **dict(self._tile(node, label, 1 - p)), predicted=sent(other), by=authors.get(key(node))
                )
                for node, label, other, p in rows[:SUSPECTS]
            ]
        )

    def evidence(self, node: Any) -> messages.Evidence:
        result = self.result()
        reasons = result.explain(node, count=REASONS)
        if not result.graph.attributes.relations:  # then a labelled node adds nothing to those that the page lists
            reasons = reasons[reasons["feature"].notna()]
        pairs = zip(reasons["reason"], reasons["weight"], strict=True)
        return messages.Evidence(evidence=[messages.Reason(words=words, share=share) for words, share in pairs])

    def described(self, events: Sequence[Event]) -> list[messages.Event]:
        cards = (views.card(event.node, event.label, self._details) for event in events)
        return [messages.Event(**dict(card), by=e.by, time=e.time) for card, e in zip(cards, events, strict=True)]

    def _tile(self, node: Any, label: Any, confidence: float) -> messages.Tile:
        cells = [(header, cell[:_TILE_TEXT]) for header, cell in (self._details.of(node) if self._details else [])]
        card = views.card(node, label, self._details)
        return messages.Tile(**dict(card), confidence=confidence, details=cells[:_TILE_CELLS])


def _having(result: Result, status: str) -> Bools:
    """Of a bipartite graph, only the first kind of node is labelled."""
    having = result.status_codes == STATUSES.index(status)
    if result.graph.first_kind is not None:
        having[: result.graph.n_nodes] &= result.graph.first_kind
    return having


def _confident(result: Result) -> Bools:
    """While one class is all that is known, its probability of 1 means nothing."""
    return _having(result, "predicted") & (result.confidence >= CONFIDENT) & (len(np.unique(result.task.codes)) > 1)


def _by_class(result: Result, chosen: Bools) -> list[tuple[Any, int]]:
    counts = np.bincount(result.codes[chosen], minlength=len(result.classes))
    return list(zip(map(sent, result.classes.tolist()), counts.tolist(), strict=True))
