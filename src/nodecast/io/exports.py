"""Tables whose first line declares a graph: KONECT's files and Neo4j's exports."""

import re
from dataclasses import replace

import numpy as np

from nodecast.graph.columns import missing
from nodecast.io.delimited import parse_table
from nodecast.io.graph_tables import GraphTables
from nodecast.tables.table import Table

_FIELD = re.compile(r"(.*?)(?::(\w+)(?:\[\])?(?:\((.*)\))?(?:\{.*\})?)?")  # name:TYPE(id space){options}
_ROLES = {"START_ID": "source", "END_ID": "target", "TYPE": "type"}


def parse_konect(name: str, text: bytes) -> Table:
    """A comment such as `% bip unweighted`, then two ends, and perhaps a weight and a time."""
    kind = b"".join(text[:100].lstrip(b"% ").split()[:1]).lower()
    table = parse_table(name, text, "," if b"," in text.rstrip()[-100:].rpartition(b"\n")[2] else " ", header=False)
    header = ["source", "target", "weight", "time", *[""] * table.width][: table.width]
    return replace(table, header=header, directed=kind == b"asym", bipartite=kind == b"bip").noting("read as KONECT")


def as_neo4j(table: Table) -> Table | GraphTables:
    """APOC's export of nodes and relationships in one table, or `neo4j-admin`'s relationships. Others are unchanged."""
    cells = table.row(0) if 1 < table.width < 5000 and len(table) else []
    if "_start" in cells and "_end" in cells:
        return _apoc(table.with_header(True, bool), cells)
    fields = [field.groups() for cell in cells if ":" in "".join(cells[:50]) and (field := _FIELD.fullmatch(cell))]
    spaces = {role: space for _, role, space in fields if role in ("START_ID", "END_ID")}
    if len(spaces) < 2:
        return table
    header = [_ROLES.get(role, title) for title, role, _ in fields]
    bipartite = all(spaces.values()) and spaces["START_ID"] != spaces["END_ID"]
    return replace(table.with_header(True, bool), header=header, directed=not bipartite, bipartite=bipartite or None)


def _apoc(table: Table, cells: list[str]) -> Table | GraphTables:
    """The nodes' columns come before `_start`, and the relationships' from there on."""
    start, titles = cells.index("_start"), {"_start": "source", "_end": "target", "_type": "type"}
    linked = ~missing(table.cells(start))
    header = [titles.get(cell, cell) for cell in cells[start:]]
    edges = replace(table, columns=table.columns[start:], header=header).where(linked)
    if cells[0] != "_id" or np.all(linked):
        return replace(edges, directed=True)
    nodes = replace(table, columns=table.columns[:start], header=cells[:start]).where(~linked)
    return GraphTables("Neo4j's export", nodes, edges, directed=True)
