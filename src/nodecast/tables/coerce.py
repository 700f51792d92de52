"""Accept a graph and its labels in any form that users hold them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.core.notes import is_warning
from nodecast.graph.columns import as_array
from nodecast.graph.graph import Graph, changed, graph_of_object, noted
from nodecast.graph.labels import Labels
from nodecast.graph.objects import GraphObject
from nodecast.graph.spelling import respelled
from nodecast.neighbors.points import from_sparse_tensor
from nodecast.tables.classes import check_class_count
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.frames import frame_columns, is_frame
from nodecast.tables.geometric import from_array, from_data, from_hetero
from nodecast.tables.label_arrays import array_labels, frame_labels, series_labels
from nodecast.tables.matrices import matrix_graph
from nodecast.tables.table import Table


def as_graph(graph: Any, options: EdgeOptions = EdgeOptions()) -> Graph:  # noqa: B008
    """A `Graph`, from itself or from another library's object, whose edges are read with `options`."""
    if isinstance(graph, Graph):
        return graph
    if is_frame(graph):
        return NumberedEdges.of(Table.of(graph), options).graph()
    if hasattr(graph := from_sparse_tensor(graph), "tocsr"):
        return matrix_graph("The matrix", graph, None, options, [])
    if hasattr(graph, "is_multigraph") or hasattr(graph, "get_edgelist"):
        return _from_object(GraphObject.of(graph), options)
    if hasattr(graph, "obsp"):
        return _from_anndata(graph, options)
    keys = graph if isinstance(graph, Mapping) else ()
    if "edge_index_dict" in keys or hasattr(graph, "edge_types"):
        return from_hetero(graph, options)
    if "edge_index" in keys or hasattr(graph, "edge_index"):
        return from_data(graph, options)
    if len(getattr(graph, "shape", ())) == 2 or _lists_pairs(graph):
        return from_array(graph, options)
    raise InputError(
        "The graph must be a Graph, a SciPy sparse matrix, a frame or an array of edges, or a graph of NetworkX, "
        f"igraph, PyTorch Geometric, OGB or AnnData, not {type(graph).__name__}. Make one with read_graph, "
        "Graph.from_edges, Graph.from_scipy or Graph.from_features."
    )


def as_labels(labels: Any, graph: Graph | None = None, numeric: bool = False) -> Labels:
    """From a mapping, a pandas Series, a frame, or an array whose entry i is for the node of `graph` named i.

    With `numeric` they are measurements, among which -1 is a value like any other.
    """
    if isinstance(labels, Labels):
        return labels
    if isinstance(labels, Mapping):
        only = next(iter(labels.values())) if len(labels) == 1 else None  # OGB keys an array by the kind of node
        return array_labels(only, graph, numeric) if getattr(only, "shape", ()) else Labels.of(labels)
    labels = labels.compute() if hasattr(labels, "npartitions") else labels
    if hasattr(labels, "iloc") and labels.ndim == 1:
        return series_labels(labels, numeric)
    if is_frame(labels):
        return frame_labels(labels, graph, numeric)
    if isinstance(labels, list | tuple | pa.Array | pa.ChunkedArray) or hasattr(labels, "__array__"):
        return array_labels(labels, graph, numeric)
    raise InputError(
        "Labels must be a mapping, a pandas Series, a frame with a row per node, or an array whose entry i is for the "
        f"node named i, not {type(labels).__name__}. For a file, use read_labels."
    )


def graph_and_labels(graph: Any, labels: Any, numeric: bool = False, any_classes: bool = False) -> tuple[Graph, Labels]:
    """`as_graph` and `as_labels`, with ids spelled as in the graph. For AnnData, `labels` may name a column of ``obs``.

    Labels that look like measurements or ids are asked about, unless `numeric` or `any_classes`.
    """
    if isinstance(labels, str) and hasattr(graph, "obs"):
        if labels not in graph.obs:
            raise InputError(f"obs has no column {labels!r}. Its columns are {', '.join(map(repr, graph.obs))}.")
        labels = graph.obs[labels]
    graph = as_graph(graph)
    labels = respelled(as_labels(labels, graph, numeric), graph.index)
    if not (numeric or any_classes):
        check_class_count(labels)
    return graph, labels


def _lists_pairs(rows: Any) -> bool:
    return isinstance(rows, list) and len(rows) > 2 and all(isinstance(r, tuple) and len(r) == 2 for r in rows)


def _from_object(graph: GraphObject, options: EdgeOptions) -> Graph:
    """Only the attribute `weight` is used without being named."""
    weight = options.weight or ("weight" if "weight" in graph.attributes else "none")
    if options == EdgeOptions():
        return graph_of_object(graph, "weight", None)
    import pandas as pd

    frame = frame_columns(pd.DataFrame({name: graph.values(name) for name in graph.attributes}))
    columns = [pa.chunked_array([end]) for end in graph.ends] + frame.columns
    table = Table("The graph", columns, ["source", "target", *frame.header], directed=graph.directed)
    options = replace(options, source=1, target=2, weight=weight, type=options.type or "none", bipartite=False)
    read = NumberedEdges.of(table, options, range(len(graph.nodes))).graph()
    notes = graph.unused(weight, options.type, *options.edge_features)
    return changed(read, index=graph.nodes, info=read.info | {"notes": notes})


def _from_anndata(data: Any, options: EdgeOptions) -> Graph:
    """The neighbour graph that scanpy leaves in ``obsp``, with any principal components as features."""
    if "connectivities" not in data.obsp:
        raise InputError(
            "The AnnData object has no obsp['connectivities']. Run scanpy.pp.neighbors first, or make the graph with "
            "Graph.from_features(data.obsm['X_pca'], nodes=data.obs_names)."
        )
    from scipy.sparse import csr_array

    matrix, options = csr_array(data.obsp["connectivities"]), replace(options, distances=bool(options.distances))
    graph = noted(matrix_graph("obsp", matrix, data.obs_names, options, []), ["edges from obsp['connectivities']"])
    return (
        graph.with_features(as_array(data.obsm["X_pca"]), np.asarray(data.obs_names)) if "X_pca" in data.obsm else graph
    )


def unseen_warnings(made: Graph | Labels, given: Any) -> list[str]:
    """Whoever passes another library's graph, or labels, has not seen how they were read."""
    return [] if made is given else [note for note in made.info.get("notes", []) if is_warning(note)]
