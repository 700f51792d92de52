"""Node features as users have them, turned into numbers on the nodes of a graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.errors import InputError
from nodecast.core.memory import check_memory
from nodecast.core.threads import threaded
from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.columns import Column, as_column, key, select, to_list
from nodecast.graph.index import Index, complete, factorize
from nodecast.graph.node_features import has_any, of_numbers, take_rows
from nodecast.graph.spelling import Spelling, hardly_any
from nodecast.neighbors.points import as_matrix, is_sparse, stored
from nodecast.tables import names
from nodecast.tables.dates import is_dates
from nodecast.tables.frames import is_frame
from nodecast.tables.node_ids import check_numbered, check_row_order, distinct_ids, id_column, named_ids, row_numbers
from nodecast.tables.numbers import numeric_share, spells_number
from nodecast.tables.table import Choice, Table
from nodecast.tables.values import TOO_LARGE, as_categories, as_features, number_width

_NEARLY_ALL = 0.9  # a column with this many distinct cells is ids or free text, and no category
_WORDS = 100  # columns, from which an array that is nearly all zeros is taken for counts
_VECTORS, _AT_ONCE = 65_536, 8  # the rows of vectors in one piece of work, and the pieces between freeing memory
_FIX_CELL = "Mend the cell, leave it empty, or leave the column out with --skip."
_NAME_IDS = "Give them a column of ids, and name it with --node-features-id; in Python, pass the ids as nodes=."
IDS_OR_NOT = (
    "If so, name it with --node-features-id. If row i is for the node named i, pass --node-features-id none. In "
    "Python, pass either as nodes=."
)


class _RepeatedError(InputError):
    """A node has several rows."""


class Placed(NamedTuple):
    """Features on a graph's nodes, which are followed by the nodes that only the features name."""

    nodes: Index
    features: FeatureMatrix
    notes: list[str]
    dates: tuple[str, ...] = ()  # the columns that are days since 1970


