"""Sparse matrix multiplication (SpMM): a CSR matrix times a few dense columns, on every core.

It is bound by memory bandwidth. It is quickest when a row of the columns fills a cache line: see `padded_zeros`.
"""

from typing import Any

import numpy as np

from nodecast.core.arrays import Array, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.simd import LINE, aligned_zeros, load_span, store
from nodecast.core.threads import over_rows

_AHEAD = 48  # the prefetch distance, in entries


def product(indptr: Offsets, indices: Ints, weights: Array, columns: Array, out: Array | None = None) -> Array:
    """`product(*graph.arrays, columns)` is W @ columns, for C-contiguous float32 or float64 columns, or one vector.

    The weights are rounded to the type of the columns. The matrix may be a block of rows; `out` is not `columns`.
    """
    return _multiply(indptr, indices, weights, np.empty(0, weights.dtype), columns, out)


def laplacian_product(
    indptr: Offsets, indices: Ints, weights: Array, ground: Array, columns: Array, out: Array | None = None
) -> Array:
    """(D - W + diag(ground)) @ columns. It sums w (x_i - x_j), so a light edge is not lost beside a heavy one."""
    return _multiply(indptr, indices, weights, ground, columns, out)


def padded_zeros(rows: int, columns: int, dtype: Any) -> Array:
    """Zeros with at least `columns` columns, laid out so that no row reads more cache lines than it must."""
    step = _vector_length(columns, dtype)
    return aligned_zeros(rows, -(-columns // step) * step, dtype)


def _vector_length(columns: int, dtype: Any) -> int:
    """The power of two that holds the columns, up to a cache line of them."""
    return min(1 << max(columns - 1, 0).bit_length(), LINE // np.dtype(dtype).itemsize)


def _multiply(indptr: Offsets, indices: Ints, weights: Array, ground: Array, columns: Array, out: Any) -> Array:
    rows, width = len(indptr) - 1, 1 if columns.ndim == 1 else columns.shape[1]
    if out is None:
        out = aligned_zeros(rows, width, columns.dtype).reshape(rows, *columns.shape[1:])
    matrix = _read_only(indptr), _read_only(indices), _read_only(weights), _read_only(ground)
    x, flat = _read_only(columns.reshape(-1)), out.reshape(-1)
    span = (0,) * _vector_length(width, columns.dtype)
    over_rows(lambda start, stop: _multiply_rows(*matrix, x, flat, width, span, start, stop), indptr, 1 + width // 32)
    return out


def _read_only(array: Array) -> Array:
    """Numba would compile anew for each mix of writable and read-only arguments."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view


@kernel(allocates=False, fastmath=True)
def _multiply_rows(
    indptr: Offsets,
    indices: Ints,
    weights: Array,
    ground: Array,
    x: Array,
    out: Array,
    width: int,
    span: tuple[int, ...],  # its length is known when compiling
    start: int,
    stop: int,
) -> None:
    differences, last = len(ground) > 0, len(indices) - 1
    for row in range(start, stop):
        for column in range(0, width, len(span)):
            count = 1 if len(span) == 1 else width - column
            centre = load_span(x, row * width + column, count if differences else 0, span)
            sums = load_span(x, 0, 0, span)
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                if len(span) > 1:
                    prefetch(x, indices[np.uint64(min(int(np.int64(entry)) + _AHEAD, last))] * width + column)
                sums = sums + (load_span(x, indices[entry] * width + column, count, span) - centre) * weights[entry]
            store(out, row * width + column, count, centre * ground[row] - sums if differences else sums)
