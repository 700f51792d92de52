"""Read the known members of one set, or of many."""

from collections.abc import Sequence
from dataclasses import replace
from typing import IO

from nodecast.core.errors import InputError
from nodecast.core.types import TableSource
from nodecast.graph.columns import Column
from nodecast.graph.graph import Graph
from nodecast.graph.index import factorize
from nodecast.graph.spelling import Spelling
from nodecast.io.aliases import Aliases
from nodecast.io.formats import Content, Dialect, as_table, format_of, opened
from nodecast.io.gaf import parse_gaf
from nodecast.io.labels import Known, LabelReader, known_ids, translated
from nodecast.io.source import Source
from nodecast.tables import names
from nodecast.tables.classes import check_spellings, joined_labels, matched, with_one_spelling
from nodecast.tables.labelling import LINE_BY_LINE, Pairs
from nodecast.tables.numbers import spells_number
from nodecast.tables.sets import Sets, one_label_a_row
from nodecast.tables.table import Choice, Table
from nodecast.tables.unlabelled import blank_unlabelled

_AS_LIST = "If all its rows are members of one set, pass --label none."
_AS_GROUPS = "If each line has a node and then all its labels, pass --labels-format groups."


def read_sets(
    path: TableSource | IO[bytes] | IO[str],
    node: Choice = None,
    label: Choice = None,
    *,
    graph: Graph | None = None,
    aliases: TableSource | IO[bytes] | IO[str] | None = None,
    separator: str | None = None,
    unlabelled: Sequence[str | int] | None = None,
    as_classes: bool = False,
    first_node: int | None = None,
    id: str | None = None,
    header: bool | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbatim: bool = False,
) -> Sets:
    """Read the known members of one set, or of many, for `rank`.

    The file is a plain list of ids, a table with a row per node and label, GMT, or a GO annotation file. A column of
    flags, such as 1 and 0, gives one set and its negatives.

    Parameters
    ----------
    path : path, open file or frame
        The members. ``"-"`` is standard input.
    node : str or int, optional
        The column of ids, by name or number. Of GO annotations: ``"id"``, ``"symbol"`` or ``"synonym"``, by default
        whichever ``graph`` uses.
    label : str or int, optional
        The column of labels. ``"none"`` makes all rows members of one set.
    graph : Graph, optional
        The graph that the sets are for, as in `read_labels`.
    aliases : path, open file or frame, optional
        A table that gives the id in ``graph`` for each id of this file. `rank` then shows these names.
    separator : str, optional
        What parts several labels in one cell, as ``";"`` does in ``T2;T20``.
    unlabelled : list of str, optional
        The cells that mean no label, as in `read_labels`.
    as_classes : bool, default=False
        Make a set of each different cell, even if they look like flags, lists or misspellings.
    first_node : int, optional
        For a file with a label on each line and no ids: the node of the first line.
    id : str, optional
        The attribute that names the nodes of a graph file.
    header : bool, optional
        Whether the first row names the columns. By default it is found.
    format : str, optional
        The format, where the file's name does not tell it: ``"gmt"``, ``"gaf"``, ``"groups"`` for a node and its
        labels on each line, or ``"sets"`` for the members of a set on each line.
    delimiter : str, optional
        What separates the cells. By default it is found.
    encoding : str, optional
        The text's encoding, if it is not UTF-8 and has no byte-order mark.
    sheet : str, optional
        The sheet of a workbook, or the variable of a MATLAB or ``.npz`` file.
    verbatim : bool, default=False
        Keep the apostrophe that guards a cell such as ``'=1+1``.

    Returns
    -------
    Sets
        What `rank` and `evaluate_ranking` take as ``positives``. Its ``notes`` say what was chosen or left out.

    Examples
    --------
    >>> import nodecast as nc
    >>> _ = nc.write_table({"gene": ["a", "d"], "terms": ["repair;cycle", "cycle"]}, "terms.csv")
    >>> sets = nc.read_sets("terms.csv", label="terms", separator=";")
    >>> sets
    <Sets: 2, on 2 nodes>
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> nc.rank(graph, sets, top=1).set_index("label")["node"]["repair"]
    'b'
    """
    dialect, as_list = Dialect(delimiter, encoding, sheet, verbatim, format), str(label or "").lower() == "none"
    reader, source = LabelReader(node, None if as_list else label, id, header, first_node, dialect), opened(path)
    known = known_ids(graph, aliases, dialect)
    if isinstance(source, Source) and format_of(source, dialect) == "gaf":
        known = Spelling(graph.index) if graph is not None and aliases is None else known
        table = translated(parse_gaf(source.name, source.utf8(encoding).decode(), node, known), 0, known)
        sets = Sets.from_columns(table.ids(0), None if as_list else table.cells(1), table.notes)
    else:
        sets = _from_table(reader, source, graph, known, as_list, separator, unlabelled, as_classes)
    return replace(sets, names=known.names()) if isinstance(known, Aliases) else sets


