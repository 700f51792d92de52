"""The labelled nodes that short random walks from a node reach, by local push (Andersen, Chung and Lang 2006)."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.threads import in_parallel, thread_count
from nodecast.graph.adjacency import Adjacency

KEPT = 48  # labelled nodes for each start, the heaviest
_STEPS, _FADING = 12, 0.75  # and what is left of a walk's weight after each
_THRESHOLDS = 2e-5, 5e-4  # the weight under which an edge is not followed; it is lower where labels are few


class Reached(NamedTuple):
    """Arrays [start, `KEPT`]."""

    node: Array  # -1 where there are no more
    weight: Array  # the walks' visits, over the node's relative degree: what diffusion brings from it
    steps: Array  # of the first walk that arrived
    via: Array  # that walk's first step


def label_walks(graph: Adjacency, code: Ints, starts: Array) -> Reached:
    """`code` is negative at the unlabelled nodes. The work for a start does not grow with the graph."""
    shape, n = (len(starts), KEPT), graph.n_nodes
    reached = Reached(np.full(shape, -1, np.int32), np.zeros(shape), *np.zeros((2, *shape), np.int32))
    threshold = float(np.clip(np.count_nonzero(code >= 0) / n / 200, *_THRESHOLDS))
    starts, parts = starts.astype(np.int32), min(thread_count(), 1 + len(starts) // 100)
    arguments = *graph.arrays, graph.degree, float(graph.degree.mean()), code, threshold

    def walk(part: int) -> None:
        rows = slice(part * len(starts) // parts, (part + 1) * len(starts) // parts)
        scratch = np.zeros(n, np.int32), np.empty((n, 8))
        _push(*arguments, starts[rows], *Reached(*(array[rows] for array in reached)), *scratch)

    in_parallel(walk, range(parts))
    return reached


# The columns of the scratch table, which has a row for each node met, so that a walk stays in the cache.
_NODE, _MASS, _ARRIVING, _VISITS, _FIRST, _VIA, _BEST = range(7)


@kernel(allocates=False)
def _push(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    degree: Floats,
    usual: float,
    code: Ints,
    threshold: float,
    starts: Ints,
    nodes: Array,
    visits: Array,
    steps: Array,
    via: Array,
    slot: Ints,
    met: Array,
) -> None:
    for row, start in enumerate(starts):
        count, slot[start] = 1, 1
        met[0, _NODE], met[0, _MASS], met[0, _ARRIVING], met[0, _VISITS] = start, 1, 0, 0
        for step in range(1, _STEPS + 1):
            moved = False
            for sender in range(count):
                if met[sender, _MASS] < threshold:
                    continue
                node = int(met[sender, _NODE])
                if step > 1 and met[sender, _MASS] < threshold * (indptr[node + 1] - indptr[node]):
                    continue
                moved = True
                for entry in range(indptr[node], indptr[node + 1]):
                    other, mass = indices[entry], met[sender, _MASS] * (weights[entry] / degree[node])
                    if not slot[other]:
                        met[count, _NODE], met[count, _FIRST], met[count, _BEST] = other, step, -1
                        met[count, _MASS] = met[count, _ARRIVING] = met[count, _VISITS] = 0
                        count = slot[other] = count + 1
                    at = slot[other] - 1
                    met[at, _ARRIVING] += mass
                    if met[at, _FIRST] == step and mass > met[at, _BEST]:
                        met[at, _BEST], met[at, _VIA] = mass, other if step == 1 else met[sender, _VIA]
            if not moved:
                break
            for at in range(count):
                met[at, _VISITS] += met[at, _ARRIVING]
                met[at, _MASS], met[at, _ARRIVING] = _FADING * met[at, _ARRIVING], 0
        for at in range(count):
            node = int(met[at, _NODE])
            slot[node] = 0
            if at and code[node] >= 0:
                weight, place = met[at, _VISITS] * (usual / degree[node]), KEPT
                while place and visits[row, place - 1] < weight:
                    place -= 1
                    if place + 1 < KEPT:
                        nodes[row, place + 1], visits[row, place + 1] = nodes[row, place], visits[row, place]
                        steps[row, place + 1], via[row, place + 1] = steps[row, place], via[row, place]
                if place < KEPT:
                    nodes[row, place], visits[row, place] = node, weight
                    steps[row, place], via[row, place] = met[at, _FIRST], met[at, _VIA]
