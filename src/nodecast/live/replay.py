"""A store's learner, which follows the log only when somebody predicts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nodecast.api.learner import Learner
from nodecast.graph.columns import key
from nodecast.graph.graph import Graph
from nodecast.live.contents import Contents, Pairs, labels_of


class Moment(NamedTuple):
    """A store at one time. It stays true while later writes come in, since `lessons` only grows."""

    graph: Graph
    lessons: list[Pairs]
    settled: int
    written: int

    @classmethod
    def of(cls, contents: Contents) -> "Moment":
        return cls(contents.growing.graph(), contents.lessons, contents.settled, len(contents.lessons))


class Follower:
    """Teaches a learner the labels that stood when the graph last changed, at once, and then each write in turn."""

    def __init__(self) -> None:
        self._taught = 0
        self._learner: Learner | None = None

    def learner(self, moment: Moment, start: Callable[[Graph], Learner]) -> Learner:
        self._learner = self.lend(moment, start)
        return self._learner

    def lend(self, moment: Moment, start: Callable[[Graph], Learner]) -> Learner:
        """The learner, to keep: the next one starts afresh. So does the next after an interruption here."""
        learner, self._learner = self._learner, None
        if learner is None or learner.graph is not moment.graph:
            del learner  # before its successor takes as much memory
            learner, self._taught = start(moment.graph), moment.settled
            _teach(learner, _standing(moment.lessons[: moment.settled]))
        for lesson in moment.lessons[self._taught : moment.written]:
            _teach(learner, lesson)
        self._taught = moment.written
        return learner


def _standing(lessons: list[Pairs]) -> Pairs:
    given: dict[Any, tuple[Any, Any]] = {}
    for lesson in lessons:
        for node, label in lesson:
            given.pop(key(node), None)
            if label is not None:
                given[key(node)] = node, label
    return list(given.values())


def _teach(learner: Learner, lesson: Pairs) -> None:
    given = [pair for pair in lesson if pair[1] is not None]
    for node, label in lesson:
        if label is None:
            learner.forget(node)
    if len(given) == 1:
        learner.learn(*given[0])
    elif given:
        learner.learn_many(labels_of(given))
