"""What our hashing and SIMD gain, end to end, over Arrow and plain Numba: `python -m benchmarks.plumbing`."""

import argparse
import math
from contextlib import ExitStack
from unittest.mock import patch

import numba
import numpy as np

import nodecast as nc
from benchmarks import scale
from benchmarks.timing import best_time, print_table
from nodecast.core.kernel import prefetch
from nodecast.diffusion import spmm
from nodecast.graph import index
from nodecast.laplacian import substitution

plain = numba.njit(nogil=True, fastmath=True, error_model="numpy")


@plain
def multiply_rows(indptr, indices, weights, ground, x, out, momentum, width, ahead, span, lines, start, stop):
    """`spmm._multiply_rows` as plain loops, with the same prefetching and a block width known when compiling."""
    last, size = len(indices) - 1, len(span)
    sums, centre = np.zeros(size, x.dtype), np.zeros(size, x.dtype)
    for row in range(start, stop):
        for column in range(0, width, size):
            count, here = min(size, width - column), np.uint64(row * width + column)
            for k in range(np.uint64(count)):
                sums[k], centre[k] = 0, 0 if ground is None else x[here + k]
            for entry in range(indptr[row], indptr[row + 1]):
                for line in range(len(lines) if ahead else 0):
                    prefetch(x, indices[np.uint64(min(entry + ahead, last))] * width + column + lines[line])
                at = np.uint64(indices[np.uint64(entry)] * width + column)
                weight = x.dtype.type(weights[np.uint64(entry)])
                if count == size:
                    for k in range(np.uint64(size)):
                        sums[k] += (x[at + k] - centre[k]) * weight
                else:
                    for k in range(np.uint64(count)):
                        sums[k] += (x[at + k] - centre[k]) * weight
            for k in range(np.uint64(count)):
                if ground is not None:
                    out[here + k] = centre[k] * ground[row] - sums[k]
                else:
                    out[here + k] = sums[k] + momentum * (sums[k] - out[here + k]) if momentum else sums[k]


@plain
def substitute_lines(order, pivot, indptr, indices, shares, x):
    """`substitution._substitute_lines` as plain loops."""
    last, values, size = len(indices) - 1, np.empty(8), np.uint64(8)
    for step in range(len(order)):
        for k in range(size):
            values[k] = x[np.uint64(order[step] * 8) + k]
        for entry in range(indptr[step], indptr[step + 1]):
            prefetch(x, indices[min(entry + 16, last)] * 8)
            at, share = np.uint64(indices[entry] * 8), shares[entry]
            for k in range(size):
                x[at + k] += values[k] * share
    for step in range(len(order) - 1, -1, -1):
        for k in range(size):
            values[k] = x[np.uint64(order[step] * 8) + k] / pivot[step]
        for entry in range(indptr[step + 1] - 1, indptr[step] - 1, -1):
            prefetch(x, indices[max(entry - 16, 0)] * 8)
            at, share = np.uint64(indices[entry] * 8), shares[entry]
            for k in range(size):
                values[k] += x[at + k] * share
        for k in range(size):
            x[np.uint64(order[step] * 8) + k] = values[k]


def compare(name, job, *replacements):
    ours = best_time(job, 2)[0]
    with ExitStack() as stack:
        for replacement in replacements:
            stack.enter_context(patch.object(*replacement))
        theirs = best_time(job, 2)[0]
    return name, ours, theirs, theirs / ours


def hashing(n):
    """From Parquet files to predictions."""
    edges, labels = scale.inputs(n, text=True)
    yield compare(
        "`auto`", lambda: nc.predict(nc.read_graph(edges), nc.read_labels(labels)), (index, "_MANY", math.inf)
    )


def simd(n):
    """From a graph in memory to predictions."""
    edges, labels = scale.inputs(n, False)
    graph, known = nc.read_graph(edges), nc.read_labels(labels)
    loops = (spmm, "_multiply_rows", multiply_rows), (substitution, "_substitute_lines", substitute_lines)
    for method in ("auto", "spreading", "harmonic"):
        yield compare(f"`{method}`", lambda method=method: nc.predict(graph, known, method), *loops)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["hashing", "simd"])
    parser.add_argument("--nodes", type=int, default=1_000_000)
    options = parser.parse_args()
    print_table(["job", "ours, s", "without, s", "ratio"], globals()[options.trial](options.nodes))
