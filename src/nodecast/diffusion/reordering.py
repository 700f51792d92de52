"""Reorder the nodes for cache locality, so that sparse matrix products find neighbours close together."""

import numpy as np

from nodecast.core.arrays import Bools, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.graph.adjacency import Adjacency

CACHED = 50_000  # nodes that fit in the cache in any order
_SAMPLE = 4_000


def local_order(graph: Adjacency) -> Ints:
    order = better_order(graph)
    return np.arange(graph.n_nodes, dtype=np.int32) if order is None else order


def better_order(graph: Adjacency) -> Ints | None:
    """Breadth-first order, unless the graph is small, in order already, or so like an expander that no order helps."""
    n = graph.n_nodes
    if is_scattered(graph.indptr, graph.indices):
        order, seen, first = np.empty(n, np.int32), np.zeros(n, bool), min(_SAMPLE, n // 100)
        reached = _search(graph.indptr, graph.indices, order, seen, 0, 0, first)
        if 2 * reached < (graph.indptr[order[:first] + 1] - graph.indptr[order[:first]]).sum():
            _search(graph.indptr, graph.indices, order, seen, first, reached, n)
            return order
    return None


def is_scattered(indptr: Offsets, indices: Ints) -> bool:
    """Whether the graph is large, and some of a sample of its edges join nodes that stand far apart."""
    if len(indptr) <= CACHED:
        return False
    entries = np.arange(0, len(indices), 1 + len(indices) // _SAMPLE)
    gaps = np.abs(np.searchsorted(indptr, entries) - indices[entries])
    return bool(np.count_nonzero(gaps > CACHED // 10) > len(entries) // 20)


@kernel(allocates=False)
def _search(indptr: Offsets, indices: Ints, order: Ints, seen: Bools, start: int, reached: int, stop: int) -> int:
    """Visit the nodes `order[start:stop]`, and append their neighbours. Returns how many are in `order`."""
    root = 0
    for place in range(start, stop):
        if place == reached:
            while seen[root]:
                root += 1
            order[place], seen[root], reached = root, True, reached + 1
        prefetch(indptr, order[min(place + 16, reached - 1)])
        prefetch(indices, indptr[order[min(place + 8, reached - 1)]])
        for entry in range(indptr[order[place]], indptr[order[place] + 1]):
            if not seen[indices[entry]]:
                order[reached], seen[indices[entry]], reached = indices[entry], True, reached + 1
    return reached
