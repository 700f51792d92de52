"""A large store's learner, seen through the nodes and edges that came after it was built."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from heapq import nlargest
from typing import Any

import numpy as np

from nodecast.api.learner import LeakCheck, Learner
from nodecast.api.result import Result
from nodecast.base.decision import choose
from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats
from nodecast.core.errors import whole_number
from nodecast.core.types import Info, Label, Node
from nodecast.graph.columns import key
from nodecast.graph.graph import Graph
from nodecast.live.beliefs import Beliefs
from nodecast.live.learner import StoreLearner
from nodecast.live.recent import RecentEdges
from nodecast.live.versions import Version

_HEAVIEST = 10  # edges of a new node along which `nearby` looks
_NOTE = "The latest nodes and edges were added to the last fit locally."


class GrownLearner(StoreLearner):
    """It answers for one `state` of the store, and cannot be taught. To `base`, labelled new nodes are isolated."""

    def __init__(self, base: StoreLearner, recent: RecentEdges, latest: Version, state: Any) -> None:
        self.recent, self.state, self._base, self._latest = recent, state, base, latest
        self.method, self.seed, self._online, self._revealed = base.method, base.seed, base._online, base._revealed
        self._classes, self._lacking = base._classes, base._lacking
        self._beliefs = Beliefs(base._online, recent, partial(_label_of, base, recent))

    @property
    def graph(self) -> Graph:  # type: ignore[override]
        return self._latest.graph

    @property
    def info(self) -> Info:
        return self._base.info

    def predict(self, node: Node) -> Label | None:
        if (position := self._affected(node)) < 0:
            return self._base.predict(node)
        if (row := self._beliefs.of(position)) is None:
            return None
        return self._classes.names[choose(row, row, self._revealed.classes, self._online.tie)]

    def probabilities(self, node: Node) -> dict[Label, float]:
        if (position := self._affected(node)) < 0:
            return self._base.probabilities(node)
        return dict(zip(self.classes, self._row(position).tolist(), strict=True))

    def status(self, node: Node) -> str:
        if (position := self._affected(node)) < 0:
            return self._base.status(node)
        return "unreachable" if self._beliefs.of(position) is None else "predicted"

    def nearby(self, node: Node, count: int = 5) -> list[tuple[Node, Label, float]]:
        if (position := self._affected(node)) < self._base.graph.n_nodes:
            return self._base.nearby(node, count)
        links, shares = self.recent.links.get(position, {}), defaultdict[tuple[Node, Label], float](float)
        total = sum(links.values())
        for other in nlargest(_HEAVIEST, links, links.__getitem__):
            name = self.recent.name(other)
            found = self._base.nearby(name, count) if other < self._base.graph.n_nodes else []
            for met, label, share in [(name, self.predict(name), 1.0)] if self.status(name) == "given" else found:
                shares[met, label] += share * links[other] / total
        largest = nlargest(whole_number("count", count, 1), shares, shares.__getitem__)
        return [(met, label, shares[met, label]) for met, label in largest]

    def suggest(self, *arguments: Any, **options: Any) -> list[Node]:
        return self._base.suggest(*arguments, **options)

    def detached(self) -> Learner | None:
        return self._base.detached()

    def predict_all(self) -> Result:
        task, fit = self._base.answers()
        rows, info = self._all_rows(fit.scores), {**fit.info, "notes": [*fit.info.get("notes", ()), _NOTE]}
        lacking = [pair for own, pair in self._lacking.items() if own not in self.recent.positions]
        fit = replace(fit, scores=rows, probabilities=rows, info=info)
        return self._result(self.graph, self._latest_task(task), fit, lacking)

    def _all_rows(self, old: Array) -> Floats:
        recent, beliefs, component = self.recent, self._beliefs, self._revealed.graph.component
        rows = np.pad(old.astype(float), ((0, len(recent.names)), (0, 0)))
        for node in filter(beliefs.is_affected, {*recent.links, *range(len(old), len(rows))}):
            rows[node] = self._row(node)
        member = np.full(len(component), -1)  # of each old component that only recent edges may connect to a label
        for own, (node, *_) in recent.touched.items():
            member[own] = -1 if beliefs.is_reached(node) else node
        joined = np.flatnonzero(member[component] >= 0)
        rows[joined] = rows[member[component[joined]]]
        return rows

    def _latest_task(self, task: Task) -> Task:
        """`task` on the latest graph, with the new nodes' labels after its own."""
        graph, positions, leaks = self.graph, self.recent.positions, LeakCheck(self.graph)
        new = {positions[own]: code for own, (_, code) in self._lacking.items() if own in positions}
        rank, leaks.names = self._revealed.by_code(np.arange(task.n_classes)), self.classes
        nodes = np.append(task.nodes, [*new]).astype(np.int32)
        codes = np.append(task.codes, rank[[*new.values()]]).astype(np.int32)
        attributes = leaks(nodes, codes)
        return Task(graph.adjacency, nodes, codes, task.n_classes, task.seed, attributes, graph.index, graph.first_kind)

    def _affected(self, node: Node) -> int:
        """The node's position, or -1 if `base` answers for it."""
        position = self.recent.position(node)
        return position if position >= 0 and self._beliefs.is_affected(position) else -1

    def _row(self, position: int) -> Floats:
        row = self._beliefs.of(position)
        return np.zeros(len(self._revealed.classes)) if row is None else row[self._revealed.classes]


def _label_of(base: StoreLearner, recent: RecentEdges, node: int) -> int:
    if node < base.graph.n_nodes:
        return int(base._revealed.code[node])
    return base._lacking.get(key(recent.name(node)), (None, -1))[1]
