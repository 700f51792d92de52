"""From any method's scores to labels and probabilities: the rules that hold for all of them.

A node gets a class that was given in its component, or none. Ties go to the first class. Where there is no evidence
the nearest label decides. Given labels stay.
"""

import numpy as np

from nodecast.base.method import Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.kernel import kernel
from nodecast.core.threads import over_range
from nodecast.trees.shortest_paths import mark_nearest, shortest_paths

UNREACHABLE, NO_EVIDENCE = -1, -2


def decide(task: Task, fit: Fit) -> Ints:
    """Every node's code, or `UNREACHABLE`."""
    codes = best_classes(task, fit)
    undecided = codes == NO_EVIDENCE
    if undecided.any():
        codes[undecided] = shortest_paths(task.graph, task.nodes, task.codes).tag[undecided]
    return codes


def best_classes(task: Task, fit: Fit) -> Ints:
    """As `decide`, but with `NO_EVIDENCE` left standing."""
    codes, classes = task.code.copy(), np.arange(task.n_classes, dtype=np.int32)
    arguments = fit.scores, task.present, task.component, classes, fit.tie, codes
    over_range(lambda start, stop: _decide_rows(*arguments, start, stop), len(codes), task.n_classes)
    return codes


def probabilities(task: Task, fit: Fit, codes: Ints) -> Floats:
    """A row for each node that sums to 1, or is zero where no label reaches."""
    if fit.probabilities is None:
        rows = np.empty((len(codes), task.n_classes))
        arguments = fit.scores, task.present, task.component, codes, rows
        over_range(lambda start, stop: _share_rows(*arguments, start, stop), len(codes), task.n_classes)
    else:
        rows = fit.probabilities.astype(np.float64)
        rows[codes == UNREACHABLE] = 0
    rows[task.nodes] = 0
    rows[task.nodes, task.codes] = 1
    return rows


def decide_online(online: Online, node: int) -> int:
    """`decide` for one node of a learner."""
    revealed = online.revealed
    if (code := revealed.code[node]) >= 0:
        return int(code)
    present = revealed.present[revealed.component[node]]
    if (code := _sole_class(present)) != NO_EVIDENCE:
        return int(code)
    code = choose(online.scores(node), present, revealed.classes, online.tie)
    return choose(nearest_scores(revealed, node), present, revealed.classes, 0.0) if code == NO_EVIDENCE else code


def online_probabilities(online: Online, node: int, code: int) -> Floats:
    """`probabilities` for one node of a learner, by code, where `decide_online` gave `code`."""
    revealed = online.revealed
    row = np.zeros(revealed.n_codes)
    if revealed.code[node] >= 0:
        row[code] = 1
    elif code != UNREACHABLE:
        if (own := online.probabilities(node)) is not None:
            return own
        _share(online.scores(node), revealed.present[revealed.component[node]], code, row)
    return row


def nearest_scores(revealed: Revealed, node: int) -> Floats:
    """1 for the class of the nearest label, and of any that is as near."""
    marks = np.zeros(revealed.n_codes)
    mark_nearest(*revealed.graph.arrays, revealed.graph.weight_range[1], revealed.code, node, marks)
    return marks


@kernel(allocates=False)
def choose(scores: Array, present: Array, classes: Ints, tie: float) -> int:
    """The first of `classes` that is present and whose score ties with the best."""
    best, scale, candidates = -np.inf, 0.0, 0
    for code in classes:
        if present[code]:
            best, scale, candidates = max(best, scores[code]), max(scale, abs(scores[code])), candidates + 1
    if candidates > 1 and scale == 0:
        return NO_EVIDENCE
    for code in classes:
        if present[code] and scores[code] >= best - tie * scale:
            return code
    return NO_EVIDENCE if candidates else UNREACHABLE


@kernel(allocates=False)
def _sole_class(present: Ints) -> int:
    """The answer where a component holds fewer than two classes, which needs no method."""
    sole = UNREACHABLE
    for code in range(len(present)):
        if present[code]:
            if sole != UNREACHABLE:
                return NO_EVIDENCE
            sole = code
    return sole


@kernel(allocates=False)
def _decide_rows(
    scores: Array, present: Ints, component: Ints, classes: Ints, tie: float, codes: Ints, start: int, stop: int
) -> None:
    for node in range(start, stop):
        if codes[node] < 0:
            codes[node] = choose(scores[node], present[component[node]], classes, tie)


@kernel(allocates=False)
def _share(scores: Array, present: Ints, chosen: int, row: Floats) -> None:
    total, candidates = 0.0, 0
    for code in range(len(row)):
        row[code] = max(scores[code], 0.0) if present[code] else 0.0
        total, candidates = total + row[code], candidates + (present[code] > 0)
    for code in range(len(row)):
        if total > 0:
            row[code] /= total
        elif present[code]:  # without evidence, half goes to the chosen class and half is shared
            row[code] = 0.5 / candidates + 0.5 * (code == chosen)


@kernel(allocates=False)
def _share_rows(
    scores: Array, present: Ints, component: Ints, codes: Ints, rows: Floats, start: int, stop: int
) -> None:
    for node in range(start, stop):
        _share(scores[node], present[component[node]], codes[node], rows[node])
