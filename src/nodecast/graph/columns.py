"""Sequences of ids or labels, in whatever container users hold them.

Integers and text become Arrow arrays, with no Python object per entry. Anything else stays a list.
"""

import re
from collections.abc import Hashable, Iterable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Bools
from nodecast.core.errors import InputError

Column: TypeAlias = "pa.ChunkedArray | list[Any]"

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")


def as_column(values: Any, what: str) -> Column:
    """`values` as a column whose missing entries (None, NaN, empty text) are null or None. `what` names it."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable | pa.Array | pa.ChunkedArray):
        raise InputError(f"{what} must be a sequence, not {type(values).__name__}.")
    if getattr(values, "ndim", 1) != 1:
        raise InputError(f"{what} must have one dimension, not the shape {values.shape}.")  # type: ignore[union-attr]
    if isinstance(values, range):
        values = np.arange(values.start, values.stop, values.step)
    values = as_array(values) if hasattr(values, "detach") else native(values)
    if str(getattr(values, "dtype", "")) in ("Int128", "UInt128"):  # Polars has them, and Arrow does not
        values = values.to_list()
    dtype: Any = getattr(values, "dtype", None)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        typed = _typed(values)
    elif str(dtype) == "category" and isinstance(names := as_column(dtype.categories, what), pa.ChunkedArray):
        codes = np.asarray(getattr(values, "cat", values).codes)
        typed = names.take(pa.array(codes, mask=codes < 0))
    elif dtype is not None and str(dtype) not in ("object", "category"):
        typed = _typed(pa.array(values)) if not str(dtype).startswith(("complex", "|V", "[")) else None
    else:
        typed = None
    if typed is not None:
        return typed
    items = values.to_pylist() if isinstance(values, pa.Array | pa.ChunkedArray) else _as_list(values)
    return _from_objects(items, what)


def native(values: Any) -> Any:
    """An array in this machine's byte order, which Arrow and SciPy need. Anything else is left alone."""
    dtype = getattr(values, "dtype", None)
    return values.astype(dtype.newbyteorder("=")) if isinstance(dtype, np.dtype) and not dtype.isnative else values


def as_array(values: Any) -> Array:
    """A NumPy array, also of a tensor that has a gradient or is on a GPU."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values  # NumPy has no such type
    return native(np.asarray(values))


def _as_list(values: Any) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def decoded(array: Any) -> pa.ChunkedArray:
    """Without categories and string views, which many of Arrow's functions do not take."""
    array = pa.chunked_array([array]) if isinstance(array, pa.Array) else array
    categorical = pa.types.is_dictionary(array.type)
    kind = array.type.value_type if categorical else array.type
    kind = pa.large_string() if pa.types.is_string_view(kind) else kind
    if categorical:
        return pa.chunked_array([chunk.dictionary.cast(kind).take(chunk.indices) for chunk in array.chunks], kind)
    return array if kind == array.type else array.cast(kind)


def is_text(array: pa.ChunkedArray) -> bool:
    return pa.types.is_string(array.type) or pa.types.is_large_string(array.type)


def share_matching(cells: pa.ChunkedArray, pattern: str) -> float:
    """Of the cells of text that are not null; 0 if there are none."""
    import pyarrow.compute as pc

    return pc.mean(pc.match_substring_regex(cells, pattern)).as_py() or 0.0


def _typed(array: Any) -> "pa.ChunkedArray | None":
    """An Arrow array as int64 or text, if it is either. Whole floats are integers that a NaN forced into floats."""
    import pyarrow.compute as pc

    array = decoded(array)
    if is_text(array):
        lengths = pc.binary_length(array)
        return pc.if_else(pc.equal(lengths, 0), None, array) if pc.min(lengths).as_py() == 0 else array
    if pa.types.is_floating(array.type):
        array = pc.if_else(pc.is_nan(array), None, array)
    elif not pa.types.is_integer(array.type):
        return None
    try:
        return array.cast(pa.int64())
    except pa.ArrowInvalid:
        return None


def _from_objects(items: list[Any], what: str) -> Column:
    kinds = set(map(type, items))
    if not all(issubclass(kind, str | Integral | type(None)) for kind in kinds):
        for item in items:
            if not isinstance(item, Hashable):
                raise InputError(
                    f"{what} holds {item!r}, which cannot be a name. For several labels on one node, use rank."
                )
        items = [None if is_missing(item) else plain(item) for item in items]
        kinds = set(map(type, items))
    kinds.discard(type(None))
    try:
        if bool not in kinds and all(issubclass(kind, Integral) for kind in kinds):
            return pa.chunked_array([pa.array(items, pa.int64())])
        if all(issubclass(kind, str) for kind in kinds):
            return _typed(pa.array(items, pa.large_string()))
    except (OverflowError, UnicodeError, pa.ArrowInvalid):
        pass
    return [None if is_missing(item) else plain(item) for item in items]


def is_missing(value: Any) -> bool:
    if value is None or isinstance(value, str):
        return not value
    return value != value if isinstance(value, Real) else type(value).__name__ in ("NAType", "NaTType")


def plain(value: Any) -> Any:
    """A scalar of NumPy or PyTorch as the Python value that it holds, and a whole float as an integer."""
    is_scalar = isinstance(value, np.number | np.str_ | np.bool_) or (hasattr(value, "detach") and not value.ndim)
    value = value.item() if is_scalar else value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53 else value


def key(value: Any) -> Any:
    """What identifies a name: an integer and the text that spells it are the same. `007` does not spell 7."""
    return int(value) if isinstance(value, str) and _INTEGER.fullmatch(value) else value


def missing(column: Column) -> Bools:
    if isinstance(column, list):
        return np.array([item is None for item in column], bool)
    return to_numpy(column.is_null()) if column.null_count else np.zeros(len(column), bool)


def select(column: Column, keep: Bools) -> Column:
    if keep.all():
        return column
    return (
        [item for item, kept in zip(column, keep, strict=True) if kept]
        if isinstance(column, list)
        else column.filter(keep)
    )


def to_list(column: Column) -> list[Any]:
    return column if isinstance(column, list) else column.to_pylist()


def to_numpy(column: Column) -> Array:
    """Integers as int64, and anything else as objects."""
    if isinstance(column, list):
        return np.fromiter(column, object, len(column))
    return column.to_numpy(zero_copy_only=False)


def to_arrow(column: Column) -> pa.Array:
    """For output. A list that is not all integers becomes text."""
    if not isinstance(column, list):
        return column
    integers = bool(column) and all(type(name) is int and abs(name) < 2**63 for name in column)
    return pa.array(column, pa.int64()) if integers else pa.array(map(str, column), pa.string())


def concatenated(*columns: Column) -> Column:
    """One column after another, in their `comparable` type."""
    parts: list[Any] = comparable(*columns)
    if isinstance(parts[0], list):
        return [name for part in parts for name in part]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def comparable(*columns: Column) -> list[Column]:
    """The columns in one type: integers, or else text, or else lists."""
    if any(isinstance(column, list) for column in columns):
        return [to_list(column) for column in columns]
    arrays: list[Any] = list(columns)
    kinds = {array.type for array in arrays if len(array)} or {pa.int64()}
    common = kinds.pop() if len(kinds) == 1 else pa.large_string()
    return [array.cast(common) for array in arrays]
