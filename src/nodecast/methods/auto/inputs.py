"""All that `auto` derives from a graph before any label. Each part is computed when first needed, and once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.kernel import kernel
from nodecast.core.simd import aligned_empty
from nodecast.core.threads import over_range, together
from nodecast.diffusion.operator import LocalOperator, Operator, ReorderedOperator
from nodecast.diffusion.reordering import better_order
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes, FeatureMatrix, Points
from nodecast.methods.auto.partitioned import Local, Partitioned, SparseRows
from nodecast.methods.auto.relations import Neighbours, RelationRows, Reweight, neighbour_kinds, weightings
from nodecast.methods.auto.scaling import ScaledFeatures
from nodecast.methods.auto.structure import MOST_NODES, Structure

_SAMPLE, _SIGNIFICANT = 10_000, 3.5  # nodes, and standard errors
_RESTART = np.float32(0.15)  # of the walk that smooths the features
_SMOOTHING_STEPS = 2, 10  # the fewest and the most
_SMOOTHING_WORK = 2e9, 2e8  # entries times columns times steps, on a small graph and on a large one


class PlainGraph(Protocol):
    """The undirected edges, here or on a cluster."""

    @property
    def operator(self) -> Operator: ...

    @property
    def place(self) -> Ints | None:
        """Where the operator has its own order of the nodes, the graph's node i is its `place[i]`."""

    @property
    def weights(self) -> Partitioned[SparseRows]:
        """In the graph's order."""

    @property
    def shares(self) -> Partitioned[SparseRows]:
        """The operator's matrix."""

    def reweighted(self, reweight: Reweight) -> PlainGraph: ...


class _LocalGraph:
    def __init__(self, graph: Adjacency, order: Ints | None) -> None:
        self.adjacency, self._order, nodes = graph, order, range(graph.n_nodes)
        self.operator = LocalOperator(graph) if order is None else ReorderedOperator(graph, order)
        self.place = self.operator.place if isinstance(self.operator, ReorderedOperator) else None
        self.weights = Local(SparseRows(nodes, *graph.arrays))
        self.shares = Local(SparseRows(nodes, *self.operator.matrix))

    def reweighted(self, reweight: Reweight) -> _LocalGraph:
        return _LocalGraph(self.adjacency.reweighted(reweight(self.adjacency.weights)), self._order)


@dataclass(frozen=True)
class PartitionedAttributes:
    """`Attributes`, here or on a cluster."""

    relations: Sequence[Partitioned[RelationRows]] = ()
    features: Partitioned[FeatureMatrix] | None = None
    points: Points | None = None

    def __bool__(self) -> bool:
        return bool(self.relations) or self.features is not None


