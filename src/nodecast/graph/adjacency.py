"""A graph on the integers 0..n-1, as the flat arrays that kernels read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets, frozen
from nodecast.core.grouping import find, number_sets, singletons, unite
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.threads import over_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LONGEST = 1e290  # lengths are capped so that sums of them stay finite


class Edges(NamedTuple):
    source: Ints
    target: Ints
    weight: Floats

    @staticmethod
    def joined(parts: Iterable[Edges]) -> Edges:
        source, target, weight = zip(*parts, strict=True)
        return Edges(np.concatenate(source), np.concatenate(target), np.concatenate(weight))

    def take(self, rows: Array) -> Edges:
        return Edges(self.source[rows], self.target[rows], self.weight[rows])


@dataclass(frozen=True, eq=False)
class Adjacency:
    """A symmetric matrix in compressed rows: sorted, without loops or repeats, with positive finite weights.

    The arrays are read-only, and what derives from them is computed once.
    """

    indptr: Offsets
    indices: Ints
    weights: Floats

    def __post_init__(self) -> None:
        for array in self.arrays:
            frozen(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Adjacency, self.arrays

    @property
    def arrays(self) -> tuple[Offsets, Ints, Floats]:
        return self.indptr, self.indices, self.weights

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_edges(self) -> int:
        return len(self.indices) // 2

    @cached_property
    def weight_range(self) -> tuple[float, float]:
        """The lightest and the heaviest weight."""
        return (float(self.weights.min()), float(self.weights.max())) if self.n_edges else (1.0, 1.0)

    @property
    def is_weighted(self) -> bool:
        """Whether any two weights differ."""
        return self.weight_range[0] < self.weight_range[1]

    @cached_property
    def degree(self) -> Floats:
        """Each node's total weight."""
        degree = np.empty(self.n_nodes)
        over_rows(lambda start, stop: _sum_rows(self.indptr, self.weights, degree, start, stop), self.indptr)
        return frozen(degree)

    @cached_property
    def component(self) -> Ints:
        """Each node's connected component, numbered in order of first node."""
        sets = singletons(self.n_nodes)
        _connect(self.indptr, self.indices, sets)
        number_sets(sets)
        return frozen(sets)

    @cached_property
    def n_components(self) -> int:
        return int(self.component.max(initial=-1)) + 1

    @property
    def is_forest(self) -> bool:
        return self.n_edges == self.n_nodes - self.n_components

    def rows(self) -> Ints:
        """The row of each stored entry."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.int32), np.diff(self.indptr))

    def edges(self) -> Edges:
        """Each edge once, with source < target, sorted."""
        edges = Edges(np.empty(self.n_edges, np.int32), np.empty(self.n_edges, np.int32), np.empty(self.n_edges))
        _upper_triangle(*self.arrays, *edges)
        return edges

    def reweighted(self, weights: Floats) -> Adjacency:
        """The same edges, with another weight for each stored entry."""
        return Adjacency(self.indptr, self.indices, weights)

    def to_scipy(self) -> csr_array:
        from scipy.sparse import csr_array

        width = np.int32 if len(self.indices) < 2**31 else np.int64  # many libraries take only 32-bit indexes
        arrays = self.weights.copy(), self.indices.astype(width), self.indptr.astype(width)
        return csr_array(arrays, shape=(self.n_nodes, self.n_nodes))


@kernel(allocates=False)
def length(weight: float, heaviest: float) -> float:
    """An edge's length 1/w, in units of the shortest edge, so that the scale of the weights does not matter."""
    return min(heaviest / weight, LONGEST)


@kernel(allocates=False)
def fetch_row(indptr: Offsets, indices: Ints, weights: Floats, weighted: bool, node: int) -> None:
    """Start loading a row that a search will soon read. The processor finds the rest of a long one by itself."""
    for entry in range(indptr[node], min(indptr[node + 1] + 7, indptr[node] + 128), 8):
        prefetch(indices, entry)
        if weighted:
            prefetch(weights, entry)


@kernel(allocates=False)
def _sum_rows(indptr: Offsets, weights: Floats, sums: Floats, start: int, stop: int) -> None:
    for node in range(start, stop):
        total = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            total += weights[entry]
        sums[node] = total


@kernel(allocates=False)
def _connect(indptr: Offsets, indices: Ints, sets: Ints) -> None:
    # Two edges a node nearly always form the giant component, whose rows then need no visit (Sutton et al.'s Afforest).
    n = len(sets)
    for node in range(n):
        for entry in range(indptr[node], min(indptr[node] + 2, indptr[node + 1])):
            unite(sets, node, indices[entry])
    giant = n // 2
    for node in range(n):
        giant = find(sets, giant)
        if find(sets, node) != giant:
            for entry in range(indptr[node] + 2, indptr[node + 1]):
                unite(sets, node, indices[entry])


@kernel(allocates=False)
def _upper_triangle(
    indptr: Offsets, indices: Ints, weights: Floats, source: Ints, target: Ints, weight: Floats
) -> None:
    edge = 0
    for node in range(len(indptr) - 1):
        for entry in range(indptr[node], indptr[node + 1]):
            if indices[entry] > node:
                source[edge], target[edge], weight[edge] = node, indices[entry], weights[entry]
                edge += 1
