"""The public questions about the model. Each answer is exact, or refused with `WorkLimitError`."""

import math
from numbers import Real
from typing import Any

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.core.errors import InputError, WorkLimitError, whole_number
from nodecast.core.numbers import real_number
from nodecast.core.types import GraphLike, LabelsLike, Node
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.columns import to_list
from nodecast.graph.matching import codes_by_node
from nodecast.ising.clamp import clamp
from nodecast.ising.engines import check_strength, solve
from nodecast.ising.fields import unscaled
from nodecast.ising.partition import Partition, cut_weight
from nodecast.ising.polynomial import Polynomial, tutte_polynomial
from nodecast.ising.zero_temperature import MinimumCuts
from nodecast.tables.coerce import as_graph, graph_and_labels


def log_partition(graph: GraphLike, beta: float, n_classes: int = 2) -> float:
    """The logarithm of the partition function Z, the sum of exp(-beta cut) over all labellings.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    beta : float
        The inverse temperature, 0 or more, in units of 1/weight.
    n_classes : int, default 2
        The number of classes. More than 2 gives the Potts model.

    Returns
    -------
    float
        ln Z.

    Examples
    --------
    >>> import nodecast as nc
    >>> import math
    >>> triangle, beta = nc.generators.clique(3), math.log(2)
    >>> round(math.exp(nc.ising.log_partition(triangle, beta)), 6)
    3.5
    """
    adjacency = as_graph(graph).adjacency
    return Partition(adjacency, whole_number("n_classes", n_classes, 2)).log(_beta(beta, adjacency))


def log_odds(graph: GraphLike, labels: LabelsLike, beta: float) -> Floats:
    """Each node's marginal log-odds, ln P(+1) / P(-1), given some labels.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    labels : mapping or pandas.Series
        +1 or -1 for some nodes.
    beta : float
        The inverse temperature, 0 or more, in units of 1/weight.

    Returns
    -------
    ndarray
        For each of ``graph.nodes``. It is infinite at a labelled node, and 0 where no label is connected.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.ising.log_odds(nc.generators.path(2), {0: 1}, beta=0.5).round(6).tolist()
    [inf, 0.5]
    """
    graph, labels = graph_and_labels(graph, labels)
    positive = np.array([_is_positive(name) for name in to_list(labels.classes.column)], np.int32)
    beta, code = _beta(beta, graph.adjacency), codes_by_node(graph, labels.nodes, positive[labels.codes])
    odds = np.where(code < 0, 0.0, np.copysign(np.inf, code - 0.5))
    if beta == math.inf:
        nodes = np.flatnonzero(code >= 0).astype(np.int32)
        return MinimumCuts(graph.adjacency, nodes, code[nodes] - 0.5).log_odds(exact=True) if len(nodes) else odds
    if beta > 0:
        model = clamp(graph.adjacency, code, 2)
        fields = unscaled(solve(model, beta, "exact")[0])
        odds[model.nodes] = fields[:, 1] - fields[:, 0]
    return odds


def agreement(graph: GraphLike, s: Node, t: Node, beta: float) -> float:
    """The probability that two nodes have the same label.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    s, t : hashable
        The ids of two nodes.
    beta : float
        The inverse temperature, 0 or more, in units of 1/weight.

    Returns
    -------
    float
        From 1, for a node and itself, down to 1/2.

    Examples
    --------
    >>> import nodecast as nc
    >>> import math
    >>> triangle, beta = nc.generators.clique(3), math.log(2)
    >>> round(7 * nc.ising.agreement(triangle, 0, 1, beta), 6)
    5.0
    """
    return 1 / (1 + math.exp(-math.ldexp(*_agreement_odds(graph, s, t, beta))))


def coupling(graph: GraphLike, s: Node, t: Node, beta: float) -> float:
    """The effective coupling of two nodes: the weight of one edge that would give them the same `agreement`.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    s, t : hashable
        The ids of two nodes.
    beta : float
        The inverse temperature, above 0 and finite.

    Returns
    -------
    float
        The weight.

    Examples
    --------
    >>> import nodecast as nc
    >>> import math
    >>> triangle, beta = nc.generators.clique(3), math.log(2)
    >>> round(nc.ising.coupling(triangle, 0, 1, beta), 3)
    1.322
    """
    odds, exponent = _agreement_odds(graph, s, t, beta)
    if not 0 < beta < math.inf:
        raise InputError(f"The coupling needs a beta above 0 and below infinity, not {beta!r}.")
    return math.ldexp(odds / beta, exponent)


def distance(graph: GraphLike, s: Node, t: Node, beta: float) -> float:
    """The correlation distance of two nodes, -ln(2 agreement - 1): a metric that adds up along the paths of a tree.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    s, t : hashable
        The ids of two nodes.
    beta : float
        The inverse temperature, 0 or more, in units of 1/weight.

    Returns
    -------
    float
        The distance, or inf across components.

    Examples
    --------
    >>> import nodecast as nc
    >>> [round(nc.ising.distance(nc.generators.path(3), 0, node, beta=1), 3) for node in (1, 2)]
    [0.772, 1.544]
    """
    odds, exponent = _agreement_odds(graph, s, t, beta)
    if odds == 0:
        return math.inf
    if exponent:
        return -math.log(odds / 2) - exponent * math.log(2)
    return math.log1p(2 * math.exp(-odds) / -math.expm1(-odds))


