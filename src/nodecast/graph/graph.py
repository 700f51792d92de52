"""The public graph: an `Adjacency` with names for its nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import Repeats, WeightError, assemble, assemble_matrix
from nodecast.graph.columns import as_column, is_missing
from nodecast.graph.index import Index, complete, factorize, in_order_of_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from nodecast.neighbors.point_set import PointSet

_ROW_BYTES = 40  # at the peak of assembling, where few rows are repeats


class Graph:
    """An immutable undirected graph whose weights are similarities. Make one with a `from_` method or `read_graph`."""

    def __init__(
        self,
        adjacency: Adjacency,
        index: Index,
        info: Mapping[str, Any] | None = None,
        point_set: PointSet | None = None,
    ) -> None:
        self._adjacency, self._index, self._info, self._point_set = adjacency, index, dict(info or {}), point_set

    @classmethod
    def from_edges(
        cls, source: Any, target: Any, weight: Any = None, nodes: Any = None, *, repeats: Repeats = None
    ) -> Graph:
        """From three sequences. Nodes are in order of first appearance; `nodes` go first, and may be isolated.

        Without weights an edge counts once. With weights the rows of a pair add up, unless the list as a whole is
        symmetric. `repeats="sum"` or `"max"` overrides both. Self-loops and zero weights are no edge.
        """
        return NumberedRows.of(source, target, weight, nodes).graph(repeats)

    @classmethod
    def from_scipy(cls, matrix: Any, nodes: Any = None, *, repeats: Repeats = None) -> Graph:
        """From a square matrix, sparse or dense. Entries (i, j) and (j, i) add up, unless it is symmetric."""
        from scipy.sparse import csr_array

        try:
            if getattr(matrix, "format", None) == "coo" and matrix.dtype.kind in "iu":  # its repeats could wrap round
                matrix = type(matrix)((matrix.data.astype(np.float64), matrix.coords), matrix.shape)
            if getattr(matrix, "format", None) in ("csc", "bsr"):  # SciPy converts these without checking bounds
                matrix.check_format()
            matrix = csr_array(np.asarray(matrix) if isinstance(matrix, tuple) else matrix)
        except (TypeError, ValueError) as error:
            raise InputError(f"The adjacency matrix is not a matrix of numbers: {error}") from error
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
            raise InputError(
                f"An adjacency matrix is square and real; this one is {matrix.dtype} with the shape {matrix.shape}. "
                "For a row per point use Graph.from_features, and for a row per edge Graph.from_edges."
            )
        index = node_index(nodes, matrix.shape[0])
        adjacency, info = assemble_matrix(matrix, repeats, index.__getitem__)
        return cls(adjacency, index, info)

    @classmethod
    def from_networkx(cls, g: Any, weight: str | None = "weight", *, repeats: Repeats = None) -> Graph:
        """From a NetworkX graph of any kind. It is unweighted if `weight` is None or no edge has "weight"."""
        edges = list(g.edges(data=True))
        weights = [data.get(weight) for _, _, data in edges]
        unweighted = all(value is None for value in weights)
        if unweighted and edges and weight not in (None, "weight"):
            raise InputError(f"No edge has the attribute {weight!r}. Pass weight=None for an unweighted graph.")
        source, target = [edge[0] for edge in edges], [edge[1] for edge in edges]
        return cls.from_edges(source, target, None if unweighted else weights, list(g.nodes), repeats=repeats)

    @classmethod
    def from_features(
        cls,
        X: Any,
        k: int = 10,
        nodes: Any = None,
        *,
        metric: str = "euclidean",
        exact: bool | None = None,
        seed: int = 0,
    ) -> Graph:
        """Join each row of `X`, dense or sparse, to its `k` nearest, by `"euclidean"` or `"cosine"` distance.

        Weights are Gaussian, scaled to the distances around both ends. A search that would take long is approximate,
        unless `exact` is true; `info` then says so, and what share of the true neighbours was found.
        """
        from nodecast.neighbors.point_set import neighbour_graph

        adjacency, info, point_set = neighbour_graph(X, k, metric, exact, seed)
        return cls(adjacency, node_index(nodes, adjacency.n_nodes), info, point_set)

    @property
    def adjacency(self) -> Adjacency:
        """The edges, on the positions of the nodes."""
        return self._adjacency

    @property
    def index(self) -> Index:
        """The nodes' names, and the way from a name to its position."""
        return self._index

    @property
    def point_set(self) -> PointSet | None:
        """The points of a graph made from features, to which new ones can be joined."""
        return self._point_set

    @property
    def info(self) -> dict[str, Any]:
        """How the input was understood: what was merged, dropped or chosen."""
        return dict(self._info)

    @property
    def nodes(self) -> Array:
        return self._index.values

    @property
    def n_nodes(self) -> int:
        return self._adjacency.n_nodes

    @property
    def n_edges(self) -> int:
        return self._adjacency.n_edges

    def edges(self) -> tuple[Array, Array, Floats]:
        """Source, target and weight of each edge, once."""
        source, target, weight = self._adjacency.edges()
        return self.nodes[source], self.nodes[target], weight

    def to_scipy(self) -> csr_array:
        """A copy of the symmetric adjacency matrix, in the order of `nodes`."""
        return self._adjacency.to_scipy()

    def position(self, node: Any) -> int:
        """Where `node` stands in `nodes`."""
        position = self._index.position(node)
        if position < 0:
            raise InputError(f"Node {node!r} is not in the graph.")
        return position

    def __contains__(self, node: Any) -> bool:
        return self._index.position(node) >= 0

    def __repr__(self) -> str:
        return f"<Graph: {self.n_nodes:,} nodes, {self.n_edges:,} edges>"


