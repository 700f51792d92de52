"""What an evaluation compares: methods, users' own learners, and guessing."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from nodecast.api.learner import Learner
from nodecast.api.trials import Player
from nodecast.base import decision
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arguments import listed
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.evaluation.measures import Predictions
from nodecast.evaluation.truth import Truth
from nodecast.graph.attributes import Attributes
from nodecast.graph.columns import as_column, to_list
from nodecast.graph.graph import edgeless
from nodecast.laplacian.interpolation import minimiser
from nodecast.methods import resolve
from nodecast.methods.auto import Auto
from nodecast.methods.auto.numeric import regress

GUESSING = "guessing"
COVERAGE = 0.9  # of prediction intervals
PARTS = {
    "graph": "without the features",
    "features": "without the edges. Summaries of the edges' features count as features",
}


@dataclass(frozen=True, eq=False)
class Candidate(ABC):
    name: str

    @property
    @abstractmethod
    def description(self) -> str:
        """One sentence, for the report."""

    @abstractmethod
    def predict(self, truth: Truth, given: Array, tested: Array, seed: int) -> Predictions:
        """For the rows `tested` of the truth, from the rows `given`."""


@dataclass(frozen=True, eq=False)
class OfMethod(Candidate):
    method: Method
    alone: str | None = None  # in an ablation, the one of `PARTS` that the method is given

    @property
    def description(self) -> str:
        return _summary(type(self.method)) if self.alone is None else f"The same, {PARTS[self.alone]}."

    def ablations(self) -> "list[OfMethod]":
        return [OfMethod(f"{self.name}, {part} alone", self.method, part) for part in PARTS]

    def predict(self, truth: Truth, given: Array, tested: Array, seed: int) -> Predictions:
        task = replace(self._seen(truth), nodes=truth.task.nodes[given], codes=truth.task.codes[given], seed=seed)
        if truth.values is None:
            return self._classify(task, truth.task.nodes[tested], truth.positive)
        return self._regress(task, truth.values[given], truth.task.nodes[tested], truth.values[tested])

    def learner(self, truth: Truth, seed: int) -> Player:
        return Learner(truth.graph, self.method, None, seed)

    def _seen(self, truth: Truth) -> Task:
        task = truth.task
        if not self.method.uses_attributes:
            return replace(task, attributes=Attributes())
        if self.alone == "graph":
            return replace(task, attributes=replace(task.attributes, features=None))
        if self.alone == "features":
            return replace(
                task, graph=edgeless(truth.graph.index).adjacency, attributes=replace(task.attributes, relations=())
            )
        return task

    def _classify(self, task: Task, nodes: Ints, positive: int | None) -> Predictions:
        classes, codes = np.unique(task.codes, return_inverse=True)  # as for a user who has only these labels
        task = replace(task, codes=codes.astype(np.int32), n_classes=len(classes))
        fit = self.method.run(task)
        chosen = decision.decide(task, fit)
        rows, chosen = decision.probabilities(task, fit, chosen)[nodes], chosen[nodes]
        score = None if positive is None else rows[:, classes == positive].sum(axis=1)
        predicted = np.append(classes, np.int32(decision.UNREACHABLE))[chosen]
        return Predictions(predicted, predicted >= 0, rows[np.arange(len(nodes)), chosen], score, info=fit.info)

    def _regress(self, task: Task, given: Floats, nodes: Ints, true: Floats) -> Predictions:
        """`true` serves only to count the intervals that hold it."""
        if isinstance(self.method, Auto):
            found = regress(
                task.graph, task.attributes, task.nodes, given, COVERAGE, task.seed, first_kind=task.first_kind
            )
            covered = (found.low[nodes] <= true) & (true <= found.high[nodes])
            return replace(_with_mean(found.value[nodes], given), covered=covered, info=found.info)
        if self.method.name not in ("harmonic", "plaplace"):
            raise InputError(f"The method {self.method} predicts classes. For numbers, use auto, harmonic or plaplace.")
        p, lengths = getattr(self.method, "p", 2), getattr(self.method, "lengths", False)
        return _with_mean(minimiser(task.graph, task.nodes, given, p, lengths)[nodes], given)


@dataclass(frozen=True, eq=False)
class OfFactory(Candidate):
    """A function that makes an object with `predict` and `learn`, which sees the user's own ids and labels."""

    factory: Callable[..., Player]
    _latest: list[Player] = field(default_factory=list)

    @property
    def description(self) -> str:
        return _summary(self.factory) or "A learner of your own."

    def predict(self, truth: Truth, given: Array, tested: Array, seed: int) -> Predictions:
        learner, known = self.learner(truth, seed), truth.take(given)
        for node, label in zip(known, to_list(known.classes.take(known.codes)), strict=True):
            learner.learn(node, label)
        nodes = to_list(truth.graph.index.take(truth.task.nodes[tested]))
        labels = [learner.predict(node) for node in nodes]
        if truth.values is not None:
            return _with_mean(np.array(labels, float), truth.values[given])
        predicted = truth.labels.classes.find(as_column(labels, f"The predictions of {self.name}"))
        confidence, score = None, (predicted == truth.positive).astype(float)
        if hasattr(learner, "probabilities"):
            rows, positive = [learner.probabilities(node) for node in nodes], truth.classes[truth.positive or 0]
            confidence = np.array([row.get(label, 0) for row, label in zip(rows, labels, strict=True)], float)
            score = np.array([row.get(positive, 0) for row in rows], float)
        return Predictions(predicted, predicted >= 0, confidence, None if truth.positive is None else score)

    def learner(self, truth: Truth, seed: int) -> Player:
        parameters = inspect.signature(self.factory).parameters
        named = {"seed": seed} if "seed" in parameters else {}
        required = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
        count = sum(name not in named and parameters[name].kind < inspect.Parameter.KEYWORD_ONLY for name in required)
        learner = self.factory(*(truth.graph, seed)[:count], **named)
        if not _is_learner(learner):
            raise InputError(f"{self.name} must return an object with predict and learn, not {type(learner).__name__}.")
        if any(learner is earlier for earlier in self._latest):
            raise InputError(f"{self.name} returned a learner that has seen the labels. Make a new one at each call.")
        self._latest[:] = [learner]
        return learner


