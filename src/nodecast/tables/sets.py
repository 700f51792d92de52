"""The known members of one set, or of many named ones, held as columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, as_column, is_text, missing, select, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index, factorize
from nodecast.graph.labels import Labels, class_order
from nodecast.graph.matching import match, near_misses
from nodecast.tables.labelling import Pairs
from nodecast.tables.numbers import spells_number
from nodecast.tables.table import Table, is_frame


@dataclass(frozen=True, eq=False)
class Sets:
    nodes: Index
    labels: Index | None  # sorted; None for one set without a name
    pairs: tuple[Ints, Ints]  # positions in `labels` and in `nodes`
    notes: tuple[str, ...] = ()  # how a reader understood its file

    @classmethod
    def of(cls, given: Any, what: str = "The positives") -> Sets:
        """From a sequence of ids, a mapping of set names to those, `Labels`, or a frame with a row per membership."""
        if isinstance(given, Sets):
            return given
        if isinstance(given, Labels):
            return cls.from_columns(given.nodes.column, given.classes.take(given.codes))
        if isinstance(given, Mapping) or _holds_collections(given):
            return cls._from_mapping(dict(given.items()), what)
        if not is_frame(given):
            return cls.from_columns(_ids(given, what))
        if (table := Table.of(given)).width == 1:
            return cls.from_columns(table.ids(0))
        pairs = Pairs.of(table)
        return cls.from_columns(pairs.nodes, pairs.values, pairs.table.notes)

    @classmethod
    def from_columns(cls, nodes: Column, labels: Column | None = None, notes: Iterable[str] = ()) -> Sets:
        index, (positions,) = factorize(nodes)
        if labels is None:
            return cls(index, None, (np.zeros(len(positions), np.int32), positions), tuple(notes))
        names, (codes,) = factorize(labels)
        order = np.array(class_order(to_list(names.column)), np.int32)
        return cls(
            index, Index(names.take(order)), (np.argsort(order).astype(np.int32)[codes], positions), tuple(notes)
        )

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

    def locate(self, graph: Graph) -> tuple[list[Ints], list[str]]:
        """The positions in `graph` of each set's members, sorted, and notes on those that were not found as spelled."""
        nodes, notes = Spelling(graph).respell(self.nodes)
        positions = match(graph, nodes)
        if len(lacking := np.flatnonzero(positions < 0)):
            notes.append(f"not in the graph, so left out: {len(lacking):,}, such as {nodes[lacking[0]]!r}")
            notes += filter(None, [near_misses(graph, nodes, lacking)])
        codes, members = self.pairs[0].astype(np.int64), positions[self.pairs[1]]
        codes, members = np.divmod(np.unique((codes * graph.n_nodes + members)[members >= 0]), graph.n_nodes)
        starts, members = np.searchsorted(codes, np.arange(len(self) + 1)), members.astype(np.int32)
        return [members[start:stop] for start, stop in pairwise(starts)], notes


class Spelling:
    """A graph's ids, with or without the species that STRING puts before every one: `4932.Q0045` or `Q0045`."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self.prefix, ids = graph, "", graph.index.column
        species = re.match(r"[1-9][0-9]*\.", ids[0].as_py()) if _is_text(ids) else None
        if species and pc.all(pc.starts_with(ids, species[0])).as_py():
            self.prefix = species[0]

    def __contains__(self, name: Any) -> bool:
        return self.spell(name) in self._graph

    def spell(self, name: Any) -> Any:
        """The graph's id for `name`, or else `name`. A number gets no prefix: 1.5 is no spelling of 5."""
        if not self.prefix or not isinstance(name, str) or name in self._graph or spells_number(name):
            return name
        return self.prefix + name if self.prefix + name in self._graph else name

    def respell(self, names: Index) -> tuple[Index, list[str]]:
        """`names` as the graph spells them, where two may become one, and a note if any changed."""
        pairs = [(name, self.spell(name)) for name in to_list(names.column)] if self.prefix else []
        if not (changed := [pair for pair in pairs if pair[0] != pair[1]]):
            return names, []
        note = (
            f"matched by adding the prefix {self.prefix!r} that every id of the graph has: {len(changed):,}, such as "
            f"{changed[0][0]!r} to {changed[0][1]!r}"
        )
        return Index(as_column([spelled for _, spelled in pairs], "The ids")), [note]


def _is_text(column: Column) -> bool:
    return isinstance(column, pa.ChunkedArray) and len(column) > 0 and is_text(column)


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
