"""One round of belief propagation along a store's recent edges, from the answers of a learner that lacks them.

An edge says that its ends are alike as far as the fitted answers are correlated along the old edges. Nodes that only
recent edges connect to a label, new ones and whole old components, take their beliefs from the nearest that have some.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nodecast.base.method import Online
from nodecast.core.arrays import Floats
from nodecast.live.recent import RecentEdges

_SAMPLE = 2000  # edges on which the correlation is measured
_MOST_ALIKE = 0.95
_LEAST_MESSAGE = 0.05
_POSSIBLE = 1e-3  # the floor under the probability of a class that a node can have

Links = list[tuple[int, float]]


class Beliefs:
    """For one state of the store. Rows are by class code."""

    def __init__(self, online: Online, recent: RecentEdges, label_of: Callable[[int], int]) -> None:
        """`label_of` gives any node's code, or -1."""
        self._online, self._recent, self._label_of = online, recent, label_of
        self._revealed, self._graph = online.revealed, recent.base.adjacency
        self._groups: dict[int, Floats | None] = {}

    def is_affected(self, node: int) -> bool:
        """Whether the node is unlabelled, and the learner's own answer there does not hold."""
        if self._label_of(node) >= 0:
            return False
        return node >= self._graph.n_nodes or node in self._recent.links or not self.is_reached(node)

    def is_reached(self, node: int) -> bool:
        """Whether it is an old node that old edges connect to a label."""
        return node < self._graph.n_nodes and bool(self._revealed.present[self._revealed.component[node]].any())

    def of(self, node: int) -> Floats | None:
        """The probabilities of an affected node, or None if no label is connected to it."""
        if self.is_reached(node):
            neighbours = self._graph.indptr[node + 1] - self._graph.indptr[node]
            links = [*self._recent.links[node].items()]
            return self._updated(self._own(node), links, self._graph.degree[node], neighbours)
        if (group := self._group(node)) not in self._groups:
            self._solve(group)
        return self._groups[group]

    def _is_known(self, node: int) -> bool:
        return self._label_of(node) >= 0 or self.is_reached(node)

    def _own(self, node: int) -> Floats:
        """What a known node believes without the recent edges. The classes that it can pass on are not 0."""
        code, revealed = self._label_of(node), self._revealed
        row = self._online.scores(node) if code < 0 else (np.arange(revealed.n_codes) == code).astype(float)
        if node < self._graph.n_nodes:
            row += _POSSIBLE * (revealed.present[revealed.component[node], : len(row)] > 0)
        return row / row.sum()

    def _updated(self, own: Floats | None, links: Links, degree: float = 0.0, neighbours: int = 0) -> Floats | None:
        """`own`, or else the classes' shares, times the known neighbours' messages."""
        if not (links := [(other, gain) for other, gain in links if gain and self._is_known(other)]):
            return own
        rows, gains = np.array([self._own(other) for other, _ in links]), np.array([gain for _, gain in links])
        messages = np.log(np.maximum(1 + self._correlation * (rows / self._shares - 1), _LEAST_MESSAGE))
        # Neighbours repeat each other, so k of them count as the root of k.
        scores = np.sqrt(neighbours + len(links)) * (gains / (degree + np.abs(gains).sum())) @ messages
        start = self._shares if own is None else np.maximum(own, _POSSIBLE)
        row = start * np.exp(scores - scores.max()) * (rows.any(axis=0) | (own is not None and own > 0))
        return row / row.sum()

    def _group(self, node: int) -> int:
        """A new node stands for itself, and a negative number for an old component without labels."""
        return node if node >= self._graph.n_nodes else -1 - int(self._graph.component[node])

    def _links(self, group: int) -> Links:
        members = [group] if group >= 0 else self._recent.touched.get(-1 - group, [])
        return [link for member in members for link in self._recent.links.get(member, {}).items()]

    def _solve(self, start: int) -> None:
        """A group that adjoins known nodes goes by those. The others are filled in from there, layer by layer."""
        if (row := self._updated(None, self._links(start))) is not None:
            self._groups[start] = row
            return
        around: dict[int, Links] = {}
        rows, waiting = {}, [start]
        while waiting:
            if (group := waiting.pop()) in around or group in rows:
                continue
            if (row := self._updated(None, links := self._links(group))) is not None:
                rows[group] = row
            else:
                around[group] = [(self._group(other), gain) for other, gain in links if self._group(other) != group]
                waiting += [other for other, _ in around[group]]
        layer = {group for group, links in around.items() if any(other in rows for other, _ in links)}
        while layer:
            sums = {own: sum(gain * rows[other] for other, gain in around[own] if other in rows) for own in layer}
            rows |= {group: np.divide(total, np.sum(total)) for group, total in sums.items()}
            layer = {other for group in layer for other, _ in around[group] if other not in rows}
        self._groups |= {group: rows.get(group) for group in around}

    @cached_property
    def _shares(self) -> Floats:
        counts = self._revealed.present.sum(axis=0)[: self._revealed.n_codes] + 1.0
        return counts / counts.sum()

    @cached_property
    def _correlation(self) -> float:
        fitted, entries = self._online.approximate(), len(self._graph.indices)
        if fitted is None or not entries:
            return _MOST_ALIKE
        sample = np.arange(0, entries, 1 + entries // _SAMPLE)
        ends = fitted[np.stack([self._graph.indptr.searchsorted(sample, "right") - 1, self._graph.indices[sample]])]
        ends = ends[:, ends.any(axis=(0, 2))].astype(float)
        ends -= ends.sum(axis=(0, 1)) / max(2 * ends.shape[1], 1)
        return min(float(2 * (ends[0] * ends[1]).sum() + 1e-6) / float(np.square(ends).sum() + 1e-6), _MOST_ALIKE)
