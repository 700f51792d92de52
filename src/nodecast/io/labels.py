"""Read what is known about nodes: a label or a number for each, several labels for each, or a plain list."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.core.types import TableSource
from nodecast.graph.columns import Column, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import factorize
from nodecast.graph.labels import Labels
from nodecast.graph.spelling import AnyCase
from nodecast.io.aliases import Aliases
from nodecast.io.delimited import RaggedError, named_delimiter
from nodecast.io.formats import Content, Dialect, as_table, format_of, load, opened, read_table
from nodecast.io.graph_tables import GraphTables
from nodecast.io.lists import parse_classes, parse_groups
from nodecast.io.sheets import LABEL_SHEETS, sheet_text
from nodecast.io.source import Source
from nodecast.tables import names
from nodecast.tables.classes import class_labels, matched
from nodecast.tables.labelling import Pairs, node_column
from nodecast.tables.numbers import numbers
from nodecast.tables.table import Choice, Table
from nodecast.tables.unlabelled import blank_unlabelled

Known = Container[Any] | None  # the ids that name a node


def read_labels(
    path: TableSource | IO[bytes] | IO[str],
    node: Choice = None,
    label: Choice = None,
    *,
    graph: Graph | None = None,
    aliases: TableSource | IO[bytes] | IO[str] | None = None,
    numeric: bool = False,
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
) -> Labels:
    """Read the known class, or value, of nodes from a table, a frame or a graph file.

    Parameters
    ----------
    path : path, open file or frame
        The labels. ``"-"`` is standard input.
    node : str or int, optional
        The column of ids: its name, its number from 1, or from -1 at the end. By default it is found.
    label : str or int, optional
        The column of labels, likewise, or a node attribute of a graph file.
    graph : Graph, optional
        The graph that the labels are for. With it, ids are spelled as in the graph, a header is told from data, and
        ``NA`` is unlabelled if no other node is.
    aliases : path, open file or frame, optional
        A table that gives the id in ``graph`` for each id of this file.
    numeric : bool, default=False
        Read measurements, not classes.
    unlabelled : list of str, optional
        The cells that mean no label, in place of the usual ``unknown``, ``?``, ``N/A`` and others. With ``[]``, only
        an empty cell does.
    as_classes : bool, default=False
        Take each different label as a class, even if they look like measurements, ids, lists or misspellings.
    first_node : int, optional
        For a file with a class on each line and no ids: the node of the first line, usually 0 or 1.
    id : str, optional
        The attribute that names the nodes of a graph file.
    header : bool, optional
        Whether the first row names the columns. By default it is found.
    format : str, optional
        The format, such as ``"table"`` or ``"gml"``, where the file's name does not tell it.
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
    Labels
        A mapping from node to label. Its ``info["notes"]`` says what was chosen or left out.

    Raises
    ------
    InputError
        If the file is faulty, or has more than one sensible reading. The message names the option that decides.

    Examples
    --------
    >>> import nodecast as nc
    >>> _ = nc.write_table({"gene": ["a", "b", "c"], "class": ["kinase", "unknown", "receptor"]}, "labels.csv")
    >>> dict(nc.read_labels("labels.csv"))
    {'a': 'kinase', 'c': 'receptor'}
    >>> nc.read_labels("labels.csv", unlabelled=[])["b"]
    'unknown'
    """
    reader = LabelReader(node, label, id, header, first_node, Dialect(delimiter, encoding, sheet, verbatim, format))
    content, known = reader.load(opened(path)), known_ids(graph, aliases, reader.dialect)
    pairs = reader.pairs(content, known, numeric)
    if not numeric and graph is not None:
        _refuse_swapped(pairs, graph)
    labels = _values(pairs, graph, unlabelled) if numeric else class_labels(pairs, graph, unlabelled, as_classes)
    labels.names = known.names() if isinstance(known, Aliases) else None
    return labels


def _values(pairs: Pairs, graph: Graph | None, unlabelled: Sequence[str | int] | None) -> Labels:
    pairs = blank_unlabelled(matched(pairs, graph), graph, unlabelled, True)
    values = numbers(pairs.table, pairs.label, "Leave the cell empty if the value is not known.")
    for row in np.flatnonzero(np.isinf(values))[:1]:
        raise pairs.table.error(row, "The value is infinite. Give a finite number, or leave the cell empty.")
    return pairs.labels(values)


def read_ids(path: Any, graph: Graph | None = None) -> Column:
    """The ids in a plain list, or in one column of a table."""
    return LabelReader().ids(read_table(path), known_ids(graph, None, Dialect()))[0]


@dataclass(frozen=True)
class LabelReader:
    """What the user said about a file of labels: see `read_labels`."""

    node: Choice = None
    label: Choice = None
    id: str | None = None
    header: bool | None = None
    first_node: int | None = None
    dialect: Dialect = field(default_factory=Dialect)

    def load(self, source: Content | Source) -> Content:
        if self.first_node is not None:
            return self._numbered(source, self.first_node)
        try:
            return load(source, self.dialect, self.header, LABEL_SHEETS)
        except RaggedError as error:
            if isinstance(source, Source) and (groups := _as_groups(source, self.dialect)) is not None:
                return groups
            raise InputError(
                f"{error.cause} For rank, pass --labels-format groups if each line has a node and then its labels, "
                "gmt if a set's name, a description and its members, or sets if only the members of a set."
            ) from None

    def pairs(self, content: Content, known: Known, numeric: bool = False) -> Pairs:
        node, label = self.node, self.label
        if isinstance(content, GraphTables):
            node = 1 + (content.id_column(self.id) if node is None else content.attribute(node, "node"))
            label = None if label is None else 1 + content.attribute(label, "label")
        elif self.first_node is not None:
            node = as_table(content).width
        pairs = Pairs.of(as_table(content), node, label, self.header, known, numeric)
        return replace(pairs, table=translated(pairs.table, pairs.node, known))

    def ids(self, table: Table, known: Known) -> tuple[Column, tuple[str, ...]]:
        def is_header(headed: Table) -> bool:
            cells = headed.header or []
            if self.node in cells or (known is not None and any(cell in known for cell in cells)):
                return self.node in cells
            return any(name.replace(" ", "").isalpha() and names.mentions(name, names.NODE) for name in headed.names)

        table = table.with_header(self.header, is_header, "labels-header")
        position = node_column(table, known) if self.node is None else table.find(self.node, "node")
        table = translated(table, position, known)
        return table.ids(position), (*table.notes, *[f"nodes from {table.title(position)}"] * (table.width > 1))

    def _numbered(self, source: Content | Source, first: int) -> Table:
        """The rows, with a last column that counts them from `first`."""
        if self.node is not None:
            raise InputError("--first-node numbers the rows, so it does not go with --node.")
        format = format_of(source, self.dialect) if isinstance(source, Source) else None
        if not isinstance(source, Source) or format not in ("table", "workbook") or self.label is not None:
            table = as_table(load(source, self.dialect, self.header, LABEL_SHEETS))
            if format in ("numpy", "matlab") or any("skipped" in note for note in table.notes):
                raise InputError(
                    f"{table.name}: --first-node needs a table with a row for each node, and no other lines."
                )
            table = table.with_header(self.header, lambda headed: self.label in (headed.header or []), "labels-header")
        else:
            workbook = format == "workbook" and sheet_text(source.name, source.data, self.dialect.sheet, LABEL_SHEETS)
            table = parse_classes(
                source.name, workbook[1] if workbook else source.utf8(self.dialect.encoding), self.header
            )
        header = [*(table.header or [""] * table.width), "row number"]
        columns = [*table.columns, pa.chunked_array([np.arange(len(table)) + first]).cast(pa.string())]
        return replace(table, columns=columns, header=header).noting(f"rows are the nodes from {first} on")


def known_ids(graph: Graph | None, aliases: Any, dialect: Dialect) -> Known:
    if aliases is None:
        return None if graph is None else AnyCase(graph.index)
    if graph is None:
        raise InputError("Aliases translate ids into those of a graph: pass graph= too.")
    return Aliases(read_table(aliases, Dialect(encoding=dialect.encoding, verbatim=dialect.verbatim)), graph)


def translated(table: Table, position: int, known: Known) -> Table:
    if not isinstance(known, Aliases):
        return table
    columns = list(table.columns)
    columns[position], notes = known.translate(table.ids(position))
    return replace(table, columns=columns).noting(*notes)


def _as_groups(source: Source, dialect: Dialect) -> Table | None:
    """Lines of unequal length, if each has a node of its own and then a few recurring codes, such as `u 1 2`."""
    if source.suffix in (".csv", ".tsv") or dialect.format:
        return None
    text = source.utf8(dialect.encoding)
    table = parse_groups(source.name, text, dialect.delimiter and named_delimiter(dialect.delimiter))
    nodes, labels = (set(column.unique().to_pylist()) for column in table.columns)
    coded = all(label and any(map(str.isdigit, label)) for label in labels) and 2 * len(labels) <= len(table)
    return table if coded and (2 * len(labels) <= len(nodes) or not labels & nodes) else None


def _refuse_swapped(pairs: Pairs, graph: Graph) -> None:
    """Without headers, labels read as edges are a star round each class, and edges read as labels name nodes twice."""
    if pairs.table.header is not None or not 0 < graph.n_edges < graph.n_nodes:
        return
    degree, edges = np.diff(graph.adjacency.indptr), graph.adjacency.edges()
    # Numbered classes are nodes too, which may join two stars.
    if np.mean(np.minimum(degree[edges.source], degree[edges.target]) == 1) < 0.9:
        return
    nodes, classes = factorize(pairs.nodes)[0], factorize(pairs.values)[0]
    chained = [name for name in to_list(classes.column)[:1000] if nodes.position(name) >= 0]
    foreign = len(nodes) < len(pairs.table) or (graph.index.find(nodes.column) < 0).any()
    if foreign and len(classes) > 2 and 2 * len(chained) > min(len(classes), 1000):
        raise InputError(
            f"{pairs.table.name} looks like a list of edges: its labels, such as {chained[0]!r}, are nodes too. Are "
            "the files the wrong way round? The graph comes first. If not, head the labels with node,label."
        )
