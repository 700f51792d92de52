"""Forward and back substitution with a Cholesky factor."""

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.simd import LINE, aligned_zeros, load, store
from nodecast.core.threads import GRAIN, in_parallel
from nodecast.laplacian.elimination import Factor

_WIDTH = LINE // 8  # columns solved together


def substitute(factor: Factor, right: Floats, out: Floats) -> None:
    """Write the factor's inverse times `right` to `out`.

    Each node passes its source to the neighbours that it had when eliminated. In reverse, it then takes their mean.
    """
    arrays = factor.order, factor.pivot, factor.indptr, factor.indices, factor.shares
    if right.shape[1] == 1:
        out[:] = right
        return _substitute_vector(*arrays, out.reshape(-1))

    def solve(start: int) -> None:
        part, x = right[:, start : start + _WIDTH], aligned_zeros(len(right), _WIDTH, np.float64)
        x[:, : part.shape[1]] = part
        _substitute_lines(*arrays, x.reshape(-1))
        out[:, start : start + _WIDTH] = x[:, : part.shape[1]]

    starts = range(0, right.shape[1], _WIDTH)
    list((in_parallel if len(factor.indices) * len(starts) > GRAIN else map)(solve, starts))


@kernel(allocates=False, fastmath=True)
def _substitute_vector(order: Ints, pivot: Floats, indptr: Offsets, indices: Ints, shares: Floats, x: Floats) -> None:
    for step in range(len(order)):
        source = x[order[step]]
        for entry in range(np.uint64(indptr[step]), np.uint64(indptr[step + 1])):
            x[np.uint32(indices[entry])] += shares[entry] * source
    for step in range(len(order) - 1, -1, -1):
        value = x[order[step]] / pivot[step]
        for entry in range(np.uint64(indptr[step]), np.uint64(indptr[step + 1])):
            value += shares[entry] * x[np.uint32(indices[entry])]
        x[order[step]] = value


@kernel(allocates=False)
def _substitute_lines(order: Ints, pivot: Floats, indptr: Offsets, indices: Ints, shares: Floats, x: Floats) -> None:
    last = len(indices) - 1
    for step in range(len(order)):
        sources = load(x, order[step] * _WIDTH, _WIDTH)
        for entry in range(indptr[step], indptr[step + 1]):
            prefetch(x, indices[min(entry + 16, last)] * _WIDTH)
            at = indices[entry] * _WIDTH
            store(x, at, _WIDTH, load(x, at, _WIDTH) + sources * shares[entry])
    for step in range(len(order) - 1, -1, -1):
        values = load(x, order[step] * _WIDTH, _WIDTH) * (1 / pivot[step])
        for entry in range(indptr[step + 1] - 1, indptr[step] - 1, -1):
            prefetch(x, indices[max(entry - 16, 0)] * _WIDTH)
            values = values + load(x, indices[entry] * _WIDTH, _WIDTH) * shares[entry]
        store(x, order[step] * _WIDTH, _WIDTH, values)
