"""The nearest labelled place on a line: for all places at once, and online.

A line votes with two halves. Both go to the nearer label, or one to each side where the two are equally near.
Distances are only ever added up: a difference of prefix sums would lose short edges after a very long one.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, leading_zeros, prefetch, trailing_zeros
from nodecast.trees.shortest_paths import SAME_DISTANCE


def line_ballots(nodes: Ints, lengths: Floats, code: Ints) -> Ints:
    """Each node's two half votes, or -1 where its component has no label."""
    ballots = np.empty((len(nodes), 2), np.int32)
    _sweep(nodes, lengths, code[nodes], np.empty(len(nodes), np.int32), np.empty(len(nodes)), ballots)
    return ballots


@kernel(allocates=False)
def _halves(left: int, left_distance: float, right: int, right_distance: float) -> tuple[int, int]:
    if min(left_distance, right_distance) == np.inf:
        return -1, -1
    first = left if left_distance <= right_distance * (1 + SAME_DISTANCE) else right
    second = right if right_distance <= left_distance * (1 + SAME_DISTANCE) else left
    return first, second


@kernel(allocates=False)
def _sweep(nodes: Ints, lengths: Floats, code: Ints, left: Ints, left_distance: Floats, ballots: Ints) -> None:
    nearest, distance = -1, np.inf
    for place in range(len(nodes)):
        distance += lengths[place]
        if code[place] >= 0:
            nearest, distance = code[place], 0.0
        left[place], left_distance[place] = nearest, distance
    nearest, distance = -1, np.inf
    for place in range(len(nodes) - 1, -1, -1):
        if code[place] >= 0:
            nearest, distance = code[place], 0.0
        node = nodes[place]
        ballots[node, 0], ballots[node, 1] = _halves(left[place], left_distance[place], nearest, distance)
        distance += lengths[place]


class Lines(NamedTuple):
    """Lines over the same nodes, each under a tree of fan-out 64 that marks its labels and sums its lengths.

    The tree has at most six levels, so every operation takes constant time; its space is 1/63 more than the line's.
    """

    place: Ints  # [node, line]
    code: Ints  # [line, place]; read only where marked
    marks: Array  # [line, word]: a bit for each entry of `sums`, set if it covers a label
    sums: Floats  # [line, entry]: the levels one after another, each padded to a multiple of 64
    levels: Offsets  # where each level starts in `sums`


def stack_lines(lines: Sequence[tuple[Ints, Floats]]) -> Lines:
    """From each line's nodes and lengths, with no labels yet."""
    n = len(lines[0][0])
    sizes = [max(-(-n // 64), 1) * 64]
    while sizes[-1] > 64:
        sizes.append(-(-sizes[-1] // 64**2) * 64)
    levels = np.cumsum([0, *sizes])
    place, sums = np.empty((len(lines), n), np.int32), np.zeros((len(lines), levels[-1]))
    for line, (nodes, lengths) in enumerate(lines):
        place[line, nodes], sums[line, :n] = np.arange(n, dtype=np.int32), lengths
        for start, stop in pairwise(levels[:-1]):
            sums[line, stop : stop + (stop - start) // 64] = sums[line, start:stop].reshape(-1, 64).sum(axis=1)
    marks = np.zeros((len(lines), levels[-1] // 64), np.uint64)
    return Lines(np.ascontiguousarray(place.T), np.full((len(lines), n), -1, np.int32), marks, sums, levels[:-1])


@kernel(allocates=False)
def mark(place: Ints, code: Ints, marks: Array, sums: Floats, levels: Offsets, node: int, label: int) -> None:
    """Label a node on every line, or unlabel it with -1."""
    for line in range(len(code)):
        index = np.int64(place[node, line])
        code[line, index] = label
        for start in levels:
            word, bit = (start + index) >> 6, np.uint64(1) << np.uint64(index & 63)
            others = marks[line, word] & ~bit
            marks[line, word] = others | bit if label >= 0 else others
            if others:
                break
            index >>= 6


@kernel(allocates=False)
def mark_all(place: Ints, code: Ints, marks: Array, sums: Floats, levels: Offsets, nodes: Ints, codes: Ints) -> None:
    for trial in range(len(nodes)):
        mark(place, code, marks, sums, levels, nodes[trial], codes[trial])


@kernel(allocates=False)
def fetch(place: Ints, code: Ints, sums: Floats, node: int) -> None:
    """Start loading what a trial on `node` reads, for all lines at once."""
    for line in range(len(code)):
        prefetch(code, line * code.shape[1] + place[node, line])
        prefetch(sums, line * sums.shape[1] + place[node, line])


@kernel(allocates=False)
def vote(place: Ints, code: Ints, marks: Array, sums: Floats, levels: Offsets, node: int, votes: Floats) -> None:
    """Add every line's vote on an unlabelled node to `votes`."""
    fetch(place, code, sums, node)
    for line in range(len(code)):
        here = place[node, line]
        left, left_distance = _neighbour(marks[line], sums[line], levels, here, False)
        right, right_distance = _neighbour(marks[line], sums[line], levels, here, True)
        left_distance, right_distance = left_distance + sums[line, here], right_distance + sums[line, right]
        for half in _halves(left, left_distance, right, right_distance):
            if half >= 0:
                votes[code[line, half]] += 0.5


@kernel(allocates=False)
def gaps(lines: Lines, node: int) -> tuple[int, int]:
    """The places on the first line from a node to the next label or end, on its left and on its right."""
    here = lines.place[node, 0]
    left = _neighbour(lines.marks[0], lines.sums[0], lines.levels, here, False)[0]
    right = _neighbour(lines.marks[0], lines.sums[0], lines.levels, here, True)[0]
    return here - left, (right or len(lines.place)) - here


@kernel(allocates=False, fastmath=True)
def _neighbour(marks: Array, sums: Floats, levels: Offsets, index: int, rightwards: bool) -> tuple[int, float]:
    """The next marked place to one side, and the sum of the lengths strictly between; or 0 and inf."""
    level, total, bit, climbing = 0, 0.0, index & 63, True
    block = index >> 6
    while True:
        start = levels[level] + (block << 6)
        word = marks[start >> 6]
        if climbing:
            word &= ~np.uint64(1) << np.uint64(bit) if rightwards else (np.uint64(1) << np.uint64(bit)) - np.uint64(1)
        zeros = int(np.int64(trailing_zeros(word) if rightwards else leading_zeros(word)))
        found = zeros if rightwards else 63 - zeros  # without a mark, just past the end of the block
        for entry in range(np.uint64(start + min(bit, found) + 1), np.uint64(start + max(bit, found))):
            total += sums[entry]
        if word:
            if level == 0:
                return (block << 6) + found, total
            level, block, bit, climbing = level - 1, (block << 6) + found, -1 if rightwards else 64, False
        elif level + 1 < len(levels):
            level, block, bit = level + 1, block >> 6, block & 63
        else:
            return 0, np.inf
