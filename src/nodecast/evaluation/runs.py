"""Run several candidates on the same splits and orders."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from nodecast.api.learner import Learner
from nodecast.base.folds import fold_numbers
from nodecast.core.arrays import Array, Floats
from nodecast.core.progress import listening, progress
from nodecast.core.streams import stream
from nodecast.evaluation import measures, online, uncertainty
from nodecast.evaluation.candidates import Candidate, Guessing, OfFactory, OfMethod
from nodecast.evaluation.measures import Outcome, Predictions
from nodecast.evaluation.plan import Plan
from nodecast.evaluation.truth import Truth
from nodecast.graph.columns import as_column


class Setting(NamedTuple):
    name: str
    kind: str  # as a split's, or online
    share: float | None
    measure: str  # by which its methods are ranked


class Run(NamedTuple):
    """One against the rest, a repeat has a run for each class."""

    candidate: Candidate
    setting: Setting
    repeat: int
    outcome: Outcome
    replicates: Floats  # the setting's measure, jackknifed
    info: Any  # the method's own


class _Answer(NamedTuple):
    tested: Array
    predictions: Predictions
    more: Outcome  # what the predictions do not tell, such as the time


@dataclass
class Runner:
    truth: Truth
    plan: Plan
    unbounded: dict[str, str] = field(default_factory=dict)  # why a method has no mistake bound here

    def __post_init__(self) -> None:
        self._splits, self._orders = self.plan.splits(self.truth), self.plan.order_names()
        self._batch, self._online = self.plan.candidates(self.truth)
        self._blocks = fold_numbers(self.truth.strata, uncertainty.BLOCKS, np.random.default_rng(self.plan.seed))

    def runs(self) -> list[Run]:
        plan, done = self.plan, []
        problems = self.truth.task.n_classes if plan.one_vs_rest else 1
        each = len(self._splits) * (len(self._batch) + 1) + len(self._orders) * (len(self._online) + 1)
        with progress("Evaluating", plan.repeats * problems * each) as advance, listening(None):
            for repeat in range(plan.repeats):
                rows = np.random.default_rng([plan.seed, repeat]).permutation(len(self.truth.labels))
                for code in range(problems):
                    truth = self.truth.against_the_rest(code) if plan.one_vs_rest else self.truth
                    for candidate, setting, answer in self._answers(truth, rows, stream(plan.seed, repeat, code)):
                        done.append(Run(candidate, setting, repeat, *self._measured(truth, setting, answer)))
                        advance(1)
        return done

    def _answers(self, truth: Truth, rows: Array, seed: int) -> Iterator[tuple[Candidate, Setting, _Answer]]:
        for split in self._splits:
            setting, parts = Setting(split.name, split.kind, split.share, truth.measure), split.divide(rows)
            for candidate in (*self._batch, Guessing()):
                yield candidate, setting, _in_batch(candidate, truth, *parts, seed)
        rows = rows[: self.plan.trials]
        bounds = {each.name: self._bound(each, truth, seed) for each in self._online if self._orders}
        for order in self._orders:
            setting = Setting(f"{order} order", "online", None, "error")
            for each in self._online:
                yield each, setting, _online(each, truth, rows, order, seed, bounds[each.name])
            yield Guessing(), setting, _in_batch(Guessing(), replace(truth, positive=None), rows[:0], rows, seed)

    def _bound(self, candidate: OfMethod | OfFactory, truth: Truth, seed: int) -> float:
        if self.plan.bound is False or not isinstance(candidate, OfMethod) or candidate.name in self.unbounded:
            return np.nan
        bound = online.optional_bound(truth.graph, truth.labels, candidate.method, seed, self.plan.bound)
        if isinstance(bound, str):
            self.unbounded[candidate.name] = bound
            return np.nan
        return bound

    def _measured(self, truth: Truth, setting: Setting, answer: _Answer) -> tuple[Outcome, Floats, Any]:
        tested, predictions, more = answer
        outcome = measures.outcome(truth, tested, predictions)
        outcome = Outcome(outcome.measures | more.measures, outcome.arrays | more.arrays)
        measure = measures.on_subsets(truth, tested, predictions, setting.measure)
        return outcome, uncertainty.jackknife(measure, self._blocks[tested]), predictions.info


def _in_batch(candidate: Candidate, truth: Truth, given: Array, tested: Array, seed: int) -> _Answer:
    start = perf_counter()
    predictions = candidate.predict(truth, given, tested, seed)
    return _Answer(tested, predictions, Outcome({"given": len(given), "seconds": perf_counter() - start}))


def _online(candidate: OfMethod | OfFactory, truth: Truth, rows: Array, order: str, seed: int, bound: float) -> _Answer:
    """The time includes building the learner, and an adversary's questions."""
    start = perf_counter()
    learner = candidate.learner(truth, seed)
    played = online.play(learner, truth, rows, order, seed)
    more = {"given": 0, "bound": bound, "seconds": perf_counter() - start}
    tested = truth.labels.nodes.find(as_column(played.order, "order"))
    predicted = truth.labels.classes.find(as_column(played.predictions, f"The predictions of {candidate.name}"))
    predictions = Predictions(predicted, predicted >= 0, info=learner.info if isinstance(learner, Learner) else {})
    return _Answer(tested, predictions, Outcome(more, {"mistake_curve": online.mistake_curve(played)}))
