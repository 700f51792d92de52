"""Labels by node, held as columns."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, as_column, missing, select, to_list
from nodecast.graph.index import Index, complete, factorize


class ConflictError(InputError):
    """A node has two labels. Readers turn `rows`, counted from 0, into line numbers."""

    def __init__(self, message: str, rows: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.rows = rows


class Labels(Mapping[Any, Any]):
    """A read-only mapping from node to label, in the order given. `dict(labels)` is a copy that can be changed."""

    def __init__(self, nodes: Index, classes: Index, codes: Ints, info: Mapping[str, Any] | None = None) -> None:
        self.nodes = nodes
        self.classes = classes  # sorted
        self.codes = codes  # for each node, the position of its label in `classes`
        self.info = dict(info or {})  # how a reader understood its file
        self.unlabelled: Column = []  # the nodes that a file lists without a label

    @classmethod
    def of(cls, labels: Any, as_classes: bool = False) -> Labels:
        """From a mapping or a pandas Series. Entries that are None, NaN or empty are left out.

        With `as_classes`, nothing asks whether so many different labels are really classes.
        """
        if as_classes:
            own = copy(cls.of(labels))
            own.info = own.info | {"as_classes": True}
            return own
        if isinstance(labels, Labels):
            return labels
        if isinstance(labels, Mapping):
            return cls.from_columns(labels.keys(), labels.values())
        if hasattr(labels, "iloc") and labels.ndim == 1:
            own = cls.from_columns(labels.index, labels)
            own.info["column"] = labels.name
            return own
        raise InputError(
            f"Labels.of takes a mapping or a pandas Series, not {type(labels).__name__}. For a frame, use read_labels."
        )

    @classmethod
    def from_columns(cls, nodes: Any, labels: Any) -> Labels:
        """From two sequences of one length. A node may be repeated with the same label."""
        nodes, labels = as_column(nodes, "The labelled nodes"), as_column(labels, "The labels")
        if len(nodes) != len(labels):
            raise InputError(f"There are {len(nodes):,} nodes but {len(labels):,} labels.")
        given = ~missing(labels)
        index, (positions,) = factorize(complete(select(nodes, given), "The list of labelled nodes"))
        classes, codes = _sorted_classes(select(labels, given))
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


def _sorted_classes(labels: Column) -> tuple[Index, Ints]:
    classes, (codes,) = factorize(labels)
    order = np.array(class_order(to_list(classes.column)), np.int32)
    return Index(classes.take(order)), np.argsort(order).astype(np.int32)[codes]
