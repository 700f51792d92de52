"""Train-test splits of the known labels: at random, stratified, by time, or by group."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from nodecast.base.folds import stratum_ranks
from nodecast.core.arguments import listed
from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.graph.labels import Labels

SHARES = (0.01, 0.1, 0.5, 0.8)
BLOCKED_SHARES = (0.5, 0.8)  # by time or group, which are too coarse for small shares


@dataclass(frozen=True)
class Split:
    name: str
    kind: str  # share, per_class, time, group or split
    divide: Callable[[Array], tuple[Array, Array]]  # from the truth's rows, shuffled, to the given and the tested
    share: float | None = None


def checked_shares(shares: Any) -> list[float]:
    for share in (shares := listed(shares)):
        if not isinstance(share, Real) or not 0 < float(share) < 1:
            raise InputError(f"A share of the labels lies between 0 and 1, such as 0.05 for 5%, not {share!r}.")
    return sorted(set(map(float, shares)))


def default_shares(total: int, fewest: int) -> list[float]:
    """Those of `SHARES` that give the `fewest` labels that are of use, and leave one to test."""
    return [share for share in SHARES if fewest <= round(share * total) < total] or [0.5]


def at_random(total: int, share: float) -> Split:
    count = round(share * total)
    if not 0 < count < total:
        outcome = "leaves none to test" if count else "gives none"
        raise InputError(f"The share {share:g} of {total:,} labels {outcome}. Choose one nearer to a half.")
    return Split(f"{100 * share:g}% given", "share", lambda rows: (rows[:count], rows[count:]), share)


def stratified(labels: Labels, counts: Any) -> list[Split]:
    """So many labels of each class, for each of `counts`."""
    counts = sorted({whole_number("per_class", count, 1) for count in listed(counts)})
    if counts and counts[-1] >= (largest := np.bincount(labels.codes).max()):
        raise InputError(f"{counts[-1]:,} labels a class leave none to test: the largest class has {largest:,}.")
    return [Split(f"{n:,} per class", "per_class", partial(_first_of_each, labels.codes, n)) for n in counts]


def earliest(times: Array, share: float) -> Split:
    """The earliest labels are given, and the later ones tested. Those of one time stay together."""
    moments, rank = np.unique(times, return_inverse=True)
    if len(moments) < 2:
        raise InputError("All labels have the same time, so they cannot be split by it.")
    given, tested = _cut(rank, share, np.arange(len(times)))
    return Split(f"earliest {100 * share:g}% given", "time", lambda _: (given, tested), share)


def up_to(times: Array, limit: Any, text: str) -> Split:
    """The labels up to and including the time `limit`, which the user wrote as `text`, are given."""
    given, tested = np.flatnonzero(times <= limit), np.flatnonzero(times > limit)
    if not len(given) or not len(tested):
        side = "after" if len(given) else "up to"
        raise InputError(f"No label has a time {side} {text}. Choose one between the earliest and the latest.")
    return Split(f"until {text}", "time", lambda _: (given, tested))


def by_group(groups: Ints, share: float) -> Split:
    """Whole groups, drawn at random, are given; so no group that is tested has a given label."""
    if not np.ptp(groups):
        raise InputError("All labels are in one group, so they cannot be split by it.")

    def divide(rows: Array) -> tuple[Array, Array]:
        _, group = np.unique(groups, return_inverse=True)
        return _cut(np.random.default_rng(rows[:16]).permutation(group.max() + 1)[group], share, rows)

    return Split(f"{100 * share:g}% given, by group", "group", divide, share)


def _cut(rank: Array, share: float, rows: Array) -> tuple[Array, Array]:
    """Between two ranks, as near as may be to `share` of the rows."""
    last = abs(np.bincount(rank).cumsum()[:-1] - share * len(rank)).argmin()
    return rows[rank[rows] <= last], rows[rank[rows] > last]


def _first_of_each(codes: Ints, count: int, rows: Array) -> tuple[Array, Array]:
    given = stratum_ranks(codes[rows]) < count
    return rows[given], rows[~given]