class Inputs:
    """Arrays here are in the operator's order of the nodes."""

    def __init__(self, graph: PlainGraph, attributes: PartitionedAttributes) -> None:
        self.structure, self.attributes, self._graph = Structure(graph.operator, graph.place), attributes, graph

    @classmethod
    def of(cls, graph: Adjacency, attributes: Attributes, reorder: bool = True) -> Inputs:
        relations = [Local(RelationRows.of(relation)) for relation in attributes.relations]
        features = None if attributes.features is None else Local(attributes.features)
        here = PartitionedAttributes(relations, features, attributes.points)
        order = None
        if reorder and not attributes:
            order = together(partial(better_order, graph), lambda: graph.component, entries=len(graph.indices))[0]
        return cls(_LocalGraph(graph, order), here)

    @property
    def adjacency(self) -> Adjacency | None:
        """The edges, where they are in this process and in the operator's order."""
        return self._graph.adjacency if isinstance(self._graph, _LocalGraph) and self._graph.place is None else None

    def on(self, graph: Adjacency) -> Inputs:
        """The same attributes on other edges."""
        return Inputs(_LocalGraph(graph, None), self.attributes)

    @cached_property
    def reweighted(self) -> dict[str, Inputs]:
        """The same with other readings of the weights, where those are very uneven."""
        counts, place = self.structure.operator.neighbours, self.structure.place
        if np.array_equal(counts, self.structure.operator.degree):  # as without weights
            return {}
        others = weightings(self._graph.weights, counts if place is None else counts[place])
        return {name: Inputs(self._graph.reweighted(reweight), self.attributes) for name, reweight in others}

    @cached_property
    def kinds(self) -> list[Neighbours]:
        """The neighbours by type and direction."""
        return neighbour_kinds(self.attributes.relations)

    @cached_property
    def plain(self) -> Neighbours:
        """All the neighbours as one kind."""
        return Neighbours("edges", self._graph.shares, self.structure.operator.neighbours)

    @property
    def neighbours(self) -> list[Neighbours]:
        """Each kind, or else the one."""
        return self.kinds or [self.plain]

    @property
    def average(self) -> Callable[[Array], Array]:
        """The mean over all neighbours."""
        return self.plain.average

    @cached_property
    def features(self) -> ScaledFeatures | None:
        return None if self.attributes.features is None else ScaledFeatures.of(self.attributes.features)

    @cached_property
    def smoothed(self) -> Partitioned[Array]:
        """The dense features, averaged by personalised PageRank (Gasteiger et al. 2019), in rows of length 1."""
        assert self.features is not None
        dense = self.features.dense
        work = _SMOOTHING_WORK[self.structure.n_nodes > MOST_NODES]
        steps = int(np.clip(work / (1 + self.structure.n_entries * dense.width), *_SMOOTHING_STEPS))
        # A node counts as one of its own neighbours, and a hub sends less to each than a leaf does.
        own = dense.split((1 / (1 + self.plain.count)).astype(np.float32))
        values = dense.map(_sent, own)
        for step in range(steps):
            values = self.plain.means(values).stored().update(_smooth, values, dense, own, step == steps - 1)
        return values

    @cached_property
    def features_follow_edges(self) -> bool:
        """Whether some feature is correlated with its neighbours' mean beyond chance, as by Moran's I."""
        assert self.features is not None
        dense, nodes = self.features.dense, np.arange(0, self.structure.n_nodes, 1 + self.structure.n_nodes // _SAMPLE)
        products = dense[nodes] * self.plain.means(dense)[nodes]
        scores = products.sum(axis=0) / np.sqrt(2 * np.square(products).sum(axis=0) + 1e-30)
        return bool(np.abs(scores).max() > _SIGNIFICANT)

    @cached_property
    def sizes(self) -> Array:
        """Standardised logarithms of how many neighbours of each kind a node has, and they have, and of its counts."""
        columns = [self.structure.log_neighbours, self.structure.neighbour_degree, self.structure.log_degree]
        for kind in self.kinds:
            columns += [np.log1p(kind.count), kind.average(np.log1p(kind.reverse.count))]
            if kind.repeats is not None:
                columns += [repeats := np.log1p(kind.repeats), self.average(repeats)]
        if self.features is not None and self.features.counts is not None:
            columns += [counts := self.features.counts.per_node(_log_entries), self.average(counts)]
        table = np.array(columns, np.float32)
        table -= table.mean(axis=1, keepdims=True)
        return np.ascontiguousarray((table / (table.std(axis=1, keepdims=True) + np.float32(0.05))).T)


def _log_entries(matrix: SparseRows) -> Array:
    return np.log1p(np.diff(matrix.indptr), dtype=np.float32)


def _sent(dense: Array, own: Array) -> Array:
    out, root = aligned_empty(len(dense), dense.shape[1], np.float32), np.sqrt(own)[:, None]
    over_range(lambda start, stop: np.multiply(dense[start:stop], root[start:stop], out=out[start:stop]), *dense.shape)
    return out


def _smooth(around: Array, values: Array, dense: Array, own: Array, last: bool) -> None:
    over_range(partial(_smooth_rows, around, values, dense, own, last), *dense.shape)


@kernel(allocates=False, fastmath=True)
def _smooth_rows(around: Array, values: Array, dense: Array, own: Array, last: bool, start: int, stop: int) -> None:
    """From the neighbours' means, in `around`, to the next values."""
    for row in range(start, stop):
        stay, restart, square = (np.float32(1) - _RESTART) * own[row], _RESTART * np.sqrt(own[row]), np.float32(0)
        move = np.float32(1) - _RESTART - stay
        for column in range(dense.shape[1]):
            value = move * around[row, column] + stay * values[row, column] + restart * dense[row, column]
            around[row, column] = value
            square += value * value
        if last:
            scale = np.float32(1) / (np.sqrt(square) + np.float32(1e-9))
            for column in range(dense.shape[1]):
                around[row, column] *= scale
