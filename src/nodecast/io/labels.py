"""Read what is known about nodes: a label or a number for each, several labels for each, or a plain list."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import factorize
from nodecast.graph.labels import Labels
from nodecast.io.aliases import Aliases
from nodecast.io.formats import Content, Dialect, as_table, load, parquet_files, read_table
from nodecast.io.gaf import is_gaf, parse_gaf
from nodecast.io.graph_tables import Network
from nodecast.io.sheets import LABEL_SHEETS
from nodecast.io.source import Source
from nodecast.tables import names
from nodecast.tables.labelling import Pairs, node_column
from nodecast.tables.numbers import numbers
from nodecast.tables.sets import Sets, Spelling
from nodecast.tables.table import Choice, Table, is_frame

Known = Container[Any] | None  # the ids that name a node

_AS_LIST = "If all its rows are members of one set, pass --label none."


def read_labels(
    path: Any,
    node: Choice = None,
    label: Choice = None,
    *,
    graph: Graph | None = None,
    aliases: Any = None,
    numeric: bool = False,
    id: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbatim: bool = False,
) -> Labels:
    """A mapping from node to label, from a table, a frame or a graph file. Its `info["notes"]` says what was chosen.

    `node` and `label` name columns, or number them from 1; of a graph file, `id` and `label` name node attributes.
    `graph` helps to tell a header from data, and is needed for `aliases`, a table that gives the graph's id for each
    id of this file. `numeric` reads numbers, for `interpolate`. The rest are as in `read_graph`.
    """
    dialect = Dialect(delimiter, encoding, sheet, verbatim)
    pairs = read_pairs(path, node, label, graph, aliases, numeric, id, header, dialect)
    if not numeric:
        if graph is not None:
            _refuse_swapped(pairs, graph)
        return pairs.labels()
    values = numbers(pairs.table, pairs.label, "Leave the cell empty if the value is not known.")
    for row in np.flatnonzero(np.isinf(values))[:1]:
        raise pairs.table.error(row, "The value is infinite. Give a finite number, or leave the cell empty.")
    return pairs.labels(values)


def read_sets(
    path: Any,
    node: Choice = None,
    label: Choice = None,
    *,
    graph: Graph | None = None,
    aliases: Any = None,
    id: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbatim: bool = False,
) -> Sets:
    """Known members for `rank`: a plain list of ids, a table with a row per node and label, or a GO annotation file.

    `label="none"` reads a table as a plain list. Of annotations, `node` is "id", "symbol" or "synonym", by default
    whichever `graph` uses. The rest are as in `read_labels`.
    """
    dialect, as_list = Dialect(delimiter, encoding, sheet, verbatim), isinstance(label, str) and label.lower() == "none"
    known = Spelling(graph) if graph is not None and aliases is None else _known(graph, aliases, dialect)
    is_table = is_frame(path) or (isinstance(path, str | Path) and parquet_files(Path(path).expanduser()))
    source = path if is_table else Source.open(path)
    if isinstance(source, Source) and is_gaf(source.data):
        table = _translated(parse_gaf(source.name, source.utf8(encoding).decode(), node, known), 0, known)
        return Sets.from_columns(table.ids(0), None if as_list else table.cells(1), table.notes)
    content = load(source, dialect, header, LABEL_SHEETS)
    if as_list or (label is None and len(as_table(content).filled()) == 1):
        ids, notes = _ids(as_table(content), node, known, header)
        return Sets.from_columns(ids, None, notes)
    try:
        pairs = _pairs(content, node, label, known, id, header, False)
    except InputError as error:
        raise InputError(f"{error} {_AS_LIST}" if label is None else str(error)) from None
    sets, table = Sets.from_columns(pairs.nodes, pairs.values, pairs.table.notes), pairs.table
    if label is None and table.header is not None and pairs.label == 0 and not table.header[0]:
        return Sets.from_columns(pairs.nodes, None, [*table.notes, "column 1 only numbers the rows: read as one set"])
    is_usual = pairs.label in names.label_names(table.names)
    if label is None and not is_usual and len(sets) > max(1, len(table) / 2):
        raise InputError(
            f"{table.name}: most cells of {table.title(pairs.label)} differ, so it may be a remark and no label. If it "
            f"names sets, say so with --label. {_AS_LIST}"
        )
    return sets


def read_pairs(
    path: Any,
    node: Choice = None,
    label: Choice = None,
    graph: Graph | None = None,
    aliases: Any = None,
    numeric: bool = False,
    id: str | None = None,
    header: bool | None = None,
    dialect: Dialect = Dialect(),  # noqa: B008
) -> Pairs:
    """As `read_labels`, but a node may have several rows."""
    content, known = load(path, dialect, header, LABEL_SHEETS), _known(graph, aliases, dialect)
    return _pairs(content, node, label, known, id, header, numeric)


def read_ids(
    path: Any,
    node: Choice = None,
    graph: Graph | None = None,
    aliases: Any = None,
    header: bool | None = None,
    dialect: Dialect = Dialect(),  # noqa: B008
) -> tuple[Column, tuple[str, ...]]:
    """The ids in a plain list or in one column of a table, and notes on how it was read."""
    return _ids(read_table(path, dialect, header), node, _known(graph, aliases, dialect), header)


def _pairs(
    content: Content, node: Choice, label: Choice, known: Known, id: str | None, header: bool | None, numeric: bool
) -> Pairs:
    if isinstance(content, Network):
        node = 1 + (content.id_column(id) if node is None else content.attribute(node, "node"))
        label = None if label is None else 1 + content.attribute(label, "label")
    pairs = Pairs.of(as_table(content), node, label, header, known, numeric)
    return replace(pairs, table=_translated(pairs.table, pairs.node, known))


def _ids(table: Table, node: Choice, known: Known, header: bool | None) -> tuple[Column, tuple[str, ...]]:
    def is_header(headed: Table) -> bool:
        cells = headed.header or []
        if node in cells or (known is not None and any(cell in known for cell in cells)):
            return node in cells
        return any(name.replace(" ", "").isalpha() and names.mentions(name, names.NODE) for name in headed.names)

    table = table.with_header(header, is_header, "labels-header")
    position = node_column(table, known) if node is None else table.find(node, "node")
    table = _translated(table, position, known)
    return table.ids(position), (*table.notes, *[f"nodes from {table.title(position)}"] * (table.width > 1))


def _known(graph: Graph | None, aliases: Any, dialect: Dialect) -> Known:
    if aliases is None:
        return graph
    if graph is None:
        raise InputError("Aliases translate ids into those of a graph: pass graph= too.")
    return Aliases(read_table(aliases, Dialect(encoding=dialect.encoding, verbatim=dialect.verbatim)), graph)


def _translated(table: Table, position: int, known: Known) -> Table:
    if not isinstance(known, Aliases):
        return table
    columns = list(table.columns)
    columns[position], notes = known.translate(table.ids(position))
    return replace(table, columns=columns).noting(*notes)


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
