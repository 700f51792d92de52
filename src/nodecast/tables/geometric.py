"""Graphs on numbered nodes: arrays of edges, PyTorch Geometric's `Data` and `HeteroData`, and OGB's dictionaries."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array
from nodecast.core.errors import InputError
from nodecast.core.notes import warning
from nodecast.graph.adjacency import Edges
from nodecast.graph.assembly import assemble_directed, clean_rows, is_adjacency
from nodecast.graph.columns import as_array
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph, changed, featured, noted
from nodecast.graph.index import Index
from nodecast.graph.joining import of_types
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.node_features import Placement
from nodecast.tables.table import Table

_EDGE_ARRAYS = ("edge_weight", "edge_type", "edge_attr", "edge_feat")


class _Part(NamedTuple):
    """The edges of one type, or all of them."""

    ends: Any
    arrays: Mapping[str, Any]  # by the names in `_EDGE_ARRAYS`


def from_array(array: Any, options: EdgeOptions) -> Graph:
    """A 2 x m ``edge_index``, or a row of two ids for each edge."""
    ends = as_array(array)
    if ends.ndim == 2 and ends.shape[1] == 2 and len(ends) != 2:
        if ends.dtype.kind == "f" and np.all(ends == np.rint(ends)):
            ends = ends.astype(np.int64)
        if ends.dtype.kind in "iu" and ends.min(initial=0) == 0 and 0 in ends and ends.max() < 2 * ends.size:
            return _graph(_Part(ends.T, {}), None, options)
        if ends.dtype.kind in "iuOU":
            index, rows = EdgeList.of(
                ends[:, 0], ends[:, 1], nodes=np.unique(ends) if ends.dtype.kind in "iu" else None
            )
            return changed(_graph(_Part(np.stack([rows.source, rows.target]), {}), len(index), options), index=index)
    # A bare 2 x 2 array of zeros and ones could be an adjacency matrix as well.
    ambiguous = ends.shape == (2, 2) and np.isin(ends, (0, 1)).all()
    if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu" or ends.min(initial=0) < 0 or ambiguous:
        raise InputError(
            "An array is taken for edges: two columns of ids, or an edge_index, which is two rows of node numbers. "
            f"This one is {ends.dtype} with the shape {ends.shape}. Use Graph.from_scipy for an adjacency matrix, "
            "Graph.from_edges(source, target, weight) for weighted edges, and Graph.from_features for a row per point."
        )
    return _graph(_Part(ends, {}), None, options)


def from_data(data: Any, options: EdgeOptions) -> Graph:
    """PyTorch Geometric's `Data`, or OGB's dictionary, with its node features."""
    get = data.get if isinstance(data, Mapping) else lambda name: getattr(data, name, None)
    if get("edge_index") is None:
        raise InputError("The graph has no edge_index. For points, use Graph.from_features; for adj_t, from_scipy.")
    part = _Part(get("edge_index"), {name: get(name) for name in _EDGE_ARRAYS})
    graph = _graph(part, get("num_nodes"), options, declared=True)
    x = get("node_feat" if isinstance(data, Mapping) else "x")
    return graph if x is None else graph.with_features(x)


def from_hetero(data: Any, options: EdgeOptions) -> Graph:
    """`HeteroData`, or OGB's dictionary of one. Nodes are KIND:i, but for the kind that has labels, which are i."""
    if isinstance(data, Mapping):
        counts, features = dict(data["num_nodes_dict"]), dict(data.get("node_feat_dict") or {})
        parts = {
            key: _Part(ends, {"edge_feat": (data.get("edge_feat_dict") or {}).get(key)})
            for key, ends in data["edge_index_dict"].items()
        }
        labelled = list(features)
    else:
        counts = {kind: data[kind].num_nodes for kind in data.node_types}
        features, labelled = {k: data[k].x for k in counts if "x" in data[k]}, [k for k in counts if "y" in data[k]]
        stores = {key: data[key] for key in data.edge_types}
        parts = {key: _Part(own.edge_index, {n: own.get(n) for n in _EDGE_ARRAYS}) for key, own in stores.items()}
    first = next(iter([*labelled, *counts]))
    kinds = [first, *(kind for kind in counts if kind != first)]
    sizes = [int(counts[kind] or 0) for kind in kinds]
    start, n = dict(zip(kinds, np.cumsum([0, *sizes]).tolist(), strict=False)), sum(sizes)
    # ToUndirected adds each type's mirror image, which the direction of the type says already.
    parts = {key: part for key, part in parts.items() if (key[2], key[1][4:], key[0]) not in parts}
    relations, graphs = [key[1] for key in parts], {}
    for (source, name, target), part in parts.items():
        ends = as_array(part.ends) + np.array([[start[source]], [start[target]]])
        own = replace(options, partial=True, edge_features=_present(options, part))
        name = name if relations.count(name) == 1 else f"{source}__{name}__{target}"
        graphs[name] = _graph(part._replace(ends=ends), n, own, declared=source == target)
    graph = options.finish(of_types(graphs, options.merging), [])
    if len(kinds) > 1:
        ids = [
            f"{kind}:{i}" if kind != first else str(i) for kind, m in zip(kinds, sizes, strict=True) for i in range(m)
        ]
        note = f"nodes are the numbers of {first!r}, and KIND:number for the other kinds"
        graph = noted(changed(graph, index=Index.of(ids)), [note], second_kinds=kinds[1:])
    for kind, x in features.items():
        nodes = graph.index.take(np.arange(start[kind], start[kind] + counts[kind]))
        index, own_features, notes, _ = Placement(graph.index).place(x, nodes)
        own_features = replace(own_features, number_names=(f"{kind}.x",) * len(own_features.number_names))
        graph = featured(graph, index, own_features, notes[:1])
    return graph


