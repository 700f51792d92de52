"""Translate the ids of labelled nodes into the graph's, and back into names, by a table that lists both."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, is_text, missing, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index, factorize
from nodecast.graph.names import NodeNames
from nodecast.graph.spelling import Spelling
from nodecast.tables.table import Table


class _Alias(NamedTuple):
    """One column of the table."""

    rows: Array  # those that have both an alias and a node
    distinct: Index
    codes: Ints  # of each of `rows`, in `distinct`
    node: Ints  # of each of `distinct`, or -1 for several


class Aliases:
    """The table's columns may be in any order, with or without a header: they are told apart by what they hold."""

    def __init__(self, table: Table, graph: Graph) -> None:
        spelling = Spelling(graph.index)
        found = [graph.index.find(table.cells(at)) for at in range(table.width)]
        if max(column.max(initial=-1) for column in found) < 0:
            found = [graph.index.find(spelling.respell(table.cells(at))[0]) for at in range(table.width)]
        own = max(range(table.width), key=lambda at: len(np.unique(found[at][found[at] >= 0])))
        if table.width < 2 or found[own].max(initial=-1) < 0:
            raise InputError(
                f"{table.name} must have a column of the graph's ids, such as {graph.index[0]!r}, and another with "
                "the names that the labels use for them."
            )
        self._table, self._graph, self._spelling, self._node = table, graph, spelling, found[own]
        self._columns = [self._column(at) for at in range(table.width) if at != own]
        self._used: tuple[_Alias, Array] | None = None  # the column that translated ids, and its rows that did

    def __contains__(self, name: object) -> bool:
        return name in self._spelling or any(column.distinct.position(name) >= 0 for column in self._columns)

    def translate(self, ids: Column) -> tuple[pa.ChunkedArray, list[str]]:
        """The graph's id for each of `ids` that it lacks and that is the alias of one node, and notes on that."""
        lacking = self._graph.index.find(ids) < 0
        column = max(self._columns, key=lambda column: int((column.distinct.find(ids)[lacking] >= 0).sum()))
        codes, node = column.distinct.find(ids), column.node
        notes: list[str] = []
        if (codes[lacking] < 0).any():  # as Cdc28 for CDC28
            spelled, notes = Spelling(column.distinct).respell(ids)
            codes = column.distinct.find(spelled)
        rows = np.flatnonzero(lacking & (codes >= 0))
        renamed, ambiguous = rows[node[codes[rows]] >= 0], rows[node[codes[rows]] < 0]
        names = [str(name) for name in to_list(ids)]
        for row, name in zip(renamed.tolist(), to_list(self._graph.index.take(node[codes[renamed]])), strict=True):
            names[row] = str(name)
        if len(renamed):
            self._used = column, column.rows[np.isin(column.codes, codes[renamed])]
        notes.append(f"ids translated by {self._table.name}: {len(renamed):,}")
        if len(ambiguous):
            notes.append(
                f"not translated, as aliases of several nodes: {len(ambiguous):,}, such as {names[ambiguous[0]]!r}"
            )
        return pa.chunked_array([names], pa.string()), notes

    def names(self) -> NodeNames:
        """A name for each node that has one, of the kind that `translate` met, or else from the first column of words.

        Of several, it is the one that was translated, then one from the source that had most of those, then the first.
        """
        column, used = self._used or (max(self._columns, key=self._is_words), np.empty(0, int))
        preference = 2 * np.isin(column.rows, used)
        for source in (other for other in self._columns if 2 * len(other.distinct) <= len(other.rows)):
            if source is not column and len(met := source.codes[np.isin(source.rows, used)]):
                preference += np.isin(column.rows, source.rows[source.codes == np.bincount(met).argmax()])
                break
        order = np.argsort(-preference, kind="stable")
        nodes, first = np.unique(self._node[column.rows[order]], return_index=True)
        return NodeNames(Index(self._graph.index.take(nodes)), column.distinct.take(column.codes[order[first]]))

    def _column(self, at: int) -> _Alias:
        usable = (self._node >= 0) & ~missing(self._table.cells(at))
        index, (codes,) = factorize(self._table.where(usable).cells(at))
        nodes, node = self._node[usable], np.empty(len(index), np.int32)
        node[codes] = nodes
        node[codes[node[codes] != nodes]] = -1
        return _Alias(np.flatnonzero(usable), index, codes, node)

    @staticmethod
    def _is_words(column: _Alias) -> bool:
        """Whether it holds text that tells most nodes apart."""
        some = to_list(column.distinct.column[:100]) if is_text(column.distinct.column) else []
        return any(map(str.isalpha, "".join(some))) and bool(np.mean(column.node >= 0) > 0.5)
