"""The public graph: an `Adjacency` with names for its nodes, and whatever else the user's data carries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arguments import listed
from nodecast.core.arrays import Array, Bools, Floats
from nodecast.core.errors import InputError
from nodecast.core.notebook import summary_html
from nodecast.core.types import ColumnLike, Frame, Info, MatrixLike, NetworkXGraph, Node
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import Repeats, assemble_matrix, from_edges
from nodecast.graph.attributes import Attributes, FeatureMatrix
from nodecast.graph.columns import as_array, as_column, to_arrow, to_list, to_numpy
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.index import Index
from nodecast.graph.matrices import as_csr, matrix_rows
from nodecast.graph.node_features import of_numbers, padded, side_by_side, take_rows, without_columns
from nodecast.graph.objects import GraphObject
from nodecast.graph.relations import by_type, edge_summaries, relations, strong_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from nodecast.neighbors.point_set import PointSet


class Graph:
    """An immutable graph whose weights are similarities. It may carry directions, types of edge and features.

    Make one with `read_graph` or a ``from_`` method. `edges`, `to_scipy` and the published methods see one
    undirected graph; ``auto``, `rank` and `regress` use the rest.

    Parameters
    ----------
    adjacency : Adjacency
        The undirected edges, on the positions of the nodes.
    index : Index
        The nodes' ids.
    info : mapping, optional
        How the input was understood.
    point_set : PointSet, optional
        The points that the graph joins.
    edge_list : EdgeList, optional
        The rows behind `adjacency`, where they tell more than it does.
    node_features : FeatureMatrix, optional
        A row for each node.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b"], ["b", "c"], directed=True, types=["pays", "calls"])
    >>> graph
    <Graph: 3 nodes, 2 edges, directed, 2 types>
    >>> graph.types
    ('calls', 'pays')
    """

    def __init__(
        self,
        adjacency: Adjacency,
        index: Index,
        info: Mapping[str, object] | None = None,
        point_set: PointSet | None = None,
        edge_list: EdgeList | None = None,
        node_features: FeatureMatrix | None = None,
    ) -> None:
        self._adjacency, self._index, self._info = adjacency, index, dict[str, Any](info or {})
        self._point_set, self._edge_list, self._node_features = point_set, edge_list, node_features

    @classmethod
    def from_edges(
        cls,
        source: ColumnLike,
        target: ColumnLike,
        weight: ColumnLike | None = None,
        nodes: ColumnLike | None = None,
        *,
        repeats: Repeats = None,
        directed: bool = False,
        types: ColumnLike | None = None,
    ) -> Graph:
        """Make a graph from an edge list. Self-loops and zero weights are no edge.

        Parameters
        ----------
        source, target : sequence
            The ids of each edge's ends. Nodes are in order of first appearance.
        weight : sequence of float, optional
            Each edge's similarity. The rows of a pair add up, unless the list as a whole is symmetric. Without
            weights, an edge counts once.
        nodes : sequence, optional
            Ids that go first, and may be isolated.
        repeats : {"sum", "max"}, optional
            Another rule for the rows of one pair.
        directed : bool, default False
            Whether an edge from source to target differs from the reverse.
        types : sequence, optional
            The name of each row's type.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Graph.from_edges(["a", "b", "b"], ["b", "a", "c"], [2, 3, 1]).edges()[2].tolist()
        [5.0, 1.0]
        """
        return graph_of_rows(*EdgeList.of(source, target, weight, nodes, types, directed), repeats)

    @classmethod
    def from_scipy(
        cls, matrix: MatrixLike, nodes: ColumnLike | None = None, *, repeats: Repeats = None, directed: bool = False
    ) -> Graph:
        """Make a graph from an adjacency matrix.

        Parameters
        ----------
        matrix : sparse matrix or array
            Square. Entries (i, j) and (j, i) add up, unless it is symmetric.
        nodes : sequence, optional
            The id of each row; by default its number.
        repeats : {"sum", "max"}, optional
            Another rule for the two entries of a pair.
        directed : bool, default False
            Whether entry (i, j) is an edge from i to j.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Graph.from_scipy([[0, 2, 1], [0, 0, 0], [0, 0, 0]], ["a", "b", "c"], directed=True)
        <Graph: 3 nodes, 2 edges, directed>
        """
        csr = as_csr(matrix)
        index = node_index(nodes, csr.shape[0])
        if directed or (repeats == "max" and getattr(matrix, "format", None) == "coo"):
            return graph_of_rows(index, matrix_rows(matrix if hasattr(matrix, "tocoo") else csr, directed), repeats)
        adjacency, info = assemble_matrix(csr, repeats, index.__getitem__)
        return cls(adjacency, index, info | ({"repeats": repeats} if repeats else {}))

    @classmethod
    def from_networkx(cls, g: NetworkXGraph, weight: str | None = "weight", *, repeats: Repeats = None) -> Graph:
        """Make a graph from a NetworkX graph of any kind. A directed one keeps its directions.

        Parameters
        ----------
        g : networkx.Graph
            Its nodes are the ids.
        weight : str or None, default "weight"
            The edge attribute that holds similarities. ``info["notes"]`` names any other numeric ones.
        repeats : {"sum", "max"}, optional
            As in `from_edges`.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import networkx as nx
        >>> import nodecast as nc
        >>> nc.Graph.from_networkx(nx.karate_club_graph())
        <Graph: 34 nodes, 78 edges>
        """
        return graph_of_object(GraphObject.of(g), weight, repeats)

    @classmethod
    def from_features(
        cls,
        X: MatrixLike | Frame,
        k: int = 10,
        nodes: ColumnLike | None = None,
        *,
        metric: str = "euclidean",
        exact: bool | None = None,
        seed: int = 0,
    ) -> Graph:
        """Make the k-nearest-neighbour graph of some points, which it keeps as its features.

        Weights are Gaussian, scaled to the distances around both ends.

        Parameters
        ----------
        X : array, sparse matrix or frame
            A row of numbers for each point.
        k : int, default 10
            How many neighbours each point is joined to.
        nodes : sequence, optional
            The id of each row; by default its number, or a pandas frame's index if that is not of integers.
        metric : {"euclidean", "cosine"}, default "euclidean"
            The distance between points.
        exact : bool, optional
            Find the true neighbours. By default a search that would take long is approximate; ``info`` then says
            so, and what share of the true neighbours was found.
        seed : int, default 0
            For an approximate search.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Graph.from_features([[0.0], [1.0], [9.0], [10.0]], k=1)
        <Graph: 4 nodes, 2 edges, 1 feature>
        """
        from nodecast.neighbors.point_set import neighbour_graph

        adjacency, info, point_set = neighbour_graph(X, k, metric, exact, seed)
        own: Any = getattr(X, "index", None) if hasattr(X, "iloc") else None
        nodes = own if nodes is None and own is not None and own.is_unique and own.dtype.kind not in "iu" else nodes
        return cls(adjacency, node_index(nodes, adjacency.n_nodes), info, point_set)

    def with_features(
        self, features: Frame | MatrixLike, nodes: ColumnLike | str | None = None, *, skip: Sequence[str] = ()
    ) -> Graph:
        """Return the graph with these node features, beside any of other names that it has.

        A node may lack features, and a node with features may lack edges: it is added.

        Parameters
        ----------
        features : frame, array or sparse matrix
            A frame may hold numbers, flags, categories, dates, vectors and gaps. Ids and free text are left out.
        nodes : sequence or str, optional
            The id of each row, or the name of the frame's column of ids. By default a frame's ids are its index or its
            id column, and row i of an array belongs to the node named i.
        skip : sequence of str
            Columns to leave out.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import nodecast as nc
        >>> import pandas as pd
        >>> people = pd.DataFrame({"age": [31, 58, 44], "town": ["Ely", "Ely", None]}, index=["a", "b", "c"])
        >>> graph = nc.Graph.from_edges(["a"], ["b"]).with_features(people)
        >>> graph.n_nodes, graph.features.columns
        (3, ('age', 'town'))
        """
        from nodecast.tables.node_features import Placement

        return featured(self, *Placement(self._index, self.first_kind, listed(skip)).place(features, nodes))

    def subgraph(self, nodes: ColumnLike) -> Graph:
        """Return the subgraph induced by some nodes, with all that their edges and they carry.

        Parameters
        ----------
        nodes : sequence
            Ids, in the order that the subgraph is to have; or a boolean for each of `nodes`, or in a Series by id.

        Returns
        -------
        Graph

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Graph.from_edges(["a", "b"], ["b", "c"]).subgraph(["c", "b"]).nodes.tolist()
        ['c', 'b']
        """
        kept, place = _positions(self._index, nodes), np.full(self.n_nodes, -1, np.int32)
        place[kept] = np.arange(len(kept))
        source, target, weight = self._adjacency.edges()
        edges = Edges(place[source], place[target], weight)
        return Graph(
            from_edges(len(kept), edges.take((edges.source >= 0) & (edges.target >= 0))),
            Index(self._index.take(kept)),
            {key: value for key, value in self._info.items() if key not in _COUNTS},
            self._point_set and self._point_set.take(kept),
            None if self._edge_list is None else self._edge_list.renumbered(place),
            self._node_features and take_rows(self._node_features, kept),
        )

    @property
    def adjacency(self) -> Adjacency:
        """The undirected edges, on the positions of the nodes."""
        return self._adjacency

    @property
    def index(self) -> Index:
        """The nodes' ids, and the way from an id to its position."""
        return self._index

    @property
    def point_set(self) -> PointSet | None:
        """The points of a graph made by `from_features`, to which new ones can be joined."""
        return self._point_set

    @property
    def edge_list(self) -> EdgeList | None:
        """The rows that were given, if they have directions, types, signs, features or many repeats."""
        return self._edge_list

    @property
    def node_features(self) -> FeatureMatrix | None:
        """The features that were given for the nodes."""
        return self._node_features

    @property
    def info(self) -> Info:
        """How the input was understood: ``notes``, and counts of what was merged or dropped."""
        return dict(self._info)

    @property
    def nodes(self) -> Array:
        """The nodes' ids."""
        return self._index.values

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self._adjacency.n_nodes

    @property
    def n_edges(self) -> int:
        """The number of undirected edges."""
        return self._adjacency.n_edges

    @property
    def directed(self) -> bool:
        """Whether any type of edge has directions."""
        return self._edge_list is not None and any(self._edge_list.directed)

    @cached_property
    def types(self) -> tuple[str, ...]:
        """The names of the types of edge; none if the edges have no types."""
        if (rows := self._edge_list) is None:
            return ()
        return tuple(filter(None, (part.name for part in by_type(rows)) if rows.signed else rows.types))

    @cached_property
    def features(self) -> FeatureMatrix | None:
        """The nodes' features as numbers: those given, any points, and summaries of the edges' features."""
        points = of_numbers(self._point_set.points, self._point_set.columns) if self._point_set else None
        if points and self._point_set and self._point_set.metric == "cosine":  # a row of zeros has no direction
            points = replace(points, present=np.asarray((self._point_set.points != 0).sum(axis=1)).ravel() > 0)
        rows = self._edge_list if self._edge_list is None or not self._edge_list.features else self._strong_rows
        return side_by_side(points, self._node_features, None if rows is None else edge_summaries(rows, self.n_nodes))

    @cached_property
    def attributes(self) -> Attributes:
        """A relation for each type of edge, and `features`: what a method gets beside the adjacency."""
        if self._edge_list is None or not self._edge_list.adds_to(self._info):
            points = self._point_set if self._edge_list is None and self._node_features is None else None
            return Attributes((), self.features, points=points.with_graph(self._adjacency) if points else None)
        return Attributes(relations(self._strong_rows, self.n_nodes, self._info), self.features)

    @cached_property
    def first_kind(self) -> Bools | None:
        """In a graph read as bipartite, whether each node is of the first column's kind; otherwise None."""
        return first_kind(self._index, self._info)

    @property
    def _strong_rows(self) -> EdgeList:
        return strong_rows(rows_of(self), self._adjacency, self._info.get("min_weight"))

    def edges(self) -> tuple[Array, Array, Floats]:
        """List each undirected edge once.

        Returns
        -------
        source, target, weight : ndarray
            The ids of the ends, and the weights.

        Examples
        --------
        >>> import nodecast as nc
        >>> [column.tolist() for column in nc.Graph.from_edges([1, 2], [2, 1]).edges()]
        [[1], [2], [1.0]]
        """
        source, target, weight = self._adjacency.edges()
        return self.nodes[source], self.nodes[target], weight

    def to_scipy(self) -> csr_array:
        """Copy the symmetric adjacency matrix.

        Returns
        -------
        scipy.sparse.csr_array
            Its rows are in the order of `nodes`.

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Graph.from_edges(["a"], ["b"], [3]).to_scipy().toarray().tolist()
        [[0.0, 3.0], [3.0, 0.0]]
        """
        return self._adjacency.to_scipy()

    def position(self, node: Node) -> int:
        """Find where a node stands in `nodes`.

        Parameters
        ----------
        node : hashable
            Its id. An integer and the text that spells it are the same id.

        Returns
        -------
        int

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Graph.from_edges(["a"], ["7"]).position(7)
        1
        """
        position = self._index.position(node)
        if position < 0:
            raise InputError(f"Node {node!r} is not in the graph.")
        return position

    def __contains__(self, node: Node) -> bool:
        return self._index.position(node) >= 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, tuple(_parts(self).values())

    def __repr__(self) -> str:
        return f"<Graph: {self.n_nodes:,} nodes, {self.n_edges:,} edges{''.join(', ' + e for e in extras(self))}>"

    def _repr_html_(self) -> str:
        listed = {
            "Nodes": to_list(self._index.column[: _LISTED + 1]),
            "Types": self.types,
            "Features": self._node_features.columns if self._node_features else (),
        }
        lines = [
            f"{title}: {', '.join(map(str, names[:_LISTED]))}{', …' * (len(names) > _LISTED)}"
            for title, names in listed.items()
            if names
        ]
        return summary_html(repr(self)[1:-1], [*lines, *self._info.get("notes", [])])


