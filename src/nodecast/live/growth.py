"""A store's graph as the tables that made it: the first graph, and then each batch of nodes, edges and points."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Ints, Offsets
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import from_edges
from nodecast.graph.columns import Column, as_column, comparable, key, select, to_list, to_numpy
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.live.encoding import names_column, names_table
from nodecast.neighbors.point_set import PointSet
from nodecast.neighbors.points import is_sparse, offsets, stacked, stored

Tables = dict[str, pa.Table]
NOTHING = Graph(Adjacency(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0)), Index([]))


def first_tables(graph: Graph) -> Tables:
    tables = _tables(graph.index.column, graph.adjacency.edges())
    if graph.point_set is not None:
        tables["points"] = _points_table(graph.point_set, np.arange(graph.n_nodes, dtype=np.int32))
    return tables


def edge_tables(graph: Graph, batch: Graph, cut: Edges) -> Tables:
    """What `graph` lacks of `batch`, and of the absence of `cut`, whose ends are positions in `batch`."""
    positions, names = _placed(graph.index, batch.index.column)
    source, target, weight = Edges.joined([cut, batch.adjacency.edges()])
    edges = _last_of_each_pair(Edges(positions[source], positions[target], weight))
    if len(edges.weight):
        places, found = _places(_keys(graph.adjacency), edges.source, edges.target)
        present = np.zeros(len(places))
        present[found] = graph.adjacency.weights[places[found]]
        edges = edges.take(edges.weight != present)
    return _tables(names, edges) if len(names) or len(edges.weight) else {}


def point_tables(graph: Graph, point_set: PointSet, nodes: Ints, features: Any, names: Any) -> Tables:
    """New points joined to `point_set`, whose own are the `nodes` of `graph`. By default they are named by position."""
    larger, edges = point_set.grown(features)
    count = larger.n_points - point_set.n_points
    index = Index.of(range(graph.n_nodes, graph.n_nodes + count) if names is None else names)
    if len(index) != count:
        raise InputError(f"nodes names {len(index):,} nodes, but there are {count:,} rows.")
    positions, new = _placed(graph.index, index.column)
    for row in np.flatnonzero(np.isin(positions, nodes))[:1]:
        raise InputError(f"The store has a point named {index[row]!r} already. Give each new point a new id.")
    nodes = np.concatenate([nodes, positions])
    edges = Edges(nodes[edges.source], nodes[edges.target], edges.weight)
    return _tables(new, edges) | {"points": _points_table(larger, positions)}


def grown(graph: Graph, batches: Sequence[Tables], info: Mapping[str, Any]) -> Graph:
    """`graph` with the nodes of these batches after its own, and their weights in place of its own."""
    if graph is NOTHING and len(batches) > 1:  # the first graph is large, and has each edge once already
        graph, batches = grown(graph, batches[:1], info), batches[1:]
    names = [graph.index.column, *(names_column(batch["nodes"]) for batch in batches)]
    index = Index(_joined([column for column in names if len(column)] or names[-1:]))
    edges = Edges.joined(Edges(*(to_numpy(batch["edges"][name]) for name in Edges._fields)) for batch in batches)
    if any(ends.min(initial=0) < 0 or ends.max(initial=-1) >= len(index) for ends in edges[:2]):
        raise ValueError("an edge names a node that is not there")
    if graph is NOTHING:
        return Graph(from_edges(len(index), edges), index, info)
    return Graph(_reweighted(graph.adjacency, len(index), _last_of_each_pair(edges)), index, info)


def gathered_points(
    tables: Sequence[pa.Table], k: int, metric: str, features: int, columns: Sequence[str] | None = None
) -> tuple[PointSet, Ints]:
    """The points of these tables, and the node of each."""
    points = _matrix(tables[0], features)
    if len(tables) > 1:
        points = stacked(points, _matrix(pa.concat_tables(tables[1:], promote_options="permissive"), features))
    width, nodes = (np.concatenate([to_numpy(table[name]) for table in tables]) for name in ("width", "node"))
    return PointSet(points, width, k, metric, columns), nodes


def _tables(names: Column, edges: Edges) -> Tables:
    return {"nodes": names_table(names), "edges": pa.table(edges._asdict())}


def _points_table(point_set: PointSet, nodes: Ints) -> pa.Table:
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


def _placed(index: Index, names: Column) -> tuple[Ints, Column]:
    """The positions of distinct names once those that `index` lacks have been put after it, and those names."""
    positions = index.find(names)
    lacking = positions < 0
    positions[lacking] = np.arange(len(index), len(index) + lacking.sum())
    names = select(names, lacking)
    if not isinstance(index.column, list) and pa.types.is_integer(index.column.type):
        names = as_column(list(map(key, to_list(names))), "nodes")  # or one "7" would turn every id into text
    return positions, names


def _joined(columns: list[Column]) -> Column:
    parts: list[Any] = comparable(*columns)
    if isinstance(parts[0], list):
        return [name for part in parts for name in part]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def _last_of_each_pair(edges: Edges) -> Edges:
    low, high = np.minimum(edges.source, edges.target), np.maximum(edges.source, edges.target)
    last = len(low) - 1 - np.unique(_key(low, high)[::-1], return_index=True)[1]
    return Edges(low, high, edges.weight).take(last[low[last] != high[last]])


def _key(row: Ints, column: Ints) -> Offsets:
    return row.astype(np.int64) << 32 | column


def _keys(graph: Adjacency) -> Offsets:
    return _key(graph.rows(), graph.indices)


def _places(keys: Offsets, row: Ints, column: Ints) -> tuple[Array, Array]:
    """Where these entries stand or belong among a graph's, and which of them are there."""
    wanted = _key(row, column)
    places = np.searchsorted(keys, wanted)
    return places, np.searchsorted(keys, wanted, "right") > places


def _reweighted(graph: Adjacency, n: int, edges: Edges) -> Adjacency:
    """`graph` on `n` nodes, with the weights of these distinct edges set. A weight of 0 removes an edge."""
    both = Edges.joined([edges, Edges(edges.target, edges.source, edges.weight)])
    both = both.take(np.argsort(_key(both.source, both.target)))
    places, found = _places(_keys(graph), both.source, both.target)
    kept = both.weight > 0
    gone, slots = places[found], (places - np.cumsum(found) + found)[kept]
    indices = np.insert(np.delete(graph.indices, gone), slots, both.target[kept])
    weights = np.insert(np.delete(graph.weights, gone), slots, both.weight[kept])
    counts = np.pad(np.diff(graph.indptr), (0, n - graph.n_nodes))
    counts += np.bincount(both.source[kept], minlength=n) - np.bincount(both.source[found], minlength=n)
    return Adjacency(np.concatenate([[0], np.cumsum(counts)]), indices, weights)
