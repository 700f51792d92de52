"""What a graph carries beside its plain adjacency, on the positions of its nodes: relations and node features."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets
from nodecast.graph.adjacency import Adjacency

if TYPE_CHECKING:
    import pyarrow as pa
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
    """Node features as numbers, unscaled, a row per node. Each block may have no columns.

    The arrays may be read-only, and in either memory order. The points of a graph keep their own type of float.
    """

    numbers: Array  # float32, NaN for a gap: numbers, flags, dates, vectors, and summaries of edge features
    categories: Ints  # codes from 0, and -1 for a gap
    sparse: csr_array | None  # float32: counts, such as a bag of words
    present: Bools  # whether the node has any feature
    number_names: tuple[str, ...]  # the user's column behind each; the components of a vector share its name
    category_names: tuple[str, ...]
    levels: tuple[pa.Array, ...] = ()  # for each category, the text of each code

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the numbers, then of the categories, each once."""
        return tuple(dict.fromkeys(self.number_names + self.category_names))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of nodes, and of columns in all three blocks."""
        sparse = 0 if self.sparse is None else self.sparse.shape[1]
        return len(self.present), self.numbers.shape[1] + self.categories.shape[1] + sparse

    def __repr__(self) -> str:
        return f"<FeatureMatrix: {self.shape[1]:,} columns, on {self.present.sum():,} of {self.shape[0]:,} nodes>"


class Points(Protocol):
    """The points from which a graph of nearest neighbours was made."""

    @property
    def unevenness(self) -> float:
        """How many times wider one column is than many others."""

    @property
    def standardised(self) -> Adjacency | None:
        """Their graph if every column had the same spread; None if the edges were edited."""


@dataclass(frozen=True, eq=False)
class Attributes:
    """A graph's relations and features. A plain graph has neither."""

    relations: tuple[Relation, ...] = ()
    features: FeatureMatrix | None = None
    notes: tuple[str, ...] = ()  # columns that were left out, or that may give the labels away
    points: Points | None = None  # where the edges were made from the features, and there is nothing else

    def __bool__(self) -> bool:
        return bool(self.relations) or self.features is not None
