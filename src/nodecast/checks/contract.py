"""The checks. Each takes a method, and raises AssertionError where it breaks the promise in the check's docstring."""

import os
import pickle
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, NamedTuple
from unittest import mock

from numpy.testing import assert_allclose, assert_array_equal

from nodecast.api.batch import predict
from nodecast.api.bounds import mistake_bound
from nodecast.api.learner import Learner, learner
from nodecast.api.result import Result
from nodecast.api.trials import replay
from nodecast.base.method import Method
from nodecast.checks.graphs import awkward, some_labels
from nodecast.core.errors import InputError
from nodecast.graph.graph import Graph

Check = Callable[[Method], None]
CHECKS: list[Check] = []


class Case(NamedTuple):
    graph: Graph
    labels: Mapping[int, str]
    seed: int = 0
    expected: list[str | None] | None = None

    def batch(self, method: Method) -> Result:
        return predict(self.graph, self.labels, method, self.seed)

    def taught(self, method: Method, labels: Mapping[int, str] | None = None) -> Learner:
        """A learner that was given the labels one by one."""
        model = learner(self.graph, method, seed=self.seed)
        for node, label in (self.labels if labels is None else labels).items():
            model.learn(node, label)
        return model

    def __str__(self) -> str:
        edges = ", ".join(str(column.tolist()) for column in self.graph.edges())
        graph = f"Graph.from_edges({edges}, range({self.graph.n_nodes}))"
        return f"graph = {graph}\nlabels = {self.labels}\nseed = {self.seed}"


def _random(count: int, all_labelled: bool = False) -> Callable[[], Iterable[Case]]:
    def case(seed: int) -> Case:
        graph, classes = awkward(seed), "ab" if seed % 2 else "abcd"
        return Case(graph, some_labels(graph, seed, classes, graph.n_nodes if all_labelled else None), seed)

    return lambda: map(case, range(count))


def _degenerate() -> Iterable[Case]:
    def graph(n: int, source: Iterable[int] = (), target: Iterable[int] = ()) -> Graph:
        return Graph.from_edges(list(source), list(target), nodes=range(n))

    yield Case(graph(4, [0, 2], [1, 3]), {0: "a"}, expected=["a", "a", None, None])
    yield Case(graph(3, [0, 1], [1, 2]), {}, expected=[None, None, None])
    yield Case(graph(3, [0, 1], [1, 2]), {0: "a", 1: "b", 2: "a"}, expected=["a", "b", "a"])
    yield Case(graph(1), {0: "a"}, expected=["a"])
    yield Case(graph(3), {0: "a", 2: "b"}, expected=["a", None, "b"])
    yield Case(graph(4, [0, 0, 0], [1, 2, 3]), {0: "a", 1: "b", 2: "b", 3: "b"}, expected=["a", "b", "b", "b"])
    yield Case(graph(2, [0], [1]), {0: "a", 9: "b"}, expected=["a", "a", "b"])


def _check(cases: Callable[[], Iterable[Case]]) -> Callable[[Callable[[Method, Case], None]], Check]:
    def register(promise: Callable[[Method, Case], None]) -> Check:
        @wraps(promise)
        def check(method: Method) -> None:
            for case in cases():
                try:
                    promise(method, case)
                except Exception as error:
                    raise AssertionError(f"{method} fails the check: {promise.__doc__}\n{error}\n{case}") from error

        CHECKS.append(check)
        return check

    return register


def _online(model: Learner) -> list[Any]:
    return [model.predict(node) for node in model.graph.nodes]


def _same(actual: Any, expected: Any) -> None:
    if list(actual) != list(expected):
        raise AssertionError(f"It gave {list(actual)}, not {list(expected)}.")


def _same_learner(method: Method, actual: Learner, expected: Learner) -> None:
    _same(actual.classes, expected.classes)
    _same(actual.predict_all().labels, expected.predict_all().labels)
    if method.online_is_batch:
        _same(_online(actual), _online(expected))


@_check(_random(30))
def no_invented_label(method: Method, case: Case) -> None:
    """Given labels stay, and every other node gets a class of its own component, or none."""
    result, component = case.batch(method), case.graph.adjacency.component
    for node, online in enumerate(_online(case.taught(method))):
        allowed: set[str | None] = {
            label for other, label in case.labels.items() if component[other] == component[node]
        }
        _same([result.status[node]], ["given" if node in case.labels else "predicted" if allowed else "unreachable"])
        _same({result[node], online} - ({case.labels[node]} if node in case.labels else allowed or {None}), [])


