"""Labels by node, held as columns."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import InputError
from nodecast.core.types import ColumnLike, SupportsItems
from nodecast.graph.columns import Column, as_column, missing, select, to_list
from nodecast.graph.index import Index, complete, factorize
from nodecast.graph.names import NodeNames


class ConflictError(InputError):
    """A node has two labels. Readers turn `rows`, counted from 0, into line numbers."""

    def __init__(self, message: str, rows: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.rows = rows


class Labels(Mapping[Any, Any]):
    """A read-only mapping from node to label, held as columns. ``dict(labels)`` is a copy that can be changed.

    Make one with `read_labels`, `Labels.of` or `Labels.from_columns`.

    Parameters
    ----------
    nodes : Index
        The labelled nodes, in the order given.
    classes : Index
        The distinct labels, sorted.
    codes : ndarray of int32
        For each node, the position of its label in `classes`.
    info : mapping, optional
        How a reader understood its file: ``notes``, and the name of the labels' ``column``.

    Examples
    --------
    >>> import nodecast as nc
    >>> labels = nc.Labels.of({"a": "x", "b": None, "c": "y"})
    >>> labels
    <Labels: 2 nodes, 2 classes>
    >>> labels["c"]
    'y'
    """

    def __init__(self, nodes: Index, classes: Index, codes: Ints, info: Mapping[str, object] | None = None) -> None:
        self.nodes = nodes
        self.classes = classes
        self.codes = codes
        self.info = dict[str, Any](info or {})
        self.unlabelled: Column = []  # nodes that a file lists without a label, and the graph may lack
        self.names: NodeNames | None = None  # what the aliases call the graph's nodes

    @classmethod
    def of(cls, labels: SupportsItems, as_classes: bool = False) -> Labels:
        """Take labels from a mapping or a pandas Series, as they are.

        Parameters
        ----------
        labels : mapping or pandas.Series
            A label by node. Entries that are None, NaN or empty are left out; -1 is a class.
        as_classes : bool, default False
            Whether each different label is a class, so that nothing asks whether so many are measurements or ids.

        Returns
        -------
        Labels

        Examples
        --------
        >>> import nodecast as nc
        >>> dict(nc.Labels.of({"a": -1, "b": float("nan"), "c": 0}))
        {'a': -1, 'c': 0}
        """
        if as_classes:
            own = copy(cls.of(labels))
            own.info = own.info | {"as_classes": True}
            return own
        if isinstance(labels, Labels):
            return labels
        if isinstance(labels, Mapping):
            return cls.from_columns(labels.keys(), labels.values())
        series: Any = labels
        if hasattr(series, "iloc") and series.ndim == 1:
            own = cls.from_columns(series.index, series)
            own.info["column"] = series.name
            return own
        raise InputError(
            f"Labels.of takes a mapping or a pandas Series, not {type(labels).__name__}. For a frame, use read_labels."
        )

    @classmethod
    def from_columns(cls, nodes: ColumnLike, labels: ColumnLike) -> Labels:
        """Take labels from two sequences of one length.

        Parameters
        ----------
        nodes : sequence
            The ids. A node may be repeated with the same label.
        labels : sequence
            The label of each. Entries that are None, NaN or empty are left out.

        Returns
        -------
        Labels

        Examples
        --------
        >>> import nodecast as nc
        >>> dict(nc.Labels.from_columns(["a", "b", "a"], ["x", None, "x"]))
        {'a': 'x'}
        """
        nodes, labels = as_column(nodes, "The labelled nodes"), as_column(labels, "The labels")
        if len(nodes) != len(labels):
            raise InputError(f"There are {len(nodes):,} nodes but {len(labels):,} labels.")
        given = ~missing(labels)
        index, (positions,) = factorize(complete(select(nodes, given), "The list of labelled nodes"))
        classes, codes = sorted_classes(select(labels, given))
        if len(index) < len(positions):
            first = np.unique(positions, return_index=True)[1]
            for row in np.flatnonzero(codes != codes[first[positions]])[:1]:
                earlier, rows = first[positions[row]], np.flatnonzero(given)
                raise ConflictError(
                    f"Node {index[positions[row]]!r} has two labels, {classes[codes[earlier]]!r} and "
                    f"{classes[codes[row]]!r}. Give each node one class, or use rank for several labels a node.",
                    (int(rows[earlier]), int(rows[row])),
                )
            codes = codes[first]
        return cls(index, classes, codes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[Any]:
        return iter(to_list(self.nodes.column))

    def __getitem__(self, node: Any) -> Any:
        position = self.nodes.position(node)
        if position < 0:
            raise KeyError(node)
        return self.classes[self.codes[position]]

    def __repr__(self) -> str:
        return f"<Labels: {len(self):,} nodes, {len(self.classes):,} classes>"


def label_pairs(labels: Labels, rows: Array | None = None) -> list[tuple[Any, Any]]:
    """Each node with its label, of all rows or of these."""
    rows = np.arange(len(labels), dtype=np.int32) if rows is None else rows
    return list(zip(to_list(labels.nodes.take(rows)), to_list(labels.classes.take(labels.codes[rows])), strict=True))


def class_order(classes: Sequence[Any]) -> list[int]:
    """The positions of `classes` in sorted order: by value if every one spells a number, else as text."""
    texts = [str(name) for name in classes]
    try:
        values = [name if isinstance(name, int) else float(text) for name, text in zip(classes, texts, strict=True)]
        numeric = all(isinstance(value, int) or math.isfinite(value) for value in values)
    except ValueError:
        numeric = False
    keys: list[Any] = list(zip(values, texts, strict=True)) if numeric else list(texts)
    return sorted(range(len(keys)), key=keys.__getitem__)


def sorted_classes(labels: Column) -> tuple[Index, Ints]:
    """The distinct labels in `class_order`, and each label's position among them."""
    classes, (codes,) = factorize(labels)
    order = np.array(class_order(to_list(classes.column)), np.int32)
    return Index(classes.take(order)), np.argsort(order).astype(np.int32)[codes]
