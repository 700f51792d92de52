"""Label diffusion: what random walks from each class's labels bring to a node, in bands of their length."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.runs import Runs, Term, Terms, per_node

BANDS = {"near": (2, 0.3), "middle": (6, 0.01), "far": (48, 0.01)}  # the last step, and the floor under the logarithm
_CONTRAST = 0.3  # a band is divided by this power of its variance, which is small on a graph that mixes quickly
_MOST_STEPS = 14  # on a large graph
_SLOW = 18
_MIXED = 0.15  # the far band ends once the classes' values differ by this share of what they did at its start
_REMOTE = np.float32(1e-3)  # the share of an even spread of the labels below which no walk has reached a node


class Diffusion:
    def __init__(self, runs: Runs, thorough: bool) -> None:
        self._runs, self._sums, self.terms = runs, {}, Terms()
        degree = runs.structure.degree
        volume = degree.sum(where=runs.reached)
        values, spare, done = runs.zeros(), runs.zeros(), 0
        # So scaled, each class's values tend to 1 everywhere.
        values[runs.nodes] = runs.given * volume / (per_node(degree[runs.nodes]) * np.maximum(runs.counts, 0.5))
        for name, (last, floor) in BANDS.items():
            total, steps, mixed = runs.zeros(), 0, _MIXED * _contrast(runs, values)
            while done + steps < (last if thorough else min(last, _MOST_STEPS)):
                runs.average(runs.average(values, spare), values)
                _add(runs, total, values, spare)
                steps += 2
                if name == "far" and _contrast(runs, values) < mixed:
                    break
            self._sums[name] = total, steps
            self.terms[name], done = self._band(total, floor * steps), done + steps
        self.is_slow = done > _SLOW
        """Whether the walks went on for long without mixing."""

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
        return _REMOTE / (_REMOTE + np.sum([self.mass(name, rows) for name in BANDS], axis=0).clip(0))

    def _band(self, total: Array, floor: float) -> Term:
        runs = self._runs
        variance = runs.family.link(total[runs.sample, -1, : runs.n_classes], floor).var(axis=1).mean()
        scale = np.float32((variance + 1e-6) ** -_CONTRAST)
        return lambda rows: scale * runs.family.link(total[rows], floor)


def _contrast(runs: Runs, values: Array) -> float:
    return float(values[runs.sample[::4], -1, : runs.n_classes].std(axis=1).mean())


def _add(runs: Runs, total: Array, first: Array, second: Array) -> None:
    runs.blocks(lambda rows: np.add(total[rows], first[rows] + second[rows], out=total[rows]))
