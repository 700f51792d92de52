"""The public questions about the model. Each answer is exact, or refused with `WorkLimitError`."""

import math
from numbers import Real
from typing import Any

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.errors import InputError, WorkLimitError, whole_number
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.columns import to_list
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.graph.matching import match
from nodecast.ising.clamp import clamp
from nodecast.ising.cold import MinimumCuts
from nodecast.ising.engines import check_strength, solve
from nodecast.ising.fields import unscaled
from nodecast.ising.partition import Partition, cut_weight
from nodecast.ising.polynomial import Polynomial, tutte_polynomial
from nodecast.tables.coerce import as_graph


def log_partition(graph: Any, beta: float, n_classes: int = 2) -> float:
    """ln Z, where Z sums exp(-beta cut) over all labellings, and the cut is the weight of the edges that disagree."""
    adjacency = as_graph(graph).adjacency
    return Partition(adjacency, whole_number("n_classes", n_classes, 2)).log(_beta(beta, adjacency))


def log_odds(graph: Any, labels: Any, beta: float) -> Floats:
    """ln P(+1) / P(-1) for each of `graph.nodes`, given labels +1 and -1. It is 0 where no label reaches."""
    graph, labels = as_graph(graph), Labels.of(labels)
    positive = np.array([_is_positive(name) for name in to_list(labels.classes.column)], np.int32)
    beta, code = _beta(beta, graph.adjacency), _by_node(graph, labels, positive[labels.codes])
    odds = np.where(code < 0, 0.0, np.copysign(np.inf, code - 0.5))
    if beta == math.inf:
        nodes = np.flatnonzero(code >= 0).astype(np.int32)
        return MinimumCuts(graph.adjacency, nodes, code[nodes] - 0.5).log_odds(exact=True) if len(nodes) else odds
    if beta > 0:
        model = clamp(graph.adjacency, code, 2)
        fields = unscaled(solve(model, beta, "exact")[0])
        odds[model.nodes] = fields[:, 1] - fields[:, 0]
    return odds


def agreement(graph: Any, s: Any, t: Any, beta: float) -> float:
    """The probability that `s` and `t` have the same label: from 1 for a node and itself down to 1/2."""
    return 1 / (1 + math.exp(-math.ldexp(*_agreement_odds(graph, s, t, beta))))


def coupling(graph: Any, s: Any, t: Any, beta: float) -> float:
    """The weight J of a single edge between `s` and `t` that would have them agree as often as the graph does."""
    odds, exponent = _agreement_odds(graph, s, t, beta)
    if not 0 < beta < math.inf:
        raise InputError(f"The coupling needs a beta above 0 and below infinity, not {beta!r}.")
    return math.ldexp(odds / beta, exponent)


def distance(graph: Any, s: Any, t: Any, beta: float) -> float:
    """-ln(2 agreement - 1): a metric, which adds up along the paths of a tree and is infinite across components."""
    odds, exponent = _agreement_odds(graph, s, t, beta)
    if odds == 0:
        return math.inf
    if exponent:
        return -math.log(odds / 2) - exponent * math.log(2)
    return math.log1p(2 * math.exp(-odds) / -math.expm1(-odds))


def halving_bound(graph: Any, truth: Any, beta: float) -> float:
    """Mistakes that exact Ising prediction exceeds in no order, if it is told the classes: log2(1 / P(truth))."""
    partition, adjacency, cut = _labelling(graph, truth)
    return partition.bound(_beta(beta, adjacency), cut)


def best_beta(graph: Any, truth: Any) -> float:
    """The beta at which `halving_bound` is least, which is also the likeliest beta for the truth."""
    partition, _, cut = _labelling(graph, truth)
    return partition.best_beta(cut)


def tutte(graph: Any) -> Polynomial:
    """The Tutte polynomial: the coefficient of x^i y^j under `(i, j)`. Weights are ignored."""
    return tutte_polynomial(as_graph(graph).adjacency)


def reliability(graph: Any, y: float) -> float:
    """The probability that the edges that fail form a cut, if each holds with probability `y`. Weights are ignored."""
    if isinstance(y, bool) or not isinstance(y, Real) or not 0 <= float(y) <= 1:
        raise InputError(f"y must be a probability, from 0 to 1, not {y!r}.")
    adjacency, holds = as_graph(graph).adjacency, max(float(y), 1e-300)
    if holds == 1:
        return 1.0
    log = Partition(adjacency.reweighted(np.ones(len(adjacency.weights))), 2).log(math.log(holds / (1 - holds)))
    value = math.exp(log + adjacency.n_edges * math.log(holds) - adjacency.n_components * math.log(2))
    return value if y else float(round(value))


def _beta(beta: Any, graph: Adjacency) -> float:
    if isinstance(beta, bool) or not isinstance(beta, Real) or not float(beta) >= 0:
        raise InputError(f"beta must be a number, 0 or more, not {beta!r}.")
    if beta != math.inf:
        check_strength(float(beta), float(graph.weights.sum()))
    return float(beta)


def _is_positive(label: Any) -> bool:
    if str(label) not in ("1", "+1", "1.0", "-1", "-1.0"):
        raise InputError(f"log_odds takes the labels +1 and -1, not {label!r}. For others, use the method ising.")
    return not str(label).startswith("-")


def _agreement_odds(graph: Any, s: Any, t: Any, beta: float) -> tuple[float, int]:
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


def _by_node(graph: Graph, labels: Labels, codes: Ints) -> Ints:
    """Each node's code, or -1. A labelled node that the graph lacks is isolated, and sways none."""
    positions, code = match(graph, labels.nodes), np.full(graph.n_nodes, -1, np.int32)
    code[positions[positions >= 0]] = codes[positions >= 0]
    return code


def _labelling(graph: Any, truth: Any) -> tuple[Partition, Adjacency, float]:
    graph, truth = as_graph(graph), Labels.of(truth)
    code = _by_node(graph, truth, truth.codes)
    for position in np.flatnonzero(code < 0)[:1]:
        raise InputError(f"The truth must label every node, but {graph.index[position]!r} has no label.")
    adjacency = graph.adjacency
    return Partition(adjacency, max(len(truth.classes), 2)), adjacency, cut_weight(adjacency, code)
