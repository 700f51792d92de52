"""Preconditioned conjugate gradients that estimate their error, not just their residual.

All columns take the same steps, as one long vector. So the error of each is the same polynomial of the matrix, times
its solution, and a column whose solution is known shows what is left of the others.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np

from nodecast.core.arrays import Array, Floats
from nodecast.core.kernel import kernel
from nodecast.core.simd import aligned_zeros
from nodecast.core.threads import GRAIN, over_range
from nodecast.diffusion.spmm import padded_zeros

_EARLY = 1e-4  # until the squared residual has fallen to this, the error is not worth measuring


class Operator(Protocol):
    """All that the iteration needs of a matrix L + diag(ground), wherever its edges are kept."""

    @property
    def diagonal(self) -> Floats: ...
    @property
    def ground(self) -> Floats: ...
    def apply(self, columns: Array, out: Array | None = None, /) -> Array: ...


class Iterate(NamedTuple):
    x: Array  # padded with further columns, and overwritten by the next
    size: float  # its largest entry
    error: float  # an estimate of the largest error of any entry
    steps: int


def jacobi_cg(operator: Operator, right: Array, dtype: Any = np.float64) -> Iterator[Iterate]:
    """Iterates with the Jacobi (diagonal) preconditioner, until the precision of `dtype` is reached.

    A cluster that only light edges attach hardly shows in the residual. It does show in one more column, the probe,
    whose solution is 1 everywhere. The error counts as infinite until the probe is near that at every node.
    """
    n, width = right.shape
    inverse = 1 / operator.diagonal
    # Not `@`: its threads spin, and how many there are changes the rounding.
    energy = np.einsum("i,i", np.einsum("ij,ij->i", right, right), inverse) / width
    grounding = np.einsum("i,i,i", operator.ground, operator.ground, inverse)
    if not 0 < energy < 1e24 * grounding:
        return
    probe = float(np.sqrt(energy / grounding))  # this much of it counts as one more column does
    residual = padded_zeros(n, width + 1, dtype)
    residual[:, :width], residual[:, width] = right, probe * operator.ground
    for x, size, moved, steps in _conjugate_gradients(operator, residual, width, inverse, None):
        missing = largest(x[:, width] - probe) / probe if moved < size else np.inf
        yield Iterate(x, size, max(moved, missing * size) if missing < 0.01 else np.inf, steps)


def cholesky_cg(operator: Operator, right: Floats, solve: Callable[[Floats, Floats], None]) -> Iterator[Iterate]:
    """Iterates preconditioned by a Cholesky factor's `solve`. That is close to the inverse, so it needs no probe."""
    n, width = right.shape
    residual = padded_zeros(n, width, np.float64)
    residual[:, :width] = right
    return _conjugate_gradients(operator, residual, width, np.ones(n), solve)


def largest(values: Array) -> float:
    return float(np.maximum(values.max(initial=0), -values.min(initial=0)))


def _conjugate_gradients(
    operator: Operator, residual: Array, width: int, inverse: Floats, solve: Callable[[Array, Array], None] | None
) -> Iterator[Iterate]:
    """An iterate after every tenth or so of the steps. Its error is the largest change since the one before."""
    n, padded = residual.shape
    x, previous, direction, image, scaling = (aligned_zeros(n, padded, residual.dtype) for _ in range(5))
    scaling[:] = inverse.astype(residual.dtype)[:, None]
    number, resolution = residual.dtype.type, 4 * np.finfo(residual.dtype).eps
    energy, most, step, due = 1.0, 0.0, 0.0, 1
    for steps in count():
        earlier, energy = energy, sum(_flat(_update_solution, number(step), x, direction, residual, image, scaling))
        if solve:
            solve(residual, image)
            energy = sum(_flat(_dot, None, residual, image))
        most = max(most, energy)
        if steps == due or not energy > 0:
            due += 1 + steps // 10
            size, moved = 0.0, np.inf
            if solve or not energy > _EARLY * most:
                size, moved = np.max(
                    over_range(lambda a, b: _size_and_change(x[a:b], previous[a:b], width), n, width), axis=0
                )
            yield Iterate(x, size, 0.0 if energy == 0 else moved, steps)
            if not (energy > 0 and moved > resolution * size):
                return
        _flat(_update_direction, number(energy / earlier), direction, image)
        operator.apply(direction, image)
        curvature = sum(_flat(_dot, None, direction, image))
        step = energy / curvature if curvature > 0 else np.nan


def _flat(work: Callable[..., Any], number: Any, *arrays: Array) -> list[Any]:
    """`work` on blocks of the arrays, as flat vectors."""
    lead, flats = () if number is None else (number,), [array.ravel() for array in arrays]
    if len(flats[0]) < 2 * GRAIN:
        return [work(*lead, *flats)]
    return over_range(lambda start, stop: work(*lead, *(flat[start:stop] for flat in flats)), len(flats[0]))


@kernel(allocates=False, fastmath=True)
def _update_solution(step: float, x: Array, direction: Array, residual: Array, image: Array, scaling: Array) -> float:
    """Take the step, and leave the scaled residual in `image`."""
    energy = 0.0
    for entry in range(len(x)):
        x[entry] += step * direction[entry]
        left = residual[entry] - step * image[entry]
        residual[entry], image[entry] = left, left * scaling[entry]
        energy += np.float64(left) * (left * scaling[entry])
    return energy


@kernel(allocates=False, fastmath=True)
def _update_direction(kept: float, direction: Array, towards: Array) -> None:
    for entry in range(len(direction)):
        direction[entry] = kept * direction[entry] + towards[entry]


@kernel(allocates=False, fastmath=True)
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for entry in range(len(left)):
        total += np.float64(left[entry]) * right[entry]
    return total


@kernel(allocates=False)
def _size_and_change(x: Array, previous: Array, width: int) -> tuple[float, float]:
    """The largest entry, and the largest change since `previous`, which is brought up to date."""
    size, moved = 0.0, 0.0
    for row in range(len(x)):
        row_size, row_moved = 0.0, 0.0
        for column in range(width):
            value = x[row, column]
            row_size, row_moved = max(row_size, abs(value)), max(row_moved, abs(value - previous[row, column]))
            previous[row, column] = value
        size, moved = max(size, row_size), max(moved, row_moved)
    return size, moved
