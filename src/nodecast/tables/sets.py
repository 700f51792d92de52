"""The known members of one set, or of many named ones, held as columns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.core.notes import warning
from nodecast.graph.columns import Column, as_column, is_text, missing, select, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index, factorize
from nodecast.graph.labels import Labels, sorted_classes
from nodecast.graph.matching import match, near_misses
from nodecast.graph.names import NodeNames
from nodecast.graph.spelling import Spelling
from nodecast.tables.classes import split_label
from nodecast.tables.frames import is_frame
from nodecast.tables.indicators import ROW_NUMBER, array_members, multi_hot
from nodecast.tables.labelling import Pairs
from nodecast.tables.node_ids import check_numbered
from nodecast.tables.table import Table

_BY_ID = "List the members' ids, or pass a pandas Series or frame with the ids as its index."
_FLAGS = (("1", "0"), ("1", "-1"), ("+1", "-1"), ("true", "false"), ("yes", "no"), ("y", "n"))  # member, non-member


@dataclass(frozen=True, eq=False)
class Sets:
    nodes: Index
    labels: Index | None  # sorted; None for one set without a name
    pairs: tuple[Ints, Ints]  # positions in `labels` and in `nodes`
    notes: tuple[str, ...] = ()  # how a reader understood its file
    negatives: Sets | None = None  # the known non-members, where a column of flags gave them too
    rows: int | None = None  # how many there were, if the nodes are row numbers
    column: str | None = None  # the name of the column that held the labels
    names: NodeNames | None = None  # what the aliases call the graph's nodes

    @classmethod
    def of(cls, given: Any, what: str = "The positives") -> Sets:
        """From ids or a mask, a mapping of set names to ids, `Labels`, a row per membership, or multi-hot rows."""
        if isinstance(given, Sets):
            return given
        if isinstance(given, str | os.PathLike):
            raise InputError(f"{what} must be a sequence of ids, not a text or a path. For a file, use read_sets.")
        if isinstance(given, Labels):
            return cls.from_columns(given.nodes.column, given.classes.take(given.codes))
        if isinstance(given, Mapping) or _holds_collections(given):
            return cls._from_mapping(dict(given.items()), what)
        if not is_frame(given):
            if (marked := array_members(given, what)) is None:
                return cls.from_columns(_ids(given, what))
            rows, columns, count = marked
            if hasattr(given, "iloc"):
                return cls.from_columns(as_column(given.index[rows], what))
            labels = None if columns is None else as_column(columns, what)
            return replace(cls.from_columns(as_column(rows, what), labels), rows=count)
        table = Table.of(given)
        if table.width - sum(not (table.names[at] or is_text(table.columns[at])) for at in table.index) == 1:
            return cls.from_columns(table.ids(0))  # what filtering leaves of row numbers is no column
        return cls.from_multi_hot(table) or cls.from_pairs(one_label_a_row(Pairs.of(table)))

    @classmethod
    def from_multi_hot(cls, table: Table) -> Sets | None:
        if (pairs := multi_hot(table)) is None:
            return None
        numbered = (pairs.table.header or [""])[0] == ROW_NUMBER
        return replace(cls.from_pairs(pairs, flags=False), rows=len(table) if numbered else None)

    @classmethod
    def from_pairs(cls, pairs: Pairs, flags: bool = True) -> Sets:
        """A set for each label. With `flags`, a column of 1 and 0, or the like, is one set and its negatives."""
        given = ~missing(pairs.values)
        nodes, labels, notes = select(pairs.nodes, given), select(pairs.values, given), pairs.table.notes
        sets = replace(cls.from_columns(nodes, labels, notes), column=pairs.table.names[pairs.label])
        names = to_list(sets.labels.column) if flags and sets.labels is not None and len(sets) == 2 else []
        texts = [str(name).lower().removesuffix(".0") for name in names]
        for yes in (texts.index(flag[0]) for flag in _FLAGS if set(flag) == set(texts)):
            members = sets.pairs[0] == yes
            note = f"{names[yes]!r} marks the members, and {names[1 - yes]!r} the negatives"
            negatives = cls.from_columns(select(nodes, ~members))
            flagged = cls.from_columns(select(nodes, members), None, [*notes, note])
            return replace(flagged, negatives=negatives, column=sets.column)
        return sets

    @classmethod
    def from_columns(cls, nodes: Column, labels: Column | None = None, notes: Iterable[str] = ()) -> Sets:
        index, (positions,) = factorize(nodes)
        if labels is None:
            return cls(index, None, (np.zeros(len(positions), np.int32), positions), tuple(notes))
        names, codes = sorted_classes(labels)
        return cls(index, names, (codes, positions), tuple(notes))

    @classmethod
    def _from_mapping(cls, sets: Mapping[Any, Any], what: str) -> Sets:
        for name, members in sets.items():
            if isinstance(members, str | bytes) or not isinstance(members, Iterable):
                raise InputError(
                    f"{what} must map each set's name to a list of its members, but {name!r} has {members!r}. For a "
                    "mapping of nodes to labels, pass Labels.of(mapping)."
                )
        names = Index.of(sets.keys(), what)
        members = [to_list(_ids(members, f"The set {name!r}")) for name, members in sets.items()]
        labels = names.take(np.repeat(np.arange(len(names)), np.array([*map(len, members)], int)))
        return cls.from_columns(as_column([*chain(*members)], what), labels)

    def __len__(self) -> int:
        return 1 if self.labels is None else len(self.labels)

    def __repr__(self) -> str:
        return f"<Sets: {len(self):,}, on {len(self.nodes):,} nodes>"

    def opposed(self, negatives: Any) -> Sets | None:
        """The known non-members: `negatives`, or those that came with these members."""
        if negatives is None or negatives is self.negatives:
            return self.negatives
        others = Sets.of(negatives, "The negatives")
        if self.negatives is not None or others.negatives is not None:
            raise InputError("A column of flags, such as 1 and 0, gives both members and negatives. Give it alone.")
        return others

    def locate(self, graph: Graph) -> tuple[list[Ints], list[str]]:
        """The positions in `graph` of each set's members, sorted, and notes on those that were not found as spelled."""
        if self.rows is not None:
            check_numbered(graph.index, self.rows, "A mask and multi-hot rows", _BY_ID, graph.first_kind)
        ids, notes = Spelling(graph.index).respell(self.nodes.column)
        positions = match(graph, nodes := Index(ids))
        if len(lacking := np.flatnonzero(positions < 0)):
            notes.append(f"not in the graph, so left out: {len(lacking):,}, such as {nodes[lacking[0]]!r}")
            notes += map(warning, filter(None, [near_misses(graph, nodes, lacking)]))
        codes, members = self.pairs[0].astype(np.int64), positions[self.pairs[1]]
        codes, members = np.divmod(np.unique((codes * graph.n_nodes + members)[members >= 0]), graph.n_nodes)
        starts, members = np.searchsorted(codes, np.arange(len(self) + 1)), members.astype(np.int32)
        return [members[start:stop] for start, stop in pairwise(starts)], notes


