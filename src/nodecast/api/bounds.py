"""Mistake bounds, and the measures of a graph that they use."""

import math
from collections.abc import Iterator

import numpy as np

from nodecast.api.batch import matched_task
from nodecast.base.method import Method
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.core.numbers import real_number
from nodecast.core.types import GraphLike, LabelsLike
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import Components
from nodecast.laplacian.covering import fewest_sets, greedy_cover
from nodecast.laplacian.pairwise import resistances
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import as_graph, graph_and_labels


def mistake_bound(graph: GraphLike, truth: LabelsLike, method: str | Method = DEFAULT, seed: int = 0) -> float:
    """The most mistakes that an online learner can make on a labelling, in any order of the nodes.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    truth : mapping or pandas.Series
        The label of every node.
    method : str or Method, default "auto"
        The method, as for `learner`.
    seed : int, default 0
        The learner's seed. The bound holds for ``learner(graph, method, seed=seed)``.

    Returns
    -------
    float
        The method's published bound, for this graph and labelling.

    Raises
    ------
    InputError
        If the method has no bound, or a node has no label.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth = nc.generators.path(64), {node: node < 32 for node in range(64)}
    >>> bound = nc.mistake_bound(graph, truth, "wta:trees=1")
    >>> bound, nc.replay(nc.learner(graph, "wta:trees=1"), truth).mistakes <= bound
    (12.0, True)
    """
    method, seed = resolve(method), whole_number("seed", seed)
    graph, truth = graph_and_labels(graph, truth)
    task, inside = matched_task(graph, truth, seed)
    if len(unlabelled := np.flatnonzero(task.code < 0)):
        raise InputError(
            f"A mistake bound needs a label on every node, but there is none on {len(unlabelled):,} of the "
            f"{graph.n_nodes:,}, such as {graph.index[unlabelled[0]]!r}."
        )
    return float((method.bound(task) if graph.n_nodes else 0) + np.count_nonzero(~inside))


def resistance_diameter(graph: GraphLike, p: float = 2) -> float:
    """The greatest p-resistance between two nodes.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    p : float, default 2
        The exponent of the p-resistance, above 1 and finite. 2 is the effective resistance.

    Returns
    -------
    float
        The diameter, or inf if the graph has several components.

    Examples
    --------
    >>> import nodecast as nc
    >>> round(nc.resistance_diameter(nc.generators.clique(4)), 6)
    0.5
    """
    adjacency, p = as_graph(graph).adjacency, _exponent(p)
    if adjacency.n_components > 1:
        return math.inf
    return max((float(matrix.max()) for _, matrix in _resistances(adjacency, p)), default=0.0)


def covering_number(graph: GraphLike, rho: float, p: float = 2) -> int:
    """The fewest sets of small p-resistance diameter that hold every node.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    rho : float
        The greatest p-resistance between two nodes of one set.
    p : float, default 2
        The exponent of the p-resistance, above 1 and finite. 2 is the effective resistance.

    Returns
    -------
    int
        The exact number.

    Raises
    ------
    WorkLimitError
        If the search takes too long. `cover` gives an upper bound quickly.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.covering_number(nc.generators.barbell(5), rho=0.5)
    2
    """
    adjacency, rho, p = as_graph(graph).adjacency, real_number("rho", rho, 0), _exponent(p)
    return len(_isolated(adjacency)) + sum(fewest_sets(matrix, rho) for _, matrix in _resistances(adjacency, p))


def cover(graph: GraphLike, rho: float, p: float = 2) -> list[Array]:
    """Partition the nodes greedily into sets of small p-resistance diameter.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    rho : float
        The greatest p-resistance between two nodes of one set.
    p : float, default 2
        The exponent of the p-resistance, above 1 and finite. 2 is the effective resistance.

    Returns
    -------
    list of ndarray
        Each set's nodes. There are at least `covering_number` sets.

    Examples
    --------
    >>> import nodecast as nc
    >>> [nodes.tolist() for nodes in nc.cover(nc.generators.barbell(3), rho=0.7)]
    [[0, 1, 2], [3, 4, 5]]
    """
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
