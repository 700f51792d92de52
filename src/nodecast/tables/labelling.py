"""Labels from a table with a row per node."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, as_column, is_text, missing, select
from nodecast.graph.index import Index, factorize
from nodecast.graph.labels import ConflictError, Labels
from nodecast.graph.spelling import located
from nodecast.tables import names
from nodecast.tables.edge_columns import heads_numbers, names_a_column
from nodecast.tables.numbers import numeric_share, spells_number
from nodecast.tables.table import Choice, Table

LINE_BY_LINE = (
    "If each line has the class of one node, in order, pass --first-node 0 or --first-node 1: the first line's node."
)
_NEARLY_ALL = 0.9
_MANY_ROWS = 20  # with fewer, each label may well be the only one of its class


@dataclass(frozen=True, eq=False)
class Pairs:
    """A table, and the positions of its nodes and labels. A node may be in several rows, and a label may be empty."""

    table: Table
    node: int
    label: int
    in_graph: tuple[Index, Ints] | None = None  # where each row's node is, if all are known to be in the graph

    @classmethod
    def of(
        cls,
        table: Table,
        node: Choice = None,
        label: Choice = None,
        header: bool | None = None,
        known: Container[Any] | None = None,
        numeric: bool = False,
    ) -> "Pairs":
        """`known`, the graph's ids, helps to tell a header from data. `numeric` looks for values, not classes."""
        if table.width < 2:
            raise InputError(
                f"{table.name} has one column, but labels need two: the node and its class. "
                f"{LINE_BY_LINE} If it lists the ids of one set's known members, use rank."
            )
        table = table.with_header(
            header, lambda headed: names_a_column(headed, (node, label)) or _is_header(headed, known), "labels-header"
        )
        if node is None and label is None and _lists_edges(table):
            raise InputError(
                f"{table.name} looks like a list of edges, not of labels. {table.listing()} Are the files the wrong "
                "way round? The graph comes first. If it does hold labels, name the columns with --node and --label."
            )
        label_at = None if label is None else table.find(label, "label")
        node_at = node_column(table, known, label_at) if node is None else table.find(node, "node")
        if label_at is None:
            label_at = (_value_column if numeric else _class_column)(table, node_at)
        given = ~missing(table.cells(label_at))
        table = table.where(given | ~missing(table.cells(node_at)))
        notes = [f"nodes from {table.title(node_at)}, labels from {table.title(label_at)}"]
        notes += [] if given.all() else [f"rows without a label: {(~given).sum():,}"]
        return cls(table.noting(*notes), node_at, label_at)

    @cached_property
    def nodes(self) -> Column:
        return self.table.ids(self.node)

    @cached_property
    def values(self) -> Column:
        return self.table.cells(self.label)

    def classes(self) -> Index:
        return factorize(select(self.values, ~missing(self.values)))[0]

    def with_column(self, position: int, column: Any, notes: Sequence[str]) -> "Pairs":
        columns = [column if at == position else old for at, old in enumerate(self.table.columns)]
        return replace(self, table=replace(self.table, columns=columns).noting(*notes))

    def labels(self, values: Any = None) -> Labels:
        """One label a node: the cells of the label column, or `values` in their place."""
        values = self.values if values is None else as_column(values, "The labels")
        try:
            labels = Labels.from_columns(self.nodes, values)
        except ConflictError as error:
            first, second = map(self.table.place, error.rows)
            raise ConflictError(f"{self.table.name}, {first} and {second}: {error}", error.rows) from None
        header = self.table.header
        labels.info |= {"notes": list(self.table.notes), "column": header[self.label] if header else None}
        labels.unlabelled = [] if self.in_graph else select(self.nodes, missing(self.values))
        if self.in_graph and len(positions := self.in_graph[1][~missing(values)]) == len(labels):
            located(self.in_graph[0], labels.nodes, positions)
        return labels


