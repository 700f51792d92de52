"""Node features on a common scale, whatever their units, and a compact dense form of them all."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.threads import over_range
from nodecast.graph.attributes import FeatureMatrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RANK = 128  # columns to which a wider block is reduced
_KNOTS = 65  # of the map from a column's values to normal quantiles
_SAMPLE = 20_000  # rows from which scales and principal axes are estimated
_FEWEST = 2  # nodes that make a level of a category


class ScaledFeatures:
    """`blocks` holds each kind of feature in full, and `dense` all of them in at most `RANK` columns each."""

    def __init__(self, features: FeatureMatrix) -> None:
        self.present, rng = features.present, np.random.default_rng(0)
        sample = np.flatnonzero(features.present)
        sample = sample[:: 1 + len(sample) // _SAMPLE]
        self.blocks: dict[str, Array | csr_array] = {}
        self.names: dict[str, list[str]] = {}
        if features.numbers.shape[1]:
            self.blocks["numbers"], columns = _normal_scores(features.numbers, sample, features.present)
            self.names["numbers"] = [features.number_names[column] for column in columns]
        if features.categories.shape[1]:
            self.blocks["categories"], columns = _indicators(features.categories)
            self.names["categories"] = [features.category_names[column] for column in columns]
        self.counts = None  # as given, in a unit that float32 can square
        if features.sparse is not None and features.sparse.data.any():
            self.counts = features.sparse / np.abs(features.sparse.data).max()
            self.blocks["counts"] = tf_idf(self.counts)
        self.blocks = {name: block for name, block in self.blocks.items() if block.shape[1]}
        parts = [self._compact(name, block, sample, rng) for name, block in self.blocks.items()]
        self.dense: Array = (
            parts[0] if len(parts) == 1 else np.hstack([np.empty((len(self.present), 0), np.float32), *parts])
        )

    def _compact(self, name: str, block: Array | csr_array, sample: Array, rng: np.random.Generator) -> Array:
        if block.shape[1] > RANK:
            dense = block @ _principal_axes(block[sample], rng)
        elif isinstance(block, np.ndarray):
            return block
        else:
            dense = block.toarray()
        dense -= dense[sample].mean(axis=0)
        dense[~self.present] = 0
        if name == "counts":  # they weigh as much as several columns of a table
            dense *= 3 / (np.sqrt(np.square(dense[sample]).sum(axis=1).mean()) + np.float32(1e-9))
        return dense


def tf_idf(counts: csr_array) -> csr_array:
    """Rare columns weigh more, and each row has length 1."""
    scaled = counts.astype(np.float32)
    frequency = np.bincount(scaled.indices, minlength=scaled.shape[1])
    scaled.data *= (np.log((1 + scaled.shape[0]) / (1 + frequency)) + 1).astype(np.float32)[scaled.indices]
    scaled.data /= np.repeat(np.sqrt(scaled.power(2).sum(axis=1)) + np.float32(1e-30), np.diff(scaled.indptr))
    return scaled


def _normal_scores(numbers: Array, sample: Array, present: Array) -> tuple[Array, Array]:
    """Each value's quantile in a normal distribution, then an indicator for each column with gaps; and their columns.

    Ties share their middle rank, so a column that seldom varies stays small.
    """
    from scipy.special import ndtri

    maps = []
    for column in np.sort(numbers[sample].T):
        column = column[np.isfinite(column)] if np.isfinite(column).any() else np.zeros(1)
        knots = np.unique(column[np.linspace(0, len(column) - 1, _KNOTS).astype(int)])
        ranks = (np.searchsorted(column, knots) + np.searchsorted(column, knots, "right")) / (2 * len(column))
        scores = ndtri(ranks.clip(0.002, 0.998))
        maps.append((knots, scores - np.interp(column, knots, scores).mean()))
    missing = np.isnan(numbers[sample]).mean(axis=0)
    gaps = np.flatnonzero((missing > 0) & (missing < 1))
    scaled = np.empty((len(numbers), len(maps) + len(gaps)), np.float32)

    def scale(start: int, stop: int) -> None:
        for first in range(start, stop, 4096):
            rows = slice(first, min(first + 4096, stop))
            for column, (values, (knots, scores)) in enumerate(zip(numbers[rows].T, maps, strict=True)):
                scaled[rows, column] = np.interp(values, knots, scores)
            scaled[rows, len(maps) :] = np.isnan(numbers[rows, gaps]) - missing[gaps]
            np.copyto(scaled[rows], 0, where=np.isnan(scaled[rows]) | ~present[rows, None])

    over_range(scale, len(numbers), len(maps))
    return scaled, np.concatenate([np.arange(len(maps)), gaps])


def _indicators(categories: Ints) -> tuple[csr_array, Array]:
    """A column for each level, a gap among them; and the category of each."""
    from scipy.sparse import csr_array

    levels = categories.max(axis=0, initial=0) + 2
    columns = (categories + 1 + np.cumsum(levels) - levels).ravel()
    starts = np.arange(len(categories) + 1) * categories.shape[1]
    matrix = csr_array((np.ones(len(columns), np.float32), columns, starts), (len(categories), levels.sum()))
    kept = np.flatnonzero(np.bincount(columns, minlength=levels.sum()) >= _FEWEST)
    return matrix[:, kept], np.repeat(np.arange(len(levels)), levels)[kept]


def _principal_axes(rows: Array | csr_array, rng: np.random.Generator) -> Array:
    """About the first `RANK` right singular vectors, by randomised subspace iteration (Halko et al. 2011)."""
    axes = rng.standard_normal((rows.shape[1], RANK), np.float32)
    for _ in range(3):
        axes = rows.T @ (rows @ axes)
        values, vectors = np.linalg.eigh(axes.T.astype(float) @ axes)
        kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
        axes = axes @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return axes
