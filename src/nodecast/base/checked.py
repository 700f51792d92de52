"""Start a method's online learner, with its answers validated if it comes from another package."""

import numpy as np

from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.base.validation import checked_fit, checked_row
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError


def start_online(method: Method, revealed: Revealed) -> Online:
    """`method.online(revealed)`. Our own learners go unchecked, since a check would double the cost of a trial."""
    online = method.online(revealed)
    if not isinstance(online, Online):
        raise InputError(f"online of the method {method} must return an Online, not {type(online).__name__}.")
    return online if type(online).__module__.startswith("nodecast.") else _Checked(method, revealed, online)


class _Checked(Online):
    def __init__(self, method: Method, revealed: Revealed, online: Online) -> None:
        super().__init__(method, revealed)
        self._online, self.info, self.cell_bytes = online, getattr(online, "info", {}), online.cell_bytes

    def scores(self, node: int) -> Floats:
        row = self._online.scores(node)
        self.tie, self.info = float(self._online.tie), getattr(self._online, "info", {})
        return checked_row(row, self.revealed.n_codes, f"The online scores of the method {self.method}")

    def probabilities(self, node: int) -> Floats | None:
        row, what = self._online.probabilities(node), f"The online probabilities of the method {self.method}"
        return None if row is None else checked_row(row, self.revealed.n_codes, what)

    def approximate(self) -> Array | None:
        return self._online.approximate()

    def learn(self, node: int, code: int) -> None:
        self._online.learn(node, code)

    def forget(self, node: int, code: int) -> None:
        self._online.forget(node, code)

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        self._online.learn_many(nodes, codes)

    def trials(self, nodes: Ints, codes: Ints) -> Ints | None:
        predicted = self._online.trials(nodes, codes)
        if predicted is not None and not (
            np.shape(predicted) == nodes.shape and np.isin(predicted, [-1, *self.revealed.classes]).all()
        ):
            raise InputError(f"trials of the method {self.method} must return a class code or -1 for each node.")
        return predicted

    def fit(self, task: Task) -> Fit:
        return checked_fit(self._online.fit(task), task, self.method)
