"""Read and write a graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from nodecast.core.arguments import listed
from nodecast.core.arrays import Floats
from nodecast.core.types import GraphLike, MatrixLike, PathLike, TableSource
from nodecast.graph.assembly import Repeats
from nodecast.graph.columns import to_arrow
from nodecast.graph.graph import Graph, noted
from nodecast.graph.relations import strong_rows
from nodecast.io.atomic import Destination
from nodecast.io.edge_tables import EdgeReader
from nodecast.io.formats import Dialect
from nodecast.io.graphml import write_graphml
from nodecast.io.node_features import NodeFeatureOptions
from nodecast.io.saved import save
from nodecast.io.writers import FORMATS, output_format, packing, write_table
from nodecast.tables.coerce import as_graph
from nodecast.tables.edges import EdgeOptions
from nodecast.tables.table import Choice

GRAPH_FORMATS = ("ncg", *FORMATS)


def read_graph(
    path: PathLike | IO[bytes] | GraphLike | Mapping[str, PathLike | GraphLike],
    source: Choice = None,
    target: Choice = None,
    weight: Choice = None,
    *,
    directed: bool | None = None,
    type: Choice = None,
    bipartite: bool | None = None,
    signed: bool = False,
    edge_features: Sequence[str | int] | None = None,
    repeats: Repeats = None,
    distances: bool | None = None,
    min_weight: float | None = None,
    node_features: TableSource | MatrixLike | None = None,
    skip: Sequence[str | int] | None = None,
    node_features_id: Choice = None,
    node_features_header: bool | None = None,
    node_features_delimiter: str | None = None,
    node_features_sheet: str | None = None,
    id: str | None = None,
    header: bool | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbatim: bool = False,
    like: Graph | None = None,
) -> Graph:
    """Read a graph from a file, a frame of edges or another library's object.

    Columns go by name, or by number from 1. What is not given is found from the names and the contents, and where
    there are two sensible readings an `InputError` names the option that decides.

    Parameters
    ----------
    path : path, open file, frame, graph object, or a mapping of them
        The edges. A mapping gives a table for each type of edge.
    source, target : str or int, optional
        The columns of each edge's ends.
    weight : str or int, optional
        The column of similarities, or ``"none"``.
    directed : bool, optional
        Whether edges have a direction. By default they do if the format or object says so, or if the columns have
        names such as sender and receiver.
    type : str or int, optional
        The column with each edge's type, or ``"none"``.
    bipartite : bool, optional
        Whether the two columns name different kinds of node. The second's ids become ``COLUMN:id``.
    signed : bool, default False
        Take negative weights as a type of their own, and as no edge of the undirected graph.
    edge_features : sequence of str or int, optional
        Columns of numbers or dates, which are summarised at each node by direction and type.
    repeats : {"sum", "max"}, optional
        How to merge the rows of one pair. By default weights add up, and an edge without one counts once.
    distances : bool, optional
        Whether the weights are lengths, so that larger is farther.
    min_weight : float, optional
        Drop edges lighter than this.
    node_features : path, frame, array or sparse matrix, optional
        A row for each node, as for `Graph.with_features`.
    skip : sequence of str or int, optional
        Columns of the node features to leave out.
    node_features_id : str or int, optional
        Their column of ids, or ``"none"`` if row i is for the node named i.
    node_features_header, node_features_delimiter, node_features_sheet : optional
        As `header`, `delimiter` and `sheet`, for the file of node features.
    id : str, optional
        The node attribute that names the nodes of a graph file.
    header : bool, optional
        Whether the first row names the columns.
    format : str, optional
        The file's format, if neither its name nor its content tells.
    delimiter : str, optional
        What separates the cells of a text file.
    encoding : str, optional
        The encoding of text files, if not UTF-8.
    sheet : str, optional
        The sheet of a workbook.
    verbatim : bool, default False
        Keep the apostrophe of a cell such as ``'=1+1``.
    like : Graph, optional
        Read a batch for `Store.grow` with the options of this earlier graph, where none is given. Its ``repeats``
        holds, and ``min_weight`` is left to the store.

    Returns
    -------
    Graph
        Its ``info["notes"]`` says what was chosen.

    Examples
    --------
    >>> import nodecast as nc
    >>> from pathlib import Path
    >>> _ = Path("payments.csv").write_text("sender,receiver,amount\\nann,bob,20\\nbob,cy,5\\nann,bob,7\\n")
    >>> nc.read_graph("payments.csv", edge_features=["amount"])
    <Graph: 3 nodes, 2 edges, directed, 1 edge feature>
    """
    kinds = directed, type, bipartite, signed, listed(edge_features)
    options = EdgeOptions(source, target, weight, header, repeats, distances, min_weight, *kinds)
    saved = {"header": header, "id": id, **vars(Dialect(delimiter, encoding, sheet, verbatim, format))}
    saved = {name: value for name, value in saved.items() if value is not None and (value or name == "header")}
    saved = saved if like is None else like.info.get("dialect", {}) | saved
    own = {name: value for name, value in saved.items() if name not in ("header", "id")}
    reader = EdgeReader(replace(options, header=saved.get("header")), Dialect(**own), saved.get("id"))
    graph = reader.read(path) if like is None else reader.read_more(like, path)
    graph = noted(graph, [], dialect=saved) if saved else graph
    dialect = Dialect(node_features_delimiter, encoding, node_features_sheet, verbatim)
    features = NodeFeatureOptions(node_features, listed(skip), node_features_id, node_features_header, dialect)
    return features.added_to(graph, None if like is None else like.node_features)


def write_graph(graph: GraphLike, destination: Destination, format: str | None = None, verbatim: bool = False) -> int:
    """Write a graph as a saved graph, as GraphML or as a table of edges.

    A saved graph, ``.ncg``, holds all that the graph carries, and `read_graph` maps it into memory. A table holds
    any directions, types and edge features, but no node features. GraphML holds the undirected graph alone.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph.
    destination : path or None
        Where to write; None is standard output. A file appears whole or not at all.
    format : {"ncg", "graphml", "csv", "tsv", "jsonl", "json", "parquet"}, optional
        By default, as the file's name ends.
    verbatim : bool, default False
        Do not put an apostrophe before a cell that a spreadsheet would run as a formula.

    Returns
    -------
    int
        How many cells got such an apostrophe.

    Examples
    --------
    >>> import nodecast as nc
    >>> _ = nc.write_graph(nc.Graph.from_edges(["a", "b"], ["b", "c"], directed=True), "graph.ncg")
    >>> nc.read_graph("graph.ncg")
    <Graph: 3 nodes, 2 edges, directed>
    """
    own, format = as_graph(graph), output_format(destination, format, GRAPH_FORMATS)
    if format == "ncg":
        with packing(destination) as stream:
            save(own, stream)
    elif format == "graphml":
        write_graphml(own, {"node": to_arrow(own.index.column)}, destination)
    else:
        return write_table(_edge_table(own), destination, format, verbatim)
    return 0


def _edge_table(graph: Graph) -> dict[str, Any]:
    """A row for each edge; or the rows as they were given, if merging them would lose what they carry."""
    rows, others = graph.edge_list, dict[str, Any]()
    weight: Floats | None
    if rows is None or rows.is_plain:
        source, target, weight = graph.adjacency.edges()
    else:
        rows = strong_rows(rows, graph.adjacency, graph.info.get("min_weight"))
        source, target, weight = rows.source, rows.target, rows.weight
        others = ({} if rows.types == ("",) else {"type": np.array(rows.types, object)[rows.codes]}) | {**rows.features}
    alone = np.ones(graph.n_nodes, bool)  # a loop is no edge, but keeps its node
    alone[source] = alone[target] = False
    ids, loops = to_arrow(graph.index.column), np.flatnonzero(alone)
    table = {name: ids.take(np.concatenate([end, loops])) for name, end in (("source", source), ("target", target))}
    if weight is not None or graph.info.get("repeats") == "sum":
        table["weight"] = np.pad(np.ones(len(source)) if weight is None else weight, (0, len(loops)))
    for name, values in others.items():
        gap = values[0] if values.dtype == object and len(values) else np.nan
        table.setdefault(name, pa.array(np.append(values, [gap] * len(loops)), from_pandas=True))
    return table
