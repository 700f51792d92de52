"""The two protocols that a method implements: `Method` for batches, `Online` for labels as they arrive."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.options import check_options, spell_options
from nodecast.base.revealed import Revealed
from nodecast.base.task import TIE, Fit, Task
from nodecast.base.validation import checked_fit
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.core.memory import release_freed


@dataclass(frozen=True)
class Method(ABC):
    """The base class of every method of node classification, built in or your own.

    Subclass it as a frozen dataclass whose fields are the options, and implement `fit`. Fields of the types int, float,
    bool, str and Literal are checked, and can be given as text, as in ``"wta:trees=7"``. The first paragraph of the
    docstring is the method's help. Override `online` for a learner that is quicker than refitting, and `bound` for a
    mistake bound. A subclass that replaces `fit` inherits neither. `check_method` tests the result.

    Attributes
    ----------
    name : str
        The name in reports and as text. By default the class's, in lower case with hyphens.
    variants : tuple of str
        Typical options as text, such as ``"steps=2"``. Help shows the first, and `check_method` checks all.
    online_is_batch : bool
        Whether the online learner predicts exactly what `fit` does. True by default.
    uses_attributes : bool
        Whether `fit` reads ``task.attributes``: directions, types of edge and features. If not, the default, the task
        has none, and the result's notes say what was left out.

    Examples
    --------
    >>> import nodecast as nc
    >>> from dataclasses import dataclass
    >>> import numpy as np
    >>> @dataclass(frozen=True)
    ... class Walks(nc.Method):
    ...     steps: int = 1
    ...     def fit(self, task):
    ...         scores = task.code[:, None] == np.arange(task.n_classes)
    ...         for _ in range(self.steps):
    ...             scores = task.graph.to_scipy() @ scores
    ...         return nc.Fit(scores)
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, Walks(steps=3))
    <Result of walks:steps=3: 2 given, 2 predicted, 0 unreachable>
    """

    name: ClassVar[str]
    variants: ClassVar[tuple[str, ...]] = ()
    online_is_batch: ClassVar[bool] = True
    uses_attributes: ClassVar[bool] = False
    footprint: ClassVar[Footprint] = Footprint()

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "name" not in vars(cls):  # a subclass must not pass for its parent
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", cls.__name__).strip("-").lower()
        for member in {"online", "bound"} - set(vars(cls)) if "fit" in vars(cls) else ():
            owner = next(base for base in cls.__mro__ if member in vars(base))
            if issubclass(owner, Method) and not getattr(owner.fit, "__isabstractmethod__", False):
                setattr(cls, member, getattr(Method, member))  # the parent's would answer for the parent's `fit`

    def __post_init__(self) -> None:
        check_options(self)

    def __str__(self) -> str:
        """The text that names this method with these options, such as `wta:trees=7`."""
        options = spell_options(self)
        return f"{self.name}:{options}" if options else self.name

    @property
    def scale_free(self) -> bool:
        """Whether multiplying all weights by one factor changes no prediction. `check_method` holds it to that."""
        return True

    @abstractmethod
    def fit(self, task: Task) -> Fit:
        """Score every node for every class, and return a `Fit`. The `Task` has at least one label."""

    def run(self, task: Task) -> Fit:
        """Call `fit` if there is memory enough, and validate what it returns."""
        self.footprint.check(str(self), task)
        fit = self.fit(task)
        release_freed(self.footprint.of(task))
        return checked_fit(fit, task, self)

    def online(self, revealed: Revealed) -> Online:
        """An `Online` learner on `revealed`, which has no labels yet. The default refits after each change."""
        return Refit(self, revealed)

    def bound(self, truth: Task) -> float:
        """The mistake bound for any order of the nodes, where `truth` labels them all. By default there is none."""
        raise InputError(f"The method {self} has no mistake bound.")


class Online(ABC):
    """The state of an online learner between trials, which `Method.online` returns.

    Implement `scores`, `learn` and `forget`. `revealed` changes first, and then the learner is told. Class codes count
    the classes in order of arrival, and a new one can come with any label, so treat all codes alike and leave ties to
    the caller.

    Parameters
    ----------
    method : Method
        The method, with its options.
    revealed : Revealed
        The graph and the labels so far.

    Attributes
    ----------
    info : dict
        As `Fit.info`, for the predictions so far.
    tie : float
        As `Fit.tie`.
    cell_bytes : int
        The memory kept for each node and class, so that a learner that cannot fit is refused.

    Examples
    --------
    >>> import nodecast as nc
    >>> import numpy as np
    >>> class Counts(nc.Online):
    ...     def scores(self, node):
    ...         code = self.revealed.code
    ...         return np.bincount(code[code >= 0], minlength=self.revealed.n_codes)
    ...     def learn(self, node, code): pass
    ...     def forget(self, node, code): pass
    >>> class Majority(nc.Method):
    ...     def fit(self, task):
    ...         return nc.Fit(np.tile(task.present.sum(axis=0), (task.graph.n_nodes, 1)))
    ...     def online(self, revealed):
    ...         return Counts(self, revealed)
    >>> model = nc.learner(nc.Graph.from_edges([0, 1, 2], [1, 2, 3]), Majority())
    >>> model.learn_many({0: "y", 1: "y", 2: "x"})
    >>> model.predict(3)
    'y'
    """

    tie = TIE
    cell_bytes = 0

    def __init__(self, method: Method, revealed: Revealed) -> None:
        self.method = method
        self.revealed = revealed
        self.info: dict[str, Any] = {}

    @abstractmethod
    def scores(self, node: int) -> Floats:
        """The node's score for each of the ``revealed.n_codes`` classes. It must not change any later answer.

        The node is unlabelled, and its component holds a label.
        """

    def probabilities(self, node: int) -> Floats | None:
        """The node's probability of each class, or None for the positive scores over their sum."""
        return None

    def approximate(self) -> Array | None:
        """Optionally, rough probabilities [node, code] that are at hand, from which suggestions are shortlisted."""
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
        """Optionally, predict and learn many unlabelled nodes of known classes in turn: each prediction, or -1.

        Here `revealed` changes afterwards. A learner without one returns None and does nothing.
        """
        return None

    def fit(self, task: Task) -> Fit:
        """The batch answer for ``revealed.task()``. A learner may reuse what it has prepared."""
        return self.method.run(task)


class Stateless(Online):
    """A learner that reads the labels from `revealed` when it is asked, and need not be told of them."""

    def learn(self, node: int, code: int) -> None:
        pass

    def forget(self, node: int, code: int) -> None:
        pass


class Refit(Stateless):
    """The learner of a method that only fits in batch."""

    def __init__(self, method: Method, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        self._version, self._fit = -1, Fit(np.zeros((0, 0)))

    def scores(self, node: int) -> Floats:
        return self.revealed.by_code(self._current().scores[node])

    def probabilities(self, node: int) -> Floats | None:
        probabilities = self._current().probabilities
        return None if probabilities is None else self.revealed.by_code(probabilities[node])

    def fit(self, task: Task) -> Fit:
        return self._current()

    def _current(self) -> Fit:
        if self._version != self.revealed.version:
            self._fit = self.method.run(self.revealed.task())
            self._version, self.tie = self.revealed.version, self._fit.tie
            if self.info.get("exact", True):  # one inexact fit makes the run inexact
                self.info = dict(self._fit.info)
        return self._fit
