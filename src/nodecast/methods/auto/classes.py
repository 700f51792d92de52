"""`auto` for classes."""

import numpy as np

from nodecast.base.folds import in_order_of_appearance
from nodecast.base.task import Fit, HeldOut, Task
from nodecast.core.arrays import Array
from nodecast.core.simd import aligned_empty
from nodecast.core.threads import over_range
from nodecast.methods.auto import batch
from nodecast.methods.auto.estimate import class_estimate, with_weighting
from nodecast.methods.auto.glm import Categorical
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.model import Model
from nodecast.methods.auto.unseen import allow_for_absent, allow_for_unseen

_TIE = 1e-5  # the evidence is in single precision


def classify(inputs: Inputs, task: Task, kind: type[Model] = Model) -> Fit:
    # Labels are sorted by node and classes by their first label, so that neither their order nor their names matter.
    rows = np.argsort(task.nodes)
    used, strata = in_order_of_appearance(task.codes[rows])
    column = np.full(task.n_classes, -1)
    column[used] = np.arange(len(used))
    targets = np.zeros((len(strata), len(used)), bool)
    targets[np.arange(len(strata)), strata] = True
    problem = batch.Problem(
        Categorical(), task.nodes[rows], targets, strata, task.component, task.seed, task.labelled_kind
    )
    found = batch.predict(inputs, problem, kind)
    probabilities, held_out = (_by_code(means, column) for means in (found.means, found.held_out))
    held = HeldOut(rows[found.held], held_out, found.shift.ratio, found.shift.is_comparable)
    allow_for_unseen(task, probabilities)
    allow_for_absent(task, probabilities, held)
    info = with_weighting(class_estimate(held, task), found.weighting)
    return Fit(probabilities, probabilities, _TIE, info, held)


def _by_code(means: Array, column: Array) -> Array:
    arranged = aligned_empty(len(means), len(column), np.float32)

    def arrange(start: int, stop: int) -> None:
        arranged[start:stop] = means[start:stop].take(column, axis=1)
        arranged[start:stop, column < 0] = 0

    over_range(arrange, *arranged.shape)
    return arranged
