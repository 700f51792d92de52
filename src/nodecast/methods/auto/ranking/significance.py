"""Whether a node is nearer to the members than to random sets of nodes of like degree: a permutation test.

The statistic is a plain walk, which is not fitted to the members, so a random set is treated exactly as they are.
"""

from collections.abc import Iterator

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.diffusion.operator import Operator
from nodecast.diffusion.spmm import padded_zeros
from nodecast.methods.auto.evidence.proximity import FADING, HUB_POWER
from nodecast.methods.auto.structure import log_degrees

DRAWS = 1024

_STEPS = 6
_TOGETHER, _MOST_CELLS = 64, 16_000_000  # the sets that share a pass over the edges, and nodes times sets
_FEWEST_IN_BIN, _LIKE = 8, 1.2  # and the ratio within which degrees are alike
_TAIL = 10  # random sets that must reach a node's statistic for its own draws to give the p-value
_TAIL_GROUPS = 4  # ranges of degree, within which nodes pool their tails
_TIE = np.float32(1 - 1e-5)  # the walk is in single precision


class NullModel:
    """Random sets that have as many nodes in each bin as the members do: by number of neighbours, then total weight."""

    def __init__(self, operator: Operator) -> None:
        self._operator, self._n = operator, len(operator.degree)
        self._sent = np.exp(-HUB_POWER * log_degrees(operator.degree))
        self._bin, coarse = (
            np.full(self._n, -1, np.int32),
            _bins(operator.neighbours.astype(float), 2 * _FEWEST_IN_BIN, _LIKE),
        )
        for nodes in (coarse == number for number in range(coarse.max() + 1)):
            self._bin[nodes] = self._bin.max() + 1 + _bins(operator.degree[nodes], _FEWEST_IN_BIN, _LIKE)
        self._group = _bins(operator.degree, max(self._n // _TAIL_GROUPS, 1))

    def p_values(self, members: Ints, seed: int) -> Floats:
        """For every node. Random sets that hold the node itself do not count for it."""
        observed = self._walk(members[:, None])[:, 0] * _TIE
        reached, draws = np.zeros(self._n, int), np.full(self._n, DRAWS)
        highest = np.zeros((self._n, _TAIL + 1), np.float32)
        for sets in self.random_sets(members, np.random.default_rng(seed)):
            null = self._walk(sets)
            null[sets, np.arange(sets.shape[1])] = -1
            np.subtract.at(draws, sets.ravel(), 1)
            reached += np.count_nonzero(null >= observed[:, None], axis=1)
            highest = np.sort(np.hstack([highest, null]), axis=1)[:, -_TAIL - 1 :]
        p_values = (1 + reached) / (1 + draws)
        is_beyond = (reached < _TAIL) & (highest[:, 0] > 0)
        for group in np.unique(self._group[is_beyond]):
            pooled, nodes = highest[(self._group == group) & (highest[:, 0] > 0)], is_beyond & (self._group == group)
            share = _share_at_least((pooled[:, 1:] / pooled[:, :1]).ravel(), observed[nodes] / highest[nodes, 0])
            p_values[nodes] = share * (1 + _TAIL) / (1 + draws[nodes])
        return np.minimum(p_values, 1)

    def random_sets(self, members: Ints, rng: np.random.Generator) -> Iterator[Array]:
        """Batches [member, set]. In each bin, a set takes a run of the shuffled nodes, from a random place."""
        sizes, bins = np.bincount(self._bin), np.sort(self._bin[members])[:, None]
        starts, place = np.cumsum(sizes) - sizes, np.arange(len(members))[:, None]
        together = _TOGETHER if self._n * _TOGETHER <= _MOST_CELLS else _TOGETHER // 4
        for _ in range(DRAWS // together):
            shuffled = np.argsort(self._bin + rng.random(self._n))
            offsets = rng.integers(sizes[:, None], size=(len(sizes), together))
            yield shuffled[starts[bins] + (offsets[bins[:, 0]] + place) % sizes[bins]]

    def _walk(self, sets: Array) -> Array:
        """[node, set], by Horner's rule."""
        values, spare = (padded_zeros(self._n, sets.shape[1], np.float32) for _ in range(2))
        for step in range(_STEPS, 0, -1):
            values[sets, np.arange(sets.shape[1])] += np.float32(FADING**step) * self._sent[sets]
            self._operator.average(values, spare)
            values, spare = spare, values
        return values


def q_values(p_values: Floats) -> Floats:
    """The lowest false discovery rate at which each is significant (Benjamini and Hochberg 1995)."""
    order, adjusted = np.argsort(p_values)[::-1], np.empty(len(p_values))
    adjusted[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted


def _bins(degree: Floats, size: int, ratio: float = 1) -> Ints:
    """From 0 for the hubs. A bin has `size` nodes, if the graph does, and all others within `ratio` of its first."""
    ascending, bounds, taken = np.sort(-degree), [], 0
    while taken + 2 * size <= len(degree):
        bound = max(ascending[taken + size - 1], ascending[taken] / ratio)
        if (taken := int(np.searchsorted(ascending, bound, "right"))) + size <= len(degree):
            bounds.append(bound)
    return np.searchsorted(bounds, -degree).astype(np.int32)


def _share_at_least(null: Array, observed: Array) -> Floats:
    return (1 + len(null) - np.searchsorted(np.sort(null), observed)) / (1 + len(null))
