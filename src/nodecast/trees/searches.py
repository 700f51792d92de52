"""Search trees as spanning forests: depth-first, and shortest-path."""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.grouping import group
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.streams import uniform
from nodecast.graph.adjacency import Adjacency, fetch_row, length
from nodecast.graph.assembly import shell_sort
from nodecast.trees.forest import Forest, empty_forest
from nodecast.trees.shortest_paths import shortest_paths

ROOTS_TRIED = 5


def depth_first_forest(graph: Adjacency, stream: int) -> Forest:
    """From a random root, go to an unvisited neighbour drawn in proportion to its weight, or else step back."""
    forest, roots = empty_forest(graph.n_nodes), _random_roots(graph, np.random.default_rng(stream))
    n, heaviest = graph.n_nodes, graph.weight_range[1]
    scratch = np.zeros(n, bool), np.empty((n, 2), np.int32), np.empty(len(graph.indices), np.int64)
    _depth_first(*graph.arrays, heaviest, stream, roots, *scratch, *forest)
    return forest


def shortest_path_forest(graph: Adjacency, stream: int) -> Forest:
    """In each component, the tree of least diameter among the shortest-path trees from a few random roots."""
    generator, component = np.random.default_rng(stream), graph.component
    best, least = empty_forest(graph.n_nodes), np.full(graph.n_components, np.inf)
    rank = np.empty(graph.n_nodes, np.int32)  # when the best search of its component settled each node
    for _ in range(ROOTS_TRIED):
        roots = _random_roots(graph, generator)
        paths = shortest_paths(graph, roots, roots)
        diameter = np.zeros(graph.n_components)
        _diameters(paths.parent, paths.order, paths.distance, paths.distance.copy(), component, diameter)
        narrower = diameter < least * (1 - 1e-9)
        least[narrower] = diameter[narrower]
        nodes = narrower[component]
        best.parent[nodes] = paths.parent[nodes]
        rank[paths.order[nodes[paths.order]]] = np.arange(nodes.sum())
    best.order[:] = np.argsort(rank, kind="stable")
    _parent_weights(*graph.arrays, best.parent, best.weight)
    return best


def _random_roots(graph: Adjacency, generator: np.random.Generator) -> Ints:
    starts, members = group(graph.component, graph.n_components)
    return members[generator.integers(starts[:-1], starts[1:])]


@kernel(allocates=False)
def _depth_first(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    stream: int,
    roots: Ints,
    seen: Bools,
    path: Ints,
    waiting: Offsets,
    parent: Ints,
    weight: Floats,
    order: Ints,
) -> None:
    """Most nodes are left just once. One that is returned to shuffles its other neighbours onto the stack `waiting`.

    `path` holds each node of the current path, and how many of its neighbours wait, or -1 before that shuffle.
    """
    reached, top = 0, 0
    for node in roots:
        depth = -1
        while node >= 0:
            depth += 1
            seen[node], order[reached], path[depth, 0], path[depth, 1] = True, node, node, -1
            reached += 1
            entry = _draw_unseen(indptr, indices, weights, seen, node, uniform(stream, len(indices) + node))
            while entry < 0 and (depth > 0 or path[depth, 1] > 0):
                if path[depth, 1] > 0:
                    top, path[depth, 1] = top - 1, path[depth, 1] - 1
                    entry = indptr[path[depth, 0]] + (waiting[top] & 0xFFFFFFFF)
                    entry = -1 if seen[indices[entry]] else entry
                    continue
                depth -= 1
                prefetch(indptr, path[max(depth - 8, 0), 0])
                fetch_row(indptr, indices, weights, False, path[max(depth - 4, 0), 0])
                if path[depth, 1] < 0:
                    row = indptr[path[depth, 0]], indptr[path[depth, 0] + 1]
                    path[depth, 1] = _shuffle_unseen(indices, weights, heaviest, stream, seen, *row, waiting[top:])
                    top += path[depth, 1]
            node = -1 if entry < 0 else indices[entry]
            if node >= 0:
                parent[node], weight[node] = path[depth, 0], weights[entry]


@kernel(allocates=False)
def _draw_unseen(indptr: Offsets, indices: Ints, weights: Floats, seen: Bools, node: int, chance: float) -> int:
    """An entry of the node's row, or -1."""
    fetch_row(indptr, indices, weights, True, node)
    total, drawn = 0.0, -1
    for entry in range(indptr[node], indptr[node + 1]):
        total += weights[entry] * (not seen[indices[entry]])
    left = chance * total
    for entry in range(indptr[node], indptr[node + 1]):
        if not seen[indices[entry]]:
            left, drawn = left - weights[entry], entry
            if left < 0:
                break
    return drawn


@kernel(allocates=False)
def _shuffle_unseen(
    indices: Ints, weights: Floats, heaviest: float, stream: int, seen: Bools, first: int, stop: int, keys: Offsets
) -> int:
    """Sort by exponential clocks, the earliest last. A key packs the clock's logarithm and the place in the row."""
    count = 0
    for entry in range(first, stop):
        if not seen[indices[entry]]:
            clock = -np.log(1 - uniform(stream, entry)) * length(weights[entry], heaviest)
            keys[count] = int(-np.log(max(clock, 1e-30)) * 2**20) << 32 | entry - first
            count += 1
    shell_sort(keys, 0, count)
    return count


@kernel(allocates=False)
def _diameters(parent: Ints, order: Ints, depth: Floats, deepest: Floats, component: Ints, diameter: Floats) -> None:
    for rank in range(len(order) - 1, -1, -1):
        node = order[rank]
        above = parent[node]
        if above >= 0:
            span = deepest[above] + deepest[node] - 2 * depth[above]
            diameter[component[node]] = max(diameter[component[node]], span)
            deepest[above] = max(deepest[above], deepest[node])


@kernel(allocates=False)
def _parent_weights(indptr: Offsets, indices: Ints, weights: Floats, parent: Ints, weight: Floats) -> None:
    for node in range(len(parent)):
        for entry in range(indptr[node], indptr[node + 1]):
            if indices[entry] == parent[node]:
                weight[node] = weights[entry]
