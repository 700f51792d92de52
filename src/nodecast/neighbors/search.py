"""Choose the search: a k-d tree in few dimensions, brute force while that is quick, and an inverted file beyond."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from nodecast.neighbors.brute_force import Neighbours, Space, search_all
from nodecast.neighbors.duplicates import surplus_copies
from nodecast.neighbors.inverted_file import inverted_file_search
from nodecast.neighbors.points import Matrix, extent, is_sparse, like, squared_norms, stored

TREE_DIMENSIONS = 7
EXACT_WORK = 4e11  # pairs times features: some seconds
LEAST_COSINE = 1e-4  # points that are less similar have nothing in common
_PAIR_COST, _SPARSE_COST = 32, 8  # in dense features: of looking at a pair, and of one stored value
_FARTHEST = 1e15  # times the points' extent; from there they are all equally far


class NeighbourSearch:
    """Finds up to `k` nearest of `points`. With `cosine`, rows have length 1, or 0: those have no direction."""

    def __init__(self, points: Matrix, k: int, cosine: bool) -> None:
        self._count, self._k, self._cosine = points.shape[0], k, cosine
        self._surplus, self._originals = surplus_copies(points, k + 1)
        searched = squared_norms(points) > 0 if cosine else np.ones(self._count, bool)
        searched[self._surplus] = False
        self._rows = np.flatnonzero(searched).astype(np.int32)
        self._points = points if searched.all() else points[searched]
        self._scale = 2.0 ** -max(math.frexp(extent(points))[1], -1000)  # a power of two rounds nothing

    def among_themselves(self, exact: bool | None, seed: int) -> tuple[Neighbours, float | None]:
        """Each point's nearest others; and the recall, if the search was approximate."""
        if len(self._rows) < 2:
            return Neighbours.none(self._count, self._k), None
        among, recall = self._search(exact, seed)
        if len(self._rows) == self._count:
            return self._by_row(among), recall
        found = Neighbours.none(self._count, self._k)
        found.neighbour[self._rows], found.distance[self._rows] = self._by_row(among)
        copied = found.neighbour[self._originals, 0] >= 0
        surplus, originals = self._surplus[copied], self._originals[copied]
        found.neighbour[surplus] = np.column_stack([originals, found.neighbour[originals, :-1]])
        found.distance[surplus] = 0
        return found, recall

    def nearest(self, queries: Matrix) -> Neighbours:
        """The nearest points to each query, exactly."""
        queries = like(queries, self._points).astype(np.float64)
        if not len(self._rows):
            return Neighbours.none(queries.shape[0], self._k)
        limit = min(_FARTHEST / self._scale, float(np.finfo(self._points.dtype).max))
        np.clip(stored(queries), -limit, limit, out=stored(queries))
        if self._tree is not None:
            found = self._tree.search(queries, self._k)
        else:
            found = search_all(self._space.beside(queries), self._space, self._k).finish()
        if self._cosine:
            found.distance[squared_norms(queries) == 0] = np.inf
        return self._by_row(found)

    def _search(self, exact: bool | None, seed: int) -> tuple[Neighbours, float | None]:
        n = len(self._rows)
        if self._tree is not None:
            return self._tree.search(None, self._k), None
        cost = _PAIR_COST + len(stored(self._points)) / n * (_SPARSE_COST if is_sparse(self._points) else 1)
        if exact is None:
            exact = n * n / 2 * cost <= EXACT_WORK
        approximate = None if exact else inverted_file_search(self._space, self._k, seed)
        return approximate or (search_all(self._space, self._space, self._k).finish(), None)

    def _by_row(self, found: Neighbours) -> Neighbours:
        """From positions among the searched points to rows, without those that have nothing in common."""
        absent = found.distance >= (math.sqrt(2 - 2 * LEAST_COSINE) if self._cosine else np.inf)
        neighbour = self._rows.take(found.neighbour, mode="clip") if len(self._rows) < self._count else found.neighbour
        neighbour[absent], found.distance[absent] = -1, np.inf
        return Neighbours(neighbour, found.distance)

    @cached_property
    def _space(self) -> Space:
        points = self._points
        if is_sparse(points):
            # Rows that share no feature would all tie, and each tie costs a measurement.
            reach = (2 - LEAST_COSINE) * self._scale**2 if self._cosine else np.inf
            return Space.of(points, np.zeros(0), self._scale, reach)
        # A median, since one stray point would drag a mean away from all the others.
        return Space.of(points, np.median(points[:: 1 + len(points) // 64], axis=0).astype(np.float64), self._scale)

    @cached_property
    def _tree(self) -> Any:
        if is_sparse(self._points) or self._points.shape[1] > TREE_DIMENSIONS:
            return None
        from nodecast.neighbors.kd_tree import KDTree

        return KDTree.of(self._points, self._scale)
