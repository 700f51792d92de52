"""Exact nearest neighbours by brute force, a block of matrix products at a time."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.blas import one_blas_thread
from nodecast.core.kernel import kernel
from nodecast.core.progress import progress
from nodecast.core.threads import in_parallel, over_range
from nodecast.neighbors.points import Matrix, Rows, as_rows, is_sparse, squared_norms
from nodecast.neighbors.top_k import TopK, offer_block, refine, tighten

BLOCK = 640  # rows; a block of products fits the cache


class Neighbours(NamedTuple):
    """A row per query, nearest first. Where there are too few, the neighbour is -1 and the distance infinite."""

    neighbour: Ints
    distance: Floats

    @staticmethod
    def none(count: int, k: int) -> Neighbours:
        return Neighbours(np.full((count, k), -1, np.int32), np.full((count, k), np.inf))


@dataclass(frozen=True, eq=False)
class Block:
    ids: Ints
    approximate: Matrix
    norms: Array

    @cached_property
    def transposed(self) -> Matrix:
        return self.approximate.T.tocsr() if is_sparse(self.approximate) else self.approximate.T


@dataclass(frozen=True, eq=False)
class Space:
    """Points, with a float32 copy that is centred and scaled so that products lose little."""

    points: Matrix
    centre: Array
    scale: float
    approximate: Matrix
    norms: Array  # of `approximate`, squared
    reach: float = np.inf  # the greatest approximate squared distance at which one of these is a neighbour

    @classmethod
    def of(cls, points: Matrix, centre: Array, scale: float, reach: float = np.inf) -> Space:
        norms = np.empty(points.shape[0], np.float32)
        if is_sparse(points):
            values = (points.data * np.float64(scale)).astype(np.float32)
            approximate = type(points)((values, points.indices, points.indptr), points.shape)
            norms[:] = squared_norms(approximate)
        else:
            approximate = np.empty(points.shape, np.float32)
            over_range(lambda *span: _to_float32(points, centre, scale, approximate, norms, *span), *points.shape)
        return cls(points, centre, scale, approximate, norms, reach)

    def __len__(self) -> int:
        return len(self.norms)

    def beside(self, points: Matrix) -> Space:
        """Other points, centred and scaled alike."""
        return Space.of(points.astype(self.points.dtype, copy=False), self.centre, self.scale)

    def take(self, rows: Array) -> Space:
        return Space(self.points[rows], self.centre, self.scale, self.approximate[rows], self.norms[rows])

    def block(self, ids: Ints) -> Block:
        return Block(ids, self.approximate[ids], self.norms[ids])

    @cached_property
    def blocks(self) -> list[Block]:
        ids = np.arange(len(self), dtype=np.int32)
        return [Block(ids[span], self.approximate[span], self.norms[span]) for span in spans(len(self), BLOCK)]

    @cached_property
    def rows(self) -> Rows:
        return as_rows(self.points)

    @cached_property
    def longest_row(self) -> int:
        return int(np.diff(self.rows.starts).max())


class Search:
    """The `k` nearest of `points` to each of `queries`, among the blocks compared. No point is its own neighbour."""

    def __init__(self, queries: Space, points: Space, k: int) -> None:
        shape, self._own = (len(queries), k), queries is points
        self._lists = TopK(
            *Neighbours.none(*shape),
            np.zeros(shape, bool),
            np.full(len(queries), points.reach, np.float32),
            queries.norms,
            (min(queries.longest_row, points.longest_row) + 16) * 2.0**-24,
            points.scale,
            queries.rows,
            points.rows,
        )

    def compare(self, queries: Block, points: Block, locks: Sequence[Any] = (), mutual: bool = False) -> None:
        """`locks` guard the lists that change. `mutual` offers the queries to the points, a run of rows, as well."""
        products, count = _products(queries.approximate, points.transposed), len(points.ids)
        bounds = self._lists.bound[points.ids[0] :][:count] if mutual else np.full(count, -np.inf, np.float32)
        words = np.zeros(-(-count // 8), np.int64)
        with ExitStack() as stack:
            for lock in locks:
                stack.enter_context(lock)
            tighten(self._lists, products, queries.ids, points.norms)
            scratch = words.view(np.uint8), words
            offer_block(self._lists, products, queries.ids, points.ids, points.norms, bounds, self._own, *scratch)

    @property
    def neighbour(self) -> Ints:
        return self._lists.neighbour

    def finish(self) -> Neighbours:
        lists = self._lists
        cost = lists.neighbour.shape[1] * (1 + len(lists.queries.values) // len(lists.norms) // 16)
        over_range(lambda start, stop: refine(lists, start, stop), len(lists.norms), cost)
        return Neighbours(lists.neighbour, np.sqrt(lists.squared) / lists.scale)


def search_all(queries: Space, points: Space, k: int) -> Search:
    """Compare every query with every point. If they are the same, each pair is compared once."""
    search, own = Search(queries, points, k), queries is points
    rows, columns = queries.blocks, points.blocks
    locks = [threading.Lock() for _ in rows]

    def sweep(task: tuple[int, range]) -> None:
        row, gaps = task
        for gap in gaps:
            column = (row + gap) % len(columns)
            guarded = [locks[at] for at in sorted({row, column} if own else {row})]
            search.compare(rows[row], columns[column], guarded, mutual=own and gap > 0)

    # Blocks near in the input go first: where they are near in space too, the lists fill with points that stay.
    step = 1 + len(rows) * len(columns) // 10_000
    tasks = [
        (row, range(gap, min(gap + step, limit)))
        for gap in range(0, len(columns), step)
        for row in range(len(rows))
        if gap < (limit := len(columns) - row * own)
    ]
    run(sweep, tasks)
    return search


def run(work: Callable[[Any], None], tasks: Sequence[Any]) -> None:
    """Work on our own threads, with BLAS held to one in each."""
    with one_blas_thread(), progress("Finding neighbours", len(tasks)) as advance:

        def counted(task: Any) -> None:
            work(task)
            advance(1)

        in_parallel(counted, tasks)


def spans(count: int, most: int) -> list[slice]:
    """Slices of about equal length that cover `range(count)`."""
    parts = -(-count // most)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def _products(left: Matrix, right: Matrix) -> Array:
    if not is_sparse(left):
        return left @ right
    products = np.zeros((left.shape[0], right.shape[1]), np.float32)
    _sparse_products(left.indptr, left.indices, left.data, right.indptr, right.indices, right.data, products)
    return products


@kernel(allocates=False)
def _sparse_products(
    starts: Array, features: Array, values: Array, lists: Array, points: Array, others: Array, products: Array
) -> None:
    """SciPy would count, build and then expand a sparse product that is nearly full."""
    for row in range(len(products)):
        for entry in range(starts[row], starts[row + 1]):
            feature, value = features[entry], values[entry]
            for other in range(lists[feature], lists[feature + 1]):
                products[row, np.uint32(points[other])] += value * others[other]


@kernel(allocates=False, fastmath=True)
def _to_float32(
    points: Array, centre: Floats, scale: float, approximate: Array, norms: Array, start: int, stop: int
) -> None:
    for row in range(start, stop):
        total = 0.0
        for column in range(len(centre)):
            value = (points[row, column] - centre[column]) * scale
            approximate[row, column] = value
            total += value * value
        norms[row] = total
