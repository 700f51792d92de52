"""The labels that an online learner has been given so far."""

from collections.abc import Callable
from copy import copy

import numpy as np

from nodecast.base.reach import joined_components
from nodecast.base.task import Task, count_labels
from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.graph.index import Index


class Revealed:
    """The labels revealed so far in online learning: what `Method.online` is given.

    The `Learner` writes it, and an `Online` only reads it. A class keeps the code that it got on arrival.

    Attributes
    ----------
    graph, seed, index, component, first_kind
        As in `Task`.
    attributes : Attributes
        All that the graph carries. Learn from those of `task`, which lack the features that leak the labels.
    code : ndarray of int32
        Every node's class code, or -1 where it is unlabelled.
    n_codes : int
        The number of codes so far, which can grow with any label.
    classes : ndarray of int32
        The codes that are declared or in use, in the sorted order of their classes.
    present : ndarray of int32
        As `Task.present`, by code. It may have spare columns.
    version : int
        Rises with every change.

    Examples
    --------
    >>> import nodecast as nc
    >>> class Spy(nc.methods.Nearest):
    ...     def online(self, revealed):
    ...         seen.append(revealed)
    ...         return super().online(revealed)
    >>> seen = []
    >>> model = nc.learner(nc.Graph.from_edges([0, 1], [1, 2]), Spy())
    >>> model.learn(2, "y")
    >>> model.learn(0, "x")
    >>> seen[0].code.tolist(), seen[0].classes.tolist()
    ([1, -1, 0], [1, 0])
    """

    def __init__(
        self,
        graph: Adjacency,
        seed: int,
        attributes: Attributes | None = None,
        index: Index | None = None,
        without_leaks: Callable[[Ints, Ints], Attributes] | None = None,
        first_kind: Bools | None = None,
    ) -> None:
        self.graph, self.seed, self.attributes, self.index = graph, seed, attributes or Attributes(), index
        self.component, self._without_leaks = joined_components(graph, self.attributes), without_leaks
        self.code = np.full(graph.n_nodes, -1, np.int32)
        self.first_kind, self.n_codes = first_kind, 0
        self.classes = np.empty(0, np.int32)
        self.present = np.zeros((self.component.max(initial=-1) + 1, 0), np.int32)
        self.version = 0
        self._arrival = np.zeros(graph.n_nodes, np.int64)

    def set_classes(self, classes: Ints) -> None:
        self.classes = classes
        self.n_codes = max(self.n_codes, int(classes.max(initial=-1)) + 1)
        if self.n_codes > self.present.shape[1]:
            self.present = np.pad(self.present, ((0, 0), (0, self.n_codes)))
        self.version += 1

    def add(self, node: int, code: int) -> None:
        self.code[node], self._arrival[node] = code, self.version
        self.present[self.component[node], code] += 1
        self.version += 1

    def add_many(self, nodes: Ints, codes: Ints) -> None:
        self.code[nodes], self._arrival[nodes] = codes, np.arange(self.version, self.version + len(nodes))
        count_labels(self.present, self.component[nodes], codes)
        self.version += len(nodes)

    def remove(self, node: int) -> None:
        self.present[self.component[node], self.code[node]] -= 1
        self.code[node] = -1
        self.version += 1

    def nodes(self) -> Ints:
        """The labelled nodes, in order of arrival."""
        return self._in_order(self.code)

    def task(self) -> Task:
        """The labels so far as a `Task`, in which class number i is the code ``classes[i]``."""
        return self.task_of(self.code, self.classes)

    def task_of(self, code: Ints, classes: Ints) -> Task:
        """`task` for earlier values of the attributes `code` and `classes`."""
        rank = np.zeros(self.n_codes, np.int32)
        rank[classes] = np.arange(len(classes))
        nodes = self._in_order(code)
        codes = code[nodes]
        attributes = self._without_leaks(nodes, codes) if self._without_leaks else self.attributes
        return Task(self.graph, nodes, rank[codes], len(classes), self.seed, attributes, self.index, self.first_kind)

    def by_code(self, row: Array) -> Floats:
        """A row with an entry for each class of `task`, rearranged to have one for each code."""
        arranged = np.zeros(self.n_codes)
        arranged[self.classes] = row
        return arranged

    def copy(self) -> "Revealed":
        """The labels so far, which later ones leave as they are."""
        twin = copy(self)
        twin.code, twin.present = self.code.copy(), self.present.copy()
        return twin

    def _in_order(self, code: Ints) -> Ints:
        nodes = np.flatnonzero(code >= 0).astype(np.int32)
        return nodes[np.argsort(self._arrival[nodes])]
