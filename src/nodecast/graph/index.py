"""Distinct names, numbered from 0: the bridge between users' ids and the integers that methods work on."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Array, Ints, frozen
from nodecast.core.errors import InputError
from nodecast.core.kernel import kernel
from nodecast.graph import hashing
from nodecast.graph.columns import Column, as_column, comparable, concatenated, key, missing, to_list, to_numpy

MOST_NAMES = 2**31 - 1
_MANY = 1_000_000  # text ids from which our own hash table is worth compiling


class Index:
    """Names in a fixed order. An integer and the text that spells it are the same name."""

    def __init__(self, column: Column) -> None:
        """`column` must hold distinct names: `of` and `factorize` see to that."""
        if len(column) > MOST_NAMES:
            raise InputError(f"There are {len(column):,} nodes; the limit is {MOST_NAMES:,}.")
        self.column = column = _without_size_limit(column)
        # Where the names are 0..n-1, a name is its own position.
        self._counted = len(column) if _is_integer(column) and _counts_up(to_numpy(column)) else 0

    @classmethod
    def of(cls, names: Any, what: str = "nodes") -> Index:
        """An index of these names, which must be distinct."""
        column = complete(as_column(names, what), what)
        index, (codes,) = factorize(column)
        if len(index) < len(column):
            raise InputError(f"{what} lists {index[int(np.bincount(codes).argmax())]!r} more than once.")
        return index

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, position: int) -> Any:
        name = self.column[int(position)]
        return name if isinstance(self.column, list) else name.as_py()

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, (self.column,)

    @cached_property
    def values(self) -> Array:
        """The names as a read-only array: int64, or else objects."""
        return frozen(to_numpy(self.column))

    def take(self, positions: Array) -> Column:
        if isinstance(self.column, list):
            return [self.column[position] for position in positions.tolist()]
        return self.column.take(positions)

    def extended(self, names: Column) -> Index:
        """This index, then those of `names` that it lacks."""
        return factorize(self.column, names)[0] if len(names) else self

    def position(self, name: Any) -> int:
        """Where `name` stands, or -1."""
        if self._counted:
            name = name if type(name) is int else key(name)
            if isinstance(name, int | np.integer) or (isinstance(name, float) and name.is_integer()):
                return int(name) if 0 <= name < self._counted else -1
            return -1
        try:
            found = self._positions.get(name)
        except TypeError:
            return -1
        if found is None:
            return self._positions.get(str(name) if isinstance(name, int | np.integer) else key(name), -1)
        return found

    def find(self, names: Column) -> Ints:
        """Where each of `names` stands, or -1."""
        if self._counted and _is_integer(names) and not missing(names).any():
            values = to_numpy(names)
            return np.where((values >= 0) & (values < self._counted), values, -1).astype(np.int32)
        few = len(names) * 20 < len(self) and "_positions" in self.__dict__
        if few or isinstance(names, list) or isinstance(self.column, list):
            return np.fromiter(map(self.position, to_list(names)), np.int32, len(names))
        names, own = comparable(names, self.column)
        if len(own) + len(names) >= _MANY and not _is_integer(own) and not missing(names).any():
            codes = factorize(own, names)[1][1]
            return np.where(codes < len(own), codes, np.int32(-1))
        return to_numpy(pc.index_in(names, value_set=own).fill_null(-1)).astype(np.int32)

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return dict(zip(to_list(self.column), range(len(self)), strict=True))


def complete(column: Column, what: str) -> Column:
    """`column`, unless a name is missing from it."""
    for row in np.flatnonzero(missing(column))[:1]:
        raise InputError(f"{what} has no id at position {row}: it is None, NaN or empty.")
    return column


def factorize(*columns: Column) -> tuple[Index, list[Ints]]:
    """The distinct names of complete columns, in order of first appearance, and each column as positions in them."""
    if isinstance(joined := concatenated(*columns), list):
        first: dict[Any, tuple[int, Any]] = {}
        codes = np.array([first.setdefault(key(name), (len(first), name))[0] for name in joined], np.int32)
        names: Column = [name for _, name in first.values()]
    else:
        names, codes = _encode(joined)
    return Index(names), np.split(codes, np.cumsum([len(column) for column in columns])[:-1])


def in_order_of_rows(index: Index, source: Ints, target: Ints, fixed: int) -> Index:
    """Renumber, in place, the nodes after the first `fixed` by the first row that they appear in."""
    renumbered, order = np.full(len(index), -1, np.int32), np.arange(len(index), dtype=np.int32)
    renumbered[:fixed] = order[:fixed]
    _renumber(source, target, renumbered, order, fixed)
    return Index(index.take(order))


def _encode(names: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Ints]:
    if not len(names) or (_is_integer(names) and _rises(to_numpy(names))):
        return names, np.arange(len(names), dtype=np.int32)
    if len(names) >= _MANY and not _is_integer(names) and (numbered := hashing.number(names)):
        return numbered
    chunks = _without_size_limit(names).dictionary_encode().chunks  # they share the last one's dictionary
    return pa.chunked_array([chunks[-1].dictionary]), np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def _without_size_limit(column: Any) -> Any:
    """Text with 64-bit offsets: an array of Arrow's `string` holds only 2 GiB. The characters are not copied."""
    return column.cast(pa.large_string()) if not isinstance(column, list) and column.type == pa.string() else column


def _is_integer(column: Column) -> bool:
    return not isinstance(column, list) and pa.types.is_integer(column.type)


def _rises(values: Array) -> bool:
    return bool(np.all(values[1:] > values[:-1]))


def _counts_up(values: Array) -> bool:
    return len(values) > 0 and values[0] == 0 and values[-1] == len(values) - 1 and _rises(values)


@kernel(allocates=False)
def _renumber(source: Ints, target: Ints, renumbered: Ints, order: Ints, count: int) -> None:
    for row in range(len(source)):
        for ends in (source, target):
            node = ends[row]
            if renumbered[node] < 0:
                renumbered[node], order[count] = count, node
                count += 1
            ends[row] = renumbered[node]