def node_column(table: Table, known: Container[Any] | None = None, taken: int | None = None) -> int:
    """A frame's index, a column with a usual name for ids, or else the first. One of unknown ids is passed over."""
    usual = [at for at in table.index if table.names[at] or is_text(table.columns[at])]
    usual += names.named(table.names, names.NODE)
    usual += [at for at, name in enumerate(table.names) if names.mentions(name, names.NODE)]
    classes = names.named(table.names, names.LABEL[:3])
    positions = [at for at in dict.fromkeys([*usual, *range(table.width)]) if at != taken]
    positions.sort(key=classes.__contains__)
    if known is None or table.header is None:
        return positions[0]
    cells = {at: table.columns[at][:100].to_pylist() for at in positions[:20] if at in usual or at == positions[0]}
    return next((at for at in cells if any(cell in known for cell in cells[at])), positions[0])


def _is_header(headed: Table, known: Container[Any] | None) -> bool:
    cells = headed.header or []
    if names.is_usual_header(cells) and not names.numbered_ends(headed.names):
        return True
    if (known is not None and cells[0] in known) or not cells[1] or headed.holds(1, [cells[1]]):
        return False
    if spells_number(cells[0]) or spells_number(cells[1]):
        return list(cells[:2]) in (["", "0"], ["0", "1"]) and known is not None  # as pandas heads unnamed columns
    if known is not None or not cells[0] or (heads_numbers(headed, 0) and len(headed) >= _MANY_ROWS):
        return True
    words = [name for name in headed.names[:2] if name.replace(" ", "").isalpha()]  # not node7 or class2
    return any(names.mentions(name, (*names.NODE, *names.LABEL[:5])) for name in words) and len(words) == 2


def _lists_edges(table: Table) -> bool:
    return bool(names.directed_ends(table.names) or names.numbered_ends(table.names)) and not names.named(
        table.names, ("node",)
    )


def _class_column(table: Table, node: int) -> int:
    others = [at for at in table.filled() if at != node] or [at for at in range(table.width) if at != node]
    if table.header is None:  # a row of numbers that ends in a word, as citation data sets have it
        ends_in_word = len(others) > 2 and not numeric_share(table.columns[others[-1]])
        if ends_in_word and all(numeric_share(table.columns[at]) == 1 for at in others[:-1][:20] + others[:-1][-20:]):
            return others[-1]
        return _only(table, others)
    usual = [at for at in dict.fromkeys(names.label_names(table.names)) if at in others]
    repeating = [at for at in others if _repeats(table.columns[at])]
    # In Gephi's tables, Id and Label are a node's number and its title.
    titled = table.names[node] == "id" and bool(usual) and table.names[usual[0]] == "label"
    few = len(table) < _MANY_ROWS
    if usual and not titled and table.names[usual[0]] in names.LABEL[:2] and (few or len(others) == 1):
        return usual[0]
    likely = [at for at in usual if at in repeating or (few and not titled)] or repeating
    if likely and table.names[likely[0]] in names.LABEL[:2]:
        return likely[0]
    if not likely and not few:
        raise InputError(
            f"{table.name} has no column of classes: nearly every cell differs from the others. {table.listing()} "
            "Name the column with --label, or pass --numeric for measurements."
        )
    return _only(table, likely or usual or others)


def _value_column(table: Table, node: int) -> int:
    others = [at for at in table.filled() if at != node]
    numeric = [at for at in others if numeric_share(table.columns[at]) >= 0.5]
    usual = [at for at in names.named(table.names, ("value", "y", "target", "label")) if at in numeric]
    return _only(table, usual[:1] or numeric or others)


def _repeats(column: pa.ChunkedArray) -> bool:
    if pa.types.is_nested(column.type) or column.null_count == len(column):
        return False
    return len(pc.unique(column.drop_null())) <= np.floor(_NEARLY_ALL * (len(column) - column.null_count))


def _only(table: Table, positions: list[int]) -> int:
    if len(positions) != 1:
        titles = [table.title(at) for at in positions]
        choices = " or ".join(titles if len(titles) <= 12 else [*titles[:7], "...", *titles[-4:]]) or "no column"
        raise InputError(f"{table.name}: the labels could be in {choices}. Name the column with --label.")
    return positions[0]
