"""Linear models of the features that learn from the current beliefs at every node, and not from the labels alone."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.features import as_term
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.partitioned import Matrix
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Terms

_PENALTY = 3.0  # as in `ridge`
_LEAST_VARIANCE = 0.2  # of a node's residual, as a part of the mean one


class SelfTraining:
    def __init__(self, runs: Runs, inputs: Inputs) -> None:
        assert inputs.features is not None
        self._runs, self._inputs, self._own = runs, inputs, _Regression(inputs.features.dense, runs.sample)
        self._smoothed = _Regression(inputs.smoothed, runs.sample) if inputs.structure.n_entries else None

    def terms(self, beliefs: Array, around: Array) -> Terms:
        """`around` is the mean of each node's neighbours' beliefs."""
        runs = self._runs
        terms = {"self-trained": as_term(runs, self._own(beliefs))}
        if self._smoothed is not None:
            terms["self-trained smoothed"] = as_term(runs, self._smoothed(beliefs))
            terms |= self._explaining_away(around)
        return terms

    def _explaining_away(self, around: Array) -> Terms:
        """A node's features may tell of its neighbours' classes, as a count of complaints does.

        What they foretell and the beliefs do not yet explain is sent back to the neighbours, the more firmly the
        better such features usually foretell.
        """
        runs, average = self._runs, self._inputs.average
        foretold, usual = self._own(around), around[runs.sample].mean(axis=0)
        unexplained = runs.evaluated(lambda rows: foretold[rows] + usual - around[rows])
        squares = np.einsum("nrc,nrc->nr", unexplained, unexplained)
        variance = 1 + self._own(squares) / (squares[runs.sample].mean(axis=0) + np.float32(1e-12))
        unexplained /= np.maximum(variance, np.float32(_LEAST_VARIANCE))[..., None]
        return {"foretold": as_term(runs, average(foretold)), "unexplained": as_term(runs, average(unexplained))}


class _Regression:
    """Ridge regression on a matrix, from its rows at a sample of the nodes."""

    def __init__(self, matrix: Matrix, sample: Array) -> None:
        self._matrix, self._sample, rows = matrix, sample, matrix[sample]
        self._centre = rows.mean(axis=0)
        rows -= self._centre
        gram = (rows.T @ rows).astype(float)
        gram += (_PENALTY * np.trace(gram) / len(rows) + 1e-6) * np.eye(len(gram))
        self._solver = np.linalg.inv(gram).astype(np.float32) @ rows.T

    def __call__(self, values: Array) -> Array:
        """The fitted values at every node, less their mean."""
        coefficients = self._solver @ values[self._sample].reshape(len(self._sample), -1)
        fitted = self._matrix @ coefficients
        fitted -= self._centre @ coefficients
        return fitted.reshape(values.shape)
