"""Points from a table with a row per node: which column holds the ids, and which are features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Array
from nodecast.core.errors import InputError
from nodecast.core.threads import threaded
from nodecast.graph.columns import is_text
from nodecast.graph.graph import Graph
from nodecast.neighbors.points import LARGEST
from nodecast.tables import names
from nodecast.tables.dates import is_dates
from nodecast.tables.node_ids import distinct_ids, named_ids
from nodecast.tables.numbers import numbers, numeric_share, spells_number
from nodecast.tables.table import Choice, Table
from nodecast.tables.values import as_numbers, number_width

_CLASSES = ("label", "class", "target", "category", "cluster", "y")
_MANY_ROWS = 20
_ONE_ROW = "Give each node one row, name the column of ids with --id, or pass --id none to number the rows."


@dataclass(frozen=True, eq=False)
class Features:
    """Points as read from a file."""

    name: str
    values: Any  # an array or a sparse matrix
    nodes: Any  # None where they are row numbers
    notes: tuple[str, ...]
    labelling: Table | None = None  # the nodes and their labels, if a column of labels was named
    columns: Sequence[str] | None = None  # the features' names, if the table has a header

    def named_values(self) -> Any:
        """`values`, as a frame if the columns have names, by which a store matches later points to earlier ones."""
        if self.columns is None:
            return self.values
        import pandas as pd

        return pd.DataFrame(self.values, columns=list(self.columns), copy=False)

    def graph(self, k: int = 10, **options: Any) -> Graph:
        """`Graph.from_features` of these points."""
        try:
            graph = Graph.from_features(self.values, k, self.nodes, **options)
        except InputError as error:
            raise type(error)(f"{self.name}: {error}") from None
        notes = [*self.notes, *graph.info["notes"]]
        point_set = graph.point_set and replace(graph.point_set, columns=self.columns)
        return Graph(graph.adjacency, graph.index, graph.info | {"notes": notes}, point_set)


@dataclass(frozen=True)
class FeatureColumns:
    """What the user said about the columns: see `read_features`."""

    id: Choice = None
    label: Choice = None
    skip: Sequence[str | int] = ()
    header: bool | None = None


def table_features(table: Table, columns: FeatureColumns) -> Features:
    table = table.with_header(columns.header, _is_header)
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows.")
    label = None if columns.label is None else table.find(columns.label, "label")
    skipped = {label, *(table.find(choice, "skip") for choice in columns.skip)}
    titles = table.names
    if columns.id is None and (ends := names.directed_ends(titles)) and not skipped & {*ends}:
        raise InputError(f"{table.name} looks like a list of edges, not of points. {table.listing()}")
    offered = [at for at, column in enumerate(table.columns) if at not in skipped and column.null_count < len(table)]
    numeric = {at for at in offered if _is_numeric(table.columns[at])}
    # Classes among the features would give the answer away. Beside x, y is a coordinate.
    classes = {at for at in names.named(titles, _CLASSES[: -1 if "x" in titles else None]) if at in offered}
    candidates = [at for at in offered if at not in classes]
    ids = [at for at in table.index if at in candidates and _names_rows(table, at)] + named_ids(table, candidates)
    ids += [at for at in table.index if at in candidates]
    if columns.id is None:
        node = ids[0] if ids else _unnamed_ids(table, candidates, numeric)
    else:
        node = None if str(columns.id).lower() == "none" else table.find(columns.id, "id")
    used = [at for at in candidates if at in numeric and at != node and at not in ids]
    if not used:
        raise InputError(f"{table.name} has no column of numbers to use as features. {table.listing()}")

    values, nodes = _matrix(table, used), None if node is None else distinct_ids(table, node, _ONE_ROW)
    origin = "are row numbers from 0" if node is None else f"from {table.title(node)}"
    notes = [*table.notes, f"nodes {origin}; features ({values.shape[1]:,}): {_titles(table, used)}"]
    if unused := sorted({*offered} - {node, *used}):
        notes.append(f"not features, being text, ids or classes: {_titles(table, unused)}")
    labelling = None
    if label is not None:
        pair = [
            pa.chunked_array([np.arange(len(table))]) if node is None else table.columns[node],
            table.columns[label],
        ]
        header = ["row number" if node is None else table.title(node).strip("'"), table.title(label).strip("'")]
        labelling = replace(table, columns=pair, header=header, notes=())
    return Features(
        table.name, values, nodes, tuple(notes), labelling, table.header and [table.header[at] for at in used]
    )


def _is_header(headed: Table) -> bool:
    cells = list(headed.header or [])
    # Both ends show all that matters in a wide table.
    columns = [at for at in range(len(cells)) if at < 20 or at >= len(cells) - 20]
    numeric = [at for at in columns if numeric_share(headed.columns[at]) >= 0.5]
    words = [at for at in numeric if cells[at] and not spells_number(cells[at])]
    if 2 * len(words) >= len(numeric) > 0 or (len(cells) > 1 and headed.names[0] in ("", "id", "node")):
        return True
    # pandas heads unnamed columns with their numbers, which could also be a point.
    for first in (0, 1):
        counted = list(map(str, range(len(cells))))
        run = next((run for run in (cells[first:], cells[first:-1]) if run == counted[: len(run)]), [])
        if len(run) > 1:
            below = (cell for column in headed.columns[first : first + 2] for cell in column[:_MANY_ROWS].to_pylist())
            return len(run) > 3 or bool(words) or not any(str(cell).lstrip("-").isdecimal() for cell in below)
    return False


def _names_rows(table: Table, position: int) -> bool:
    """Whether an index is more than what filtering leaves of row numbers."""
    return bool(table.names[position]) or is_text(table.columns[position])


def _unnamed_ids(table: Table, offered: list[int], numeric: set[int]) -> int | None:
    texts = [at for at in offered if at not in numeric and not pa.types.is_nested(table.columns[at].type)]
    if texts and texts[0] == offered[0]:
        return texts[0]
    if len(offered) > 1 and _may_be_ids(table, offered[0], [at for at in offered[1:] if at in numeric][:20]):
        raise InputError(
            f"{table.name}: {table.title(offered[0])} holds whole numbers that all differ, which may be ids or a "
            f"feature. Pass --id {offered[0] + 1} if they are ids, or else --id none."
        )
    return next((at for at in texts if len(pc.unique(table.columns[at])) == len(table) >= _MANY_ROWS), None)


def _may_be_ids(table: Table, position: int, others: list[int]) -> bool:
    if not others or len(table) < (_MANY_ROWS if table.header else 3) or not numeric_share(table.columns[position]):
        return False
    if not pc.all(pc.match_substring_regex(table.columns[position].cast(pa.string()), r"^\d+$")).as_py():
        return False
    values = numbers(table, position)
    if len(np.unique(values)) < len(values):
        return False
    return len(table) >= _MANY_ROWS or np.ptp(values) == len(values) - 1 or bool((_matrix(table, others) % 1).any())


def _matrix(table: Table, positions: list[int]) -> Array:
    def read(position: int) -> Array:
        part = as_numbers(table, position, "Fill it in, or name the column with --skip or --id.")
        for row in np.flatnonzero(~(abs(part) <= np.float64(LARGEST)).all(axis=0))[:1]:
            raise table.error(
                row,
                f"The value in {table.title(position)} is empty, NaN or infinite. Fill it in, remove the row, or "
                "leave the column out with --skip.",
            )
        return part

    return np.concatenate(list(threaded(read, positions))).T


def _is_numeric(column: pa.ChunkedArray) -> bool:
    """Dates are no coordinates. A column of numbers with gaps or mistakes is refused later, not dropped."""
    return not is_dates(column) and (number_width(column) > 0 or numeric_share(column) >= 0.5)


def _titles(table: Table, positions: list[int]) -> str:
    if len(positions) > 8:
        return f"{_titles(table, positions[:3])}, ..., {_titles(table, positions[-3:])}"
    return ", ".join(map(table.title, positions))
