"""From rows of an edge list, or a matrix, to an `Adjacency`: the rules for loops, repeats and direction."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets, frozen
from nodecast.core.errors import InputError
from nodecast.core.grouping import group
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.core.simd import aligned_empty
from nodecast.core.streams import random_bits
from nodecast.core.threads import GRAIN, in_parallel, over_rows, thread_count
from nodecast.graph.adjacency import Adjacency, Edges

Repeats = Literal["sum", "max"] | None

HEAVIEST = 1e290  # so that sums of weights stay finite
SYMMETRY_TOLERANCE = 1e-6  # relative; covers weights that passed through float32
_AHEAD = 32  # entries between a prefetch and its use


class WeightError(InputError):
    """A row's weight is refused. Readers turn `row`, counted from 0, into a line number."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def assemble(
    n: int,
    source: Ints,
    target: Ints,
    weight: Floats | None = None,
    repeats: Repeats = None,
    name: Callable[[int], object] = int,
) -> tuple[Adjacency, dict[str, Any]]:
    """The graph of these rows, and counts of what was dropped or merged. `name` gives a node's id for messages.

    Unweighted rows count once. Weighted rows of a pair add up, unless the list as a whole is symmetric.
    """
    if repeats not in (None, "sum", "max"):
        raise InputError(f"repeats must be 'sum' or 'max', not {repeats!r}.")
    info: dict[str, Any] = {"weighted": weight is not None or repeats == "sum"}
    if weight is None:
        weight, repeats = np.ones(len(source)), repeats or "max"
    (source, target, weight), dropped = clean_rows(Edges(source, target, weight), name)
    info |= dropped
    edges, backward, counts = _pair_up(n, source, target, weight, repeats == "max")
    forward = edges.weight
    symmetric = repeats is None and _alike(forward, backward)
    (np.maximum if symmetric or repeats == "max" else np.add)(forward, backward, out=forward)
    info |= {"merged_rows": len(source) - len(forward), "symmetric": symmetric and len(forward) > 0}
    del weight, backward  # memory peaks as the edges are mirrored
    return _mirror(edges, counts), info


def assemble_directed(n: int, rows: Edges, largest: bool) -> tuple[Offsets, Ints, Floats]:
    """The compressed rows of clean edges that keep their direction. Repeats add up, or else the `largest` holds."""
    # As nodes of their own, the targets are the high end of every pair.
    edges, _, counts = _pair_up(2 * n, rows.source, rows.target + np.int32(n), rows.weight, largest)
    return np.concatenate([[0], np.cumsum(counts[:n])]), edges.target - np.int32(n), edges.weight


def clean_rows(rows: Edges, name: Callable[[int], object]) -> tuple[Edges, dict[str, int]]:
    """The rows that are edges, and counts of the others. A bad weight is refused."""
    source, target, weight = rows
    for row in np.flatnonzero(~((weight >= 0) & (weight <= HEAVIEST)))[:1].tolist():
        found = "no weight" if np.isnan(weight[row]) else f"the weight {weight[row]:g}"
        raise WeightError(
            f"The edge {name(source[row])!r} - {name(target[row])!r} has {found}. "
            f"Weights are similarities: give each edge a number from 0 to {HEAVIEST:g}.",
            row,
        )
    loop = source == target
    keep = ~loop & (weight > 0)
    dropped = {"self_loops": int(loop.sum()), "zero_weights": int((~keep & ~loop).sum())}
    return rows if keep.all() else rows.take(keep), dropped


def _alike(forward: Floats, backward: Floats) -> bool:
    blocks = (slice(start, start + GRAIN) for start in range(0, len(forward), GRAIN))
    return all(np.all(abs(forward[at] - backward[at]) <= SYMMETRY_TOLERANCE * forward[at]) for at in blocks)


