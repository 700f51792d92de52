"""Label diffusion: what random walks from each class's labels bring to a node, in bands of their length."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.neighbours import linked
from nodecast.methods.auto.rows import add
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Term, Terms

_FLOORS = {"near": 0.3, "middle": 0.01, "far": 0.01}  # under each band's logarithm
_NEAR_STEPS, _STEPS, _THOROUGH_STEPS = 6, 14, 48  # where the far band starts, and its latest end
_CONTRAST = 0.3  # a band is divided by this power of its variance, which is small on a graph that mixes quickly
_FAINT, _MANY, _SOME = 0.03, 1 / 3, 0.08  # a share of an even spread of the labels; two shares of the nodes
_DENSE = 0.25  # the share of labelled nodes from which longer walks add nothing
_SLOW = 18  # steps after which walks that have not mixed are slow
_MIXED = 0.15  # the far band ends once the classes' values differ by this share of what they did at its start
_SETTLED = 0.03  # or, on a large graph, once two steps change those differences by this share
_REMOTE = np.float32(1e-3)  # the share of an even spread of the labels below which no walk has reached a node


class Diffusion:
    """Steps come in pairs, whose sum shows no stripes on a bipartite graph."""

    def __init__(self, runs: Runs, thorough: bool) -> None:
        self._runs, degree = runs, runs.structure.degree
        # So scaled, each class's values tend to 1 everywhere.
        near = runs.clamp(runs.zeros(), degree.sum(where=runs.reached) / degree[runs.nodes])
        near[runs.nodes] = near.take(runs.nodes, axis=0) / np.maximum(runs.counts, 0.5)
        self._spare, self._pair = runs.empty(), runs.empty()
        add(self._two_steps(near, near), self._spare)
        middle = self._two_steps(near, runs.empty())
        add(middle, self._two_steps(middle, self._pair))
        self._sums = {"near": (near, 2), "middle": (middle, 4)}
        self.misses_many = self._missed("middle") >= _MANY
        """Whether short walks from the labels miss many nodes, and longer ones still some: as on a map."""
        self.is_slow = self._far(thorough) > _SLOW
        """Whether the walks went on for long without mixing."""
        self.terms: Terms = {name: self._band(*self._sums[name], floor) for name, floor in _FLOORS.items()}
        del self._spare, self._pair

    def _far(self, thorough: bool) -> int:
        """Sum the far band. Gives its last step."""
        first = spread = self._spread(self._pair)
        total = latest = self._two_steps(self._pair, self._runs.empty())
        is_dense = len(self._runs.nodes) >= _DENSE * len(total)
        last = _THOROUGH_STEPS if thorough else _NEAR_STEPS + 2 if is_dense else _STEPS
        for step in range(_NEAR_STEPS + 2, last + 1, 2):
            if step > _NEAR_STEPS + 2:
                add(total, latest := self._two_steps(latest, self._pair))
            self._sums["far"], before, spread = (total, step - _NEAR_STEPS), spread, self._spread(latest)
            is_settled = not thorough and _size(spread - before) < _SETTLED * _size(before)
            is_over = is_settled or _size(spread) < _MIXED * _size(first)
            if step == min(_STEPS, last) or (is_over and step < _STEPS):
                self.misses_many &= self._missed("far") >= _SOME
            if is_over:
                break
        return step

    def _two_steps(self, values: Array, out: Array) -> Array:
        return self._runs.average(self._runs.average(values, self._spare), out)

    def _missed(self, name: str) -> float:
        return float(np.mean(self.mass(name, self._runs.probe)[:, -1] < _FAINT))

    def mass(self, name: str, rows: slice | Array) -> Array:
        """[node, run]: what a band brings from all the labels, where an even spread would be 1."""
        (total, steps), counts = self._sums[name], self._runs.counts
        return np.einsum("nrc,rc->nr", total[rows], counts / (steps * np.maximum(counts.sum(axis=1, keepdims=True), 1)))

    def balanced_mass(self, rows: slice | Array) -> Array:
        """[node, run]: the same for the two nearer bands, where each class counts alike however many labels it has."""
        means = [self._sums[name][0][rows] / self._sums[name][1] for name in ("near", "middle")]
        return np.einsum("bnrc->nr", means).clip(0) / (2 * self._runs.n_classes)

    def remoteness(self, rows: slice | Array) -> Array:
        """[node, run]: near 1 where every band misses a node, and else near 0."""
        return _REMOTE / (_REMOTE + np.sum([self.mass(name, rows) for name in _FLOORS], axis=0).clip(0))

    def _band(self, total: Array, steps: int, floor: float) -> Term:
        runs = self._runs
        variance = np.square(_centred(runs.family.link(total[runs.probe, -1, : runs.n_classes], floor * steps))).mean()
        return linked(runs, total, floor * steps, float(variance + 1e-6) ** -_CONTRAST)

    def _spread(self, values: Array) -> Array:
        """How each class's value differs from the mean of all, at some nodes."""
        return _centred(values[self._runs.probe[::4], -1, : self._runs.n_classes])


def _centred(rows: Array) -> Array:
    return rows - np.einsum("nc->n", rows)[:, None] / rows.shape[1]


def _size(rows: Array) -> float:
    return float(np.sqrt(np.einsum("nc,nc->n", rows, rows)).mean())