def _from_table(
    reader: LabelReader,
    source: Content | Source,
    graph: Graph | None,
    known: Known,
    as_list: bool,
    separator: str | None,
    unlabelled: Sequence[str | int] | None,
    as_classes: bool,
) -> Sets:
    node, label, first_node, header = reader.node, reader.label, reader.first_node, reader.header
    table = as_table(content := reader.load(source))
    if as_list or (label is None and len(table.filled()) == 1):
        ids, notes = reader.ids(table, known)
        if not as_list:
            _refuse_classes(table.name, ids, graph)
        return Sets.from_columns(ids, None, notes)
    if label is node is first_node is None and not isinstance(known, Aliases) and isinstance(content, Table):
        headed = table.with_header(header, _heads_flags, "labels-header")
        if (sets := Sets.from_multi_hot(headed)) is not None:
            return sets
    try:
        pairs = reader.pairs(content, known)
    except InputError as error:
        coded = table.header is None and table.width > 2 and any(map(str.isdigit, "".join(table.row(0)[1:3])))
        advice = [_AS_LIST, *[_AS_GROUPS] * coded] * (label is None)
        raise InputError(" ".join([str(error), *advice])) from None
    table = pairs.table
    if label is None and first_node is None and table.header is not None and pairs.label == 0 and not table.header[0]:
        return Sets.from_columns(pairs.nodes, None, [*table.notes, "column 1 only numbers the rows: read as one set"])
    pairs = with_one_spelling(blank_unlabelled(matched(one_label_a_row(pairs, separator), graph), graph, unlabelled))
    if not as_classes:
        _check_labels(pairs, separator is not None, chosen=label is not None)
    return Sets.from_pairs(pairs, flags=not as_classes)


def _heads_flags(headed: Table) -> bool:
    return not any(spells_number(cell) or cell.lower() in ("true", "false") for cell in (headed.header or [])[1:20])


def _refuse_classes(name: str, ids: Column, graph: Graph | None) -> None:
    """A class for each node, line by line, would pass for a list of ids where both are numbers."""
    distinct = len(factorize(ids)[0])
    if len(ids) > 2 * distinct or (graph is not None and 2 * distinct == len(ids) == graph.n_nodes):
        raise InputError(
            f"{name} has {len(ids):,} lines but only {distinct:,} different ones. Are they ids or classes? "
            f"{LINE_BY_LINE} If they are the members of one set, pass --label none."
        )


def _check_labels(pairs: Pairs, split: bool, chosen: bool) -> None:
    table, labels = pairs.table, pairs.classes()
    where = f"{table.name}, {table.title(pairs.label)}: "
    if not split and (joined := joined_labels(labels, shared=False)):
        raise InputError(
            f"{where}Is {joined[0]!r} one label or several? Pass --label-separator '{joined[1]}' if several, or "
            "--as-classes if one."
        )
    check_spellings(labels, where)
    is_usual = pairs.label in names.label_names(table.names)
    if not (chosen or split or is_usual) and len(labels) > max(1, len(table) / 2):
        raise InputError(
            f"{table.name}: most cells of {table.title(pairs.label)} differ, so it may be a remark and no label. If it "
            f"names sets, say so with --label. {_AS_LIST}"
        )
