"""A method from another package, which uses public names only."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import shortest_path

import nodecast as nc


@dataclass(frozen=True)
class Hops(nc.Method):
    """Each label votes with a weight that halves, or so, with every hop."""

    variants = ("decay=0.25",)

    decay: float = 0.5

    def closeness(self, graph):
        return self.decay ** shortest_path(graph.to_scipy(), unweighted=True)

    def fit(self, task):
        return nc.Fit(self.closeness(task.graph)[:, task.nodes] @ np.eye(task.n_classes)[task.codes])

    def online(self, revealed):
        return Votes(self, revealed)


class Votes(nc.Online):
    def __init__(self, method, revealed):
        super().__init__(method, revealed)
        self.closeness, self.labels = method.closeness(revealed.graph), {}

    def scores(self, node):
        return np.bincount([*self.labels.values()], self.closeness[node, [*self.labels]], self.revealed.n_codes)

    def learn(self, node, code):
        self.labels[node] = code

    def forget(self, node, code):
        del self.labels[node]
