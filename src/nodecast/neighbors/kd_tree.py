"""Exact nearest neighbours in few dimensions, by a balanced k-d tree. A tie goes to the earlier row.

SciPy's `KDTree` takes twice as long, and leaves ties to the shape of the tree.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.kernel import kernel
from nodecast.core.simd import LINE, load, store
from nodecast.core.streams import uniform
from nodecast.core.threads import over_range
from nodecast.neighbors.brute_force import Neighbours, run, spans

_LEAF = 48  # the most points in a leaf; a multiple of the lanes
_LANES = LINE // 8
_QUERIES = 2000  # of one task
_ROUNDING = 1 + 1e-12  # between the distance to a box and to a point on its side


class KDTree(NamedTuple):
    """Node 1 is the root, and node i has the children 2i and 2i + 1. Each node's points are a run of places."""

    coordinates: Floats  # [column, place]
    row: Ints  # of the point at each place
    run: Ints  # [node, first place or end]
    box: Floats  # [node, column, least or greatest]
    axis: Ints  # the column that splits each inner node
    scale: float

    @staticmethod
    def of(points: Array, scale: float) -> KDTree:
        """The tree of `points` times `scale`."""
        (n, columns), depth = points.shape, ((len(points) - 1) // _LEAF).bit_length()
        tree = KDTree(
            np.multiply(points.T, scale, dtype=np.float64, order="C"),
            np.arange(n, dtype=np.int32),
            np.empty((2 << depth, 2), np.int32),
            np.empty((2 << depth, columns, 2)),
            np.empty(1 << depth, np.int32),
            scale,
        )
        tree.run[1] = 0, n
        for level in range(depth + 1):
            over_range(partial(_split, tree, 1 << level), 1 << level, 4 * n >> level)
        return tree

    def search(self, queries: Array | None, k: int) -> Neighbours:
        """The `k` nearest to each query; or without queries, to each of the tree's points, among the others."""
        own = queries is None
        # The tree's own points go in its order, so that each reads much the same leaves as the one before.
        coordinates = self.coordinates if queries is None else np.multiply(queries.T, self.scale, order="C")
        rows = self.row if own else np.arange(coordinates.shape[1], dtype=np.int32)
        found = Neighbours(np.empty((len(rows), k), np.int32), np.empty((len(rows), k)))

        def search(span: slice) -> None:
            scratch = np.empty(len(coordinates)), np.empty(_LEAF), np.empty(k, np.int32), np.empty(k)
            stack = np.empty(32, np.int32), np.empty(32)
            _search(self, coordinates, rows, own, *scratch, *stack, *found, span.start, span.stop)

        run(search, spans(len(rows), _QUERIES))
        return found


@kernel(allocates=False)
def _split(tree: KDTree, level: int, start: int, stop: int) -> None:
    """Find the boxes of the nodes from `level + start` on, and halve each inner one across its widest side."""
    for node in range(level + start, level + stop):
        first, end = tree.run[node, 0], tree.run[node, 1]
        axis, widest = 0, 0.0
        for column in range(len(tree.coordinates)):
            least, greatest = np.inf, -np.inf
            for value in tree.coordinates[column, first:end]:
                least, greatest = value if value < least else least, value if value > greatest else greatest
            tree.box[node, column, 0], tree.box[node, column, 1] = least, greatest
            if greatest - least > widest:
                axis, widest = column, greatest - least
        if node < len(tree.axis):
            middle, tree.axis[node] = (first + end) >> 1, axis
            _select(tree.coordinates, tree.row, axis, first, middle, end - 1)
            tree.run[2 * node, 0], tree.run[2 * node, 1] = first, middle
            tree.run[2 * node + 1, 0], tree.run[2 * node + 1, 1] = middle, end


@kernel(allocates=False)
def _select(coordinates: Floats, row: Ints, axis: int, first: int, middle: int, last: int) -> None:
    """Hoare's quickselect: no place before `middle` has a greater coordinate than a place from there on."""
    keys = coordinates[axis]
    while first < last:
        pivot, low, high = keys[first + int(uniform(first, last) * (last - first))], first, last
        while low <= high:
            while keys[np.uint64(low)] < pivot:
                low += 1
            while keys[np.uint64(high)] > pivot:
                high -= 1
            if low <= high:
                one, other = np.uint64(low), np.uint64(high)
                row[one], row[other] = row[other], row[one]
                for values in coordinates:
                    values[one], values[other] = values[other], values[one]
                low, high = low + 1, high - 1
        first, last = low if high < middle else first, high if middle < low else last


@kernel(allocates=False)
def _search(
    tree: KDTree,
    queries: Floats,
    rows: Ints,
    own: bool,
    query: Floats,
    offered: Floats,
    nearest: Ints,
    squared: Floats,
    waiting: Ints,
    gaps: Floats,
    neighbour: Ints,
    distance: Floats,
    start: int,
    stop: int,
) -> None:
    """Depth first, the nearer child first. `waiting` is a stack of nodes, none nearer than its entry in `gaps`."""
    box, last = tree.box, len(nearest) - 1
    for place in range(start, stop):
        for column in range(len(query)):
            query[column] = queries[column, place]
        for slot in range(len(nearest)):
            nearest[slot], squared[slot] = -1, np.inf
        waiting[0], gaps[0], size = 1, 0.0, 1
        while size:
            size -= 1
            node, bound = waiting[size], squared[last] * _ROUNDING
            if gaps[size] > bound or _to_box(box, node, query) > bound:
                continue
            while node < len(tree.axis):
                axis = tree.axis[node]
                left, right = query[axis] - box[2 * node, axis, 1], box[2 * node + 1, axis, 0] - query[axis]
                node = 2 * node + (left > right)
                waiting[size], gaps[size] = node ^ 1, max(left, right) ** 2
                size += 1
            _offer_leaf(tree, node, query, place if own else -1, offered, nearest, squared)
        for slot in range(len(nearest)):
            neighbour[rows[place], slot] = nearest[slot]
            distance[rows[place], slot] = np.sqrt(squared[slot]) / tree.scale


@kernel(allocates=False)
def _to_box(box: Floats, node: int, query: Floats) -> float:
    """The squared distance to a node's box."""
    total = 0.0
    for column in range(len(query)):
        total += max(box[node, column, 0] - query[column], query[column] - box[node, column, 1], 0.0) ** 2
    return total


@kernel(allocates=False)
def _offer_leaf(
    tree: KDTree, leaf: int, query: Floats, skipped: int, offered: Floats, nearest: Ints, squared: Floats
) -> None:
    """Insert a leaf's points into the sorted list, but for the one at the place `skipped`."""
    first, count, n = tree.run[leaf, 0], tree.run[leaf, 1] - tree.run[leaf, 0], len(tree.row)
    for at in range(0, count, _LANES):
        gap = load(tree.coordinates, first + at, count - at) - query[0]
        total = gap * gap
        for column in range(1, len(query)):
            gap = load(tree.coordinates, column * n + first + at, count - at) - query[column]
            total = total + gap * gap
        store(offered, at, _LANES, total)
    last, one = np.uint64(len(nearest) - 1), np.uint64(1)
    for at in range(count):
        value, row = offered[at], tree.row[np.uint64(first + at)]
        if value > squared[last] or first + at == skipped or (value == squared[last] and row > nearest[last]):
            continue
        slot = last
        while slot and (squared[slot - one] > value or (squared[slot - one] == value and nearest[slot - one] > row)):
            nearest[slot], squared[slot] = nearest[slot - one], squared[slot - one]
            slot -= one
        nearest[slot], squared[slot] = row, value
