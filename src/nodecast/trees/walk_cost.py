"""Lower bounds on the expected steps of Wilson's algorithm, so that no walk starts that would overrun its budget.

The expected steps are the sum over nodes of degree times resistance to the root, and a cut of total weight w between
a node and the root adds at least 1/w to that resistance.
"""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.grouping import number_sets, singletons, unite, unite_all
from nodecast.core.kernel import kernel
from nodecast.core.threads import over_rows
from nodecast.trees.wilson import Walk

WEAK = 1e-1, 1e-2, 1e-3  # an edge is weak if it is this much lighter than the mean edge at both its ends


def steps_past_weak_edges(walk: Walk) -> float:
    """From the cut around each cluster that only weak edges leave, for each meaning of weak."""
    indptr, mean = walk.indptr, walk.degree / np.maximum(np.diff(walk.indptr), 1)
    # Two strong edges a node form nearly whole clusters, so that only the edges between those need more work.
    part, leaves = singletons(len(mean)), np.empty(len(walk.indices), bool)
    _join_strong(indptr, walk.indices, walk.weights, WEAK[0] * mean, part)
    volume = np.bincount(part, walk.degree, number_sets(part))
    over_rows(lambda *rows: _mark_leaving(indptr, walk.indices, part, leaves, *rows), indptr)
    entry = np.flatnonzero(leaves)
    node, weight = np.searchsorted(indptr, entry, "right") - 1, walk.weights[entry]
    source, target, steps = part[node], part[walk.indices[entry]], 0.0
    for weak in WEAK:
        cluster, strong = singletons(len(volume)), weight >= weak * mean[node]
        unite_all(cluster, source[strong], target[strong])
        count = number_sets(cluster)
        boundary = np.zeros(count) + np.bincount(cluster[source], weight * (cluster[source] != cluster[target]), count)
        boundary[cluster[part[walk.roots]]] = np.inf
        with np.errstate(over="ignore"):
            steps = max(steps, float((np.bincount(cluster, volume) / boundary).sum()))
    return steps


def steps_along_layers(walk: Walk) -> float:
    """From the cuts between breadth-first layers (Nash-Williams), which are many and light in a long thin graph."""
    depth, queue = np.full(len(walk.degree), -1, np.int32), np.empty(len(walk.degree), np.int32)
    depth[walk.roots], queue[: len(walk.roots)] = 0, walk.roots
    cut = np.zeros(len(depth))
    _layers(walk.indptr, walk.indices, walk.weights, walk.weighted, len(walk.roots), queue, depth, cut)
    cut[0] = np.inf
    with np.errstate(over="ignore"):
        return float(walk.degree @ np.cumsum(1 / cut[: depth.max() + 1])[depth])


@kernel(allocates=False)
def _layers(
    indptr: Offsets, indices: Ints, weights: Floats, weighted: bool, reached: int, queue: Ints, depth: Ints, cut: Floats
) -> None:
    for node in queue:
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if depth[other] < 0:
                depth[other], queue[reached] = depth[node] + 1, other
                reached += 1
            if depth[other] > depth[node]:
                cut[depth[other]] += weights[entry] if weighted else 1.0


@kernel(allocates=False)
def _join_strong(indptr: Offsets, indices: Ints, weights: Floats, least: Floats, part: Ints) -> None:
    for node in range(len(part)):
        entry, joined = indptr[node], 0
        while entry < indptr[node + 1] and joined < 2:
            if weights[entry] >= least[node]:
                unite(part, node, indices[entry])
                joined += 1
            entry += 1


@kernel(allocates=False)
def _mark_leaving(indptr: Offsets, indices: Ints, part: Ints, leaves: Bools, start: int, stop: int) -> None:
    for node in range(start, stop):
        for entry in range(indptr[node], indptr[node + 1]):
            leaves[entry] = part[node] != part[indices[entry]]
