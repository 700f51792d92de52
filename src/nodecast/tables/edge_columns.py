"""Find the header, the weights and the types of a table of edges."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.graph.columns import is_text
from nodecast.tables import names
from nodecast.tables.edge_ends import MANY_ROWS, NOT_AN_END, role_pairs
from nodecast.tables.numbers import numbers, numeric_share, spells_number
from nodecast.tables.table import Choice, Table

_UNIX_TIMES = (6e8, 4e9)  # seconds, from 1989 to 2096
_MANY_TYPES = 50  # above which a column is taken for types only when asked
_TYPE = re.compile(
    r"((edge|link|tx|txn|tran|transaction|payment|relation|relationship|rel|interaction) )?type|etype|relation(ship)?|"
    r"interaction|predicate"
)
_TITLES = ("network", "graph", "edges", "edgelist", "links", "list", "data", "report", "interactions", "club")
NOT_A_WEIGHT = "If the column holds no weights, pass --weight none."


def settled_header(table: Table, chosen: tuple[Choice, ...], header: bool | None) -> Table:
    """The table with its first row as a header or as data. `chosen` are the columns that the user named."""
    if table.width < 2:
        raise InputError(
            f"{table.name} has one column, but an edge needs two. Separate them with commas, tabs or spaces, "
            "or name the separator with --delimiter."
        )
    return table.with_header(header, lambda headed: names_a_column(headed, chosen) or _is_header(headed))


def weight_column(table: Table, others: list[int], distances: bool | None, signed: bool) -> int | None:
    """The one of `others` that holds the weights, if any does."""
    if not table.header:
        return _unless_times(table, others[0]) if others else None
    signs = [at for at in others if table.names[at] in ("sign", "weight")]
    if signed and signs and table.names[signs[0]] == "sign" and len(signs) == 1:
        return signs[0]
    return _named_weight(table, others, distances)


def type_column(table: Table, others: list[int]) -> int | None:
    """The only one of `others` that is named as the edges' type and holds a few of them, in every row."""
    named = [at for at in others if _TYPE.fullmatch(table.names[at]) and not table.columns[at].null_count]
    named = [at for at in named if not pa.types.is_nested(table.columns[at].type)]
    found = [at for at in named if 1 < len(pc.unique(table.columns[at])) <= _MANY_TYPES]
    return found[0] if len(found) == 1 else None


def direction_column(table: Table, others: list[int]) -> tuple[int, bool] | None:
    """Gephi's column Type, and whether it says that the edges are directed."""
    for at in others:
        if table.names[at] == "type" and is_text(table.columns[at]):
            words = {*pc.utf8_lower(pc.unique(table.columns[at])[:4]).to_pylist()}
            if words <= {"directed", "undirected"}:
                return at, words == {"directed"}
    return None


def names_a_column(headed: Table, choices: tuple[Choice, ...]) -> bool:
    """Whether the user chose a column by a name in this header."""
    texts = [
        names.plain_name(choice) for choice in choices if isinstance(choice, str) and not choice.lstrip("-").isdecimal()
    ]
    return any(text in headed.names for text in texts)


def heads_numbers(headed: Table, position: int) -> bool:
    """Whether a word stands above a column of numbers."""
    word = (headed.header or [])[position]
    return bool(word) and not spells_number(word) and numeric_share(headed.columns[position]) == 1


def _is_header(headed: Table) -> bool:
    unnamed = headed.width in (3, 4) and headed.names == ["", "0", "1", "2"][: headed.width]  # as pandas heads them
    if names.directed_ends(headed.names) or role_pairs(headed.names) or unnamed:
        return True
    ends = names.numbered_ends(headed.names) or headed.filled()[:2]
    cells = [(headed.header or [])[at] for at in ends]
    above_numbers = [at for at in range(min(headed.width, 20)) if heads_numbers(headed, at)]
    if any(at not in ends and names.mentions(headed.names[at], names.WEIGHT) for at in above_numbers):
        return True
    if any(map(spells_number, cells)) or any(headed.holds(at, cells) for at in ends):
        return False
    if set(above_numbers) - set(ends) or (headed.width > 2 and any(name in NOT_AN_END for name in headed.names)):
        return True
    if set(ends) == set(above_numbers) and (len(headed) >= MANY_ROWS or all(len(cell) == 1 for cell in cells)):
        return True
    if all(headed.names[at].endswith(" id") for at in ends):
        return True
    usual = (*names.SOURCE, *names.TARGET, *names.NODE, *names.LABEL)
    if all(names.mentions(headed.names[at], usual) for at in ends):
        return not _is_one_of_a_series(headed, cells[0])
    if len(headed) > 1 and all(cell.isalpha() and len(cell) > 1 for cell in cells):
        ids = [str(id) for at in ends for id in headed.columns[at][:1000].to_pylist()]
        unlike = {*map(_letter_case, cells)}.isdisjoint(map(_letter_case, ids))
        if unlike and all(map(str.isdecimal, ids)):
            return True
        titled = cells[1].lower() in _TITLES or (cells[0].istitle() and cells[1].islower() and _all_alike(ids))
        if unlike or titled:
            raise InputError(
                f"{headed.name}: Is {' '.join(cells)!r}, in the first row, an edge? No other row names those nodes. "
                "Pass --header if it is a title or names the columns, or --no-header if it is an edge."
            )
    return False


def _letter_case(id: str) -> tuple[bool, ...]:
    return id.islower(), id.isupper(), len(id) == 1, any(map(str.isdigit, id))


def _all_alike(ids: list[str]) -> bool:
    return len({_letter_case(id)[:2] for id in ids}) == 1


def _is_one_of_a_series(headed: Table, cell: str) -> bool:
    """The id node1 looks like a column's name, until node3 turns up."""
    stem = cell.rstrip("0123456789")
    ids = (id for row in range(min(len(headed), MANY_ROWS)) for id in headed.row(row)[:2])
    return stem != cell and any(id.startswith(stem) and id[len(stem) :].isdecimal() for id in ids)


def _named_weight(table: Table, others: list[int], distances: bool | None) -> int | None:
    lengths = [at for at in others if names.mentions(table.names[at], names.LENGTH)]
    if distances and lengths:
        return lengths[0]
    for at in names.named(table.names, names.WEIGHT):
        if at in others and (table.names[at].startswith("weight") or numeric_share(table.columns[at]) > 0):
            return at
    numeric = [at for at in others if numeric_share(table.columns[at]) >= 0.5]
    numeric = [
        at for at in numeric if not names.mentions(table.names[at], names.NOT_WEIGHT) or "weight" in table.names[at]
    ]
    likely = [at for at in numeric if names.mentions(table.names[at], names.WEIGHT)] or numeric
    if len(likely) != 1:
        return None
    if likely[0] in lengths and distances is None:
        raise InputError(
            f"{table.name}: {table.title(likely[0])} sounds like a length, but weights are similarities. Pass "
            f"--distances if larger means farther, --weight {table.title(likely[0])} if closer, or --weight none."
        )
    return _unless_times(table, likely[0])


def _unless_times(table: Table, position: int) -> int:
    if pc.all(pc.match_substring_regex(table.columns[position][:1000].cast("string"), r"^\d{9,13}$")).as_py():
        values = numbers(table, position, NOT_A_WEIGHT)
        if any(np.all((values > _UNIX_TIMES[0] * unit) & (values < _UNIX_TIMES[1] * unit)) for unit in (1, 1000)):
            raise InputError(
                f"{table.name}: {table.title(position)} looks like time stamps. Pass --weight none to leave it out, "
                f"or --weight {position + 1} if it holds weights."
            )
    return position
