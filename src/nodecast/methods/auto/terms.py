"""A term is one piece of evidence: a score for every node, run and class, computed only where it is asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from nodecast.core.arrays import Array

Rows = slice | Array
Term = Callable[[Rows], Array]  # its scores at some nodes, broadcastable to [node, run, class]
Terms = dict[str, Term]


@dataclass(frozen=True, eq=False)
class Outer:
    """A table [run, class], times a number for each node unless it is the same at all."""

    table: Array
    factors: Array | None = None

    def __call__(self, rows: Rows) -> Array:
        return self.table if self.factors is None else per_node(self.factors[rows]) * self.table


@dataclass(frozen=True, eq=False)
class Scaled:
    """A term that makes a new array at each call, times a number, plus a table [run, class]."""

    term: Term
    factor: float = 1
    table: Array | float = 0

    def __call__(self, rows: Rows) -> Array:
        return np.float32(self.factor) * self.term(rows) + self.table


def weighted_sum(pairs: Iterable[tuple[Term, float]], shape: tuple[int, int, int]) -> Term:
    """In few passes, since broadcasting along so short an axis is slow: one matrix product gives all `Outer` terms."""
    tables, factors, others = [np.zeros(shape[1:], np.float32)], [np.broadcast_to(np.float32(1), shape[0])], []
    for term, weight in pairs:
        if isinstance(term, Outer) and term.factors is not None:
            tables.append(weight * term.table)
            factors.append(term.factors)
        elif isinstance(term, Outer | Scaled):
            tables[0] += weight * term.table
        if weight and not isinstance(term, Outer):
            others.append((term, weight))
    if len(tables) == 1:  # BLAS is slow with a single column
        tables, factors = [tables[0], 0 * tables[0]], factors * 2
    table = np.array(tables, np.float32).reshape(len(tables), -1)

    def total(rows: Rows) -> Array:
        scores = (np.array([own[rows] for own in factors], np.float32).T @ table).reshape(-1, *shape[1:])
        for term, weight in others:
            if isinstance(term, Scaled):
                scores += np.multiply(values := term.term(rows), np.float32(weight * term.factor), out=values)
            else:
                scores += np.float32(weight) * term(rows)
        return scores

    return total


def stored(values: Array) -> Term:
    """`take` is several times quicker than an index array."""
    return lambda rows: values[rows] if isinstance(rows, slice) else values.take(rows, axis=0)


def per_node(values: Array) -> Array:
    return values[:, None, None]
