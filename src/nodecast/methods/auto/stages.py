"""The stages of `auto`. Each gathers terms of evidence, and weighs them on the held-out labels.

1. `graph`: what the labels say along the plain graph. On most plain graphs, that is all.
2. `features`: that, beside models of the features and of who the neighbours are.
3. `refinement`, in rounds: what the neighbours of each kind, and the features, make of the beliefs so far.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from nodecast.core.arrays import Array
from nodecast.core.progress import progress
from nodecast.core.threads import in_parallel
from nodecast.methods.auto.evidence.boosting import boosted_trees
from nodecast.methods.auto.evidence.features import feature_models
from nodecast.methods.auto.evidence.links import link_models
from nodecast.methods.auto.evidence.refinement import Refinement
from nodecast.methods.auto.evidence.shares import lift, shares
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.rows import normalise
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Rows, Terms
from nodecast.methods.auto.weighing import Weights

MODELS = (boosted_trees, feature_models, link_models)  # the evidence of the stage `features`, the slowest first
_MOST_ROUNDS = 6
_GAIN = 0.004  # refinement goes on while each held-out label gains this much in log likelihood
_SIDE_BY_SIDE = 500_000  # nodes beyond which one model at a time keeps the cores busy, in less memory
_GRAPH_FLOOR = 0.02


class Stages(ABC):
    """A subclass gives the first stage's evidence, and says how far the held-out labels are trusted."""

    def __init__(self, inputs: Inputs, runs: Runs, thorough: bool) -> None:
        self.inputs, self.runs, self.thorough = inputs, runs, thorough

    @abstractmethod
    def graph_terms(self) -> Callable[[], Terms]:
        """Runs all but the last step of the first stage, and gives the function that takes it."""

    @abstractmethod
    def weigh(self, stage: str, terms: Terms) -> Weights: ...

    def goes_on(self, weights: Weights) -> bool:
        """Whether there are stages after `graph`."""
        return True

    def leave_graph(self, weights: Weights) -> None:  # noqa: B027
        """The first stage's answer has been taken, and others follow."""

    def conclude(self, scores: Array, rows: Rows, shrinkage: float) -> Array:
        """The expected targets of these nodes."""
        runs, means = self.runs, self.runs.family.mean(scores)
        if shrinkage:
            means *= np.float32(1 - shrinkage)
            means += normalise(runs.shares * (runs.offset(rows) == 0)) * np.float32(shrinkage)
        return means

    def run(self) -> tuple[Array, Array]:
        """The expected targets [node, class], and those of the held-out labels without them."""
        runs = self.runs
        with progress("Weighing evidence", 4) as advance:
            advance(1)
            gather = self.graph_terms()
            weights = self.weigh("graph", terms := gather())
            advance(1)
            if self.goes_on(weights):
                means = self._means(terms, weights)
                del gather, terms
                self.leave_graph(weights)
                terms = self._feature_terms(means)
                del means
                weights = self.weigh("features", terms).after(weights)
                advance(1)
                gather, weights = self._refine(terms, weights)
            nodes, left_out = runs.nodes[runs.held], np.repeat(weights.left_out[:, None], runs.shape[1], axis=1)
            held_out = self.conclude(left_out, nodes, weights.shrinkage)
            if not runs.trains[:, -1].all():  # the only run: its held-out labels rejoin it for the last step
                runs.train_on(np.ones_like(runs.trains))
                terms.clear()
                terms = gather()
            return self._means(terms, weights)[:, -1], held_out[np.arange(len(nodes)), runs.held_out_in[runs.held]]

    def _feature_terms(self, means: Array) -> Terms:
        jobs = dict(job for models in MODELS for job in models(self.runs, self.inputs))
        each = in_parallel if self.runs.shape[0] <= _SIDE_BY_SIDE else map
        terms = dict(zip(jobs, each(lambda job: job(), jobs.values()), strict=True))
        return terms | {"shares": shares(self.runs), "graph": lift(self.runs, means, _GRAPH_FLOOR)}

    def _refine(self, terms: Terms, weights: Weights) -> tuple[Callable[[], Terms], Weights]:
        """Each round's terms take the place of those in `terms`, which frees their memory. Gives the last round."""
        runs, refinement = self.runs, Refinement(self.runs, self.inputs)
        fewest, scores = 2 if self.thorough and self.inputs.attributes else 1, runs.empty()
        gather = partial(refinement.terms, scores)
        for done in range(1, 1 + _MOST_ROUNDS):
            runs.evaluated(runs.combined(terms, weights.weights, False), scores)
            terms.clear()
            terms |= gather()
            before, weights = weights, self.weigh("refinement", terms)
            for group in [] if self.thorough else [*refinement.optional]:
                others = {name: terms[name] for name in weights.weights if name not in group}
                if (without := self.weigh("refinement", others)).log_marginal > weights.log_marginal:
                    refinement.optional.remove(group)
                    weights = without
            weights = weights.after(before)
            if done >= fewest and weights.log_marginal - before.log_marginal < _GAIN * len(runs.held) + 2:
                break
        return gather, weights

    def _means(self, terms: Terms, weights: Weights) -> Array:
        scores = self.runs.combined(terms, weights.weights)
        return self.runs.evaluated(lambda rows: self.conclude(scores(rows), rows, weights.shrinkage))
