"""Choose the cheapest solver and preconditioner that reach the tolerance.

Small graphs and trees are eliminated exactly. Others try conjugate gradients with the diagonal unless paths are long,
then with an approximate factor, and last, where the weights defeat both, exact elimination.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats
from nodecast.core.errors import SolverError
from nodecast.laplacian.conjugate_gradients import Operator, cholesky_cg, jacobi_cg, largest
from nodecast.laplacian.elimination import CORE, Factor, approximate_factor, exact_factor
from nodecast.laplacian.substitution import substitute
from nodecast.laplacian.system import System

LONG_ITERATION = 50_000  # nodes, above which a factor costs so much that the diagonal gets more steps
_SINGLE_PRECISION = 50_000  # nodes, above which corrections are computed in float32
_LAST_RESORT = 3_000  # nodes that may be eliminated densely
_STEPS_A_HOP = 8  # about the fewest that the diagonal takes for each edge of depth
_ROUNDS = 4  # restarts from the true residual


class Update(NamedTuple):
    """The answer is `x` plus `unit` times the leading columns of `correction`, to within `error`."""

    correction: Array
    unit: float
    error: float


class Inverse:
    """A system, and its factor once it has needed one. `depth` is the most edges from any node to the ground."""

    def __init__(self, system: System, factored: bool = False, depth: int = 0) -> None:
        self.system = system
        n, lightest = len(system.ground), system.diagonal.min(initial=1)
        degree = len(system.indices) / max(n, 1)
        self._dtype = np.float32 if n > _SINGLE_PRECISION and lightest > 1e-12 else np.float64
        self._steps = int(np.clip(30 * degree, 100, 500)) if n > LONG_ITERATION else 150  # about a factor's cost
        factored |= n <= CORE or degree < 3 or lightest < 1e-100 or _STEPS_A_HOP * depth > min(self._steps, 300)
        self.factor = approximate_factor(system) if factored else None

    def updates(self, right: Floats, x: Floats, tolerance: float) -> Iterator[Update]:
        """Ever better answers within `tolerance`, ending with an exact one. `x` is a guess, and changes in place."""
        if not largest(right):
            x[:] = 0
            yield Update(x, 0.0, 0.0)
            return
        if self.factor is None:
            yield from refined_jacobi_cg(self.system, right, x, tolerance, self._steps, self._dtype)
            self.factor = approximate_factor(self.system)
        if not self.factor.exact:
            yield from _refined_cholesky_cg(self.system, self.factor, right, x, tolerance)
            self.factor = exact_factor(self.system, _LAST_RESORT) or self.factor
        if self.factor.exact:
            substitute(self.factor, right, x)
        if not (self.factor.exact and np.isfinite(x).all()):
            raise SolverError(
                f"The Laplacian solver did not reach a relative error of {tolerance:.0e}: the weights span too wide a "
                "range. Drop the edges that are many orders of magnitude lighter than their neighbours, or raise them."
            )
        yield Update(x, 0.0, 0.0)


def refined_jacobi_cg(
    operator: Operator, right: Floats, x: Floats, tolerance: float, steps: int, dtype: Any = np.float64
) -> Iterator[Update]:
    """Iterative refinement around `jacobi_cg`: the answers within `tolerance` from about `steps` products, if any."""
    for _ in range(_ROUNDS):
        size = largest(x)
        residual, last = right - operator.apply(x) if size else right, None
        unit = largest(residual) or 1.0
        for last in jacobi_cg(operator, residual / unit, dtype):
            if last.error * unit <= tolerance * abs(size - last.size * unit):
                yield Update(last.x, unit, last.error * unit)
            if last.steps > steps:
                break
        if last is None or not last.error < last.size:
            return
        x += np.float64(unit) * last.x[:, : x.shape[1]]
        if (steps := steps - last.steps) < 0:
            return


def _refined_cholesky_cg(
    system: System, factor: Factor, right: Floats, x: Floats, tolerance: float
) -> Iterator[Update]:
    """Iterative refinement around `cholesky_cg`. An answer counts once its true residual implies a small error."""
    solve, shown, rounds = partial(substitute, factor), np.empty_like(x), 0
    while True:
        size = largest(x)
        residual = right - system.apply(x) if size else right
        if size:
            solve(residual, shown)
            if (error := 2 * largest(shown)) <= tolerance * size:
                yield Update(x, 0.0, error)
                tolerance, rounds = error / size / 100, 0
        unit, rounds = largest(residual), rounds + 1
        if rounds > _ROUNDS or not 0 < unit < np.inf:
            return
        target = tolerance / 8**rounds  # a short step can be mere stagnation, so each round asks for more
        for last in cholesky_cg(system, residual / unit, solve):
            if last.steps > 200 or last.error * unit <= target * max(size, last.size * unit):
                break
        if not np.isfinite(last.x).all():
            return
        x += unit * last.x[:, : x.shape[1]]
