"""Marginals to any number of digits, for the small parts in which floating point cannot tell the classes apart."""

import decimal
from decimal import Decimal
from functools import cache

import numpy as np

from nodecast.core.arrays import Array, Bools
from nodecast.ising.clamp import Clamped
from nodecast.ising.ordering import Plan
from nodecast.ising.planning import schedule, within

MOST_WORK = 4e6  # table entries of a few dozen digits: two or three seconds
STRONGEST = 1e17  # beta times the total weight, beyond which even a decimal's exponent overflows
SPARE_DIGITS = 10  # those that rounding may spoil
_NODE_WORK = 100


def digits_context(digits: int) -> decimal.Context:
    return decimal.Context(prec=digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def decimal_marginals(model: Clamped, wanted: Bools, beta: float, digits: int, work: float) -> tuple[Bools, Array]:
    """The nodes of the parts that hold a wanted node, as far as `work` goes, and their probabilities as decimals."""
    part, length = model.graph.component, 1 + (digits / 150) ** 2
    node_work = _NODE_WORK * (length if model.graph.is_weighted else 1)  # each weight needs an exponential
    done = within(node_work * np.where(np.bincount(part, wanted), np.bincount(part), np.inf), work)[part]
    model = model.take(done)
    chosen = schedule(model.graph, model.n_classes, work / length)
    chosen = chosen.take(within(length * chosen.plan.cost + node_work * np.bincount(chosen.graph.component), work))
    done[done] = chosen.keep
    with decimal.localcontext(digits_context(digits)):
        return done, _marginals(model.take(chosen.keep), chosen.plan, Decimal(beta))


def _marginals(model: Clamped, plan: Plan, beta: Decimal) -> Array:
    """Variable elimination, in arrays with an axis for each node of a step, and without logarithms."""
    (indptr, indices, weights), classes, step = model.graph.arrays, model.n_classes, plan.step()

    @cache
    def bond(weight: float) -> Decimal:
        return (beta * Decimal(f"{weight:.15g}")).exp()  # so that 0.1 + 0.2 balances 0.3

    @cache
    def edge(weight: float) -> Array:
        return np.where(np.eye(classes, dtype=bool), np.array(bond(weight)), np.array(Decimal(1)))

    def shape(axes: list[int], used: list[int]) -> list[int]:
        return [classes if axis in used else 1 for axis in axes]

    later = [plan.later[start:stop].tolist() for start, stop in zip(plan.starts, plan.starts[1:], strict=False)]
    children: list[list[int]] = [[] for _ in later]
    tables: list[Array] = []
    messages: list[Array] = []
    for now, node in enumerate(plan.order.tolist()):
        axes = [now, *later[now]]
        table = np.array([bond(external) for external in model.external[node].tolist()]).reshape(shape(axes, [now]))
        for entry in range(indptr[node], indptr[node + 1]):
            if step[indices[entry]] > now:
                table = table * edge(weights[entry]).reshape(shape(axes, [now, step[indices[entry]]]))
        for child in children[now]:
            table = table * messages[child].reshape(shape(axes, later[child]))
        tables.append(table)
        messages.append(table.sum(axis=0, keepdims=True))
        if later[now]:
            children[later[now][0]].append(now)

    marginals = np.empty(model.external.shape, object)
    for now in reversed(range(len(later))):
        joint = tables.pop() * messages[now] if later[now] else tables.pop()
        own = joint.reshape(classes, -1).sum(axis=1)
        marginals[plan.order[now]] = own / own.sum()
        for child in children[now]:
            others = tuple(place for place, axis in enumerate([now, *later[now]]) if axis not in later[child])
            messages[child] = joint.sum(axis=others) / messages[child]
    return marginals
