"""Belief propagation from the labels alone, in rounds whose constants were fitted for the sake of the last."""

from collections.abc import Mapping

import numpy as np

from nodecast.methods.auto.evidence.neighbours import aggregate, compatibility, linked
from nodecast.methods.auto.evidence.shares import excess
from nodecast.methods.auto.runs import Runs, Terms

Constants = Mapping[str, Mapping[str, float]]

ROUNDS = ("first", "later", "later", "later")
_USUAL_CLASSES, _USUAL_LABELS = 6, 20
_FLOORS = {"one hop": 0.4, "two hops": 0.012}  # under the logarithms, as parts of an even share
_LAST_FLOORS = {"one hop": 1.8, "two hops": 0.4, "four hops": 0.025}


class Propagation:
    """Runs the rounds when made. `terms` are those that do not change from round to round."""

    def __init__(self, runs: Runs, terms: Terms, constants: Constants) -> None:
        self._runs, self._constants = runs, constants
        self._beliefs, self._scratch, self._one, self._two = (runs.zeros() for _ in range(4))
        self._update(terms, constants["start"])
        for name in ROUNDS:
            self._update(terms | self._aggregate(constants[name], _FLOORS), constants[name])

    def terms(self) -> Terms:
        """What the neighbours believe in the end."""
        runs, last = self._runs, self._constants["last"]
        terms, four = self._aggregate(last, _LAST_FLOORS), runs.zeros()
        for source in (self._two, four):
            aggregate(runs, source, 0, last["far labels"], self._scratch, four)
        return terms | {"four hops": linked(runs, four, _LAST_FLOORS["four hops"] / runs.n_classes)}

    def _update(self, terms: Terms, weights: Mapping[str, float]) -> None:
        runs = self._runs
        # Beliefs are the sharper, the more classes there are and the more labels each has.
        traits = np.log([runs.n_classes / _USUAL_CLASSES, len(runs.nodes) / runs.n_classes / _USUAL_LABELS]).clip(-3, 3)
        sharpness = float(np.exp(traits @ [weights["classes"], weights["labels a class"]] / 4))
        scores = runs.combined(terms, {name: sharpness * weight for name, weight in weights.items()})
        runs.evaluated(lambda rows: runs.family.mean(scores(rows)), self._beliefs)

    def _aggregate(self, settings: Mapping[str, float], floors: Mapping[str, float]) -> Terms:
        runs, log_neighbours = self._runs, self._runs.structure.log_neighbours
        one = aggregate(runs, self._beliefs, settings.get("hubs", 0), 0, self._scratch, self._one)
        two = aggregate(runs, one, settings.get("far hubs", 0), settings["far labels"], self._scratch, self._two)
        power = np.float32(settings["neighbours"])
        return {
            "one hop": linked(runs, one, floors["one hop"] / runs.n_classes),
            "two hops": linked(runs, two, floors["two hops"] / runs.n_classes),
            "compatibility": compatibility(runs, one, lambda rows: np.exp(power * log_neighbours[rows])),
            "excess": excess(runs, self._beliefs),
        }
