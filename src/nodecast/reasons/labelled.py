"""The surrogate's terms for the labelled nodes: what walks bring from each class, and which classes adjoin a node."""

from __future__ import annotations

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats
from nodecast.graph.adjacency import Adjacency
from nodecast.methods.auto.partitioned import Local, SparseRows
from nodecast.methods.auto.points import STANDARDISED
from nodecast.methods.auto.relations import RelationRows, neighbour_kinds, weightings
from nodecast.reasons.walks import label_walks

_ARRAYS = attrgetter("weights", "indices", "indptr")
_FLOOR = 1.0  # under the logarithm of a class's walks, as a multiple of its share of the nodes
_NEIGHBOUR_FLOOR = 0.2  # under that of its share of the neighbours


class Links(NamedTuple):
    """An entry for each way in which a labelled node bears on one of some nodes."""

    row: Array  # which of those nodes
    node: Array  # the labelled one
    column: Array  # the term
    value: Floats  # its part of the term
    steps: Array
    via: Array  # the first step; after one step, the position in `relations`, or -1 for an edge of any kind


class LabelTerms:
    """A block of terms for the walks, then one for each kind of neighbour. A block has a term for each class."""

    def __init__(self, task: Task, weighting: str | None) -> None:
        self._task = task
        self.graph = _as_read(task, weighting)
        kinds = neighbour_kinds([Local(RelationRows.of(relation)) for relation in task.attributes.relations])
        self.relations = [kind.name for kind in kinds]
        self._kinds = [kind.shares.first(_ARRAYS) for kind in kinds] or [_ARRAYS(self.graph)]
        self.width = task.n_classes * (1 + len(self._kinds))
        self._floor = _FLOOR * np.bincount(task.codes, minlength=task.n_classes) / task.graph.n_nodes

    def counts(self, nodes: Array) -> dict[str, Array]:
        """How many neighbours of each kind the nodes have."""
        pairs = zip(self.relations or ["edges"], self._kinds, strict=True)
        return {name: indptr[nodes + 1] - indptr[nodes] for name, (_, _, indptr) in pairs}

    def links(self, nodes: Array) -> Links:
        code, n_classes = self._task.code, self._task.n_classes
        reached = label_walks(self.graph, code, nodes)
        row, at = np.nonzero(reached.node >= 0)
        node, weight, steps, via = (array[row, at] for array in reached)
        parts = [Links(row, node, code[node], weight / self._floor[code[node]], steps, np.where(steps > 1, via, -1))]
        for number, (weights, indices, indptr) in enumerate(self._kinds):
            row, entry = entries(indptr, nodes)
            share = weights[entry] / np.bincount(row, weights[entry])[row] / _NEIGHBOUR_FLOOR
            kept = code[indices[entry]] >= 0
            node, ones = indices[entry[kept]], np.ones(np.count_nonzero(kept), int)
            relation = ones * (number if self.relations else -1)
            parts.append(Links(row[kept], node, (number + 1) * n_classes + code[node], share[kept], ones, relation))
        links = Links(*map(np.concatenate, zip(*parts, strict=True)))
        cell = np.unique(links.row * self.width + links.column, return_inverse=True)[1]
        total = np.maximum(np.bincount(cell, links.value), 1e-300)
        return links._replace(value=links.value * (np.log1p(total) / total)[cell])

    def matrix(self, nodes: Array) -> csr_array:
        links = self.links(nodes)
        return csr_array((links.value, (links.row, links.column)), (len(nodes), self.width))


def _as_read(task: Task, weighting: str | None) -> Adjacency:
    """The graph that the model walked on."""
    graph, points = task.graph, task.attributes.points
    if weighting == STANDARDISED and points is not None and points.standardised is not None:
        return points.standardised
    if weighting is None:
        return graph
    rows = Local(SparseRows(range(graph.n_nodes), *graph.arrays))
    return graph.reweighted(dict(weightings(rows, np.diff(graph.indptr)))[weighting](graph.weights))


def entries(indptr: Array, nodes: Array, most: int | None = None) -> tuple[Array, Array]:
    """The entries of some compressed rows, or an even sample of the `most` of each; after the row of each."""
    sizes = indptr[nodes + 1] - indptr[nodes]
    taken = sizes if most is None else np.minimum(sizes, most)
    row = np.repeat(np.arange(len(nodes)), taken)
    rank = np.arange(len(row)) - (np.cumsum(taken) - taken)[row]
    return row, indptr[nodes][row] + rank * sizes[row] // taken[row]
