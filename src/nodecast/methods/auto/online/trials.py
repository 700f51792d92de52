"""Predict and learn, compiled. A one-tree WTA learner runs beside the corrected fit, and bounds its mistakes."""

from typing import NamedTuple

from nodecast.base.decision import choose
from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.methods.auto.online.correction import Correction, Edges, add, correct, remove, smoothed
from nodecast.methods.auto.online.schedule import weight
from nodecast.trees.line_search import Lines, gaps, mark, vote

ALLOWANCE = 20  # the mistakes allowed beyond twice the tree's
OURS, TREES = range(2)


class Guard(NamedTuple):
    lines: Lines
    mistakes: Offsets  # ours at most, and the tree's at least


@kernel(allocates=False)
def is_on(mistakes: Offsets) -> bool:
    """Whether one more mistake of our own would break the guarantee."""
    return mistakes[OURS] >= 2 * mistakes[TREES] + ALLOWANCE


@kernel(allocates=False)
def answer(edges: Edges, state: Correction, guard: Guard, present: Ints, node: int, shift: Floats, row: Floats) -> None:
    """Fill `row` with a node's probabilities, and `shift` with its `smoothed` residuals.

    Where the guard is on, or the fit knows nothing, the tree gets half of the probability and the rest is even.
    """
    smoothed(edges, state, node, shift)
    if not correct(state, node, present, shift, row) or is_on(guard.mistakes):
        _vote(guard.lines, node, row)
        total, candidates = 1.0, 0
        for code in range(len(row)):
            total, candidates = total + row[code], candidates + (present[code] > 0)
        for code in range(len(row)):
            row[code] = (row[code] + 1 / candidates) / total if present[code] else 0.0


@kernel(allocates=False)
def answer_all(
    edges: Edges,
    state: Correction,
    guard: Guard,
    present: Ints,
    component: Ints,
    code: Ints,
    rows: Floats,
    shift: Floats,
    start: int,
    stop: int,
) -> None:
    for node in range(start, stop):
        if code[node] < 0:
            answer(edges, state, guard, present[component[node]], node, shift, rows[node])


@kernel(allocates=False)
def play(
    edges: Edges,
    state: Correction,
    guard: Guard,
    present: Ints,
    component: Ints,
    nodes: Ints,
    codes: Ints,
    predicted: Ints,
    classes: Ints,
    tie: float,
    labels: int,
    left: int,
    scratch: Floats,
) -> tuple[int, int]:
    """Predict and learn each node, until they count for `left` changes. Gives the numbers of trials and of changes.

    `component` has each trial's row of `present`, which counts the labels as they come.
    """
    shift, row, changes = scratch[0], scratch[1], 0
    for trial in range(len(nodes)):
        node, code = nodes[trial], codes[trial]
        own = present[component[trial]]
        answer(edges, state, guard, own, node, shift, row)
        predicted[trial] = choose(row, own, classes, tie)
        # A tie counts against us and for the tree, since a new class can change how it was broken.
        unsure = row[code] == 0
        for other in range(len(row)):
            unsure |= other != code and row[other] >= row[code] * (1 - 2 * tie)
        guard.mistakes[OURS] += unsure
        own[code] += 1
        changes += teach_tree(guard, node, code, labels + trial, row)
        if changes >= left:
            return trial + 1, changes
        add(edges, state, node, code, shift)
    return len(nodes), changes


@kernel(allocates=False)
def teach_tree(guard: Guard, node: int, code: int, labels: int, scratch: Floats) -> int:
    """Gives the changes that the label counts for."""
    lines = guard.lines
    _vote(lines, node, scratch)
    guard.mistakes[TREES] += scratch[code] == 0
    mark(lines.place, lines.code, lines.marks, lines.sums, lines.levels, node, code)
    left, right = gaps(lines, node)
    return weight(labels * left / len(lines.place), labels * right / len(lines.place))


@kernel(allocates=False)
def catch_up(edges: Edges, state: Correction, changes: Array, scratch: Floats) -> None:
    """Apply rows of a node, a code, and whether that label came or went."""
    for change in range(len(changes)):
        node, code = changes[change, 0], changes[change, 1]
        if changes[change, 2]:
            smoothed(edges, state, node, scratch)
            add(edges, state, node, code, scratch)
        else:
            remove(edges, state, node, code, scratch)


@kernel(allocates=False)
def _vote(lines: Lines, node: int, votes: Floats) -> None:
    for code in range(len(votes)):
        votes[code] = 0
    vote(lines.place, lines.code, lines.marks, lines.sums, lines.levels, node, votes)
