"""What the cells of a column of features are: numbers, flags, dates, vectors or categories."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Array, Ints
from nodecast.graph.columns import is_text, share_matching, to_numpy
from nodecast.tables.dates import days, is_dates
from nodecast.tables.numbers import numbers, numeric_share
from nodecast.tables.table import Table

TOO_LARGE = "a number beyond 3.4e38, which is the limit for features. Rescale the numbers, or take their logarithm."
_SAMPLE = 200
_MOSTLY = 0.75  # the share of numbers above which any other cell is a mistake, and not a category
_GAPS = pa.array(["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"])
_GAPS_AMONG_NUMBERS = pa.concat_arrays([_GAPS, pa.array(["none", "unknown", "missing", "-", "--", "."])])
_TRUTHS = pa.array(["false", "true"])
_UNIT = r"^([-+]?)[$€£¥]\s*|[\s\x{a0}]*[$€£¥%]$"
_VECTOR = r"^(\[{0}\]|\({0}\)|\{{{0}\}})$".format(r"\s*([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[\s,]*)+")


def number_width(column: pa.ChunkedArray) -> int:
    """How many numbers a cell holds: 1, the length of a vector, or 0 if it is something else."""
    if not is_text(column) and not _is_list(column):
        return int(bool(numeric_share(column)) or pa.types.is_boolean(column.type) or is_dates(column))
    sample = _without_gaps(column.drop_null()[:_SAMPLE] if column.null_count else column[:_SAMPLE]).drop_null()
    if not len(sample) and is_text(column):
        sample = _without_gaps(column).drop_null()[:_SAMPLE]
    if not len(sample):
        return 0
    if _is_list(sample) or share_matching(sample[:3], _VECTOR) == 1:
        vectors = _as_lists(sample[:3])
        numeric = number_width(pc.list_flatten(vectors)) == 1
        return pc.max(pc.list_value_length(vectors)).as_py() if numeric else 0
    codes = pc.any(pc.match_substring_regex(sample, r"^0\d+$")).as_py()  # as postcodes are
    numeric = numeric_share(_without_units(sample)) >= _MOSTLY and not codes
    return int(numeric or _spells_truths(sample) or is_dates(sample))


def as_numbers(table: Table, position: int, advice: str) -> Array:
    """A column whose `number_width` is not 0, with a row for each component and NaN for a gap.

    Flags are 0 and 1, and dates days since 1970. `advice` ends the refusal of a cell that is none of these.
    """
    column = table.columns[position]
    if pa.types.is_floating(column.type):
        return to_numpy(column)[None]
    if is_text(column):
        try:
            return to_numpy(column.cast(pa.float64()))[None]
        except pa.ArrowInvalid:
            column = _without_gaps(column)
    first = column.drop_null()[:1]
    if _is_list(column) or (is_text(column) and share_matching(first, _VECTOR)):
        return _vectors(table, position, _as_lists(column))
    if _spells_truths(column):
        return to_numpy(pc.index_in(pc.utf8_lower(column), _TRUTHS).cast(pa.float32()))[None]
    columns, dated = list(table.columns), is_dates(column)
    columns[position] = _without_units(column) if is_text(column) and not dated else column
    table = replace(table, columns=columns)
    return (days(table, position) if dated else numbers(table, position, advice))[None]


def as_features(table: Table, position: int, advice: str, dtype: Any = np.float32) -> Array:
    """`as_numbers` in a new array, with gaps for infinities. A number that float32 cannot hold is refused."""
    values = as_numbers(table, position, advice)
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    features = narrow if dtype is np.float32 else values.astype(dtype)
    if (infinite := np.isinf(narrow)).any():
        for row in np.flatnonzero((infinite & np.isfinite(values)).any(axis=0))[:1]:
            raise table.error(row, f"{table.title(position)} holds {TOO_LARGE}")
        features[infinite] = np.nan
    return features


def as_categories(column: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The distinct cells as sorted text, and each cell's position among them, or -1 for a gap.

    Letter case, a final full stop and the Unicode form make no difference, so the text is in lower case.
    """
    encoded = column.combine_chunks().dictionary_encode()
    texts = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary.cast(pa.large_string()), "NFKD"))
    texts = pc.utf8_rtrim(pc.utf8_trim_whitespace(pc.replace_substring(texts, "\u2019", "'")), ".")
    levels = pc.unique(texts.filter(pc.invert(pc.is_in(texts, _GAPS)))).sort()
    return levels, pc.index_in(texts, levels).take(encoded.indices).fill_null(-1).to_numpy()


def _is_list(column: pa.ChunkedArray) -> bool:
    return any(is_(column.type) for is_ in (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list))


def _without_gaps(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_text(column):
        return column
    return pc.if_else(pc.is_in(pc.utf8_lower(column), _GAPS_AMONG_NUMBERS), None, column)


def _without_units(column: pa.ChunkedArray) -> pa.ChunkedArray:
    marked = pc.any(pc.match_substring_regex(column.drop_null()[:_SAMPLE], _UNIT)).as_py()
    return pc.replace_substring_regex(column, _UNIT, r"\1") if marked else column


def _spells_truths(column: pa.ChunkedArray) -> bool:
    def spells(cells: pa.ChunkedArray) -> bool:
        return bool(pc.all(pc.is_in(pc.utf8_lower(cells), _TRUTHS)).as_py())

    return is_text(column) and spells(column.drop_null()[:1]) and spells(column.drop_null())


def _as_lists(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column if _is_list(column) else pc.split_pattern_regex(pc.utf8_trim(column, "[](){}, \n"), r"[\s,]+")


def _vectors(table: Table, position: int, lists: pa.ChunkedArray) -> Array:
    lengths = to_numpy(pc.list_value_length(lists).fill_null(0))
    filled, width = lengths > 0, int(lengths[np.argmax(lengths > 0)])
    for row in np.flatnonzero(filled & (lengths != width))[:1]:
        raise table.error(
            row,
            f"{table.title(position)} holds {lengths[row]} numbers, but {width} in the first row. Give every vector "
            "the same length, or leave the column out with --skip.",
        )
    flat = pc.list_flatten(lists)
    try:
        values = to_numpy(flat if pa.types.is_floating(flat.type) else flat.cast(pa.float64(), safe=False))
    except pa.ArrowException as error:
        raise table.error(0, f"{table.title(position)} holds a list of other things than numbers: {error}") from None
    if filled.all() or not width:
        return values.reshape(len(lists), width).T
    vectors = np.full((len(lists), width), np.nan, values.dtype)
    vectors[filled] = values.reshape(-1, width)
    return vectors.T