@dataclass(frozen=True)
class Placement:
    """The nodes that features are for, and what the user said about the features: see `Graph.with_features`."""

    index: Index
    among: Bools | None = None  # in a bipartite graph, the nodes that rows without ids are for
    skip: Sequence[str | int] = ()
    id: Choice = None
    header: bool | None = None
    like: FeatureMatrix | None = None  # earlier features, whose columns these must repeat

    def place(self, features: Any, nodes: Any = None) -> Placed:
        """`nodes` has the id of each row, or names the column of a table that does."""
        if hasattr(features, "to_frame") and getattr(features, "ndim", 1) == 1:
            features = features.to_frame()
        elif isinstance(features, dict):
            features = _frame_of(features)
        if isinstance(nodes, str):
            return replace(self, id=nodes).place(features)
        if isinstance(features, Table) or is_frame(features):
            table = features if isinstance(features, Table) else Table.of(features)
            return self._from_table(table, nodes, indexed=hasattr(features, "iloc"))
        if isinstance(features, str) or hasattr(features, "__fspath__"):
            raise InputError(f"To read features from the file {features}, use read_graph(..., node_features=).")
        if self.skip or self.id is not None:
            raise InputError("The features are a matrix, and have no columns for --skip or an id to name.")
        return self._from_matrix(features, nodes)

    def _from_matrix(self, values: Any, nodes: Any) -> Placed:
        features = of_numbers(_sparse_if_counts(_finite_matrix(values)))
        features = replace(features, present=has_any(features))
        index, positions, notes = self.positions(nodes, features.shape[0], "The features")
        rows = np.full(len(index), -1)
        rows[positions] = np.arange(len(positions))
        kind = "a sparse matrix" if features.sparse is not None else "an array"
        return Placed(index, take_rows(features, rows), [f"node features: {kind} of {features.shape[1]:,}", *notes])

    def _from_table(self, table: Table, nodes: Any, indexed: bool) -> Placed:
        """The row numbers of a frame that is `indexed` are ids like any others, so some nodes may have no row."""
        table = table.with_header(self.header, self._is_header, "node-features-header")
        if not len(table):
            raise InputError(f"{table.name} has no rows of features.")
        skipped = {table.find(choice, "skip") for choice in self.skip}
        node = self.id_column(table) if self.id is not None or nodes is None else None
        if node is not None:
            _check_one_header(table, node)
        elif self.id is None and nodes is None:
            check_row_order(table, [at for at in _filled(table) if at not in skipped], IDS_OR_NOT)
        by_number = self.id is None and nodes is None and node is None and indexed and not table.index
        if by_number and self.index.find(row_numbers(len(table))).min() >= 0:
            nodes = row_numbers(len(table))
        try:
            ids = nodes if node is None else table.ids(node)
            index, positions, notes = self.positions(ids, len(table), f"{table.name}: the features")
        except _RepeatedError:
            if node is not None:  # name the lines
                distinct_ids(table, node, "Give each node one row, or name the ids with --node-features-id.")
            raise
        offered = [at for at in _filled(table) if at != node and at not in skipped and at not in table.index]
        dates = tuple(_name(table, at) for at in offered if is_dates(table.columns[at]) and not _is_span(table, at))
        features, unused = _Columns(table, self.like).read(offered, positions, len(index), node)
        origin = (
            "" if node is None else f" for the nodes in {'the index' if node in table.index else table.title(node)}"
        )
        notes.insert(0, f"node features{origin}: {names_in_brief(features.columns)}")
        if unused:
            notes.append(f"not features, being ids or free text: {names_in_brief([_name(table, at) for at in unused])}")
        return Placed(index, features, notes, dates)

    def id_column(self, table: Table, count: int = 0) -> int | None:
        if self.id is None:
            return id_column(table, _filled(table), self.index, self.among, count)
        return None if self.id == "none" else table.find(self.id, "node-features-id")

    def _is_header(self, headed: Table) -> bool:
        cells = list(headed.header or [])
        if self.index.position(cells[0]) >= 0 and cells[:3] != ["0", "1", "2"]:
            return False
        return numeric_share(pa.chunked_array([cells], pa.string())) < 1 or cells[:3] == ["0", "1", "2"]

    def positions(self, nodes: Any, count: int, what: str) -> tuple[Index, Ints, list[str]]:
        """The graph's nodes and then the new ones; where each of `count` rows belongs; and notes."""
        if nodes is None and self.like is None:
            check_numbered(self.index, count, what, _NAME_IDS, self.among)
        elif nodes is None:
            raise InputError(f"{what} have no ids. {_NAME_IDS}")
        ids = row_numbers(count) if nodes is None else complete(as_column(nodes, "nodes"), "nodes")
        if len(ids) != count:
            raise InputError(f"nodes names {len(ids):,} nodes, but the features have {count:,} rows.")
        positions, notes = self._found(ids)
        if self.like is None and hardly_any(self.index, positions):
            theirs, own = (", ".join(repr(name) for name in to_list(c[:3])) for c in (ids, self.index.column))
            raise InputError(
                f"{what} are for nodes such as {theirs}, but the graph names {own}. Name the nodes alike in both, or "
                "name the column of ids with --node-features-id; in Python, with nodes=."
            )
        index, new = self.index, positions < 0
        if new.any():
            added = select(ids, new)
            if isinstance(index[0] if len(index) else "", int):  # or one "7" would turn every id into text
                added = as_column(list(map(key, to_list(added))), "nodes")
            index, (_, positions[new]) = factorize(index.column, added)
        if (rows := np.bincount(positions)).max() > 1:
            raise _RepeatedError(f"{what} have several rows for the node {index[int(rows.argmax())]!r}.")
        counts = {"with features but no edges": int(new.sum()), "without features": len(index) - count}
        return index, positions, notes + [f"nodes {kind}: {number:,}" for kind, number in counts.items() if number]

    def _found(self, ids: Column) -> tuple[Ints, list[str]]:
        """The position of each id, or -1. What is left on both sides is matched as labelled nodes are."""
        positions, spare = self.index.find(ids).copy(), np.ones(len(self.index), bool)
        spare[positions[positions >= 0]] = False
        if not spare.any() or positions.min() >= 0:
            return positions, []
        left, alike = Index(select(self.index.column, spare)), not hardly_any(self.index, positions)
        respelled, notes = Spelling(left).respell(select(ids, positions < 0), alike)
        if notes:
            positions[positions < 0] = np.append(np.flatnonzero(spare), -1)[left.find(respelled)]
        return positions, notes


