"""Graphs with several kinds of node, such as accounts and devices, of which only one is ever labelled."""

import numpy as np

from nodecast.core.arrays import Array, Bools, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency

_FEWEST = 10  # labels, below which they may all be on one side by chance
_ALIKE = 0.95  # sides whose sizes are in a closer ratio have like degrees, as on a path or a grid
_LEFT = 0.1  # unlabelled nodes of the labels' kind for each label, below which the other kind is what is asked for


def labelled_kind(graph: Adjacency, nodes: Ints, first_kind: Bools | None = None) -> Bools | None:
    """Which nodes are of the kind of the labelled `nodes`, or None if all may be.

    The kinds are those declared by `first_kind`, or else the sides of a bipartite graph.
    """
    if len(nodes) < _FEWEST:
        return None
    own = _own_side(graph, nodes) if first_kind is None else first_kind == first_kind[nodes[0]]
    if own is None or own.all() or not own[nodes].all():
        return None
    return own if np.count_nonzero(own) >= (1 + _LEFT) * len(nodes) else None


def _own_side(graph: Adjacency, nodes: Ints) -> Bools | None:
    if not isinstance(graph, Adjacency):  # its edges are on a cluster
        return None
    side, queue = np.zeros(graph.n_nodes, np.int8), np.empty(graph.n_nodes, np.int32)
    side[nodes], queue[: len(nodes)] = 1, nodes
    if not _two_colour(graph.indptr, graph.indices, side, queue, len(nodes)):
        return None
    smaller, larger = sorted(np.count_nonzero(side == sign) for sign in (1, -1))
    return side >= 0 if smaller < _ALIKE * larger else None


@kernel(allocates=False)
def _two_colour(indptr: Offsets, indices: Ints, side: Array, queue: Ints, count: int) -> bool:
    done = 0
    while done < count:
        node = queue[done]
        done += 1
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if side[other] == side[node]:
                return False
            if side[other] == 0:
                side[other], queue[count] = -side[node], other
                count += 1
    return True
