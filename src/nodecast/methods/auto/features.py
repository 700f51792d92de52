"""The forms that a feature takes. None is stored whole: each adds itself to the scores of a few nodes when asked."""

from collections.abc import Callable

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.kernel import kernel
from nodecast.core.simd import LINE, load, store

Nodes = slice | Ints
Feature = Callable[[Array, float, Nodes], object]  # adds a weight times its values to scores [class, node]

_WIDTH = LINE // 4  # nodes whose values fill a cache line
_ROOT_HALF = 0x3F3504F3  # the bits of the square root of a half


def by_class(column: Array) -> Feature:
    """The same for every node."""
    return lambda scores, weight, at: np.add(scores, np.float32(weight) * column, out=scores)


def scaled(values: Array, scale: float) -> Feature:
    return lambda scores, weight, at: _add(scores, np.float32(weight * scale), *_window(values, at), np.float32(0))


def logarithm(values: Array, floor: float) -> Feature:
    """Of the values plus a positive floor."""
    return lambda scores, weight, at: _add(scores, np.float32(weight), *_window(values, at), np.float32(floor))


def mixture(matrix: Array, values: Array, strength: Array) -> Feature:
    """`matrix @ values`, times each node's strength. It does without BLAS, whose threads would compete with ours."""
    return lambda scores, weight, at: _mix(scores, np.float32(weight) * matrix, *_window(values, at), strength[at])


def _window(values: Array, at: Nodes) -> tuple[Array, int]:
    """A contiguous array, and the column at which the nodes start in it."""
    return (values, at.start) if isinstance(at, slice) else (values.take(at, axis=1), 0)


@kernel(allocates=False, fastmath=True)
def quick_log(value: np.float32) -> np.float32:
    """Of a positive normal number, to single precision. Loops over it are vectorised, and over `np.log` are not."""
    bits = np.int32(np.float32(value).view(np.int32) - _ROOT_HALF)
    mantissa = np.int32((bits & 0x7FFFFF) + _ROOT_HALF).view(np.float32)
    ratio = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    square = ratio * ratio
    series = np.float32(2) + square * (np.float32(2 / 3) + square * (np.float32(2 / 5) + square * np.float32(2 / 7)))
    return np.float32(np.int32(bits >> 23)) * np.float32(0.6931471805599453) + ratio * series


@kernel(allocates=False, fastmath=True)
def _add(scores: Array, weight: np.float32, values: Array, start: int, floor: np.float32) -> None:
    for code in range(len(scores)):
        row, source = scores[code], values[code, start:]
        if floor:
            for node in range(len(row)):
                row[node] += weight * quick_log(source[node] + floor)
        else:
            for node in range(len(row)):
                row[node] += weight * source[node]


@kernel(allocates=False, fastmath=True)
def _mix(scores: Array, matrix: Array, values: Array, start: int, strength: Array) -> None:
    (classes, count), size, stride = matrix.shape, len(strength), values.shape[1]
    for first in range(0, size, _WIDTH):
        width, last = size - first, classes - 1
        for code in range(0, classes, 4):  # four rows at a time keep the multipliers busy
            a = b = c = d = load(strength, 0, 0)
            for inner in range(count):
                part = load(values, inner * stride + start + first, width)
                a, b = a + part * matrix[code, inner], b + part * matrix[min(code + 1, last), inner]
                c, d = c + part * matrix[min(code + 2, last), inner], d + part * matrix[min(code + 3, last), inner]
            for offset, sums in enumerate((a, b, c, d)):
                if code + offset < classes:
                    at = (code + offset) * size + first
                    store(scores, at, width, load(scores, at, width) + sums * load(strength, first, width))
