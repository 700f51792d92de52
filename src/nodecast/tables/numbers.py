"""Numbers as people write them: 1234.5, 1,234.5 or 1.234,5."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Floats
from nodecast.core.threads import threaded
from nodecast.graph.columns import is_text, share_matching, to_numpy
from nodecast.tables.table import Table

_SAMPLE = 1000


def _spelling(point: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} '\x{{a0}}\x{{202f}}]\d{{3}})+)"
    return rf"(?i)^[-+]?(({whole}([{point}]\d*)?|[{point}]\d+)(e[-+]?\d+)?|inf|infinity|nan)$"


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")
_EITHER = f"{_WITH_POINT}|{_WITH_COMMA}"


def numeric_share(column: pa.ChunkedArray) -> float:
    """The share of a column's first cells that are numbers."""
    if not is_text(column):
        return float(_is_number(column))
    return share_matching(column[:_SAMPLE], _EITHER)


def spells_number(text: str) -> bool:
    return numeric_share(pa.chunked_array([[text]])) == 1


def numbers(table: Table, position: int, advice: str = "") -> Floats:
    """A column's values, with NaN for an empty cell. `advice` ends the refusal of any other cell."""
    column = table.columns[position]
    if pa.types.is_nested(column.type):
        raise table.error(0, f"{table.title(position)} holds lists, where one number is needed. {advice}".rstrip())
    if not (_is_number(column) or pa.types.is_boolean(column.type)):
        column = column.cast(pa.large_string()) if not is_text(column) else column
        try:
            column = pa.chunked_array(threaded(lambda part: part.cast(pa.float64()), column.chunks), pa.float64())
        except pa.ArrowInvalid:
            column = _respelled(table, position, column, advice)
    return to_numpy(column.cast(pa.float64(), safe=False))


def _respelled(table: Table, position: int, column: pa.ChunkedArray, advice: str) -> pa.ChunkedArray:
    column = pc.replace_substring(column, "\N{MINUS SIGN}", "-")
    point, comma = (
        to_numpy(pc.match_substring_regex(column, pattern).fill_null(True)) for pattern in (_WITH_POINT, _WITH_COMMA)
    )

    def refuse(row: int, cause: str) -> Exception:
        return table.error(row, f"{column[int(row)].as_py()!r} in {table.title(position)} {cause}".rstrip())

    for row in np.flatnonzero(~point & ~comma)[:1]:
        raise refuse(row, f"is not a number. {advice}")
    if not point.all() and not comma.all():
        raise refuse(int(max(point.argmin(), comma.argmin())), "has another decimal mark than the numbers above it.")
    if point.all() and comma.all() and not table.decimal_comma:
        for row in np.flatnonzero(to_numpy(pc.match_substring(column, ",").fill_null(False)))[:1]:
            raise refuse(row, "may be a fraction or thousands. Write numbers with a decimal point and no commas.")
    if comma.all():
        column = pc.replace_substring(pc.replace_substring(column, ".", ""), ",", ".")
    return pc.replace_substring_regex(column, r"[, '\x{a0}\x{202f}]", "")


def _is_number(column: pa.ChunkedArray) -> bool:
    return any(check(column.type) for check in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal))
