"""Make, select and join matrices of node features."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.errors import InputError
from nodecast.graph.attributes import Attributes, FeatureMatrix


def of_numbers(values: Any, names: Sequence[str] | None = None, present: Bools | None = None) -> FeatureMatrix:
    """An array or a CSR array as it is, without a copy. Columns without names are x0, x1 and so on."""
    n, no_categories = values.shape[0], np.zeros((values.shape[0], 0), np.int32)
    if hasattr(values, "tocsr"):
        return FeatureMatrix(np.zeros((n, 0), np.float32), no_categories, values, np.diff(values.indptr) > 0, (), ())
    names = [f"x{at}" for at in range(values.shape[1])] if names is None else names
    return FeatureMatrix(values, no_categories, None, np.ones(n, bool) if present is None else present, (*names,), ())


def take_rows(features: FeatureMatrix, rows: Array) -> FeatureMatrix:
    """These rows, where -1 gives a node without features."""
    if len(rows) == len(features.present) and np.array_equal(rows, np.arange(len(rows))):
        return features
    lacking = rows < 0

    def take(block: Array, gap: Any) -> Array:
        if not len(block):
            return np.full((len(rows), *block.shape[1:]), gap, block.dtype)
        taken = block[rows]
        taken[lacking] = gap
        return taken

    sparse = features.sparse
    if sparse is not None:
        indptr = np.append(sparse.indptr, sparse.indptr[-1:])  # an empty last row, which -1 reads
        sparse = type(sparse)((sparse.data, sparse.indices, indptr), (sparse.shape[0] + 1, sparse.shape[1]))[rows]
    numbers, categories = take(features.numbers, np.nan), take(features.categories, -1)
    present = take(features.present, False)
    return replace(features, numbers=numbers, categories=categories, sparse=sparse, present=present)


def padded(features: FeatureMatrix, n: int) -> FeatureMatrix:
    """With nodes that have no features after its own, up to `n`."""
    rows = np.arange(n)
    return take_rows(features, np.where(rows < len(features.present), rows, -1))


def with_isolated(attributes: Attributes, count: int) -> Attributes:
    """With `count` more nodes, which have neither edges nor features."""
    if not count:
        return attributes
    relations = tuple(replace(own, indptr=np.pad(own.indptr, (0, count), "edge")) for own in attributes.relations)
    features = attributes.features and padded(attributes.features, len(attributes.features.present) + count)
    return replace(attributes, relations=relations, features=features)


def without_columns(features: FeatureMatrix, names: Collection[str]) -> FeatureMatrix | None:
    """None if no column is left."""
    if not set(names) & set(features.columns):
        return features
    numbers = [at for at, name in enumerate(features.number_names) if name not in names]
    categories = [at for at, name in enumerate(features.category_names) if name not in names]
    kept = FeatureMatrix(
        features.numbers[:, numbers],
        features.categories[:, categories],
        features.sparse,
        features.present,
        tuple(features.number_names[at] for at in numbers),
        tuple(features.category_names[at] for at in categories),
        tuple(features.levels[at] for at in categories),
    )
    return replace(kept, present=has_any(kept)) if kept.shape[1] else None


def has_any(features: FeatureMatrix) -> Bools:
    """Whether each node has a value in some column."""
    present: Any = (features.categories >= 0).any(axis=1)
    if features.numbers.shape[1]:
        present |= ~np.isnan(np.fmax.reduce(features.numbers, axis=1))
    return present if features.sparse is None else present | (np.diff(features.sparse.indptr) > 0)


def side_by_side(*parts: FeatureMatrix | None) -> FeatureMatrix | None:
    """The columns of all `parts`, which are on the same nodes."""
    given = [part for part in parts if part is not None]
    if len(given) < 2:
        return given[0] if given else None
    sparse = [part.sparse for part in given if part.sparse is not None]
    if len(sparse) > 1:
        from scipy.sparse import hstack

        sparse = [hstack(sparse, "csr", np.float32)]
    return FeatureMatrix(
        np.concatenate([part.numbers for part in given], axis=1, dtype=np.float32),
        np.concatenate([part.categories for part in given], axis=1),
        sparse[0] if sparse else None,
        np.logical_or.reduce([part.present for part in given]),
        tuple(name for part in given for name in part.number_names),
        tuple(name for part in given for name in part.category_names),
        tuple(levels for part in given for levels in part.levels),
    )


def overlaid(parts: Sequence[tuple[FeatureMatrix, Ints]], n: int) -> FeatureMatrix:
    """Features of `n` nodes, from parts that each come with the node of each row. A node's last row holds."""
    first, rows, start = parts[0][0], np.full(n, -1), 0
    for part, nodes in parts:
        if (part.number_names, part.category_names, part.shape[1]) != (
            first.number_names,
            first.category_names,
            first.shape[1],
        ):
            odd = sorted({*part.columns} ^ {*first.columns})[:5] or "their number or kind"
            raise InputError(f"The new nodes need the same features as the others, but they differ in {odd}.")
        rows[nodes[part.present]] = start + np.flatnonzero(part.present)
        start += len(nodes)
    return take_rows(_stacked([part for part, _ in parts]) if len(parts) > 1 else first, rows)


def _stacked(parts: list[FeatureMatrix]) -> FeatureMatrix:
    levels = tuple(pc.unique(pa.concat_arrays(own)).sort() for own in zip(*(p.levels for p in parts), strict=True))
    categories = [part.categories.copy() for part in parts]
    for part, codes in zip(parts, categories, strict=True):
        for at, (own, joined) in enumerate(zip(part.levels, levels, strict=True)):
            codes[:, at] = np.append(pc.index_in(own, joined).to_numpy(), -1)[codes[:, at]]
    sparse = None
    if parts[0].sparse is not None:
        from scipy.sparse import vstack

        sparse = vstack([part.sparse for part in parts], "csr")
    numbers, present = (np.concatenate([getattr(part, name) for part in parts]) for name in ("numbers", "present"))
    return replace(
        parts[0], numbers=numbers, categories=np.concatenate(categories), sparse=sparse, present=present, levels=levels
    )
