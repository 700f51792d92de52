"""Two classes on graphs of width two, by series and parallel reduction, with full precision at any distance.

The labels act as one more node that is always of class 1, so a field is a coupling to it. Removing a node then
is a star-triangle transformation. Couplings here are beta times the weight, and fields are log-odds.

A number below `_SMALL` is stored as `_SMALL / (1 + ln(_SMALL / number))`, with its sign, and so never underflows.
"""

import math

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency
from nodecast.ising.fields import TIE, as_fields, log_expm1, softplus
from nodecast.ising.ordering import Plan

_SMALL = 1e-100
_LOG_SMALL = math.log(_SMALL)
_LOG_2 = math.log(2)
_CANCELLED = TIE / 10


def series_fields(graph: Adjacency, plan: Plan, beta: float, fields: Floats) -> Floats:
    """The whole fields, from the nodes' own, where no step of the plan has more than two neighbours."""
    n = graph.n_nodes
    own, couplings, whole = np.empty(n), np.zeros((n, 2)), np.zeros((n, 2, 3))
    _start(*graph.arrays, plan.order, plan.step(), plan.starts, plan.later, beta, fields, own, couplings)
    triangles, signed_log = np.zeros((n, 3)), np.empty((n, 2))
    _collect(plan.starts, plan.later, own, couplings, triangles)
    _distribute(plan.order, plan.starts, plan.later, own, couplings, triangles, whole, signed_log)
    odds, log = signed_log.T
    log = np.where(odds == 0, _LOG_SMALL, log)  # a tie gets some strength on both sides
    exponent = np.where(log <= _LOG_SMALL, np.floor(log / _LOG_2), 0)
    size = np.where(exponent < 0, np.exp(log - exponent * _LOG_2), np.abs(odds))
    return as_fields(np.stack([size * (odds <= 0), size * (odds >= 0)], axis=1), exponent)


@kernel(allocates=False)
def _start(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    order: Ints,
    step: Ints,
    starts: Offsets,
    later: Ints,
    beta: float,
    fields: Floats,
    own: Floats,
    couplings: Floats,
) -> None:
    """By step: each node's log-odds from its own field, and its coupling to either later neighbour."""
    for now in range(len(order)):
        node = order[now]
        odds = _add(fields[node, 1], -fields[node, 0])
        own[now] = _from_log(math.log(abs(odds)) + fields[node, 2] * _LOG_2, odds) if fields[node, 2] else odds
        for entry in range(indptr[node], indptr[node + 1]):
            if step[indices[entry]] > now:
                coupling = beta * weights[entry]
                side = int(later[starts[now]] != step[indices[entry]])
                couplings[now, side] = coupling if coupling > _SMALL else _from_log(math.log(coupling), 1.0)


@kernel(allocates=False)
def _collect(starts: Offsets, later: Ints, own: Floats, couplings: Floats, triangles: Floats) -> None:
    """`triangles` gets what each step adds to its neighbours' fields, and to the coupling between them."""
    for now in range(len(own)):
        count = starts[now + 1] - starts[now]
        for side in range(count):
            other = later[starts[now] + side]
            triangles[now, side] = _side(own[now], couplings[now, side], couplings[now, 1 - side])
            own[other] = _add(own[other], triangles[now, side])
        if count == 2:
            first = later[starts[now]]
            side = int(later[starts[first]] != later[starts[now] + 1])
            triangles[now, 2] = _side(couplings[now, 0], couplings[now, 1], own[now])
            couplings[first, side] = _add(couplings[first, side], triangles[now, 2])


@kernel(allocates=False)
def _distribute(
    order: Ints,
    starts: Offsets,
    later: Ints,
    own: Floats,
    couplings: Floats,
    triangles: Floats,
    whole: Floats,
    signed_log: Floats,
) -> None:
    """`whole` gets the whole graph reduced to a node and either later neighbour: their fields, and their coupling."""
    for now in range(len(own) - 1, -1, -1):
        count, odds = starts[now + 1] - starts[now], own[now]
        if count:
            first = later[starts[now]]
            near, far, between = signed_log[order[first], 0], 0.0, 0.0
            if count == 2:
                side = int(later[starts[first]] != later[starts[now] + 1])
                near, far, between = whole[first, side, 0], whole[first, side, 1], whole[first, side, 2]
            near, far = _add(near, -triangles[now, 0]), _add(far, -triangles[now, 1])
            between = _add(between, -triangles[now, 2])
            for side in range(count):  # remove the other neighbour
                across = couplings[now, 1 - side]
                whole[now, side, 0] = _add(own[now], _side(far, across, between))
                whole[now, side, 1] = _add(near, _side(far, between, across))
                whole[now, side, 2] = _add(couplings[now, side], _side(across, between, far))
                near, far = far, near
            odds = _add(whole[now, 0, 0], _side(whole[now, 0, 1], whole[now, 0, 2], 0.0))
        signed_log[order[now], 0], signed_log[order[now], 1] = odds, _log(odds)


@kernel(allocates=False)
def _side(one: float, other: float, third: float) -> float:
    """The side that joins two arms of a star in its triangle: ln(1 + 2 sinh a sinh b / (cosh(a - b) + cosh c)) / 2."""
    if one == 0 or other == 0:
        return 0.0
    a, b, c, sign = abs(one), abs(other), abs(third), math.copysign(1.0, one) * math.copysign(1.0, other)
    if min(a, b) > 1e-30 and max(a, b, c) < 70:
        grown_a, grown_b, grown_c = math.expm1(a), math.expm1(b), math.exp(c)
        ratio, sines = (1 + grown_a) / (1 + grown_b), grown_a * (grown_a + 2) * grown_b * (grown_b + 2)
        cosines = (1 + grown_a) * (1 + grown_b) * (ratio + 1 / ratio + grown_c + 1 / grown_c)
        return sign * math.log1p(sines / cosines) / 2
    gap = abs(a - b)
    gap, c = gap + softplus(-2 * gap), c + softplus(-2 * c)
    log = _log_twice_sinh(a) + _log_twice_sinh(b) - max(gap, c) - softplus(-abs(gap - c))
    return sign * softplus(log) / 2 if log > -100 else _from_log(log - _LOG_2, sign)


@kernel(allocates=False)
def _log_twice_sinh(size: float) -> float:
    return log_expm1(2 * size) - size if size > 1e-30 else _log(size) + _LOG_2


@kernel(allocates=False)
def _add(one: float, other: float) -> float:
    """The sum, or 0 if only rounding is left of it."""
    if abs(one) < abs(other):
        one, other = other, one
    if abs(one) > 1e-80 or other == 0:
        return one + other if abs(one + other) > _CANCELLED * abs(one) else 0.0
    log = _log(one)
    factor = 1 + math.copysign(math.exp(_log(other) - log), other) * math.copysign(1.0, one)
    return _from_log(log + math.log(factor), one) if factor > -_CANCELLED * log / 10 else 0.0


@kernel(allocates=False)
def _log(number: float) -> float:
    """The logarithm of a stored number's size."""
    return math.log(abs(number)) if abs(number) >= _SMALL else _LOG_SMALL + 1 - _SMALL / abs(number)


@kernel(allocates=False)
def _from_log(log: float, sign: float) -> float:
    return math.copysign(math.exp(log) if log >= _LOG_SMALL else _SMALL / (1 + _LOG_SMALL - log), sign)
