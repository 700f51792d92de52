"""Write any table as CSV, TSV, JSON Lines or Parquet."""

import gzip
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.core.threads import threaded
from nodecast.core.types import ColumnLike, Frame
from nodecast.io import formulas
from nodecast.io.atomic import Destination, writing
from nodecast.tables.table import Table

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "graphml")
_SYNONYMS = {"ndjson": "jsonl", "pq": "parquet", "tab": "tsv"}
_NOT_WRITTEN = ("xlsx", "xls", "ods", "gml", "gexf", "net", "mtx", "npz", "zip", "bz2", "xz", "zst", "feather", "ncg")
BATCH = 1 << 16  # rows
_BATCH_BYTES = 1 << 24


def write_table(
    table: Frame | Mapping[str, ColumnLike],
    destination: Destination = None,
    format: str | None = None,
    verbatim: bool = False,
) -> int:
    """Write a table as CSV, TSV, JSON Lines, JSON or Parquet.

    Parameters
    ----------
    table : frame or mapping
        A pandas, Polars or Arrow table, or a mapping from names to columns. NaN is written as a missing value.
    destination : path, optional
        Where to write; by default standard output. A file appears whole or not at all, and never replaces a store.
        A name that ends in ``.gz`` is compressed.
    format : {"csv", "tsv", "jsonl", "json", "parquet"}, optional
        By default, as the file's name ends, or else CSV.
    verbatim : bool, default False
        Do not put an apostrophe before a cell that a spreadsheet would run as a formula.

    Returns
    -------
    int
        How many cells got such an apostrophe.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.write_table({"node": ["a", "b"], "label": ["x", "=1+1"]}, "labels.csv")
    1
    >>> from pathlib import Path
    >>> Path("labels.csv").read_text().splitlines()
    ['node,label', 'a,x', "b,'=1+1"]
    """
    format, cells = output_format(destination, format), as_arrow(table)
    if format == "graphml":
        raise InputError("This result is a table, not a graph. Write it as CSV, TSV, JSON Lines or Parquet.")
    with packing(destination) as stream:
        if format in ("csv", "tsv"):
            return _write_delimited(cells, stream, "," if format == "csv" else "\t", verbatim)
        if format == "parquet":
            from pyarrow import parquet

            parquet.write_table(cells, stream)
        else:
            _write_json(cells, stream, lines=format == "jsonl")
    return 0


def output_format(destination: Destination, format: str | None = None, formats: tuple[str, ...] = FORMATS) -> str:
    """`format`, or else the one that the file's name asks for, or else CSV."""
    asked = (format or Path(str(destination or "").lower().removesuffix(".gz")).suffix[1:]).lower()
    asked = _SYNONYMS.get(asked, asked)
    if asked not in formats and (format or asked in _NOT_WRITTEN):
        raise InputError(f"Cannot write the format {asked!r}. The formats are {', '.join(formats)}.")
    return asked if asked in formats else "csv"


@contextmanager
def packing(destination: Destination) -> Iterator[IO[bytes]]:
    """`writing`, through gzip if the name ends in .gz."""
    with writing(destination) as stream:
        if str(destination).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 3, stream, mtime=0) as packed:
                yield packed  # type: ignore[misc]
        else:
            yield stream


def as_arrow(table: Any) -> pa.Table:
    """An Arrow table in which NaN is null."""
    if isinstance(table, Mapping):
        table = pa.table(dict(table))
    cells = Table.of(table)
    columns = [pc.if_else(pc.is_nan(c), None, c) if pa.types.is_floating(c.type) else c for c in cells.columns]
    return pa.table(columns, names=cells.header)


def _write_delimited(table: pa.Table, stream: IO[bytes], delimiter: str, verbatim: bool) -> int:
    def text(cells: pa.Array) -> tuple[pa.Array, int]:
        plain = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
        cells, escaped = pa.concat_arrays([cells]).cast(pa.string()), 0  # a slice keeps offsets that may pass 2 GiB
        if plain:
            return cells, 0
        if not verbatim:
            cells, escaped = formulas.escape(cells)
        # Semicolons and tabs too: a spreadsheet set to split at them would start a new cell, perhaps a formula.
        special = pc.match_substring_regex(cells, r'[",;\t\r\n]|^[#%]')
        if pc.any(special).as_py():
            quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
            cells = pc.if_else(special, quoted, cells)
        return cells, escaped

    def lines(columns: list[pa.Array]) -> tuple[Any, int]:
        cells, escaped = zip(*map(text, columns), strict=True)
        rows = pc.binary_join_element_wise(*cells, delimiter, null_handling="replace")
        return joined(rows, "\n"), sum(escaped)

    header = [pa.array([name]) for name in table.column_names]
    count = 0
    for chunk, escaped in threaded(lines, [header, *(batch.columns for batch in _batches(table))]):
        stream.write(chunk)
        stream.write(b"\n")
        count += escaped
    return count


def _batches(table: pa.Table) -> list[pa.RecordBatch]:
    """With fewer rows where rows are long."""
    rows = min(BATCH, 1 + _BATCH_BYTES * len(table) // max(table.nbytes, 1))
    return [batch for batch in table.to_batches(rows) if len(batch)]


def joined(rows: pa.Array, separator: str) -> pa.Buffer:
    """The bytes of all rows, with `separator` between them."""
    whole = pa.ListArray.from_arrays(np.array([0, len(rows)], np.int32), rows)
    return pc.binary_join(whole, pa.scalar(separator, rows.type))[0].as_buffer()


def _write_json(table: pa.Table, stream: IO[bytes], lines: bool) -> None:
    # JSON has no infinity.
    columns = [pc.if_else(pc.is_inf(c), None, c) if pa.types.is_floating(c.type) else c for c in table.columns]
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    opening, separator, closing = ("", "\n", "\n" * bool(len(table))) if lines else ("[", ",\n", "]\n")
    stream.write(opening.encode())
    for number, batch in enumerate(_batches(pa.table(columns, names=table.column_names))):
        stream.write((separator * bool(number) + separator.join(map(encode, batch.to_pylist()))).encode())
    stream.write(closing.encode())
