"""Which node each row of a table or an array is about."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Bools, Floats
from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, as_column, is_text, key, missing, select, to_list, to_numpy
from nodecast.graph.index import Index, factorize
from nodecast.graph.spelling import hardly_any
from nodecast.tables import names
from nodecast.tables.numbers import numeric_share
from nodecast.tables.table import Table

ROW_NAMES = ("unnamed 0", "index", "index level 0")  # as pandas saves them
_MANY_ROWS = 20  # with fewer, small numbers may all differ by chance


def row_numbers(count: int) -> Column:
    return as_column(range(count), "rows")


def unnumbered(nodes: Index, count: int, among: Bools | None = None) -> list[int]:
    """The position of a node, if there is one `among` the nodes, that is not named by a number below `count`."""
    if len(nodes) and (among is None or among[0]) and isinstance(key(nodes[0]), str):
        return [0]
    lacking = np.ones(len(nodes), bool) if among is None else among.copy()
    found = nodes.find(row_numbers(count))
    lacking[found[found >= 0]] = False
    return np.flatnonzero(lacking)[:1].tolist()


def check_numbered(nodes: Index, count: int, what: str, advice: str, among: Bools | None = None) -> None:
    """Row i is for the node named i, so every node must have a row. `what` names the rows."""
    for position in unnumbered(nodes, count, among):
        raise InputError(
            f"{what} have no ids, so row i is for the node named i, from 0 to {count - 1:,}. But the graph has the "
            f"node {nodes[position]!r}. {advice}"
        )


def named_ids(table: Table, offered: list[int]) -> list[int]:
    """The columns that their names show to hold ids, best first. Numbers under `protein` or `key` may be features."""
    titles = table.names
    usual = names.named(titles, names.NODE)
    usual = [at for at in usual if titles[at] in ("node", "id") or numeric_share(table.columns[at]) < 1]
    keys = [at for at in offered if titles[at].endswith(" id") or titles[at] in ("nodeid", "nid", "uid")]
    rows = [at for at in offered if titles[at] in ROW_NAMES or (table.header and at == 0 and not titles[at])]
    return [at for at in dict.fromkeys([*usual, *keys, *rows]) if at in offered and not _is_nested(table, at)]


def id_column(table: Table, offered: list[int], nodes: Index, among: Bools | None = None, count: int = 0) -> int | None:
    """The column among `offered` that names `nodes`, or None if the rows go by their numbers.

    A frame's index comes first, unless it is what filtering leaves of row numbers. A column that neither an index nor
    its name marks as ids must be distinct, and name the nodes at least as well as the rows' numbers do.
    If `table` is a sample, the whole has `count` rows.
    """
    counters = [at for at in table.index if not table.names[at] and not is_text(table.columns[at])]
    marked = [at for at in (*table.index, *named_ids(table, offered)) if at not in counters]
    plain = [at for at in offered if at not in table.index and _may_be_ids(table.columns[at])]
    unmarked = [at for at in plain[:20] if at == offered[0] or names.mentions(table.names[at], names.NODE)]
    unmarked += [at for at in plain[:20] if numeric_share(table.columns[at]) < 1]
    if len({*marked, *unmarked, *counters}) == 1 and marked and table.names[marked[0]] in ("node", "id"):
        return marked[0]
    numbered, repeating = not unnumbered(nodes, count or len(table), among), None
    for at in dict.fromkeys([*marked, *unmarked, *counters]):
        if _is_nested(table, at):
            continue
        ids = select(cells := table.cells(at), ~missing(cells))
        if not len(ids) or hardly_any(nodes, found := nodes.find(ids)):
            continue
        distinct = np.bincount(found[found >= 0]).max(initial=0) <= 1
        rivalled = at in unmarked and at not in marked and (numbered or bool(counters))
        rivalled = rivalled and numeric_share(table.columns[at]) == 1
        if distinct and not (rivalled and (found >= 0).sum() < min(len(table), len(nodes))):
            return at
        if repeating is None and (at in marked[:1] or not (numbered or counters)):
            repeating = at
    if repeating is not None:
        return repeating
    # Ids that match no node are refused. The rows' numbers would fit, but they may be for other nodes.
    return next((at for at in marked if not numbered or table.names[at] in ("node", "id")), None)


def check_row_order(table: Table, offered: list[int], advice: str) -> None:
    """Before rows go by their numbers, ask about a column that holds those numbers in another order."""
    for at in may_number_rows(table, offered, len(table)):
        values = _row_like(table.columns[at], len(table))
        if values is not None and (np.diff(values) < 0).any():
            raise InputError(f"{table.name}: does {table.title(at)} hold the nodes' ids? {advice}")


def may_number_rows(table: Table, offered: list[int], count: int) -> list[int]:
    """The columns whose first cells could be the numbers of some of `count` rows."""
    firsts = ((at, table.columns[at][:_MANY_ROWS]) for at in offered if count >= _MANY_ROWS)
    return [at for at, cells in firsts if _row_like(cells, count) is not None]


def _row_like(column: pa.ChunkedArray, count: int) -> Floats | None:
    """The cells, if they are distinct whole numbers from 0 to `count`."""
    try:
        values = to_numpy(column.cast(pa.float64()))
    except pa.ArrowException:
        return None
    fit = ((values >= 0) & (values <= count) & (values == np.floor(values))).all()
    return values if fit and len(np.unique(values)) == len(values) else None


def distinct_ids(table: Table, position: int, advice: str) -> Column:
    ids = table.ids(position)
    index, (codes,) = factorize(ids)
    if len(index) < len(table):
        first = np.unique(codes, return_index=True)[1][codes]
        row = int(np.argmax(first != np.arange(len(codes))))
        raise table.error(
            row,
            f"The id {to_list(ids)[row]!r} in {table.title(position)} is also on {table.place(int(first[row]))}. "
            f"{advice}",
        )
    return ids


def _may_be_ids(column: pa.ChunkedArray) -> bool:
    if not is_text(column):
        return pa.types.is_integer(column.type)
    return not pc.any(pc.match_substring_regex(column[:100], r"^-?\d*[.,]\d+$")).as_py()


def _is_nested(table: Table, position: int) -> bool:
    return bool(pa.types.is_nested(table.columns[position].type))
