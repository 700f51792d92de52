"""The types in public signatures. They are structural, so that naming them imports no other library."""

import os
from collections.abc import Hashable, Iterable
from typing import Any, Protocol, TypeAlias

Node: TypeAlias = Hashable
"""A node's id: usually text or an integer."""

Label: TypeAlias = Hashable
"""A class: usually text or an integer."""

PathLike: TypeAlias = str | os.PathLike[str]
"""The path of a file or folder."""

Info: TypeAlias = dict[str, Any]
"""Facts about a graph or a run, by name. Each owner documents its keys."""


class SupportsArray(Protocol):
    """A NumPy array, or what converts to one: a pandas, Polars or Arrow column, or a tensor."""

    def __array__(self) -> Any: ...


class SupportsItems(Protocol):
    """A mapping or a pandas Series."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


class Frame(Protocol):
    """A pandas or Polars data frame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


class SparseMatrix(Protocol):
    """A SciPy sparse array or matrix."""

    def tocsr(self) -> Any: ...


class NodecastGraph(Protocol):
    """A `Graph`."""

    def to_scipy(self) -> Any: ...


class NetworkXGraph(Protocol):
    """A NetworkX graph of any kind."""

    def is_multigraph(self) -> bool: ...


class IGraph(Protocol):
    """An igraph graph."""

    def get_edgelist(self) -> list[tuple[int, int]]: ...


class GeometricData(Protocol):
    """PyTorch Geometric's ``Data``."""

    @property
    def edge_index(self) -> Any: ...


ColumnLike: TypeAlias = Iterable[Any] | SupportsArray
"""One value for each row: a list, a range, an array, or a column of a frame."""

MatrixLike: TypeAlias = Iterable[Iterable[float]] | SupportsArray | SparseMatrix
"""Rows of numbers, dense or sparse."""

TableSource: TypeAlias = PathLike | Frame
"""A table in a file or in memory."""

GraphLike: TypeAlias = NodecastGraph | SparseMatrix | Frame | NetworkXGraph | IGraph | GeometricData | SupportsArray
"""A `Graph`, an adjacency matrix, a frame of edges, another library's graph, or a 2 x m ``edge_index`` array."""

LabelsLike: TypeAlias = SupportsItems | ColumnLike
"""A value for some nodes: a mapping or a pandas Series keyed by node, or an array whose entry i is for node i."""
