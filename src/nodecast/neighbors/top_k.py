"""Each query's k nearest points so far, in the exact order although they are offered with approximate distances.

Approximate squared distances come from float32 products, with a known bound on their error. Two that are too close to
tell apart are computed again in float64, and a tie goes to the earlier row. So the lists depend neither on how BLAS
rounds nor on the order in which points are offered.
"""

from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.core.kernel import kernel, trailing_zeros
from nodecast.neighbors.points import Rows

_UNDERFLOW = 1e-30  # what float32 may lose altogether


class TopK(NamedTuple):
    neighbour: Ints  # a row per query, nearest first, then -1
    squared: Floats
    is_exact: Bools  # whether `squared` is exact
    bound: Array  # the greatest approximate distance that may still enter each list
    norms: Array  # the queries' approximate squared lengths
    relative_error: float  # an approximate distance errs by at most this share of its two squared lengths
    scale: float
    queries: Rows
    points: Rows


def tighten(lists: TopK, products: Array, queries: Ints, norms: Array) -> None:
    """Bound empty lists by the best of a block, sparing them the many points that would enter only to leave."""
    k = lists.neighbour.shape[1]
    if len(norms) > 4 * k and lists.neighbour[queries[0], 0] < 0:
        least = np.full((len(queries), min(len(norms), -(-k // 16) * 64)), np.inf, np.float32)
        _group_minima(products, norms, least)
        least.partition(k, axis=1)  # one more than k, since a query may meet itself
        _lower_bounds(lists, queries, least[:, k].copy())


@kernel(allocates=False)
def _group_minima(products: Array, norms: Array, least: Array) -> None:
    """The best of each group of columns. They bound almost as tightly as all columns, and are fewer to select from."""
    for row in range(len(products)):
        best = least[row]
        for first in range(0, len(norms), len(best)):
            product, norm = products[row, first:], norms[first:]
            for group in range(min(len(best), len(norm))):
                approximate = norm[group] - (product[group] + product[group])
                best[group] = approximate if approximate < best[group] else best[group]


@kernel(allocates=False)
def _lower_bounds(lists: TopK, queries: Ints, approximate: Array) -> None:
    for row, query in enumerate(queries):
        squared = np.float64(lists.norms[query] + approximate[row])
        lists.bound[query] = min(
            lists.bound[query], squared + _error_bound(squared, lists.norms[query], lists.relative_error)
        )


@kernel(allocates=False)
def offer_block(
    lists: TopK,
    products: Array,
    queries: Ints,
    points: Ints,
    norms: Array,
    bounds: Array,
    own: bool,
    flags: Array,
    words: Array,
) -> None:
    """Offer `points`, of squared lengths `norms`, to `queries`; and in turn to each point within its `bounds`.

    `own` says that queries and points are the same rows. `flags` and `words` are one scratch array, as bytes and words.
    """
    for row in range(len(queries)):
        query, product = queries[row], products[row]
        norm, bound = lists.norms[query], lists.bound[query]
        for column in range(len(points)):  # without a branch, so that it runs on vectors
            approximate = norm + norms[column] - (product[column] + product[column])
            flags[column] = (approximate <= bound) | (approximate <= bounds[column])
        for word in range(len(words)):
            bits = words[word]
            while bits:
                column = 8 * word + (trailing_zeros(bits) >> 3)
                bits &= bits - 1
                approximate, point = norm + norms[column] - (product[column] + product[column]), points[column]
                if own and point == query:
                    continue
                if approximate <= lists.bound[query]:
                    _offer(lists, query, point, approximate)
                if approximate <= bounds[column]:
                    _offer(lists, point, query, approximate)


@kernel(allocates=False)
def refine(lists: TopK, start: int, stop: int) -> None:
    """Make the distances of these queries exact."""
    for query in range(start, stop):
        for slot in range(lists.neighbour.shape[1]):
            point = lists.neighbour[query, slot]
            if point >= 0 and not lists.is_exact[query, slot]:
                lists.squared[query, slot] = _squared_distance(lists.queries, query, lists.points, point, lists.scale)


@kernel(allocates=False)
def _offer(lists: TopK, query: int, point: int, approximate: float) -> None:
    neighbour, squared, is_exact = lists.neighbour[query], lists.squared[query], lists.is_exact[query]
    value: Any = np.float64(approximate)
    exact, last, norm = False, len(neighbour) - 1, lists.norms[query]
    error, slot = _error_bound(value, norm, lists.relative_error), last
    while slot >= 0:
        if squared[slot] <= value + error:
            if squared[slot] < value - error:
                break
            if not exact:
                value, exact = _squared_distance(lists.queries, query, lists.points, point, lists.scale), True
            if not is_exact[slot]:
                squared[slot] = _squared_distance(lists.queries, query, lists.points, neighbour[slot], lists.scale)
                is_exact[slot] = True
            if squared[slot] < value or (squared[slot] == value and neighbour[slot] < point):
                break
        if slot < last:
            neighbour[slot + 1], squared[slot + 1], is_exact[slot + 1] = neighbour[slot], squared[slot], is_exact[slot]
        slot -= 1
    if slot < last:
        neighbour[slot + 1], squared[slot + 1], is_exact[slot + 1] = point, value, exact
        if neighbour[last] >= 0:
            lists.bound[query] = squared[last] + _error_bound(squared[last], norm, lists.relative_error)


@kernel(allocates=False)
def _error_bound(squared: float, norm: float, relative_error: float) -> float:
    """Twice the error near this distance. The other end's squared length is at most 2 (norm + squared)."""
    return 2 * relative_error * (3 * norm + 2 * abs(squared)) + _UNDERFLOW


@kernel(allocates=False, fastmath=True)
def _squared_distance(queries: Rows, query: int, points: Rows, point: int, scale: float) -> float:
    at, end = queries.starts[query], queries.starts[query + 1]
    other, other_end = points.starts[point], points.starts[point + 1]
    total = 0.0
    if len(queries.indices) + len(points.indices) == 0:
        first, second = queries.values[at:end], points.values[other:other_end]
        for column in range(len(first)):
            gap = (np.float64(first[column]) - np.float64(second[column])) * scale
            total += gap * gap
        return total
    while at < end or other < other_end:
        mine = other == other_end or (at < end and queries.indices[at] <= points.indices[other])
        theirs = at == end or (other < other_end and points.indices[other] <= queries.indices[at])
        gap = np.float64(queries.values[at] if mine else 0) - np.float64(points.values[other] if theirs else 0)
        total += (gap * scale) * (gap * scale)
        at, other = at + mine, other + theirs
    return total
