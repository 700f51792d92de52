"""Dates and times as numbers: days since 1970."""

import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Floats
from nodecast.core.errors import InputError
from nodecast.graph.columns import is_text, share_matching, to_numpy
from nodecast.tables.table import Table

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_AND_MONTH = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?:\d{4}|\d\d)\b"
_DATE = (
    rf"(?i)^\d{{4}}[-/.]\d\d?[-/.]\d\d?([ T]|$)|^\d\d?[-/]\d\d?[-/]\d\d( |$)|^\d\d?[-/.]\d\d?[-/.]\d{{4}}([ ,]|$)|"
    rf"^([a-z]+,? )?(\d\d?(st|nd|rd|th)?\.?[- ]{_MONTH},?[- ]|{_MONTH} \d\d?(st|nd|rd|th)?,? )\d\d(\d\d)?\b"
)
_A_DAY = 86_400e6  # microseconds


def is_dates(column: pa.ChunkedArray) -> bool:
    """Whether a column holds dates, times or durations, or text of which most spells dates."""
    if not is_text(column):
        return pa.types.is_temporal(column.type) and not pa.types.is_interval(column.type)
    return share_matching(column.drop_null()[:200], _DATE) > 0.5


def days(table: Table, position: int) -> Floats:
    """A column for which `is_dates` holds, with NaN for an empty cell. A time without a zone is taken as UTC."""
    column = table.columns[position]
    if is_text(column):
        try:
            column = column.cast(pa.timestamp("us"))
        except pa.ArrowInvalid:
            column = _parsed(table, position)
    kind = pa.time64("us") if pa.types.is_time(column.type) else pa.timestamp("us")
    kind = pa.duration("us") if pa.types.is_duration(column.type) else kind
    return to_numpy(column.cast(kind, safe=False).cast(pa.int64()).cast(pa.float64(), safe=False)) / _A_DAY


def _parsed(table: Table, position: int) -> pa.Array:
    import pandas as pd

    encoded = table.columns[position].cast(pa.large_string()).combine_chunks().dictionary_encode()
    texts, day_first = encoded.dictionary.to_pandas(), _is_day_first(table, position, encoded.dictionary)
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(texts, errors="coerce", dayfirst=day_first, utc=True)
        if times.hasnans:  # the quick way holds every cell to the spelling of the first
            times = pd.to_datetime(texts, errors="coerce", dayfirst=day_first, utc=True, format="mixed")
    for text in texts[times.isna()][:1]:
        raise table.error(
            pc.index(table.columns[position], text).as_py(),
            f"{text!r} in {table.title(position)} is not a date. Write it as 2024-01-31, or leave the cell empty.",
        )
    return pa.array(times).take(encoded.indices)


def _is_day_first(table: Table, position: int, texts: pa.Array) -> bool:
    parts = pc.extract_regex(texts, _DAY_AND_MONTH).drop_null()
    first, second = (to_numpy(parts.field(name).cast(pa.int64())) for name in ("first", "second"))
    if np.all(first == second):
        return False
    if (first > 12).any() != (second > 12).any():
        return bool((first > 12).any())
    if pc.all(pc.equal(parts.field("mark"), ".")).as_py() and not (second > 12).any():
        return True
    raise InputError(
        f"{table.name}: the dates in {table.title(position)}, such as {texts[0].as_py()!r}, do not show whether the "
        "day or the month comes first. Write them as 2024-01-31."
    )