@dataclass(frozen=True, eq=False)
class Guessing(Candidate):
    """The best constant answer. It is chosen on the tested labels, since the given ones may be balanced on purpose."""

    name: str = GUESSING
    description: ClassVar[str] = "The same answer for every node: the commonest class, or the mean, of those tested."

    def predict(self, truth: Truth, given: Array, tested: Array, seed: int) -> Predictions:
        reached = np.ones(len(tested), bool)
        if truth.values is not None:
            return Predictions(np.full(len(tested), truth.values[tested].mean()), reached)
        commonest = np.bincount(truth.task.codes[tested]).argmax()
        score = None if truth.positive is None else np.zeros(len(tested))
        return Predictions(np.full(len(tested), commonest), reached, score=score)


def candidates(methods: Any) -> list[OfMethod | OfFactory]:
    """From one method or factory, several, or a mapping of names to them. A repeated method counts once."""
    pairs = methods.items() if isinstance(methods, Mapping) else [(None, each) for each in listed(methods)]
    found: dict[str, OfMethod | OfFactory] = {}
    for name, method in pairs:
        candidate = _candidate(method)
        name = candidate.name if name is None else str(name)
        if name == GUESSING or (name in found and isinstance(candidate, OfFactory)):
            raise InputError(f"The name {name!r} is taken. Pass methods as a mapping from names of your own to them.")
        found[name] = replace(candidate, name=name)
    if not found:
        raise InputError("Name at least one method to evaluate.")
    return list(found.values())


def _candidate(method: Any) -> OfMethod | OfFactory:
    if _is_learner(method) and not isinstance(method, type):
        raise InputError(
            "Each run needs a learner that has seen no label. Pass a function that makes one, such as "
            f"lambda graph: {type(method).__name__}(graph)."
        )
    if callable(method) and not (isinstance(method, type) and issubclass(method, Method)):
        return OfFactory(getattr(getattr(method, "func", method), "__name__", "learner").strip("<>"), method)
    method = resolve(method)
    return OfMethod(str(method), method)


def _is_learner(value: Any) -> bool:
    return hasattr(value, "predict") and hasattr(value, "learn")


def _summary(value: Any) -> str:
    return " ".join(((getattr(value, "func", value).__doc__) or "").strip().split("\n\n")[0].split())


def _with_mean(predicted: Floats, given: Floats) -> Predictions:
    """All methods are measured on the same nodes, so one without a prediction gets the mean of the given numbers."""
    lacking = np.isnan(predicted)
    return Predictions(np.where(lacking, given.mean(), predicted), ~lacking)