def from_edges(n: int, edges: Edges) -> Adjacency:
    """The graph of these edges, in any order. Repeated ones add up."""
    return assemble(n, *edges, repeats="sum")[0]


def assemble_matrix(
    matrix: Any, repeats: Repeats = None, name: Callable[[int], object] = int
) -> tuple[Adjacency, dict[str, Any]]:
    """`assemble` for a square SciPy CSR matrix. One that is already an adjacency matrix is only copied."""
    indptr = matrix.indptr.astype(np.int64)
    check_memory(12 * int(indptr[-1]), f"Copying a matrix of {indptr[-1]:,} entries", BEYOND_ONE_MACHINE)
    indices, weights = (aligned_empty(1, int(indptr[-1]), dtype)[0] for dtype in (np.int32, np.float64))

    def copy(start: int, stop: int) -> None:
        entries = slice(indptr[start], indptr[stop])
        indices[entries], weights[entries] = matrix.indices[entries], matrix.data[entries]

    over_rows(copy, indptr)
    weighted = matrix.dtype != bool
    if repeats in (None, "max") and is_adjacency(indptr, indices, weights):
        return Adjacency(indptr, indices, weights), {"weighted": weighted}
    try:
        matrix.check_format()
    except ValueError as error:
        raise InputError(f"The adjacency matrix is malformed: {error}.") from None
    n = matrix.shape[0]
    rows = np.repeat(np.arange(n, dtype=np.int32), np.diff(indptr))
    if not weighted:
        return assemble(n, rows[weights > 0], indices[weights > 0], None, repeats, name)
    return assemble(n, rows, indices, weights, repeats, name)


def is_adjacency(indptr: Offsets, indices: Ints, weights: Floats) -> bool:
    """Whether these arrays, which may hold anything, are all that `Adjacency` promises."""
    if not len(indptr) or indptr[0] != 0 or not indptr[-1] == len(indices) == len(weights):
        return False
    if np.any(indptr[1:] < indptr[:-1]):
        return False
    arrays: Any = [frozen(array.view()) for array in (indptr, indices, weights, weights.view(np.int64))]
    clean, checksums = zip(*over_rows(partial(_inspect, *arrays), indptr), strict=True)
    return all(clean) and sum(checksums) % 2**64 == 0


@kernel(allocates=False)
def _inspect(indptr: Offsets, indices: Ints, weights: Floats, bits: Array, start: int, stop: int) -> tuple[bool, int]:
    """Whether the rows are sorted and clean, and a checksum in which an entry and its mirror image cancel."""
    flaws, checksum = 0, 0
    for node in range(start, stop):
        previous = -1
        for entry in range(indptr[node], indptr[node + 1]):
            other, weight = indices[entry], weights[entry]
            flaws += (other <= previous) | (other == node) | (not 0 < weight <= HEAVIEST)
            previous = other
            digest = np.int64(random_bits(bits[entry], min(node, other) << 32 | max(node, other)))
            checksum += int(digest) * (1 if other > node else -1)
        flaws += previous >= len(indptr) - 1
    return flaws == 0, checksum


def _pair_up(n: int, source: Ints, target: Ints, weight: Floats, largest: bool) -> tuple[Edges, Floats, Offsets]:
    """Each pair once and sorted, with its weight listed low to high; its weight listed high to low; pairs per node."""
    starts, rows = group(np.minimum(source, target), n)
    keys = np.empty(len(rows), np.int64)
    counts = np.zeros(len(starts), np.int64)

    def sort(start: int, stop: int) -> None:
        _sort_pairs(starts, rows, source, target, keys, counts[1:], start, stop)

    over_rows(sort, starts)
    offsets = np.cumsum(counts)
    m = int(offsets[-1])
    edges, backward = Edges(np.empty(m, np.int32), np.empty(m, np.int32), np.zeros(m)), np.zeros(m)

    def merge(start: int, stop: int) -> None:
        _merge_pairs(starts, keys, weight, largest, offsets, *edges, backward, start, stop)

    over_rows(merge, starts)
    return edges, backward, counts[1:]


