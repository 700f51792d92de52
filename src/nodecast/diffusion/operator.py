"""The propagation operator: the few operations through which `auto` sees a graph, whose edges may be elsewhere."""

from functools import partial
from typing import Protocol

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.simd import aligned_empty
from nodecast.core.threads import over_rows, together
from nodecast.diffusion.reordering import is_scattered
from nodecast.diffusion.spmm import product
from nodecast.graph.adjacency import Adjacency
from nodecast.trees.shortest_paths import shortest_paths


class Operator(Protocol):
    degree: Floats  # each node's total weight
    neighbours: Offsets  # how many each node has
    component: Ints
    is_scattered: bool  # whether neighbours' rows are too far apart to stay in the cache

    def average(self, columns: Array, out: Array, momentum: float = 0) -> None:
        """Set `out` to each node's weighted mean of its neighbours' rows, or 0. Both are float32 and C-contiguous.

        `momentum` is as in `product`.
        """

    def nearest(self, nodes: Ints, codes: Ints) -> Ints:
        """The code of the nearest of `nodes`, or -1, for every node."""


class LocalOperator:
    """An `Operator` whose edges are in this process."""

    def __init__(self, graph: Adjacency) -> None:
        self._graph, self.matrix = graph, (graph.indptr, graph.indices, _entries(graph, np.float32))
        self.neighbours, self.is_scattered = np.diff(graph.indptr), is_scattered(graph.indptr, graph.indices)

        def divide() -> None:
            over_rows(partial(_divide_rows, graph.indptr, graph.weights, graph.degree, self.matrix[2]), graph.indptr)

        together(divide, lambda: graph.component, entries=len(graph.indices))
        self.degree, self.component = graph.degree, graph.component

    def average(self, columns: Array, out: Array, momentum: float = 0) -> None:
        product(*self.matrix, columns, out, momentum)

    def nearest(self, nodes: Ints, codes: Ints) -> Ints:
        return shortest_paths(self._graph, nodes, codes).tag


class ReorderedOperator:
    """A `LocalOperator` whose node i is the graph's `order[i]`, and whose node `place[i]` is the graph's i."""

    def __init__(self, graph: Adjacency, order: Ints) -> None:
        self.degree, self.neighbours = graph.degree[order], np.diff(graph.indptr)[order]
        self.component, self.place = graph.component[order], np.empty_like(order)
        self.place[order] = np.arange(len(order), dtype=np.int32)
        indptr = np.concatenate([[0], np.cumsum(self.neighbours)])
        self._graph, self._order = graph, order
        self.matrix = indptr, _entries(graph, np.int32), _entries(graph, np.float32)
        over_rows(partial(_move_rows, *graph.arrays, graph.degree, self.place, *self.matrix), graph.indptr)
        self.is_scattered = is_scattered(*self.matrix[:2])

    def average(self, columns: Array, out: Array, momentum: float = 0) -> None:
        product(*self.matrix, columns, out, momentum)

    def nearest(self, nodes: Ints, codes: Ints) -> Ints:
        return shortest_paths(self._graph, self._order[nodes], codes).tag[self._order]


def _entries(graph: Adjacency, dtype: type) -> Array:
    return aligned_empty(1, len(graph.indices), dtype)[0]


@kernel(allocates=False)
def _move_rows(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    degree: Floats,
    place: Ints,
    new_indptr: Offsets,
    new_indices: Ints,
    shares: Array,
    start: int,
    stop: int,
) -> None:
    for node in range(start, stop):
        prefetch(new_indptr, place[min(node + 16, stop - 1)])
        soon = new_indptr[place[min(node + 8, stop - 1)]]
        prefetch(new_indices, soon)
        prefetch(shares, soon)
        shift = new_indptr[place[node]] - indptr[node]
        for entry in range(indptr[node], indptr[node + 1]):
            new_indices[entry + shift], shares[entry + shift] = place[indices[entry]], weights[entry] / degree[node]


@kernel(allocates=False)
def _divide_rows(indptr: Offsets, weights: Floats, degree: Floats, shares: Array, start: int, stop: int) -> None:
    for node in range(start, stop):
        for entry in range(indptr[node], indptr[node + 1]):
            shares[entry] = weights[entry] / degree[node]
