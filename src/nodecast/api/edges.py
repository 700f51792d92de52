"""Measures of edges: their effective resistances, and the size of the cut that labels make."""

from __future__ import annotations

from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from nodecast.core.arrays import Array, Floats
from nodecast.core.errors import InputError, WorkLimitError, whole_number
from nodecast.core.types import GraphLike, LabelsLike
from nodecast.graph.graph import Graph
from nodecast.graph.matching import codes_by_node
from nodecast.laplacian.edge_resistance import exact_resistances, sampled_resistances
from nodecast.tables.coerce import as_graph, graph_and_labels

QUICK_CORE, LARGEST_CORE = 2_000, 6_000  # nodes eliminated densely: in about a second, and in about a minute
LEAST_ERROR = 0.001


class Resistances(np.ndarray):
    """An array that says whether it is `exact`, and the mean relative standard `error` of all the graph's edges."""

    error = np.nan

    @property
    def exact(self) -> bool:
        return self.error == 0

    def __array_finalize__(self, source: Any) -> None:
        self.error = getattr(source, "error", np.nan)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)  # what is computed from them is plain

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_error, (self.view(np.ndarray), self.error)


def edge_resistances(graph: GraphLike, error: float = 0.05, seed: int = 0) -> Resistances:
    """The effective resistance across each edge.

    The values are exact if at most 2,000 nodes are left once trees and chains are eliminated. Otherwise they are
    estimated by random projection (Spielman and Srivastava 2011).

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    error : float, default 0.05
        The mean relative standard error to reach, from 0.001 to below 1. 0 asks for exact values, up to 6,000 such
        nodes.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    ndarray
        In the order of ``graph.edges()``. Its attribute ``exact`` says whether it is, and ``error`` is the error
        reached.

    Examples
    --------
    >>> import nodecast as nc
    >>> resistances = nc.edge_resistances(nc.generators.clique(3))
    >>> resistances.round(3).tolist(), resistances.exact
    ([0.667, 0.667, 0.667], True)
    """
    adjacency, seed = as_graph(graph).adjacency, whole_number("seed", seed)
    if isinstance(error, bool) or not isinstance(error, Real) or not (error == 0 or LEAST_ERROR <= float(error) < 1):
        raise InputError(f"error must be 0, for exact values, or from {LEAST_ERROR} to below 1, not {error!r}.")
    if (values := exact_resistances(adjacency, QUICK_CORE if error else LARGEST_CORE)) is not None:
        return _with_error(values, 0.0)
    if not error:
        raise WorkLimitError(
            f"Exact resistances need a graph of at most {LARGEST_CORE:,} nodes, not counting its trees and chains. "
            "Allow an error, such as error=0.02."
        )
    values, errors = sampled_resistances(adjacency, float(error), seed)
    return _with_error(values, float(errors.mean()))


def _with_error(values: Floats, error: float) -> Resistances:
    resistances = values.view(Resistances)
    resistances.error = error
    return resistances


class Cutsize:
    """The edges whose ends have different labels: how many `edges` they are, and their `weight`.

    An edge with an unlabelled end is not cut. `unknown` counts those.
    """

    def __init__(self, graph: Graph, code: Array, seed: int) -> None:
        source, target, weight = graph.adjacency.edges()
        known = (code[source] >= 0) & (code[target] >= 0)
        self._graph, self._seed = graph, seed
        self._cut = np.flatnonzero(known & (code[source] != code[target]))
        self._weights = weight[self._cut]
        self.edges, self.weight, self.unknown = len(self._cut), float(self._weights.sum()), int((~known).sum())

    @property
    def expected_in_tree(self) -> float:
        """The mean number of cut edges in a random spanning tree. It costs `edge_resistances`, when first read."""
        return float(self._weights @ self._resistances)

    @property
    def exact(self) -> bool:
        """Whether `expected_in_tree` is exact, and not sampled."""
        return self._resistances.exact

    @cached_property
    def _resistances(self) -> Any:
        return edge_resistances(self._graph, seed=self._seed)[self._cut] if self.edges else _with_error(np.zeros(0), 0)

    def __repr__(self) -> str:
        return f"<Cutsize: {self.edges:,} edges of weight {self.weight:.6g}>"


def cutsize(graph: GraphLike, labels: LabelsLike, seed: int = 0) -> Cutsize:
    """Measure the cut of a labelling: the edges that join different labels. Mistake bounds grow with it.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    labels : mapping or pandas.Series
        A label by node. An edge with an unlabelled end is not cut.
    seed : int, default 0
        The seed of `edge_resistances`, where they are estimated.

    Returns
    -------
    Cutsize
        With the number of cut ``edges``, their ``weight``, the number of ``unknown`` edges with an unlabelled end,
        ``expected_in_tree``, the mean number of cut edges in a random spanning tree, and whether that is ``exact``.

    Examples
    --------
    >>> import nodecast as nc
    >>> cut = nc.cutsize(nc.generators.clique(3), {0: "x", 1: "x", 2: "y"})
    >>> cut.edges, round(cut.expected_in_tree, 3)
    (2, 1.333)
    """
    graph, labels = graph_and_labels(graph, labels, any_classes=True)
    return Cutsize(graph, codes_by_node(graph, labels.nodes, labels.codes), whole_number("seed", seed))
