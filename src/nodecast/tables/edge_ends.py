"""Which two columns of a table are an edge's ends, and what their names say about direction and kinds of node."""

from collections.abc import Sequence
from itertools import permutations

import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, share_matching
from nodecast.tables import names
from nodecast.tables.dates import is_dates
from nodecast.tables.numbers import numeric_share, spells_number
from nodecast.tables.table import Choice, Table

MANY_ROWS = 10
NOT_AN_END = ("time", "timestamp", "date", "year", "edge", "type", "interaction", "relation", *names.WEIGHT[:7])

_words = str.split
_SAMPLE = 100_000  # rows in which columns are compared
_FROM = (*names.SOURCE, *_words("orig originator payer debtor debit caller buyer upstream tf subject"))
_TO = (*names.TARGET, *_words("bene beneficiary payee creditor credit callee seller downstream rcv object"))
_UNDIRECTED = ("source", "src", "start", "head", "tail")  # programs head undirected edges so too
_PARTIES = (*names.NODE, *_words("acct acc address addr wallet ip host number no iban client party email"))
_EVENTS = _words("tx txn trx tran trans transaction transfer payment edge link row record event")
_ROLES = (  # one of these beside any other name is a node of the same kind
    *_FROM,
    *_TO,
    *_words("""node vertex left right first second ego alter other partner party counterparty peer contact manager
    boss supervisor reference ref related similar next previous prev referrer trustor trustee rater ratee winner loser
    col column field var"""),
)
_NAME_THEM = "Name the edges' ends with --source and --target."


