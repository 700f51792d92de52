"""The learner inside a store. With `auto` it gives one answer, whether it is asked for a node or for all."""

from __future__ import annotations

from copy import copy
from typing import Any

from nodecast.api.learner import Learner
from nodecast.api.result import Result, no_evidence
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.types import ColumnLike, Label, Node
from nodecast.graph.columns import key
from nodecast.graph.graph import Graph
from nodecast.live.contents import Pairs, labels_of
from nodecast.methods.auto.online.learner import AutoLearner
from nodecast.methods.auto.online.schedule import is_quick
from nodecast.methods.auto.online.trials import OURS

_BULK, _SHARE = 100, 8  # many labels are so many, or one in so many of those so far


class StoreLearner(Learner):
    def __init__(self, graph: Graph, method: Method, classes: ColumnLike | None, seed: int) -> None:
        super().__init__(graph, method, classes, seed)
        self.auto = self._online if isinstance(self._online, AutoLearner) else None
        self._given = 0
        self.answered: dict[Any, Any] = {}  # the keys of the nodes predicted since the last write, and of their labels

    def teach(self, pairs: Pairs, refit: bool = False) -> None:
        """Follow one write. It gets a fit of its own where that is quick, or if it brings many labels or a class."""
        self.answered, given = {}, [pair for pair in pairs if pair[1] is not None]
        classes, self._given = len(self._revealed.classes), self._given + len(given)
        refit |= len(given) >= min(_BULK, self._given / _SHARE)
        for node, label in pairs:
            if label is None:
                self.forget(node)
        if len(given) > 1 and (refit or self.auto is None):
            self.learn_many(labels_of(given))
        else:
            for pair in given:
                self.learn(*pair)
        if self.auto and (refit or len(self._revealed.classes) > classes or is_quick(self._revealed)):
            self.auto.expire()

    def set_mistakes(self, count: int) -> None:
        """The guard goes by the mistakes in the log, so that a reopened store answers as one left running."""
        if self.auto:
            self.auto.mistakes[OURS] = count

    def predict(self, node: Node) -> Label | None:
        label = super().predict(node)
        if self.auto and self.status(node) != "given":
            self.answered[key(node)] = key(label)
        return label

    def predict_all(self) -> Result:
        return self._result(self.graph, *self.answers(), [*self._lacking.values()])

    def answers(self) -> tuple[Task, Fit]:
        task = self._revealed.task()
        if not len(task.nodes):
            return task, no_evidence(task)
        return task, self.auto.answers(task) if self.auto else self._online.fit(task)

    def detached(self) -> Learner | None:
        """A copy that can suggest while this one learns on, if the method allows."""
        if self.auto is None:
            return None
        embedding, twin = self._embedding, copy(self)
        twin._embedding, twin._online = embedding, self.auto.detached()
        twin._revealed = twin._online.revealed
        return twin
