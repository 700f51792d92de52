"""The lex-minimiser: the steepest edge as flat as can be, then the next, and so on (Kyng et al. 2015).

The steepest path between fixed nodes is interpolated and fixed, again and again. To find it without searching the
whole graph each time, the free nodes are split as in quicksort: those on a path at least as steep as a pivot go first,
each connected group of them by itself. A job is a stretch of `order` and a slope: fix every path in it that steep.
"""

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Adjacency, length
from nodecast.trees.shortest_paths import sift

_TIGHT = 1e-11  # a node is fixed when its bounds are this close
_WORK = 500_000  # nodes searched between looks at Ctrl-C
_OUTSIDE, _WAITING, _SETTLED = -3, -1, -2  # a node's slot, unless it is in the heap


def lex_minimiser(graph: Adjacency, nodes: Ints, values: Floats) -> Floats:
    """With lengths 1/w, and `values` from -1 to 1 at `nodes`. NaN in a component without any."""
    n = graph.n_nodes
    u = np.full(n, np.nan)
    u[nodes] = values
    order = np.flatnonzero(np.isnan(u) & np.isin(graph.component, graph.component[nodes])).astype(np.int32)
    jobs, count = np.array([[0.0, len(order), 0.0]]), 1
    cones = np.empty((2, n)), np.empty((2, n)), np.empty(n)
    scratch = np.empty(n, np.int32), np.full(n, _OUTSIDE, np.int32)
    with progress("Steepest paths", len(order)) as advance:
        while count:
            if len(jobs) < count + 2 * n:
                jobs = np.resize(jobs, (count + 3 * n, 3))
            count, fixed = _run(*graph.arrays, graph.weight_range[1], u, order, jobs, count, *cones, *scratch)
            advance(fixed)
    return u


@kernel(allocates=False)
def _run(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    u: Floats,
    order: Ints,
    jobs: Floats,
    count: int,
    apex: Floats,
    distance: Floats,
    gap: Floats,
    heap: Ints,
    slot: Ints,
) -> tuple[int, int]:
    """Do jobs from the top of the stack for a while. Returns how many are left, and how many nodes were fixed."""
    work, fixed = 0, 0
    while count and work < _WORK and count + 2 * len(u) <= len(jobs):
        count -= 1
        start, stop, slope = int(jobs[count, 0]), int(jobs[count, 1]), jobs[count, 2]
        for place in range(start, stop):
            if not np.isnan(u[order[place]]):
                order[start], order[place] = order[place], order[start]
                start += 1
        free = order[start:stop]
        work += len(free)
        for side in range(2):
            sign = 1.0 - 2 * side
            _cones(
                indptr, indices, weights, heaviest, u, free, sign, slope, apex[side], distance[side], gap, heap, slot
            )
        for node in free:  # by how much the lower bound on the node exceeds the upper
            gap[node] = -apex[1, node] - apex[0, node] - slope * (distance[0, node] + distance[1, node])
            slot[node] = _WAITING if gap[node] >= -_TIGHT else _OUTSIDE
        steep = 0
        for seed in free:
            if slot[seed] != _WAITING:
                continue
            first, steep = steep, _gather(indptr, indices, seed, heap, steep, slot)
            steeper, total = 0, 0.0
            for node in heap[first:steep]:
                if gap[node] > _TIGHT:
                    steeper, total = steeper + 1, total + np.log(gap[node] / (distance[0, node] + distance[1, node]))
            if steeper:
                for next_slope in (slope, slope + np.exp(total / steeper)):
                    jobs[count, 0], jobs[count, 1], jobs[count, 2] = start + first, start + steep, next_slope
                    count += 1
            else:
                for node in heap[first:steep]:
                    u[node] = apex[0, node] + slope * distance[0, node] + gap[node] / 2
                fixed += steep - first
        for node in free:
            if slot[node] == _OUTSIDE:
                heap[steep] = node
                steep += 1
        for place in range(len(free)):
            free[place] = heap[place]
            slot[heap[place]] = _OUTSIDE
    return count, fixed


@kernel(allocates=False)
def _cones(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    u: Floats,
    free: Ints,
    sign: float,
    slope: float,
    apex: Floats,
    distance: Floats,
    height: Floats,
    heap: Ints,
    slot: Ints,
) -> None:
    """For each of `free`, the fixed node with the least `sign * u + slope * distance`, by paths within `free`."""
    size = 0
    for node in free:
        height[node], apex[node], distance[node], slot[node] = np.inf, np.inf, 1.0, _WAITING
        for entry in range(indptr[node], indptr[node + 1]):
            value, step = sign * u[indices[entry]], length(weights[entry], heaviest)
            if value + slope * step < height[node]:
                height[node], apex[node], distance[node] = value + slope * step, value, step
        if height[node] < np.inf:
            size += 1
            sift(heap, slot, height, size, node, size - 1)
    while size:
        node, size = heap[0], size - 1
        sift(heap, slot, height, size, heap[size], 0)
        slot[node] = _SETTLED
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if slot[other] >= _WAITING:
                through = distance[node] + length(weights[entry], heaviest)
                if apex[node] + slope * through < height[other]:
                    height[other], apex[other], distance[other] = apex[node] + slope * through, apex[node], through
                    if slot[other] == _WAITING:
                        slot[other], size = size, size + 1
                    sift(heap, slot, height, size, other, slot[other])


@kernel(allocates=False)
def _gather(indptr: Offsets, indices: Ints, seed: int, queue: Ints, size: int, slot: Ints) -> int:
    """Append to `queue` the waiting nodes that are connected to `seed`. Returns its new size."""
    done, size = size, size + 1
    queue[done], slot[seed] = seed, _SETTLED
    while done < size:
        node = queue[done]
        done += 1
        for entry in range(indptr[node], indptr[node + 1]):
            if slot[indices[entry]] == _WAITING:
                queue[size], slot[indices[entry]] = indices[entry], _SETTLED
                size += 1
    return size
