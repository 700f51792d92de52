"""A graph's edges by type and direction, each as a matrix that averages over those neighbours."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Offsets
from nodecast.graph.attributes import Relation
from nodecast.methods.auto.partitioned import Matrix, Partitioned, SparseRows

Reweight = Callable[[Array], Array]

MOST_TYPES = 8  # the largest; rarer types count only in the plain graph
_EVEN = 0.7  # weights whose effective number of neighbours is above this share of the actual are used only as given
_SAMPLE = 100_000  # entries


class Neighbours:
    """The neighbours along one type and direction of edge. `shares` are their weights over each node's total."""

    def __init__(self, name: str, shares: Partitioned[SparseRows], count: Offsets) -> None:
        self.name, self.shares, self.count, self.reverse = name, shares, count, self
        self.repeats: Array | None = None  # each node's rows of the edge list beyond one a neighbour, if any has some

    def average(self, values: Array) -> Array:
        return (self.shares @ np.ascontiguousarray(values, np.float32).reshape(len(values), -1)).reshape(values.shape)

    def means(self, matrix: Matrix) -> Matrix:
        """`average` for a matrix of features."""
        return self.shares.times(matrix)


class _Summary(NamedTuple):
    name: str
    directed: bool
    counted: bool  # some pair has several rows, and the weights are the counts of rows
    entries: int


@dataclass(frozen=True, eq=False)
class RelationRows:
    """Some nodes' edges of one type."""

    summary: _Summary
    outgoing: SparseRows
    incoming: SparseRows | None  # None where it is the transpose

    @classmethod
    def of(cls, relation: Relation, own: slice | None = None) -> RelationRows:
        """`relation` has all the edges of the nodes `own`, by default of all."""
        nodes, counted = range(len(relation.indptr) - 1), relation.counts is not None
        weights = relation.weights if relation.counts is None else relation.counts
        outgoing, incoming = SparseRows(nodes, relation.indptr, relation.indices, weights), None
        if own is not None:
            incoming = _transposed(outgoing).part(own) if relation.directed else None
            outgoing = outgoing.part(own)
        summary = _Summary(relation.name, relation.directed, counted, len(outgoing.indices))
        return cls(summary, outgoing, incoming if relation.directed else outgoing)


def neighbour_kinds(relations: Sequence[Partitioned[RelationRows]]) -> list[Neighbours]:
    summaries, kinds = [_summary(relation) for relation in relations], []
    for (name, directed, counted, entries), relation in sorted(
        zip(summaries, relations, strict=True), key=lambda pair: -pair[0].entries
    )[:MOST_TYPES]:
        if not entries:
            continue
        reweight = None if counted else _compression(relation.map(attrgetter("outgoing")), entries)
        sides = []
        for side in ("outgoing", "incoming")[: 1 + directed]:
            shares = relation.map(_shares, side, reweight)
            title = " ".join(filter(None, [side * directed, name, "edges"]))
            sides.append(Neighbours(title, shares, shares.per_node(attrgetter("counts"))))
            if counted:
                sides[-1].repeats = relation.per_node(_repeats, side)
        sides[0].reverse, sides[-1].reverse = sides[-1], sides[0]
        kinds += sides
    return kinds


def weightings(edges: Partitioned[SparseRows], counts: Offsets) -> Iterator[tuple[str, Reweight]]:
    """Other readings of weights so uneven that a few edges would hide the rest, as amounts of money do."""
    # Each of the first nodes has an effective number of neighbours, which is compared with the actual one.
    stop = max(int(np.searchsorted(np.cumsum(counts), _SAMPLE)), 1)
    if sum(edges.gather(_effective_neighbours, stop)) < _EVEN * counts[:stop].sum():
        yield "compressed", _compression(edges, int(counts.sum()))
        yield "ignored", np.ones_like


def _summary(relation: Partitioned[RelationRows]) -> _Summary:
    names, directed, counted, entries = zip(*relation.gather(attrgetter("summary")), strict=True)
    return _Summary(names[0], any(directed), any(counted), sum(entries))


def _shares(relation: RelationRows, side: str, reweight: Reweight | None) -> SparseRows:
    """Without `reweight`, an edge weighs its number of rows."""
    rows = getattr(relation, side) or _transposed(relation.outgoing)
    weights = rows.weights if relation.summary.counted else (reweight or np.ones_like)(rows.weights)
    counts = rows.counts
    totals = np.add.reduceat(weights, rows.indptr[:-1][counts > 0], dtype=float)
    return replace(rows, weights=(weights / np.repeat(totals, counts[counts > 0])).astype(np.float32))


def _repeats(relation: RelationRows, side: str) -> Array:
    rows = getattr(relation, side) or _transposed(relation.outgoing)
    extra = np.concatenate([[0], np.cumsum((rows.weights - 1) * relation.summary.counted, dtype=float)])
    return np.diff(extra[rows.indptr])


def _transposed(rows: SparseRows) -> SparseRows:
    from scipy.sparse import csr_array

    back = csr_array((rows.weights, rows.indices, rows.indptr), (len(rows.nodes),) * 2).T.tocsr()
    return SparseRows(rows.nodes, back.indptr.astype(np.int64), back.indices.astype(np.int32), back.data)


def _compression(edges: Partitioned[SparseRows], entries: int) -> Reweight:
    """Logarithmic above the lightest tenth of the weights."""
    sample = np.concatenate([*edges.gather(_sampled_weights, 1 + entries // _SAMPLE)])
    sample = sample if len(sample) else np.concatenate([*edges.gather(_sampled_weights, 1)])
    return partial(_compressed, np.quantile(sample, 0.1))


def _compressed(unit: float, weights: Array) -> Array:
    return np.logaddexp(0, np.log(weights) - np.log(unit)) + 1e-6


def _sampled_weights(rows: SparseRows, step: int) -> Array:
    return rows.take(np.flatnonzero(rows.node_numbers % step == 0))[2]


def _effective_neighbours(rows: SparseRows, stop: int) -> float:
    """Summed over the nodes before `stop`."""
    counts = np.diff(rows.indptr[: len(range(rows.nodes.start, stop, rows.nodes.step)) + 1])
    row = np.repeat(np.arange(len(counts)), counts)
    weights = rows.weights[: len(row)]
    squares = np.bincount(row, np.square(weights / np.bincount(row, weights)[row]))
    return float((1 / squares[squares > 0]).sum())
