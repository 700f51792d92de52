"""A store's graph after each write. It is assembled only when asked for, and without any lock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import from_edges
from nodecast.graph.columns import Column, concatenated, is_text
from nodecast.graph.graph import Graph, edgeless
from nodecast.graph.index import Index
from nodecast.live.attributes import Carried
from nodecast.live.encoding import Tables, edges_of, names_column
from nodecast.live.pairs import last_of_each_pair, reweighted

NOTHING = edgeless(Index([]))


class Assembled(NamedTuple):
    graph: Graph
    carried: Carried


class Pending(NamedTuple):
    previous: Version
    tables: Tables
    info: Mapping[str, Any]


class Version:
    """Two threads may both assemble it, with the same result."""

    def __init__(self, state: Assembled | Pending) -> None:
        self._state = state

    @property
    def graph(self) -> Graph:
        return self.assembled().graph

    def assembled(self) -> Assembled:
        state, pending = self._state, []
        while isinstance(state, Pending):
            pending.append(state)
            state = state.previous._state
        if pending:
            batches = [own.tables for own in reversed(pending)]
            adjacency, index = _grown(state.graph, batches)
            carried = state.carried.after(batches, len(index))
            self._state = state = Assembled(carried.graph(adjacency, index, pending[0].info), carried)
        return state


def _grown(graph: Graph, batches: Sequence[Tables]) -> tuple[Adjacency, Index]:
    """`graph` with the nodes of these batches after its own, and their weights in place of its own."""
    if graph is NOTHING and len(batches) > 1:  # the first graph is large, and has each edge once already
        graph, batches = Graph(*_grown(graph, batches[:1])), batches[1:]
    names = [graph.index.column, *(names_column(batch["nodes"]) for batch in batches)]
    index = Index(_joined([column for column in names if len(column)] or names[-1:]))
    edges = Edges.joined(edges_of(batch["edges"]) for batch in batches)
    if any(ends.min(initial=0) < 0 or ends.max(initial=-1) >= len(index) for ends in edges[:2]):
        raise ValueError("an edge names a node that is not there")
    if graph is NOTHING:
        return from_edges(len(index), edges), index
    return reweighted(graph.adjacency, len(index), last_of_each_pair(edges)), index


def _joined(columns: list[Column]) -> Column:
    if isinstance(joined := concatenated(*columns), list) or joined.num_chunks < 64:
        return joined
    wide = joined.cast(pa.large_string()) if is_text(joined) else joined
    return pa.chunked_array([wide.combine_chunks()])
