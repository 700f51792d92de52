"""Wilson's algorithm: loop-erased random walks that give each spanning tree in proportion to its weights' product.

The steps taken are independent of the tree that results (Propp and Wilson 1998), so giving up on a long walk and
trying another way leaves the distribution exact.
"""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.streams import uniform
from nodecast.core.threads import over_rows

_AHEAD = 3  # a node's steps drawn at a time, the first in one sequential pass; a walk that draws waits on memory
_COUNT = _AHEAD  # the column after them counts the steps taken from the node
_IN_TREE = -1


class ParentEdges(NamedTuple):
    parent: Ints  # -1 at a root
    entry: Offsets  # of the edge to the parent; not set at a root
    order: Ints


class Walk:
    """Random walks on symmetric compressed rows, in which an edge may be repeated."""

    def __init__(self, indptr: Offsets, indices: Ints, weights: Floats, weighted: bool, component: Ints) -> None:
        self.indptr, self.indices, self.weights, self.weighted = indptr, indices, weights, weighted
        self._cumulative = np.zeros(len(weights) + 16 if weighted else 0)
        self.degree = np.diff(indptr).astype(np.float64)
        if weighted:
            over_rows(lambda *rows: _accumulate(indptr, weights, self._cumulative, self.degree, *rows), indptr)
        self.roots = np.full(component.max(initial=-1) + 1, -1, np.int32)
        _choose_roots(self.degree, component, np.full(len(self.roots), -1.0), self.roots)

    def draw(self, stream: int, budget: int) -> ParentEdges | None:
        """A random spanning forest, or None if it takes more than `budget` steps."""
        n = len(self.degree)
        graph = self.indptr, self.indices, self._cumulative
        steps, slots = np.empty((n, _AHEAD + 1), np.int32), np.empty((n, _AHEAD), np.int32)
        tree = ParentEdges(np.empty(n, np.int32), np.empty(n, np.int64), np.empty(n, np.int32))
        upcoming = np.empty(n, np.int32)
        _draw_first(*graph, stream, steps, slots, upcoming)
        upcoming[self.roots], tree.order[: len(self.roots)] = _IN_TREE, self.roots
        if not _walk(*graph, stream, budget, steps, slots, upcoming, len(self.roots), tree.order):
            return None
        _last_steps(self.indptr, steps, slots, tree.parent, tree.entry)
        return tree


@kernel(allocates=False)
def _accumulate(indptr: Offsets, weights: Floats, cumulative: Floats, degree: Floats, start: int, stop: int) -> None:
    for node in range(start, stop):
        total = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            total += weights[entry]
            cumulative[entry] = total
        degree[node] = total


@kernel(allocates=False)
def _choose_roots(degree: Floats, component: Ints, best: Floats, roots: Ints) -> None:
    """Walks find a node of high degree soonest. Among equals any will do but the first, which is often a corner."""
    for node in range(len(degree)):
        priority = degree[node] * (1 + 1e-6 * uniform(0, node))
        if priority > best[component[node]]:
            best[component[node]], roots[component[node]] = priority, node


@kernel(allocates=False)
def _slot(cumulative: Floats, first: int, size: int, chance: float) -> int:
    """Which of a row's `size` edges to take."""
    if not len(cumulative):
        return int(chance * size)
    level, below = chance * cumulative[first + size - 1], first
    while size > 16:
        half = size >> 1
        below += half * (cumulative[below + half - 1] <= level)
        size -= half
    # Counting a fixed 16 entries has no branch to mispredict. The padding keeps the last row's in bounds.
    count = 0
    for offset in range(16):
        count += (cumulative[np.uint64(below + offset)] <= level) & (offset < size - 1)
    return below + count - first


@kernel(allocates=False)
def _draw(
    indptr: Offsets, indices: Ints, cumulative: Floats, stream: int, steps: Ints, slots: Ints, node: int, turn: int
) -> None:
    """A node's steps from this turn on."""
    first, size = indptr[node], indptr[node + 1] - indptr[node]
    for ahead in range(_AHEAD):
        slot = _slot(cumulative, first, size, uniform(stream, (turn + ahead) << 32 | node))
        steps[node, ahead], slots[node, ahead] = indices[first + slot], slot


@kernel(allocates=False)
def _draw_first(
    indptr: Offsets, indices: Ints, cumulative: Floats, stream: int, steps: Ints, slots: Ints, upcoming: Ints
) -> None:
    for node in range(len(steps)):
        steps[node, _COUNT] = 0
        if indptr[node] < indptr[node + 1]:
            _draw(indptr, indices, cumulative, stream, steps, slots, node, 0)
            upcoming[node] = steps[node, 0]


@kernel(allocates=False)
def _walk(
    indptr: Offsets,
    indices: Ints,
    cumulative: Floats,
    stream: int,
    budget: int,
    steps: Ints,
    slots: Ints,
    upcoming: Ints,
    attached: int,
    order: Ints,
) -> bool:
    """`upcoming` repeats each node's next step. It fits the cache, so the processor runs on while `steps` loads."""
    n = len(order)
    for start in range(n):
        later, sooner = upcoming[min(start + 16, n - 1)], upcoming[min(start + 8, n - 1)]
        prefetch(upcoming, later)
        prefetch(steps, later * (_AHEAD + 1))
        prefetch(steps, upcoming[max(sooner, 0)] * (_AHEAD + 1))
        node = start
        while upcoming[node] != _IN_TREE:
            budget -= 1
            if budget < 0:
                return False
            turn, following = steps[node, _COUNT], upcoming[node]
            prefetch(steps, following * (_AHEAD + 1))
            prefetch(indptr, following)
            if turn and turn % _AHEAD == 0:
                prefetch(indices, indptr[node])
                _draw(indptr, indices, cumulative, stream, steps, slots, node, turn)
                following = steps[node, 0]
            steps[node, _COUNT], upcoming[node] = turn + 1, steps[node, (turn + 1) % _AHEAD]
            node = following
        # Following each node's latest step erases the loops. The path goes into `order` backwards, parents first.
        node, begin = start, attached
        while upcoming[node] != _IN_TREE:
            upcoming[node], order[attached] = _IN_TREE, node
            attached += 1
            node = steps[node, (steps[node, _COUNT] - 1) % _AHEAD]
        for offset in range((attached - begin) >> 1):
            low, high = begin + offset, attached - 1 - offset
            order[low], order[high] = order[high], order[low]
    return True


@kernel(allocates=False)
def _last_steps(indptr: Offsets, steps: Ints, slots: Ints, parent: Ints, entry: Offsets) -> None:
    for node in range(len(steps)):
        taken = steps[node, _COUNT]
        last = (taken - 1) % _AHEAD
        parent[node], entry[node] = (steps[node, last], indptr[node] + slots[node, last]) if taken else (-1, 0)
