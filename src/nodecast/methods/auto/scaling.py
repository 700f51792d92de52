"""Node features on a common scale, whatever their units, and a compact dense form of them all."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce
from operator import attrgetter, truediv
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints, frozen
from nodecast.core.kernel import kernel
from nodecast.core.simd import aligned_zeros
from nodecast.core.threads import over_range
from nodecast.graph.attributes import FeatureMatrix
from nodecast.methods.auto.partitioned import Partitioned, multiply, side_by_side

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RANK = 128  # columns to which a wider block is reduced
_PIECES = 64  # of the piecewise linear map from a column's values to normal quantiles; a power of two
_SAMPLE = 20_000  # rows from which scales and principal axes are estimated
_FEWEST = 2  # nodes that make a level of a category
_TILE = 128  # rows that are scaled a column at a time, and stay in the cache meanwhile


@dataclass(frozen=True, eq=False)
class ScaledFeatures:
    present: Bools
    blocks: dict[str, Partitioned[Any]]  # each kind of feature in full; all but the numbers are sparse
    names: dict[str, list[str]]  # the user's column behind each of a block's
    counts: Partitioned[csr_array] | None  # as given, in a unit that float32 can square
    dense: Partitioned[Array]  # all the blocks, in at most `RANK` columns each

    @classmethod
    def of(cls, features: Partitioned[FeatureMatrix]) -> ScaledFeatures | None:
        """None if nothing is left of them."""
        present, rng = features.per_node(attrgetter("present")), np.random.default_rng(0)
        if not len(sample := np.flatnonzero(present)):
            return None
        sample = sample[:: 1 + len(sample) // _SAMPLE]
        numbers, categories = features.first(attrgetter("number_names", "category_names"))
        blocks, names, counts = dict[str, Partitioned[Any]](), {}, None
        if numbers:
            blocks["numbers"], columns = _normal_scores(features, sample)
            names["numbers"] = [numbers[column] for column in columns]
        if categories:
            blocks["categories"], columns = _indicators(features.map(attrgetter("categories")))
            names["categories"] = [categories[column] for column in columns]
        if unit := max(features.gather(_largest_count)):
            counts = features.map(attrgetter("sparse")).map(truediv, unit)
            blocks["counts"] = tf_idf(counts)
        if not (blocks := {name: block for name, block in blocks.items() if block.width}):
            return None
        first, *others = (_compact(name, block, features, sample, rng) for name, block in blocks.items())
        dense = first.map(side_by_side, *others) if others else first
        return cls(present, blocks, names, counts, dense) if dense.width else None


def tf_idf(counts: Partitioned[csr_array]) -> Partitioned[csr_array]:
    """Rare columns weigh more, and each row has length 1."""
    frequency, rows = _frequency(counts), sum(counts.gather(_height))
    return counts.map(_unit_rows, (np.log((1 + rows) / (1 + frequency)) + 1).astype(np.float32))


def _frequency(matrix: Partitioned[csr_array]) -> Array:
    """The number of entries in each column."""
    return reduce(np.add, matrix.gather(_column_entries))


def _column_entries(matrix: csr_array) -> Array:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _height(matrix: csr_array) -> int:
    return matrix.shape[0]


def _unit_rows(counts: csr_array, weights: Array) -> csr_array:
    scaled = counts.astype(np.float32)
    scaled.data *= weights[scaled.indices]
    scaled.data /= np.repeat(np.sqrt(scaled.power(2).sum(axis=1)) + np.float32(1e-30), np.diff(scaled.indptr))
    return scaled


def _largest_count(features: FeatureMatrix) -> Any:
    return 0 if features.sparse is None else np.abs(features.sparse.data).max(initial=0)


def _compact(
    name: str, block: Partitioned[Any], features: Partitioned[FeatureMatrix], sample: Array, rng: np.random.Generator
) -> Partitioned[Array]:
    if name == "numbers" and block.width <= RANK:
        return block
    dense = block.map(_projected, _principal_axes(block[sample], rng) if block.width > RANK else None)
    rows = dense[sample]
    centre, scale = rows.mean(axis=0), np.float32(1)
    if name == "counts":  # they weigh as much as several columns of a table
        scale = 3 / (np.sqrt(np.square(rows - centre).sum(axis=1).mean()) + np.float32(1e-9))
    return dense.update(_standardise, features, centre, scale)


def _projected(block: Any, axes: Array | None) -> Array:
    return block.toarray() if axes is None else multiply(block, axes)


def _standardise(dense: Array, features: FeatureMatrix, centre: Array, scale: float) -> None:
    dense -= centre
    dense *= scale * features.present[:, None]


def _normal_scores(features: Partitioned[FeatureMatrix], sample: Array) -> tuple[Partitioned[Array], Array]:
    """Each value's quantile in a normal distribution, then an indicator for each column with gaps; and their columns.

    Ties share their middle rank, so a column that seldom varies stays small.
    """
    from scipy.special import ndtri

    columns = np.sort(np.ascontiguousarray(features.map(attrgetter("numbers"))[sample].T))
    maps = np.full((len(columns), 3, _PIECES + 1), np.inf)  # knots, scores and slopes
    for column, own in zip(columns, maps, strict=True):
        column = column[np.isfinite(column)] if np.isfinite(column).any() else np.zeros(1)
        knots = np.unique(column[np.linspace(0, len(column) - 1, _PIECES + 1).astype(int)])
        ranks = (np.searchsorted(column, knots) + np.searchsorted(column, knots, "right")) / (2 * len(column))
        scores = ndtri(ranks.clip(0.002, 0.998))
        slopes = np.append(np.diff(scores) / np.diff(knots.astype(float)), 0)
        own[:, : len(knots)] = knots, scores - np.interp(column, knots, scores).mean(), slopes
    missing = np.isnan(columns).mean(axis=1)
    gaps = np.flatnonzero((missing > 0) & (missing < 1))
    return features.map(_scores, maps, gaps, missing[gaps]), np.concatenate([np.arange(len(maps)), gaps])


def _scores(features: FeatureMatrix, maps: Floats, gaps: Array, missing: Floats) -> Array:
    numbers = features.numbers if features.numbers.dtype in (np.float32, np.float64) else features.numbers.astype(float)
    scaled = aligned_zeros(len(numbers), len(maps) + len(gaps), np.float32)
    given = frozen(numbers.view()), frozen(features.present.view()), frozen(maps), frozen(gaps), frozen(missing)
    over_range(partial(_score_rows, *given, scaled), *scaled.shape)
    return scaled


@kernel(allocates=False)
def _score_rows(
    numbers: Array, present: Bools, maps: Floats, gaps: Array, missing: Floats, out: Array, start: int, stop: int
) -> None:
    for first in range(start, stop, _TILE):
        rows = range(np.uint64(first), np.uint64(min(first + _TILE, stop)))
        for column in range(len(maps)):
            knots, scores, slopes = maps[column, 0], maps[column, 1], maps[column, 2]
            low, high = knots[0], min(knots[_PIECES], 1e300)
            for row in rows:
                value, piece, step = min(max(numbers[row, column], low), high), np.uint64(0), _PIECES // 2
                while step:  # a binary search without branches
                    piece += np.uint64(step) * np.uint64(knots[piece + np.uint64(step)] <= value)
                    step //= 2
                if present[row] and not np.isnan(numbers[row, column]):
                    out[row, column] = scores[piece] + slopes[piece] * (value - knots[piece])
        for gap in range(len(gaps)):
            for row in rows:
                out[row, len(maps) + gap] = present[row] * (np.isnan(numbers[row, gaps[gap]]) - missing[gap])


def _indicators(categories: Partitioned[Ints]) -> tuple[Partitioned[csr_array], Array]:
    """A column for each level, a gap among them; and the category of each."""
    levels = np.max([*categories.gather(partial(np.max, axis=0, initial=0))], axis=0) + 2
    matrix = categories.map(_one_hot, levels)
    kept = np.flatnonzero(_frequency(matrix) >= _FEWEST)
    return matrix.map(_columns, kept), np.repeat(np.arange(len(levels)), levels)[kept]


def _one_hot(categories: Ints, levels: Array) -> csr_array:
    from scipy.sparse import csr_array

    columns = (categories + 1 + np.cumsum(levels) - levels).ravel()
    starts = np.arange(len(categories) + 1) * categories.shape[1]
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(categories), levels.sum()))


def _columns(matrix: csr_array, kept: Array) -> csr_array:
    return matrix[:, kept]


def _principal_axes(rows: Array | csr_array, rng: np.random.Generator) -> Array:
    """About the first `RANK` right singular vectors, by randomised subspace iteration (Halko et al. 2011)."""
    axes = rng.standard_normal((rows.shape[1], RANK), np.float32)
    for _ in range(3):
        axes = rows.T @ (rows @ axes)
        values, vectors = np.linalg.eigh(axes.T.astype(float) @ axes)
        kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
        axes = axes @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return axes
