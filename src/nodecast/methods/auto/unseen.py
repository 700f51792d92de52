"""The chance that a node's class has no label at all, or none in its component. It changes no decision."""

import numpy as np

from nodecast.base.task import HeldOut, Task
from nodecast.core.arrays import Array, Floats
from nodecast.core.threads import over_range
from nodecast.methods.auto.rows import normalise

_FEWEST = 10  # components with several labels, from which it is estimated how components mix classes
_CONCENTRATIONS = np.geomspace(0.01, 100, 100)


def allow_for_unseen(task: Task, probabilities: Array) -> None:
    """Classes that were seen only once tell how often a node's class has not been seen at all (Good and Turing)."""
    counts = np.bincount(task.codes)
    if unseen := np.count_nonzero(counts == 1) / (len(task.codes) + np.count_nonzero(counts) + 2):
        allowed = (task.present > 0).astype(np.float32)
        even = allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1)
        probabilities += np.float32(unseen) * (even[task.component] - probabilities)


def allow_for_absent(task: Task, probabilities: Array, held: HeldOut) -> None:
    """Where components tend to mix classes, one with few labels may well hold a class that they lack."""
    if len(task.present) < _FEWEST or not (concentration := _concentration(task.present)):
        return
    counts = np.bincount(task.codes, minlength=task.n_classes)
    without = task.present[task.component[task.nodes[held.rows]]]
    without[np.arange(len(without)), task.codes[held.rows]] -= 1
    _mix(probabilities, task.component, *_absent(task.present, counts, concentration))
    _mix(held.probabilities, np.arange(len(without)), *_absent(without, counts, concentration))


def _absent(present: Array, counts: Array, concentration: float) -> tuple[Array, Array]:
    """For each row of `present`, the chance of a class that it has, and that of each class that it lacks."""
    lacking = normalise((present == 0) * counts.astype(np.float32))
    labels, classes, likeliest = np.einsum("kc->k", present), np.count_nonzero(present, axis=1), lacking.max(axis=1)
    most = 0.99 / (1 + likeliest * classes)  # so that the predicted label stays the likeliest
    chance = np.minimum(concentration / (concentration + labels), most) * (labels * likeliest > 0)
    return (1 - chance[:, None]).astype(np.float32), (lacking * chance[:, None]).astype(np.float32)


def _mix(probabilities: Array, row: Array, kept: Array, added: Array) -> None:
    def mix(start: int, stop: int) -> None:
        probabilities[start:stop] *= kept.take(row[start:stop], axis=0)
        probabilities[start:stop] += added.take(row[start:stop], axis=0)

    over_range(mix, *probabilities.shape)


def _concentration(present: Array) -> float:
    """Of a Chinese restaurant process, under which as many labels are alone of their class in their component."""
    counts = present[np.einsum("kc->k", present) > 1]
    alone, (sizes, components) = np.count_nonzero(counts == 1), np.unique(counts.sum(axis=1), return_counts=True)
    if not alone or len(counts) < _FEWEST:
        return 0.0
    expected: Floats = _CONCENTRATIONS[:, None] / (_CONCENTRATIONS[:, None] + sizes - 1) @ (sizes * components)
    return float(np.interp(alone, expected, _CONCENTRATIONS))
