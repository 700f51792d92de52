"""What a worker does with one block of the adjacency matrix. Each is a pure function, so Dask can run it again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets, frozen
from nodecast.core.grouping import singletons, unite_all
from nodecast.core.kernel import kernel
from nodecast.diffusion.spmm import product
from nodecast.graph.adjacency import Adjacency, Edges, length
from nodecast.trees.shortest_paths import SAME_DISTANCE

Choose = Callable[[int, Edges, int], Edges]


class Block(NamedTuple):
    """The rows `own` of an adjacency matrix. Blocks take the nodes in turn, which spreads the hubs evenly."""

    own: slice
    indptr: Offsets
    indices: Ints
    weights: Floats
    shares: Array  # each weight over its row's total, as float32
    degree: Floats

    @classmethod
    def of(cls, graph: Adjacency, own: slice) -> "Block":
        counts, keep = np.diff(graph.indptr)[own], graph.rows() % own.step == own.start
        weights, degree = graph.weights[keep], graph.degree[own].copy()
        shares = (weights / degree.repeat(counts)).astype(np.float32)
        return cls(own, np.concatenate([[0], np.cumsum(counts)]), graph.indices[keep], weights, shares, degree)

    def rows(self) -> Ints:
        return np.arange(self.own.start, self.own.stop, self.own.step, dtype=np.int32).repeat(np.diff(self.indptr))


def summarise(block: Block) -> tuple[Floats, Offsets, float, Ints]:
    """Its rows' degrees and counts of neighbours, its heaviest weight, and the disjoint sets that its edges join."""
    sets = singletons(block.own.stop)
    unite_all(sets, block.rows(), block.indices.copy())
    return block.degree, np.diff(block.indptr), float(block.weights.max(initial=0)), sets


def average(block: Block, columns: Array) -> Array:
    weights = (
        block.shares if columns.dtype == np.float32 else block.weights / block.degree.repeat(np.diff(block.indptr))
    )
    return product(block.indptr, block.indices, weights, columns)


def relax(block: Block, state: tuple[Floats, Ints, float]) -> tuple[Floats, Ints]:
    """One round of Bellman-Ford: its rows' distances to a label, and that label, one edge further on."""
    distance, tag, heaviest = state
    own = distance[block.own].copy(), tag[block.own].copy()
    _relax(
        frozen(block.indptr),
        frozen(block.indices),
        frozen(block.weights),
        frozen(distance),
        frozen(tag),
        heaviest,
        *own,
    )
    return own


def forest(block: Block, choose: Choose, stream: int) -> Edges:
    """An edge that the forest of its own block leaves out is in no forest of a larger part either."""
    rows = block.rows()
    return choose(block.own.stop, Edges(rows, block.indices, block.weights).take(rows < block.indices), stream)


def merged_forest(parts: list[Edges], n: int, choose: Choose, stream: int) -> Edges:
    return choose(n, Edges.joined(parts), stream)


@kernel(allocates=False)
def _relax(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    distance: Floats,
    tag: Ints,
    heaviest: float,
    best: Floats,
    best_tag: Ints,
) -> None:
    for row in range(len(best)):
        for entry in range(indptr[row], indptr[row + 1]):
            other = indices[entry]
            through = distance[other] + length(weights[entry], heaviest)
            if through * (1 + SAME_DISTANCE) < best[row]:
                best[row], best_tag[row] = through, tag[other]
            elif through <= best[row] * (1 + SAME_DISTANCE) < np.inf:
                best_tag[row] = min(best_tag[row], tag[other])