class _Columns(NamedTuple):
    """Sorts a table's columns into numbers, categories and the rest."""

    table: Table
    like: FeatureMatrix | None

    def read(self, offered: list[int], positions: Ints, n: int, node: int | None) -> tuple[FeatureMatrix, list[int]]:
        """The features of `n` nodes, of which the rows are at `positions`; and the columns that are not used."""
        table = self.table
        widths, categories = self._as_before() if self.like else self._by_content(offered, node)
        if not widths and not categories:
            raise InputError(f"{table.name} has no column of features, but only ids or free text. {table.listing()}")
        width = sum(widths.values())
        check_memory(4 * n * (width + len(categories)), f"Reading {table.name}", "Leave out columns with --skip.")
        numbers = _numbers(table, widths, positions, n)
        codes = np.full((n, len(categories)), -1, np.int32)
        for column, (_, own) in zip(codes.T, categories.values(), strict=True):
            column[positions] = own
        number_names = tuple(_name(table, at) for at, count in widths.items() for _ in range(count))
        category_names, levels = tuple(_name(table, at) for at in categories), tuple(c[0] for c in categories.values())
        features = FeatureMatrix(numbers, codes, None, np.ones(n, bool), number_names, category_names, levels)
        if self.like:
            features = replace(features, number_names=self.like.number_names, category_names=self.like.category_names)
        unused = [at for at in offered if at not in widths and at not in categories]
        return replace(features, present=has_any(features)), [] if self.like else unused

    def _by_content(self, offered: list[int], node: int | None) -> tuple[dict[int, int], dict[int, Any]]:
        table, widths, categories = self.table, {}, {}
        ids = named_ids(table, offered)
        for at in offered:
            column = table.columns[at]
            if node is not None and names.mentions(table.names[at], names.NODE) and column.equals(table.columns[node]):
                continue
            if at not in ids and at not in table.categorical and (width := number_width(column)):
                widths[at] = width
            elif not pa.types.is_nested(column.type) and not pa.types.is_binary(column.type):
                levels, codes = as_categories(column)
                if 0 < len(levels) <= max(_NEARLY_ALL * (codes >= 0).sum(), 1 if at not in ids else 0):
                    categories[at] = levels, codes
        return widths, categories

    def _as_before(self) -> tuple[dict[int, int], dict[int, Any]]:
        assert self.like is not None
        table, before = self.table, self.like
        own = {names.plain_name(_name(table, at)): at for at in range(table.width)}
        own |= {_name(table, at): at for at in range(table.width)}
        found = {name: own.get(name, own.get(names.plain_name(name), -1)) for name in before.columns}
        if lacking := [name for name, at in found.items() if at < 0]:
            raise InputError(f"{table.name} lacks the features {names_in_brief(lacking)}. {table.listing()}")
        widths = {found[name]: before.number_names.count(name) for name in dict.fromkeys(before.number_names)}
        return widths, {found[name]: as_categories(table.columns[found[name]]) for name in before.category_names}


def _check_one_header(table: Table, node: int) -> None:
    """pandas saves the columns of an aggregation, such as (amount, mean), as several rows."""
    first = table.row(0) if table.header and not table.columns[node][0].is_valid else []
    for at, cell in enumerate(first if len(table) > 2 else []):
        if cell and not spells_number(cell) and numeric_share(table.columns[at][2:]) == 1:
            raise table.error(
                0,
                f"{cell!r} seems to go on with the header. Keep one row of names. In pandas, join them before saving: "
                "frame.columns = frame.columns.map('_'.join).",
            )


