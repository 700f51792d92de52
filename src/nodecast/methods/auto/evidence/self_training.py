"""Self-training: what a linear model of the features makes of the current beliefs, learned from every node."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.features import as_term
from nodecast.methods.auto.partitioned import Matrix
from nodecast.methods.auto.runs import Runs, Term

_PENALTY = 3.0  # as in `ridge`


class SelfTraining:
    def __init__(self, runs: Runs, matrix: Matrix) -> None:
        self._runs, self._matrix, rows = runs, matrix, matrix[runs.sample]
        self._centre = rows.mean(axis=0)
        rows -= self._centre
        gram = (rows.T @ rows).astype(float)
        gram += (_PENALTY * np.trace(gram) / len(rows) + 1e-6) * np.eye(len(gram))
        self._solver = np.linalg.inv(gram).astype(np.float32) @ rows.T

    def __call__(self, beliefs: Array) -> Term:
        coefficients = self._solver @ beliefs[self._runs.sample].reshape(self._solver.shape[1], -1)
        return as_term(self._runs, self._matrix @ coefficients, -self._centre @ coefficients)
