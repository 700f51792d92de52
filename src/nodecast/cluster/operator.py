"""A graph whose blocks are on the workers, behind the operations that the methods need."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from nodecast.cluster import blocks
from nodecast.core.arrays import Array, Ints
from nodecast.core.grouping import number_sets, singletons, unite_all
from nodecast.trees.forest import Forest, root_edges


class ClusterOperator:
    """A `Operator`. The scheduler keeps every future's task, so what a lost worker held is computed again."""

    def __init__(self, client: Any, futures: list[Any], n: int) -> None:
        self._client, self._blocks = client, futures
        self.degree, self.neighbours, self.component = np.empty(n), np.empty(n, np.int64), singletons(n)
        self.heaviest = 0.0
        for own, (degree, neighbours, heaviest, sets) in self._each(blocks.summarise):
            self.degree[own], self.neighbours[own], self.heaviest = degree, neighbours, max(self.heaviest, heaviest)
            unite_all(self.component, singletons(n), sets.copy())
        self.n_components = number_sets(self.component)

    def average(self, columns: Array, out: Array) -> None:
        for own, rows in self._each(blocks.average, columns):
            out[own] = rows

    def nearest(self, nodes: Ints, codes: Ints) -> Ints:
        """It takes a round for each edge of the longest path from a node to its nearest label."""
        distance, tag = np.full(len(self.degree), np.inf), np.full(len(self.degree), -1, np.int32)
        distance[nodes], tag[nodes] = 0, codes
        while True:
            before = distance.copy(), tag.copy()
            for own, rows in self._each(blocks.relax, (*before, self.heaviest)):
                distance[own], tag[own] = rows
            if np.array_equal(distance, before[0]) and np.array_equal(tag, before[1]):
                return tag

    def forest(self, choose: blocks.Choose, stream: int) -> Forest:
        """The forest that `choose` gives for all edges on one machine, merged in pairs from those of the blocks."""
        n, submit = len(self.degree), self._client.submit
        parts = [submit(blocks.forest, block, choose, stream, pure=False) for block in self._blocks]
        while len(parts) > 1:
            pairs = (parts[first : first + 2] for first in range(0, len(parts), 2))
            parts = [submit(blocks.merged_forest, pair, n, choose, stream, pure=False, priority=1) for pair in pairs]
        edges = parts[0].result()
        return root_edges(n, edges.take(np.lexsort((edges.target, edges.source))))

    def _each(self, work: Callable[..., Any], *values: Any) -> Iterator[tuple[slice, Any]]:
        """`work(block, *values)` for every block, with the block's rows."""
        shared = [share(self._client, value) for value in values]
        futures = [self._client.submit(work, block, *shared, pure=False) for block in self._blocks]
        for number in range(len(futures)):
            yield slice(number, None, len(self._blocks)), futures.pop(0).result()


def share(client: Any, value: Any) -> Any:
    """A future of `value`. Unlike scattered data it outlives the workers that hold it, since the scheduler keeps it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_Constant(value), pure=False)


class _Constant:
    """Dask would look inside an argument for tasks and futures; it leaves a callable alone."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __call__(self) -> Any:
        return self._value
