"""Read and write a graph."""

from typing import Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.graph.assembly import Repeats
from nodecast.graph.columns import to_arrow
from nodecast.graph.graph import Graph
from nodecast.io.atomic import Destination
from nodecast.io.formats import Dialect, load
from nodecast.io.graph_tables import Network
from nodecast.io.graphml import write_graphml
from nodecast.io.saved import save
from nodecast.io.sheets import EDGE_SHEETS
from nodecast.io.writers import FORMATS, output_format, packing, write_table
from nodecast.tables.coerce import as_graph
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.table import Choice, Table

GRAPH_FORMATS = ("ncg", *FORMATS)


def read_graph(
    path: Any,
    source: Choice = None,
    target: Choice = None,
    weight: Choice = None,
    *,
    id: str | None = None,
    repeats: Repeats = None,
    distances: bool = False,
    min_weight: float | None = None,
    header: bool | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbatim: bool = False,
) -> Graph:
    """The graph in a file, or in a pandas or Polars frame of edges. `graph.info["notes"]` says what was chosen.

    `source`, `target` and `weight` name columns, or number them from 1; `weight="none"` ignores weights. `id` names
    the node attribute that identifies the nodes of a graph file. `distances` reads weights as lengths, and
    `min_weight` drops lighter edges. The rest say how a table is saved, where that is not found rightly.
    """
    options = EdgeOptions(source, target, weight, header, repeats, distances, min_weight)
    content = load(path, Dialect(delimiter, encoding, sheet, verbatim, format), header, EDGE_SHEETS)
    if isinstance(content, Network):
        return content.graph(options, id)
    if id is not None:
        raise InputError(f"{content.name} has no node attributes for --id. For the labels' column of ids, use --node.")
    if not isinstance(content, Table):
        return content.graph(options)
    edges = NumberedEdges.of(content, options)
    del content
    return edges.graph()


def write_graph(graph: Any, destination: Destination, format: str | None = None, verbatim: bool = False) -> int:
    """Write a graph as its file's name asks: `.ncg`, which `read_graph` maps into memory; GraphML; or a table of edges.

    Returns how many cells were kept from being formulas.
    """
    graph, format = as_graph(graph), output_format(destination, format, GRAPH_FORMATS)
    if format == "ncg":
        with packing(destination) as stream:
            save(graph, stream)
    elif format == "graphml":
        write_graphml(graph, {"node": to_arrow(graph.index.column)}, destination)
    else:
        return write_table(_edge_table(graph), destination, format, verbatim)
    return 0


def _edge_table(graph: Graph) -> dict[str, Any]:
    source, target, weight = graph.adjacency.edges()
    alone = np.flatnonzero(graph.adjacency.degree == 0)  # a loop of weight 0 is no edge, but keeps its node
    ids = to_arrow(graph.index.column)
    ends = {name: ids.take(np.concatenate([end, alone])) for name, end in (("source", source), ("target", target))}
    return ends | {"weight": np.pad(weight, (0, len(alone)))}
