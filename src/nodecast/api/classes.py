"""The classes of an online learner, which come and go with its labels."""

from typing import Any

import numpy as np

from nodecast.base.revealed import Revealed
from nodecast.core.errors import InputError
from nodecast.graph.columns import key, plain, to_list
from nodecast.graph.index import Index
from nodecast.graph.labels import class_order


class Classes:
    """Gives each class a lasting code, and keeps `revealed.classes` to those that are declared or in use."""

    def __init__(self, revealed: Revealed, declared: Any) -> None:
        self.names: list[Any] = []  # by code
        self.uses: list[int] = []
        self._codes: dict[Any, int] = {}
        self._revealed = revealed
        self._closed = False
        if declared is not None:
            for name in to_list(Index.of(declared, "classes").column):
                self.uses[self.code(name)] = 1  # a declared class never falls out of use
            self._closed = True
            self._sort()

    def code(self, label: Any) -> int:
        """The code of `label`, which is new if need be."""
        try:
            code = self._codes.get(label)
        except TypeError:
            raise InputError(f"{label!r} cannot be a label. For several labels on one node, use rank.") from None
        if code is None:
            label = plain(label)
            if key(label) not in self._codes:
                if self._closed:
                    raise undeclared(label, self.names)
                self._codes[key(label)] = len(self.names)
                self.names.append(label)
                self.uses.append(0)
            code = self._codes[label] = self._codes[key(label)]
        return code

    def known_code(self, label: Any) -> int:
        """The code of a class that is declared or in use."""
        for code in self._revealed.classes.tolist():
            if key(self.names[code]) == key(plain(label)):
                return code
        raise InputError(f"No node has the label {label!r} yet; label one first. The classes are {self.sorted()}.")

    def count(self, code: int, change: int) -> None:
        """Note that `change` more nodes have this class."""
        before = self.uses[code]
        self.uses[code] += change
        if bool(before) != bool(self.uses[code]):
            self._sort()

    def count_many(self, codes: np.ndarray) -> None:
        counts = np.bincount(codes, minlength=len(self.uses))
        arrived = bool(counts[np.equal(self.uses, 0)].any())
        self.uses = (counts + self.uses).tolist()
        if arrived:
            self._sort()

    def sorted(self) -> list[Any]:
        return [self.names[code] for code in self._revealed.classes.tolist()]

    def _sort(self) -> None:
        codes = np.flatnonzero(self.uses).astype(np.int32)
        self._revealed.set_classes(codes[class_order([self.names[code] for code in codes.tolist()])])


def undeclared(label: Any, classes: list[Any]) -> InputError:
    return InputError(f"The label {label!r} is not one of the declared classes, {classes}.")
