"""Find the header, the ends and the weights of a table of edges."""

import numpy as np
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.tables import names
from nodecast.tables.numbers import numbers, numeric_share, spells_number
from nodecast.tables.table import Choice, Table

_MANY_ROWS = 10
_UNIX_TIMES = (6e8, 4e9)  # seconds, from 1989 to 2096
_NOT_AN_END = ("time", "timestamp", "date", "year", "edge", "type", "interaction", "relation", *names.WEIGHT[:7])
NOT_A_WEIGHT = "If the column holds no weights, pass --weight none."


def edge_columns(
    table: Table, chosen: tuple[Choice, Choice, Choice], header: bool | None, distances: bool
) -> tuple[Table, int, int, int | None]:
    """The table with its header settled, and the positions of its source, target and weight.

    `chosen` is what the user said of those three. A weight of False means none.
    """
    if table.width < 2:
        raise InputError(
            f"{table.name} has one column, but an edge needs two. Separate them with commas, tabs or spaces, "
            "or name the separator with --delimiter."
        )
    table = table.with_header(header, lambda headed: names_a_column(headed, chosen) or _is_header(headed))
    source, target = _ends(table, chosen[:2])
    if chosen[2] is False:
        return table, source, target, None
    if chosen[2] is not None:
        return table, source, target, table.find(chosen[2], "weight")
    others = [at for at in table.filled() if at not in (source, target)]
    weight = _named_weight(table, others, distances) if table.header else _unnamed_weight(table, others)
    if weight is None and others:
        table = table.noting(f"not used as weights (see --weight): {', '.join(map(table.title, others[:8]))}")
    return table, source, target, weight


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
    if names.directed_ends(headed.names) or unnamed:
        return True
    ends = names.numbered_ends(headed.names) or headed.filled()[:2]
    cells = [(headed.header or [])[at] for at in ends]
    above_numbers = [at for at in range(min(headed.width, 20)) if heads_numbers(headed, at)]
    if any(at not in ends and names.mentions(headed.names[at], names.WEIGHT) for at in above_numbers):
        return True
    if any(map(spells_number, cells)) or any(headed.holds(at, cells) for at in ends):
        return False
    if set(above_numbers) - set(ends) or (headed.width > 2 and any(name in _NOT_AN_END for name in headed.names)):
        return True
    if set(ends) == set(above_numbers) and (len(headed) >= _MANY_ROWS or all(len(cell) == 1 for cell in cells)):
        return True
    usual = (*names.SOURCE, *names.TARGET, *names.NODE, *names.LABEL)
    return all(names.mentions(headed.names[at], usual) for at in ends) and not _is_one_of_a_series(headed, cells[0])


def _is_one_of_a_series(headed: Table, cell: str) -> bool:
    """The id node1 looks like a column's name, until node3 turns up."""
    stem = cell.rstrip("0123456789")
    ids = (id for row in range(min(len(headed), _MANY_ROWS)) for id in headed.row(row)[:2])
    return stem != cell and any(id.startswith(stem) and id[len(stem) :].isdecimal() for id in ids)


def _ends(table: Table, choices: tuple[Choice, Choice]) -> tuple[int, int]:
    usual = names.directed_ends(table.names) or names.numbered_ends(table.names)
    chosen = [
        None if choice is None else table.find(choice, option)
        for choice, option in zip(choices, ("source", "target"), strict=True)
    ]
    if chosen == [None, None] and not usual:
        _refuse_other_tables(table)
    weights = names.named(table.names, names.WEIGHT[:2])
    in_order = range(min(table.filled(), default=0), table.width)
    spare = [at for at in dict.fromkeys([*(usual or ()), *in_order]) if at not in (*chosen, *weights)]
    if len(spare) < chosen.count(None):
        raise InputError(f"{table.name} needs two columns of ids, --source and --target. {table.listing()}")
    source, target = (spare.pop(0) if at is None else at for at in chosen)
    if source == target:
        raise InputError(f"--source and --target both name {table.title(source)} of {table.name}.")
    return source, target


def _refuse_other_tables(table: Table) -> None:
    """Without usual names the ends are the first two columns, unless the table shows that it is something else."""
    advice = "If it does list edges, name their ends with --source and --target."
    if names.named(table.names, names.NODE) and names.named(table.names[:2], names.LABEL[:5]):
        raise InputError(
            f"{table.name} looks like a table of labels, not of edges. {table.listing()} "
            f"Are the files the wrong way round? The graph comes first. {advice}"
        )
    if _is_matrix(table):
        raise InputError(
            f"{table.name} looks like a matrix, with a column for each node. Save it with a row for each edge, or "
            f"in Python pass it to Graph.from_scipy. {advice}"
        )
    first = table.filled()[:2]
    if _is_points(table):
        raise InputError(f"{table.name} looks like points, with a row of numbers each. Pass --features. {advice}")
    if table.width > 2 and any(names.mentions(table.names[at], _NOT_AN_END) for at in first):
        raise InputError(f"{table.name} has no usual names for an edge's ends. {table.listing()} {advice}")


def _is_points(table: Table) -> bool:
    """Whether fractions stand where the edges' targets would, which are no one's source, and numbers follow them."""
    if len(filled := table.filled()) < 3 or any(numeric_share(table.columns[at]) < 1 for at in filled[1:3]):
        return False
    source, target = (table.columns[at] for at in filled[:2])
    targets = target[:_MANY_ROWS].cast("string")
    fractions = pc.match_substring_regex(targets, r"[.,]\d*[1-9]")
    return (pc.mean(fractions).as_py() or 0) > 0.5 and not pc.any(pc.is_in(source.cast("string"), targets)).as_py()


def _is_matrix(table: Table) -> bool:
    """Whether the table is square, but for any names of rows and columns, and has a zero diagonal or is symmetric."""
    if abs(table.width - len(table)) > 1:
        return False
    for size in (min(table.width, len(table)), min(table.width, len(table)) - 1):
        corner = range(-min(size, _MANY_ROWS), 0)
        cells = [[str(table.columns[column][row].as_py()) for column in corner] for row in corner]
        if size >= 3 and all(spells_number(cell) for row in cells for cell in row):
            hollow = not any(cells[at][at].strip("0.,e+") for at in corner)
            if hollow or (size > 3 and cells == [list(column) for column in zip(*cells, strict=True)]):
                return True
    return False


def _named_weight(table: Table, others: list[int], distances: bool) -> int | None:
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
    if likely[0] in lengths:
        raise InputError(
            f"{table.name}: {table.title(likely[0])} sounds like a length, but weights are similarities. Pass "
            f"--distances if larger means farther, --weight {table.title(likely[0])} if closer, or --weight none."
        )
    return _unless_times(table, likely[0])


def _unnamed_weight(table: Table, others: list[int]) -> int | None:
    return _unless_times(table, others[0]) if others else None


def _unless_times(table: Table, position: int) -> int:
    if pc.all(pc.match_substring_regex(table.columns[position][:1000].cast("string"), r"^\d{9,13}$")).as_py():
        values = numbers(table, position, NOT_A_WEIGHT)
        if any(np.all((values > _UNIX_TIMES[0] * unit) & (values < _UNIX_TIMES[1] * unit)) for unit in (1, 1000)):
            raise InputError(
                f"{table.name}: {table.title(position)} looks like time stamps. Pass --weight none to leave it out, "
                f"or --weight {position + 1} if it holds weights."
            )
    return position
