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
    order, hops = np.empty(graph.n_nodes + 1, np.int32), np.full(graph.n_nodes, -1, np.int32)
    order[: len(sources)], hops[sources] = sources, 0
    wanted = hops < 0 if wanted is None else wanted
    left = int(np.count_nonzero(wanted))
    return Layers(
        order[: _search(graph.indptr, graph.indices, wanted, hops < 0, hops, order, len(sources), left)], hops
    )


@kernel(allocates=False)
def _search(
    indptr: Offsets, indices: Ints, wanted: Bools, unseen: Bools, hops: Ints, order: Ints, count: int, left: int
) -> int:
    done = 0
    while done < count and left:
        node, first = order[done], count
        done += 1
        if done + 2 * _AHEAD < count:
            prefetch(indptr, order[done + 2 * _AHEAD])
            prefetch(hops, order[done + 2 * _AHEAD])
            prefetch(indices, indptr[order[done + _AHEAD]])
            prefetch(indices, indptr[order[done + _AHEAD] + 1] - 1)
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):  # no branch, which would be a guess
            other = np.uint32(indices[entry])
            order[np.uint64(count)] = other
            count += unseen[other]
            unseen[other] = False
        for place in range(first, count):
            hops[order[place]], left = hops[node] + 1, left - wanted[order[place]]
    return count
