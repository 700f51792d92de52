"""A table of edges in parts, each of which a worker can load, and load again if it is lost."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from nodecast.core.errors import InputError
from nodecast.core.extras import require
from nodecast.io.parquet import Part, is_parquet, open_part, parquet_parts, with_text
from nodecast.tables.table import Table

PART_ROWS = 1_000_000  # row groups are joined up to about this size


def partitions(edges: Any) -> list[Any]:
    """A delayed `Table` for each part, in the order in which one machine would read them."""
    delayed: Callable[..., Any] = require("dask", "cluster", "A cluster").delayed
    if hasattr(edges, "to_delayed"):
        parts = enumerate(edges.to_delayed())
        return [delayed(Table.of)(part, f"Partition {number} of the edges") for number, part in parts]
    if not isinstance(edges, str | os.PathLike):
        raise InputError(
            f"On a cluster the edges are a Dask DataFrame or a folder of Parquet files, not {type(edges).__name__}."
        )
    if not is_parquet(path := Path(edges).expanduser().absolute()):
        raise InputError(f"{edges} is not a Parquet file or a folder of them, which is what a cluster reads.")
    return [delayed(partial(_read, part))(*groups) for part in parquet_parts(path) for groups in _row_groups(part)]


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
