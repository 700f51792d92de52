"""Condition the model on its labels: they cut the graph into independent parts, and act as an external field."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import induced
from nodecast.trees.breadth_first import breadth_first


class Clamped(NamedTuple):
    """The unlabelled nodes that some label reaches. The components of their graph are the parts."""

    graph: Adjacency
    nodes: Ints  # their positions in the whole graph
    external: Floats  # the external field over beta: the weight of each one's edges to the labels of each class

    @property
    def n_classes(self) -> int:
        return self.external.shape[1]

    @property
    def degree(self) -> Floats:
        return self.graph.degree + self.external.sum(axis=1)

    @property
    def weight_range(self) -> tuple[float, float]:
        """The lightest and the heaviest of the weights and external fields."""
        weights = np.append(self.external[self.external > 0], self.graph.weight_range if self.graph.n_edges else ())
        return (float(weights.min()), float(weights.max())) if len(weights) else (1.0, 1.0)

    def parts_with(self, marked: Bools) -> Bools:
        """Whether each node's part holds a marked node."""
        return np.bincount(self.graph.component[marked], minlength=self.graph.n_components)[self.graph.component] > 0

    def take(self, keep: Bools) -> "Clamped":
        return self if keep.all() else Clamped(induced(self.graph, keep), self.nodes[keep], self.external[keep])


def clamp(graph: Adjacency, code: Ints, n_classes: int) -> Clamped:
    """`code` is each node's class, or -1."""
    reached = np.zeros(graph.n_components, bool)
    reached[graph.component[code >= 0]] = True
    free = (code < 0) & reached[graph.component]
    nodes = np.flatnonzero(free).astype(np.int32)
    return Clamped(induced(graph, free), nodes, external_fields(graph, code, n_classes, nodes))


def external_fields(graph: Adjacency, code: Ints, n_classes: int, nodes: Ints) -> Floats:
    external = np.zeros((len(nodes), n_classes))
    _sum_label_edges(*graph.arrays, code, nodes, external)
    return external


def outwards(model: Clamped) -> tuple[Ints, Ints]:
    """`breadth_first` from the labels' neighbours."""
    return breadth_first(model.graph, np.flatnonzero(model.external.any(axis=1)).astype(np.int32))


@kernel(allocates=False)
def _sum_label_edges(
    indptr: Offsets, indices: Ints, weights: Floats, code: Ints, nodes: Ints, external: Floats
) -> None:
    for row in range(len(nodes)):
        for entry in range(indptr[nodes[row]], indptr[nodes[row] + 1]):
            if code[indices[entry]] >= 0:
                external[row, code[indices[entry]]] += weights[entry]