_LISTED = 8  # names in a notebook's summary
_COUNTS = ("self_loops", "zero_weights", "negative_weights", "notes")  # of `info`, which a subgraph outdates


def extras(graph: Graph) -> list[str]:
    """What the graph carries beside its undirected edges, in a word or two each."""
    points = graph.point_set.points.shape[1] if graph.point_set else 0
    counts = {
        "types": len(graph.types),
        "edge features": 0 if graph.edge_list is None else len(graph.edge_list.features),
        "features": points + (graph.node_features.shape[1] if graph.node_features else 0),
    }
    counted = [f"{count:,} {name.removesuffix('s' * (count == 1))}" for name, count in counts.items() if count]
    return ["directed"] * graph.directed + counted


def left_out(graph: Graph, user: str) -> list[str]:
    """A note that `user`, which sees one undirected graph, leaves out what else this one carries."""
    rows = graph.edge_list
    carried = {
        "directions": graph.directed,
        "types of edge": len(graph.types) > 1,
        "edge features": rows is not None and bool(rows.features),
        "node features": graph.node_features is not None,
    }
    unused = ", ".join(name for name, there in carried.items() if there)
    return [f"{user} leaves out the graph's {unused}; auto uses them"] if unused else []


def graph_of_rows(index: Index, rows: EdgeList, repeats: Repeats = None, keep_rows: bool = False) -> Graph:
    """The graph of these rows. It keeps them only if they tell more than its adjacency does, or if asked to."""
    adjacency, info = rows.merged(index, repeats)
    return Graph(adjacency, index, info, None, rows if keep_rows or rows.adds_to(info) else None)