class NumberedRows(NamedTuple):
    """Halfway from a list of edges to a graph. The columns of ids, which may be most of the memory, can go now."""

    nodes: Index
    source: Ints
    target: Ints
    weight: Floats | None

    @classmethod
    def of(cls, source: Any, target: Any, weight: Any, nodes: Any) -> NumberedRows:
        source = complete(as_column(source, "source"), "source")
        target = complete(as_column(target, "target"), "target")
        weight = None if weight is None else _as_weights(weight)
        for name, column in (("target", target), ("weight", weight)):
            if column is not None and len(column) != len(source):
                raise InputError(f"source has {len(source):,} entries but {name} has {len(column):,}.")
        listed = Index.of([] if nodes is None else nodes)
        index, (_, starts, ends) = factorize(listed.column, source, target)
        return cls(in_order_of_rows(index, starts, ends, len(listed)), starts, ends, weight)

    def graph(self, repeats: Repeats) -> Graph:
        nodes, source, target, weight = self
        check_memory(len(source) * _ROW_BYTES, f"Making a graph of {len(source):,} rows", BEYOND_ONE_MACHINE)
        adjacency, info = assemble(len(nodes), source, target, weight, repeats, nodes.__getitem__)
        return Graph(adjacency, nodes, info)


def node_index(nodes: Any, count: int) -> Index:
    """Names for `count` rows: `nodes`, or else their numbers."""
    index = Index.of(range(count) if nodes is None else nodes)
    if len(index) != count:
        raise InputError(f"nodes names {len(index):,} nodes, but there are {count:,} rows.")
    return index


def _as_weights(values: Any) -> Floats:
    try:
        weights = np.require(values, np.float64, ["C", "W", "E"])
    except (TypeError, ValueError):
        weights = np.array([_as_weight(value, row) for row, value in enumerate(values)])
    if weights.ndim != 1:
        raise InputError(f"weight must be a sequence with a number for each edge, not the shape {weights.shape}.")
    return weights


def _as_weight(value: Any, row: int) -> float:
    try:
        return np.nan if is_missing(value) else float(value)
    except (TypeError, ValueError):
        raise WeightError(f"The weight {value!r}, at position {row}, is not a number.", row) from None