def one_label_a_row(pairs: Pairs, separator: str | None = None) -> Pairs:
    """With a row for each label of a cell that holds a list, or a text that `separator` parts."""
    column, table = pairs.table.columns[pairs.label], pairs.table
    if separator and is_text(column):
        lists = [split_label(cell or "", separator) for cell in column.to_pylist()]
        column = pa.chunked_array([lists], pa.list_(pa.string()))
    if not pa.types.is_nested(column.type) or pa.types.is_struct(column.type):
        return pairs
    rows = pc.list_parent_indices(column).to_numpy()
    taken = replace(
        table, columns=[cells.take(rows) for cells in table.columns], place=lambda row: table.place(rows[row])
    )
    return replace(pairs, table=taken, in_graph=None).with_column(pairs.label, pc.list_flatten(column), [])


def _holds_collections(given: Any) -> bool:
    """Whether it is a pandas Series such as `frame.groupby("term")["gene"].agg(list)`."""
    return hasattr(given, "iloc") and given.ndim == 1 and any(isinstance(v, list | set | np.ndarray) for v in given[:1])


def _ids(given: Any, what: str) -> Column:
    column = as_column(given, what)
    column = select(column, ~missing(column))
    if _are_codes(column):
        raise InputError(
            f"{what} must list ids, but looks like a mask or a class for each node. Pass graph.nodes[mask], or "
            "Labels.of(series) for a set of each class."
        )
    return column


def _are_codes(column: Column) -> bool:
    """Whether it holds True and False, or the first few integers many times over."""
    if isinstance(column, list):
        return any(isinstance(name, bool) for name in column)
    if is_text(column) or not len(column):
        return False
    distinct = pc.unique(column).to_numpy()
    return len(column) > 2 * len(distinct) and distinct.min() >= -1 and distinct.max() <= len(distinct)
