"""Mistake bounds, and the measures of a graph that they use."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from nodecast.api.batch import matched_task
from nodecast.base.method import Method
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.core.numbers import real_number
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.labels import Labels
from nodecast.graph.subgraphs import Components
from nodecast.laplacian.covering import fewest_sets, greedy_cover
from nodecast.laplacian.pairwise import resistances
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import as_graph


def mistake_bound(graph: Any, truth: Any, method: str | Method = DEFAULT, seed: int = 0) -> float:
    """A number of mistakes that `learner(graph, method, seed=seed)` exceeds in no order. `truth` labels every node."""
    method, seed = resolve(method), whole_number("seed", seed)
    graph, truth = as_graph(graph), Labels.of(truth)
    task, inside = matched_task(graph, truth, seed)
    if len(unlabelled := np.flatnonzero(task.code < 0)):
        raise InputError(
            f"A mistake bound needs a label on every node, but there is none on {len(unlabelled):,} of the "
            f"{graph.n_nodes:,}, such as {graph.index[unlabelled[0]]!r}."
        )
    return float((method.bound(task) if graph.n_nodes else 0) + np.count_nonzero(~inside))


def resistance_diameter(graph: Any, p: float = 2) -> float:
    """The greatest p-resistance between two nodes: inf if the graph has several components."""
    adjacency, p = as_graph(graph).adjacency, _exponent(p)
    if adjacency.n_components > 1:
        return math.inf
    return max((float(matrix.max()) for _, matrix in _resistances(adjacency, p)), default=0.0)


def covering_number(graph: Any, rho: float, p: float = 2) -> int:
    """The fewest sets of p-resistance diameter at most `rho` that hold every node.

    It is exact, or raises `WorkLimitError`. `cover` gives an upper bound quickly.
    """
    adjacency, rho, p = as_graph(graph).adjacency, real_number("rho", rho, 0), _exponent(p)
    return len(_isolated(adjacency)) + sum(fewest_sets(matrix, rho) for _, matrix in _resistances(adjacency, p))


def cover(graph: Any, rho: float, p: float = 2) -> list[Array]:
    """A greedy partition of the nodes into sets of p-resistance diameter at most `rho`."""
    graph, rho, p = as_graph(graph), real_number("rho", rho, 0), _exponent(p)
    found = list(_isolated(graph.adjacency)[:, None])
    for nodes, matrix in _resistances(graph.adjacency, p):
        sets = greedy_cover(matrix, rho)[0]
        found += [nodes[sets == number] for number in range(sets.max() + 1)]
    return [graph.nodes[nodes] for nodes in sorted(found, key=lambda nodes: nodes[0])]


def _exponent(p: float) -> float:
    if real_number("p", p, 1) in (1, math.inf):
        raise InputError(f"p must be above 1 and finite here, not {p:g}.")
    return float(p)


def _isolated(graph: Adjacency) -> Array:
    return np.flatnonzero(np.diff(graph.indptr) == 0)


def _resistances(graph: Adjacency, p: float) -> Iterator[tuple[Ints, Floats]]:
    """For each component that has an edge."""
    components = Components(graph)
    for number in np.flatnonzero(np.bincount(graph.component) > 1).tolist():
        nodes, part = components[number]
        yield nodes, resistances(part, p) / part.weight_range[1]
