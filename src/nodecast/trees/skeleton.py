"""The skeleton of a graph: bridges removed and chains reduced in series, since random walks are slow on both.

A bridge is in every spanning tree. A chain of nodes of degree two acts as one edge whose resistance is their sum: a
tree holds the whole chain, or all of it but one edge, which is chosen in proportion to its resistance.
"""

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets, frozen
from nodecast.core.grouping import group, number_sets, singletons, unite, unite_all
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import LONGEST, Adjacency
from nodecast.trees.forest import Forest, root_edges
from nodecast.trees.wilson import Walk


class Skeleton:
    def __init__(self, graph: Adjacency, weighted: bool, piece: Ints) -> None:
        """`piece` has the `two_edge_components`."""
        n = self._n = graph.n_nodes
        self._edges = edges = graph.edges()
        self._on_cycle = np.flatnonzero(piece[edges.source] == piece[edges.target])
        m = len(self._on_cycle)
        ends = np.concatenate([edges.source[self._on_cycle], edges.target[self._on_cycle]])
        starts, members = group(ends, n)
        inner = np.diff(starts) == 2

        self._chain = chain = singletons(m)
        unite_all(chain, members[starts[:-1][inner]] % max(m, 1), members[starts[:-1][inner] + 1] % max(m, 1))
        self._n_chains = number_sets(chain)
        weight = edges.weight[self._on_cycle]
        with np.errstate(over="ignore"):
            self._resistance = np.minimum(weight.max(initial=0) / weight, LONGEST) if weighted else np.ones(m)

        # A chain has two ends at junctions, or none if it is a whole cycle. One that returns to its junction is a loop.
        tips = np.flatnonzero(~inner[ends])
        first, second = tips[group(chain[tips % max(m, 1)], self._n_chains)[1]].reshape(-1, 2).T
        first, second = (tip[ends[first] != ends[second]] for tip in (first, second))
        indptr, entries = group(np.concatenate([ends[first], ends[second]]), n)
        indices = np.concatenate([ends[second], ends[first]])[entries]
        self._entry_chain = np.tile(chain[first % max(m, 1)], 2)[entries]
        conductance = 1 / np.bincount(chain, self._resistance)[self._entry_chain]
        component = np.unique(np.where(inner, n + np.arange(n), piece), return_inverse=True)[1].astype(np.int32)
        self.walk = Walk(frozen(indptr), frozen(indices), frozen(conductance), True, frozen(component))

    def draw(self, stream: int, budget: int) -> Forest | None:
        """As `Walk.draw`, for the whole graph."""
        tree = self.walk.draw(stream, budget)
        if tree is None:
            return None
        broken = np.ones(self._n_chains, bool)
        broken[self._entry_chain[tree.entry[tree.parent >= 0]]] = False
        clock = np.random.default_rng(stream).exponential(size=len(self._chain)) / self._resistance
        earliest = np.full(self._n_chains, -1, np.int32)
        _earliest(self._chain, clock, earliest)
        keep = np.ones(len(self._edges.source), bool)
        keep[self._on_cycle[earliest[broken]]] = False
        return root_edges(self._n, self._edges.take(keep))


def two_edge_components(graph: Adjacency) -> Ints:
    """Each node's 2-edge-connected component: its component once the bridges are removed."""
    n = graph.n_nodes
    piece, scratch = singletons(n), (np.zeros(n, np.int32), np.zeros(n, np.int32), np.zeros(n, np.int32))
    _join_over_cycles(graph.indptr, graph.indices, graph.indptr[:-1].copy(), *scratch, piece)
    number_sets(piece)
    return piece


@kernel(allocates=False)
def _join_over_cycles(
    indptr: Offsets, indices: Ints, cursor: Offsets, stack: Ints, time: Ints, low: Ints, piece: Ints
) -> None:
    """Tarjan's search: a tree edge is no bridge if something below it reaches back above it."""
    clock = 0
    for root in range(len(piece)):
        depth = 0 if time[root] == 0 else -1
        stack[0] = root
        while depth >= 0:
            node, above = stack[depth], stack[depth - 1] if depth else -1
            if time[node] == 0:
                clock += 1
                time[node] = low[node] = clock
            if cursor[node] < indptr[node + 1]:
                other = indices[cursor[node]]
                cursor[node] += 1
                if time[other] == 0:
                    depth += 1
                    stack[depth] = other
                elif other != above:
                    low[node] = min(low[node], time[other])
                continue
            depth -= 1
            if above >= 0 and low[node] <= time[above]:
                low[above] = min(low[above], low[node])
                unite(piece, node, above)


@kernel(allocates=False)
def _earliest(chain: Ints, clock: Floats, earliest: Ints) -> None:
    for edge in range(len(chain)):
        if earliest[chain[edge]] < 0 or clock[edge] < clock[earliest[chain[edge]]]:
            earliest[chain[edge]] = edge
