"""A store's learner, which follows the log only when somebody predicts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nodecast.graph.columns import key
from nodecast.graph.graph import Graph
from nodecast.live.contents import Contents, Pairs
from nodecast.live.encoding import Tables
from nodecast.live.grown import GrownLearner
from nodecast.live.learner import StoreLearner
from nodecast.live.recent import RecentEdges
from nodecast.live.versions import Version


class Moment(NamedTuple):
    """A store at one time, as in `Contents`. It stays true while later writes come in, since the lists only grow."""

    base: Version
    latest: Version
    recent: list[Tables]
    grown: int  # how many of `recent` there were
    label_writes: list[Pairs]
    settled: int
    written: int  # how many of `label_writes` there were
    mistakes: int

    @classmethod
    def of(cls, now: Contents) -> "Moment":
        graphs = now.base, now.growing.latest, now.recent, len(now.recent)
        return cls(*graphs, now.label_writes, now.settled, len(now.label_writes), now.mistakes)

    def rebuilt(self) -> "Moment":
        """As if the learner were built on the latest graph."""
        return self._replace(base=self.latest, grown=0, settled=self.written, mistakes=0) if self.grown else self


class Follower:
    """Builds a learner on the base graph, with the labels that stood then, and teaches it each later write in turn."""

    def __init__(self) -> None:
        self._base: Version | None = None
        self._learner: StoreLearner | None = None
        self._grown: GrownLearner | None = None
        self._taught = 0

    def learner(self, moment: Moment, start: Callable[[Graph], StoreLearner]) -> StoreLearner:
        self._learner = learner = self.lend(moment, start)
        if not moment.grown:
            return learner
        grown, self._grown = self._grown, None
        if grown is None or grown.state != (moment.grown, moment.written):
            recent = RecentEdges(learner.graph) if grown is None else grown.recent
            recent.take(moment.recent[recent.batches : moment.grown])
            grown = GrownLearner(learner, recent, moment.latest, (moment.grown, moment.written))
        self._grown = grown
        return grown

    def lend(self, moment: Moment, start: Callable[[Graph], StoreLearner]) -> StoreLearner:
        """The learner, to keep: the next one starts afresh. So does the next after an interruption here."""
        learner, self._learner = self._learner, None
        if learner is None or self._base is not moment.base:
            del learner  # before its successor takes as much memory
            self._grown, self._base, self._taught = None, moment.base, moment.settled
            learner = start(moment.base.graph)
            learner.teach(_standing(moment.label_writes[: moment.settled]), refit=True)
        for pairs in moment.label_writes[self._taught : moment.written]:
            learner.teach(pairs)
        self._taught = moment.written
        learner.set_mistakes(moment.mistakes)
        return learner

    def contradicts(self, pairs: Pairs) -> bool:
        """Whether this is one label, and the learner has predicted another for its node since it was last taught."""
        if (learner := self._learner) is None or len(pairs) != 1 or pairs[0][1] is None:
            return False
        node, label = map(key, pairs[0])
        return learner.answered.get(node, label) != label


def _standing(label_writes: list[Pairs]) -> Pairs:
    given: dict[Any, tuple[Any, Any]] = {}
    for pairs in label_writes:
        for node, label in pairs:
            given.pop(key(node), None)
            if label is not None:
                given[key(node)] = node, label
    return list(given.values())
