"""The online learner on forests, in which a trial touches one path.

The labels cut the forest into parts. Each part has a root, and each node holds the field of what lies below it. A
trial moves the root of its part to its node. Labelling a root then only makes its neighbours roots.
"""

from typing import NamedTuple

import numpy as np

from nodecast.base.decision import choose
from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.subgraphs import induced
from nodecast.ising.clamp import external_fields
from nodecast.ising.fields import TIE, add, as_fields, normalise, probabilities
from nodecast.ising.leaves import collect, peel, reroot

_ROOT, _LABELLED = -1, -2


class _Parts(NamedTuple):
    indptr: Offsets
    indices: Ints
    weights: Floats
    beta: float
    parent: Ints
    weight: Floats
    fields: Floats  # with a column for each of `revealed.classes`
    path: Ints  # scratch
    message: Floats  # scratch


class TreeLearner(Online):
    tie = TIE
    cell_bytes = 8

    def __init__(self, method: Method, revealed: Revealed, beta: float) -> None:
        super().__init__(method, revealed)
        self.info = {"beta": beta}
        self._beta, self._classes = beta, revealed.classes
        self._parts: _Parts | None = None  # built when needed, and dropped by what changes every field

    def scores(self, node: int) -> Floats:
        return self.revealed.by_code(self._field(node)[:-1])

    def probabilities(self, node: int) -> Floats:
        return self.revealed.by_code(probabilities(self._field(node)))

    def learn(self, node: int, code: int) -> None:
        if self._parts is not None and self._classes is self.revealed.classes:
            _label(self._parts, node, self._columns()[code])

    def forget(self, node: int, code: int) -> None:
        self._parts = None

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        self._parts = None

    def trials(self, nodes: Ints, codes: Ints) -> Ints:
        classes, predicted = self.revealed.classes, np.empty(len(nodes), np.int32)
        components, rows = np.unique(self.revealed.graph.component[nodes], return_inverse=True)
        present = np.ascontiguousarray(self.revealed.present[components][:, classes])
        _play(self._current(), nodes, self._columns()[codes], rows, present, self._columns()[classes], predicted)
        return np.where(predicted < 0, -1, classes[np.maximum(predicted, 0)])

    def _field(self, node: int) -> Floats:
        parts = self._current()
        _make_root(parts, node)
        return parts.fields[node]

    def _columns(self) -> Ints:
        """Each code's column."""
        columns = np.full(self.revealed.n_codes, -1, np.int32)
        columns[self.revealed.classes] = np.arange(len(self.revealed.classes))
        return columns

    def _current(self) -> _Parts:
        if self._parts is None or self._classes is not self.revealed.classes:
            graph, task = self.revealed.graph, self.revealed.task()
            free = task.code < 0
            nodes, (forest, _) = np.flatnonzero(free).astype(np.int32), peel(induced(graph, free))
            parent, weight = np.full(graph.n_nodes, _LABELLED, np.int32), np.zeros(graph.n_nodes)
            parent[free], weight[free] = np.where(forest.parent < 0, _ROOT, nodes[forest.parent]), forest.weight
            everyone = np.arange(graph.n_nodes, dtype=np.int32)
            fields = as_fields(self._beta * external_fields(graph, task.code, task.n_classes, everyone))
            message = np.empty(task.n_classes + 1)
            collect(parent, weight, nodes[forest.order], self._beta, fields, message)
            self._parts = _Parts(*graph.arrays, self._beta, parent, weight, fields, everyone, message)
            self._classes = self.revealed.classes
        return self._parts


@kernel(allocates=False)
def _make_root(parts: _Parts, node: int) -> None:
    parent, weight, path, depth = parts.parent, parts.weight, parts.path, 0
    while parent[node] >= 0:
        path[depth], node, depth = node, parent[node], depth + 1
    for place in range(depth - 1, -1, -1):
        child = path[place]
        reroot(parts.fields[node], parts.fields[child], parts.beta * weight[child], parts.message)
        parent[node], weight[node], parent[child] = child, weight[child], _ROOT
        node = child


@kernel(allocates=False)
def _label(parts: _Parts, node: int, column: int) -> None:
    _make_root(parts, node)
    parts.parent[node] = _LABELLED
    for entry in range(parts.indptr[node], parts.indptr[node + 1]):
        other = parts.indices[entry]
        if parts.parent[other] != _LABELLED:
            parts.parent[other] = _ROOT
            for place in range(len(parts.message)):
                parts.message[place] = parts.beta * parts.weights[entry] * (place == column)
            normalise(parts.message)
            add(parts.fields[other], parts.message, 1.0)


@kernel(allocates=False)
def _play(parts: _Parts, nodes: Ints, columns: Ints, rows: Offsets, present: Ints, classes: Ints, chosen: Ints) -> None:
    for trial in range(len(nodes)):
        _make_root(parts, nodes[trial])
        chosen[trial] = choose(parts.fields[nodes[trial]], present[rows[trial]], classes, TIE)
        _label(parts, nodes[trial], columns[trial])
        present[rows[trial], columns[trial]] += 1
