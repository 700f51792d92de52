"""One graph from several: what reading their rows as one list would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nodecast.core.notes import is_warning
from nodecast.graph.assembly import Repeats
from nodecast.graph.edge_list import EdgeList, without_light_edges
from nodecast.graph.graph import Graph, changed, rows_of
from nodecast.graph.index import factorize
from nodecast.graph.node_features import overlaid


def joined(graph: Graph, batches: Sequence[Graph]) -> Graph:
    """`graph` with the nodes, rows and node features of `batches`, which name nodes by their own ids.

    New nodes come after the old ones. Rows merge by `graph`'s own rule for repeats and its least weight, and a node's
    new features replace its old ones. The points of `graph` are kept only while no node is added.
    """
    if not batches:
        return graph
    parts, info = [graph, *batches], graph.info
    index, positions = factorize(*(part.index.column for part in parts))
    lists = [rows_of(part).renumbered(own) for part, own in zip(parts, positions, strict=True)]
    rows = EdgeList.joined([own for own in lists if len(own)] or lists[:1])
    adjacency, merging = rows.merged(index, info.get("repeats"))
    info |= merging
    if (min_weight := info.get("min_weight")) is not None:
        adjacency = without_light_edges(adjacency, min_weight)
    if kinds := [kind for part in parts for kind in part.info.get("second_kinds", ())]:
        info["second_kinds"] = list(dict.fromkeys(kinds))
    described = [(part.node_features, own) for part, own in zip(parts, positions, strict=True) if part.node_features]
    features = overlaid(described, len(index)) if described else None
    point_set = graph.point_set if len(index) == graph.n_nodes else None
    return Graph(adjacency, index, info, point_set, rows if rows.adds_to(info) or min_weight else None, features)


def as_type(rows: EdgeList, name: str) -> EdgeList:
    """The rows of the table of that name, among others."""
    return replace(rows, types=tuple(f"{name}: {own}" if own else name for own in rows.types))


def of_types(graphs: Mapping[str, Graph], repeats: Repeats = None) -> Graph:
    """One graph in which the rows of each of `graphs` are the type of that name."""
    typed, notes, reading = [], [], {}
    for name, graph in graphs.items():
        rows = as_type(rows_of(graph), name)
        typed.append(changed(graph, edge_list=rows, info=graph.info | {"repeats": repeats}))
        notes += [note if is_warning(note) else f"{name}: {note}" for note in graph.info.get("notes", [])]
        reading[name] = graph.info.get("reading", {}).get("", {})
    graph = joined(typed[0], typed[1:])
    return changed(graph, info=graph.info | {"notes": list(dict.fromkeys(notes)), "reading": reading})
