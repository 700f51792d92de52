"""Variable elimination: ln Z in one pass over a plan, and every marginal in a second.

Each step has a table over its node, the highest digit of an index, and the node's later neighbours. Summing the node
out leaves a message for the step of the first of those neighbours, its parent. Where entries could leave the range of
floats, all are kept as logarithms, which is several times slower.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.grouping import group
from nodecast.core.kernel import kernel
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Adjacency
from nodecast.ising.ordering import WIDEST, Plan

_CHUNK = 1 << 22  # entries between looks at Ctrl-C and the progress bar
_RUN = 1 << 9  # entries whose places in a message are listed at once
_RANGE = 650.0  # e to this, times the entries of a table, is a float
_NEGLIGIBLE = -40.0  # e to this vanishes beside 1


class _Model(NamedTuple):
    indptr: Offsets
    indices: Ints
    rise: Floats
    fall: Floats
    fields: Floats
    order: Ints
    step: Ints
    logs: bool


class _Tree(NamedTuple):
    starts: Offsets
    later: Ints
    child_starts: Offsets  # where each step's children start in `children`
    children: Ints
    offsets: Offsets  # where each step's message starts in `messages`
    messages: Floats


class _Scratch(NamedTuple):
    table: Floats
    sums: Floats
    costs: Floats  # for each step, the rise and fall of its edge to the node at hand
    strides: Offsets
    places: Offsets


class VariableElimination:
    """A labelling's log-weight is the sum of its nodes' `fields`, less a cost for each edge whose ends differ.

    That is `rise` at the stored entry that leads from the lower class to the higher, and `fall` at the opposite one.
    """

    def __init__(self, graph: Adjacency, plan: Plan, fields: Floats, rise: Floats, fall: Floats) -> None:
        n, n_classes = fields.shape
        sizes = n_classes ** np.diff(plan.starts)
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        parent = np.full(n, n, np.int32)
        parent[sizes > 1] = plan.later[plan.starts[:-1][sizes > 1]]
        # No two entries of a table differ by more than changing the classes of all its nodes can make them.
        peaks, edges = fields.max(axis=1), np.maximum(np.abs(rise), np.abs(fall))
        spread = (peaks - fields.min(axis=1) + np.bincount(graph.rows(), edges, n))[plan.order]
        beside = np.bincount(np.repeat(np.arange(n), np.diff(plan.starts)), spread[plan.later[: plan.starts[-1]]], n)
        logs = bool((spread + beside).max(initial=0) > _RANGE)
        self._model = _Model(
            graph.indptr, graph.indices, rise, fall, fields - peaks[:, None], plan.order, plan.step(), logs
        )
        self._tree = _Tree(plan.starts, plan.later, *group(parent, n + 1), offsets, np.empty(offsets[-1]))
        most, places = int(sizes.max(initial=1)), np.empty(max(_RUN, n_classes), np.int64)
        strides = np.empty(WIDEST + 1, np.int64)
        self._scratch = _Scratch(np.empty(most * n_classes), np.empty(most), np.zeros((n, 2)), strides, places)
        self._bounds = [0, *np.searchsorted(offsets, np.arange(_CHUNK, offsets[-1], _CHUNK)).tolist(), n]
        shifts = np.empty(n)
        with progress("Eliminating nodes", offsets[-1]) as advance:
            for start, stop in pairwise(self._bounds):
                _collect(self._model, self._tree, self._scratch, shifts, start, stop)
                advance(offsets[stop] - offsets[start])
        self.log_partition = float((shifts + peaks[plan.order]).sum())

    def log_marginals(self) -> Floats:
        """A row for each node, whose least entry is 0. This uses the messages up, so it can be asked for once."""
        marginals, offsets = np.empty_like(self._model.fields), self._tree.offsets
        with progress("Finding marginals", offsets[-1]) as advance:
            for start, stop in reversed(list(pairwise(self._bounds))):
                _distribute(self._model, self._tree, self._scratch, marginals, start, stop)
                advance(offsets[stop] - offsets[start])
        return marginals - marginals.min(axis=1, keepdims=True)


@kernel(allocates=False)
def _collect(model: _Model, tree: _Tree, scratch: _Scratch, shifts: Floats, start: int, stop: int) -> None:
    classes, logs, table = model.fields.shape[1], model.logs, scratch.table
    for now in range(start, stop):
        _fill(model, tree, scratch, now)
        message = tree.messages[tree.offsets[now] : tree.offsets[now + 1]]
        for index in range(len(message)):
            message[index] = table[index]
        for code in range(1, classes):
            block = table[code * len(message) :]
            for index in range(len(message)):
                message[index] = _plus(message[index], block[index], logs)
        shifts[now] = _rescale(message, logs)


@kernel(allocates=False)
def _distribute(model: _Model, tree: _Tree, scratch: _Scratch, marginals: Floats, start: int, stop: int) -> None:
    """Each message is overwritten by the one that comes back along its way."""
    classes, logs, table, sums = model.fields.shape[1], model.logs, scratch.table, scratch.sums
    for now in range(stop - 1, start - 1, -1):
        _fill(model, tree, scratch, now)
        message = tree.messages[tree.offsets[now] : tree.offsets[now + 1]]
        size = len(message) * classes
        for code in range(classes):
            block = table[code * len(message) :]
            for index in range(len(message)):
                block[index] = sums[index] = _times(block[index], message[index], logs)
            total = _pairwise_sum(sums[: len(message)], logs)
            marginals[model.order[now], code] = total if logs else math.log(total)
        for child in tree.children[tree.child_starts[now] : tree.child_starts[now + 1]]:
            message = tree.messages[tree.offsets[child] : tree.offsets[child + 1]]
            run, whole = _align(tree, scratch, classes, now, child), len(message) == size
            for index in range(0 if whole else len(message)):
                sums[index] = -np.inf if logs else 0.0
            for first in range(0, 0 if whole else size, run):
                block, target = table[first:], sums[_place(scratch.strides, classes, first) :]
                for index in range(run):
                    place = scratch.places[index]
                    target[place] = _plus(target[place], block[index], logs)
            # The table holds the message once, so taking it out of each entry takes it out of their sum.
            joint = table if whole else sums
            for index in range(len(message)):
                message[index] = joint[index] - message[index] if logs else joint[index] / message[index]
            _rescale(message, logs)


@kernel(allocates=False)
def _fill(model: _Model, tree: _Tree, scratch: _Scratch, now: int) -> None:
    """A step's table: its node's field, the edges to its later neighbours, and its children's messages."""
    node, classes, logs = model.order[now], model.fields.shape[1], model.logs
    later, costs = tree.later[tree.starts[now] : tree.starts[now + 1]], scratch.costs
    for other in later:
        costs[other, 0] = costs[other, 1] = 0.0
    for entry in range(model.indptr[node], model.indptr[node + 1]):
        other = model.step[model.indices[entry]]
        costs[other, 0], costs[other, 1] = model.rise[entry], model.fall[entry]
    each = tree.offsets[now + 1] - tree.offsets[now]
    for code in range(classes):
        block, size = scratch.table[code * each :], 1
        block[0] = _entry(model.fields[node, code], logs)
        for digit in range(len(later) - 1, -1, -1):
            rise, fall = _entry(-costs[later[digit], 0], logs), _entry(-costs[later[digit], 1], logs)
            for theirs in range(classes - 1, -1, -1):
                factor, target = (
                    rise if code < theirs else fall if code > theirs else 1.0 - logs,
                    block[theirs * size :],
                )
                for index in range(size):
                    target[index] = _times(block[index], factor, logs)
            size *= classes
    for child in tree.children[tree.child_starts[now] : tree.child_starts[now + 1]]:
        run = _align(tree, scratch, classes, now, child)
        for first in range(0, each * classes, run):
            block = scratch.table[first:]
            message = tree.messages[tree.offsets[child] + _place(scratch.strides, classes, first) :]
            if scratch.places[run - 1] == run - 1:  # no digit is skipped
                for index in range(run):
                    block[index] = _times(block[index], message[index], logs)
            else:
                for index in range(run):
                    block[index] = _times(block[index], message[scratch.places[index]], logs)


