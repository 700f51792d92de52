"""The part of `Store` that keeps the graph."""

from __future__ import annotations

from collections.abc import Mapping

from nodecast.core.errors import InputError
from nodecast.core.types import ColumnLike, Frame, GraphLike, MatrixLike, PathLike
from nodecast.graph.graph import Graph, edgeless
from nodecast.io.graphs import read_graph
from nodecast.live import joining
from nodecast.live.batches import batch_id, fingerprint, from_files
from nodecast.live.merging import Mode
from nodecast.live.session import Session
from nodecast.tables.coerce import as_graph
from nodecast.tables.node_features import Placement


class Extending(Session):
    @property
    def graph(self) -> Graph:
        """The graph as it is now."""
        with self._lock:
            version = self._current().growing.latest
        return version.graph

    def grow(
        self,
        more: GraphLike | PathLike | Mapping[str, PathLike | GraphLike],
        *,
        by: str | None = None,
        request_id: str | None = None,
    ) -> bool:
        """Add a batch of edges, as if its rows had followed the first graph's in one file.

        So amounts or counts add up, and unweighted edges count once.

        Parameters
        ----------
        more : path, frame or Graph, or a mapping from type to table
            A table is read as the first was. For other options, pass ``read_graph(path, ..., like=store.graph)``.
        by : str, optional
            Who makes the change, for the history.
        request_id : str, optional
            A name for the batch, which is added only once. By default a batch is known by its contents.

        Returns
        -------
        bool
            False if the store had this batch already.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann"], ["bob"], [5000])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     batch = nc.Graph.from_edges(["bob"], ["ann"], [1])
        ...     store.grow(batch), store.grow(batch), store.graph.edges()[2].tolist()
        (True, False, [5001.0])
        """
        batch = more if isinstance(more, Graph) else from_files(read_graph(more, like=self.graph), more)
        mark, named = fingerprint(batch), request_id is not None
        with self._lock:
            request_id = request_id if named else batch_id(self._current().requests, mark, batch)
        if self._write(lambda now: joining.change_of(now, batch, "grow"), mark, by, request_id) is not None:
            return True
        if not named:  # the same edges may come with other nodes or features
            self.add_graph(edgeless(batch.index, node_features=batch.node_features), by=by)
        return False

    def add_nodes(self, nodes: ColumnLike, *, by: str | None = None) -> None:
        """Add nodes without edges.

        Parameters
        ----------
        nodes : sequence
            Their ids. Those that the graph has stay as they are.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.add_nodes(["cy", "dee"])
        ...     store.graph.n_nodes
        4
        """
        self.add_graph(Graph.from_edges([], [], nodes=nodes), by=by)

    def add_edges(
        self,
        source: ColumnLike,
        target: ColumnLike,
        weight: ColumnLike | None = None,
        *,
        types: ColumnLike | None = None,
        increment: bool = False,
        by: str | None = None,
        request_id: str | None = None,
    ) -> None:
        """Set the weights of edges, or add to them. New nodes are added, and the same call again changes nothing.

        Parameters
        ----------
        source, target : sequence
            The ends of each edge. Rows of one pair merge as in `Graph.from_edges`.
        weight : sequence of float, optional
            By default 1. Setting a weight of 0 removes the edge.
        types : sequence, optional
            The name of each row's type. Only edges of that type change, and in a directed graph of that direction.
        increment : bool, default False
            Add every row's weight to the present one. It needs a ``request_id``, so that a retry adds nothing.
        by : str, optional
            Who makes the change, for the history.
        request_id : str, optional
            A name that the caller gives this write. If the store has served it before, nothing happens.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.add_edges(["ann"], ["bob"], [5])
        ...     for attempt in range(2):
        ...         store.add_edges(["ann"], ["bob"], [2], increment=True, request_id="payment 17")
        ...     store.graph.edges()[2].tolist()
        [7.0, 1.0]
        """
        if increment and request_id is None:
            raise InputError("Adding to weights needs a request_id, such as a UUID, so that a retry is not added too.")
        with self._lock:
            batch = joining.edge_batch(self._current().growing, source, target, weight, types, increment)
        mode: Mode = "increment" if increment else "set"
        asked = request_id and (fingerprint(batch), mode)
        self._write(lambda now: joining.change_of(now, batch, mode), asked, by, request_id)

    def add_graph(self, graph: GraphLike, *, by: str | None = None) -> None:
        """Add a graph's nodes, and set its edges and node features, in one write.

        Parameters
        ----------
        graph : Graph, matrix or frame
            Its weights replace the store's. `grow` adds them up instead.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.add_graph(nc.Graph.from_edges(["cy"], ["dee"]))
        ...     store.predict("dee")
        'chess'
        """
        batch = as_graph(graph)
        self._write(lambda now: joining.change_of(now, batch, "set"), None, by, None)

    def add_points(self, X: MatrixLike, nodes: ColumnLike | None = None, *, by: str | None = None) -> None:
        """Join new points to their nearest neighbours, where the graph came from features. Old edges stay.

        Parameters
        ----------
        X : matrix or frame
            A row for each point. Named columns are matched by name, and others by position.
        nodes : sequence, optional
            The points' ids. By default they are numbered on from the number of nodes.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_features([[0], [1], [10], [11]], k=1)
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={0: "low", 2: "high"}) as store:
        ...     store.add_points([[12]])
        ...     store.predict(4)
        'high'
        """
        self._write(lambda now: joining.point_change(now, X, nodes), None, by, None)

    def add_features(
        self, features: Frame | MatrixLike, nodes: ColumnLike | str | None = None, *, by: str | None = None
    ) -> None:
        """Give nodes their features, in place of any that they had. New nodes are added.

        Parameters
        ----------
        features : frame or matrix
            As in `Graph.with_features`. If the store has features, these need the same columns.
        nodes : sequence or str, optional
            The id of each row, or the name of the column that holds them.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann"], ["bob"]).with_features([[31], [47]], ["ann", "bob"])
        >>> with nc.Store.create("clubs.db", graph) as store:
        ...     store.add_features([[48], [25]], ["bob", "cy"])
        ...     store.graph.features.numbers.tolist()
        [[31.0], [48.0], [25.0]]
        """
        with self._lock:
            graph, like = self.graph, self._current().growing.carried().features
        index, placed, *_ = Placement(graph.index, graph.first_kind, like=like).place(features, nodes)
        self.add_graph(edgeless(index, node_features=placed), by=by)
