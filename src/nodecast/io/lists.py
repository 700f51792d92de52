"""Text whose lines have any number of cells: SIF, adjacency lists, GMT, a node's labels, and a class a line."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Array
from nodecast.core.errors import InputError
from nodecast.graph.columns import to_numpy
from nodecast.io import layout
from nodecast.io.graph_tables import GraphTables
from nodecast.tables import names
from nodecast.tables.numbers import numeric_share, spells_number
from nodecast.tables.table import Table


@dataclass(frozen=True)
class _Lines:
    """All cells in one array, each with its line from 0 and its place in that line."""

    name: str
    cells: pa.Array
    line: Array
    place: Array

    @classmethod
    def of(cls, name: str, text: bytes, delimiter: str, placed: int = 1) -> "_Lines":
        """Empty cells are left out, but the first `placed` of a line hold their place."""
        lines = _split_lines(text)
        lines = pc.if_else(pc.match_substring_regex(lines, "^" + layout.comment_pattern(delimiter)), "", lines)
        if delimiter == " ":
            rows = pc.ascii_split_whitespace(pc.utf8_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, delimiter)
        cells, line = pc.utf8_trim_whitespace(rows.flatten()), to_numpy(pc.list_parent_indices(rows))
        place, filled = np.arange(len(line)) - to_numpy(rows.offsets)[line], to_numpy(pc.not_equal(cells, ""))
        keep = filled | ((place < placed) & np.isin(line, line[filled]))
        if not keep.any():
            raise InputError(f"{name} has no rows, only comments and empty lines.")
        cells = pc.replace_substring_regex(cells, '^"(.*)"$', r"\1") if b'"' in text else cells
        return cls(name, pc.if_else(filled, cells, None).filter(keep), line[keep], place[keep])

    def table(self, chosen: Any, **columns: int | None) -> Table:
        """A row for each `chosen` cell. A column has the cell at that place of its line, or with None the cell."""
        rows = np.flatnonzero(chosen)
        firsts, line = np.searchsorted(self.line, self.line[rows]), self.line
        cells = [pa.chunked_array([self.cells.take(rows if at is None else firsts + at)]) for at in columns.values()]
        return Table(self.name, cells, list(columns), lambda row: f"line {line[rows[row]] + 1:,}")

    def nodes(self, chosen: Any) -> Table:
        return Table(self.name, [pa.chunked_array([self.cells.filter(chosen).drop_null().unique()])], ["id"])

    def refuse(self, chosen: Any, cause: str) -> None:
        for cell in np.flatnonzero(chosen)[:1]:
            raise InputError(f"{self.name}, line {self.line[cell] + 1:,}: {cause}")


def parse_sif(name: str, text: bytes, delimiter: str | None = None) -> GraphTables:
    """Cytoscape's format: a node, a type of interaction, and its partners. Where there is a tab, only tabs separate."""
    lines = _Lines.of(name, text, delimiter or ("\t" if b"\t" in text else " "), placed=1)
    last = np.append(np.diff(lines.line) > 0, True)
    lines.refuse(last & (lines.place == 1), "A line of SIF is a node, a type of interaction, and one or more partners.")
    typed = np.isin(lines.line, lines.line[lines.place == 1])
    lines.refuse((lines.place > 1) & ~typed, "The type of interaction, in the second cell, is empty.")
    edges = lines.table(lines.place > 1, source=0, target=None, interaction=1)
    return GraphTables("SIF", lines.nodes(lines.place != 1), edges)


def parse_adjacency(name: str, text: bytes, delimiter: str | None = None) -> GraphTables:
    """A node, and then its neighbours."""
    lines = _listed(name, text, delimiter)
    lines.refuse(
        to_numpy(pc.starts_with(lines.cells, "{").fill_null(False)),
        "An adjacency list has a node and its neighbours on each line, and no attributes. Save a list of edges.",
    )
    edges = lines.table(lines.place > 0, source=0, target=None)
    return GraphTables("an adjacency list", lines.nodes(lines.place >= 0), edges)


def parse_groups(name: str, text: bytes, delimiter: str | None = None) -> Table:
    """A node, and then its labels."""
    lines = _listed(name, text, delimiter)
    return lines.table(lines.place > 0, node=0, label=None).noting("read as a node and its labels on each line")


def parse_gmt(name: str, text: bytes, delimiter: str | None = None) -> Table:
    """The name of a set, a description, and then its members."""
    lines = _Lines.of(name, text, delimiter or "\t", placed=2)
    if not (lines.place > 1).any():
        raise InputError(f"{name} has no members. A line of GMT is a name, a description and members, parted by tabs.")
    return lines.table(lines.place > 1, node=None, label=0).noting("read as GMT")


def parse_sets(name: str, text: bytes, delimiter: str | None = None) -> Table:
    """The members of one set on each line, which the line's number names."""
    lines = _listed(name, text, delimiter)
    table = lines.table(lines.place >= 0, node=None)
    columns = [*table.columns, pa.chunked_array([lines.line + 1])]
    return replace(table, columns=columns, header=["node", "label"]).noting("read as a set on each line")


def parse_classes(name: str, text: bytes, header: bool | None) -> Table:
    """A class on each line. An empty line is a node without one, so it keeps its place."""
    lines = pc.utf8_trim_whitespace(_split_lines(text.rstrip(b"\n")))
    start = int(np.argmin(to_numpy(pc.match_substring_regex(lines, "^[#%] "))))
    cells = pc.replace_substring_regex(lines[start:], '^"(.*)"$', r"\1")
    column = pa.chunked_array([pc.if_else(pc.equal(cells, ""), None, cells)])

    def is_header(headed: Table) -> bool:
        word = (headed.header or [""])[0]
        named = names.label_names(headed.names) or (numeric_share(headed.columns[0]) == 1 and not spells_number(word))
        return bool(word and named) and word.lower() not in ("na", "unknown", "?") and not headed.holds(0, [word])

    table = Table(name, [column], None, lambda row: f"line {start + row + 1:,}")
    return table.with_header(header, is_header, "labels-header")


def _listed(name: str, text: bytes, delimiter: str | None) -> _Lines:
    text = re.sub(rb"\A#(?=.*\n# )", b"# ", text)  # NetworkX starts with its command line, and no space
    if re.match(rb"(?:[#%].*\n|\n)*+\S+:\s", text):  # as in `1: 2, 3`
        text, delimiter = re.sub(rb"(?m)^(\S+):|,", rb"\1 ", text), " "
    head = text[: 1 << 16].decode(errors="ignore").split("\n")[:200]
    delimiter = delimiter or layout.find_delimiter(head).replace(layout.ONE_COLUMN, "\t" if b"\t" in text else " ")
    return _Lines.of(name, text, delimiter)


def _split_lines(text: bytes) -> pa.Array:
    return pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
