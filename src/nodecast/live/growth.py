"""A store's graph as the tables that made it: the first graph, and then each batch of nodes, edges and points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.graph.adjacency import Edges
from nodecast.graph.columns import Column, as_column, key, select, to_list
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph
from nodecast.graph.index import MOST_NAMES
from nodecast.live.attributes import Carried, joined_rows, record_of
from nodecast.live.encoding import Tables, edges_of, names_column
from nodecast.live.pairs import pair_keys, unordered_keys, weights_in
from nodecast.live.versions import NOTHING, Assembled, Pending, Version

INFO = "_graph"  # the entry of a change's state that holds `Graph.info`
NO_EDGES = Edges(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
FEW = 1000  # nodes or edges that are looked up one by one


class GrowingGraph:
    """The graph of a log's tables. It is assembled only when asked for, so that a small write costs little.

    Until then, dictionaries hold the nodes, weights and rows of the latest batches.
    """

    def __init__(self, settings: Mapping[str, Any], graph: Graph = NOTHING) -> None:
        self.info: dict[str, Any] = settings["graph"]  # how the rows were read and merged
        self.has_rows = False  # whether the log keeps the rows behind the edges
        self.latest = Version(Assembled(graph, Carried(settings["points"])))
        self._by_pair: tuple[Offsets, Array] | None  # the sorted pairs of the graph's rows, and those rows
        self._restart(graph)

    def take(self, tables: Tables, info: dict[str, Any] | None) -> None:
        self._pending.append(tables)
        self._rows += sum(map(len, tables.values()))
        self.info, self.has_rows = info or self.info, self.has_rows or "rows" in tables
        self.latest = Version(Pending(self.latest, tables, self.info))

    def graph(self) -> Graph:
        if self._pending:
            self._restart(self.latest.graph)
        return self._graph

    def carried(self) -> Carried:
        self.graph()
        return self.latest.assembled().carried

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
        if len(names) > FEW:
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
        self.graph() if len(edges.weight) > FEW else self._catch_up()
        return self._looked_up(edges)

    def rows_between(self, pairs: Offsets) -> EdgeList:
        """The rows of these pairs, which are sorted `unordered_keys`, in a store that keeps its rows."""
        self._catch_up()
        parts = [(self._layout, False)]
        if (own := self._graph.edge_list) is not None:
            if self._by_pair is None:
                order = np.argsort(keys := unordered_keys(own), kind="stable")
                self._by_pair = keys[order], order
            keys, order = self._by_pair
            spans = map(slice, keys.searchsorted(pairs), keys.searchsorted(pairs, "right"))
            parts.append((own.take(np.concatenate([order[span] for span in spans])), False))
        for batch in sorted({batch for pair in pairs.tolist() for batch in self._batches_of.get(pair, ())}):
            rows, replacing = self._later_rows[batch]
            parts.append((rows.take(np.isin(unordered_keys(rows), pairs)), replacing))
        return joined_rows(parts)

    def _restart(self, graph: Graph) -> None:
        self._graph, self._n_edges = graph, graph.n_edges
        self._layout = EdgeList(*NO_EDGES) if graph.edge_list is None else graph.edge_list.take(NO_EDGES.source)
        self._pending: list[Tables] = []
        self._rows = self._listed = 0  # the rows of the pending batches; how many of those batches are in dictionaries
        self._names: dict[Any, tuple[int, Any]] = {}  # key -> (position, name)
        self._weights: dict[int, float] = {}
        self._by_pair = None
        self._later_rows: list[tuple[EdgeList, bool]] = []  # of each batch, and whether they replace earlier ones
        self._batches_of: dict[int, list[int]] = {}  # by pair: positions in `_later_rows`

    def _catch_up(self) -> None:
        # Assembling costs as much as the graph is large, so it waits for a fixed share of new rows.
        if self._rows > FEW + (self._graph.n_nodes + self._graph.n_edges) // 16 or self._graph is NOTHING:
            self.graph()
        try:
            for batch in self._pending[self._listed :]:
                for name in to_list(names_column(batch["nodes"])):
                    self._names[key(name)] = self._graph.n_nodes + len(self._names), name
                if "rows" in batch:
                    self._list_rows(*record_of(batch["rows"], MOST_NAMES))
                edges = edges_of(batch["edges"])
                self._n_edges += int(np.count_nonzero(edges.weight) - np.count_nonzero(self._looked_up(edges)))
                self._weights.update(zip(pair_keys(edges).tolist(), edges.weight.tolist(), strict=True))
                self._listed += 1
        except BaseException:  # an interruption must not leave half a batch
            self.graph()
            raise

    def _list_rows(self, record: Graph, positions: Ints) -> None:
        if record.edge_list:
            rows, own = record.edge_list.renumbered(positions), [self._layout]
            own *= bool(self._n_edges or not self._layout.is_plain)
            self._layout = EdgeList.joined([*own, rows]).take(NO_EDGES.source)
            for pair in np.unique(unordered_keys(rows)).tolist():
                self._batches_of.setdefault(pair, []).append(len(self._later_rows))
            self._later_rows.append((rows, record.info["replacing"]))

    def _looked_up(self, edges: Edges) -> Floats:
        weights = weights_in(self._graph.adjacency, edges)
        if self._weights:
            weights[:] = list(map(self._weights.get, pair_keys(edges).tolist(), weights.tolist()))
        return weights
