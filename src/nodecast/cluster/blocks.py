"""What a worker does with one block of the adjacency matrix. Blocks take the nodes in turn, which spreads the hubs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets, frozen
from nodecast.core.grouping import singletons, unite_all
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Edges, length
from nodecast.methods.auto.partitioned import SparseRows
from nodecast.methods.auto.relations import Reweight
from nodecast.trees.shortest_paths import SAME_DISTANCE

Choose = Callable[[int, Edges, int], Edges]


def degree(block: SparseRows) -> Floats:
    return np.bincount(np.arange(len(block.nodes)).repeat(block.counts), block.weights, len(block.nodes)).astype(float)


def heaviest(block: SparseRows) -> float:
    return float(block.weights.max(initial=0))


def disjoint_sets(block: SparseRows) -> Ints:
    sets = singletons(block.nodes.stop)
    unite_all(sets, block.node_numbers.repeat(block.counts), block.indices.copy())
    return sets


def shares(block: SparseRows, dtype: Any) -> SparseRows:
    """Each weight over its row's total."""
    return replace(block, weights=(block.weights / degree(block).repeat(block.counts)).astype(dtype))


def precise_average(block: SparseRows, columns: Floats) -> Floats:
    return shares(block, float) @ columns


def reweighted(block: SparseRows, reweight: Reweight) -> SparseRows:
    return replace(block, weights=reweight(block.weights))


def relax(block: SparseRows, distance: Floats, tag: Ints, heaviest: float) -> tuple[Floats, Ints]:
    """One round of Bellman-Ford: its rows' distances to a label, and that label, one edge further on."""
    own = distance[block.node_numbers], tag[block.node_numbers]
    indptr, indices, weights = frozen(block.indptr), frozen(block.indices), frozen(block.weights)
    _relax(indptr, indices, weights, frozen(distance), frozen(tag), heaviest, *own)
    return own


def forest(block: SparseRows, choose: Choose, stream: int) -> Edges:
    """An edge that the forest of its own block leaves out is in no forest of a larger part either."""
    rows = block.node_numbers.repeat(block.counts)
    return choose(block.nodes.stop, Edges(rows, block.indices, block.weights).take(rows < block.indices), stream)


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
