"""Tell a file's format by its content, whatever its name, and parse it."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.io.delimited import parse_table
from nodecast.io.gml import parse_gml
from nodecast.io.graph_tables import Network
from nodecast.io.markup import parse_markup
from nodecast.io.matrices import Matrix, parse_matrix_market, parse_npz
from nodecast.io.pajek import parse_pajek
from nodecast.io.saved import MAGIC, Saved, is_saved, open_saved
from nodecast.io.sheets import sheet_text
from nodecast.io.source import Source, check_expansion
from nodecast.tables.table import Table, is_frame

Content = Table | Network | Matrix | Saved

_HEAD = 1 << 16
_CELL = 4  # the fewest bytes that an id or a number takes once it is decoded
_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!--|!DOCTYPE|graphml|gexf|html)", re.IGNORECASE)
_GML = re.compile(rb"(^|\s)graph\s*\[\s*(\]|#|\w+[\s\[])")
_PAJEK = re.compile(rb"^[ \t]*\*vertices\s", re.IGNORECASE | re.MULTILINE)
_OTHERS = {
    "JSON": re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\['),
    "Graphviz DOT": re.compile(rb'\s*(strict\s+)?(di)?graph\s*("[^"]*"|\w*)\s*\{'),
    "UCINET DL": re.compile(rb"\s*dl\s+n\s*=", re.IGNORECASE),
    "GDF": re.compile(rb"nodedef>"),
}


@dataclass(frozen=True)
class Dialect:
    """What the user said about how a table is saved: see `read_graph`."""

    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    verbatim: bool = False


def load(location: Any, dialect: Dialect, header: bool | None = None, usual_sheets: tuple[str, ...] = ()) -> Content:
    """What a file or a frame holds. Content that is loaded already is passed on."""
    if isinstance(location, Content):
        return location
    if is_frame(location):
        return Table.of(location)
    if isinstance(location, str | os.PathLike):
        path = Path(location).expanduser()
        if is_saved(path):
            return open_saved(os.fspath(location), path)
        if parquet_files(path):
            return _parquet(os.fspath(location), path)
    source = location if isinstance(location, Source) else Source.open(location)
    name, data = source.name, source.data
    if data.startswith(MAGIC) or source.suffix == ".ncg":
        return open_saved(name, data)
    if data.startswith(_PARQUET) and data.endswith(_PARQUET):
        return _parquet(name, data)
    if data.startswith(_ZIP) and b".npy" in data[:256]:
        return parse_npz(name, data)
    if data.startswith((_ZIP, _OLD_EXCEL)):
        sheet, text = sheet_text(name, data, dialect.sheet, usual_sheets)
        table = parse_table(name, text, "\t", header, verbatim=True)
        notes = f"sheet {sheet!r}", *(note for note in table.notes if not note.startswith("separated"))
        return replace(table, notes=notes)
    if _XML.match(data) and not dialect.encoding:
        return parse_markup(name, data)
    return _from_text(source, source.utf8(dialect.encoding), dialect, header)


def read_table(location: Any, dialect: Dialect | None = None, header: bool | None = None) -> Table:
    """The cells of a file or frame. Text keeps a header as its first row, for `Table.with_header` to settle."""
    return as_table(load(location, dialect or Dialect(), header))


def as_table(content: Content) -> Table:
    """Of a graph file, the nodes and their attributes."""
    if isinstance(content, Matrix | Saved):
        kind = "matrix" if isinstance(content, Matrix) else "saved graph"
        raise InputError(f"{content.name} is a {kind}, but a table is needed here. The graph's file comes first.")
    return content.nodes if isinstance(content, Network) else content


def _from_text(source: Source, text: bytes, dialect: Dialect, header: bool | None) -> Content:
    name, head = source.name, text[:_HEAD]
    check_memory(len(text), f"Parsing {name}", BEYOND_ONE_MACHINE)
    if _XML.match(head):
        return parse_markup(name, text, "utf-8")
    if head.lstrip().lower().startswith(b"%%matrixmarket") or source.suffix == ".mtx":
        return parse_matrix_market(name, text.lstrip())
    if _PAJEK.search(head):
        return parse_pajek(name, text.decode())
    if _GML.search(head) or source.suffix == ".gml":
        return parse_gml(name, text.decode())
    for format, pattern in _OTHERS.items():
        if pattern.match(head):
            raise InputError(f"{name} looks like {format}, which is not read. Save it as CSV, or a graph as GraphML.")
    return parse_table(name, text, dialect.delimiter, header, dialect.verbatim)


def parquet_files(path: Path) -> list[Path]:
    """The file if its name says Parquet, so that it need not be read whole first; or the parts in a folder."""
    if os.path.isdir(path):
        return sorted(path.glob("*.parquet"))
    return [path] if path.suffix.lower() in (".parquet", ".pq") and os.path.isfile(path) else []


def _parquet(name: str, location: Path | bytes) -> Table:
    from pyarrow import parquet

    try:
        if isinstance(location, bytes):
            parts, size = [pa.BufferReader(location)], len(location)
        else:
            parts = parquet_files(location)
            size = sum(part.stat().st_size for part in parts)
        files = [parquet.ParquetFile(part, pre_buffer=False) for part in parts]
        groups = [file.metadata.row_group(at) for file in files for at in range(file.num_row_groups)]
        check_expansion(name, size, sum(max(g.total_byte_size, g.num_rows * g.num_columns) for g in groups))
        decoded = sum(max(g.total_byte_size, _CELL * g.num_rows * g.num_columns) for g in groups)
        check_memory(decoded, f"Reading {name}", BEYOND_ONE_MACHINE)
        table = pa.concat_tables([part for file in files for part in _row_groups(file)], promote_options="permissive")
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    return Table.of(table, name).noting("read as Parquet")


def _row_groups(file: Any) -> list[pa.Table]:
    """One at a time: a whole column grows by doubling, and takes up to three times its size."""
    return [file.read_row_group(at) for at in range(file.num_row_groups)] or [file.read()]
