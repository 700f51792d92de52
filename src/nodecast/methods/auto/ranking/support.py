"""Which known members stand behind a node: those at the end of its shortest walks to any member."""

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency
from nodecast.trees.breadth_first import breadth_first

SHOWN = 3


def supporters(graph: Adjacency, members: Ints, nodes: Ints) -> tuple[Ints, Ints]:
    """The steps from each of `nodes` to a member, and a row of members for each, strongest first and padded with -1.

    A walk steps to a neighbour that is nearer to the members, in proportion to the edges' weights. Each node keeps
    only the `SHOWN` members at which it most likely ends, so beyond two steps their order is approximate.
    """
    needed = np.zeros(graph.n_nodes, bool)
    needed[nodes] = True
    order, steps = breadth_first(graph, members, needed)
    _trace_back(graph.indptr, graph.indices, steps, order, needed)
    ends, shares = np.full((graph.n_nodes, SHOWN), -1, np.int32), np.zeros((graph.n_nodes, SHOWN))
    ends[members, 0], shares[members, 0] = members, 1
    beyond = order[len(members) :]
    _follow(*graph.arrays, steps, beyond[needed[beyond]], ends, shares, np.zeros(graph.n_nodes), np.empty_like(members))
    return steps[nodes], ends[nodes]


@kernel(allocates=False)
def _trace_back(indptr: Offsets, indices: Ints, steps: Ints, order: Ints, needed: Bools) -> None:
    for place in range(len(order) - 1, -1, -1):
        node = order[place]
        if needed[node] and steps[node] > 1:
            for entry in range(indptr[node], indptr[node + 1]):
                if steps[indices[entry]] == steps[node] - 1:
                    needed[indices[entry]] = True


@kernel(allocates=False)
def _follow(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    steps: Ints,
    nodes: Ints,
    ends: Array,
    shares: Array,
    tally: Floats,
    met: Ints,
) -> None:
    for node in nodes:
        count, total = 0, 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            nearer = indices[entry]
            if steps[nearer] == steps[node] - 1:
                total += weights[entry]
                for slot in range(SHOWN):
                    member = ends[nearer, slot]
                    if member < 0:
                        break
                    if tally[member] == 0:
                        met[count] = member
                        count += 1
                    tally[member] += max(weights[entry] * shares[nearer, slot], 5e-324)
        for slot in range(min(SHOWN, count)):
            best = met[0]
            for place in range(1, count):
                if tally[met[place]] > tally[best] or (tally[met[place]] == tally[best] and met[place] < best):
                    best = met[place]
            ends[node, slot], shares[node, slot], tally[best] = best, tally[best] / total, 0
        for place in range(count):
            tally[met[place]] = 0
