"""Early stopping for a linear solve whose rows pick classes: stop once hardly any label could still change."""

from collections.abc import Iterable

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Floats
from nodecast.laplacian.solver import TOLERANCE, Estimate

LARGE = 50_000  # nodes, above which a solve may stop early
COARSE = 1e-4  # the least accuracy of the scores of a large graph
UNCERTAIN_SHARE = 0.001  # the share of its nodes whose label may depend on the remaining error
_SAMPLE = 50_000


def first_tolerance(n_nodes: int) -> float:
    """Small graphs are solved to full tolerance, since that costs little."""
    return COARSE if n_nodes > LARGE else TOLERANCE


def stop_early(task: Task, estimates: Iterable[Estimate]) -> Estimate:
    """The first estimate that is at full tolerance, or whose error could change few labels of a sample."""
    nodes = np.flatnonzero(task.contested[task.component] & (task.code < 0))
    if len(nodes) > _SAMPLE:
        nodes = np.sort(np.random.default_rng(0).choice(nodes, _SAMPLE))
    for scores, error in estimates:
        if task.graph.n_nodes <= LARGE or not len(nodes):
            break
        if (
            error <= TOLERANCE * scores[task.nodes].max()
            or np.mean(_margins(scores[nodes]) <= 2 * error) <= UNCERTAIN_SHARE
        ):
            break
    return scores, error


def _margins(rows: Floats) -> Floats:
    rows.sort(axis=1)
    return rows[:, -1] - rows[:, -2]