def _present(options: EdgeOptions, part: _Part) -> list[str | int]:
    return [name for name in options.edge_features if part.arrays.get(str(name)) is not None]


def _graph(part: _Part, count: int | None, options: EdgeOptions, declared: bool = False) -> Graph:
    """The nodes are 0 to the highest, unless `count` says how many. `declared` edges are directed if any is one-way."""
    ends = as_array(part.ends).astype(np.int64, copy=False)
    count = max(int(count or 0), int(ends.max(initial=-1)) + 1)
    if count > 10_000_000 + 100 * ends.size:
        raise InputError(
            f"An edge_index numbers nodes from 0, but this one has {ends.shape[1]:,} edges on {count:,} nodes. If "
            "the numbers are ids, use Graph.from_edges(*array)."
        )
    arrays = {name: as_array(array) for name, array in part.arrays.items() if array is not None}
    if options.directed is None:
        options = replace(options, directed=declared and not _is_symmetric(ends, count))
    weight = options.weight or ("edge_weight" if "edge_weight" in arrays else "none")
    kind = options.type or ("edge_type" if "edge_type" in arrays else "none")
    options = replace(options, source=1, target=2, weight=weight, type=kind, bipartite=False)
    columns = [pa.chunked_array([_column(array)]) for array in (*ends, *arrays.values())]
    graph = NumberedEdges.of(Table("The graph", columns, ["source", "target", *arrays]), options, range(count)).graph()
    unused = [name for name in arrays if name not in (weight, kind, *options.edge_features)]
    notes = [warning(f"{name} is not used: see weight= and edge_features= of read_graph") for name in unused]
    return changed(graph, info=graph.info | {"notes": notes})


def _column(array: Array) -> pa.Array:
    if array.ndim == 1 or array.shape[1] == 1:
        return pa.array(array.ravel())
    return pa.FixedSizeListArray.from_arrays(array.ravel(), array[0].size)


def _is_symmetric(ends: Array, count: int) -> bool:
    source, target = ends.astype(np.int32)
    edges = clean_rows(Edges(source, target, np.ones(len(source))), int)[0]
    return ends.min(initial=0) < 0 or is_adjacency(*assemble_directed(count, edges, True))
