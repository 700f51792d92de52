"""What a method is given and what it returns, on integers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nodecast.base.kinds import labelled_kind
from nodecast.base.reach import joined_components
from nodecast.core.arrays import Array, Bools, Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.graph.index import Index

TIE = 1e-9


def count_labels(present: Ints, components: Ints, codes: Ints) -> None:
    """Add labels to a table like `Task.present`. NumPy is quick at this only on a flat array."""
    np.add.at(present.reshape(-1), components.astype(np.int64) * present.shape[1] + codes, np.int32(1))


@dataclass(frozen=True, eq=False)
class Task:
    """A node classification problem on integers: what `Method.fit` is given.

    Nodes are numbered from 0 in the order of `Graph.nodes`, and classes from 0 in sorted order. Some components may
    hold no label, and some classes no node. Do not change the arrays.

    Attributes
    ----------
    graph : Adjacency
        The undirected weighted graph. ``graph.to_scipy()`` is its symmetric adjacency matrix. It also has ``n_nodes``,
        ``n_edges``, each node's weighted ``degree`` and ``component``, and the read-only compressed sparse rows
        ``indptr``, ``indices`` and ``weights``.
    nodes : ndarray of int32
        The labelled nodes, distinct and in the order given.
    codes : ndarray of int32
        The class of each of `nodes`.
    n_classes : int
        The number of classes.
    seed : int
        The seed for all of the method's random numbers.
    attributes : Attributes
        The graph's typed or directed ``relations`` and its node ``features``, if it has any.
    index : Index or None
        The nodes' ids: ``index[i]`` is that of node i.
    first_kind : ndarray of bool or None
        As `Graph.first_kind`.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> task = nc.predict(graph, {"d": "y", "a": "x"}, "nearest").task
    >>> task.nodes.tolist(), task.codes.tolist(), task.code.tolist()
    ([3, 0], [1, 0], [0, -1, -1, 1])
    >>> task.graph.to_scipy().shape
    (4, 4)
    """

    graph: Adjacency
    nodes: Ints
    codes: Ints
    n_classes: int
    seed: int = 0
    attributes: Attributes = field(default_factory=Attributes)
    index: Index | None = None
    first_kind: Bools | None = None

    @cached_property
    def code(self) -> Ints:
        """Every node's class code, or -1 where it is unlabelled."""
        code = np.full(self.graph.n_nodes, -1, np.int32)
        code[self.nodes] = self.codes
        return code

    @cached_property
    def component(self) -> Ints:
        """Each node's connected component. Nodes with features count as connected, and so do negative edges' ends."""
        return joined_components(self.graph, self.attributes)

    @cached_property
    def present(self) -> Ints:
        """How many labels of each class (column) each connected component (row) holds."""
        present = np.zeros((self.component.max(initial=-1) + 1, self.n_classes), np.int32)
        count_labels(present, self.component[self.nodes], self.codes)
        return present

    @cached_property
    def reached(self) -> Bools:
        """Whether each node's component holds a label."""
        return (self.present.sum(axis=1) > 0)[self.component]

    @cached_property
    def contested(self) -> Bools:
        """Whether each component holds labels of several classes. In the others there is nothing to decide."""
        return np.count_nonzero(self.present, axis=1) > 1

    @cached_property
    def labelled_kind(self) -> Bools | None:
        """Where there are two kinds of node and only one is labelled, whether each node is of that kind; else None."""
        return labelled_kind(self.graph, self.nodes, self.first_kind)

    def without(self, held_out: Array) -> "Task":
        """The same task without the labels `nodes[held_out]`, for cross-validation."""
        return replace(self, nodes=np.delete(self.nodes, held_out), codes=np.delete(self.codes, held_out))


class HeldOut(NamedTuple):
    """What a method predicted for some of the labels without them."""

    rows: Array  # positions in `Task.nodes`
    probabilities: Array  # a row for each, and a column per class
    weights: Array  # how common nodes like each are among the unlabelled ones, over how common among the labels
    is_comparable: bool  # whether, so weighted, they stand for the unlabelled nodes


@dataclass(frozen=True, eq=False)
class Fit:
    """A score for each node and class: what `Method.fit` returns.

    Of the classes that are labelled in a node's component, the one with the highest score wins. A row of zeros means no
    evidence, and the nearest label decides. The rows of labelled and of unreachable nodes are not read. A wrong shape,
    or a score that is read and is not finite, raises `InputError`.

    Parameters
    ----------
    scores : ndarray of shape (n_nodes, n_classes)
        Higher means likelier.
    probabilities : ndarray of shape (n_nodes, n_classes), optional
        Rows that sum to 1. By default, the positive scores over their sum.
    tie : float, default 1e-9
        Scores tie if they differ by less than this share of the largest in their row. The first class then wins.
    info : mapping, optional
        Goes into `Result.info`. Set ``exact`` to False for an approximation, and say why in ``notes``, a list of
        sentences.
    held_out : HeldOut, optional
        The method's own cross-validation, from which `Result` takes the figures that need one.

    Examples
    --------
    >>> import nodecast as nc
    >>> import numpy as np
    >>> nc.Fit(np.array([[0.9, 0.1], [0.2, 0.8]]), info={"steps": 3}).scores.shape
    (2, 2)
    """

    scores: Array
    probabilities: Array | None = None
    tie: float = TIE
    info: Mapping[str, Any] = field(default_factory=dict)
    held_out: HeldOut | None = None
