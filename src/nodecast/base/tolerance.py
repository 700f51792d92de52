"""How far to solve a linear system whose rows pick classes: until hardly any label could still change."""

from collections.abc import Iterable

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Floats
from nodecast.diffusion.reordering import CACHED
from nodecast.laplacian.solver import TOLERANCE, Estimate

COARSE = 1e-4  # the least accuracy of the scores of a large graph
DOUBTFUL = 0.001  # the share of its nodes whose label may depend on the remaining error
_SAMPLE = 50_000


def first_tolerance(n_nodes: int) -> float:
    """Small graphs are solved until only ties are in doubt, since that costs little."""
    return COARSE if n_nodes > CACHED else TOLERANCE


def settle(task: Task, estimates: Iterable[Estimate]) -> Estimate:
    """The first estimate that leaves few labels in doubt, judged on a sample, or that is as good as a small graph's."""
    nodes = np.flatnonzero(task.contested[task.graph.component] & (task.code < 0))
    if len(nodes) > _SAMPLE:
        nodes = np.sort(np.random.default_rng(0).choice(nodes, _SAMPLE))
    for scores, error in estimates:
        if task.graph.n_nodes <= CACHED or not len(nodes):
            break
        if error <= TOLERANCE * scores[task.nodes].max() or np.mean(_margins(scores[nodes]) <= 2 * error) <= DOUBTFUL:
            break
    return scores, error


def _margins(rows: Floats) -> Floats:
    rows.sort(axis=1)
    return rows[:, -1] - rows[:, -2]