def _filled(table: Table) -> list[int]:
    return [at for at in range(table.width) if table.columns[at].null_count < len(table)]


def _numbers(table: Table, widths: dict[int, int], positions: Ints, n: int) -> Array:
    """The columns in `widths` as float32, with the rows at `positions`. The table loses them, to save memory."""
    width = sum(widths.values())
    numbers = np.empty((n, width), np.float32, "C" if width > 2 * len(widths) else "F")
    starts, columns = dict(zip(widths, np.cumsum([0, *widths.values()]), strict=False)), cast(list[Any], table.columns)

    def fill(part: tuple[int, int]) -> None:
        at, first = part
        rows = slice(first, first + _VECTORS if widths[at] > 1 else None)
        own = replace(table, columns=[columns[at][rows]] * (at + 1), place=lambda row: table.place(first + row))
        values = as_features(own, at, _FIX_CELL)
        if len(values) != widths[at] and not np.isnan(values).all():
            raise table.error(first, f"{table.title(at)} holds {len(values)} numbers, not {widths[at]}.")
        values = values if len(values) == widths[at] else np.full((1, 1), np.nan)
        if widths[at] > 1:
            numbers[positions[rows], starts[at] : starts[at] + widths[at]] = values.T
        else:
            numbers[:, starts[at]][positions], columns[at] = values[0], pa.chunked_array([pa.nulls(len(table))])

    parts = [(at, first) for at in widths for first in range(0, len(table) if widths[at] > 1 else 1, _VECTORS)]
    for batch in range(0, len(parts), _AT_ONCE):
        list(threaded(fill, parts[batch : batch + _AT_ONCE]))
        if len(table) > _VECTORS:
            pa.default_memory_pool().release_unused()
    lacking = np.ones(n, bool)
    lacking[positions] = False
    numbers[lacking] = np.nan
    return numbers


def _is_span(table: Table, position: int) -> bool:
    return bool(pa.types.is_duration(kind := table.columns[position].type) or pa.types.is_time(kind))


def names_in_brief(columns: Sequence[str]) -> str:
    if len(columns) > 8:
        return f"{names_in_brief(columns[:3])}, ..., {names_in_brief(columns[-3:])} ({len(columns):,} in all)"
    return ", ".join(map(repr, columns))


def _name(table: Table, position: int) -> str:
    """A column's name, with its number if it has none or shares it."""
    name = table.header[position] if table.header else ""
    return name if name and list(table.header or ()).index(name) == position else f"column {position + 1}"


def _finite_matrix(given: Any) -> Any:
    """As float32, in which an infinite value becomes a gap, or in a sparse matrix a zero."""
    with np.errstate(over="ignore"):
        values = as_matrix(given, np.float32, vector=True)
    if (infinite := np.isinf(stored(values))).any():
        if np.isfinite(stored(as_matrix(given, vector=True))[infinite]).any():
            raise InputError(f"The features hold {TOO_LARGE}")
        stored(values)[infinite] = np.nan
    if is_sparse(values):
        np.nan_to_num(stored(values), copy=False)
        values.eliminate_zeros()
    return values


def _sparse_if_counts(values: Any) -> Any:
    """PyTorch Geometric holds bags of words as dense arrays."""
    if is_sparse(values) or values.shape[1] < _WORDS or np.count_nonzero(values[:1000]) > values[:1000].size / 10:
        return values
    from scipy.sparse import csr_array

    return csr_array(values) if values.min() >= 0 else values


def _frame_of(mapping: dict[Any, Any]) -> Any:
    """From a mapping of each node to its number, its vector, or a mapping of its features."""
    import pandas as pd

    rows = [row if isinstance(row, dict) else {"features": row} for row in mapping.values()]
    return pd.DataFrame(rows, pd.Index(list(mapping), name="node", tupleize_cols=False))
