"""Sets given as indicators: a boolean mask, or a multi-hot table or array with a column of 0 and 1 for each set."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.graph.columns import as_array, is_text, to_numpy
from nodecast.tables import names
from nodecast.tables.labelling import Pairs
from nodecast.tables.table import Table

ROW_NUMBER = "row number"
_ON, _OFF = pa.array(["1", "1.0", "true"]), pa.array(["0", "0.0", "false"])


def multi_hot(table: Table) -> Pairs | None:
    """A row for each membership, if the table is ids and two or more columns of flags. Without ids, rows count."""
    offered = [at for at in range(table.width) if at not in table.index]
    if table.header is None or not len(table) or names.named(table.names, names.LABEL[:2]):
        return None
    flags = {}
    others: list[int] = []
    for at in offered:
        if (column := _flags(table.columns[at])) is not None:
            flags[at] = np.flatnonzero(column)
        elif others:
            return None
        else:
            others.append(at)
    if len(flags) < 2:
        return None
    rows = np.concatenate(list(flags.values()))
    labels = pa.array([table.header[at] for at in flags]).take(
        np.repeat(range(len(flags)), [*map(len, flags.values())])
    )
    node = next(iter([*others, *table.index]), None)
    nodes = pa.chunked_array([rows]) if node is None else table.columns[node].take(rows)
    long = Table(table.name, [nodes, pa.chunked_array([labels])], [ROW_NUMBER if node is None else "node", "label"])
    notes = (*table.notes, f"each of {len(flags):,} columns of flags is a set")
    return Pairs(replace(long, place=lambda row: table.place(int(rows[row])), notes=notes), 0, 1)


def array_members(given: Any, what: str) -> tuple[Any, Any, int] | None:
    """Of a boolean mask or a multi-hot array: the members' rows, their columns if any, and the number of rows."""
    if hasattr(given, "tocoo"):
        entries = given.tocoo()
        values, (rows, columns) = entries.data, entries.nonzero()
    elif hasattr(given, "shape") and (len(given.shape) == 2 or "bool" in str(getattr(given, "dtype", "")).lower()):
        values = given.to_numpy(bool, na_value=False) if hasattr(given, "iloc") else as_array(given)
        rows, columns = (*np.nonzero(values), None)[:2]
    else:
        return None
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{what} have the shape {given.shape}, so they must be a column of 0 and 1 for each set.")
    return rows, columns, given.shape[0]


def _flags(column: pa.ChunkedArray) -> Any:
    if pa.types.is_nested(column.type) or pa.types.is_temporal(column.type):
        return None
    for cells in (column[:100], column):  # most columns fail at once
        texts = pc.utf8_lower(cells if is_text(cells) else cells.cast(pa.string())).fill_null("0")
        if not pc.all(pc.or_(on := pc.is_in(texts, _ON), pc.is_in(texts, _OFF))).as_py():
            return None
    return to_numpy(on)