@kernel(allocates=False)
def _align(tree: _Tree, scratch: _Scratch, classes: int, now: int, child: int) -> int:
    """Find each digit's stride in a child's message, and the places there of a table's first entries: this many."""
    strides, places = scratch.strides, scratch.places
    width, theirs, stride, run = tree.starts[now + 1] - tree.starts[now], tree.starts[child + 1] - 1, 1, 1
    places[0] = 0
    for digit in range(width + 1):
        other = tree.later[tree.starts[now + 1] - 1 - digit] if digit < width else now
        strides[digit] = 0
        if tree.later[theirs] == other:
            strides[digit], stride, theirs = stride, stride * classes, theirs - 1
        if run * classes <= len(places):
            for index in range(run, run * classes):
                places[index] = places[index - run] + strides[digit]
            run *= classes
    return run


@kernel(allocates=False)
def _place(strides: Offsets, classes: int, index: int) -> int:
    place = digit = 0
    while index:
        place, index, digit = place + index % classes * strides[digit], index // classes, digit + 1
    return place


@kernel(allocates=False)
def _entry(log: float, logs: bool) -> float:
    return log if logs else math.exp(log)


@kernel(allocates=False)
def _times(one: float, other: float, logs: bool) -> float:
    return one + other if logs else one * other


@kernel(allocates=False)
def _plus(one: float, other: float, logs: bool) -> float:
    if not logs:
        return one + other
    gap = -abs(one - other)
    return max(one, other) + (math.log(1 + math.exp(gap)) if gap > _NEGLIGIBLE else 0.0)


@kernel(allocates=False)
def _pairwise_sum(values: Floats, logs: bool) -> float:
    """The sum, by halves so that ties survive millions of terms. The values are overwritten."""
    count = len(values)
    while count > 1:
        upper = values[(count + 1) // 2 : count]
        for index in range(len(upper)):
            values[index] = _plus(values[index], upper[index], logs)
        count -= len(upper)
    return values[0]


@kernel(allocates=False)
def _rescale(message: Floats, logs: bool) -> float:
    """Divide a message by one of its entries, whose logarithm is returned. In logarithms that is the largest."""
    pivot = message[0]
    for index in range(len(message) if logs else 0):
        pivot = max(pivot, message[index])
    inverse = -pivot if logs else 1 / pivot
    for index in range(len(message)):
        message[index] = _times(message[index], inverse, logs)
    return pivot if logs else math.log(pivot)
