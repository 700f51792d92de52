"""The linearisation of a forest (Cesa-Bianchi, Gentile, Vitale and Zappella 2013, section 4)."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.kernel import kernel, prefetch
from nodecast.graph.adjacency import length
from nodecast.trees.forest import Forest


class Line(NamedTuple):
    """The nodes in preorder. Two neighbours are joined by the least weight on the tree path between them."""

    nodes: Ints
    weight: Floats  # between each place and the one before; 0 where a component starts

    def lengths(self, weighted: bool = True) -> Floats:
        """The distance from each place to the one before: 1/w or 1, and inf where a component starts."""
        lengths = np.empty(len(self.weight))
        _lengths(self.weight, float(self.weight.max(initial=0)), weighted, lengths)
        return lengths


def linearise(forest: Forest) -> Line:
    n = len(forest.parent)
    line = Line(np.empty(n, np.int32), np.empty(n))
    _linearise(*forest, np.ones(n, np.int32), forest.weight.copy(), *line)
    return line


@kernel(allocates=False)
def _linearise(parent: Ints, weight: Floats, order: Ints, size: Ints, tail: Floats, nodes: Ints, joins: Floats) -> None:
    # Upwards: subtree sizes, and the least weight between each subtree's last node and the subtree's parent.
    for rank in range(len(order) - 1, -1, -1):
        _fetch_ahead(parent, order, size, tail, max(rank - 16, 0), max(rank - 8, 0))
        node = order[rank]
        above = parent[node]
        if above >= 0:
            if size[above] == 1:
                tail[above] = min(tail[above], tail[node])
            size[above] += size[node]
    # Downwards: once a node is placed, `size` holds the place of its next child and `tail` that of its latest one.
    next_root = 0
    for rank in range(len(order)):
        _fetch_ahead(parent, order, size, tail, min(rank + 16, len(order) - 1), min(rank + 8, len(order) - 1))
        prefetch(weight, order[min(rank + 16, len(order) - 1)])
        node = order[rank]
        above = parent[node]
        if above < 0:
            place, join = next_root, 0.0
            next_root += size[node]
        else:
            place, join = size[above], min(weight[node], tail[above])
            size[above], tail[above] = place + size[node], tail[node]
        nodes[place], joins[place] = node, join
        size[node], tail[node] = place + 1, np.inf


@kernel(allocates=False)
def _fetch_ahead(parent: Ints, order: Ints, size: Ints, tail: Floats, later: int, sooner: int) -> None:
    prefetch(parent, order[later])
    for node in (order[later], parent[order[sooner]]):
        prefetch(size, node)
        prefetch(tail, node)


@kernel(allocates=False)
def _lengths(weight: Floats, heaviest: float, weighted: bool, lengths: Floats) -> None:
    for place in range(len(weight)):
        lengths[place] = np.inf if weight[place] == 0 else length(weight[place], heaviest) if weighted else 1.0
