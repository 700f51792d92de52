"""Ridge regression: for all runs at once, with the penalty chosen on held-out labels; and in closed form."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.runs import Runs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STEPS, _TOLERANCE = 50, 1e-5  # the tolerance is on the squared residual, relative to that at 0
_FEWEST_TO_TUNE = 150  # held-out labels
_SMALLER, _TRIES, _GAIN = 4, 4, 0.02  # the penalty is divided while that saves this share of the held-out error


def ridge(runs: Runs, rows: Array | csr_array, penalty: float) -> tuple[Array, Array]:
    """Coefficients [feature, run x class] and intercepts that predict the targets, less their mean, from `rows`.

    There is a row for each label. `penalty` is relative to the rows' mean squared distance from their centre.
    """
    if not isinstance(rows, np.ndarray) and rows.shape[1] > 2 * len(used := np.unique(rows.indices)):
        coefficients = np.zeros((rows.shape[1], runs.shape[1] * runs.shape[2]), np.float32)
        coefficients[used], intercepts = ridge(runs, rows[:, used], penalty)
        return coefficients, intercepts
    centre = np.asarray(rows.mean(axis=0), np.float32).ravel()
    rows, shift = (rows - centre, np.zeros_like(centre)) if isinstance(rows, np.ndarray) else (rows, centre)
    penalty *= max(float((rows * rows).sum()) / rows.shape[0] - float(shift @ shift), 1e-6)
    seen, transposed = np.repeat(runs.trains, runs.shape[2], axis=1).astype(np.float32), rows.T
    means = runs.counts / np.maximum(runs.trains.sum(axis=0, dtype=np.float32), 1)[:, None]
    targets = (runs.targets[:, None] - means).reshape(len(seen), -1)

    def forward(coefficients: Array) -> Array:
        return rows @ coefficients - shift @ coefficients

    def backward(residuals: Array) -> Array:
        residuals *= seen
        return transposed @ residuals - np.outer(shift, residuals.sum(axis=0))

    def solve(penalty: float, start: Array) -> tuple[Array, float]:
        solution, residual = start.copy(), backward(targets - forward(start)) - penalty * start
        direction, size = residual.copy(), np.einsum("fc,fc->c", residual, residual)
        for _ in range(_STEPS):
            if size.sum() <= enough:
                break
            image = backward(forward(direction)) + penalty * direction
            rate = size / (np.einsum("fc,fc->c", direction, image) + np.float32(1e-30))
            solution += rate * direction
            residual -= rate * image
            size, before = np.einsum("fc,fc->c", residual, residual), size
            direction = residual + size / (before + np.float32(1e-30)) * direction
        return solution, float(np.square((targets - forward(solution)) * (1 - seen)).sum())

    gradient = backward(targets.copy())
    enough = _TOLERANCE * float(np.square(gradient).sum())
    best, error = solve(penalty, np.zeros_like(gradient))
    explains = error < (1 - 10 * _GAIN) * float(np.square(targets * (1 - seen)).sum())
    for attempt in range(1, 1 + _TRIES * (explains and len(runs.held) >= _FEWEST_TO_TUNE)):
        tried, its_error = solve(penalty / _SMALLER**attempt, best)
        if its_error > (1 - _GAIN) * error:
            break
        best, error = tried, its_error
    return best, -centre @ best


class DenseRidge:
    """Ridge regression in closed form, for many targets on the same few columns. It overwrites `rows`."""

    def __init__(self, rows: Array, penalty: float) -> None:
        self._rows, self._centre = rows, np.ones(len(rows), np.float32) @ rows / len(rows)
        rows -= self._centre
        gram = (rows.T @ rows).astype(float)
        gram += (penalty * np.trace(gram) / len(rows) + 1e-6) * np.eye(len(gram))
        self._inverse = np.linalg.inv(gram)

    def fit(self, values: Array) -> tuple[Array, Array]:
        """The coefficients and intercepts that give these values of the rows, less their mean."""
        values = values.reshape(len(values), -1)
        coefficients = (self._inverse @ (self._rows.T @ values)).astype(np.float32)
        return coefficients, -self._centre @ coefficients
