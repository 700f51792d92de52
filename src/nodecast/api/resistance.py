"""The p-resistance between two nodes."""

import math
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.laplacian.circuit import Circuit
from nodecast.laplacian.interpolation import exponent, minimiser
from nodecast.tables.coerce import as_graph


class UnitFlow(NamedTuple):
    resistance: float
    potentials: Floats  # over `graph.nodes`: 1 at s, 0 at t, NaN where neither reaches
    flow: Floats  # over `graph.edges()`, from source to target


def resistance(graph: Any, s: Any, t: Any, p: float = 2) -> float:
    """1 over the least sum of w |u_i - u_j|^p with u_s - u_t = 1, or inf across components.

    p = 2 is the effective resistance, and p = 1 is 1 over the minimum cut. p = inf gives the number of hops, the limit
    of the p-th root.
    """
    graph, p = as_graph(graph), exponent(p)
    s, t = graph.position(s), graph.position(t)
    if graph.adjacency.component[s] != graph.adjacency.component[t]:
        return math.inf
    return 0.0 if s == t else Circuit(graph.adjacency, s, t, p).resistance


def unit_flow(graph: Any, s: Any, t: Any, p: float = 2) -> UnitFlow:
    """`resistance`, with the potentials that attain it and their flow of one unit from `s` to `t`.

    Nothing flows across components, or from a node to itself.
    """
    graph, p = as_graph(graph), exponent(p)
    adjacency, ends = graph.adjacency, np.array([graph.position(s), graph.position(t)], np.int32)
    if ends[0] == ends[1] or adjacency.component[ends[0]] != adjacency.component[ends[1]]:
        potentials = minimiser(adjacency, ends, np.array([float(ends[0] != ends[1]), 0.0]), p)
        return UnitFlow(resistance(graph, s, t, p), potentials, np.zeros(graph.n_edges))
    circuit = Circuit(adjacency, int(ends[0]), int(ends[1]), p)
    return UnitFlow(circuit.resistance, circuit.potentials(), circuit.flows())
