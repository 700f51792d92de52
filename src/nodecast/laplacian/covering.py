"""Cover points by sets of small diameter, given the distances between all pairs."""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints
from nodecast.core.errors import WorkLimitError
from nodecast.core.kernel import kernel

SEARCH_STEPS = 200_000

_ROUNDING = 1e-9  # relative
_DIAMETERS = 32


def greedy_cover(distances: Floats, rho: float) -> tuple[Ints, float]:
    """Each point's set, and the widest set's diameter, which is at most `rho` but for rounding.

    Sets start at the points with the fewest others in reach, and take in the nearest that fit.
    """
    limit, n = rho * (1 + _ROUNDING), len(distances)
    sets, reach = np.full(n, -1, np.int32), (distances <= limit).sum(axis=1)
    return sets, _grow(distances, limit, reach, sets, np.empty(n), np.empty(n, np.int32))


def covers(distances: Floats) -> tuple[Floats, Floats]:
    """The sizes and diameters of greedy covers, from single points to one set of all."""
    if len(distances) <= _DIAMETERS:
        tried = np.unique(distances)
    else:
        positive = distances[distances > 0]
        quantiles = np.quantile(positive[:: 1 + len(positive) // 100_000], np.linspace(0, 1, _DIAMETERS // 2))
        tried = np.unique([0, *quantiles, *np.geomspace(positive.min(), positive.max(), _DIAMETERS // 2)])
    found = [greedy_cover(distances, rho) for rho in tried]
    return np.array([sets.max() + 1.0 for sets, _ in found]), np.array([diameter for _, diameter in found])


def fewest_sets(distances: Floats, rho: float) -> int:
    """The least size of a cover, by branch and bound. The problem is NP-hard, so the search has a budget."""
    apart = distances > rho * (1 + _ROUNDING)
    best, packing = int(greedy_cover(distances, rho)[0].max()) + 1, _packing(apart)
    sets = np.full(len(apart), -1)
    sets[packing] = np.arange(len(packing))
    conflicts = np.zeros((best, len(apart)), np.int32)  # for each set and point, the members too far from it
    conflicts[: len(packing)] = apart[packing]
    blocked = conflicts.sum(axis=0)  # the sets that each point cannot join
    stack: list[tuple[int, int, list[int]]] = []  # a point, the sets in use before it, and those it has yet to try

    def move(point: int, number: int, change: int) -> None:
        blocked[:] -= conflicts[number] > 0
        conflicts[number] += change * apart[point]
        blocked[:] += conflicts[number] > 0
        sets[point] = number if change > 0 else -1

    used = len(packing)
    for _ in range(SEARCH_STEPS * 100 // max(len(apart), 100)):
        if sets.min() >= 0:
            best = min(best, used)
        else:
            point = int(np.where(sets < 0, blocked, -1).argmax())
            stack.append((point, used, np.flatnonzero(conflicts[: used + 1, point] == 0)[::-1].tolist()))
        while stack:
            point, before, options = stack[-1]
            if sets[point] >= 0:
                move(point, sets[point], -1)
            if options and max(before, options[-1] + 1) < best:
                used = max(before, options[-1] + 1)
                move(point, options.pop(), 1)
                break
            stack.pop()
        if not stack:
            return best
    raise WorkLimitError(
        f"A component of {len(apart):,} nodes needs between {len(packing):,} and {best:,} sets, and finding the exact "
        "number takes too long. len(cover(graph, rho)) is an upper bound, which serves in any mistake bound."
    )


def _packing(apart: Bools) -> list[int]:
    """Points of which no two fit in one set."""
    points, free = [], np.ones(len(apart), bool)
    reach = len(apart) - apart.sum(axis=1)
    while free.any():
        points.append(int(np.where(free, reach, len(apart) + 1).argmin()))
        reach -= (~apart[free & ~apart[points[-1]]]).sum(axis=0)
        free &= apart[points[-1]]
    return points


@kernel(allocates=False)
def _grow(distances: Floats, limit: float, reach: Ints, sets: Ints, farthest: Floats, fitting: Ints) -> float:
    n, count, widest = len(sets), 0, 0.0
    while True:
        member, size = -1, 0
        for point in range(n):
            if sets[point] < 0:
                fitting[size], farthest[point], size = point, 0.0, size + 1
                if member < 0 or reach[point] < reach[member]:
                    member = point
        if member < 0:
            return widest
        while member >= 0:
            sets[member], widest, row = count, max(widest, farthest[member]), distances[member]
            for point in range(n):
                reach[point] -= row[point] <= limit
            member, kept = -1, 0
            for slot in range(size):
                point = fitting[slot]
                farthest[point] = max(farthest[point], row[point])
                if sets[point] < 0 and farthest[point] <= limit:
                    fitting[kept], kept = point, kept + 1
                    if member < 0 or farthest[point] < farthest[member]:
                        member = point
            size = kept
        count += 1
