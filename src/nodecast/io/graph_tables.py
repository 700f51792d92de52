"""What a graph file holds: a table of nodes and a table of edges, each with its attributes as text."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.graph.columns import Column
from nodecast.graph.graph import Graph, changed, noted
from nodecast.graph.index import Index, factorize
from nodecast.tables import names
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.numbers import numeric_share
from nodecast.tables.table import Table

DEEPEST = 100  # levels of nesting
MOST_ATTRIBUTES = 1000
MOST_UNLISTED = 1_000_000  # nodes that a file may declare beyond one for each of its bytes


class Records:
    """Collects the nodes or the edges of a file. `keys` name the cells that each has: its id, or its ends."""

    def __init__(self, name: str, *keys: str, unit: str = "line") -> None:
        self.name, self.keys, self._unit = name, keys, unit
        self.defaults: dict[str, str] = {}
        self._lines: list[int] = []
        self._cells: list[list[str | None]] = [[] for _ in keys]
        self._attributes: dict[str, dict[int, str]] = {}

    def add(self, line: int, *cells: str | None) -> int:
        """Start a record, and return its row."""
        self._lines.append(line)
        for column, cell in zip(self._cells, cells, strict=True):
            column.append(cell and cell.strip())
        return len(self._lines) - 1

    def set(self, row: int, attribute: str, value: str) -> None:
        self._attributes.setdefault(attribute, {})[row] = value.strip()
        if len(self._attributes) > MOST_ATTRIBUTES:
            raise InputError(f"{self.name} has more than {MOST_ATTRIBUTES:,} different attributes, which is the limit.")

    def table(self) -> Table:
        unit, lines, rows = self._unit, self._lines, range(len(self._lines))
        attributes = {name: self._attributes.get(name, {}) for name in (*self.defaults, *self._attributes)}
        filled = ([values.get(row, self.defaults.get(name)) for row in rows] for name, values in attributes.items())
        cells = ([cell or None for cell in column] for columns in (self._cells, filled) for column in columns)
        columns = [pa.chunked_array([column], pa.string()) for column in cells]
        return Table(self.name, columns, [*self.keys, *attributes], lambda row: f"{unit} {lines[row]:,}")


@dataclass(frozen=True, eq=False)
class GraphTables:
    """The nodes' first column is the file's own id, which the edges' first two columns refer to."""

    format: str
    nodes: Table
    edges: Table
    usual_id: str | None = None  # the attribute that names the nodes, if not that first column
    directed: bool | None = None  # where the format declares it

    @property
    def name(self) -> str:
        return self.nodes.name

    def id_column(self, id: str | None) -> int:
        id = id or self.usual_id
        if id is None and (rival := self.rival_id()):
            raise InputError(
                f"{self.name}: The nodes have numbers as their 'id', and other numbers as their {rival!r}. Pass "
                f"--id {rival} if other files name the nodes by those, or else --id id."
            )
        return 0 if id is None else self.attribute(id, "id")

    def rival_id(self) -> str | None:
        """An attribute that names every node, and some by another node's id. Programs keep the user's ids there."""
        header, own = list(self.nodes.header or []), self.nodes.columns[0]
        for at in (at for at, title in enumerate(header) if at and title in ("label", "name")):
            titles = self.nodes.columns[at]
            if (
                len(titles.drop_null().unique()) == len(own)
                and pc.any(pc.is_in(titles.filter(pc.not_equal(titles, own)), own.unique())).as_py()
            ):
                return header[at]
        return None

    def attribute(self, name: str | int, option: str) -> int:
        """The position of a node attribute. It may have the name of the first column."""
        attributes = list(self.nodes.header or [])[1:]
        return 1 + attributes.index(name) if name in attributes else self.nodes.find(name, option)

    def graph(self, options: EdgeOptions, id: str | None) -> Graph:
        own = self._index(0)
        for end in (0, 1):
            for row in np.flatnonzero(own.find(self.edges.ids(end)) < 0)[:1] if len(own) else ():
                raise self.edges.error(row, f"The edge names {self.edges.row(row)[end]!r}, which is not a listed node.")
        if options.bipartite:
            raise InputError(f"{self.name} gives each node an id of its own, so --bipartite does not apply.")
        edges = replace(self.edges, notes=(f"read as {self.format}", *self.edges.notes), directed=self.directed)
        settled = replace(options, source=1, target=2, weight=self._weight(options), bipartite=False)
        graph = NumberedEdges.of(edges, settled, own.column).graph()
        if not (position := self.id_column(id)):
            return graph
        return noted(changed(graph, index=self._index(position)), [f"nodes named by {self.nodes.title(position)}"])

    def _weight(self, options: EdgeOptions) -> str | int | None:
        """Programs add numeric attributes of their own, so only one with a usual name is a weight."""
        if options.weight is not None:
            return options.weight
        usual = names.named(self.edges.names, (*(names.LENGTH if options.distances else ()), *names.WEIGHT))
        numeric = (at for at in usual if self.edges.names[at] == "weight" or numeric_share(self.edges.columns[at]))
        return next((at + 1 for at in numeric), "none")

    def _index(self, position: int) -> Index:
        ids: Column = self.nodes.ids(position)
        index, (codes,) = factorize(ids)
        for row in np.flatnonzero(codes != np.arange(len(codes)))[:1]:
            raise self.nodes.error(
                row,
                f"Two nodes have the {self.nodes.title(position)} {index[codes[row]]!r}; the first is on "
                f"{self.nodes.place(int(codes[row]))}. Pick an attribute that tells them apart with --id. "
                f"{self.nodes.listing()}",
            )
        return index


def declared_direction(edges: Table, arcs: int) -> tuple[Table, bool]:
    """A graph is directed if all its edges are. `arcs` is how many are."""
    if 0 < arcs < len(edges):
        edges = edges.noting(f"only {arcs:,} of the edges are directed, so none is taken to be (see --directed)")
    return edges, 0 < arcs == len(edges)


def check_declared(name: str, nodes: int, size: int) -> None:
    """A few bytes must not make the reader allocate for billions of nodes."""
    if nodes > MOST_UNLISTED + size:
        raise InputError(
            f"{name} declares {nodes:,} nodes in {size:,} bytes. The limit is {MOST_UNLISTED:,} more nodes than bytes."
        )


def check_depth(name: str, line: int, depth: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"{name}, line {line:,}: The nesting is deeper than the limit, {DEEPEST} levels.")
