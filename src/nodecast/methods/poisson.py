"""Poisson learning (Calder, Cook, Thorpe and Slepčev 2020)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.early_stopping import first_tolerance, stop_early
from nodecast.base.footprint import Footprint
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.kernel import kernel
from nodecast.core.threads import over_range
from nodecast.laplacian.centring import centre
from nodecast.laplacian.solver import Solver


@dataclass(frozen=True)
class Poisson(Method):
    """Poisson learning: labels are sources and sinks, not fixed values, so a few of them still reach far.

    References
    ----------
    Calder, Cook, Thorpe and Slepčev (2020). Poisson learning: graph based semi-supervised learning at very low label
    rates.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Poisson()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "poisson"
    footprint = Footprint(node=100, cell=48, edge=20)

    def fit(self, task: Task) -> Fit:
        graph = task.graph
        counts = task.present[graph.component[task.nodes]]
        sources = np.zeros((graph.n_nodes, task.n_classes))
        balanced = np.eye(task.n_classes)[task.codes] - counts / counts.sum(axis=1, keepdims=True)
        sources[task.nodes] = balanced * graph.weight_range[1]
        solver = Solver(graph, np.flatnonzero(~task.contested[graph.component]))  # no source is there
        estimates = solver.estimates(first_tolerance(graph.n_nodes), sources=sources)
        potentials, _ = stop_early(task, ((centre(x, graph.component, graph.degree), error) for x, error in estimates))
        return Fit(_softmax(potentials, graph.component))


def _softmax(potentials: Floats, component: Ints) -> Floats:
    """Potentials have no unit, so each component's are measured by the mean lead of the best class over 0."""
    best = np.empty(len(potentials))
    over_range(
        lambda start, stop: _lower_rows(potentials[start:stop], best[start:stop]), len(best), potentials.shape[1]
    )
    unit = np.bincount(component, np.abs(best)) / np.bincount(component)
    potentials /= np.where(unit > 0, unit, 1)[component, None]
    over_range(lambda start, stop: np.exp(potentials[start:stop], out=potentials[start:stop]), len(best), 10)
    return potentials


@kernel(allocates=False)
def _lower_rows(rows: Floats, best: Floats) -> None:
    for node in range(len(rows)):
        best[node] = rows[node, 0]
        for code in range(rows.shape[1]):
            best[node] = max(best[node], rows[node, code])
        for code in range(rows.shape[1]):
            rows[node, code] -= best[node]
