"""The p-resistance between two nodes, with the potentials and the flow that attain it."""

import math

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.errors import InputError, SolverError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import induced
from nodecast.laplacian.flow import max_flow
from nodecast.laplacian.interpolation import minimiser
from nodecast.laplacian.power import power_minimiser
from nodecast.laplacian.reduction import reduce
from nodecast.trees.shortest_paths import shortest_paths

_LEAST_ENERGY = 1e-300
_BALANCE = 1e-6  # the most of the unit flow that a node may gain or lose


class Circuit:
    """A graph held at the potential 1 at one node and 0 at another, in the same component."""

    def __init__(self, graph: Adjacency, s: int, t: int, p: float) -> None:
        self._graph, self._p, self._ends = graph, p, np.array([s, t], np.int32)
        self._inside = graph.component == graph.component[s]
        if p == math.inf:
            self._paths = shortest_paths(graph.reweighted(np.ones_like(graph.weights)), self._ends[:1], self._ends[:1])
            self.resistance = float(self._paths.distance[t])
            return
        part = induced(graph, self._inside)
        self._rounds, core, ends = reduce(part, (np.cumsum(self._inside, dtype=np.int32) - 1)[self._ends], p)
        self._u, self._flow, self._energy = _solve(core, ends, p)
        if self._energy < _LEAST_ENERGY:
            raise InputError(
                f"At p={p:g} this resistance is over {1 / _LEAST_ENERGY:g}, too large for a float. "
                "Use a smaller p, or p=inf for the limit of its p-th root."
            )
        self.resistance = 1 / self._energy

    def potentials(self) -> Floats:
        """NaN outside the component."""
        if self._p == math.inf:
            return minimiser(self._graph, self._ends, np.array([1.0, 0.0]), self._p)
        u = self._u
        for step in reversed(self._rounds):
            u = step.potentials(u)
        potentials = np.full(self._graph.n_nodes, np.nan)
        potentials[self._inside] = u
        return potentials

    def flows(self) -> Floats:
        """One unit in all, along each of the graph's edges."""
        source, target, _ = self._graph.edges()
        if self._p == math.inf:
            came_from, node = np.full(self._graph.n_nodes, -1), self._ends[1]
            while node >= 0:
                came_from[node] = self._paths.parent[node]
                node = came_from[node]
            return (came_from[target] == source).astype(float) - (came_from[source] == target)
        flow = self._flow / self._energy
        for step in reversed(self._rounds):
            flow = step.flows(flow)
        flows = np.zeros(self._graph.n_edges)
        flows[self._inside[source]] = flow
        n = self._graph.n_nodes
        gained = np.bincount(target, flows, n) - np.bincount(source, flows, n)
        gained[self._ends] += (1, -1)
        if abs(gained).max() > _BALANCE:
            raise SolverError(f"Rounding keeps the flow at p={self._p:g} from balancing. Use a larger p, or p=1.")
        return flows


def _solve(graph: Adjacency, ends: Ints, p: float) -> tuple[Floats, Floats, float]:
    """The potentials, the flows on the edges, and the energy, which is also the total flow."""
    if graph.n_nodes == 2:
        u = 1.0 * (np.arange(2) == ends[0])
        return u, graph.weights[:1] * (u[0] - u[1]), float(graph.weights[0])
    # Rounding on edges far heavier than the flow would swamp it. Capped at this, their drops are still negligible.
    lightest, heaviest = graph.weight_range
    margin = 2 * 10 ** min(12 * (p - 1), 300)
    if heaviest > margin * lightest:
        graph = graph.reweighted(np.minimum(graph.weights, margin * max_flow(graph, ends[:1], ends[1:]).value))
    forward = graph.rows() < graph.indices
    if p == 1:
        most = max_flow(graph, ends[:1], ends[1:])
        return (1 + most.side) / 2, most.along[forward], most.value
    u, along = power_minimiser(graph, ends, np.array([1.0, 0.0]), p)
    source, target, weight = graph.edges()
    drop = u[source] - u[target]
    flow = np.where(np.isin(source, ends) & np.isin(target, ends), weight * drop, along[forward])
    # The dual of the energy, in which errors enter only squared.
    return u, flow, float(p * flow @ drop - (p - 1) * abs(flow) @ (abs(flow) / weight) ** (1 / (p - 1)))
