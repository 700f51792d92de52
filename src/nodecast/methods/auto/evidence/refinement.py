"""A round of collective classification: what the neighbours of each kind, and the features, make of the beliefs."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.features import as_term
from nodecast.methods.auto.evidence.neighbours import MOST_PAIRED, per_run
from nodecast.methods.auto.evidence.self_training import EXPLAINING_AWAY, SelfTraining
from nodecast.methods.auto.evidence.shares import excess, lift, shares
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Term, Terms, stored

_FLOOR = 0.1
_PENALTY = 10  # of the regression on the neighbours' beliefs, as in `ridge`
_RESIDUALS = ("residuals", "far residuals")


class Refinement:
    def __init__(self, runs: Runs, inputs: Inputs) -> None:
        self._runs, self._inputs = runs, inputs
        self._self_training = None if inputs.features is None else SelfTraining(runs, inputs)
        explains_away = inputs.features is not None and inputs.structure.n_entries > 0
        self.optional = [_RESIDUALS, EXPLAINING_AWAY] if explains_away else [_RESIDUALS]
        """Groups of costly terms that are often of no use. One that is removed from here is no longer gathered."""

    def terms(self, scores: Array) -> Terms:
        """From the scores of the round before, without their offset."""
        runs, inputs, mean = self._runs, self._inputs, self._runs.family.mean
        terms: Terms = {"previous": stored(scores), "shares": shares(runs)}
        terms["excess"] = excess(runs, mean(scores[runs.probe] + runs.offset(runs.probe)))
        balanced = runs.combined(terms, {"previous": 1, "excess": -1})
        beliefs = runs.evaluated(lambda rows: mean(balanced(rows)))
        if _RESIDUALS in self.optional:
            terms |= self._residuals(beliefs)
        one = inputs.average(runs.clamp(beliefs))
        terms |= {"one hop": lift(runs, one, _FLOOR), "two hops": lift(runs, inputs.average(one), _FLOOR)}
        paired = {"compatibility": one}
        for kind in inputs.kinds:
            paired[f"their compatibility: {kind.name}"] = kind.average(beliefs)
        for kind in inputs.kinds:
            near, back = (paired[f"their compatibility: {side.name}"] for side in (kind, kind.reverse))
            terms[f"neighbours: {kind.name}"] = lift(runs, near, _FLOOR)
            terms[f"shared neighbours: {kind.name}"] = lift(runs, kind.average(back), _FLOOR)
        if runs.n_classes <= MOST_PAIRED:
            terms |= {name: self._compatibility(near) for name, near in paired.items()}
        if self._self_training is not None:
            terms |= self._self_training.terms(beliefs)
            del beliefs
            terms |= self._self_training.explaining_away(one) if EXPLAINING_AWAY in self.optional else {}
        return terms

    def _residuals(self, beliefs: Array) -> Terms:
        """The labels less what was believed of them, one and two edges away."""
        runs, average, residuals = self._runs, self._inputs.average, self._runs.zeros()
        residuals[runs.nodes] = runs.given - runs.trains[:, :, None] * beliefs[runs.nodes]
        means = (residuals := average(residuals)), average(residuals)
        return {name: as_term(runs, stored(values)) for name, values in zip(_RESIDUALS, means, strict=True)}

    def _compatibility(self, near: Array) -> Term:
        """A ridge regression of the labels on their neighbours' beliefs, in each run."""
        runs, seen = self._runs, self._runs.trains.T[:, :, None].astype(np.float32)
        rows, count = near[runs.nodes].transpose(1, 0, 2), np.maximum(seen.sum(axis=1, keepdims=True), 1)
        centre = (rows * seen).sum(axis=1, keepdims=True) / count
        columns = ((rows - centre) * seen).transpose(0, 2, 1)
        gram = columns @ columns.transpose(0, 2, 1)
        gram = gram + (_PENALTY * np.einsum("rcc->r", gram)[:, None, None] / count + 1e-6) * np.eye(runs.shape[2])
        coefficients = np.linalg.solve(gram, columns @ runs.given.transpose(1, 0, 2)).astype(np.float32)
        return as_term(runs, per_run(near, coefficients), -(centre @ coefficients)[:, 0])
