"""Mistake bounds in terms of a labelling's energy and the graph's resistances. They add up over components."""

import math
from collections.abc import Callable

import numpy as np

from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.budget import check_budget
from nodecast.core.errors import InputError, WorkLimitError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import Components
from nodecast.laplacian.covering import covers
from nodecast.laplacian.pairwise import resistance_upper_bounds

_BUDGET_COMPONENTS = 200


def over_components(graph: Adjacency, truth: Task, bound: Callable[[Adjacency, Ints], float]) -> float:
    """The sum of `bound(component, codes)` where there are several classes, and of 1 where there is one.

    `graph` has the truth's components, and may have further nodes after the truth's. `codes` count from 0 in each.
    """
    mixed = np.flatnonzero(truth.contested)
    check_budget(len(mixed) > _BUDGET_COMPONENTS)
    components = map(Components(graph).__getitem__, mixed.tolist())
    parts = ((part, truth.code[nodes[nodes < len(truth.code)]]) for nodes, part in components)
    bounds = (bound(part, np.unique(codes, return_inverse=True)[1].astype(np.int32)) for part, codes in parts)
    return truth.graph.n_components - len(mixed) + math.fsum(bounds)


def class_cuts(graph: Adjacency, codes: Ints) -> Array:
    """For each class, the weight of the edges that leave it, in the unit of the heaviest edge."""
    ends = codes[graph.rows()]
    return np.bincount(ends, graph.weights / graph.weight_range[1] * (ends != codes[graph.indices]), codes.max() + 1)


def binary_problems(by_class: Floats) -> Floats:
    """An entry for each distinct one-against-the-rest problem. With two classes there is only one."""
    return by_class[:1] if len(by_class) == 2 else by_class


def interpolation_bound(method: Method, truth: Task, p: float, lengths: bool, forward: bool) -> float:
    """N + (rho 2^p cut)^(2/p) / (p - 1), for the best cover by N sets of p-resistance diameter rho.

    This is the bound of Herbster and Lever (2009). With more classes, the second term is summed over them. A wrong
    sign moves two classes' values by 2 between them, which halves that sum.
    """
    if not 1 < p <= 2:
        raise InputError(f"The method {method} has no mistake bound. The bound needs a p above 1 and at most 2.")

    def on_component(graph: Adjacency, codes: Ints) -> float:
        if lengths:
            graph = graph.reweighted((graph.weights / graph.weight_range[1]) ** p)
            if not graph.weights.all():
                raise WorkLimitError(f"The weights span too wide a range for the bound of {method}.")
        sizes, diameters = covers(resistance_upper_bounds(graph, p))
        with np.errstate(over="ignore"):
            terms = np.outer(2**p * class_cuts(graph, codes), diameters) ** (2 / p) / (p - 1)
        return float(np.min(sizes + (binary_problems(terms).sum(axis=0) if forward else terms.sum(axis=0) / 2)))

    return over_components(truth.graph, truth, on_component)
