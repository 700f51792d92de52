"""Minimum cuts (Blum and Chawla 2001)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.laplacian.cuts import alpha_expansion
from nodecast.laplacian.flow import max_flow
from nodecast.trees.shortest_paths import shortest_paths

INEXACT = "With more than two classes the cut comes from alpha-expansion: it weighs at most twice the minimum."


@dataclass(frozen=True)
class Mincut(Method):
    """The labelling that cuts the least weight: exact for two classes, by alpha-expansion beyond.

    References
    ----------
    Blum and Chawla (2001). Learning from labeled and unlabeled data using graph mincuts.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Mincut()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "mincut"
    footprint = Footprint(edge=16)

    def fit(self, task: Task) -> Fit:
        graph, nodes = task.graph, task.nodes
        if np.count_nonzero(task.present, axis=1).max() <= 2:
            first = (task.present > 0).argmax(axis=1)[graph.component]
            is_first = task.codes == first[nodes]
            side = max_flow(graph, nodes[is_first], nodes[~is_first]).side[:, None]  # 0, a tie, where cuts disagree
            return Fit(np.where(first[:, None] == np.arange(task.n_classes), 1.0 + side, 1.0 - side))
        code = alpha_expansion(graph, nodes, shortest_paths(graph, nodes, task.codes).tag)
        scores = (code[:, None] == np.arange(task.n_classes)).astype(np.float32)
        return Fit(scores, info={"exact": False, "notes": [INEXACT]})
