"""A graph's edges by type and direction, each as a matrix that averages over those neighbours."""

from collections.abc import Iterator, Sequence

import numpy as np

from nodecast.core.arrays import Array, Ints, Offsets
from nodecast.diffusion.spmm import product
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Relation

MOST_TYPES = 8  # the largest; rarer types count only in the plain graph
_EVEN = 0.7  # weights whose effective number of neighbours is above this share of the actual are used only as given
_SAMPLE = 100_000


class Neighbours:
    """The neighbours along one type and direction of edge."""

    def __init__(self, name: str, indptr: Offsets, indices: Ints, weights: Array) -> None:
        self.name, self.indptr, self.indices, self.count = name, indptr, indices, np.diff(indptr)
        self.total = product(indptr, indices, weights.astype(float), np.ones(len(self.count)))
        self.shares = (weights / np.repeat(self.total, self.count)).astype(np.float32)
        self.reverse = self

    def average(self, values: Array) -> Array:
        columns = np.ascontiguousarray(values, np.float32).reshape(len(values), -1)
        return product(self.indptr, self.indices, self.shares, columns).reshape(values.shape)


def neighbour_kinds(relations: Sequence[Relation]) -> list[Neighbours]:
    from scipy.sparse import csr_array

    kinds = []
    for relation in sorted(relations, key=lambda relation: -len(relation.indices))[:MOST_TYPES]:
        if not len(relation.indices):
            continue
        weights = _compressed(relation.weights) if relation.counts is None else relation.counts
        name = f"{relation.name} edges".strip()
        kinds.append(
            forward := Neighbours(
                f"outgoing {name}" if relation.directed else name, relation.indptr, relation.indices, weights
            )
        )
        if relation.directed:
            shape = (len(relation.indptr) - 1,) * 2
            back = csr_array((weights, relation.indices, relation.indptr), shape).T.tocsr()
            kinds.append(
                Neighbours(f"incoming {name}", back.indptr.astype(np.int64), back.indices.astype(np.int32), back.data)
            )
            forward.reverse, kinds[-1].reverse = kinds[-1], forward
    return kinds


def weightings(graph: Adjacency) -> Iterator[tuple[str, Adjacency]]:
    """Other readings of weights so uneven that a few edges would hide the rest, as amounts of money do."""
    if graph.is_weighted and _evenness(graph) < _EVEN:
        yield "compressed", graph.reweighted(_compressed(graph.weights))
        yield "ignored", graph.reweighted(np.ones(len(graph.weights)))


def _compressed(weights: Array) -> Array:
    return np.logaddexp(0, np.log(weights) - np.log(np.quantile(weights[:: 1 + len(weights) // _SAMPLE], 0.1))) + 1e-6


def _evenness(graph: Adjacency) -> float:
    """The nodes' effective numbers of neighbours over the actual ones, on the first of them."""
    stop = max(int(np.searchsorted(graph.indptr, _SAMPLE)) - 1, 1)
    counts = np.diff(graph.indptr[: stop + 1])
    rows = np.repeat(np.arange(stop), counts)
    squares = np.bincount(rows, np.square(graph.weights[: len(rows)] / graph.degree[rows]))
    return float((1 / squares[squares > 0]).sum() / len(rows)) if len(rows) else 1.0
