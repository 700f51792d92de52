"""`auto`'s stages for classes and numbers: the usual weights, and how far the held-out labels may move them."""

from collections.abc import Callable

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto import weighing
from nodecast.methods.auto.evidence.propagation import Constants
from nodecast.methods.auto.graph_stage import GraphStage
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.stages import Stages
from nodecast.methods.auto.terms import Rows, Terms
from nodecast.methods.auto.weighing import Weights

_FEWEST_LABELS = 200  # held out, for which the later stages pay on a small plain graph
_HARMONIC_ALONE = 1.6  # its usual weight as the only term, which sets only the confidence
_LEAST_IMPORTANCE = np.float32(0.1)  # any label can tell whether the features are of use
_IF_IDLE = 0.25  # of their usual weights


class Model(Stages):
    def __init__(self, inputs: Inputs, runs: Runs, constants: Constants, thorough: bool) -> None:
        super().__init__(inputs, runs, thorough)
        self.constants, self.graph = constants, GraphStage(inputs, runs, thorough)
        self.shift, self._has_left_graph, self._features_seem_idle = self.graph.shift, False, False

    def graph_terms(self) -> Callable[[], Terms]:
        gather, self.shift = self.graph.terms(self.constants), self.graph.shift
        return gather

    def weigh(self, stage: str, terms: Terms) -> Weights:
        runs, trust, importance = self.runs, self.shift.trust_in_walks, self.shift.importance
        usual = self.constants[stage if runs.is_classes else f"numeric {stage}"]
        if self._features_seem_idle:
            usual = {kind: weight * _IF_IDLE ** (kind in weighing.OF_FEATURES) for kind, weight in usual.items()}
        if not runs.is_classes:  # a number held out is further from the others than usual, but still tells of them
            trust, importance = 1, np.maximum(importance, self.shift.supported, dtype=np.float32)
        if stage == "graph":
            usual = {"harmonic": _HARMONIC_ALONE} if self.graph.interpolates else usual
            prior, importance = weighing.prior(stage, usual, [*terms]), trust * importance
        else:
            prior, importance = weighing.prior(stage, usual, [*terms], trust), np.maximum(importance, _LEAST_IMPORTANCE)
        weights = weighing.weigh(runs, terms, prior, importance)
        return weights._replace(shrinkage=weights.shrinkage * runs.representative)

    def goes_on(self, weights: Weights) -> bool:
        runs = self.runs
        is_worthwhile = runs.representative == 1 and len(runs.held) >= _FEWEST_LABELS and weights.shrinkage < 0.9
        is_worthwhile &= self.thorough and not self.graph.interpolates
        return bool(self.inputs.attributes) or not runs.is_classes or is_worthwhile

    def leave_graph(self, weights: Weights) -> None:
        del self.graph  # it holds several arrays over the nodes
        self._has_left_graph, inputs = True, self.inputs
        # Features that told of classes which follow the edges would follow the edges themselves.
        has_features = inputs.features is not None and inputs.structure.n_entries > 0
        self._features_seem_idle = has_features and weights.shrinkage < 0.5 and not inputs.features_follow_edges

    def conclude(self, scores: Array, rows: Rows, shrinkage: float) -> Array:
        means = super().conclude(scores, rows, shrinkage)
        return means if self._has_left_graph else self.graph.hedged(means, rows)
