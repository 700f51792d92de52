"""The points of a graph from features, as a store's tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Ints
from nodecast.graph.columns import to_numpy
from nodecast.neighbors.point_set import PointSet
from nodecast.neighbors.points import is_sparse, offsets, stacked, stored


def gathered_points(
    tables: Sequence[pa.Table], k: int, metric: str, features: int, columns: Sequence[str] | None = None
) -> tuple[PointSet, Ints]:
    """The points of these tables, and the node of each."""
    points = _matrix(tables[0], features)
    if len(tables) > 1:
        points = stacked(points, _matrix(pa.concat_tables(tables[1:], promote_options="permissive"), features))
    width, nodes = (np.concatenate([to_numpy(table[name]) for table in tables]) for name in ("width", "node"))
    return PointSet(points, width, k, metric, columns), nodes


def points_table(point_set: PointSet, nodes: Ints) -> pa.Table:
    """The last points of `point_set`, which are these nodes."""
    rows = slice(point_set.n_points - len(nodes), None)
    points = point_set.points[rows]
    lists = {"values": stored(points)} | ({"columns": points.indices.astype(np.int32)} if is_sparse(points) else {})
    columns = {name: pa.LargeListArray.from_arrays(offsets(points), flat) for name, flat in lists.items()}
    return pa.table({"node": nodes, "width": point_set.width[rows], **columns})


def _matrix(table: pa.Table, features: int) -> Any:
    lists = table["values"].combine_chunks()
    values = lists.flatten().to_numpy().copy()
    if "columns" not in table.column_names:
        return values.reshape(len(table), features)
    from scipy.sparse import csr_array

    columns = table["columns"].combine_chunks().flatten().to_numpy()
    points = csr_array((values, columns, lists.offsets.to_numpy()), (len(table), features), copy=True)
    points.check_format()
    return points
