"""Label spreading (Zhou, Bousquet, Lal, Weston and Schölkopf 2004)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.errors import InputError
from nodecast.diffusion.reordering import CACHED
from nodecast.diffusion.spmm import product
from nodecast.laplacian.solver import Solver

_FINE = 1e-12, 1e-5  # a tolerance, and the share of the largest score down to which it leaves rows accurate
_COARSE = 1e-5, 1e-3
_UNDERFLOW = 1e-300


@dataclass(frozen=True)
class Spreading(Method):
    """Label spreading: labels diffuse, and `alpha` of them lasts through each step, so that near ones count most."""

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

        Scores fade with every hop, soon to below a solver's error. So the faint rows are solved again, at their own
        scale, from the rows around them, until all are clear or they underflow.
        """
        graph, heaviest = task.graph, task.graph.weight_range[1]
        degree = graph.degree / heaviest
        graph = graph if heaviest == 1 else graph.reweighted(np.maximum(graph.weights / heaviest, _UNDERFLOW))
        scores, sources = np.zeros((2, graph.n_nodes, task.n_classes))
        sources[task.nodes, task.codes] = np.sqrt(degree[task.nodes])
        faint = (task.present.sum(axis=1) > 0)[task.graph.component] & (degree > 0)
        tolerance, least = _COARSE if graph.n_nodes > CACHED else _FINE
        while faint.any() and (inflow := sources.max(where=faint[:, None], initial=0)) > _UNDERFLOW:
            solver = Solver(graph, np.flatnonzero(~faint), degree * (1 / self.alpha - 1))
            x = solver.solve(sources / inflow, tolerance)
            total = np.einsum("ij->i", x)
            clear = faint if solver.exact else faint & (total >= least * total.max())
            x *= inflow * clear[:, None]
            scores += x
            faint = faint & ~clear
            if faint.any():
                sources += product(*graph.arrays, x)
                sources *= faint[:, None]
            tolerance, least = _FINE
        scores[scores < _UNDERFLOW] = 0  # the smallest floats stop shrinking, and would tie
        return Fit(scores)
