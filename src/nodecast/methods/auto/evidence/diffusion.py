"""Label diffusion: what random walks from each class's labels bring to a node, in bands of their length."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.neighbours import linked
from nodecast.methods.auto.rows import add
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Term, Terms, stored

_FLOORS = {"near": 0.3, "middle": 0.01, "far": 0.01}  # under each band's logarithm
_NEAR_STEPS, _STEPS, _MOST_STEPS = 6, 14, 48  # where the far band starts; its usual end on a large graph; its latest
_CONTRAST = 0.3  # a band is divided by this power of its variance, which is small on a graph that mixes quickly
_SLOW = 18  # steps after which walks that have not mixed are slow
_MIXED = 0.15  # the far band ends once the classes' values differ by this share of what they did at its start
_SETTLED = 0.03  # or, on a large graph, once two steps change those differences by this share
_DENSE = 0.25  # the share of labelled nodes from which longer walks add nothing
_FAINT, _REMOTE = 0.03, np.float32(1e-3)  # shares of an even spread of the labels: hardly reached, and not at all
_SOME, _MANY = 0.04, 1 / 3  # shares of the nodes that are hardly reached
_REGULAR = 0.3  # a map's greatest standard deviation of the logarithm of the number of neighbours
_FLAT = 3.3  # and its ratio of the variances of the two nearer bands: 1.6 on a line, 3 in space, 9 in six dimensions


class Diffusion:
    """Steps come in pairs, whose sum shows no stripes on a bipartite graph."""

    def __init__(self, runs: Runs, thorough: bool) -> None:
        self._runs, degree = runs, runs.structure.degree
        # So scaled, each class's values tend to 1 everywhere.
        near = runs.clamp(runs.zeros(), degree.sum(where=runs.reached) / degree[runs.nodes], 1 / runs.counts.clip(0.5))
        self._spare, self._pair = runs.empty(), runs.empty()
        add(self._two_steps(near, near), self._spare)
        middle = self._two_steps(near, runs.empty())
        add(middle, self._two_steps(middle, self._pair))
        self._sums = {"near": (near, 2), "middle": (middle, 4)}
        first, second = (self.mass(name, runs.probe)[:, -1] for name in self._sums)
        is_flat = runs.structure.log_neighbours[runs.probe].std() <= _REGULAR and first.var() <= _FLAT * second.var()
        self.is_map = bool(is_flat and np.mean(first < _FAINT) >= _MANY)
        """Whether the labels lie far apart on a lattice, or on a graph of nearest neighbours in few dimensions."""
        last = _MOST_STEPS if thorough or np.mean(second < _FAINT) >= _SOME else _STEPS
        if not thorough and (self.is_map or len(runs.nodes) >= _DENSE * len(near)):  # a map is left to interpolation
            last = _NEAR_STEPS + 2
        self.is_slow = self._far(last, thorough) > _SLOW
        """Whether the walks went on for long without mixing."""
        self.terms: Terms = {name: self._band(*self._sums[name], floor) for name, floor in _FLOORS.items()}
        del self._spare, self._pair

    def _far(self, last: int, thorough: bool) -> int:
        """Sum the far band. Gives the step at which it ended."""
        first = spread = self._spread(self._pair)
        total = latest = self._two_steps(self._pair, self._runs.empty())
        for step in range(_NEAR_STEPS + 2, last + 1, 2):
            if step > _NEAR_STEPS + 2:
                add(total, latest := self._two_steps(latest, self._pair))
            before, spread = spread, self._spread(latest)
            if _size(spread) < _MIXED * _size(first):
                break
            if not thorough and _size(spread - before) < _SETTLED * _size(before):
                break
        self._sums["far"] = total, step - _NEAR_STEPS
        return step

    def _two_steps(self, values: Array, out: Array) -> Array:
        return self._runs.average(self._runs.average(values, self._spare), out)

    def mass(self, name: str, rows: slice | Array) -> Array:
        """[node, run]: what a band brings from all the labels, where an even spread would be 1."""
        (total, steps), counts = self._sums[name], self._runs.counts
        scale = counts / (steps * np.maximum(counts.sum(axis=1, keepdims=True), 1))
        return np.einsum("nrc,rc->nr", stored(total)(rows), scale)

    def balanced_mass(self, rows: slice | Array) -> Array:
        """[node, run]: the same for the two nearer bands, where each class counts alike however many labels it has."""
        means = [stored(self._sums[name][0])(rows) / self._sums[name][1] for name in ("near", "middle")]
        return np.einsum("bnrc->nr", means).clip(0) / (2 * self._runs.n_classes)

    def remoteness(self, rows: slice | Array) -> Array:
        """[node, run]: near 1 where every band misses a node, and else near 0."""
        return _REMOTE / (_REMOTE + np.sum([self.mass(name, rows) for name in _FLOORS], axis=0).clip(0))

    def _band(self, total: Array, steps: int, floor: float) -> Term:
        runs = self._runs
        variance = np.square(
            _centred(runs.family.link(total.take(runs.probe, axis=0)[:, -1, : runs.n_classes], floor * steps))
        ).mean()
        return linked(runs, total, floor * steps, float(variance + 1e-6) ** -_CONTRAST)

    def _spread(self, values: Array) -> Array:
        """How each class's value differs from the mean of all, at some nodes."""
        return _centred(values[self._runs.probe[::4], -1, : self._runs.n_classes])


def _centred(rows: Array) -> Array:
    return rows - np.einsum("nc->n", rows)[:, None] / rows.shape[1]


def _size(rows: Array) -> float:
    return float(np.sqrt(np.einsum("nc,nc->n", rows, rows)).mean())
