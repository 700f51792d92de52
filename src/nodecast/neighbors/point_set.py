"""The k-nearest-neighbour graph of a point set, with the weights of Cesa-Bianchi et al. (2013).

An edge weighs exp(-d² / σ²), where σ² averages the squared widths of its ends, and a point's width is the root mean
square of the distances to its neighbours. So there is no kernel to tune, and the unit of the features does not matter.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError, WorkLimitError, whole_number
from nodecast.core.kernel import kernel
from nodecast.core.memory import check_memory
from nodecast.core.threads import over_range
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import assemble
from nodecast.neighbors.brute_force import Neighbours
from nodecast.neighbors.inverted_file import SAMPLE, without_self
from nodecast.neighbors.points import Matrix, as_points, like, stacked
from nodecast.neighbors.search import NeighbourSearch
from nodecast.neighbors.units import spreads, unevenness

MOST_LINKS = 1_000_000_000  # points times k
_LINK_BYTES = 60  # at the peak
_MAX_EXPONENT = 600.0  # the largest exponent, so that no edge underflows


class Links(NamedTuple):
    """A row per new point, nearest first. Where there are too few, the neighbour is -1 and the weight 0."""

    neighbour: Ints
    distance: Floats
    weight: Floats


class Standardised(NamedTuple):
    graph: Adjacency
    point_set: PointSet
    spread: Floats  # what each column was divided by


@dataclass(frozen=True, eq=False)
class PointSet:
    """The points of a graph, in the order of its nodes: what it takes to join new ones to them."""

    points: Matrix
    width: Floats
    k: int
    metric: str
    columns: Sequence[str] | None = None  # the features' names, where they have any

    @property
    def n_points(self) -> int:
        return len(self.width)

    def take(self, rows: Array) -> PointSet:
        return replace(self, points=self.points[rows], width=self.width[rows])

    def links(self, features: Any) -> Links:
        """How each row of `features` would join these points."""
        found = self._search.nearest(self._aligned(features))
        return Links(*found, self._weights(found, _widths(found)))

    def grown(self, features: Any) -> tuple[PointSet, Edges]:
        """These points and then `features`; and the edges from each new point to its nearest, old or new, once."""
        added = like(self._aligned(features), self.points)
        points = stacked(self.points, added)
        ids = np.arange(self.n_points, points.shape[0], dtype=np.int32)
        search = NeighbourSearch(points, min(self.k + 1, points.shape[0]), self.metric == "cosine")
        found = without_self(search.nearest(added), ids)
        point_set = replace(self, points=points, width=np.concatenate([self.width, _widths(found)]))
        return point_set, point_set._joined(ids, found).edges()

    @cached_property
    def standardised(self) -> Standardised:
        """The same points with each column divided by its standard deviation, and their graph."""
        spread = spreads(self.points)
        scaled = (self.points / spread).astype(self.points.dtype, copy=False)
        graph, _, point_set = neighbour_graph(scaled, self.k, self.metric, None, 0)
        return Standardised(graph, point_set, spread)

    def with_graph(self, graph: Adjacency) -> PointGraph:
        return PointGraph(self, graph)

    def __reduce__(self) -> tuple[Any, ...]:
        return PointSet, (self.points, self.width, self.k, self.metric, self.columns)

    def _aligned(self, features: Any) -> Matrix:
        """New points, with their columns in this set's order where both have names."""
        points, given = as_points(features, self.metric), _column_names(features)
        if given is None or self.columns is None or given == list(self.columns):
            return points
        if sorted(given) != sorted(self.columns) or len(set(given)) < len(given):
            odd = sorted({*given} ^ {*self.columns}) or given
            raise InputError(f"The new points need the same features as the others, but they differ in {odd[:5]}.")
        position = {name: at for at, name in enumerate(given)}
        return points.take([position[name] for name in self.columns], axis=1)

    @cached_property
    def _search(self) -> NeighbourSearch:
        return NeighbourSearch(self.points, min(self.k, self.n_points), self.metric == "cosine")

    def _weights(self, found: Neighbours, width: Floats) -> Floats:
        weights = np.empty(found.distance.shape)

        def weigh(start: int, stop: int) -> None:
            _exponents(*found, width, self.width, weights, start, stop)
            np.exp(weights[start:stop], out=weights[start:stop])  # NumPy's is vectorised

        over_range(weigh, len(weights), found.distance.shape[1])
        return weights

    def _joined(self, ids: Ints, found: Neighbours) -> Adjacency:
        weight, source = self._weights(found, self.width[ids]), np.repeat(ids, found.neighbour.shape[1])
        return assemble(self.n_points, source, found.neighbour.ravel(), weight.ravel(), "max")[0]


