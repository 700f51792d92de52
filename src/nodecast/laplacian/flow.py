"""Maximum flows and minimum cuts on real weights, by push-relabel (Goldberg and Tarjan 1988)."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency

SATURATED = 1e-10  # an edge with less than this share of its capacity left is saturated, so that cuts tie to rounding


class Flow(NamedTuple):
    """A maximum flow. An entry is one of the graph's stored entries: an edge, in one direction."""

    value: float
    along: Floats  # for each entry; the opposite entry holds the negative
    residual: Bools  # for each entry, whether more could flow along it
    side: Ints  # for each node, 1 if every minimum cut puts it with the sources, -1 if with the sinks, or else 0


def max_flow(graph: Adjacency, sources: Array, sinks: Array) -> Flow:
    """The most that the weights let flow from any of `sources` to any of `sinks`."""
    network = FlowNetwork(graph)
    along = np.zeros(len(graph.indices))
    excess = np.zeros(graph.n_nodes)
    excess[sources], excess[sinks] = np.inf, -np.inf
    network.push(graph.weights, along, excess)
    excess[sources], excess[sinks] = -np.inf, 0
    network.push(graph.weights, along, excess)  # what could not get through goes back
    side = network.reaching(graph.weights, -along, sources).astype(np.int32)
    side -= network.reaching(graph.weights, along, sinks)
    crossing = np.repeat(side > 0, np.diff(graph.indptr)) & (side[graph.indices] <= 0)
    return Flow(float(graph.weights[crossing].sum()), along, along < (1 - SATURATED) * graph.weights, side)


class FlowNetwork:
    """A graph prepared for many flows. Capacities are by entry, alike in both directions, and may be zero."""

    def __init__(self, graph: Adjacency) -> None:
        self._opposite = np.empty(len(graph.indices), np.int64)
        _pair_entries(graph.indices, graph.indptr.copy(), self._opposite)
        self._graph = graph

    def sink_side(self, capacity: Floats, supply: Floats) -> Bools:
        """The smallest set that minimises the capacity of its boundary plus its supply, which may be infinite."""
        along, excess = np.zeros(len(capacity)), supply.copy()
        self.push(capacity, along, excess)
        deficit = (supply == -np.inf) | (excess < SATURATED * np.minimum(supply, 0))
        return self.reaching(capacity, along, np.flatnonzero(deficit))

    def push(self, capacity: Floats, along: Floats, excess: Floats) -> None:
        """Move positive `excess` towards negative, adding to the flow `along`, until no more can get there."""
        indptr, indices, _ = self._graph.arrays
        _saturate_sources(indptr, indices, self._opposite, capacity, along, excess)
        while (excess > 0).any():
            height, queue = self._heights(capacity, along, np.flatnonzero(excess < 0), 1.0)
            active = queue[excess[queue] > 0][::-1]
            if not len(active):
                break
            fifo = np.resize(active, len(excess))
            _discharge(
                indptr, indices, self._opposite, capacity, along, excess, height, indptr.copy(), fifo, len(active)
            )

    def reaching(self, capacity: Floats, along: Floats, sinks: Array) -> Bools:
        """The nodes from which more could flow to `sinks`."""
        return self._heights(capacity, along, sinks, 1 - SATURATED)[0] < self._graph.n_nodes

    def _heights(self, capacity: Floats, along: Floats, sinks: Array, full: float) -> tuple[Ints, Ints]:
        """Global relabel: each node's residual hops to a sink, or n; and the nodes that reach one, nearest first."""
        n = self._graph.n_nodes
        height, queue = np.full(n, n, np.int32), np.empty(n, np.int32)
        height[sinks], queue[: len(sinks)] = 0, sinks
        reached = _search(self._graph.indptr, self._graph.indices, capacity, along, full, height, queue, len(sinks))
        return height, queue[:reached]


@kernel(allocates=False)
def _pair_entries(indices: Ints, cursor: Offsets, opposite: Offsets) -> None:
    for entry in range(len(indices)):
        opposite[entry] = cursor[indices[entry]]
        cursor[indices[entry]] += 1


@kernel(allocates=False)
def _saturate_sources(
    indptr: Offsets, indices: Ints, opposite: Offsets, capacity: Floats, along: Floats, excess: Floats
) -> None:
    """Saturate every edge out of a node with infinite excess."""
    for node in range(len(excess)):
        if excess[node] == np.inf:
            for entry in range(indptr[node], indptr[node + 1]):
                if excess[indices[entry]] < np.inf:
                    excess[indices[entry]] += capacity[entry] - along[entry]
                    along[entry], along[opposite[entry]] = capacity[entry], -capacity[entry]


@kernel(allocates=False)
def _search(
    indptr: Offsets, indices: Ints, capacity: Floats, along: Floats, full: float, height: Ints, queue: Ints, size: int
) -> int:
    done = 0
    while done < size:
        node = queue[done]
        done += 1
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if height[other] == len(height) and -along[entry] < full * capacity[entry]:
                height[other], queue[size] = height[node] + 1, other
                size += 1
    return size


@kernel(allocates=False)
def _discharge(
    indptr: Offsets,
    indices: Ints,
    opposite: Offsets,
    capacity: Floats,
    along: Floats,
    excess: Floats,
    height: Ints,
    cursor: Offsets,
    fifo: Ints,
    size: int,
) -> None:
    """Empty the queued nodes in turn, until relabelling has cost about as much as a global relabel would."""
    n, head, budget = len(height), 0, len(indices) // 2 + len(height)
    while size and budget > 0:
        node = fifo[head]
        head, size = (head + 1) % n, size - 1
        while excess[node] > 0 and height[node] < n:
            entry = cursor[node]
            if entry == indptr[node + 1]:
                lowest = n - 1
                for entry in range(indptr[node], indptr[node + 1]):
                    if along[entry] < capacity[entry]:
                        lowest = min(lowest, height[indices[entry]])
                height[node], cursor[node] = lowest + 1, indptr[node]
                budget -= indptr[node + 1] - indptr[node] + 8
                continue
            other, residual = indices[entry], capacity[entry] - along[entry]
            if residual > 0 and height[other] < height[node]:
                amount = min(residual, excess[node])
                along[entry] = capacity[entry] if amount == residual else along[entry] + amount
                along[opposite[entry]] = -along[entry]
                if excess[other] <= 0 < excess[other] + amount:
                    fifo[(head + size) % n] = other
                    size += 1
                excess[node] -= amount
                excess[other] += amount
            if excess[node] > 0:
                cursor[node] += 1
