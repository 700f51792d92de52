"""Rows in parts on the workers. The scheduler keeps every part's task, so what a lost worker held is computed again."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from operator import getitem, matmul
from typing import Any, TypeVar

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.partitioned import Matrix, Partitioned, SparseRows, side_by_side

T = TypeVar("T")
R = TypeVar("R")

BAND = 32_000_000  # entries of a matrix of features, in whole columns, that a worker holds for a product
_SMALL = 100_000  # bytes of arguments that go with each task, which saves a step
_LINE = 16  # columns that a product takes as quickly as one


class Distributed(Partitioned[T]):
    """`work` must be a pure function."""

    def __init__(self, client: Any, futures: Sequence[Any], n_nodes: int) -> None:
        self.client, self.futures, self.n_nodes = client, futures, n_nodes

    @property
    def nodes(self) -> list[slice]:
        """Those of each part."""
        return [slice(number, self.n_nodes, len(self.futures)) for number in range(len(self.futures))]

    def map(self, work: Callable[..., R], *arguments: Any) -> Distributed[R]:
        parts = [one.futures for one in (self, *arguments) if isinstance(one, Distributed)]
        call = work, [... if isinstance(one, Distributed) else one for one in (self, *arguments)]
        if sum(one.nbytes for one in arguments if isinstance(one, np.ndarray)) < _SMALL:
            return self.holding(self.client.map(_Bound(_call, call), *parts, pure=False))
        return self.holding(self.client.map(_call, [share(self.client, call)] * len(self.futures), *parts, pure=False))

    def update(self, work: Callable[..., None], *arguments: Any) -> Distributed[T]:
        return self.map(_on_copy, work, *arguments)

    def gather(self, work: Callable[..., R], *arguments: Any) -> Iterator[R]:
        futures = [*self.map(work, *arguments).futures]
        while futures:
            yield futures.pop(0).result()

    def first(self, work: Callable[[T], R]) -> R:
        return next(self.holding(self.futures[:1]).gather(work))

    def per_node(self, work: Callable[..., Array], *arguments: Any) -> Array:
        return _interleaved(self.client.gather(self.map(work, *arguments).futures), self.nodes)

    def holding(self, futures: Iterable[Any]) -> Distributed[Any]:
        return Distributed(self.client, [*futures], self.n_nodes)

    def dealt(self, values: Iterable[R]) -> Distributed[R]:
        """One of `values` for each part."""
        return self.holding(share(self.client, value) for value in values)

    def regrouped(self, splits: Iterable[Any]) -> Distributed[list[Any]]:
        """From futures of lists with a piece for each part, to each part's list of its pieces."""
        count, client = len(self.futures), self.client
        # Taking a list apart comes first: once it has spilled to disk, it would be read back whole for every part.
        pieces = [client.map(getitem, [split] * count, range(count), priority=1, pure=False) for split in splits]
        return self.holding(client.submit(list, [*own], pure=False) for own in zip(*pieces, strict=True))

    def split(self, values: Array) -> Distributed[Array]:
        return self.dealt(values[own].copy() for own in self.nodes)

    def __getitem__(self, nodes: slice | Array) -> Any:
        from scipy.sparse import vstack

        nodes = np.arange(*nodes.indices(self.n_nodes)) if isinstance(nodes, slice) else nodes
        rows, part = np.divmod(nodes, len(self.futures))
        found = [*self.gather(getitem, self.dealt(rows[part == number] for number in range(len(self.futures))))]
        stacked = np.concatenate(found) if isinstance(found[0], np.ndarray) else vstack(found, "csr")
        return stacked[np.argsort(np.argsort(part, kind="stable"))]

    def times(self: Distributed[SparseRows], matrix: Matrix) -> Distributed[Array]:
        """The workers pass the matrix among themselves, a band of columns at a time."""
        right, step, bands = matrix.stored(), max(BAND // self.n_nodes // _LINE, 1) * _LINE, []
        for start in range(0, right.width, step):
            parts = right.map(_columns, slice(start, start + step))
            assert isinstance(parts, Distributed)
            whole = self.client.submit(_interleaved, parts.futures, share(self.client, self.nodes), pure=False)
            bands.append(self.map(matmul, self.holding([whole] * len(self.futures))))
            del parts, whole
            sum(bands[-1].gather(len))  # waits, so that only one band is held whole
        return bands[0].map(side_by_side, *bands[1:]) if bands[1:] else bands[0]


def share(client: Any, value: Any) -> Any:
    """A future of `value`. Unlike scattered data it outlives the workers that hold it, since the scheduler keeps it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_Bound(_same, value), pure=False)


class _Bound:
    """A function with its first argument. Dask would look inside that for tasks and futures; it leaves this alone."""

    def __init__(self, work: Callable[..., Any], value: Any) -> None:
        self._work, self._value = work, value

    def __call__(self, *others: Any) -> Any:
        return self._work(self._value, *others)


def _same(value: T) -> T:
    return value


def _call(call: tuple[Callable[..., R], list[Any]], *parts: Any) -> R:
    """The parts take the places of the ellipses."""
    (work, arguments), waiting = call, iter(parts)
    return work(*(next(waiting) if one is ... else one for one in arguments))


def _on_copy(part: T, work: Callable[..., None], *arguments: Any) -> T:
    work(copy := deepcopy(part), *arguments)
    return copy


def _interleaved(parts: Iterable[Array], nodes: list[slice]) -> Array:
    whole = None
    for own, part in zip(nodes, parts, strict=True):
        whole = np.empty((own.stop, *part.shape[1:]), part.dtype) if whole is None else whole
        whole[own] = part
    assert whole is not None
    return whole


def _columns(part: Array, columns: slice) -> Array:
    return np.ascontiguousarray(part[:, columns])