def graph_of_object(graph: GraphObject, weight: str | None, repeats: Repeats) -> Graph:
    return noted(graph_of_rows(graph.nodes, graph.rows(weight), repeats), graph.unused(weight) if weight else [])


def edgeless(index: Index, info: Mapping[str, Any] | None = None, **parts: Any) -> Graph:
    """These nodes without edges, and with any further arguments of the constructor."""
    return Graph(
        Adjacency(np.zeros(len(index) + 1, np.int64), np.zeros(0, np.int32), np.zeros(0)), index, info, **parts
    )


def with_nodes(graph: Graph, index: Index) -> Graph:
    """The graph on `index`, whose nodes after the graph's own have neither edges nor features."""
    if not (count := len(index) - graph.n_nodes):
        return changed(graph, index=index)
    indptr, indices, weights = graph.adjacency.arrays
    adjacency = Adjacency(np.pad(indptr, (0, count), "edge"), indices, weights)
    features = graph.node_features and padded(graph.node_features, len(index))
    return changed(graph, adjacency=adjacency, index=index, point_set=None, node_features=features)


def rows_of(graph: Graph) -> EdgeList:
    """Rows that give the graph, whether or not it kept its own."""
    return EdgeList.behind(graph.adjacency, graph.info) if graph.edge_list is None else graph.edge_list


