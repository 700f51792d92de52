"""Belief propagation from the labels alone, in rounds whose constants were fitted for the sake of the last."""

from collections.abc import Mapping

import numpy as np

from nodecast.methods.auto.evidence.neighbours import aggregate, compatibility, linked
from nodecast.methods.auto.evidence.shares import excess
from nodecast.methods.auto.runs import Runs, Terms

Constants = Mapping[str, Mapping[str, float]]

ROUNDS = ("first", "later", "later", "later")
_FLOORS = {"one hop": 0.07, "two hops": 0.002}  # under the logarithms
_LAST_FLOORS = {"one hop": 0.3, "two hops": 0.07, "four hops": 0.004}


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
        return terms | {"four hops": linked(runs, four, _LAST_FLOORS["four hops"])}

    def _update(self, terms: Terms, weights: Mapping[str, float]) -> None:
        runs = self._runs
        scores = runs.combined(terms, weights)
        runs.evaluated(lambda rows: runs.family.mean(scores(rows)), self._beliefs)

    def _aggregate(self, settings: Mapping[str, float], floors: Mapping[str, float]) -> Terms:
        runs, log_neighbours = self._runs, self._runs.structure.log_neighbours
        one = aggregate(
            runs, self._beliefs, settings.get("hubs", 0), settings.get("labels", 0), self._scratch, self._one
        )
        two = aggregate(runs, one, settings.get("far hubs", 0), settings["far labels"], self._scratch, self._two)
        power = np.float32(settings["neighbours"])
        return {
            "one hop": linked(runs, one, floors["one hop"]),
            "two hops": linked(runs, two, floors["two hops"]),
            "compatibility": compatibility(runs, one, lambda rows: np.exp(power * log_neighbours[rows])),
            "excess": excess(runs, self._beliefs),
        }
