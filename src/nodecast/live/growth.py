"""A store's graph as the tables that made it: the first graph, and then each batch of nodes, edges and points."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Floats, Ints
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import from_edges
from nodecast.graph.columns import Column, as_column, comparable, is_text, key, select, to_list
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph
from nodecast.graph.index import MOST_NAMES, Index
from nodecast.live.attributes import Carried, record_of
from nodecast.live.encoding import Tables, edges_of, names_column
from nodecast.live.pairs import last_of_each_pair, no_edges, pair_keys, reweighted, weights_in

INFO = "_graph"  # the entry of a change's state that holds `Graph.info`
NOTHING = Graph(no_edges(0), Index([]))
NO_EDGES = Edges(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
_FEW = 1000  # nodes or edges that are looked up one by one


class GrowingGraph:
    """The graph of a log's tables. It is assembled only when asked for, so that a small write costs little.

    Until then, dictionaries hold the nodes and weights of the latest batches.
    """

    def __init__(self, settings: Mapping[str, Any], graph: Graph = NOTHING) -> None:
        self.info: dict[str, Any] = settings["graph"]  # how the rows were read and merged
        self.has_rows = False  # whether the log keeps the rows behind the edges
        self._carried = Carried(settings["points"])
        self._restart(graph)

    def take(self, tables: Tables, info: dict[str, Any] | None) -> None:
        self._pending.append(tables)
        self._rows += sum(map(len, tables.values()))
        self.info, self.has_rows = info or self.info, self.has_rows or "rows" in tables

    def graph(self) -> Graph:
        if self._pending:
            adjacency, index = _grown(self._graph, self._pending)
            carried = self._carried.after(self._pending, len(index))
            self._carried, graph = carried, carried.graph(adjacency, index, self.info)
            self._restart(graph)
        return self._graph

    def carried(self) -> Carried:
        self.graph()
        return self._carried

    @property
    def layout(self) -> EdgeList:
        """No rows, but the types, directions and names of features that the store's rows have."""
        self._catch_up()
        return self._layout

    @property
    def n_nodes(self) -> int:
        self._catch_up()
        return self._graph.n_nodes + len(self._names)

    @property
    def n_edges(self) -> int:
        self._catch_up()
        return self._n_edges

    def spelling(self, node: Any) -> Any:
        """The graph's own name for `node`, or None if it lacks it."""
        self._catch_up()
        position = self._graph.index.position(node)
        return self._graph.index[position] if position >= 0 else self._names.get(key(node), (-1, None))[1]

    def placed(self, names: Column) -> tuple[Ints, Column]:
        """The positions of distinct names once those that the graph lacks have been put last, and those names."""
        n, index = self.n_nodes, self._graph.index
        if len(names) > _FEW:
            index = self.graph().index
            positions = index.find(names)
        else:
            found = (self._names.get(key(name), [index.position(name)])[0] for name in to_list(names))
            positions = np.fromiter(found, np.int32, len(names))
        lacking = positions < 0
        positions[lacking] = np.arange(n, n + lacking.sum())
        names = select(names, lacking)
        if not isinstance(index.column, list) and pa.types.is_integer(index.column.type):
            names = as_column(list(map(key, to_list(names))), "nodes")  # or one "7" would turn every id into text
        if not isinstance(index.column, list) and isinstance(names, list) and {*map(type, names)} <= {int, str}:
            # In one type, so that the ids are spelled alike however the batches are grouped when they are read back.
            names = as_column(names if {*map(type, names)} <= {int} else list(map(str, names)), "nodes")
        return positions, names

    def weights(self, edges: Edges) -> Floats:
        """The present weight of each of these pairs, low end first, and 0 where there is no edge."""
        self.graph() if len(edges.weight) > _FEW else self._catch_up()
        return self._looked_up(edges)

    def _restart(self, graph: Graph) -> None:
        self._graph, self._n_edges = graph, graph.n_edges
        self._layout = EdgeList(*NO_EDGES) if graph.edge_list is None else graph.edge_list.take(NO_EDGES.source)
        self._pending: list[Tables] = []
        self._rows = self._listed = 0  # the rows of the pending batches; how many of those batches are in dictionaries
        self._names: dict[Any, tuple[int, Any]] = {}  # key -> (position, name)
        self._weights: dict[int, float] = {}

    def _catch_up(self) -> None:
        # Assembling costs as much as the graph is large, so it waits for a fixed share of new rows.
        if self._rows > _FEW + (self._graph.n_nodes + self._graph.n_edges) // 16 or self._graph is NOTHING:
            self.graph()
        try:
            for batch in self._pending[self._listed :]:
                for name in to_list(names_column(batch["nodes"])):
                    self._names[key(name)] = self._graph.n_nodes + len(self._names), name
                if "rows" in batch and (rows := record_of(batch["rows"], MOST_NAMES)[0].edge_list):
                    own = [self._layout] * bool(self._n_edges or not self._layout.is_plain)
                    self._layout = EdgeList.joined([*own, rows]).take(NO_EDGES.source)
                edges = edges_of(batch["edges"])
                self._n_edges += int(np.count_nonzero(edges.weight) - np.count_nonzero(self._looked_up(edges)))
                self._weights.update(zip(pair_keys(edges).tolist(), edges.weight.tolist(), strict=True))
                self._listed += 1
        except BaseException:  # an interruption must not leave half a batch
            self.graph()
            raise

    def _looked_up(self, edges: Edges) -> Floats:
        weights = weights_in(self._graph.adjacency, edges)
        if self._weights:
            weights[:] = list(map(self._weights.get, pair_keys(edges).tolist(), weights.tolist()))
        return weights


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
    parts: list[Any] = comparable(*columns)
    if isinstance(parts[0], list):
        return [name for part in parts for name in part]
    joined = pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
    if joined.num_chunks < 64:
        return joined
    wide = joined.cast(pa.large_string()) if is_text(joined) else joined
    return pa.chunked_array([wide.combine_chunks()])