def changed(graph: Graph, **parts: Any) -> Graph:
    """The graph with other values for some arguments of its constructor."""
    return Graph(**(_parts(graph) | parts))


def noted(graph: Graph, notes: Sequence[str], **info: Any) -> Graph:
    """The graph with more notes and entries in its `info`."""
    if not notes and not info:
        return graph
    return changed(graph, info=graph.info | info | {"notes": [*graph.info.get("notes", []), *notes]})


def featured(
    graph: Graph, index: Index, features: FeatureMatrix, notes: Sequence[str], dates: Sequence[str] = ()
) -> Graph:
    """The graph with `features`, whose rows are its own nodes and then any others of `index`."""
    if graph.point_set and len(index) > graph.n_nodes:
        raise InputError(f"The features name the node {index[graph.n_nodes]!r}, which is not one of the points.")
    graph = with_nodes(graph, index)
    old = graph.node_features and without_columns(graph.node_features, features.columns)
    graph, before = changed(graph, node_features=side_by_side(old, features)), graph.info.get("dates", [])
    dates = [*(name for name in before if name not in features.columns), *dates]
    return noted(graph, notes, **({"dates": dates} if dates or before else {}))


def first_kind(index: Index, info: Mapping[str, Any]) -> Bools | None:
    """Whether each id lacks the prefix of a bipartite table's second column, or None if there is no such table."""
    if not (kinds := info.get("second_kinds")):
        return None
    ids = to_arrow(index.column).cast(pa.large_string())
    return ~np.logical_or.reduce([to_numpy(pc.starts_with(ids, f"{kind}:")) for kind in kinds])


