"""Cross-validate any method on a task's labels."""

import numpy as np

from nodecast.base import decision
from nodecast.base.folds import fold_numbers
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.progress import listening, progress

_LARGE = 1_000_000  # edges from which there are fewer folds


def cross_validate(method: Method, task: Task) -> tuple[Ints, Floats]:
    """For each of `task.nodes`, held out: the code predicted, and the probabilities."""
    count = len(task.nodes)
    predicted, probabilities = np.full(count, decision.UNREACHABLE, np.int32), np.zeros((count, task.n_classes))
    if count < 2:
        return predicted, probabilities
    n_folds, rows = min(10 if task.graph.n_edges < _LARGE else 5, count), np.argsort(task.nodes)
    folds = fold_numbers(task.codes[rows], n_folds, np.random.default_rng(task.seed))
    with progress("Cross-validating", n_folds) as advance, listening(None):
        for held in (rows[folds == fold] for fold in range(n_folds)):
            rest = task.without(held)
            fit, nodes = method.run(rest), task.nodes[held]
            codes = decision.decide(rest, fit)
            predicted[held], probabilities[held] = codes[nodes], decision.probabilities(rest, fit, codes)[nodes]
            advance(1)
    return predicted, probabilities
