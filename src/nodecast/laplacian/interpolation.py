"""p-Laplacian interpolation: the smoothest extension of values on some nodes, for p from 1 to infinity."""

import math
from numbers import Real

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.cuts import min_total_variation
from nodecast.laplacian.lex import lex_minimiser
from nodecast.laplacian.power import power_minimiser
from nodecast.laplacian.solver import Solver

LEAST_P, GREATEST_P = 1.001, 512
_MILD = 1e12  # a ratio of weights that one linear solve copes with; wider ones are solved in bands


def exponent(p: object) -> float:
    """`p` as a float, or a refusal."""
    if isinstance(p, bool) or not isinstance(p, Real) or not (p in (1, math.inf) or LEAST_P <= float(p) <= GREATEST_P):
        raise InputError(f"p must be 1, a number from {LEAST_P} to {GREATEST_P}, or inf, not {p!r}.")
    return float(p)


def minimiser(graph: Adjacency, nodes: Ints, values: Floats, p: float, lengths: bool = False) -> Floats:
    """The least sum of w |u_i - u_j|^p, or of (w |u_i - u_j|)^p, with `values` at `nodes`. NaN where none reaches."""
    part = graph.component
    low, high = np.full(graph.n_components, np.nan), np.full(graph.n_components, np.nan)
    np.fmin.at(low, part[nodes], values)
    np.fmax.at(high, part[nodes], values)
    centre, radius = (low / 2 + high / 2)[part], (high / 2 - low / 2)[part]
    if not (radius > 0).any():
        return low[part]
    if p == 1:
        u = min_total_variation(graph, nodes, values)
    else:
        scaled = (values - centre[nodes]) / np.where(radius[nodes] > 0, radius[nodes], 1)  # -1 to 1 in each component
        if p == math.inf:
            u = lex_minimiser(graph if lengths else graph.reweighted(np.ones_like(graph.weights)), nodes, scaled)
        elif p == 2 and not lengths and graph.weight_range[1] < _MILD * graph.weight_range[0]:
            u = Solver(graph, nodes).extend(scaled)
        else:
            u = power_minimiser(graph, nodes, scaled, p, lengths)[0]
        u = centre + radius * u
        u[nodes] = values
    return np.clip(u, low[part], high[part])
