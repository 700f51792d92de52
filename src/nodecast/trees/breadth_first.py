"""Breadth-first search: how many edges each node is from the nearest of some sources."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Bools, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.graph.adjacency import Adjacency

_AHEAD = 16  # nodes between asking for a row and reading it


class Layers(NamedTuple):
    order: Ints  # the nodes that were reached, nearest first
    hops: Ints  # -1 at the others


def breadth_first(graph: Adjacency, sources: Array, wanted: Bools | None = None) -> Layers:
    """From distinct sources. It may stop once it has reached the `wanted` nodes, which are no sources."""
    order, hops = np.empty(graph.n_nodes, np.int32), np.full(graph.n_nodes, -1, np.int32)
    order[: len(sources)], hops[sources] = sources, 0
    wanted = hops < 0 if wanted is None else wanted
    reached = _search(graph.indptr, graph.indices, wanted, hops, order, len(sources), int(wanted.sum()))
    return Layers(order[:reached], hops)


@kernel(allocates=False)
def _search(indptr: Offsets, indices: Ints, wanted: Bools, hops: Ints, order: Ints, count: int, left: int) -> int:
    done = 0
    while done < count and left:
        node = order[done]
        done += 1
        if done + _AHEAD < count:
            prefetch(indptr, order[done + _AHEAD])
            prefetch(indices, indptr[order[done + _AHEAD // 2]])
        for entry in range(indptr[node], indptr[node + 1]):
            if hops[indices[entry]] < 0:
                hops[indices[entry]], order[count] = hops[node] + 1, indices[entry]
                count, left = count + 1, left - wanted[indices[entry]]
    return count
