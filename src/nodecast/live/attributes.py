"""What a store's graph carries beside its adjacency: the rows behind its edges, node features, and points.

A write keeps its rows and features as the record of a saved graph, whose ids are positions in the store.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Bools, Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph, edgeless
from nodecast.graph.index import Index
from nodecast.graph.node_features import of_numbers, overlaid, padded, side_by_side
from nodecast.io.records import from_record, to_record
from nodecast.live.encoding import Tables
from nodecast.live.pairs import pair_keys, unordered_keys
from nodecast.live.points import gathered_points
from nodecast.neighbors.point_set import PointSet


def rows_table(positions: Ints, rows: EdgeList | None, replacing: bool = False) -> Tables:
    """`rows` are on the nodes at `positions`. If `replacing`, they take the place of their edges' earlier rows."""
    return {} if rows is None else {"rows": _record(positions, {"replacing": replacing}, edge_list=rows)}


def features_table(positions: Ints, features: FeatureMatrix | None) -> Tables:
    return {} if features is None else {"features": _record(positions, {}, node_features=features)}


def record_of(table: pa.Table, n: int) -> tuple[Graph, Ints]:
    """What one of those tables holds, and the positions of its nodes among `n`."""
    part = from_record(table.to_batches()[0])
    if part.n_nodes and not 0 <= part.nodes.min() <= part.nodes.max() < n:
        raise ValueError("a record names a node that is not there")
    return part, part.nodes.astype(np.int32)


def _record(positions: Ints, info: Mapping[str, Any], **parts: Any) -> pa.Table:
    ids = Index(pa.chunked_array([positions.astype(np.int64)]))
    return pa.Table.from_batches([to_record(edgeless(ids, info, **parts))])


class Carried:
    """The attributes of a log's tables so far."""

    def __init__(self, points: Mapping[str, Any] | None) -> None:
        self.rows: EdgeList | None = None
        self.points: tuple[PointSet, Ints] | None = None  # with the node of each
        self.features: FeatureMatrix | None = None
        self._point_settings = points or {}
        self._point_tables: list[pa.Table] = []

    def after(self, batches: Sequence[Tables], n: int) -> "Carried":
        """With these batches too, on `n` nodes."""
        new = Carried(self._point_settings)
        new._point_tables = self._point_tables + [batch["points"] for batch in batches if "points" in batch]
        more_points = len(new._point_tables) > len(self._point_tables)
        new.points = gathered_points(new._point_tables, **self._point_settings) if more_points else self.points
        placed = [record_of(batch[name], n) for batch in batches for name in ("rows", "features") if name in batch]
        lists = [(p.edge_list.renumbered(at), p.info["replacing"]) for p, at in placed if p.edge_list is not None]
        new.rows = joined_rows(lists if self.rows is None else [(self.rows, False), *lists]) if lists else self.rows
        described = [(part.node_features, at) for part, at in placed if part.node_features]
        new.features = self.features_with(described, n)
        return new

    def features_with(self, parts: Sequence[tuple[FeatureMatrix, Ints]], n: int) -> FeatureMatrix | None:
        """The features of `n` nodes, once `parts` have replaced those of their nodes."""
        if not parts:
            return self.features and padded(self.features, n)
        old = [(self.features, np.arange(len(self.features.present), dtype=np.int32))] if self.features else []
        return overlaid([*old, *parts], n)

    def graph(self, adjacency: Adjacency, index: Index, info: Mapping[str, Any]) -> Graph:
        point_set, features = None, self.features
        if self.points is not None:
            point_set, nodes = self.points
            if not np.array_equal(nodes, np.arange(len(index))):  # some nodes are no points, so features have gaps
                own = overlaid([(of_numbers(point_set.points, point_set.columns), nodes)], len(index))
                point_set, features = None, side_by_side(own, features)
        if not info["weighted"] and (
            adjacency.weight_range != (1, 1) or (self.rows is not None and self.rows.weight is not None)
        ):
            info = {**info, "weighted": True, "repeats": "max"}  # weights were set, and other edges still count once
        return Graph(adjacency, index, info, point_set, self.rows, features)


def joined_rows(parts: Sequence[tuple[EdgeList, bool]]) -> EdgeList:
    """Lists one after another, each with whether it replaces its edges' earlier rows. A weight of 0 only removes."""
    parts = [part for part in parts if len(part[0])] or parts[:1]
    rows = EdgeList.joined([own for own, _ in parts]) if len(parts) > 1 else parts[0][0]
    if not any(replacing for _, replacing in parts):
        return rows
    sizes = [len(own) for own, _ in parts]
    part, replacing = np.repeat(np.arange(len(parts)), sizes), np.repeat([flag for _, flag in parts], sizes)
    touched = np.zeros(max(rows.source.max(initial=0), rows.target.max(initial=0)) + 1, bool)
    touched[rows.source[replacing]] = touched[rows.target[replacing]] = True
    near = np.flatnonzero(touched[rows.source] & touched[rows.target])
    edge = _edge_numbers(rows.take(near))
    last = np.zeros(len(near), int)
    np.maximum.at(last, edge, part[near] * replacing[near])
    kept: Bools = np.ones(len(rows), bool) if rows.weight is None else ~replacing | (rows.weight != 0)
    kept[near] &= part[near] >= last[edge]
    return rows.take(kept)


def both_ways(rows: EdgeList) -> EdgeList:
    """With each undirected row listed in reverse too, so that a symmetric list stays so."""
    undirected = rows.take(~_is_directed(rows))
    return EdgeList.joined([rows, replace(undirected, source=undirected.target, target=undirected.source)])


def _is_directed(rows: EdgeList) -> Bools:
    return np.full(len(rows), rows.directed[0]) if rows.type is None else np.array(rows.directed)[rows.type]


def _edge_numbers(rows: EdgeList) -> Array:
    """The same number for the rows of one type and pair, whose order matters only if the type is directed."""
    numbers = np.unique(np.where(_is_directed(rows), pair_keys(rows), unordered_keys(rows)), return_inverse=True)[1]
    return numbers if rows.type is None else np.unique(numbers * len(rows.types) + rows.type, return_inverse=True)[1]
