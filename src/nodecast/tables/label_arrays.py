"""Labels from Python's containers: arrays, pandas Series and frames."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, as_array, as_column, is_text, key, missing, select, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.graph.spelling import respelled
from nodecast.tables import names
from nodecast.tables.classes import class_labels
from nodecast.tables.labelling import Pairs
from nodecast.tables.node_ids import check_numbered, check_row_order, id_column, row_numbers, unnumbered
from nodecast.tables.table import Table
from nodecast.tables.unlabelled import noting_words

_BY_ID = "Pass a mapping from id to label, or pandas.Series(labels, index=ids) with the id of each entry."


def array_labels(array: Any, graph: Graph | None, numeric: bool) -> Labels:
    """Entry i is for the node named i. None, NaN and masked entries are unlabelled."""
    column = _as_cells(array)
    if graph is not None:
        check_numbered(graph.index, len(column), "Labels in an array", _BY_ID, graph.first_kind)
    labels = Labels.from_columns(row_numbers(len(column)), column)
    return labels if numeric else noting_words(without_minus_one(labels))


def series_labels(series: Any, numeric: bool) -> Labels:
    labels = Labels.of(series)
    return labels if numeric else noting_words(without_minus_one(labels))


def frame_labels(frame: Any, graph: Graph | None, numeric: bool) -> Labels:
    """The ids are the frame's index or its id column; or, if the graph's nodes are numbered, the rows' numbers."""
    return _labels(_pairs(Table.of(frame), graph, numeric), graph, numeric)


def labels_and_columns(
    frame: Any, graph: Graph, named: dict[str, str], numeric: bool
) -> tuple[Labels, dict[str, Labels]]:
    """A frame's labels; and for each option the column that it names, which is then not taken for labels or ids."""
    table = Table.of(frame)
    aside = {option: table.find(name, option) for option, name in named.items()}
    pairs = _pairs(table.without(aside.values()), graph, numeric)
    nodes = row_numbers(len(table)) if pairs.node == table.width else table.cells(pairs.node)
    has_id = ~missing(nodes)
    nodes = select(nodes, has_id)
    columns = {option: Labels.from_columns(nodes, select(table.cells(at), has_id)) for option, at in aside.items()}
    return _labels(pairs, graph, numeric), {option: respelled(own, graph.index) for option, own in columns.items()}


def _pairs(table: Table, graph: Graph | None, numeric: bool) -> Pairs:
    node, width = None, table.width
    offered = [at for at in range(width) if at not in names.label_names(table.names)[:1]]
    if graph is not None and not unnumbered(graph.index, len(table), graph.first_kind):
        node = None if table.width == 1 else id_column(table, offered, graph.index, graph.first_kind)
        if node is None and not names.named(table.names, ("node", "id")):
            columns, header = [*table.columns, row_numbers(len(table))], [*(table.header or ()), "node"]
            node, table = table.width, replace(table, columns=columns, header=header, index=(table.width,))
    pairs = Pairs.of(table, None if node is None else node + 1, known=graph, numeric=numeric)
    if node == width:
        advice = "If so, make it the frame's index. If row i is for the node named i, leave that column out."
        check_row_order(table, [at for at in range(width) if at != pairs.label], advice)
    return pairs


def _labels(pairs: Pairs, graph: Graph | None, numeric: bool) -> Labels:
    if numeric:
        return pairs.labels()
    is_words = is_text(pairs.table.columns[pairs.label])
    return class_labels(pairs, graph) if is_words else without_minus_one(pairs.labels())


def is_unlabelled_mark(classes: list[Any]) -> bool:
    """Whether -1 among these classes means unlabelled. Beside only 1, or other negative numbers, it is a class."""
    others = [key(name) for name in classes if key(name) != -1]
    numbers = [name for name in others if isinstance(name, int | float)]
    signed = others == [1] or any(number < 0 or number % 1 for number in numbers)
    return len(others) < len(classes) and not signed


def without_minus_one(labels: Labels) -> Labels:
    classes = to_list(labels.classes.column)
    if not is_unlabelled_mark(classes):
        return labels
    mark = list(map(key, classes)).index(-1)
    rows, kept = np.flatnonzero(labels.codes != mark), np.delete(np.arange(len(classes)), mark)
    codes = labels.codes[rows] - (labels.codes[rows] > mark)
    info = labels.info | {"notes": [f"unlabelled, being -1: {len(labels) - len(rows):,}"]}
    return Labels(Index(labels.nodes.take(rows)), Index(labels.classes.take(kept)), codes, info)


def _as_cells(array: Any) -> Column:
    if isinstance(array, list | tuple | pa.Array | pa.ChunkedArray) or not hasattr(array, "shape"):
        return as_column(array, "The labels")
    values = array if np.ma.isMA(array) or hasattr(array, "to_arrow") or hasattr(array, "isna") else as_array(array)
    if len(values.shape) == 2 and values.shape[1] == 1:
        values = values[:, 0]
    elif len(values.shape) == 2:
        if not np.isin(values, (0, 1)).all() or values.sum(axis=1).max() > 1:
            raise InputError(
                f"Labels in an array have one class for each node, or a one-hot row; these have the shape "
                f"{values.shape}. For several labels a node, use rank."
            )
        values = np.ma.array(values.argmax(axis=1), mask=~values.any(axis=1))
    return as_column(values, "The labels")
