"""Kernel expansions on a forest: sums of columns of its kernel L⁺ + 11ᵀ, in O(n) space and O(log² n) time each.

Grounded at its root, a tree's Green function is G(i, j) = the depth of their lowest common ancestor, and L⁺ is G with
its rows and columns centred. Over each heavy path that both climb, that depth gains the lesser of their heights on the
path, so a Fenwick tree on each heavy path sums it over all j.
"""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import length
from nodecast.trees.forest import Forest


class HeavyPaths(NamedTuple):
    exit: Ints  # the parent of the top of each node's path, or -1
    base: Ints  # the slot before the path's first
    rank: Ints  # the node's place on its path, from 1
    span: Ints  # how many nodes the path has
    height: Floats  # the distance down from `exit`
    mean: Floats  # of the node's row of G
    component: Ints
    constant: Floats  # for each component, 1 plus the mean of all of G


def heavy_paths(forest: Forest, component: Ints, heaviest: float) -> HeavyPaths:
    n, sizes = len(component), np.bincount(component)
    exit, base, rank, span = np.empty((4, n), np.int32)
    height, mean = np.zeros((2, n))
    scratch = np.ones(n, np.int32), np.full(n, -1, np.int32)
    _decompose(*forest, heaviest, sizes[component].astype(np.int32), *scratch, exit, base, rank, span, height, mean)
    return HeavyPaths(exit, base, rank, span, height, mean, component, 1 + np.bincount(component, mean) / sizes)


class TreeExpansion:
    """Several functions on the nodes, each a sum of columns of the kernel. They start at zero."""

    def __init__(self, paths: HeavyPaths, columns: int) -> None:
        self._paths = paths
        self._sums = np.zeros((len(paths.exit), 2, columns))
        self._totals = np.zeros((len(paths.constant), 2, columns))

    def add(self, node: int, coefficients: Floats) -> None:
        _add(self._paths, self._sums, self._totals, node, coefficients)

    def values(self, start: int, stop: int) -> Floats:
        values = np.empty((stop - start, self._sums.shape[2]))
        _evaluate(self._paths, self._sums, self._totals, start, values)
        return values


@kernel(allocates=False)
def _decompose(
    parent: Ints,
    weight: Floats,
    order: Ints,
    heaviest: float,
    whole: Ints,
    size: Ints,
    heavy: Ints,
    exit: Ints,
    base: Ints,
    rank: Ints,
    span: Ints,
    height: Floats,
    mean: Floats,
) -> None:
    for step in range(len(order) - 1, -1, -1):
        node = order[step]
        span[node] = 1 if heavy[node] < 0 else span[heavy[node]] + 1
        above = parent[node]
        if above >= 0:
            size[above] += size[node]
            if heavy[above] < 0 or size[node] > size[heavy[above]]:
                heavy[above] = node
    slots = -1
    for node in order:
        above = parent[node]
        if above >= 0:
            height[node] = length(weight[node], heaviest)
            mean[node] = mean[above] + height[node] * size[node] / whole[node]
        if above >= 0 and heavy[above] == node:
            exit[node], base[node], rank[node], span[node] = exit[above], base[above], rank[above] + 1, span[above]
            height[node] += height[above]
        else:
            exit[node], base[node], rank[node] = above, slots, 1
            slots += span[node]


@kernel(allocates=False)
def _add(paths: HeavyPaths, sums: Floats, totals: Floats, node: int, coefficients: Floats) -> None:
    _add_pair(totals[paths.component[node]], coefficients, paths.mean[node])
    while node >= 0:
        rank = paths.rank[node]
        while rank <= paths.span[node]:
            _add_pair(sums[paths.base[node] + rank], coefficients, paths.height[node])
            rank += rank & -rank
        node = paths.exit[node]


@kernel(allocates=False)
def _add_pair(pair: Floats, coefficients: Floats, factor: float) -> None:
    for column in range(len(coefficients)):
        pair[0, column] += coefficients[column]
        pair[1, column] += coefficients[column] * factor


@kernel(allocates=False)
def _evaluate(paths: HeavyPaths, sums: Floats, totals: Floats, start: int, values: Floats) -> None:
    for row in range(len(values)):
        node, value = start + row, values[row]
        part = paths.component[node]
        for column in range(len(value)):
            value[column] = (paths.constant[part] - paths.mean[node]) * totals[part, 0, column] - totals[
                part, 1, column
            ]
        while node >= 0:
            # Columns that enter the path above this node count by their own height, and the others by this node's.
            _add_prefix(sums, paths.base[node], paths.rank[node], -paths.height[node], 1.0, value)
            _add_prefix(sums, paths.base[node], paths.span[node], paths.height[node], 0.0, value)
            node = paths.exit[node]


@kernel(allocates=False)
def _add_prefix(sums: Floats, base: int, rank: int, first: float, second: float, value: Floats) -> None:
    while rank:
        for column in range(len(value)):
            value[column] += first * sums[base + rank, 0, column] + second * sums[base + rank, 1, column]
        rank &= rank - 1
