"""Matrices with a row for each node, behind the few operations that work as well where the rows are on a cluster."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from nodecast.core.arrays import Array, Ints, Offsets
from nodecast.core.simd import aligned_empty
from nodecast.core.threads import over_range
from nodecast.diffusion.spmm import product

T = TypeVar("T")
R = TypeVar("R")

_FEW = 20  # from one row in so many, picking out the entries costs more than a whole product


class Matrix(Protocol):
    @property
    def width(self) -> int: ...

    def __getitem__(self, nodes: slice | Array) -> Any:
        """These rows, as an array or a sparse matrix."""

    def stored(self) -> Partitioned[Any]:
        """With every row computed."""


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Some nodes' rows of a matrix whose columns are all the nodes, in compressed form."""

    nodes: range
    indptr: Offsets
    indices: Ints
    weights: Array

    @property
    def counts(self) -> Offsets:
        return np.diff(self.indptr)

    @property
    def node_numbers(self) -> Ints:
        return np.arange(self.nodes.start, self.nodes.stop, self.nodes.step, dtype=np.int32)

    def part(self, nodes: slice) -> SparseRows:
        return SparseRows(self.nodes[nodes], *self.take(nodes))

    def take(self, rows: slice | Array) -> tuple[Offsets, Ints, Array]:
        counts = self.indptr[1:][rows] - self.indptr[:-1][rows]
        indptr = np.concatenate([[0], np.cumsum(counts)])
        entries = np.arange(indptr[-1]) + np.repeat(self.indptr[:-1][rows] - indptr[:-1], counts)
        return indptr, self.indices[entries], self.weights[entries]

    def __matmul__(self, columns: Array) -> Array:
        return product(self.indptr, self.indices, self.weights, columns)


class Partitioned(ABC, Generic[T]):
    """Rows in k parts, of which part i has those of the nodes i, i + k, and so on. Arrays make it a `Matrix`.

    `work` is called with each part and the `arguments`, of which a `Partitioned` one gives its own matching part.
    """

    @abstractmethod
    def map(self, work: Callable[..., R], *arguments: Any) -> Partitioned[R]:
        """The results stay where the parts are."""

    @abstractmethod
    def update(self, work: Callable[..., None], *arguments: Any) -> Partitioned[T]:
        """`map` for work that overwrites the part. Only the result may be used afterwards."""

    @abstractmethod
    def gather(self, work: Callable[..., R], *arguments: Any) -> Iterable[R]:
        """The results come here."""

    @abstractmethod
    def per_node(self, work: Callable[..., Array], *arguments: Any) -> Array:
        """The results, which have a row for each of a part's nodes, come here as one array."""

    @abstractmethod
    def split(self, values: Array) -> Partitioned[Array]:
        """An array over the nodes, in the same parts."""

    @abstractmethod
    def __getitem__(self, nodes: slice | Array) -> Any: ...

    @abstractmethod
    def times(self: Partitioned[SparseRows], matrix: Matrix) -> Matrix:
        """The product with a dense float32 matrix of any width."""

    @abstractmethod
    def first(self, work: Callable[[T], R]) -> R:
        """The result for one part, where all would give the same."""

    @cached_property
    def width(self) -> int:
        return self.first(_width)

    def __matmul__(self, columns: Array) -> Array:
        return self.per_node(multiply, columns)

    def projected(self, columns: Array) -> Callable[[slice | Array], Array]:
        """A new array of some rows of the product with a few columns."""
        whole = self @ columns
        return lambda nodes: whole[nodes].copy()

    def stored(self) -> Partitioned[T]:
        return self


class Local(Partitioned[T]):
    """One part, in this process."""

    def __init__(self, value: T) -> None:
        self.value = value

    def map(self, work: Callable[..., R], *arguments: Any) -> Local[R]:
        return Local(work(self.value, *(one.value if isinstance(one, Local) else one for one in arguments)))

    def update(self, work: Callable[..., None], *arguments: Any) -> Local[T]:
        self.map(work, *arguments)
        return self

    def gather(self, work: Callable[..., R], *arguments: Any) -> Iterable[R]:
        return [self.map(work, *arguments).value]

    def first(self, work: Callable[[T], R]) -> R:
        return work(self.value)

    def per_node(self, work: Callable[..., Array], *arguments: Any) -> Array:
        return self.map(work, *arguments).value

    def split(self, values: Array) -> Local[Array]:
        return Local(values)

    def __getitem__(self: Local[Any], nodes: slice | Array) -> Any:
        return self.value[nodes]

    def projected(self, columns: Array) -> Callable[[slice | Array], Array]:
        if isinstance(dense := self.value, np.ndarray):  # a block at a time, it stays in the cache
            return lambda nodes: dense[nodes] @ columns
        return super().projected(columns)

    def times(self: Local[SparseRows], matrix: Matrix) -> Matrix:
        return _Product(self.value, matrix)


class _Product:
    """A product of which only the rows that are asked for are computed."""

    def __init__(self, left: SparseRows, right: Matrix) -> None:
        self._left, self._right, self.width = left, right, right.width

    def __getitem__(self, nodes: slice | Array) -> Array:
        indptr, indices, weights = self._left.take(nodes)
        if isinstance(self._right, Local) or len(indices) > len(self._left.nodes) // _FEW:
            return product(indptr, indices, weights, self._right.stored()[:])
        needed, places = np.unique(indices, return_inverse=True)
        return product(indptr, places.astype(np.int32), weights, self._right[needed])

    def stored(self) -> Partitioned[Array]:
        return Local(self._left @ self._right[:])


def multiply(part: Any, columns: Array) -> Array:
    if isinstance(part, SparseRows):
        return part @ columns
    if not isinstance(part, np.ndarray):
        matrix = (
            part.indptr.astype(np.int64),
            part.indices.astype(np.int32, copy=False),
            part.data.astype(np.float32, copy=False),
        )
        return product(*matrix, np.ascontiguousarray(columns, np.float32))
    out = aligned_empty(len(part), columns.shape[1], np.result_type(part, columns))
    over_range(lambda start, stop: np.matmul(part[start:stop], columns, out=out[start:stop]), len(part), part.shape[1])
    return out


def side_by_side(*parts: Array) -> Array:
    return np.hstack(parts)


def _width(part: Any) -> int:
    return part.shape[1]
