"""A graph whose blocks are on the workers, behind the operations that the methods need."""

from __future__ import annotations

from functools import cached_property
from operator import attrgetter

import numpy as np

from nodecast.cluster import blocks
from nodecast.cluster.distributed import Distributed
from nodecast.core.arrays import Array, Ints
from nodecast.core.grouping import number_sets, singletons, unite_all
from nodecast.methods.auto.partitioned import SparseRows
from nodecast.methods.auto.relations import Reweight
from nodecast.trees.forest import Forest, root_edges


class ClusterOperator:
    """An `Operator`, and a `PlainGraph` for `auto`."""

    place, is_scattered = None, False  # padding would only add to what is sent

    def __init__(self, weights: Distributed[SparseRows]) -> None:
        self.weights, self.neighbours = weights, weights.per_node(attrgetter("counts"))
        self.degree, self.component = weights.per_node(blocks.degree), connected(weights)
        self.n_components = number_sets(self.component)

    @property
    def operator(self) -> ClusterOperator:
        return self

    @cached_property
    def shares(self) -> Distributed[SparseRows]:
        return self.weights.map(blocks.shares, np.float32)

    @cached_property
    def heaviest(self) -> float:
        return max(self.weights.gather(blocks.heaviest))

    def reweighted(self, reweight: Reweight) -> ClusterOperator:
        return ClusterOperator(self.weights.map(blocks.reweighted, reweight))

    def average(self, columns: Array, out: Array, momentum: float = 0) -> None:
        single = columns.dtype == np.float32
        means = self.shares @ columns if single else self.weights.per_node(blocks.precise_average, columns)
        out[:] = means + momentum * (means - out) if momentum else means

    def nearest(self, nodes: Ints, codes: Ints) -> Ints:
        """It takes a round for each edge of the longest path from a node to its nearest label."""
        distance, tag = np.full(len(self.degree), np.inf), np.full(len(self.degree), -1, np.int32)
        distance[nodes], tag[nodes] = 0, codes
        while True:
            before = distance.copy(), tag.copy()
            relaxed = self.weights.gather(blocks.relax, *before, self.heaviest)
            for own, rows in zip(self.weights.nodes, relaxed, strict=True):
                distance[own], tag[own] = rows
            if np.array_equal(distance, before[0]) and np.array_equal(tag, before[1]):
                return tag

    def forest(self, choose: blocks.Choose, stream: int) -> Forest:
        """The forest that `choose` gives for all edges on one machine, merged in pairs from those of the blocks."""
        n, submit = len(self.degree), self.weights.client.submit
        parts = self.weights.map(blocks.forest, choose, stream).futures
        while len(parts) > 1:
            pairs = (parts[first : first + 2] for first in range(0, len(parts), 2))
            parts = [submit(blocks.merged_forest, pair, n, choose, stream, pure=False, priority=1) for pair in pairs]
        edges = parts[0].result()
        return root_edges(n, edges.take(np.lexsort((edges.target, edges.source))))


def connected(edges: Distributed[SparseRows]) -> Ints:
    """The disjoint sets of the nodes that the edges join."""
    sets = singletons(edges.n_nodes)
    for own in edges.gather(blocks.disjoint_sets):
        unite_all(sets, singletons(edges.n_nodes), own.copy())
    return sets
