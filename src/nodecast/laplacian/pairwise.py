"""The p-resistances between all pairs of nodes of a connected graph, in the unit of its heaviest edge."""

from itertools import combinations

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.core.budget import check_budget
from nodecast.core.errors import WorkLimitError
from nodecast.core.progress import listening, progress
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.elimination import exact_factor
from nodecast.laplacian.system import System
from nodecast.trees.expansion import heavy_paths
from nodecast.trees.forest import root_edges

MOST_NODES = 6000  # a dense matrix of this side is held
MOST_SOLVED = 64  # where each pair takes a solve of its own

_BUDGET_NODES, _BUDGET_SOLVED = 500, 12
_LEAST_WEIGHT = 1e-280


def resistances(graph: Adjacency, p: float = 2) -> Floats:
    """Exact, for 1 < p < inf."""
    n = graph.n_nodes
    if p == 2 or graph.is_forest:
        return _by_series_law(graph, p)
    if n > MOST_SOLVED:
        raise WorkLimitError(
            f"For p={p:g}, all pairs' resistances are limited to trees and to components of {MOST_SOLVED} nodes, but "
            f"one has {n:,}. Use p=2, or resistance for single pairs."
        )
    from nodecast.laplacian.circuit import Circuit

    check_budget(n > _BUDGET_SOLVED)
    graph, matrix = graph.reweighted(graph.weights / graph.weight_range[1]), np.zeros((n, n))
    with progress("Resistances", n * (n - 1) // 2) as advance, listening(None):
        for s, t in combinations(range(n), 2):
            matrix[s, t] = matrix[t, s] = Circuit(graph, s, t, p).resistance
            advance(1)
    return matrix


def resistance_upper_bounds(graph: Adjacency, p: float) -> Floats:
    """For 1 < p <= 2: exact where `resistances` is within its limit, and never too small."""
    return resistances(graph, p) if graph.n_nodes <= MOST_SOLVED else _by_series_law(graph, p)


def kernel_diagonal(graph: Adjacency) -> Floats:
    """The diagonal of L⁺. On a tree it takes linear time and has no limit of size."""
    n = graph.n_nodes
    if graph.n_edges >= n:
        means = _effective(graph).mean(axis=1)
        return means - means.mean() / 2
    paths = heavy_paths(root_edges(n, graph.edges()), graph.component, graph.weight_range[1])
    depth, above = paths.height.copy(), paths.exit
    while (climbing := above >= 0).any():
        depth += climbing * paths.height[above]
        above = np.where(climbing, paths.exit[above], -1)
    return depth - 2 * paths.mean + paths.mean.mean()


def _by_series_law(graph: Adjacency, p: float) -> Floats:
    """Exact for p = 2 and on trees. Else an upper bound for p < 2, as no edge carries more than a unit of current."""
    weights = (graph.weights / graph.weight_range[1]) ** (1 / (p - 1))
    if weights.min(initial=1) < _LEAST_WEIGHT:
        raise WorkLimitError(f"The weights span too wide a range for all pairs' resistances at p={p:g}.")
    matrix = _effective(graph.reweighted(weights))
    with np.errstate(over="ignore"):
        return np.power(matrix, p - 1, out=matrix)


def _effective(graph: Adjacency) -> Floats:
    """Eliminate the nodes, then put them back one by one.

    Unlike differences of entries of L⁺, this keeps small resistances accurate beside huge ones.
    """
    n = graph.n_nodes
    if n > MOST_NODES:
        raise WorkLimitError(f"All pairs' resistances are limited to {MOST_NODES:,} connected nodes, not {n:,}.")
    check_budget(n > _BUDGET_NODES)
    nodes, matrix = np.arange(n, dtype=np.int32), np.zeros((n, n))
    factor = exact_factor(System.of(graph, nodes, nodes, None), n)
    assert factor is not None
    with progress("Resistances", n - 1) as advance:
        for step in reversed(range(n - 1)):
            node, row = factor.order[step], slice(factor.indptr[step], factor.indptr[step + 1])
            around, shares = factor.indices[row], factor.shares[row]
            mean = shares @ matrix[around]
            matrix[node] = matrix[:, node] = mean - shares @ mean[around] / 2 + 1 / factor.pivot[step]
            matrix[node, node] = 0
            advance(1)
    return matrix
