"""Real values for every node, from those of a few."""

import math
from typing import Any

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.core.errors import InputError
from nodecast.core.memory import check_memory
from nodecast.graph.columns import to_list
from nodecast.graph.labels import Labels
from nodecast.graph.matching import match
from nodecast.laplacian.interpolation import exponent, minimiser
from nodecast.tables.coerce import as_graph

_BYTES, _NEWTON_BYTES = 25, 200  # at least, for each node and edge


def interpolate(graph: Any, values: Any, p: float = 2, lengths: bool = False) -> Floats:
    """The array over `graph.nodes` that keeps `values`, a mapping or a pandas Series, and is otherwise smoothest.

    It minimises the sum of w |u_i - u_j|^p, or with `lengths` of (w |u_i - u_j|)^p, for p from 1 to inf. It is NaN
    where no value reaches.
    """
    graph, p, values = as_graph(graph), exponent(p), Labels.of(values)
    numbers = np.array([_number(value) for value in to_list(values.classes.column)], float)[values.codes]
    for row in np.flatnonzero(~np.isfinite(numbers))[:1].tolist():
        node = values.nodes[row]
        raise InputError(
            f"Node {node!r} has the value {values[node]!r}, which is not a finite number. For classes, use predict."
        )
    positions = match(graph, values.nodes)
    needed = (_BYTES if p in (1, 2, math.inf) else _NEWTON_BYTES) * (graph.n_nodes + graph.n_edges)
    check_memory(needed, f"Interpolating on {graph.n_edges:,} edges at p={p:g}", "p=2 and p=inf need least.")
    return minimiser(graph.adjacency, positions[positions >= 0], numbers[positions >= 0], p, lengths)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
