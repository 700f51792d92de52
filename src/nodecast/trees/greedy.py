"""Greedy spanning forests: the maximum spanning forest, and Kruskal's algorithm in a random order."""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints
from nodecast.core.grouping import number_sets, singletons, unite
from nodecast.core.kernel import kernel
from nodecast.core.streams import random_bits, uniform
from nodecast.graph.adjacency import Edges


def heaviest_edges(n: int, edges: Edges, stream: int) -> Edges:
    """The edges of a maximum-weight spanning forest, with ties broken at random."""
    return _boruvka(n, edges, -edges.weight, stream)


def kruskal_edges(n: int, edges: Edges, stream: int) -> Edges:
    """Kruskal's algorithm in the order of exponential clocks, each with its edge's weight as its rate.

    A clock depends only on the stream and on the edge, given with source < target, so forests of parts merge exactly.
    """
    clocks = np.empty(len(edges.weight))
    _log_clocks(*edges, stream, clocks)
    return _boruvka(n, edges, clocks, stream)


def _boruvka(n: int, edges: Edges, cost: Floats, stream: int) -> Edges:
    """Borůvka's rounds: each tree takes its cheapest edge, and edges within a tree drop out."""
    chosen = np.zeros(len(cost), bool)
    active, first, second = np.arange(len(cost), dtype=np.int32), edges.source.copy(), edges.target.copy()
    while len(active):
        trees, scratch = singletons(n), (np.full(n, np.inf), np.full(n, -1, np.int32))
        _take_cheapest(edges.source, edges.target, stream, active, first, second, cost, *scratch, trees, chosen)
        n = number_sets(trees)
        count = _contract(trees, active, first, second, cost)
        active, first, second, cost = active[:count], first[:count], second[:count], cost[:count]
    return edges.take(chosen)


@kernel(allocates=False)
def _log_clocks(source: Ints, target: Ints, weight: Floats, stream: int, clocks: Floats) -> None:
    for edge in range(len(weight)):
        wait = -np.log(1 - uniform(stream, source[edge] << 32 | target[edge]))
        clocks[edge] = np.log(wait) - np.log(weight[edge])


@kernel(allocates=False)
def _take_cheapest(
    source: Ints,
    target: Ints,
    stream: int,
    active: Ints,
    first: Ints,
    second: Ints,
    cost: Floats,
    least: Floats,
    cheapest: Ints,
    trees: Ints,
    chosen: Bools,
) -> None:
    for slot in range(len(active)):
        for tree in (first[slot], second[slot]):
            if cost[slot] > least[tree]:
                continue
            if cost[slot] == least[tree]:
                edge, incumbent = active[slot], active[cheapest[tree]]
                tie_break = random_bits(stream, source[edge] << 32 | target[edge])
                if tie_break > random_bits(stream, source[incumbent] << 32 | target[incumbent]):
                    continue
            least[tree], cheapest[tree] = cost[slot], slot
    for slot in cheapest:
        if slot >= 0 and unite(trees, first[slot], second[slot]):
            chosen[active[slot]] = True


@kernel(allocates=False)
def _contract(trees: Ints, active: Ints, first: Ints, second: Ints, cost: Floats) -> int:
    count = 0
    for slot in range(len(active)):
        one, other = trees[first[slot]], trees[second[slot]]
        active[count], first[count], second[count], cost[count] = active[slot], one, other, cost[slot]
        count += one != other
    return count
