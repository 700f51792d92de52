"""Shortest paths, with an edge's length the inverse of its weight."""

import heapq
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.graph.adjacency import Adjacency, fetch_row, length

SAME_DISTANCE = 1e-12  # relative


class Paths(NamedTuple):
    """A forest of shortest paths from some sources."""

    distance: Floats  # in units of the shortest edge; inf where no source reaches
    parent: Ints  # -1 at sources and where no source reaches
    tag: Ints  # the least tag among the nearest sources, or -1
    order: Ints  # the nodes reached, nearest first


def shortest_paths(graph: Adjacency, sources: Ints, tags: Ints) -> Paths:
    n = graph.n_nodes
    distance, parent, tag = np.full(n, np.inf), np.full(n, -1, np.int32), np.full(n, -1, np.int32)
    order = np.empty(n, np.int32)
    distance[sources], tag[sources], order[: len(sources)] = 0, tags, sources
    scratch = np.empty(n, np.int32), np.full(n, _UNSEEN, np.int32)
    scale = graph.weight_range[1], graph.is_weighted
    reached = _dijkstra(*graph.arrays, *scale, len(sources), distance, parent, tag, order, *scratch)
    return Paths(distance, parent, tag, order[:reached])


_UNSEEN, _SETTLED = -1, -2


@kernel(allocates=False)
def _dijkstra(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    weighted: bool,
    reached: int,
    distance: Floats,
    parent: Ints,
    tag: Ints,
    order: Ints,
    heap: Ints,
    slot: Ints,
) -> int:
    for source in order[:reached]:
        slot[source] = _SETTLED
    size, done = 0, 0
    while done < reached or size:
        if done == reached:
            # No edge is shorter than 1, so all nodes within that of the nearest are settled, and can be fetched ahead.
            limit = (distance[heap[0]] + 1) * (1 - 2 * SAME_DISTANCE)
            while done == reached or (size and distance[heap[0]] < limit):
                order[reached], size = heap[0], size - 1
                sift(heap, slot, distance, size, heap[size], 0)
                slot[order[reached]] = _SETTLED
                reached += 1
        node = order[done]
        done += 1
        prefetch(indptr, order[min(done + 16, reached - 1)])
        prefetch(distance, order[min(done + 16, reached - 1)])
        prefetch(tag, order[min(done + 16, reached - 1)])
        fetch_row(indptr, indices, weights, weighted, order[min(done + 6, reached - 1)])
        soon = order[min(done + 2, reached - 1)]
        for entry in range(indptr[soon], min(indptr[soon + 1], indptr[soon] + 64)):
            prefetch(distance, indices[entry])
        for entry in range(indptr[node], indptr[node + 1]):
            other, through = indices[entry], distance[node] + (length(weights[entry], heaviest) if weighted else 1.0)
            if through > distance[other] * (1 + SAME_DISTANCE) or slot[other] == _SETTLED:
                continue
            tied = through * (1 + SAME_DISTANCE) >= distance[other]
            tag[other] = min(tag[other], tag[node]) if tied else tag[node]
            if through < distance[other]:
                distance[other], parent[other] = through, node
                if not weighted:  # nodes are met in order of distance, and need no heap
                    order[reached], reached = other, reached + 1
                    continue
                if slot[other] == _UNSEEN:
                    slot[other], size = size, size + 1
                sift(heap, slot, distance, size, other, slot[other])
    return reached


@kernel(allocates=False)
def sift(heap: Ints, slot: Ints, distance: Floats, size: int, node: int, hole: int) -> None:
    """Put `node` into a binary heap that has a hole, moving up or down from there."""
    value = distance[node]
    while hole and distance[heap[(hole - 1) >> 1]] > value:
        heap[hole] = heap[(hole - 1) >> 1]
        slot[heap[hole]], hole = hole, (hole - 1) >> 1
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += child + 1 < size and distance[heap[child + 1]] < distance[heap[child]]
        if distance[heap[child]] >= value:
            break
        heap[hole] = heap[child]
        slot[heap[hole]], hole = hole, child
    heap[hole], slot[node] = node, hole


@kernel
def mark_nearest(
    indptr: Offsets, indices: Ints, weights: Floats, heaviest: float, code: Ints, start: int, marks: Floats
) -> None:
    """Set `marks` to 1 for the codes of the labelled nodes nearest to `start`, searching no farther than them."""
    heap, best, limit = [(0.0, start)], {start: 0.0}, np.inf
    while heap:
        distance, node = heapq.heappop(heap)
        if distance > limit:
            break
        if distance > best[node]:
            continue
        if code[node] >= 0:
            marks[code[node]] = 1
            continue
        # No edge is shorter than 1. So once a label is in sight, a hub's other neighbours need not be queued.
        if distance + 1 > limit:
            continue
        for entry in range(indptr[node], indptr[node + 1]):
            if code[indices[entry]] >= 0:
                limit = min(limit, (distance + length(weights[entry], heaviest)) * (1 + SAME_DISTANCE))
        for entry in range(indptr[node], indptr[node + 1]):
            other, through = int(np.int64(indices[entry])), distance + length(weights[entry], heaviest)
            if code[other] >= 0 and through <= limit and limit <= (distance + 1) * (1 + SAME_DISTANCE):
                marks[code[other]] = 1  # nothing can be nearer
            elif through + (code[other] < 0) <= limit and (other not in best or through < best[other]):
                best[other] = through
                heapq.heappush(heap, (through, other))
