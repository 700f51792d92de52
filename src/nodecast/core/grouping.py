"""Linear-time grouping of integers: a counting sort, and disjoint sets (union-find)."""

import numpy as np

from nodecast.core.arrays import Ints, Offsets
from nodecast.core.kernel import kernel


def group(keys: Ints, count: int) -> tuple[Offsets, Ints]:
    """`(starts, members)`: the positions that hold key k are `members[starts[k]:starts[k + 1]]`, in rising order."""
    starts, members = np.zeros(count + 2, np.int64), np.empty(len(keys), np.int32)
    _group(keys, starts, members)
    return starts[:-1], members


@kernel(allocates=False)
def _group(keys: Ints, starts: Offsets, members: Ints) -> None:
    for key in keys:
        starts[key + 2] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    for position in range(len(keys)):
        slot = starts[keys[position] + 1]
        starts[keys[position] + 1] = slot + 1
        members[slot] = position


def singletons(count: int) -> Ints:
    """Disjoint sets, as an array of parents. A set's root is its least member."""
    return np.arange(count, dtype=np.int32)


@kernel(allocates=False)
def find(sets: Ints, item: int) -> int:
    """The root of an item's set, with path halving."""
    while sets[item] != item:
        sets[item] = sets[sets[item]]
        item = sets[item]
    return item


@kernel(allocates=False)
def unite(sets: Ints, first: int, second: int) -> bool:
    """Merge two items' sets, and say whether they were apart."""
    first, second = find(sets, first), find(sets, second)
    if first == second:
        return False
    sets[max(first, second)] = min(first, second)
    return True


@kernel(allocates=False)
def unite_all(sets: Ints, first: Ints, second: Ints) -> None:
    for pair in range(len(first)):
        unite(sets, first[pair], second[pair])


@kernel(allocates=False)
def number_sets(sets: Ints) -> int:
    """Overwrite each parent with the number of its set, counted in order of least member. Returns the count."""
    count = 0
    for item in range(len(sets)):
        if sets[item] == item:
            sets[item] = count
            count += 1
        else:
            sets[item] = sets[sets[item]]
    return count
