"""Shazoo's rule on a forest (Vitale, Cesa-Bianchi, Gentile and Zappella 2011), for any number of classes.

Labelled nodes cut a forest into regions that do not affect each other. A fork is an unlabelled node with labels in
three or more directions; it takes the class that allows the lightest cut, if only one does. Every other node copies
the nearest labelled node or decided fork that it can reach without crossing a fork.
"""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency, length
from nodecast.trees.shortest_paths import SAME_DISTANCE

_SAME_CUT = 1e-12  # relative


class Region(NamedTuple):
    """Workspace for one region (a hinge tree), with a row for each of its nodes in breadth-first order."""

    node: Ints
    above: Ints  # the row of the parent
    weight: Floats  # of the edge to the parent
    directions: Ints  # how many of the node's edges lead to a label
    gain: Floats  # for each class, the cut weight that it saves, up to a constant
    distance: Floats  # to the hinge whose class the node copies
    ballot: Ints  # two half votes


def empty_region(n: int, n_classes: int) -> Region:
    node, above, directions = np.empty((3, n), np.int32)
    return Region(
        node, above, np.empty(n), directions, np.empty((n, n_classes)), np.empty(n), np.empty((n, 2), np.int32)
    )


def all_ballots(tree: Adjacency, code: Ints, n_classes: int) -> Ints:
    """Each unlabelled node's two half votes, or -1 where the rule gives none."""
    ballots = np.full((tree.n_nodes, 2), -1, np.int32)
    region = empty_region(tree.n_nodes, n_classes)
    _solve_all(*tree.arrays, tree.weight_range[1], code, region, code >= 0, ballots)
    return ballots


def one_ballot(tree: Adjacency, code: Ints, node: int, region: Region) -> tuple[Ints, int]:
    """`all_ballots` for one node, at the cost of its region alone; and the size of that region."""
    size = _solve(*tree.arrays, tree.weight_range[1], code, region, node)
    return region.ballot[0], size


@kernel(allocates=False)
def _solve_all(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    code: Ints,
    region: Region,
    done: Bools,
    ballots: Ints,
) -> None:
    for start in range(len(code)):
        if not done[start]:
            for row in range(_solve(indptr, indices, weights, heaviest, code, region, start)):
                node = region.node[row]
                done[node], ballots[node, 0], ballots[node, 1] = True, region.ballot[row, 0], region.ballot[row, 1]


@kernel(allocates=False)
def _solve(
    indptr: Offsets, indices: Ints, weights: Floats, heaviest: float, code: Ints, region: Region, start: int
) -> int:
    """Fill `region` with the one around `start`, and return its size."""
    node, above, weight, directions, gain, distance, ballot = region
    node[0], above[0], size, row, labels = start, 0, 1, 0, 0
    while row < size:
        directions[row], distance[row], ballot[row, 0], ballot[row, 1] = 0, np.inf, -1, -1
        for label in range(gain.shape[1]):
            gain[row, label] = 0
        for entry in range(indptr[node[row]], indptr[node[row] + 1]):
            other = indices[entry]
            if code[other] >= 0:
                directions[row], labels = directions[row] + 1, labels + 1
                gain[row, code[other]] += weights[entry]
                _offer(region, row, length(weights[entry], heaviest), code[other], code[other])
            elif other != node[above[row]]:
                node[size], above[size], weight[size] = other, row, weights[entry]
                size += 1
        row += 1
    if labels > 2:
        _decide_forks(region, size)
    for step in range(1, 2 * size - 1):  # from the leaves to the root, and back
        child = size - step if step < size else step - size + 1
        sender, receiver = (child, above[child]) if step < size else (above[child], child)
        if directions[receiver] < 3:
            _offer(
                region,
                receiver,
                distance[sender] + length(weight[child], heaviest),
                ballot[sender, 0],
                ballot[sender, 1],
            )
    return size


@kernel(allocates=False)
def _decide_forks(region: Region, size: int) -> None:
    """Max-sum messages up and down. Beyond an edge of weight w, a class gains its lead there, from 0 up to w."""
    _, above, weight, directions, gain, distance, ballot = region
    for row in range(size - 1, 0, -1):
        if directions[row]:
            directions[above[row]] += 1
            floor = _highest(gain[row]) - weight[row]
            for label in range(gain.shape[1]):
                gain[above[row], label] += max(gain[row, label] - floor, 0.0)
    for row in range(1, size):
        # A parent's count is complete by now, and includes this row if it has labels below.
        if directions[row] and directions[above[row]] > 1:
            directions[row] += 1
            own, parent, highest = gain[row], gain[above[row]], -np.inf
            floor = _highest(own) - weight[row]
            for label in range(len(own)):
                highest = max(highest, parent[label] - max(own[label] - floor, 0.0))
            for label in range(len(own)):
                own[label] += max(parent[label] - max(own[label] - floor, 0.0) - highest + weight[row], 0.0)
    for row in range(size):
        if directions[row] >= 3:
            level, best, count = _highest(gain[row]) * (1 - _SAME_CUT), -1, 0
            for label in range(gain.shape[1]):
                if gain[row, label] >= level:
                    best, count = label, count + 1
            best = best if count == 1 else -1
            distance[row], ballot[row, 0], ballot[row, 1] = 0.0 if count == 1 else np.inf, best, best


@kernel(allocates=False)
def _highest(values: Floats) -> float:
    highest = -np.inf
    for value in values:
        highest = max(highest, value)
    return highest


@kernel(allocates=False)
def _offer(region: Region, row: int, distance: float, first: int, second: int) -> None:
    """Take a hinge's ballot if it is nearer than the best so far, and share the vote if it is as near."""
    ballot, best = region.ballot, region.distance[row]
    if distance * (1 + SAME_DISTANCE) < best:
        region.distance[row], ballot[row, 0], ballot[row, 1] = distance, first, second
    elif distance <= best * (1 + SAME_DISTANCE) < np.inf and ballot[row, 0] == ballot[row, 1]:
        ballot[row, 1] = first if first != ballot[row, 0] else second
