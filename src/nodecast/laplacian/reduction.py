"""Series and parallel reduction of a network between two nodes, for any finite p, and its reversal."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import from_edges
from nodecast.graph.subgraphs import induced

_WORTHWHILE = 0.02  # the share of the nodes that a round must remove
_LIGHTEST = 1e-250  # a series that would weigh less is left to the solver, which rescales


class Round(NamedTuple):
    """The removal from `graph` of nodes that have one or two edges, no two of them neighbours."""

    graph: Adjacency
    kept: Bools
    removed: Array
    left: Ints  # the neighbours of each removed node; one and the same for a leaf
    right: Ints
    weight: Floats  # of the edge that replaces it
    share: Floats  # of the drop from left to right that falls before it
    smaller: Adjacency

    def potentials(self, reduced: Floats) -> Floats:
        """The potentials on `graph`, from those on `smaller`."""
        u = np.empty(self.graph.n_nodes)
        u[self.kept] = reduced
        u[self.removed] = u[self.left] + self.share * (u[self.right] - u[self.left])
        return u

    def flows(self, reduced: Floats) -> Floats:
        """The flows on the edges of `graph`, from those on `smaller`. Parallel edges share theirs by weight."""
        source, target, weight = self.graph.edges()
        start, end = np.arange(self.graph.n_nodes), np.arange(self.graph.n_nodes)
        start[self.removed], end[self.removed] = self.left, self.right
        gone = np.where(self.kept[source], target, source)
        other, series = source + target - gone, np.zeros(self.graph.n_nodes)
        series[self.removed] = self.weight
        far = np.where(start[gone] == other, end[gone], start[gone])  # where the edge from `other` now leads
        number = np.cumsum(self.kept) - 1
        flow = _flow_by_weight(self.smaller, reduced, number[other], number[far])
        return flow * np.where(self.kept[gone], weight, series[gone]) * np.where(other == source, 1, -1)


def reduce(graph: Adjacency, ends: Ints, p: float) -> tuple[list[Round], Adjacency, Ints]:
    """The rounds that shrink a connected graph, what they leave, and where `ends` are in it."""
    rounds = []
    while step := _round(graph, ends, p):
        rounds.append(step)
        graph, ends = step.smaller, (np.cumsum(step.kept, dtype=np.int32) - 1)[ends]
    return rounds, graph, ends


def _round(graph: Adjacency, ends: Ints, p: float) -> Round | None:
    indptr, indices, weights = graph.arrays
    nodes = np.setdiff1d(np.flatnonzero(np.diff(indptr) <= 2), ends, assume_unique=True)
    first, last = indptr[nodes], indptr[nodes + 1] - 1
    weight, share = _in_series(weights[first], weights[last], p)
    priority = np.zeros(graph.n_nodes)
    priority[nodes] = (1 + np.random.default_rng(0).permutation(len(nodes))) * ((weight > _LIGHTEST) | (first == last))
    chosen = priority[nodes] > np.maximum(priority[indices[first]], priority[indices[last]])
    if chosen.sum() <= _WORTHWHILE * graph.n_nodes:
        return None
    removed, left, right, weight = nodes[chosen], indices[first[chosen]], indices[last[chosen]], weight[chosen]
    kept = np.ones(graph.n_nodes, bool)
    kept[removed] = False
    old = graph.edges()
    edges = Edges(np.append(old.source, left), np.append(old.target, right), np.append(old.weight, weight))
    return Round(graph, kept, removed, left, right, weight, share[chosen], induced(from_edges(len(kept), edges), kept))


def _in_series(first: Floats, second: Floats, p: float) -> tuple[Floats, Floats]:
    """The weight of two edges in series, and the share of the drop on the first. Their w^(-1/(p-1)) add up."""
    light = np.minimum(first, second)
    ratio = (light / np.maximum(first, second)) ** (1 / (p - 1) if p > 1 else np.inf)
    return light * (1 + ratio) ** (1 - p), np.where(first == light, 1, ratio) / (1 + ratio)


def _flow_by_weight(graph: Adjacency, flows: Floats, start: Array, end: Array) -> Floats:
    """The flow from each `start` to its neighbour `end`, over the weight between them. Zero from a node to itself."""
    source, target, weight = graph.edges()
    n = np.int64(graph.n_nodes)
    edge = np.searchsorted(source * n + target, np.minimum(start, end) * n + np.maximum(start, end))
    return np.sign(end - start) * np.append(flows / weight, 0)[edge]
