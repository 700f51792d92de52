"""Lower bounds on the expected steps of Wilson's algorithm, so that no walk starts that would overrun its budget.

The expected steps are the sum over nodes of degree times resistance to the root, and a cut of total weight w between
a node and the root adds at least 1/w to that resistance.
"""

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.grouping import number_sets, singletons, unite
from nodecast.core.kernel import kernel
from nodecast.trees.wilson import Walk

WEAK = 1e-3  # an edge is weak if it is this much lighter than the mean edge at both its ends


def steps_past_weak_edges(walk: Walk) -> float:
    """From the cut around each cluster that only weak edges leave."""
    mean = walk.degree / np.maximum(np.diff(walk.indptr), 1)
    cluster = singletons(len(mean))
    _join_strong(walk.indptr, walk.indices, walk.weights, WEAK * mean, cluster)
    boundary = np.zeros(number_sets(cluster))
    _boundaries(walk.indptr, walk.indices, walk.weights, cluster, boundary)
    boundary[cluster[walk.roots]] = np.inf
    with np.errstate(over="ignore"):
        return float((np.bincount(cluster, walk.degree) / boundary).max(initial=0))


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
def _join_strong(indptr: Offsets, indices: Ints, weights: Floats, least: Floats, cluster: Ints) -> None:
    for node in range(len(cluster)):
        for entry in range(indptr[node], indptr[node + 1]):
            if weights[entry] >= least[node] and cluster[node] != cluster[indices[entry]]:
                unite(cluster, node, indices[entry])


@kernel(allocates=False)
def _boundaries(indptr: Offsets, indices: Ints, weights: Floats, cluster: Ints, boundary: Floats) -> None:
    for node in range(len(cluster)):
        for entry in range(indptr[node], indptr[node + 1]):
            if cluster[node] != cluster[indices[entry]]:
                boundary[cluster[node]] += weights[entry]
