"""A table in parts, each of which a worker can load, and load again if it is lost."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from nodecast.core.errors import InputError
from nodecast.core.extras import require
from nodecast.io.parquet import Part, is_parquet, open_part, parquet_parts, with_indexes, with_text
from nodecast.tables.table import Table

PART_ROWS = 1_000_000  # row groups are joined up to about this size
HEAD_CELLS = 2_000_000  # in the sample from which the columns are understood


def is_partitioned(table: Any) -> bool:
    is_path = isinstance(table, str | os.PathLike)
    return is_parquet(Path(table).expanduser()) if is_path else hasattr(table, "to_delayed")


class Parts:
    """Those that have rows, in the order in which one machine would read them. `head` has the first rows of each."""

    def __init__(self, client: Any, table: Any, what: str) -> None:
        self.client, self._delayed = client, require("dask", "cluster", "A cluster").delayed
        tables = self._tables(table, what)
        futures = client.compute([self._delayed(_head)(own, HEAD_CELLS // len(tables)) for own in tables])
        found = [(own, *head) for own, head in zip(tables, client.gather(futures), strict=True) if head[0]]
        if not found:
            raise InputError(f"The table has no {what}.")
        self._parts, self.lengths, heads = map(list, zip(*found, strict=True))
        self._index = max((head.index for head in heads), key=len)
        name = f"The table of {what}" if hasattr(table, "to_delayed") else str(table)
        self.head = _stacked([_indexed(self._index, head) for head in heads], name)

    def map(self, work: Callable[..., Any], *futures: list[Any]) -> list[Any]:
        """The future of `work(table)` for each part, or with its own entry of each of `futures` as well."""
        call = self._delayed(partial(_on_part, work, self._index), pure=False)
        return self.client.compute([call(*own) for own in zip(self._parts, *futures, strict=True)])

    def _tables(self, table: Any, what: str) -> list[Any]:
        delayed = self._delayed
        if hasattr(table, "to_delayed"):
            parts = enumerate(table.to_delayed())
            return [delayed(Table.of)(part, f"Partition {number} of the {what}") for number, part in parts]
        if not isinstance(table, str | os.PathLike):
            kind = type(table).__name__
            raise InputError(f"On a cluster the {what} are a Dask DataFrame or a folder of Parquet files, not {kind}.")
        if not is_partitioned(table):
            raise InputError(f"{table} is not a Parquet file or a folder of them, which is what a cluster reads.")
        files = with_indexes(parquet_parts(Path(table).expanduser().absolute()), str(table))
        return [delayed(partial(_read, part))(*groups) for part in files for groups in _row_groups(part)]


def _on_part(work: Callable[..., Any], index: tuple[int, ...], table: Table, *arguments: Any) -> Any:
    return work(_indexed(index, table), *arguments)


def _indexed(index: tuple[int, ...], table: Table) -> Table:
    """A frame's index that counts from 0 is no column, but it must be one if those of the other parts are."""
    if table.index or not index:
        return table
    columns = [*table.columns, pa.chunked_array([np.arange(len(table))])]
    return replace(table, columns=columns, header=[*(table.header or ()), ""], index=index)


def _head(table: Table, cells: int) -> tuple[int, Table]:
    rows = np.arange(min(len(table), max(cells * len(table) // max(_cells(table), 1), 1)))
    return len(table), replace(table, columns=[column.take(rows) for column in table.columns])


def _cells(table: Table) -> int:
    """A vector counts for its components."""
    return sum(max(len(column), column.nbytes // 16) for column in table.columns)


def _stacked(heads: list[Table], name: str) -> Table:
    first, starts = heads[0], np.cumsum([0, *map(len, heads)])
    for head in heads:
        if head.header != first.header:
            raise InputError(f"{head.name} has other columns than {first.name}. {head.listing()}")
    tables = [pa.table([*head.columns], [*map(str, range(head.width))]) for head in heads]
    try:
        columns = pa.concat_tables(tables, promote_options="permissive").columns
    except pa.ArrowException as error:
        raise InputError(f"{name}: its parts hold different types in one column. {error}") from None

    def place(row: int) -> str:
        number = int(np.searchsorted(starts, row, "right")) - 1
        return f"{heads[number].place(row - int(starts[number]))} of {heads[number].name}"

    return replace(first, name=name, columns=columns, place=place)


def _row_groups(part: Part) -> list[tuple[list[int], int]]:
    """Each partition's row groups, and the rows before them."""
    metadata = open_part(part, part.file).metadata
    parts: list[tuple[list[int], int]] = []
    rows = 0
    for group in range(metadata.num_row_groups):
        if not parts or rows - parts[-1][1] >= PART_ROWS:
            parts.append(([], rows))
        parts[-1][0].append(group)
        rows += metadata.row_group(group).num_rows
    return parts


def _read(part: Part, groups: list[int], before: int) -> Table:
    try:
        table = Table.of(with_text(part.read(parquet.ParquetFile(part.file), groups)), part.file)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"A worker cannot read {part.file}: {error}. Every worker needs it at that path.") from None
    return replace(table, place=lambda row: f"row {before + row + 1:,}")
