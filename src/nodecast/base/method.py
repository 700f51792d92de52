"""The two protocols that a method implements: `Method` for batches, `Online` for labels as they arrive."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.options import check_options, spell_options
from nodecast.base.revealed import Revealed
from nodecast.base.task import TIE, Fit, Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.errors import InputError


@dataclass(frozen=True)
class Method(ABC):
    """A frozen dataclass of options, whose annotations parse and check them. Its docstring is its help."""

    name: ClassVar[str]
    variants: ClassVar[tuple[str, ...]] = ()  # typical settings, as text: shown in help, and held to the contract
    online_is_batch: ClassVar[bool] = True  # whether the learner predicts exactly what `fit` does
    footprint: ClassVar[Footprint] = Footprint()

    def __post_init__(self) -> None:
        check_options(self)

    def __str__(self) -> str:
        """The text that names this method with these options, such as `wta:trees=7`."""
        options = spell_options(self)
        return f"{self.name}:{options}" if options else self.name

    @property
    def scale_free(self) -> bool:
        """Whether multiplying all weights changes nothing. It does only where an option has a unit."""
        return True

    @abstractmethod
    def fit(self, task: Task) -> Fit:
        """The evidence for every node, given at least one label."""

    def run(self, task: Task) -> Fit:
        """`fit`, or a refusal if there is too little memory for it."""
        self.footprint.check(str(self), task)
        return self.fit(task)

    def online(self, revealed: Revealed) -> Online:
        """A learner that starts with no labels. By default it refits when asked after a change."""
        return Refit(self, revealed)

    def bound(self, truth: Task) -> float:
        """Mistakes that the learner exceeds in no order, where `truth` labels every node."""
        raise InputError(f"The method {self} has no mistake bound.")


class Online(ABC):
    """A method's state between trials.

    `revealed` changes first, and then the learner is told. Its codes count the classes in order of arrival, so a
    learner treats all codes alike and leaves ties to the caller.
    """

    tie = TIE
    cell_bytes = 0  # that it keeps for each node and class

    def __init__(self, method: Method, revealed: Revealed) -> None:
        self.method = method
        self.revealed = revealed
        self.info: dict[str, Any] = {}  # as `Fit.info`, for the predictions so far

    @abstractmethod
    def scores(self, node: int) -> Floats:
        """A row of `Fit.scores` with `revealed.n_codes` entries. It must not change any later answer.

        The node is unlabelled, and its component holds a label.
        """

    def probabilities(self, node: int) -> Floats | None:
        """A row of `Fit.probabilities`, for a method that has its own."""
        return None

    @abstractmethod
    def learn(self, node: int, code: int) -> None:
        """An unlabelled node has been labelled."""

    @abstractmethod
    def forget(self, node: int, code: int) -> None:
        """A node's label has been taken back. A correction is `forget`, then `learn`."""

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        """These unlabelled nodes have been labelled: `revealed` already holds them all."""
        for node, code in zip(nodes.tolist(), codes.tolist(), strict=True):
            self.learn(node, code)

    def trials(self, nodes: Ints, codes: Ints) -> Ints | None:
        """An optional compiled replay of unlabelled nodes of known classes: each prediction, or -1.

        Here `revealed` changes afterwards. A learner without one returns None and does nothing.
        """
        return None

    def fit(self, task: Task) -> Fit:
        """The batch answer for `revealed.task()`. A learner may reuse what it has prepared."""
        return self.method.run(task)


class Refit(Online):
    """The learner of a method that only fits in batch."""

    def __init__(self, method: Method, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        self._version, self._fit = -1, Fit(np.zeros((0, 0)))

    def scores(self, node: int) -> Floats:
        return self.revealed.by_code(self._current().scores[node])

    def probabilities(self, node: int) -> Floats | None:
        probabilities = self._current().probabilities
        return None if probabilities is None else self.revealed.by_code(probabilities[node])

    def learn(self, node: int, code: int) -> None:
        pass

    def forget(self, node: int, code: int) -> None:
        pass

    def fit(self, task: Task) -> Fit:
        return self._current()

    def _current(self) -> Fit:
        if self._version != self.revealed.version:
            self._fit = self.method.run(self.revealed.task())
            self._version, self.tie = self.revealed.version, self._fit.tie
            if self.info.get("exact", True):  # one inexact fit makes the run inexact
                self.info = dict(self._fit.info)
        return self._fit
