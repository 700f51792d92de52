"""Rooted spanning forests."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.grouping import group
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Edges


class Forest(NamedTuple):
    """A tree for each component. Children are visited in the order in which `order` lists them."""

    parent: Ints  # -1 at a root
    weight: Floats  # of the edge to the parent; 0 at a root
    order: Ints  # every node, each after its parent

    def edges(self) -> Edges:
        child = np.flatnonzero(self.parent >= 0).astype(np.int32)
        return Edges(self.parent[child], child, self.weight[child])


def empty_forest(n: int) -> Forest:
    """Arrays for a kernel to fill: every node a root, `order` not yet set."""
    return Forest(np.full(n, -1, np.int32), np.zeros(n), np.empty(n, np.int32))


def root_edges(n: int, edges: Edges) -> Forest:
    """The forest with these edges, which hold no cycle. Each tree is rooted at its first node."""
    starts, ends = group(np.concatenate([edges.source, edges.target]), n)
    forest = empty_forest(n)
    _breadth_first(starts, ends, *edges, *forest)
    return forest


def from_far_leaves(forest: Forest) -> Forest:
    """The same trees, each rooted at its deepest leaf, so that a path is walked from one end."""
    n = len(forest.parent)
    turned = Forest(forest.parent.copy(), forest.weight.copy(), np.empty(n, np.int32))
    _reroot(forest.order, np.empty((n, 2), np.int32), np.empty(n, np.int32), *turned)
    return turned


@kernel(allocates=False)
def _breadth_first(
    starts: Offsets, ends: Ints, source: Ints, target: Ints, weights: Floats, parent: Ints, weight: Floats, order: Ints
) -> None:
    reached = done = 0
    for root in range(len(parent)):
        if parent[root] < 0:
            order[reached] = root
            reached += 1
        while done < reached:
            node = order[done]
            done += 1
            for slot in range(starts[node], starts[node + 1]):
                edge = ends[slot] - len(source) * (ends[slot] >= len(source))
                child = source[edge] + target[edge] - node
                if child != parent[node]:
                    parent[child], weight[child], order[reached] = node, weights[edge], child
                    reached += 1


@kernel(allocates=False)
def _reroot(old_order: Ints, place: Ints, deepest: Ints, parent: Ints, weight: Floats, order: Ints) -> None:
    """`place` is scratch for each node's root and depth, and `deepest` for each root's deepest node."""
    for node in old_order:
        above = parent[node]
        if above < 0:
            place[node, 0], place[node, 1], deepest[node] = node, 0, node
        else:
            root, depth = place[above, 0], place[above, 1] + 1
            place[node, 0], place[node, 1] = root, depth
            if depth > place[deepest[root], 1]:
                deepest[root] = node
    count = 0
    for root in range(len(parent)):
        if place[root, 0] == root:
            node, below, carried = deepest[root], -1, 0.0
            while node >= 0:
                above = parent[node]
                parent[node], order[count], place[node, 0] = below, node, -1
                weight[node], carried = carried, weight[node]
                node, below, count = above, node, count + 1
    for node in old_order:
        if place[node, 0] >= 0:
            order[count] = node
            count += 1
