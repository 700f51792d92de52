"""The online protocol: orders in which labels are revealed, and the bound on a method's mistakes."""

from typing import Any

import numpy as np

from nodecast import adversaries
from nodecast.api.bounds import mistake_bound
from nodecast.api.trials import Player, Replay, replay
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Array
from nodecast.core.budget import OverBudgetError, work_budget
from nodecast.core.errors import InputError, NodecastError
from nodecast.evaluation.truth import Truth
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.trees.breadth_first import breadth_first

ORDERS = ("random", "breadth-first", "adversarial")

_CURVE_POINTS = 200


def order_name(order: Any) -> str:
    name = str(order).strip().lower().replace("_", "-")
    if name not in ORDERS:
        raise InputError(f"There is no order {order!r}. The orders are {', '.join(ORDERS)}.")
    return name


def play(learner: Player, truth: Truth, rows: Array, order: str, seed: int) -> Replay:
    """Reveal these shuffled rows of the truth, in one of `ORDERS`."""
    labels = truth.take(by_hops(truth.task, rows) if order == "breadth-first" else rows)
    if order == "adversarial":
        return adversaries.greedy(learner, labels, seed)
    return replay(learner, labels, labels.nodes.column)


def by_hops(truth: Task, rows: Array) -> Array:
    """These rows of the truth by component, and by hops from the first of them in each."""
    graph, nodes = truth.graph, truth.nodes[rows]
    _, first, part = np.unique(graph.component[nodes], return_index=True, return_inverse=True)
    hops = breadth_first(graph, nodes[first]).hops
    return rows[np.lexsort((hops[nodes], first[part]))]


def mistake_curve(played: Replay) -> Array:
    """A row of evenly spaced trials, and one of the mistakes up to them."""
    trials = np.unique(np.linspace(0, played.trials, _CURVE_POINTS + 1).astype(int))
    return np.array([trials, np.append(0, played.wrong.cumsum())[trials]])


def optional_bound(graph: Graph, truth: Labels, method: Method, seed: int, wanted: bool | None) -> float | str:
    """The mistake bound, or why there is none. Unless it is `wanted`, a slow one is skipped."""
    try:
        with work_budget(not wanted):
            return mistake_bound(graph, truth, method, seed)
    except OverBudgetError:
        return f"The mistake bound of {method} is slow to compute here, and was skipped. Ask for it with --bound."
    except NodecastError as error:
        return str(error)
