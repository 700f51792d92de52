"""Label-noise detection: compare each given label with its cross-validated prediction."""

import numpy as np

from nodecast.base import decision
from nodecast.base.folds import fold_numbers
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.progress import listening, progress

_LARGE = 1_000_000  # edges from which there are fewer folds


def cross_validate_labels(method: Method, task: Task) -> tuple[Ints, Floats]:
    """For each of `task.nodes`, held out: the code predicted, and the probability of any but the given one."""
    count = len(task.nodes)
    predicted, suspicion = np.full(count, decision.UNREACHABLE, np.int32), np.zeros(count)
    if count < 2:
        return predicted, suspicion
    n_folds, rows = min(10 if task.graph.n_edges < _LARGE else 5, count), np.argsort(task.nodes)
    folds = fold_numbers(task.codes[rows], n_folds, np.random.default_rng(task.seed))
    with progress("Checking the labels", n_folds) as advance, listening(None):
        for held in (rows[folds == fold] for fold in range(n_folds)):
            rest = task.without(held)
            fit, nodes = method.run(rest), task.nodes[held]
            codes = decision.decide(rest, fit)
            given = decision.probabilities(rest, fit, codes)[nodes, task.codes[held]]
            predicted[held], suspicion[held] = codes[nodes], (1 - given) * (codes[nodes] != decision.UNREACHABLE)
            advance(1)
    return predicted, suspicion
