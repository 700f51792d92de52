"""The Laplacian solver: prepared once, for many right-hand sides, to a tolerance on the error."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.threads import over_range
from nodecast.diffusion.reordering import CACHED, local_order
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.centring import centre
from nodecast.laplacian.convergence import LONG_ITERATION, Inverse
from nodecast.laplacian.system import LIGHTEST, System
from nodecast.trees.breadth_first import breadth_first

TOLERANCE = 1e-10
Estimate = tuple[Floats, float]  # a solution, and the most that any entry errs


class Solver:
    """Solves (L + diag(leak)) x = sources at the nodes that are not `fixed`.

    On an ungrounded component, with no fixed node and no leak, it is L⁺ sources. Arrays have a row for each node,
    or are one vector. No entry errs by more than `tolerance` times the largest, or `SolverError` is raised.
    """

    def __init__(self, graph: Adjacency, fixed: Array | None = None, leak: Floats | None = None) -> None:
        self.graph, self.leak = graph, leak
        self.fixed = np.zeros(0, np.int32) if fixed is None else np.array(fixed, np.int32)
        self._component = graph.component
        held = np.zeros(graph.n_components, bool)
        held[graph.component[self.fixed]] = True
        if leak is not None:
            held[graph.component[leak > 0]] = True
        self._ungrounded = None if held.all() else (~held[graph.component]).astype(np.float64)
        self._root = np.zeros(0, np.int64) if held.all() else _heaviest_nodes(graph)
        self._place = np.zeros(graph.n_nodes, np.int32)
        self._place[self.fixed] = self._place[self._root[~held[: len(self._root)]]] = -1
        order = local_order(graph)
        self._free = order[self._place[order] == 0]
        self._place[self._free] = np.arange(len(self._free))
        self._inverse = Inverse(self._system(), depth=self._depth() if graph.n_nodes > LONG_ITERATION else 0)

    @property
    def exact(self) -> bool:
        """Whether answers come from exact elimination, whatever the tolerance."""
        return self._inverse.factor is not None and self._inverse.factor.exact

    def reweighted(self, weights: Floats) -> Solver:
        """The solver for `graph.reweighted(weights)`. It keeps what this one found out about the graph."""
        solver = object.__new__(Solver)
        vars(solver).update(vars(self), graph=self.graph.reweighted(weights))
        solver._inverse = Inverse(solver._system(), factored=self._inverse.factor is not None)
        return solver

    def solve(self, sources: Array, tolerance: float = TOLERANCE, start: Array | None = None) -> Floats:
        """The potentials when `sources` flow in and the fixed nodes are held at 0. `start` is a guess at them."""
        block = 15 if len(self._free) > CACHED else 63  # columns at a time, which with the probe fill cache lines
        if sources.ndim == 1 or sources.shape[1] <= block or self.exact:
            return next(self.estimates(tolerance, sources=sources, start=start))[0]
        x = np.empty(sources.shape)
        for first in range(0, sources.shape[1], block):
            part = np.s_[:, first : first + block]
            x[part] = self.solve(sources[part], tolerance, None if start is None else start[part])
        return x

    def extend(self, values: Array, tolerance: float = TOLERANCE, start: Array | None = None) -> Floats:
        """The harmonic function that takes `values` at the fixed nodes, in their order. Ungrounded nodes get 0."""
        return next(self.estimates(tolerance, values=values, start=start))[0]

    def estimates(
        self, tolerance: float, sources: Array | None = None, values: Array | None = None, start: Array | None = None
    ) -> Iterator[Estimate]:
        """`solve` plus `extend`, and then ever better answers, for a caller who can tell when one is good enough.

        They end with an exact one. Asking for more than rounding allows raises `SolverError`.
        """
        tail = next(given.shape[1:] for given in (sources, values) if given is not None)
        width, heaviest = tail[0] if tail else 1, self.graph.weight_range[1]
        if sources is None:
            right = np.zeros((len(self._free), width))
        else:
            right = self._centred(np.array(sources, np.float64, order="C").reshape(-1, width)).take(self._free, axis=0)
            right /= heaviest
        boundary = np.zeros((len(self.fixed), width))
        if values is not None:
            boundary[:] = values.reshape(-1, width)
            _add_boundary(*self.graph.arrays, heaviest, self.fixed, boundary, self._place, right)
        x = np.zeros(right.shape) if start is None else self._grounded(start.reshape(-1, width))
        for correction, unit, error in self._inverse.updates(right, x, tolerance):
            whole = np.zeros((self.graph.n_nodes, width))
            over_range(partial(_scatter, x, correction, unit, self._free, whole), len(x), width)
            whole[self.fixed] = boundary
            yield self._centred(whole).reshape(-1, *tail), error

    def _depth(self) -> int:
        grounded = self._place < 0 if self.leak is None else (self._place < 0) | (self.leak > 0)
        return int(breadth_first(self.graph, np.flatnonzero(grounded)).hops.max())

    def _system(self) -> System:
        return System.of(self.graph, self._free, self._place, self.leak)

    def _centred(self, columns: Floats) -> Floats:
        return columns if self._ungrounded is None else centre(columns, self._component, self._ungrounded)

    def _grounded(self, columns: Array) -> Floats:
        """The free rows of a guess, shifted in each ungrounded component so that its root is at 0."""
        x = np.array(columns[self._free], np.float64, order="C")
        if self._ungrounded is not None:
            x -= columns[self._root[self._component[self._free]]] * self._ungrounded[self._free, None]
        return x


def _heaviest_nodes(graph: Adjacency) -> Array:
    """For each component, a node of greatest degree."""
    most, node = np.zeros(graph.n_components), np.empty(graph.n_components, np.int64)
    np.maximum.at(most, graph.component, graph.degree)
    best = np.flatnonzero(graph.degree == most[graph.component])
    node[graph.component[best]] = best
    return node


@kernel(allocates=False)
def _add_boundary(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    fixed: Ints,
    values: Floats,
    place: Ints,
    right: Floats,
) -> None:
    for row, node in enumerate(fixed):
        for entry in range(indptr[node], indptr[node + 1]):
            if place[indices[entry]] >= 0:
                for column in range(values.shape[1]):
                    right[place[indices[entry]], column] += (
                        max(weights[entry] / heaviest, LIGHTEST) * values[row, column]
                    )


@kernel(allocates=False)
def _scatter(x: Floats, correction: Array, unit: float, free: Ints, whole: Floats, start: int, stop: int) -> None:
    for row in range(start, stop):
        for column in range(x.shape[1]):
            whole[free[row], column] = x[row, column] + unit * correction[row, column]