def node_index(nodes: Any, count: int) -> Index:
    """Names for `count` rows: `nodes`, or else their numbers."""
    index = Index.of(range(count) if nodes is None else nodes)
    if len(index) != count:
        raise InputError(f"nodes names {len(index):,} nodes, but there are {count:,} rows.")
    return index


def _parts(graph: Graph) -> dict[str, Any]:
    return {
        name: getattr(graph, name) for name in ("adjacency", "index", "info", "point_set", "edge_list", "node_features")
    }


def _positions(index: Index, nodes: Any) -> Array:
    is_mask = str(getattr(nodes, "dtype", "")).endswith("bool")
    if is_mask and hasattr(nodes, "iloc"):
        if nodes.index.name or nodes.index.dtype.kind not in "iu":
            return _positions(index, nodes.index[nodes])
        found = index.find(as_column(nodes.index, "nodes"))
        if not np.array_equal(nodes.index if (found < 0).all() else found, np.arange(len(index))):
            raise InputError(
                "Does the index of this mask name nodes? If so, pass mask.index[mask]. If its entries are in the order "
                "of graph.nodes, pass mask.to_numpy()."
            )
    if is_mask and len(nodes) == len(index):
        return np.flatnonzero(as_array(nodes))
    wanted = Index.of(nodes).column
    positions = index.find(wanted)
    for row in np.flatnonzero(positions < 0)[:1]:
        raise InputError(f"Node {to_list(wanted)[row]!r} is not in the graph.")
    return np.sort(positions) if isinstance(nodes, set | frozenset) else positions
