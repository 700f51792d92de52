"""Progressive validation, the online protocol: predict a node, reveal its label, count the mistakes."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from nodecast.api.learner import Replayable
from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.core.types import ColumnLike, LabelsLike
from nodecast.graph.columns import as_column, key, to_list, to_numpy
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_labels, graph_and_labels


class Player(Protocol):
    """Any online learner."""

    def predict(self, node: Any, /) -> Any: ...
    def learn(self, node: Any, label: Any, /) -> object: ...


@dataclass(frozen=True, eq=False)
class Replay:
    """The record of a `replay`: arrays with an entry for each trial, in the order played.

    Attributes
    ----------
    order : ndarray
        The nodes.
    predictions : ndarray
        The predicted labels. None, where no label reached the node yet, is a mistake.
    wrong : ndarray of bool
        Which trials were mistakes.

    Examples
    --------
    >>> import nodecast as nc
    >>> truth = {"a": "x", "b": "x", "c": "y", "d": "y"}
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> nc.replay(nc.learner(graph, "nearest"), truth, order=list(truth)).curve.tolist()
    [1, 1, 2, 2]
    """

    order: Array
    predictions: Array
    wrong: Bools

    @property
    def trials(self) -> int:
        """The number of trials."""
        return len(self.wrong)

    @property
    def mistakes(self) -> int:
        """The number of mistakes."""
        return int(self.wrong.sum())

    @property
    def curve(self) -> Array:
        """The mistake curve: the number of mistakes so far, after each trial."""
        return np.cumsum(self.wrong)

    def __repr__(self) -> str:
        return f"<Replay: {self.mistakes:,} mistakes in {self.trials:,} trials>"


def replay(learner: Player, truth: LabelsLike, order: ColumnLike | None = None, seed: int = 0) -> Replay:
    """Count an online learner's mistakes: it predicts each node in turn, and then learns its true label.

    This is also called progressive validation, or prequential evaluation.

    Parameters
    ----------
    learner : Learner, Store or object
        Any object with ``predict(node)`` and ``learn(node, label)``. It keeps what it learns. A `Learner` that
        already has the label of a node to be played is refused.
    truth : mapping or pandas.Series
        The true label of each node.
    order : iterable of nodes, optional
        The nodes to play. By default all of `truth`, shuffled.
    seed : int, default 0
        The seed of the shuffle.

    Returns
    -------
    Replay
        Each trial's node and prediction, the mistakes, and their curve.

    Examples
    --------
    >>> import nodecast as nc
    >>> truth = {"a": "x", "b": "x", "c": "y", "d": "y"}
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> nc.replay(nc.learner(graph, "nearest"), truth, order=list(truth))
    <Replay: 2 mistakes in 4 trials>
    """
    graph = getattr(learner, "graph", None)
    truth = graph_and_labels(graph, truth)[1] if isinstance(graph, Graph) else as_labels(truth, graph)
    rows = _rows(truth, order, whole_number("seed", seed))
    nodes = truth.nodes.take(rows)
    if isinstance(learner, Replayable):
        return Replay(to_numpy(nodes), *learner.trials(truth, rows))
    predictions, wrong = [], []
    for node, label in zip(to_list(nodes), to_list(truth.classes.take(truth.codes[rows])), strict=True):
        predictions.append(learner.predict(node))
        wrong.append(key(predictions[-1]) != key(label))
        learner.learn(node, label)
    return Replay(to_numpy(nodes), to_numpy(predictions), np.array(wrong, bool))


def _rows(truth: Labels, order: Any, seed: int) -> Ints:
    if order is None:
        return np.random.default_rng(seed).permutation(len(truth)).astype(np.int32)
    order = as_column(order, "order")
    rows = truth.nodes.find(order)
    for trial in np.flatnonzero(rows < 0)[:1]:
        raise InputError(f"order names the node {to_list(order)[trial]!r}, which has no label in the truth.")
    return rows
