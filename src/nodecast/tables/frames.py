"""The columns of a pandas, Polars, Dask or Arrow frame, and of its index."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodecast.graph.columns import decoded, native


class FrameColumns(NamedTuple):
    """The index comes last, so that the columns keep their numbers. Row numbers without a name are no index."""

    columns: list[pa.ChunkedArray]
    header: list[str]
    levels: tuple[int, ...]  # the positions of the index
    categorical: tuple[int, ...]


def is_frame(value: Any) -> bool:
    if hasattr(value, "collect_schema"):  # asking a lazy Polars frame for its columns would warn
        return True
    return hasattr(value, "columns") and (hasattr(value, "iloc") or hasattr(value, "__arrow_c_stream__"))


def frame_columns(frame: Any) -> FrameColumns:
    if hasattr(frame, "npartitions"):
        frame = frame.compute()
    elif hasattr(frame, "collect_schema"):
        frame = _from_polars(frame.lazy().collect())
    if not hasattr(frame, "iloc") and not isinstance(frame, pa.Table):  # converted columns are only freed together
        frame = pa.table(frame)
    own, index = _from_arrow(frame) if isinstance(frame, pa.Table) else _from_pandas(frame)
    named = [*own, *index]
    return FrameColumns(
        [decoded(column) for _, column in named],
        [name for name, _ in named],
        tuple(range(len(own), len(named))),
        tuple(at for at, (_, column) in enumerate(named) if pa.types.is_dictionary(column.type)),
    )


Named = list[tuple[str, Any]]


def _from_polars(frame: Any) -> Any:
    """Arrow has no integers of 128 bits, so they go as text."""
    return frame.cast({name: str for name, kind in frame.schema.items() if str(kind) in ("Int128", "UInt128")})


def _from_pandas(frame: Any) -> tuple[Named, Named]:
    index, levels = frame.index, []
    counts = type(index).__name__ == "RangeIndex" and (index.start, index.step, index.name) == (0, 1, None)
    for level, name in enumerate([] if counts else index.names):
        if name is None or name not in frame.columns:
            levels.append(("" if name is None else str(name), _as_arrow(index.get_level_values(level))))
    return [(str(name), _as_arrow(column)) for name, column in frame.items()], levels


def _as_arrow(column: Any) -> Any:
    column = native(column.sparse.to_dense() if str(column.dtype).startswith("Sparse") else column)
    try:
        array = pa.array(column)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(kind, pa.BaseExtensionType):
            return array
    except (pa.ArrowException, OverflowError):
        pass
    text = pa.array(column.astype(object).astype("string"))  # intervals, periods, or numbers and text in one column
    return text.dictionary_encode() if str(column.dtype) == "category" else text


def _from_arrow(table: pa.Table) -> tuple[Named, Named]:
    """pandas saves its index in Parquet as columns, or a range as its bounds."""
    saved, index = (table.schema.pandas_metadata or {}).get("index_columns", []), []
    for level in saved:
        if level in table.column_names:
            index.append(("" if level.startswith("__index_level_") else level, table[level]))
        elif isinstance(level, dict) and (level["name"], level["start"], level["step"]) != (None, 0, 1):
            bounds = level["start"], level["stop"], level["step"]
            if len(range(*bounds)) == len(table):
                index.append((str(level["name"] or ""), pa.array(np.arange(*bounds))))
    return [pair for pair in zip(table.column_names, table.columns, strict=True) if pair[0] not in saved], index
