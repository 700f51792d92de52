"""Parquet: a file, or the folder of parts that Spark, Dask or DuckDB writes."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.io.source import check_expansion, check_fetched
from nodecast.tables.table import Table

_BATCH = 16_384  # rows
_CELL = 4  # the fewest bytes that an id or a number takes once it is decoded


class Part(NamedTuple):
    """A file, and the values that folders such as `type=wire` give all its rows."""

    file: Any
    keys: dict[str, str | None]
    saved_index: tuple[str | None, range] | None = None  # a frame's index that was saved as its bounds, and its name

    def read(self, reader: Any, groups: list[int]) -> pa.Table:
        table = reader.read_row_groups(groups)
        for key, value in self.keys.items():
            if key not in table.column_names:
                table = table.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(table)))
        if self.saved_index is None:
            return table
        name, before = self.saved_index[0] or "__index_level_0__", range(min(groups, default=0))
        own = self.saved_index[1][sum(reader.metadata.row_group(at).num_rows for at in before) :][: len(table)]
        table = table.append_column(name, pa.array(np.arange(own.start, own.stop, own.step)))
        return table.replace_schema_metadata({"pandas": json.dumps({"index_columns": [name]})})


def is_parquet(path: Path) -> bool:
    """Whether the name says so. Such a file need not be read whole first."""
    return os.path.isdir(path) or (path.suffix.lower() in (".parquet", ".pq") and os.path.isfile(path))


def parquet_parts(path: Path) -> list[Part]:
    """The file, or those of a folder that `pyarrow.dataset` reads, in its order."""
    if not os.path.isdir(path):
        return [Part(str(path), {})]
    from pyarrow import dataset

    try:
        files = dataset.dataset(path, pa.schema([]), format="parquet").files
        # As text, since a key such as 007 would be taken for the number 7.
        keys = {
            part.partition("=")[0]
            for file in files
            for part in Path(file).relative_to(path).parent.parts
            if "=" in part
        }
        hive = dataset.HivePartitioning(pa.schema([(key, pa.string()) for key in sorted(keys)]))
        found = [dataset.get_partition_keys(hive.parse(Path(file).relative_to(path).as_posix())) for file in files]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as a folder of Parquet files: {error}") from None
    if not files:
        raise InputError(f"{path} is a folder without Parquet files. Name a file in it.")
    return [
        Part(file, {key: values.get(key) for key in sorted(keys)}) for file, values in zip(files, found, strict=True)
    ]


def with_indexes(parts: list[Part], name: str) -> list[Part]:
    """For parts that will be joined or cut: the bounds of an index hold only for one whole file."""
    found = [_saved_range(open_part(part, name)) for part in parts]
    if not all(found) or all(own == (None, range(len(own[1]))) for own in found if own):
        return parts
    return [part._replace(saved_index=own) for part, own in zip(parts, found, strict=True)]


def _saved_range(reader: Any) -> tuple[str | None, range] | None:
    schema = reader.schema_arrow
    match (schema.pandas_metadata or {}).get("index_columns"):
        case [{"name": name, "start": start, "stop": stop, "step": step}] if name not in schema.names:
            rows = range(start, stop, step)
            return (name and str(name), rows) if len(rows) == reader.metadata.num_rows else None
    return None


def read_parquet(name: str, location: Path | bytes) -> Table:
    parts = [Part(pa.BufferReader(location), {})] if isinstance(location, bytes) else parquet_parts(location)
    parts = with_indexes(parts, name) if len(parts) > 1 else parts
    size = len(location) if isinstance(location, bytes) else sum(os.path.getsize(part.file) for part in parts)
    metadata = [open_part(part, name).metadata for part in parts]
    groups = [file.row_group(at) for file in metadata for at in range(file.num_row_groups)]
    check_expansion(name, size, sum(max(g.total_byte_size, g.num_rows * g.num_columns) for g in groups))
    decoded = sum(max(g.total_byte_size, _CELL * g.num_rows * g.num_columns) for g in groups)
    check_memory(decoded, f"Reading {name}", BEYOND_ONE_MACHINE)
    try:
        tables = [table for part in parts for table in _row_groups(part, open_part(part, name))]
        table = pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    return Table.of(with_text(table), name).noting("read as Parquet" + f", in {len(parts):,} parts" * (len(parts) > 1))


def open_part(part: Part, name: str) -> Any:
    from pyarrow import parquet

    try:
        return parquet.ParquetFile(part.file, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        if isinstance(part.file, str) and os.access(name := part.file, os.R_OK):
            with open(name, "rb") as stream:
                check_fetched(name, stream.read(100))
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None


def with_text(table: pa.Table) -> pa.Table:
    """Binary columns as text, as Impala writes strings. If some are no UTF-8, such as hashes, all become hex."""
    kinds = pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary
    binary = {at: column for at, column in enumerate(table.columns) if any(is_(column.type) for is_ in kinds)}
    try:
        texts = [column.cast(pa.large_string()) for column in binary.values()]
    except pa.ArrowInvalid:
        cells = (column.to_pylist() for column in binary.values())
        texts = [pa.array([cell.hex() if cell else None for cell in column], pa.large_string()) for column in cells]
    for at, text in zip(binary, texts, strict=True):
        table = table.set_column(at, table.column_names[at], text)
    return table


def _row_groups(part: Part, reader: Any) -> list[pa.Table]:
    """One at a time, and lists in batches: a whole column grows by doubling, and takes up to three times its size."""
    if (
        not (part.keys or part.saved_index)
        and reader.metadata.num_rows
        and any(pa.types.is_nested(kind) for kind in reader.schema_arrow.types)
    ):
        return [pa.Table.from_batches(reader.iter_batches(_BATCH))]
    return [part.read(reader, [at]) for at in range(reader.num_row_groups)] or [part.read(reader, [])]
