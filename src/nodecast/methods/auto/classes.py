"""`auto` for classes."""

import numpy as np

from nodecast.base.task import Fit, HeldOut, Task
from nodecast.core.arrays import Array
from nodecast.core.simd import aligned_empty
from nodecast.core.threads import over_range
from nodecast.methods.auto import batch
from nodecast.methods.auto.estimate import class_estimate, with_weighting
from nodecast.methods.auto.glm import Categorical
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.model import Model

_TIE = 1e-5  # the evidence is in single precision


def classify(inputs: Inputs, task: Task, kind: type[Model] = Model) -> Fit:
    # Labels are sorted by node and classes by their first label, so that neither their order nor their names matter.
    rows = np.argsort(task.nodes)
    used = task.codes[rows][np.sort(np.unique(task.codes[rows], return_index=True)[1])]
    column = np.full(task.n_classes, -1)
    column[used] = np.arange(len(used))
    strata = column[task.codes[rows]]
    targets = (strata[:, None] == np.arange(len(used))).astype(np.float32)
    problem = batch.Problem(
        Categorical(), task.nodes[rows], targets, strata, task.component, task.seed, task.labelled_kind
    )
    found = batch.predict(inputs, problem, kind)
    probabilities, held_out = (_by_code(means, column) for means in (found.means, found.held_out))
    _allow_for_unseen(task, probabilities)
    held = HeldOut(rows[found.held], held_out, found.shift.ratio, found.shift.is_comparable)
    info = with_weighting(class_estimate(held, task), found.weighting)
    return Fit(probabilities, probabilities, _TIE, info, held)


def _by_code(means: Array, column: Array) -> Array:
    arranged = aligned_empty(len(means), len(column), np.float32)

    def arrange(start: int, stop: int) -> None:
        arranged[start:stop] = means[start:stop].take(column, axis=1)
        arranged[start:stop, column < 0] = 0

    over_range(arrange, *arranged.shape)
    return arranged


def _allow_for_unseen(task: Task, probabilities: Array) -> None:
    """Classes that were seen only once tell how often a node's class has not been seen at all (Good and Turing)."""
    counts = np.bincount(task.codes)
    if unseen := np.count_nonzero(counts == 1) / (len(task.codes) + np.count_nonzero(counts) + 2):
        allowed = (task.present > 0).astype(np.float32)
        even = allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1)
        probabilities += np.float32(unseen) * (even[task.component] - probabilities)
