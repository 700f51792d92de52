"""Check what a method returns before a kernel reads it, since kernels do not check bounds."""

from dataclasses import replace
from typing import Any

import numpy as np

from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats
from nodecast.core.errors import InputError

_SUM_TOLERANCE = 1e-3


def checked_fit(fit: Fit, task: Task, method: object) -> Fit:
    """`fit` with contiguous float arrays, or a refusal. Entries that no decision reads may hold anything."""
    if not isinstance(fit, Fit):
        raise InputError(f"The method {method} must return Fit(scores), not {type(fit).__name__}.")
    shape, probabilities = (task.graph.n_nodes, task.n_classes), fit.probabilities
    scores = _floats(fit.scores, shape, f"The scores of the method {method}", "a row per node and a column per class")
    if not np.isfinite(np.einsum("nc->", scores)):
        read = (task.present > 0)[task.component] & (task.code < 0)[:, None]
        for node, code in np.argwhere(read & ~np.isfinite(scores))[:1]:
            raise InputError(
                f"The scores of the method {method} must be finite, but row {node} has {scores[node, code]}."
            )
    if probabilities is not None:
        what = f"The probabilities of the method {method}"
        probabilities = _floats(probabilities, shape, what, "a row per node and a column per class")
        read = task.reached & (task.code < 0)
        wrong = ~(np.abs(np.einsum("nc->n", probabilities) - 1) <= _SUM_TOLERANCE)
        if not probabilities.min(initial=0) >= 0:
            wrong |= (probabilities < 0).any(axis=1)
        for node in np.flatnonzero(read & wrong)[:1]:
            raise InputError(f"{what} must be 0 or more and sum to 1, but row {node} is {probabilities[node]}.")
    return replace(fit, scores=scores, probabilities=probabilities, tie=float(fit.tie))


def checked_row(row: Any, n_codes: int, what: str) -> Floats:
    """One node's scores or probabilities from an online learner."""
    row = _floats(row, (n_codes,), what, "an entry for each of revealed.n_codes")
    if not np.isfinite(row).all():
        raise InputError(f"{what} must be finite, not {row}.")
    return row


def _floats(values: Any, shape: tuple[int, ...], what: str, layout: str) -> Array:
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be an array of real numbers, not {type(values).__name__} of {array.dtype}.")
    if array.shape != shape:
        raise InputError(f"{what} must have the shape {shape}, {layout}, not {array.shape}.")
    return np.ascontiguousarray(array, np.float32 if array.dtype == np.float32 else np.float64)
