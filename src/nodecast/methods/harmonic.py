"""The harmonic solution, or label propagation (Zhu, Ghahramani and Lafferty 2003)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.early_stopping import first_tolerance, stop_early
from nodecast.base.footprint import Footprint
from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.diffusion.spmm import laplacian_product
from nodecast.laplacian.conjugate_gradients import largest
from nodecast.laplacian.local_push import enqueue, is_certain, read, relax
from nodecast.laplacian.solver import TOLERANCE, Solver

_TYPICAL_ERROR = 0.02  # the error that a typical node's stored values may have
_FIRST_TOLERANCE = 0.003  # the tolerance at which a solve first asks whether its node is certain
_SOLVE = 20  # about what a solve costs, in local visits of every edge


@dataclass(frozen=True)
class Harmonic(Method):
    """Label propagation: the class of the label that a random walk from the node is likeliest to reach first.

    References
    ----------
    Zhu, Ghahramani and Lafferty (2003). Semi-supervised learning using Gaussian fields and harmonic functions.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Harmonic()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "harmonic"
    footprint = Footprint(node=100, cell=48, edge=20)

    def fit(self, task: Task) -> Fit:
        component = task.graph.component
        known = np.flatnonzero((task.code >= 0) | ~task.contested[component])
        values = np.where(task.code[known, None] < 0, task.present[component[known]] > 0, _one_hot(task, known))
        estimates = Solver(task.graph, known).estimates(first_tolerance(task.graph.n_nodes), values=values)
        scores, error = stop_early(task, estimates)
        return Fit(scores, info={"error": float(error)})

    def online(self, revealed: Revealed) -> Online:
        return _Updated(self, revealed)


def _one_hot(task: Task, nodes: Array) -> Bools:
    return task.code[nodes, None] == np.arange(task.n_classes)


class _Updated(Online):
    """Keeps a solution, updates it by local push, and refines a node's row until its answer is certain.

    Where that would cost more than a solve, as with the first few labels, it solves from the solution that it has.
    """

    cell_bytes = 16 + Harmonic.footprint.cell

    def __init__(self, method: Method, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        graph, n = revealed.graph, revealed.graph.n_nodes
        self._values, self._residuals = np.zeros((n, 0)), np.zeros((n, 0))
        self._queue = np.empty(n + 1, np.int32), np.zeros(2, np.int64), np.zeros(n, bool)
        self._walk = np.full(n, -1.0), np.empty(n, np.int32)
        self._steps = np.full(n, np.inf)  # no fewer than a walk from each node expects before it meets a label
        self._level = 1.0  # no residual is larger, except at queued nodes
        self._error = 1.0  # no value errs by more
        self._changes_left = 0  # before walks are so much shorter that `_steps` is worth finding again
        self._budget = _SOLVE * len(graph.indices) + 10_000

    def scores(self, node: int) -> Floats:
        return self._read(node, TOLERANCE, lead=True)

    def probabilities(self, node: int) -> Floats:
        revealed = self.revealed
        row = self._read(node, first_tolerance(len(self._steps)), lead=False).clip(0)
        row *= revealed.present[revealed.graph.component[node], : len(row)] > 0
        return row / row.sum()

    def learn(self, node: int, code: int) -> None:
        self._changed(node)
        np.negative(self._values[node], out=self._residuals[node])
        self._residuals[node, code] += 1

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        if len(nodes) < self._changes_left:
            return super().learn_many(nodes, codes)
        self._error, self._changes_left = 1.0, 0

    def forget(self, node: int, code: int) -> None:
        self._changed(node)
        graph, values = self.revealed.graph, self._values
        row = slice(graph.indptr[node], graph.indptr[node + 1])
        self._residuals[node] = graph.weights[row] / graph.degree[node] @ (values[graph.indices[row]] - values[node])
        self._steps[graph.component == graph.component[node]] = np.inf  # walks no longer end here

    def _changed(self, node: int) -> None:
        self._widen()
        self._error, self._changes_left = 1.0, self._changes_left - 1
        enqueue(*self._queue, node)

    def _widen(self) -> None:
        if more := self.revealed.n_codes - self._values.shape[1]:
            self._values, self._residuals = (
                np.pad(columns, ((0, 0), (0, more))) for columns in (self._values, self._residuals)
            )

    def _read(self, node: int, tolerance: float, lead: bool) -> Floats:
        self._widen()
        row, graph = self._values[node].copy(), self.revealed.graph
        if self._error < 1 and is_certain(row, self._error, tolerance, lead):
            return row
        field = *graph.arrays, graph.degree, self.revealed.code, self._values, self._residuals
        if (
            self._changes_left > 0
            and _TYPICAL_ERROR / self._level**2 < 2 * self._budget  # about the edges that the push visits
            and relax(*field, *self._queue, self._level, self._budget)
            and read(*field, *self._walk, self._steps, self._level, self._budget, node, tolerance, lead, row)
        ):
            return row
        self._solve(node, tolerance, lead)
        return self._values[node].copy()

    def _solve(self, node: int, tolerance: float, lead: bool) -> None:
        """Solve until this node is certain. If asked again before a change, go all the way."""
        graph, task, classes = self.revealed.graph, self.revealed.task(), self.revealed.classes
        solver, first = Solver(graph, task.nodes), _FIRST_TOLERANCE if self._error == 1 else tolerance
        for x, error in solver.estimates(first, values=_one_hot(task, task.nodes), start=self._values[:, classes]):
            if is_certain(x[node], error, tolerance, lead):
                break
        self._values[:] = 0
        self._values[:, classes], self._error = x, error
        laplacian_product(*graph.arrays, np.zeros(graph.n_nodes), self._values, self._residuals)
        self._residuals /= -np.where(graph.degree > 0, graph.degree, 1)[:, None]
        self._residuals[task.nodes] = self._queue[1][:] = self._queue[2][:] = 0
        anchored = task.reached
        if self._changes_left <= 0 or np.isinf(self._steps[anchored]).any():
            steps = solver.solve(graph.degree * anchored, 0.01)
            self._steps = np.where(anchored, steps + 0.02 * steps.max(), np.inf)
            self._changes_left = len(task.nodes) // 2 + 2
        self._level = max(
            _TYPICAL_ERROR / max(float(np.median(self._steps[anchored])), 1), largest(self._residuals), 1e-14
        )
