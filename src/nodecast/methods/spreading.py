"""Label spreading (Zhou, Bousquet, Lal, Weston and Schölkopf 2004)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.errors import InputError
from nodecast.diffusion.spmm import product
from nodecast.laplacian.solver import Solver

LARGE = 50_000  # nodes, above which the first solve is coarse
_FINE = 1e-12, 1e-5  # a tolerance, and the share of the largest score down to which it leaves rows accurate
_COARSE = 1e-5, 1e-3
_UNDERFLOW = 1e-300


@dataclass(frozen=True)
class Spreading(Method):
    """Label spreading: labels diffuse, and alpha of them lasts through each step, so that near ones count most.

    Parameters
    ----------
    alpha : float, default 0.9
        The share of a node's score that comes from its neighbours, above 0 and below 1.

    References
    ----------
    Zhou, Bousquet, Lal, Weston and Schölkopf (2004). Learning with local and global consistency.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Spreading(alpha=0.5)).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "spreading"
    footprint = Footprint(node=100, cell=30, edge=20)
    variants = ("alpha=0.2",)

    alpha: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.alpha < 1:
            raise InputError(f"The option alpha of spreading must be above 0 and below 1, not {self.alpha!r}.")

    def fit(self, task: Task) -> Fit:
        """The rows of (I - alpha D^-1/2 W D^-1/2)^-1 Y, each up to a factor, as those of (D / alpha - W)^-1 D^1/2 Y.

        Scores decay with every hop, soon to below a solver's error. So the rows that lost their precision are solved
        again, at their own scale, from the rows around them, until all are accurate or they underflow.
        """
        graph, heaviest = task.graph, task.graph.weight_range[1]
        degree = graph.degree / heaviest
        graph = graph if heaviest == 1 else graph.reweighted(np.maximum(graph.weights / heaviest, _UNDERFLOW))
        scores, sources = np.zeros((2, graph.n_nodes, task.n_classes))
        sources[task.nodes, task.codes] = np.sqrt(degree[task.nodes])
        pending = task.reached & (degree > 0)
        tolerance, least = _COARSE if graph.n_nodes > LARGE else _FINE
        while pending.any() and (inflow := sources.max(where=pending[:, None], initial=0)) > _UNDERFLOW:
            solver = Solver(graph, np.flatnonzero(~pending), degree * (1 / self.alpha - 1))
            x = solver.solve(sources / inflow, tolerance)
            total = np.einsum("ij->i", x)
            accurate = pending if solver.exact else pending & (total >= least * total.max())
            x *= inflow * accurate[:, None]
            scores += x
            pending = pending & ~accurate
            if pending.any():
                sources += product(*graph.arrays, x)
                sources *= pending[:, None]
            tolerance, least = _FINE
        scores[scores < _UNDERFLOW] = 0  # the smallest floats stop shrinking, and would tie
        return Fit(scores)