@dataclass(frozen=True, eq=False)
class PointGraph:
    """Points and their graph, as `Attributes.points`."""

    point_set: PointSet
    graph: Adjacency

    @cached_property
    def unevenness(self) -> float:
        """Rows of length 1 have lost their units."""
        return unevenness(self.point_set.points) if self.point_set.metric == "euclidean" else 1.0

    @cached_property
    def standardised(self) -> Adjacency | None:
        return self.point_set.standardised.graph if self._is_unedited() else None

    def _is_unedited(self) -> bool:
        """Whether every edge weighs what its ends' distance says. An edge that a user set must not be dropped."""
        source, target, weight = self.graph.edges()
        distance = np.zeros(len(weight))
        for column in self.point_set.points.T:
            distance = np.hypot(distance, column[source].astype(float) - column[target])
        found = Neighbours(target[:, None], distance[:, None])
        return np.allclose(self.point_set._weights(found, self.point_set.width[source])[:, 0], weight, 0, 1e-3)


def neighbour_graph(
    features: Any, k: int, metric: str, exact: bool | None, seed: int
) -> tuple[Adjacency, dict[str, Any], PointSet]:
    """The union of each point's `k` nearest, how it was found, and the points."""
    k, seed = whole_number("k", k, 1), whole_number("seed", seed)
    points = as_points(features, metric)
    n, used = points.shape[0], min(k, points.shape[0] - 1)
    if n * used > MOST_LINKS:
        raise WorkLimitError(f"{n:,} points with {used:,} neighbours each pass {MOST_LINKS:,} edges. Lower k.")
    check_memory(n * used * _LINK_BYTES, f"Joining {n:,} points to {used:,} neighbours each", "Lower k.")
    found, recall = NeighbourSearch(points, used, metric == "cosine").among_themselves(exact, seed)
    point_set = PointSet(points, _widths(found), k, metric, _column_names(features))
    adjacency = point_set._joined(np.arange(n, dtype=np.int32), found)

    how = "exact" if recall is None else f"approximate: {recall:.1%} of the true ones found for {SAMPLE} sampled points"
    notes = [f"each point is joined to its {used:,} nearest by {metric} distance ({how})"]
    if metric == "cosine" and (alone := int((np.diff(adjacency.indptr) == 0).sum())):
        notes.append(f"points without an edge, being all zeros or similar to no other: {alone:,}")
    info = {"weighted": True, "k": used, "metric": metric, "exact": recall is None, "notes": notes}
    return adjacency, info | {"recall": 1.0 if recall is None else recall}, point_set


def _column_names(features: Any) -> list[str] | None:
    names = list(getattr(features, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def _widths(found: Neighbours) -> Floats:
    width = np.zeros(len(found.distance))
    over_range(partial(_root_mean_squares, *found, width), *found.distance.shape)
    return width


@kernel(allocates=False)
def _root_mean_squares(neighbour: Ints, distance: Floats, width: Floats, start: int, stop: int) -> None:
    for row in range(start, stop):
        count, unit, total = 0, 0.0, 0.0
        while count < neighbour.shape[1] and neighbour[row, count] >= 0:
            count, unit = count + 1, distance[row, count]  # in units of the farthest, or squares might underflow
        if unit > 0:
            for slot in range(count):
                total += (distance[row, slot] / unit) ** 2
            width[row] = unit * np.sqrt(total / count)


@kernel(allocates=False)
def _exponents(
    neighbour: Ints, distance: Floats, width: Floats, widths: Floats, exponents: Floats, start: int, stop: int
) -> None:
    """-d² / σ², from the rows' own `width` and their neighbours' `widths`."""
    for row in range(start, stop):
        for slot in range(neighbour.shape[1]):
            exponent = np.inf
            if neighbour[row, slot] >= 0:
                one, other = width[row], widths[neighbour[row, slot]]
                unit = max(one, other)  # or squares might underflow
                ratio = (distance[row, slot] / unit) ** 2 / (1 + (min(one, other) / unit) ** 2) if unit else 0.0
                exponent = min(2 * ratio, _MAX_EXPONENT)
            exponents[row, slot] = -exponent
