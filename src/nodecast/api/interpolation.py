"""Real values for every node, from those of a few."""

import math
from typing import Any

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.core.errors import InputError
from nodecast.core.memory import check_memory
from nodecast.core.types import GraphLike, LabelsLike
from nodecast.graph.columns import to_list
from nodecast.graph.labels import Labels
from nodecast.graph.matching import match
from nodecast.laplacian.interpolation import exponent, minimiser
from nodecast.tables.coerce import graph_and_labels

_BYTES, _NEWTON_BYTES = 25, 200  # at least, for each node and edge


def interpolate(graph: GraphLike, values: LabelsLike, p: float = 2, lengths: bool = False) -> Floats:
    """p-Laplacian interpolation: the smoothest function on the nodes that keeps the given values.

    It minimises the sum over edges of ``w * |u_i - u_j| ** p``: total variation at p = 1, the harmonic function at 2,
    and the Lipschitz (lex-minimal) extension at inf.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    values : mapping or pandas.Series
        A finite number for some nodes.
    p : float, default 2
        The exponent: 1, a number from 1.001 to 512, or inf.
    lengths : bool, default False
        Whether to minimise the sum of ``(w * |u_i - u_j|) ** p`` instead, so that an edge has the length 1/w at every
        p.

    Returns
    -------
    ndarray
        A value for each of ``graph.nodes``, or NaN where no given value is connected to it.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.interpolate(nc.generators.path(5), {0: 0, 4: 10}).round(3).tolist()
    [0.0, 2.5, 5.0, 7.5, 10.0]
    """
    p, (graph, values) = exponent(p), graph_and_labels(graph, values, numeric=True)
    numbers, positions = finite_numbers(values), match(graph, values.nodes)
    needed = (_BYTES if p in (1, 2, math.inf) else _NEWTON_BYTES) * (graph.n_nodes + graph.n_edges)
    check_memory(needed, f"Interpolating on {graph.n_edges:,} edges at p={p:g}", "p=2 and p=inf need least.")
    return minimiser(graph.adjacency, positions[positions >= 0], numbers[positions >= 0], p, lengths)


def finite_numbers(values: Labels) -> Floats:
    """Each label as a number, or a refusal."""
    numbers = np.array([_number(value) for value in to_list(values.classes.column)], float)[values.codes]
    for row in np.flatnonzero(~np.isfinite(numbers))[:1].tolist():
        node = values.nodes[row]
        raise InputError(
            f"Node {node!r} has the value {values[node]!r}, which is not a finite number. For classes, use predict."
        )
    return numbers


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
