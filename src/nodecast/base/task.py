"""What a method is given and what it returns, on integers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes

TIE = 1e-9


def count_labels(present: Ints, components: Ints, codes: Ints) -> None:
    """Add labels to a table like `Task.present`. NumPy is quick at this only on a flat array."""
    np.add.at(present.reshape(-1), components.astype(np.int64) * present.shape[1] + codes, np.int32(1))


@dataclass(frozen=True, eq=False)
class Task:
    """A graph and its known labels.

    Codes count the classes in sorted order. Some components may hold no label, and some classes no node.
    """

    graph: Adjacency
    nodes: Ints  # distinct, in the order given
    codes: Ints
    n_classes: int
    seed: int = 0
    attributes: Attributes = field(default_factory=Attributes)

    @cached_property
    def code(self) -> Ints:
        """Every node's code, or -1."""
        code = np.full(self.graph.n_nodes, -1, np.int32)
        code[self.nodes] = self.codes
        return code

    @cached_property
    def present(self) -> Ints:
        """How many labels of each class (column) each component (row) holds."""
        present = np.zeros((self.graph.n_components, self.n_classes), np.int32)
        count_labels(present, self.graph.component[self.nodes], self.codes)
        return present

    @cached_property
    def contested(self) -> Bools:
        """Whether each component holds labels of several classes. In the others there is nothing to decide."""
        return np.count_nonzero(self.present, axis=1) > 1


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's evidence, a row per node and a column per class. `decision` turns it into labels.

    The highest score among the classes of a node's component wins. A row of zeros means no evidence. The rows of
    labelled and unreachable nodes are not read.
    """

    scores: Array  # float32 or float64, C-contiguous
    probabilities: Array | None = None  # by default, the positive scores over their sum
    tie: float = TIE  # scores tie if they differ by less than this share of the largest in their row
    info: Mapping[str, Any] = field(default_factory=dict)  # `exact` (default true), `notes` for the summary, and more
    influence: Callable[[int, int], Floats] | None = None  # for a node and its code, the weight of each of `task.nodes`
