"""Problems that a sequence of minimum cuts solves: minimum total variation, and multiway cuts."""

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.flow import SATURATED, FlowNetwork


def min_total_variation(graph: Adjacency, nodes: Ints, values: Floats) -> Floats:
    """A minimiser of the sum of w |u_i - u_j|, with `values` at `nodes`: the mean of the lowest and the highest."""
    network = FlowNetwork(graph)
    return _lowest(graph, network, nodes, values) / 2 - _lowest(graph, network, nodes, -values) / 2


def _lowest(graph: Adjacency, network: FlowNetwork, nodes: Ints, values: Floats) -> Floats:
    """Each level set is a minimum cut and they nest, so one cut per bit finds every node's rank among the values."""
    levels, given = np.unique(values, return_inverse=True)
    rank = np.zeros(graph.n_nodes, np.int32)
    capacity, supply = np.empty(len(graph.indices)), np.empty(graph.n_nodes)
    for bit in reversed(range((len(levels) - 1).bit_length())):
        _split_network(*graph.arrays, rank, capacity, supply)
        supply[nodes] = np.where(given >> bit & 1, -np.inf, np.inf)
        rank[network.sink_side(capacity, supply)] += 1 << bit
    return levels[np.minimum(rank, len(levels) - 1)]


@kernel(allocates=False)
def _split_network(
    indptr: Offsets, indices: Ints, weights: Floats, rank: Ints, capacity: Floats, supply: Floats
) -> None:
    """Nodes of one rank stay joined. An edge to another rank becomes a terminal capacity."""
    for node in range(len(rank)):
        down, up = 0.0, 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            step = rank[indices[entry]] - rank[node]
            capacity[entry] = weights[entry] * (step == 0)
            down, up = down + weights[entry] * (step < 0), up + weights[entry] * (step > 0)
        supply[node] = down - up if abs(down - up) > SATURATED * up else 0.0


def alpha_expansion(graph: Adjacency, nodes: Ints, start: Ints) -> Ints:
    """Alpha-expansion (Boykov, Veksler and Zabih 2001) of the classes `start`, which `nodes` keep.

    Each class in turn takes over the nodes that lower the cut most, until none can. That cut is at most twice the
    minimum, and is the minimum in a component with two classes.
    """
    network, code, classes = FlowNetwork(graph), start, np.unique(start[nodes]).tolist()
    capacity, supply = np.empty(len(graph.indices)), np.empty(graph.n_nodes)
    turn, idle = 0, 0
    with progress("Expanding classes") as advance:
        while idle < len(classes):
            alpha = classes[turn % len(classes)]
            _expansion_network(*graph.arrays, code, alpha, capacity, supply)
            supply[nodes] = np.inf
            supply[code == alpha] = -np.inf
            moved = np.where(network.sink_side(capacity, supply), np.int32(alpha), code)
            code, idle = (moved, 1) if _cuts_less(*graph.arrays, moved, code) else (code, idle + 1)
            turn += 1
            advance(1)
    return code


@kernel(allocates=False)
def _expansion_network(
    indptr: Offsets, indices: Ints, weights: Floats, code: Ints, alpha: int, capacity: Floats, supply: Floats
) -> None:
    """An edge between two other classes is uncut only if both ends move: half its weight is unary, half pairwise."""
    for node in range(len(code)):
        supply[node] = 0
        for entry in range(indptr[node], indptr[node + 1]):
            other, capacity[entry] = code[indices[entry]], weights[entry]
            if other != code[node] and other != alpha and code[node] != alpha:
                capacity[entry] /= 2
                supply[node] -= capacity[entry]


@kernel(allocates=False)
def _cuts_less(indptr: Offsets, indices: Ints, weights: Floats, new: Ints, old: Ints) -> bool:
    cut, uncut = 0.0, 0.0
    for node in range(len(new)):
        if new[node] != old[node]:
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                weight = weights[entry] if new[other] == old[other] else weights[entry] / 2
                is_cut, was_cut = new[other] != new[node], old[other] != old[node]
                cut, uncut = cut + weight * (is_cut > was_cut), uncut + weight * (is_cut < was_cut)
    return cut < (1 - SATURATED) * uncut