@kernel(allocates=False)
def _sort_pairs(
    starts: Offsets, rows: Ints, source: Ints, target: Ints, keys: Offsets, counts: Offsets, start: int, stop: int
) -> None:
    """Sort each low end's rows by a key that packs the high end, the row and its direction. Count the high ends."""
    for slot in range(starts[start], starts[stop]):
        row, soon = rows[slot], rows[min(slot + _AHEAD, len(rows) - 1)]
        prefetch(source, soon)
        prefetch(target, soon)
        keys[slot] = max(source[row], target[row]) << 32 | row << 1 | (source[row] > target[row])
    for node in range(start, stop):
        first, last = starts[node], starts[node + 1]
        shell_sort(keys, first, last)
        for slot in range(first, last):
            counts[node] += slot == first or keys[slot] >> 32 != keys[slot - 1] >> 32


@kernel(allocates=False)
def shell_sort(values: Array, first: int, last: int) -> None:
    """Sort `values[first:last]`. For the short rows of a graph this beats Numba's sort, and compiles far sooner."""
    gap = last - first
    while gap > 1:
        gap = 1 if gap < 24 else gap * 3 // 8 | 1
        for slot in range(first + gap, last):
            value, hole = values[slot], slot
            while hole - gap >= first and values[hole - gap] > value:
                values[hole] = values[hole - gap]
                hole -= gap
            values[hole] = value


@kernel(allocates=False)
def _merge_pairs(
    starts: Offsets,
    keys: Offsets,
    weight: Floats,
    largest: bool,
    offsets: Offsets,
    low: Ints,
    high: Ints,
    forward: Floats,
    backward: Floats,
    start: int,
    stop: int,
) -> None:
    for node in range(start, stop):
        edge, previous = offsets[node] - 1, -1
        for slot in range(starts[node], starts[node + 1]):
            key = keys[slot]
            prefetch(weight, (keys[min(slot + _AHEAD, len(keys) - 1)] & 0xFFFFFFFF) >> 1)
            edge += key >> 32 != previous
            previous = key >> 32
            low[edge], high[edge] = node, previous
            side, value = backward if key & 1 else forward, weight[(key & 0xFFFFFFFF) >> 1]
            side[edge] = max(side[edge], value) if largest else side[edge] + value


def _mirror(edges: Edges, counts: Offsets) -> Adjacency:
    """Both directions of sorted, distinct edges. `counts` says how many start at each node."""
    indptr = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts + np.bincount(edges.target, minlength=len(counts)), out=indptr[1:])
    indices, weights = np.empty(indptr[-1], np.int32), np.empty(indptr[-1])
    free = indptr[:-1].copy()
    # Each thread fills its own rows. As it reads all the edges to do so, more parts than threads would be waste.
    bounds = np.linspace(0, len(counts), min(thread_count(), 1 + len(indices) // GRAIN) + 1).astype(int).tolist()
    in_parallel(lambda rows: _scatter(*edges, free, indices, weights, *rows), pairwise(bounds))
    return Adjacency(indptr, indices, weights)


@kernel(allocates=False)
def _scatter(
    low: Ints, high: Ints, weight: Floats, free: Offsets, indices: Ints, weights: Floats, start: int, stop: int
) -> None:
    last = len(low) - 1
    for edge in range(len(low)):
        if low[edge] >= stop:
            break
        prefetch(free, high[min(edge + 2 * _AHEAD, last)])
        soon = high[min(edge + _AHEAD, last)]
        if start <= soon < stop:
            prefetch(indices, free[soon])
            prefetch(weights, free[soon])
        for node, other in ((low[edge], high[edge]), (high[edge], low[edge])):
            if start <= node < stop:
                indices[free[node]], weights[free[node]] = other, weight[edge]
                free[node] += 1
