"""What a graph carries beside its plain adjacency, on the positions of its nodes: relations and node features."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Relation:
    """The edges of one type, in compressed rows: sorted, without loops or repeats, with positive weights.

    Row i holds the targets of node i. An undirected relation is symmetric.
    """

    name: str  # the type; empty where the edges have none
    directed: bool
    indptr: Offsets
    indices: Ints
    weights: Floats
    counts: Array | None = None  # float32: how many rows each entry merges, where some merge several
    negative: bool = False  # the weights were negative, so these edges are not in the plain adjacency


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """Node features as numbers, unscaled, a row per node. Each block may have no columns."""

    numbers: Array  # float32, NaN for a gap: numbers, flags, dates, vectors, and summaries of edge features
    categories: Ints  # codes from 0, and -1 for a gap
    sparse: csr_array | None  # float32: counts, such as a bag of words
    present: Bools  # whether the node has any feature
    number_names: tuple[str, ...]  # the user's column behind each; the components of a vector share its name
    category_names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Attributes:
    """A graph's relations and features. A plain graph has neither."""

    relations: tuple[Relation, ...] = ()
    features: FeatureMatrix | None = None

    def __bool__(self) -> bool:
        return bool(self.relations) or self.features is not None
