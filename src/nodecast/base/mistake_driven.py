"""Mistake-driven (conservative) learners, one class against the rest. The order of the labels matters to them."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.core.arrays import Floats, Ints
from nodecast.core.progress import progress


class BinaryLearners(Protocol):
    """Binary learners side by side, one a column. They learn apart and only share their work."""

    def train(self, node: int, signs: Floats) -> None: ...

    def margins(self, start: int, stop: int) -> Floats:
        """For a range of nodes. A margin that is zero but for rounding is exactly zero."""


def trained(learners: BinaryLearners, columns: int, nodes: Ints, codes: Ints) -> BinaryLearners:
    with progress("Learning", len(nodes)) as advance:
        for node, code in zip(nodes.tolist(), codes.tolist(), strict=True):
            learners.train(node, signs(code, columns))
            advance(1)
    return learners


def signs(code: int, columns: int) -> Floats:
    row = np.full(columns, -1.0)
    row[code] = 1
    return row


class MistakeDriven(Online):
    """Learns in place, and goes through the labels again after one is taken back or the columns run out.

    A spare column sees only negative labels, which is just what its class would have seen before it arrived.
    """

    cell_bytes = 12

    def __init__(self, method: Method, revealed: Revealed, factories: list[Callable[[int], BinaryLearners]]) -> None:
        super().__init__(method, revealed)
        self._factories = factories
        self._members: list[BinaryLearners] = []
        self._columns = 0

    def scores(self, node: int) -> Floats:
        return self.margins(node)[0]

    def margins(self, node: int) -> list[Floats]:
        """Each member's, where there is a committee."""
        revealed = self.revealed
        if self._columns < revealed.n_codes:
            self._columns, nodes = max(revealed.n_codes * 3 // 2, 2), revealed.nodes()
            self._members = [
                trained(make(self._columns), self._columns, nodes, revealed.code[nodes]) for make in self._factories
            ]
        return [member.margins(node, node + 1)[0, : revealed.n_codes] for member in self._members]

    def learn(self, node: int, code: int) -> None:
        if code >= self._columns:
            self._columns = 0
            return
        row = signs(code, self._columns)
        for member in self._members:
            member.train(node, row)

    def forget(self, node: int, code: int) -> None:
        self._columns = 0
