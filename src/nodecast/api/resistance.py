"""The p-resistance between two nodes."""

import math
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.core.types import GraphLike, Node
from nodecast.laplacian.circuit import Circuit
from nodecast.laplacian.interpolation import exponent, minimiser
from nodecast.tables.coerce import as_graph


class UnitFlow(NamedTuple):
    """A flow of one unit between two nodes, as `unit_flow` returns it.

    Attributes
    ----------
    resistance : float
        The p-resistance between the nodes.
    potentials : ndarray
        For each of ``graph.nodes``: 1 at s, 0 at t, and NaN where neither is connected.
    flow : ndarray
        For each of ``graph.edges()``, from source to target.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.unit_flow(nc.generators.path(3), 0, 2).potentials.tolist()
    [1.0, 0.5, 0.0]
    """

    resistance: float
    potentials: Floats
    flow: Floats


def resistance(graph: GraphLike, s: Node, t: Node, p: float = 2) -> float:
    """The p-resistance between two nodes.

    It is 1 over the least sum of ``w * |u_i - u_j| ** p`` with ``u_s - u_t = 1``. p = 2 is the effective resistance,
    and p = 1 is 1 over the minimum cut. p = inf gives the number of hops, the limit of the p-th root.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    s, t : hashable
        The ids of two nodes.
    p : float, default 2
        The exponent: 1, a number from 1.001 to 512, or inf.

    Returns
    -------
    float
        The resistance, or inf across components.

    Examples
    --------
    >>> import nodecast as nc
    >>> [round(nc.resistance(nc.generators.clique(3), 0, 1, p), 3) for p in (1, 2)]
    [0.5, 0.667]
    """
    graph, p = as_graph(graph), exponent(p)
    s, t = graph.position(s), graph.position(t)
    if graph.adjacency.component[s] != graph.adjacency.component[t]:
        return math.inf
    return 0.0 if s == t else Circuit(graph.adjacency, s, t, p).resistance


def unit_flow(graph: GraphLike, s: Node, t: Node, p: float = 2) -> UnitFlow:
    """The p-resistance between two nodes, with the potentials and the flow of one unit that attain it.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    s, t : hashable
        The ids of two nodes.
    p : float, default 2
        The exponent: 1, a number from 1.001 to 512, or inf.

    Returns
    -------
    UnitFlow
        The resistance, potentials and flow. Nothing flows across components, or from a node to itself.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.unit_flow(nc.generators.clique(3), 0, 1).flow.round(3).tolist()
    [0.667, 0.333, -0.333]
    """
    graph, p = as_graph(graph), exponent(p)
    adjacency, ends = graph.adjacency, np.array([graph.position(s), graph.position(t)], np.int32)
    if ends[0] == ends[1] or adjacency.component[ends[0]] != adjacency.component[ends[1]]:
        potentials = minimiser(adjacency, ends, np.array([float(ends[0] != ends[1]), 0.0]), p)
        return UnitFlow(resistance(graph, s, t, p), potentials, np.zeros(graph.n_edges))
    circuit = Circuit(adjacency, int(ends[0]), int(ends[1]), p)
    return UnitFlow(circuit.resistance, circuit.potentials(), circuit.flows())
