"""What a store holds, in memory. It is a function of the log alone, so a store answers alike however it was reached."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from nodecast.api.classes import undeclared
from nodecast.api.learner import Learner
from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError, WorkLimitError
from nodecast.graph.columns import key
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.live.file import Change
from nodecast.live.growth import NOTHING, gathered_points, grown
from nodecast.methods import resolve
from nodecast.neighbors.point_set import PointSet

Pairs = Sequence[tuple[Any, Any]]  # node and label, which is None to take it back

# A learner may keep a number for each node and class. A write that it could not follow must not reach the log.
MOST_CLASSES, MOST_CELLS = 5_000, 1_000_000_000


class Contents:
    def __init__(self, settings: Mapping[str, Any], graph: Graph = NOTHING) -> None:
        self.method, self.seed, self.declared = resolve(settings["method"]), settings["seed"], settings["classes"]
        self.graph = graph
        self.given: dict[Any, tuple[Any, Any]] = {}  # key -> (node, label), in order of arrival
        self.last_change = 0
        self._settings = settings
        self._classes = set(map(key, self.declared or ()))  # every one so far
        self._points: list[pa.Table] = []
        self._lessons: list[Pairs] = []  # all the labels when the graph last changed, and then each write
        self._learner: Learner | None = None
        self._taught = 0

    def take(self, changes: Sequence[Change]) -> None:
        if batches := [change.tables for change in changes if change.tables]:
            self.graph = grown(self.graph, batches, self._settings["graph"])
            self._points += [batch["points"] for batch in batches if "points" in batch]
        last_batch = max((change.number for change in changes if change.tables), default=0)
        for change in changes:
            for node, label in change.labels:
                self.given.pop(key(node), None)
                if label is not None:
                    self.given[key(node)] = node, label
                    self._classes.add(key(label))
            if change.number == last_batch:
                self._lessons, self._learner = [list(self.given.values())], None
            else:
                self._lessons.append(change.labels)
            self.last_change = change.number

    def learner(self) -> Learner:
        """The learner, up to date. Only those who predict wait for it."""
        learner = self.lend_learner()
        self._learner = learner
        return learner

    def lend_learner(self) -> Learner:
        """The learner, to keep: the next one starts afresh. So does the next after an interruption here."""
        learner, self._learner = self._learner, None
        if learner is None:
            learner, self._taught = Learner(self.graph, self.method, self.declared, self.seed), 0
        for lesson in self._lessons[self._taught :]:
            _teach(learner, lesson)
        self._taught = len(self._lessons)
        return learner

    def labels(self) -> Labels:
        return _as_labels(list(self.given.values()))

    def points(self) -> tuple[PointSet, Ints]:
        """The points, and the node of each."""
        if not self._points:
            raise InputError("This store's graph was not made from features, so it takes edges but not points.")
        return gathered_points(self._points, **self._settings["points"])

    def news(self, pairs: Pairs) -> Pairs:
        """Those of `pairs` that change something, with nodes spelled as in the graph; or a refusal of them all."""
        self._check_classes([label for _, label in pairs if label is not None])
        index, news = self.graph.index, []
        for node, label in pairs:
            standing = self.given.get(key(node), (node, None))[1]
            position = self.graph.position(node) if label is None and standing is None else index.position(node)
            if key(label) != key(standing):
                news.append((node if position < 0 else index[position], label))
        return news

    def _check_classes(self, labels: Sequence[Any]) -> None:
        new = {key(label): label for label in dict.fromkeys(labels) if key(label) not in self._classes}
        if new and self.declared is not None:
            raise undeclared(next(iter(new.values())), list(self.declared))
        if new:
            check_class_count(len(self._classes) + len(new), self.graph.n_nodes)


def check_class_count(classes: int, nodes: int) -> None:
    if classes > (most := min(MOST_CLASSES, max(MOST_CELLS // max(nodes, 1), 100))):
        raise WorkLimitError(
            f"That would make {classes:,} classes, and a store of {nodes:,} nodes takes at most {most:,}. "
            "Are the labels really classes, and not ids or measurements?"
        )


def _teach(learner: Learner, lesson: Pairs) -> None:
    given = [pair for pair in lesson if pair[1] is not None]
    for node, label in lesson:
        if label is None:
            learner.forget(node)
    if len(given) == 1:
        learner.learn(*given[0])
    elif given:
        learner.learn_many(_as_labels(given))


def _as_labels(pairs: Pairs) -> Labels:
    return Labels.from_columns([node for node, _ in pairs], [label for _, label in pairs])
