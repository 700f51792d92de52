"""The nearest label."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.decision import nearest_scores
from nodecast.base.method import Method, Online, Stateless
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Floats
from nodecast.trees.shortest_paths import shortest_paths


@dataclass(frozen=True)
class Nearest(Method):
    """The label of the nearest labelled node, with an edge's length the inverse of its weight.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Nearest()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "nearest"

    def fit(self, task: Task) -> Fit:
        nearest = shortest_paths(task.graph, task.nodes, task.codes).tag
        return Fit((nearest[:, None] == np.arange(task.n_classes)).astype(np.float32))

    def online(self, revealed: Revealed) -> Online:
        return _Search(self, revealed)


class _Search(Stateless):
    """Keeps nothing: each trial searches outwards until it meets a label."""

    def scores(self, node: int) -> Floats:
        marks = nearest_scores(self.revealed, node)[self.revealed.classes]
        return self.revealed.by_code(np.arange(len(marks)) == marks.argmax())  # of equally near classes, the first
