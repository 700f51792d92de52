"""Check each given label against what a method predicts from the others."""

import numpy as np

from nodecast.base import decision
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.progress import listening, progress

_LARGE = 1_000_000  # edges from which there are fewer folds


def scrutinise(method: Method, task: Task) -> tuple[Ints, Floats]:
    """For each of `task.nodes`, held out: the code predicted, and the probability of any but the given one."""
    count = len(task.nodes)
    predicted, suspicion = np.full(count, decision.UNREACHABLE, np.int32), np.zeros(count)
    shuffled = np.argsort(task.nodes)[np.random.default_rng(task.seed).permutation(count)]
    order = shuffled[np.argsort(task.codes[shuffled], kind="stable")]
    folds = min(10 if task.graph.n_edges < _LARGE else 5, count if count > 1 else 0)
    with progress("Checking the labels", folds) as advance, listening(None):
        for held in (order[start::folds] for start in range(folds)):
            rest = Task(task.graph, np.delete(task.nodes, held), np.delete(task.codes, held), task.n_classes, task.seed)
            fit, nodes = method.fit(rest), task.nodes[held]
            codes = decision.decide(rest, fit)
            chance = decision.probabilities(rest, fit, codes)[nodes, task.codes[held]]
            predicted[held], suspicion[held] = codes[nodes], (1 - chance) * (codes[nodes] != decision.UNREACHABLE)
            advance(1)
    return predicted, suspicion
