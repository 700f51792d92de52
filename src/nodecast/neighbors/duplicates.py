"""Rows that repeat. Searching among many copies of a point would take quadratic time, and only a few can be chosen."""

import numpy as np

from nodecast.core.arrays import Array, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.streams import random_bits
from nodecast.core.threads import over_rows
from nodecast.neighbors.points import Matrix, as_rows


def surplus_copies(points: Matrix, enough: int) -> tuple[Array, Array]:
    """The rows that have `enough` equal rows before them, and the first of those for each."""
    values, indices, starts = as_rows(points)
    digests, bits = np.empty(points.shape[0], np.uint64), values.view(f"i{values.itemsize}")
    over_rows(lambda start, stop: _digest(bits, indices, starts, digests, start, stop), starts)
    ordered = np.sort(digests)
    late = enough + np.flatnonzero(ordered[enough:] == ordered[:-enough])
    if not len(late):
        return late, late
    order = np.argsort(digests, kind="stable")
    return order[late], order[np.searchsorted(ordered, ordered[late])]


@kernel(allocates=False)
def _digest(bits: Array, indices: Ints, starts: Offsets, digests: Array, start: int, stop: int) -> None:
    for row in range(start, stop):
        digest = np.uint64(0)
        for entry in range(starts[row], starts[row + 1]):
            digest += random_bits(bits[entry], 1 + (indices[entry] if len(indices) else entry - starts[row]))
        digests[row] = digest
