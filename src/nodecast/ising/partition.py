"""The partition function, and the halving bound that rests on it."""

import math

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import induced
from nodecast.ising.clamp import clamp
from nodecast.ising.planning import schedule, too_wide
from nodecast.ising.variable_elimination import VariableElimination


class Partition:
    """Z is the sum of exp(-beta cut) over all labellings. It is planned once, for any number of betas."""

    def __init__(self, graph: Adjacency, n_classes: int) -> None:
        # The classes are alike, so one node of each component can be fixed. That of most edges saves most.
        by_edges = np.argsort(-np.diff(graph.indptr), kind="stable")
        code = np.full(graph.n_nodes, -1, np.int32)
        code[by_edges[np.unique(graph.component[by_edges], return_index=True)[1]]] = 0
        self._model = clamp(graph, code, n_classes)
        keep, _, self._plan = schedule(self._model.graph, n_classes)
        if not keep.all():
            advice = "The partition function of so wide a graph is out of reach."
            raise too_wide(induced(self._model.graph, ~keep), n_classes, advice)
        self._graph, self._n_classes = graph, n_classes

    def log(self, beta: float) -> float:
        """ln Z, for a beta of either sign."""
        constant = self._graph.n_components * math.log(self._n_classes)
        if beta == math.inf:
            return constant
        graph, _, external = self._model
        costs, fields = beta * graph.weights, beta * (external - external[:, :1])
        return constant + VariableElimination(graph, self._plan, fields, costs, costs).log_partition

    def bound(self, beta: float, cut: float) -> float:
        """log2(1 / P) of a labelling with this cut. A mistake at least halves the probability of what is left."""
        return (self.log(beta) + (beta * cut if cut else 0.0)) / math.log(2)

    def best_beta(self, cut: float) -> float:
        """The beta of the least bound, at which the expected cut is this one."""
        from scipy.optimize import brentq

        total = float(self._graph.weights.sum()) / 2
        if cut == 0 or cut >= total * (1 - 1 / self._n_classes) * (1 - 1e-9):
            return 0.0 if cut else math.inf
        heaviest = self._graph.weight_range[1]

        def slope(beta: float) -> float:
            """Of the bound, by central differences of fourth order."""
            step = 1e-3 * max(beta / 4, 1 / heaviest)
            near, far = (self.log(beta + k * step) - self.log(beta - k * step) for k in (1, 2))
            return cut + (8 * near - far) / (12 * step)

        low, high = 0.0, 1 / heaviest
        while slope(high) < 0:
            low, high = high, 4 * high
        return 0.0 if slope(low) >= 0 else float(brentq(slope, low, high, xtol=1e-12 * high))


def cut_weight(graph: Adjacency, code: Ints) -> float:
    source, target, weight = graph.edges()
    return float(weight[code[source] != code[target]].sum())
