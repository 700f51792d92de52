"""Belief propagation from the labels alone, in rounds whose constants were fitted for the sake of the last."""

from collections.abc import Mapping

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.evidence.neighbours import aggregate, compatibility, linked
from nodecast.methods.auto.evidence.shares import excess
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Terms

Constants = Mapping[str, Mapping[str, float]]

ROUNDS = ("first", "later", "later", "later")
_USUAL_CLASSES, _USUAL_LABELS = 6, 20
_FLOORS = {"one hop": 0.4, "two hops": 0.012}  # under the logarithms, as parts of an even share
_LAST_FLOORS = {"one hop": 1.8, "two hops": 0.4}
_AGREED = 0.005  # a large graph has no rounds if at most this share of its nodes disagree with their neighbours,
_SETTLED = 0.03  # and no more once one changes at most this share of the decisions


class Propagation:
    """Runs the rounds when made. `terms` are those that do not change from round to round."""

    def __init__(self, runs: Runs, terms: Terms, constants: Constants, thorough: bool) -> None:
        self._runs, self._constants = runs, constants
        self._beliefs, self._scratch, self._one, self._two = (runs.empty() for _ in range(4))
        decisions = self._update(terms, constants["start"])
        if not thorough and (runs.structure.is_fragmented or self._dissent(decisions) <= _AGREED):
            return
        for name in ROUNDS:
            before, decisions = decisions, self._update(terms | self._aggregate(name, _FLOORS), constants[name])
            if not thorough and name != "first" and np.mean(before != decisions) <= _SETTLED:
                break

    def terms(self) -> Terms:
        """What the neighbours believe in the end."""
        return self._aggregate("last", _LAST_FLOORS)

    def _dissent(self, decisions: Array) -> float:
        """The share of the nodes that disagree with their neighbours."""
        return float(np.mean(decisions != self._runs.decisions(self._runs.average(self._beliefs, self._one))))

    def _update(self, terms: Terms, weights: Mapping[str, float]) -> Array:
        """Turn the terms into beliefs. Gives the decisions at a sample of the nodes."""
        runs = self._runs
        # How sharp beliefs should be depends on the number of classes, and on how many labels each has.
        traits = np.log([runs.n_classes / _USUAL_CLASSES, len(runs.nodes) / runs.n_classes / _USUAL_LABELS]).clip(-3, 3)
        sharpness = float(np.exp(traits @ [weights.get("classes", 0), weights.get("labels a class", 0)] / 4))
        scores = runs.combined(terms, {name: sharpness * weight for name, weight in weights.items()})
        return runs.decisions(runs.evaluated(lambda rows: runs.family.mean(scores(rows)), self._beliefs))

    def _aggregate(self, name: str, floors: Mapping[str, float]) -> Terms:
        runs, settings, surplus = self._runs, self._constants[name], excess(self._runs, self._beliefs[self._runs.probe])
        power, log_neighbours = np.float32(settings["neighbours"]), runs.structure.log_neighbours
        one = aggregate(runs, self._beliefs, settings.get("hubs", 0), 0, self._scratch, self._one)
        compatible = compatibility(runs, one, lambda rows: np.exp(power * log_neighbours[rows]))
        two = aggregate(runs, one, 0, settings.get("far labels", 0), self._scratch, self._two)
        return {
            "one hop": linked(runs, one, floors["one hop"] / runs.n_classes),
            "two hops": linked(runs, two, floors["two hops"] / runs.n_classes),
            "compatibility": compatible,
            "excess": surplus,
        }
