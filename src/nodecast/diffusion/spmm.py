"""Sparse matrix multiplication (SpMM): a CSR matrix times a few dense columns, on every core.

It is bound by memory bandwidth. It is quickest when a row of the columns fills a cache line: see `padded_zeros`.
"""

from functools import partial
from typing import Any

import numpy as np

from nodecast.core.arrays import Array, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.simd import LINE, aligned_empty, aligned_zeros, load_span, store
from nodecast.core.threads import over_rows

_AHEAD = 128  # the prefetch distance, in cache lines
_CACHED = 12 << 20  # bytes of columns for which prefetching costs more than it saves
_LINES = 4  # cache lines of a row that are summed at once, in registers


def product(
    indptr: Offsets, indices: Ints, weights: Array, columns: Array, out: Array | None = None, momentum: float = 0
) -> Array:
    """`product(*graph.arrays, columns)` is W @ columns, for C-contiguous float32 or float64 columns, or one vector.

    The weights are rounded to the type of the columns. The matrix may be a block of rows; `out` is not `columns`.
    With `momentum`, the result goes beyond the product by that share of its distance from what `out` held.
    """
    return _multiply(indptr, indices, weights, None, columns, out, momentum)


def laplacian_product(
    indptr: Offsets, indices: Ints, weights: Array, ground: Array, columns: Array, out: Array | None = None
) -> Array:
    """(D - W + diag(ground)) @ columns. It sums w (x_i - x_j), so a light edge is not lost beside a heavy one."""
    return _multiply(indptr, indices, weights, _read_only(ground), columns, out, 0)


def padded_zeros(rows: int, columns: int, dtype: Any) -> Array:
    """Zeros with at least `columns` columns, laid out so that no row reads more cache lines than it must."""
    step = _vector_length(columns, dtype)
    return aligned_zeros(rows, -(-columns // step) * step, dtype)


def _vector_length(columns: int, dtype: Any) -> int:
    """The power of two that holds the columns, up to a cache line of them."""
    return min(1 << max(columns - 1, 0).bit_length(), LINE // np.dtype(dtype).itemsize)


def _multiply(
    indptr: Offsets, indices: Ints, weights: Array, ground: Array | None, columns: Array, out: Any, momentum: float
) -> Array:
    rows, width = len(indptr) - 1, 1 if columns.ndim == 1 else columns.shape[1]
    if out is None:
        out = aligned_empty(rows, width, columns.dtype).reshape(rows, *columns.shape[1:])
    if not width:
        return out
    matrix = _read_only(indptr), _read_only(indices), _read_only(weights), ground
    x, flat = _read_only(columns.reshape(-1)), out.reshape(-1)
    step = _vector_length(width, columns.dtype)
    # LLVM makes slow code of a vector whose length is no power of two.
    lines = tuple(range(0, _LINES * step, step))[: 1 if width <= step else 2 if width <= 2 * step else _LINES]
    layout = width, _AHEAD // len(lines) * (columns.nbytes > _CACHED), (0,) * (step * len(lines)), lines
    over_rows(partial(_multiply_rows, *matrix, x, flat, float(momentum), *layout), indptr, 2 + width // 16)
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
    ground: Array | None,
    x: Array,
    out: Array,
    momentum: float,
    width: int,
    ahead: int,
    span: tuple[int, ...],  # its length is known when compiling
    lines: tuple[int, ...],  # where each cache line of a span starts
    start: int,
    stop: int,
) -> None:
    last, end = np.uint64(len(indices) - 1), stop * width
    before = load_span(out, start * width, min(end - start * width, len(span)) if momentum else 0, span)
    for row in range(np.uint64(start), np.uint64(stop)):
        for piece in range((width - 1) // len(span) + 1 if len(lines) == _LINES else 1):
            column = piece * len(span)
            count, own = 1 if len(span) == 1 else width - column, np.int64(row) * width + column
            sums = load_span(x, 0, 0, span)
            centre = sums if ground is None else load_span(x, own, count, span)
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + np.uint64(1)])):
                if ahead:
                    soon = indices[min(entry + np.uint64(ahead), last)] * width + column
                    prefetch(x, soon)
                    for line in range(1, len(lines)):
                        prefetch(x, soon + min(lines[line], count - 1))
                other = load_span(x, indices[entry] * width + column, count, span)
                sums = sums + (other if ground is None else other - centre) * weights[entry]
            if ground is not None:
                sums = centre * ground[row] - sums
            elif momentum:  # a load that overlaps an earlier masked store would wait for it
                sums, after = sums + (sums - before) * momentum, own + min(count, len(span))
                before = load_span(out, after, min(end - after, len(span)), span)
            store(out, own, count, sums)
