"""Read the edges of a graph from one source or several, or more edges for a graph that was read before."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from nodecast.core.errors import InputError
from nodecast.graph.graph import Graph, rows_of
from nodecast.graph.joining import of_types
from nodecast.io.formats import Content, Dialect, load
from nodecast.io.graph_tables import GraphTables
from nodecast.io.matrices import Matrix
from nodecast.io.saved import Saved
from nodecast.io.sheets import EDGE_SHEETS
from nodecast.io.source import Source
from nodecast.tables.coerce import as_graph
from nodecast.tables.edge_columns import names_a_column, settled_header
from nodecast.tables.edge_ends import ends, names_two_kinds
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.frames import is_frame
from nodecast.tables.table import Choice, Table

_COLUMNS = ("source", "target", "weight", "type")


@dataclass(frozen=True)
class EdgeReader:
    """The options of `read_graph` that are about edges."""

    options: EdgeOptions
    dialect: Dialect = Dialect()  # noqa: RUF009
    id: str | None = None

    def read(self, location: Any) -> Graph:
        if _is_several(location):
            return self._read_several({str(name): self._loaded(own) for name, own in location.items()})
        content = self._loaded(location)
        if isinstance(content, GraphTables):
            return content.graph(self.options, self.id)
        if self.id is not None:
            raise InputError(
                f"{getattr(content, 'name', 'The graph')} has no node attributes for --id. For the labels' column of "
                "ids, use --node; for that of the node features, --node-features-id."
            )
        if isinstance(content, Matrix | Saved):
            return content.graph(self.options)
        if not isinstance(content, Table):
            return as_graph(content, self.options)
        edges = NumberedEdges.of(content, self.options)
        del content, location
        return edges.graph()

    def read_more(self, graph: Graph, location: Any) -> Graph:
        """Further rows for `graph`, read as its own were unless these options say otherwise. Pass them to `joined`."""
        readings = graph.info.get("reading") or {"": {}}
        if not _is_several(location):
            if "" not in readings:
                raise InputError(
                    f"The graph was read from a table for each type: {', '.join(map(repr, readings))}. Say which type "
                    "these edges are, as in --edges TYPE=FILE; in Python, pass a mapping from type to table."
                )
            return self._read_like(graph, self._loaded(location), readings[""])
        graphs = {
            str(name): self._read_like(graph, self._loaded(own), readings.get(name), str(name))
            for name, own in location.items()
        }
        return of_types(graphs, graph.info.get("repeats"))

    def _loaded(self, location: Any) -> Any:
        if isinstance(location, Graph):
            return Saved("The graph", location, from_file=False)
        is_file = isinstance(location, str | os.PathLike | Source | Content) or hasattr(location, "read")
        return (
            load(location, self.dialect, self.options.header, EDGE_SHEETS)
            if is_file or is_frame(location)
            else location
        )

    def _read_several(self, contents: dict[str, Any]) -> Graph:
        given, options = self.options, options_by_table(self.options, contents)
        graphs = {name: replace(self, options=options[name]).read(content) for name, content in contents.items()}
        graph = of_types(graphs, given.merging)
        given.check_weighted("The graph", rows_of(graph).weight is not None)
        return given.finish(graph, [])

    def _read_like(self, graph: Graph, content: Any, reading: Mapping[str, Any] | None, name: str = "") -> Graph:
        """`reading` is how the earlier table was read: empty if that is not known, and None for a new type."""
        rows, unset = graph.edge_list, EdgeOptions()
        if reading == {}:
            reading = {"directed": graph.directed, "type": None if graph.types and not name else "none"}
            reading |= {"signed": rows.signed, "edge_features": list(rows.features)} if rows is not None else {}
        earlier = replace(unset, **(reading or {"type": "none"}))
        if isinstance(content, Table):
            earlier = _without_absent(earlier, content)
        else:
            earlier = replace(earlier, source=None, target=None, weight="none" if earlier.unweighted else None)
        given = {key: value for key, value in vars(self.options).items() if value != getattr(unset, key)}
        options = replace(replace(earlier, **given), repeats=graph.info.get("repeats"), min_weight=None, partial=True)
        options = replace(unset, partial=True) if isinstance(content, Saved) else options
        more = replace(self, options=options).read(content)
        what = getattr(content, "name", "The new graph")
        if (reading or {}).get("weight") not in (None, "none") and len(rows_of(more)) and rows_of(more).weight is None:
            raise InputError(f"{what} has no weights, but the graph's edges have. Name their column with --weight.")
        if rows is not None and "" not in rows.types and not name and "" in rows_of(more).types and more.n_edges:
            raise InputError(f"{what} has no types, but the graph's edges have. Name their column with --type.")
        return more


def options_by_table(given: EdgeOptions, contents: Mapping[str, Any]) -> dict[str, EdgeOptions]:
    """A column that the user named is looked for in each table, and must be in one."""
    tables = {name: content for name, content in contents.items() if isinstance(content, Table)}
    for choice in (*(getattr(given, name) for name in _COLUMNS), *given.edge_features):
        if tables and not any(_has(table, choice) for table in tables.values()):
            listings = " ".join(f"{table.name}: {_headed(table).listing()}" for table in tables.values())
            raise InputError(f"No table of edges has the column {choice!r}. {listings}")
    options = {name: replace(given, partial=True, type=given.type or "none") for name in contents}
    for name, table in tables.items():
        features = [choice for choice in given.edge_features if _has(table, choice)]
        own = _without_absent(replace(options[name], edge_features=features), table)
        options[name] = replace(own, type=own.type or "none")
    if given.bipartite and (two := [name for name, table in tables.items() if _two_kinds(table, options[name])]):
        options = {name: replace(own, bipartite=name in two) for name, own in options.items()}
    return options


def _is_several(location: Any) -> bool:
    """OGB's dictionaries are mappings too."""
    if isinstance(location, Mapping) and not location:
        raise InputError("The mapping names no table of edges.")
    return isinstance(location, Mapping) and not {"edge_index", "edge_index_dict"} & set(location)


def _headed(table: Table) -> Table:
    return table if table.header is not None or not len(table) else replace(table, header=table.row(0))


def _has(table: Table, choice: Choice) -> bool:
    if choice in (None, False, "none") or str(choice).lstrip("-").isdecimal():
        return choice in (None, False, "none") or abs(int(choice or 0)) <= table.width
    return names_a_column(_headed(table), (choice,))


def _without_absent(options: EdgeOptions, table: Table) -> EdgeOptions:
    absent: dict[str, Any] = {name: None for name in _COLUMNS if not _has(table, getattr(options, name))}
    return replace(options, **absent)


def _two_kinds(table: Table, options: EdgeOptions) -> bool:
    chosen = options.source, options.target
    table = settled_header(table, chosen, options.header)
    return bool(table.bipartite) or names_two_kinds(table, *ends(table, chosen))
