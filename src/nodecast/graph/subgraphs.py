"""The graph on some of the nodes."""

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets
from nodecast.core.grouping import group
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency


def induced(graph: Adjacency, keep: Bools) -> Adjacency:
    """The graph on the nodes that are kept, renumbered in order."""
    if keep.all():
        return graph
    nodes = np.flatnonzero(keep).astype(np.int32)
    number = np.full(graph.n_nodes, -1, np.int32)
    number[nodes] = np.arange(len(nodes))
    return _restricted(graph, nodes, number)


class Components:
    """Each component as a graph of its own, in time proportional to its size."""

    def __init__(self, graph: Adjacency) -> None:
        self._graph = graph
        self._starts, self._members = group(graph.component, graph.n_components)
        self.place: Ints = np.empty(graph.n_nodes, np.int32)
        """Each node's number in its component."""
        self.place[self._members] = np.arange(graph.n_nodes) - self._starts[graph.component[self._members]]

    def __getitem__(self, part: int) -> tuple[Ints, Adjacency]:
        """The component's nodes, and its graph."""
        nodes = self._members[self._starts[part] : self._starts[part + 1]]
        return nodes, self._graph if len(nodes) == len(self.place) else _restricted(self._graph, nodes, self.place)


def _restricted(graph: Adjacency, nodes: Array, number: Ints) -> Adjacency:
    most = int((graph.indptr[nodes + 1] - graph.indptr[nodes]).sum())
    indptr, indices, weights = np.zeros(len(nodes) + 1, np.int64), np.empty(most, np.int32), np.empty(most)
    _restrict(*graph.arrays, nodes, number, indptr, indices, weights)
    return Adjacency(indptr, indices[: indptr[-1]], weights[: indptr[-1]])


@kernel(allocates=False)
def _restrict(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    nodes: Ints,
    number: Ints,
    starts: Offsets,
    kept: Ints,
    kept_weights: Floats,
) -> None:
    count = 0
    for row, node in enumerate(nodes):
        for entry in range(indptr[node], indptr[node + 1]):
            if number[indices[entry]] >= 0:
                kept[count], kept_weights[count] = number[indices[entry]], weights[entry]
                count += 1
        starts[row + 1] = count
