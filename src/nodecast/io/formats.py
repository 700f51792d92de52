"""Tell a file's format by an option, else by its suffix, else by how it starts, and parse it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.io import lists
from nodecast.io.arrays import Role, is_numpy, parse_matlab, parse_numpy
from nodecast.io.delimited import named_delimiter, parse_table
from nodecast.io.exports import as_neo4j, parse_konect
from nodecast.io.gml import parse_gml
from nodecast.io.graph_tables import GraphTables
from nodecast.io.markup import parse_markup
from nodecast.io.matrices import Matrix, parse_matrix_market
from nodecast.io.node_link import parse_json
from nodecast.io.pajek import parse_pajek
from nodecast.io.parquet import is_parquet, read_parquet
from nodecast.io.saved import MAGIC, Saved, is_saved, open_saved
from nodecast.io.sheets import EDGE_SHEETS, LABEL_SHEETS, sheet_text
from nodecast.io.source import Source
from nodecast.tables.frames import is_frame
from nodecast.tables.table import Table

Content = Table | GraphTables | Matrix | Saved

_TEXT: dict[str, Callable[[str, bytes, str | None], Content]] = {  # from the name, the text and any delimiter
    "adjlist": lists.parse_adjacency,
    "sif": lists.parse_sif,
    "gmt": lists.parse_gmt,
    "groups": lists.parse_groups,
    "sets": lists.parse_sets,
    "konect": lambda name, text, _: parse_konect(name, text),
    "json": lambda name, text, _: parse_json(name, text.decode()),
    "gml": lambda name, text, _: parse_gml(name, text.decode()),
    "pajek": lambda name, text, _: parse_pajek(name, text.decode()),
    "mtx": lambda name, text, _: parse_matrix_market(name, text.lstrip()),
}
_NAMED = ("table", *_TEXT, "graphml", "gexf", "gaf")
_SUFFIXES = {name: name for name in ("adjlist", "sif", "gmt", "json", "gml", "mtx", "graphml", "gexf", "gaf", "ncg")}
_SUFFIXES |= {"jsonl": "json", "ndjson": "json", "cyjs": "json", "mat": "matlab", "csv": "table", "tsv": "table"}
_UNREAD = {".dot": "Graphviz DOT", ".gv": "Graphviz DOT", ".dl": "UCINET DL", ".gdf": "GDF"}
_ROLES: dict[tuple[str, ...], Role] = {EDGE_SHEETS: "graph", LABEL_SHEETS: "labels"}

# Binary formats, and first lines that no table has as a row, hold whatever the suffix.
_MAGIC = {MAGIC: "ncg", b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook"}
_DECLARATIONS = {
    "graphml": r"\s*<\?xml\s",
    "mtx": r"\s*%%MatrixMarket\s",
    "konect": r"% ?(sym|asym|bip)\b",
    "matlab": r"MATLAB \d\.\d MAT-file",
    "gaf": r"\s*(!\s*gaf-version|(![^\r\n]*\s+)*+([^\t\r\n]*\t){4}GO:\d{7}(\t[^\t\r\n]*){3}\t[PFC]\t)",
}
_OPENINGS = {
    "graphml": r"\s*<(!--|!DOCTYPE|graphml|gexf|html)",
    "json": r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "gml": r'(\s|#.*|(?!graph)\w+ +("[^"]*"|[\d.]+))*+graph\s*\[',
    "pajek": r"(.*\n)*?[ \t]*\*vertices\s+\d",
}


@dataclass(frozen=True)
class Dialect:
    """What the user said about how a file is saved: see `read_graph`."""

    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    verbatim: bool = False
    format: str | None = None


def load(location: Any, dialect: Dialect, header: bool | None = None, usual_sheets: tuple[str, ...] = ()) -> Content:
    """What a file or a frame holds. Content that is loaded already is passed on."""
    source = opened(location)
    if not isinstance(source, Source):
        return source
    name, format = source.name, format_of(source, dialect)
    if format == "ncg":
        return open_saved(name, source.data)
    if format == "parquet":
        return read_parquet(name, source.data)
    if format in ("numpy", "matlab"):
        parse = parse_numpy if format == "numpy" else parse_matlab
        return parse(name, source.data, dialect.sheet, _ROLES.get(usual_sheets, "features"))
    if format == "workbook":
        sheet, text = sheet_text(name, source.data, dialect.sheet, usual_sheets)
        table = parse_table(name, text, "\t", header, verbatim=True)
        notes = f"sheet {sheet!r}", *(note for note in table.notes if not note.startswith("separated"))
        return replace(table, notes=notes)
    if format == "gaf":
        raise InputError(
            f"{name} is a GO annotation file, with several labels a node. Give it to rank, after the graph."
        )
    if format in ("graphml", "gexf") and not dialect.encoding:
        return parse_markup(name, source.data)
    text = source.utf8(dialect.encoding)
    check_memory(len(text), f"Parsing {name}", BEYOND_ONE_MACHINE)
    if format == "table":
        return as_neo4j(parse_table(name, text, dialect.delimiter, header, dialect.verbatim))
    delimiter = dialect.delimiter and named_delimiter(dialect.delimiter)
    return _TEXT[format](name, text, delimiter) if format in _TEXT else parse_markup(name, text, "utf-8")


def opened(location: Any) -> Content | Source:
    """The bytes of a file, or the content of what need not be read whole: a frame, a saved graph or Parquet."""
    if isinstance(location, Content | Source):
        return location
    if is_frame(location):
        return Table.of(location)
    if isinstance(location, str | os.PathLike):
        path = Path(location).expanduser()
        if is_saved(path):
            return open_saved(os.fspath(location), path)
        if is_parquet(path):
            return read_parquet(os.fspath(location), path)
    return Source.open(location)


def format_of(source: Source, dialect: Dialect) -> str:
    if dialect.format is not None:
        if dialect.format.lower() not in _NAMED:
            raise InputError(f"There is no format {dialect.format!r} to name. The formats are {', '.join(_NAMED)}.")
        return dialect.format.lower()
    data = source.data
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return "parquet"
    if is_numpy(data):
        return "numpy"
    for magic, format in _MAGIC.items():
        if data.startswith(magic):
            return format
    named = _SUFFIXES.get(source.suffix[1:], "table" if dialect.delimiter else None)
    if named is None and source.suffix in _UNREAD:
        raise InputError(f"{source.name} is {_UNREAD[source.suffix]}, which is not read. Save it as CSV or GraphML.")
    if named and named != "table":
        return named
    head, starts = source.head(dialect.encoding), [*_DECLARATIONS.items(), *([] if named else _OPENINGS.items())]
    return next((format for format, start in starts if re.match(start, head, re.IGNORECASE)), "table")


def read_table(location: Any, dialect: Dialect | None = None, header: bool | None = None) -> Table:
    """The cells of a file or frame. Text keeps a header as its first row, for `Table.with_header` to settle."""
    return as_table(load(location, dialect or Dialect(), header))


def as_table(content: Content) -> Table:
    """Of a graph file, the nodes and their attributes."""
    if isinstance(content, Matrix | Saved):
        kind = "matrix" if isinstance(content, Matrix) else "saved graph"
        raise InputError(f"{content.name} is a {kind}, but a table is needed here. The graph's file comes first.")
    return content.nodes if isinstance(content, GraphTables) else content
