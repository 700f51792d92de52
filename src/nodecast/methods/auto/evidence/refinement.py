"""A round of collective classification: what the neighbours of each kind, and the features, make of the beliefs."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.features import as_term
from nodecast.methods.auto.evidence.neighbours import MOST_PAIRED
from nodecast.methods.auto.evidence.self_training import SelfTraining
from nodecast.methods.auto.evidence.shares import excess, lift, shares
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Term, Terms

_FLOOR = 0.1
_PENALTY = 10  # of the regression on the neighbours' beliefs, as in `ridge`


class Refinement:
    def __init__(self, runs: Runs, inputs: Inputs) -> None:
        self._runs, self._inputs = runs, inputs
        self._self_training = None if inputs.features is None else SelfTraining(runs, inputs)

    def terms(self, scores: Array) -> Terms:
        """From the scores of the round before, without their offset."""
        runs, inputs, mean = self._runs, self._inputs, self._runs.family.mean
        beliefs = runs.evaluated(lambda rows: mean(scores[rows] + runs.offset(rows)))
        surplus = excess(runs, beliefs)
        runs.evaluated(lambda rows: mean(scores[rows] + runs.offset(rows) - surplus(rows)), beliefs)
        residuals = runs.zeros()
        residuals[runs.nodes] = runs.given - runs.trains[:, :, None] * beliefs[runs.nodes]
        one, residuals = inputs.average(runs.clamp(beliefs)), inputs.average(residuals)
        terms = {
            "previous": scores.__getitem__,
            "shares": shares(runs),
            "excess": surplus,
            "one hop": lift(runs, one, _FLOOR),
            "two hops": lift(runs, inputs.average(one), _FLOOR),
            "far residuals": as_term(runs, inputs.average(residuals)),
            "residuals": as_term(runs, residuals),
        }
        paired = {"compatibility": one}
        for kind in inputs.kinds:
            near, shared = kind.average(beliefs), kind.average(kind.reverse.average(beliefs))
            terms[f"neighbours: {kind.name}"] = lift(runs, near, _FLOOR)
            paired[f"their compatibility: {kind.name}"] = near
            terms[f"shared neighbours: {kind.name}"] = lift(runs, shared, _FLOOR)
        if runs.n_classes <= MOST_PAIRED:
            terms |= {name: self._compatibility(near) for name, near in paired.items()}
        return terms | (self._self_training.terms(beliefs, one) if self._self_training else {})

    def _compatibility(self, near: Array) -> Term:
        """A ridge regression of the labels on their neighbours' beliefs, in each run."""
        runs, seen = self._runs, self._runs.trains.T[:, :, None].astype(np.float32)
        rows, count = near[runs.nodes].transpose(1, 0, 2), np.maximum(seen.sum(axis=1, keepdims=True), 1)
        centre = (rows * seen).sum(axis=1, keepdims=True) / count
        columns = ((rows - centre) * seen).transpose(0, 2, 1)
        gram = columns @ columns.transpose(0, 2, 1)
        gram = gram + (_PENALTY * np.einsum("rcc->r", gram)[:, None, None] / count + 1e-6) * np.eye(runs.shape[2])
        coefficients = np.linalg.solve(gram, columns @ runs.given.transpose(1, 0, 2)).astype(np.float32)
        values = runs.evaluated(lambda rows: (near[rows].transpose(1, 0, 2) @ coefficients).transpose(1, 0, 2))
        return as_term(runs, values, -(centre @ coefficients).ravel())
