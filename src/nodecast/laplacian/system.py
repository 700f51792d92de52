"""The grounded Laplacian: its rows and columns for the free nodes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.threads import over_range
from nodecast.diffusion.spmm import laplacian_product
from nodecast.graph.adjacency import Adjacency

LIGHTEST = 1e-300  # of the heaviest weight; a lighter edge counts as this, so that it still connects


@dataclass(frozen=True, eq=False)
class System:
    """The edges among the free nodes, and each one's `ground`: its weight to all that is held fixed.

    Products and factors do without `diagonal`, a sum that rounds light edges away. The heaviest weight is at most 1.
    """

    indptr: Offsets
    indices: Ints
    weights: Floats
    ground: Floats
    diagonal: Floats

    @classmethod
    def of(cls, graph: Adjacency, free: Ints, place: Ints, leak: Floats | None) -> System:
        """Row i is the node `free[i]`. `place` is the inverse of `free`, and -1 for other nodes."""
        heaviest = graph.weight_range[1]
        indptr = np.zeros(len(free) + 1, np.int64)
        np.cumsum(np.diff(graph.indptr)[free], out=indptr[1:])
        ground = np.zeros(len(free)) if leak is None else leak[free] / heaviest
        system = cls(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1]), ground, np.empty(len(free)))
        arrays = *graph.arrays, free, place, heaviest, indptr, system.indices, system.weights, ground, system.diagonal
        over_range(
            lambda start, stop: _restrict(*arrays, start, stop), len(free), 1 + int(indptr[-1]) // (len(free) + 1)
        )
        return system

    @cached_property
    def _single(self) -> tuple[Array, Array]:
        return self.weights.astype(np.float32), self.ground.astype(np.float32)

    def apply(self, columns: Array, out: Array | None = None) -> Array:
        """The matrix times `columns`, in their precision."""
        weights, ground = self._single if columns.dtype == np.float32 else (self.weights, self.ground)
        return laplacian_product(self.indptr, self.indices, weights, ground, columns, out)


@kernel(allocates=False)
def _restrict(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    free: Ints,
    place: Ints,
    heaviest: float,
    new_indptr: Offsets,
    new_indices: Ints,
    new_weights: Floats,
    ground: Floats,
    diagonal: Floats,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        prefetch(indptr, free[min(row + 16, stop - 1)])
        soon = indptr[free[min(row + 8, stop - 1)]]
        prefetch(indices, soon)
        prefetch(weights, soon)
        prefetch(weights, soon + 8)
        entry, total = indptr[free[row]], 0.0
        for new in range(new_indptr[row], new_indptr[row + 1]):
            other, weight = place[indices[entry]], max(weights[entry] / heaviest, LIGHTEST)
            if other < 0:  # an edge to a fixed node stays as a loop of no weight, which saves counting them first
                ground[row] += weight
                other, weight = row, 0.0
            new_indices[new], new_weights[new] = other, weight
            entry, total = entry + 1, total + weight
        diagonal[row] = total + ground[row]
