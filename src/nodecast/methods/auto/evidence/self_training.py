"""Linear models of the features that learn from the current beliefs at every node, and not from the labels alone."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.core.threads import in_parallel
from nodecast.methods.auto.evidence.features import as_term, projection
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.ridge import DenseRidge
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Rows, Terms, stored

EXPLAINING_AWAY = ("foretold", "unexplained")

_PENALTY = 3.0  # as in `ridge`
_LEAST_VARIANCE = 0.2  # of a node's residual, as a part of the mean one


class SelfTraining:
    def __init__(self, runs: Runs, inputs: Inputs) -> None:
        assert inputs.features is not None
        self._runs, self._inputs = runs, inputs
        self._matrices = matrices = {"self-trained": inputs.features.dense}
        if inputs.structure.n_entries:
            matrices["self-trained smoothed"] = inputs.smoothed
        regressions = in_parallel(lambda matrix: DenseRidge(matrix[runs.sample], _PENALTY), matrices.values())
        self._regressions = dict(zip(matrices, regressions, strict=True))

    def terms(self, beliefs: Array) -> Terms:
        runs, sampled = self._runs, beliefs.take(self._runs.sample, axis=0)
        return {
            name: projection(runs, own, *self._regressions[name].fit(sampled)) for name, own in self._matrices.items()
        }

    def explaining_away(self, around: Array) -> Terms:
        """A node's features may tell of its neighbours' classes, as a count of complaints does.

        What they foretell and `around`, the mean of the neighbours' beliefs, does not yet explain is sent back to the
        neighbours, the more firmly the better such features usually foretell.
        """
        runs, own, sampled = self._runs, self._regressions["self-trained"], around.take(self._runs.sample, axis=0)
        dense, (coefficients, intercepts) = self._matrices["self-trained"], own.fit(sampled)
        linear, shift = dense.projected(coefficients), intercepts.reshape(runs.shape[1:])
        foretold = runs.evaluated(lambda rows: linear(rows).reshape(-1, *shift.shape))
        usual = runs.tiled(shift + sampled.mean(axis=0))
        squares = np.square(foretold[runs.sample] + usual(runs.sample) - sampled).sum(axis=2)
        coefficients, level = own.fit(squares / (squares.mean(axis=0) + np.float32(1e-12)))
        variance = dense.projected(coefficients)

        def unexplained(rows: Rows) -> Array:
            firmness = 1 / np.maximum(variance(rows) + (1 + level), np.float32(_LEAST_VARIANCE))
            return (foretold[rows] + usual(rows) - around[rows]) * firmness[..., None]

        first = as_term(runs, stored(self._inputs.average(foretold)), shift)
        second = as_term(runs, stored(self._inputs.average(runs.evaluated(unexplained, foretold))))
        return dict(zip(EXPLAINING_AWAY, (first, second), strict=True))
