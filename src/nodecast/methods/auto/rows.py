"""Operations along the last axis of a contiguous float32 array, in place. NumPy is slow on so short an axis."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.core.kernel import kernel
from nodecast.core.threads import over_range

_LEAST_EXPONENT = np.float32(-40)  # smaller ones would give slow subnormal numbers
_TINY = np.float32(1e-30)


def add(total: Array, values: Array) -> None:
    """On threads."""
    total, values = total.reshape(-1), values.reshape(-1)
    over_range(lambda start, stop: np.add(total[start:stop], values[start:stop], out=total[start:stop]), len(total))


def softmax(scores: Array) -> Array:
    _subtract_maximum(scores.reshape(-1, scores.shape[-1]))
    return normalise(np.exp(scores, out=scores))


def normalise(values: Array) -> Array:
    """Make each row sum to 1, unless it is zero."""
    _divide_by_sum(values.reshape(-1, values.shape[-1]))
    return values


@kernel(allocates=False, fastmath=True)
def _subtract_maximum(rows: Array) -> None:
    for row in range(np.uint64(len(rows))):
        best = rows[row, 0]
        for column in range(np.uint64(rows.shape[1])):
            best = rows[row, column] if rows[row, column] > best else best
        for column in range(np.uint64(rows.shape[1])):
            gap = rows[row, column] - best
            rows[row, column] = gap if gap > _LEAST_EXPONENT else _LEAST_EXPONENT


@kernel(allocates=False, fastmath=True)
def _divide_by_sum(rows: Array) -> None:
    for row in range(np.uint64(len(rows))):
        total = np.float32(0)
        for column in range(np.uint64(rows.shape[1])):
            total += rows[row, column]
        scale = np.float32(1) / total if total > _TINY else np.float32(1)
        for column in range(np.uint64(rows.shape[1])):
            rows[row, column] *= scale