def halving_bound(graph: GraphLike, truth: LabelsLike, beta: float) -> float:
    """The halving bound on the online mistakes of exact Ising prediction that is told the classes, in any order.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    truth : mapping or pandas.Series
        The label of every node.
    beta : float
        The inverse temperature, 0 or more, in units of 1/weight.

    Returns
    -------
    float
        log2(1 / P(truth)).

    Examples
    --------
    >>> import nodecast as nc
    >>> line, truth = nc.generators.path(9), {node: node == 4 for node in range(9)}
    >>> round(nc.ising.halving_bound(line, truth, nc.ising.best_beta(line, truth)), 2)
    7.49
    """
    partition, adjacency, cut = _labelling(graph, truth)
    return partition.bound(_beta(beta, adjacency), cut)


def best_beta(graph: GraphLike, truth: LabelsLike) -> float:
    """The maximum-likelihood inverse temperature for a labelling, at which `halving_bound` is least.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    truth : mapping or pandas.Series
        The label of every node.

    Returns
    -------
    float
        beta, from 0 to inf. At it, the expected cut is the true one.

    Examples
    --------
    >>> import nodecast as nc
    >>> line, truth = nc.generators.path(9), {node: node == 4 for node in range(9)}
    >>> round(nc.ising.best_beta(line, truth), 3)
    1.099
    """
    partition, _, cut = _labelling(graph, truth)
    return partition.best_beta(cut)


def tutte(graph: GraphLike) -> Polynomial:
    """The Tutte polynomial, in exact integers. Weights are ignored.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.

    Returns
    -------
    dict
        The coefficient of ``x**i * y**j`` under ``(i, j)``.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.ising.tutte(nc.generators.clique(3))
    {(0, 1): 1, (1, 0): 1, (2, 0): 1}
    """
    return tutte_polynomial(as_graph(graph).adjacency)


def reliability(graph: GraphLike, y: float) -> float:
    """The probability that the edges that fail form a cut, if each fails independently. Weights are ignored.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    y : float
        The probability that an edge holds.

    Returns
    -------
    float
        The sum over cuts C of ``y**(m - len(C)) * (1 - y)**len(C)``, for m edges.

    Examples
    --------
    >>> import nodecast as nc
    >>> round(nc.ising.reliability(nc.generators.clique(3), 0.5), 6)
    0.5
    """
    if isinstance(y, bool) or not isinstance(y, Real) or not 0 <= float(y) <= 1:
        raise InputError(f"y must be a probability, from 0 to 1, not {y!r}.")
    adjacency, holds = as_graph(graph).adjacency, max(float(y), 1e-300)
    if holds == 1:
        return 1.0
    log = Partition(adjacency.reweighted(np.ones(len(adjacency.weights))), 2).log(math.log(holds / (1 - holds)))
    value = math.exp(log + adjacency.n_edges * math.log(holds) - adjacency.n_components * math.log(2))
    return value if y else float(round(value))


def _beta(beta: Any, graph: Adjacency) -> float:
    if real_number("beta", beta, 0) != math.inf:
        check_strength(float(beta), float(graph.weights.sum()))
    return float(beta)


def _is_positive(label: Any) -> bool:
    if str(label) not in ("1", "+1", "1.0", "-1", "-1.0"):
        raise InputError(f"log_odds takes the labels +1 and -1, not {label!r}. For others, use the method ising.")
    return not str(label).startswith("-")


def _agreement_odds(graph: GraphLike, s: Node, t: Node, beta: float) -> tuple[float, int]:
    """The log-odds that the two agree, as a number and a power of two."""
    graph = as_graph(graph)
    adjacency, first, second = graph.adjacency, graph.position(s), graph.position(t)
    beta = _beta(beta, adjacency)
    if first != second and (beta == 0 or adjacency.component[first] != adjacency.component[second]):
        return 0.0, 0
    if first == second or beta == math.inf:
        return math.inf, 0
    code = np.full(graph.n_nodes, -1, np.int32)
    code[first] = 1
    model = clamp(adjacency, code, 2)
    model = model.take(model.parts_with(model.nodes == second))
    against, towards, exponent = solve(model, beta, "exact")[0][model.nodes == second][0].tolist()
    if towards <= against:
        raise WorkLimitError(f"The nodes {s!r} and {t!r} are coupled too weakly to compute it on a graph of this size.")
    return towards - against, int(exponent)


def _labelling(graph: GraphLike, truth: LabelsLike) -> tuple[Partition, Adjacency, float]:
    graph, truth = graph_and_labels(graph, truth)
    code = codes_by_node(graph, truth.nodes, truth.codes)
    for position in np.flatnonzero(code < 0)[:1]:
        raise InputError(f"The truth must label every node, but {graph.index[position]!r} has no label.")
    adjacency = graph.adjacency
    return Partition(adjacency, max(len(truth.classes), 2)), adjacency, cut_weight(adjacency, code)
