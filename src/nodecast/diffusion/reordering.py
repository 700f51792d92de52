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
    if n > CACHED and not _is_local(graph):
        order, seen = np.empty(n, np.int32), np.zeros(n, bool)
        reached = _search(graph.indptr, graph.indices, order, seen, 0, 0, _SAMPLE)
        if 2 * reached < (graph.indptr[order[:_SAMPLE] + 1] - graph.indptr[order[:_SAMPLE]]).sum():
            _search(graph.indptr, graph.indices, order, seen, _SAMPLE, reached, n)
            return order
    return None


def _is_local(graph: Adjacency) -> bool:
    """Whether nearly all of a sample of the edges join nodes that stand close together."""
    entries = np.arange(0, len(graph.indices), 1 + len(graph.indices) // _SAMPLE)
    gaps = np.abs(np.searchsorted(graph.indptr, entries) - graph.indices[entries])
    return bool(np.count_nonzero(gaps > CACHED // 10) <= len(entries) // 20)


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