def role_pairs(titles: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of names that differ only as `sender account` and `receiver account` do."""
    words = [(at, title.split()) for at, title in enumerate(titles[:100]) if names.mentions(title, (*_FROM, *_TO))]
    pairs = []
    for (first, one), (second, other) in permutations(words, 2):
        differences = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
        if len(one) == len(other) and len(differences) == 1 and (second, first) not in pairs:
            pairs += [(first, second)] * (differences[0][0] in _FROM and differences[0][1] in _TO)
    return pairs


def ends(table: Table, choices: tuple[Choice, Choice]) -> tuple[int, int]:
    """The positions of the source and the target: as chosen, by their usual names, or else the first two."""
    chosen = [
        None if choice is None else table.find(choice, option)
        for choice, option in zip(choices, ("source", "target"), strict=True)
    ]
    usual = _usual_ends(table) if None in chosen else None
    if chosen == [None, None] and not usual:
        usual = _unnamed_ends(table)
    weights = names.named(table.names, names.WEIGHT[:2])
    in_order = range(min(table.filled(), default=0), table.width)
    spare = [at for at in dict.fromkeys([*(usual or ()), *in_order]) if at not in (*chosen, *weights)]
    if len(spare) < chosen.count(None):
        raise InputError(f"{table.name} needs two columns of ids, --source and --target. {table.listing()}")
    source, target = (spare.pop(0) if at is None else at for at in chosen)
    if source == target:
        raise InputError(f"--source and --target both name {table.title(source)} of {table.name}.")
    return source, target


def declares_direction(table: Table, source: int, target: int) -> bool:
    """Whether the names of the ends are such as sender and receiver. Source and target, or from and to, are not."""
    titles = [table.names[source], table.names[target]]
    if not (role_pairs(titles) or names.directed_ends(titles)):
        return False
    words = {word for title in titles for word in title.split()} - {"id", "node", "name", "vertex"}
    return not words & {*_UNDIRECTED, "friend", "neighbor", "neighbour"} and words != {"from", "to"}


def names_two_kinds(table: Table, source: int, target: int) -> bool:
    """Whether the names of the ends are such as account and device."""
    titles = [table.names[source], table.names[target]]
    one, other = ({w for w in title.split() if len(w) > 1 and w.isalpha()} - {"id", "name"} for title in titles)
    return bool(one and other and not one & other) and not any(names.mentions(title, _ROLES) for title in titles)


def shared_number(source: Column, target: Column) -> str | None:
    """An id in both columns, if the ids are numbers, which two kinds of node would share by chance."""
    if isinstance(source, list) or isinstance(target, list) or min(map(numeric_share, (source, target))) < 1:
        return None
    source, target = (pc.unique(column).cast(pa.large_string()) for column in (source, target))
    return next((id.as_py() for id in target.filter(pc.is_in(target, source))[:1]), None)


def _usual_ends(table: Table) -> tuple[int, int] | None:
    """The one sensible pair of names. Times, ports and countries come in such pairs too."""
    titles = table.names
    timed = {at for at in range(min(table.width, 100)) if names.mentions(titles[at], ("time", "date", "timestamp"))}
    spans = {at for pair in _spans(table) for at in pair}
    bare = [title if at not in timed | spans else "" for at, title in enumerate(titles)]
    exact, numbered = names.directed_ends(bare), names.numbered_ends(bare)
    if exact and not _holds_times(table, exact):
        return exact
    pairs = [pair for pair in role_pairs(bare) if not _holds_times(table, pair)]
    parties = [pair for pair in pairs if names.mentions(titles[pair[0]], _PARTIES) or " " not in titles[pair[0]]]
    if len(parties) > 1:  # of sender id and sender name, the ids
        keyed = [pair for pair in parties if names.mentions(titles[pair[0]], ("id", "account", "acct"))]
        parties = keyed or parties
    if len(parties) == 1 or (numbered and not parties):
        return parties[0] if parties else numbered
    pairs = parties or pairs
    pairs += [span for span in _spans(table) if not _holds_times(table, span)]
    others = [at for at in table.filled() if not pairs or at not in pairs[0]]
    rivals = [at for at in others if not names.mentions(titles[at], (*NOT_AN_END, *names.WEIGHT, *names.LENGTH))]
    if len(pairs) == 1 and (len(rivals) < 2 or (list(pairs[0]) == table.filled()[:2] and pairs[0][0] not in spans)):
        return pairs[0]
    if pairs:
        found = " or ".join(f"{table.title(source)} and {table.title(target)}" for source, target in pairs[:3])
        raise InputError(f"{table.name}: the edges may or may not join {found}. {table.listing()} {_NAME_THEM}")
    return None


def _spans(table: Table) -> list[tuple[int, int]]:
    """The columns `start` and `end`, or `from` and `to`, where they may bound a period and not join two nodes."""
    titles, spans = table.names, []
    for one, other in (("start", "end"), ("from", "to")):
        if one in titles and other in titles:
            pair = titles.index(one), titles.index(other)
            doubtful = one == "start" and list(pair) != table.filled()[:2]
            spans += [pair] * (doubtful or (table.width > 3 and _rises(table, *pair)))
    return spans


def _rises(table: Table, start: int, end: int) -> bool:
    """Whether the first rows hold two numbers each, of which the second is never the smaller."""
    try:
        low, high = (table.columns[at][:1000].cast(pa.float64(), safe=False) for at in (start, end))
    except pa.ArrowException:
        return False
    return bool(pc.all(pc.less_equal(low, high)).as_py())


def _holds_times(table: Table, pair: tuple[int, int]) -> bool:
    columns = [table.columns[at] for at in pair]
    clock = r"^\d\d?:\d\d(:\d\d)?$"
    return table.width > 3 and all(is_dates(column) or _mostly(column, clock) for column in columns)


def _mostly(column: pa.ChunkedArray, pattern: str) -> bool:
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return False
    return share_matching(column[:MANY_ROWS].cast("string"), pattern) > 0.5


def _unnamed_ends(table: Table) -> tuple[int, int] | None:
    """None for the first two columns, unless the table shows that they are something else."""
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
    if _is_points(table):
        raise InputError(f"{table.name} looks like points, with a row of numbers each. Pass --features. {advice}")
    if len(filled := table.filled()) < 3:
        return None
    first, second, third = filled[:3]
    if _is_triples(table, first, second, third):
        raise InputError(
            f"{table.name}: {table.title(second)} may be the type of an edge from {table.title(first)} to "
            f"{table.title(third)}. If so, pass --source {first + 1} --type {second + 1} --target {third + 1}; if "
            f"not, --source {first + 1} --target {second + 1}."
        )
    odd = [at for at in (first, second) if names.mentions(table.names[at], NOT_AN_END) or is_dates(table.columns[at])]
    if odd or _is_row_key(table, first, second, third):
        raise InputError(
            f"{table.name} has no usual names for an edge's ends, and {table.title((odd or filled)[0])} does not look "
            f"like one. {table.listing()} {advice}"
        )
    return None


def _distinct(table: Table, position: int) -> pa.Array:
    column = table.columns[position][:_SAMPLE]
    plain = not pa.types.is_nested(column.type) and not pa.types.is_binary(column.type)
    return pc.unique(column).cast(pa.large_string()) if plain else pa.array([], pa.large_string())


def _overlap(one: pa.Array, other: pa.Array) -> float:
    """The share of the larger set that is in both."""
    return (pc.sum(pc.is_in(one, other)).as_py() or 0) / max(len(one), len(other), 1)


def _is_triples(table: Table, *positions: int) -> bool:
    """Whether a few words stand between two columns of the same nodes, as in `a binds b`."""
    if numeric_share(table.columns[positions[1]]) > 0:
        return False
    if numeric_share(table.columns[positions[2]]) > numeric_share(table.columns[positions[0]]):
        return False
    first, middle, last = (_distinct(table, at) for at in positions)
    return _overlap(first, middle) == 0 == _overlap(middle, last) and _overlap(first, last) > 0.1


def _is_row_key(table: Table, first: int, second: int, third: int) -> bool:
    """Whether the first column numbers the rows, and the next two hold the nodes."""
    title, rows = table.names[first], min(len(table), _SAMPLE)
    if names.mentions(table.names[third], (*NOT_AN_END, *names.WEIGHT, *names.LENGTH, "amount")) and table.width == 3:
        return False
    if names.mentions(title, _EVENTS) or title == "id":
        return True
    if len(pc.unique(table.columns[first][:100])) < min(rows, 100) or rows < (3 if title else MANY_ROWS):
        return False
    keys, one, other = (_distinct(table, at) for at in (first, second, third))
    return len(keys) == rows and _overlap(one, other) > max(0.3, _overlap(keys, one))


def _is_points(table: Table) -> bool:
    """Whether fractions stand where the edges' targets would, which are no one's source, and numbers follow them."""
    if len(filled := table.filled()) < 3 or any(numeric_share(table.columns[at]) < 1 for at in filled[1:3]):
        return False
    source, target = (table.columns[at] for at in filled[:2])
    if not _mostly(target, r"[.,]\d*[1-9]"):
        return False
    return not pc.any(pc.is_in(source.cast("string"), target[:MANY_ROWS].cast("string"))).as_py()


def _is_matrix(table: Table) -> bool:
    """Whether the table is square, but for any names of rows and columns, and has a zero diagonal or is symmetric."""
    width = table.width - len(table.index)
    if abs(width - len(table)) > 1:
        return False
    for size in (min(width, len(table)), min(width, len(table)) - 1):
        corner = range(-min(size, MANY_ROWS), 0)
        cells = [[str(table.columns[width + column][row].as_py()) for column in corner] for row in corner]
        if size >= 3 and all(spells_number(cell) for row in cells for cell in row):
            hollow = not any(cells[at][at].strip("0.,e+") for at in corner)
            if hollow or (size > 3 and cells == [list(column) for column in zip(*cells, strict=True)]):
                return True
    return False
