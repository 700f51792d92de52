"""All that `auto` derives from a graph before any label. Each part is computed when first needed, and once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.threads import over_range
from nodecast.diffusion.operator import LocalOperator, Operator, ReorderedOperator
from nodecast.diffusion.reordering import better_order
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.methods.auto.relations import Neighbours, neighbour_kinds, weightings
from nodecast.methods.auto.scaling import ScaledFeatures
from nodecast.methods.auto.structure import Structure

_RESTART = np.float32(0.15)  # of the walk that smooths the features
_SMOOTHING_STEPS, _SMOOTHING_WORK = (2, 10), 2e9  # the fewest and the most; and entries times columns times steps


class Inputs:
    """Arrays here are in the operator's order of the nodes."""

    def __init__(
        self, operator: Operator, attributes: Attributes, graph: Adjacency | None = None, place: Ints | None = None
    ) -> None:
        """`graph` is given where its edges are at hand, in the operator's order."""
        self.structure, self.attributes, self._graph = Structure(operator, place), attributes, graph

    @classmethod
    def of(cls, graph: Adjacency, attributes: Attributes) -> Inputs:
        if attributes or (order := better_order(graph)) is None:
            return cls(LocalOperator(graph), attributes, graph)
        operator = ReorderedOperator(graph, order)
        return cls(operator, attributes, None, operator.place)

    @cached_property
    def reweighted(self) -> dict[str, Inputs]:
        """The same with other readings of the weights, where those are very uneven."""
        others = () if self._graph is None else weightings(self._graph)
        return {name: Inputs(LocalOperator(graph), self.attributes, graph) for name, graph in others}

    @cached_property
    def kinds(self) -> list[Neighbours]:
        """The neighbours by type and direction."""
        return neighbour_kinds(self.attributes.relations)

    @cached_property
    def plain(self) -> list[Neighbours]:
        """All the neighbours as one kind, where the edges are at hand."""
        return [Neighbours("edges", *self._graph.arrays)] if self._graph is not None and self._graph.n_edges else []

    @property
    def averages(self) -> list[Callable[[Array], Array]]:
        """The mean over each kind of neighbour."""
        return [kind.average for kind in self.kinds] or [self.average]

    @cached_property
    def features(self) -> ScaledFeatures | None:
        features = self.attributes.features
        scaled = ScaledFeatures(features) if features is not None and features.present.any() else None
        return scaled if scaled and scaled.dense.shape[1] else None

    def average(self, values: Array) -> Array:
        """The mean over all neighbours."""
        out = np.empty(values.shape, np.float32)
        self.structure.operator.average(np.ascontiguousarray(values).reshape(len(out), -1), out.reshape(len(out), -1))
        return out

    @cached_property
    def smoothed(self) -> Array:
        """The dense features, averaged by personalised PageRank (Gasteiger et al. 2019), in rows of length 1."""
        assert self.features is not None
        dense = self.features.dense
        steps = int(np.clip(_SMOOTHING_WORK / (1 + self.structure.n_entries * dense.shape[1]), *_SMOOTHING_STEPS))
        # A node counts as one of its own neighbours, and a hub sends less to each than a leaf does.
        own = (1 / (1 + self.structure.operator.neighbours)).astype(np.float32)[:, None]
        values, around = dense * np.sqrt(own), np.empty_like(dense, order="C")

        def step(start: int, stop: int) -> None:
            for first in range(start, stop, 1024):
                rows = slice(first, min(first + 1024, stop))
                mean = around[rows] + own[rows] * (values[rows] - around[rows])
                values[rows] = (1 - _RESTART) * mean + _RESTART * np.sqrt(own[rows]) * dense[rows]

        for _ in range(steps):
            self.structure.operator.average(values, around)
            over_range(step, len(dense), dense.shape[1])
        values /= np.sqrt(np.einsum("nf,nf->n", values, values))[:, None] + np.float32(1e-9)
        return values

    @cached_property
    def sizes(self) -> Array:
        """Standardised logarithms of how many neighbours of each kind a node has, and they have, and of its counts."""
        columns = [self.structure.log_neighbours, self.structure.neighbour_degree, self.structure.log_degree]
        for kind in self.kinds:
            columns += [np.log1p(kind.count), kind.average(np.log1p(kind.reverse.count))]
        features = self.attributes.features
        if features is not None and features.sparse is not None:
            columns += [counts := np.log1p(np.diff(features.sparse.indptr), dtype=np.float32), self.average(counts)]
        table = np.array(columns, np.float32)
        table -= table.mean(axis=1, keepdims=True)
        return np.ascontiguousarray((table / (table.std(axis=1, keepdims=True) + np.float32(0.05))).T)
