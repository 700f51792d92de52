"""The rows of a list of edges as they were given, with their directions, types and features."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import Repeats, WeightError, assemble, from_edges
from nodecast.graph.columns import as_array, as_column, is_missing, missing, to_list
from nodecast.graph.index import Index, complete, factorize, in_order_of_rows

MOST_TYPES = 1000
_ROW_BYTES = 40  # at the peak of assembling, where few rows are repeats
_REPEATED = 0.01  # the share of rows that must repeat a pair for their counts to be kept


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Rows on the positions of the nodes, loops and repeats included."""

    source: Ints
    target: Ints
    weight: Floats | None = None  # negative only where `signed`
    type: Ints | None = None  # positions in `types`; None where there is one
    types: tuple[str, ...] = ("",)  # sorted
    directed: tuple[bool, ...] = (False,)  # for each type
    signed: bool = False
    features: Mapping[str, Floats] = field(default_factory=dict)  # NaN for a gap

    @classmethod
    def of(
        cls, source: Any, target: Any, weight: Any = None, nodes: Any = None, types: Any = None, directed: bool = False
    ) -> tuple[Index, EdgeList]:
        """From sequences with an entry for each row: the nodes in order of first appearance, and the rows."""
        source = complete(as_column(source, "source"), "source")
        target = complete(as_column(target, "target"), "target")
        weight = None if weight is None else as_weights(weight)
        names, codes = (("",), None) if types is None else _as_types(types)
        for name, column in (("target", target), ("weight", weight), ("types", codes)):
            if column is not None and len(column) != len(source):
                raise InputError(f"source has {len(source):,} entries but {name} has {len(column):,}.")
        listed = Index.of([] if nodes is None else nodes)
        index, (_, starts, ends) = factorize(listed.column, source, target)
        rows = cls(starts, ends, weight, codes if len(names) > 1 else None, names, (bool(directed),) * len(names))
        return in_order_of_rows(index, starts, ends, len(listed)), rows

    @classmethod
    def behind(cls, adjacency: Adjacency, info: Mapping[str, Any]) -> EdgeList:
        """Rows that give a plain graph, and that merge with further rows as its own would have."""
        source, target, weight = adjacency.edges()
        if info.get("symmetric"):
            source, target, weight = np.append(source, target), np.append(target, source), np.tile(weight, 2)
        return cls(source, target, weight if info.get("weighted", True) else None)

    @staticmethod
    def joined(parts: Sequence[EdgeList]) -> EdgeList:
        """Lists on the same nodes, one after another. Beside weights, a row without one weighs 1."""
        directed: dict[str, bool] = {}
        for part in parts:
            directed = dict(zip(part.types, part.directed, strict=True)) | directed
        types = _checked_types(sorted(directed))

        def column(values: Sequence[Array | None], default: float) -> Any:
            filled = (np.full(len(p), default) if v is None else v for p, v in zip(parts, values, strict=True))
            return None if all(value is None for value in values) else np.concatenate(list(filled))

        def codes(part: EdgeList) -> Ints:
            return np.array([types.index(name) for name in part.types], np.int32)[part.codes]

        names = dict.fromkeys(name for part in parts for name in part.features)
        return EdgeList(
            np.concatenate([part.source for part in parts]),
            np.concatenate([part.target for part in parts]),
            column([part.weight for part in parts], 1.0),
            np.concatenate(list(map(codes, parts))) if len(types) > 1 else None,
            types,
            tuple(directed[name] for name in types),
            any(part.signed for part in parts),
            {name: column([part.features.get(name) for part in parts], np.nan) for name in names},
        )

    def __len__(self) -> int:
        return len(self.source)

    @property
    def is_plain(self) -> bool:
        """Whether the rows have nothing but their ends and weights."""
        return self.types == ("",) and not (self.directed[0] or self.signed or self.features)

    @property
    def codes(self) -> Ints:
        """Each row's position in `types`."""
        return np.zeros(len(self), np.int32) if self.type is None else self.type

    def take(self, rows: Array) -> EdgeList:
        """Some of the rows, by position or by a mask."""
        columns = {name: getattr(self, name) for name in ("source", "target", "weight", "type")}
        taken: dict[str, Any] = {name: column[rows] for name, column in columns.items() if column is not None}
        return replace(self, **taken, features={name: column[rows] for name, column in self.features.items()})

    def renumbered(self, positions: Ints) -> EdgeList:
        """With node i at `positions[i]`, and without the rows of a node whose position is -1."""
        moved = replace(self, source=positions[self.source], target=positions[self.target])
        return moved if positions.min(initial=0) >= 0 else moved.take((moved.source >= 0) & (moved.target >= 0))

    def merged(self, nodes: Index, repeats: Repeats = None) -> tuple[Adjacency, dict[str, Any]]:
        """The one undirected graph of all rows but the negative ones, and what was dropped or merged."""
        check_memory(len(self) * _ROW_BYTES, f"Making a graph of {len(self):,} rows", BEYOND_ONE_MACHINE)
        weight, negative = self.unsigned()
        adjacency, info = assemble(len(nodes), self.source, self.target, weight, repeats, nodes.__getitem__)
        info["zero_weights"] -= negative.get("negative_weights", 0)
        return adjacency, info | negative | ({"repeats": repeats} if repeats else {})

    def unsigned(self) -> tuple[Floats | None, dict[str, int]]:
        """The weights with 0 for the negative ones of a signed list, and their count."""
        if not self.signed or self.weight is None:
            return self.weight, {}
        below = (self.weight < 0) & np.isfinite(self.weight)
        return np.where(below, 0, self.weight), {"negative_weights": int((below & (self.source != self.target)).sum())}

    def adds_to(self, info: Mapping[str, Any], count: int | None = None) -> bool:
        """Whether the rows, or `count` like them, tell more than their merged graph, which has this `info`, does."""
        summed = self.weight is not None and not info.get("symmetric") and info.get("repeats") != "max"
        return not self.is_plain or (summed and info.get("merged_rows", 0) > _REPEATED * (count or len(self)))


def without_light_edges(adjacency: Adjacency, min_weight: float) -> Adjacency:
    edges = adjacency.edges()
    return from_edges(adjacency.n_nodes, edges.take(edges.weight >= min_weight))


def _as_types(values: Any) -> tuple[tuple[str, ...], Ints]:
    column = as_column(values, "types")
    for row in np.flatnonzero(missing(column))[:1]:
        raise InputError(f"types has no name at position {row}: it is None, NaN or empty.")
    index, (codes,) = factorize(column)
    names = list(map(str, to_list(index.column)))
    types = _checked_types(sorted(set(names)))
    return types or ("",), np.array([types.index(name) for name in names], np.int32)[codes]


def _checked_types(names: list[str]) -> tuple[str, ...]:
    if len(names) > MOST_TYPES:
        raise InputError(
            f"The edges have {len(names):,} types, such as {names[0]!r} and {names[-1]!r}; the limit is "
            f"{MOST_TYPES:,}. For amounts or times, use --edge-feature."
        )
    return tuple(names)


def as_weights(values: Any) -> Floats:
    values = as_array(values) if hasattr(values, "detach") else values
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
