"""Translate the ids of labelled nodes into the graph's, by a table that lists both."""

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, missing, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import factorize
from nodecast.tables.table import Table


class Aliases:
    """The table's columns may be in any order, with or without a header: they are told apart by what they hold."""

    def __init__(self, table: Table, graph: Graph) -> None:
        found = [graph.index.find(table.cells(at)) for at in range(table.width)]
        own = max(range(table.width), key=lambda at: len(np.unique(found[at][found[at] >= 0])))
        if table.width < 2 or found[own].max(initial=-1) < 0:
            raise InputError(
                f"{table.name} must have a column of the graph's ids, such as {graph.index[0]!r}, and another with "
                "the names that the labels use for them."
            )
        self._name, self._graph = table.name, graph
        self._columns = []  # for each other column: its distinct names, and each one's node, or -1 for several
        for at in set(range(table.width)) - {own}:
            usable = (found[own] >= 0) & ~missing(table.cells(at))
            index, (codes,) = factorize(table.where(usable).cells(at))
            nodes, node = found[own][usable], np.empty(len(index), np.int32)
            node[codes] = nodes
            node[codes[node[codes] != nodes]] = -1
            self._columns.append((index, node))

    def __contains__(self, name: object) -> bool:
        return name in self._graph or any(index.position(name) >= 0 for index, _ in self._columns)

    def translate(self, ids: Column) -> tuple[pa.ChunkedArray, list[str]]:
        """The graph's id for each of `ids` that it lacks and that is the alias of one node, and notes on that."""
        lacking = self._graph.index.find(ids) < 0
        candidates = ((index.find(ids), node) for index, node in self._columns)
        codes, node = max(candidates, key=lambda candidate: int((candidate[0][lacking] >= 0).sum()))
        rows = np.flatnonzero(lacking & (codes >= 0))
        renamed, ambiguous = rows[node[codes[rows]] >= 0], rows[node[codes[rows]] < 0]
        names = [str(name) for name in to_list(ids)]
        for row, name in zip(renamed.tolist(), to_list(self._graph.index.take(node[codes[renamed]])), strict=True):
            names[row] = str(name)
        notes = [f"ids translated by {self._name}: {len(renamed):,}"]
        if len(ambiguous):
            notes.append(
                f"not translated, as aliases of several nodes: {len(ambiguous):,}, such as {names[ambiguous[0]]!r}"
            )
        return pa.chunked_array([names], pa.string()), notes