@_check(_random(30))
def probabilities(method: Method, case: Case) -> None:
    """Probabilities sum to 1, and none exceeds that of the predicted label."""
    result = case.batch(method)
    assert_array_equal(result.probabilities >= 0, True)
    assert_allclose(result.probabilities.sum(axis=1), result.status != "unreachable", atol=1e-6)
    assert_allclose(result.confidence, result.probabilities.max(axis=1), atol=1e-5)
    assert_array_equal(result.confidence[result.status == "given"], 1)


@_check(_random(10))
def determinism(method: Method, case: Case) -> None:
    """The same seed gives the same result, with any number of threads. Draw random numbers from task.seed."""
    with mock.patch.dict(os.environ, NODECAST_THREADS="1"):
        alone = case.batch(method).probabilities
    with mock.patch.dict(os.environ, NODECAST_THREADS="3"):
        assert_array_equal(case.batch(method).probabilities, alone)


@_check(_random(30))
def scale_invariance(method: Method, case: Case) -> None:
    """Multiplying all weights by 1e-12 or 1e12 changes no label. If it is meant to, set scale_free = False."""
    if method.scale_free:
        expected = case.batch(method).labels
        for factor in (1e-12, 1e12):
            _same(predict(case.graph.to_scipy() * factor, case.labels, method, case.seed).labels, expected)


@_check(_random(30))
def online_equals_batch(method: Method, case: Case) -> None:
    """The online learner predicts what fit does. If it is not meant to, set online_is_batch = False."""
    expected, model = case.batch(method).labels, case.taught(method)
    _same(model.predict_all().labels, expected)
    if method.online_is_batch:
        _same(_online(model), expected)


@_check(_random(10))
def bulk_equals_single(method: Method, case: Case) -> None:
    """learn_many does what learn does for each label."""
    model = case.taught(method, {})
    model.learn_many(case.labels)
    _same_learner(method, model, case.taught(method))


@_check(_random(20))
def forgetting(method: Method, case: Case) -> None:
    """A forgotten or corrected label leaves no trace."""
    other = next(node for node in range(case.graph.n_nodes) if node not in case.labels)
    first, label = next(iter(case.labels.items()))
    model = case.taught(method, {other: label if case.seed % 3 else "A", first: "z"})  # a class that stays, or goes
    for node, label in case.labels.items():
        model.learn(node, label)
        model.predict(0)
    model.forget(other)
    _same_learner(method, model, case.taught(method))


@_check(_random(10, all_labelled=True))
def replay_equals_loop(method: Method, case: Case) -> None:
    """replay gives what a loop of predict and learn does, and predicting changes no later answer."""
    played = replay(case.taught(method, {}), case.labels, case.labels.keys())
    model, predictions = case.taught(method, {}), []
    for node, label in case.labels.items():
        _online(model)
        predictions.append(model.predict(node))
        model.learn(node, label)
    _same(played.predictions, predictions)
    _same(played.wrong, [guess != label for guess, label in zip(predictions, case.labels.values(), strict=True)])


@_check(_random(5, all_labelled=True))
def within_bound(method: Method, case: Case) -> None:
    """The online learner makes no more mistakes than its bound, if it has one."""
    try:
        bound = mistake_bound(case.graph, case.labels, method, case.seed)
    except InputError:
        return
    if (mistakes := replay(case.taught(method, {}), case.labels).mistakes) > bound:
        raise AssertionError(f"It made {mistakes} mistakes, and its bound is {bound:g}.")


@_check(_random(5))
def pickling(method: Method, case: Case) -> None:
    """A pickled learner carries on, if the method itself can be pickled."""
    try:
        pickle.dumps(method)
    except (pickle.PicklingError, AttributeError):  # a lambda, or a class made inside a function
        return
    *earlier, last = case.labels.items()
    model = case.taught(method, dict(earlier))
    copy = pickle.loads(pickle.dumps(model))
    model.learn(*last)
    copy.learn(*last)
    _same(_online(copy), _online(model))


@_check(_degenerate)
def degenerate_inputs(method: Method, case: Case) -> None:
    """It works with one class, one node, no edges, or no unlabelled node."""
    _same(case.batch(method).labels, case.expected)
    _same(case.taught(method).predict_all().labels, case.expected)
