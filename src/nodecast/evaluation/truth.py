"""The known labels as a task, from which evaluations hide some."""

import numpy as np

from nodecast.base import decision
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.graph.matching import match


def truth_task(graph: Graph, truth: Labels) -> Task:
    """Its rows are those of `truth`. Labelled nodes that the graph lacks are added as isolated ones."""
    adjacency, positions = graph.adjacency, match(graph, truth.nodes).copy()
    if lacking := int((positions < 0).sum()):
        positions[positions < 0] = graph.n_nodes + np.arange(lacking)
        adjacency = Adjacency(np.pad(adjacency.indptr, (0, lacking), "edge"), adjacency.indices, adjacency.weights)
    return Task(adjacency, positions, truth.codes, len(truth.classes))


def check_classes(truth: Labels) -> None:
    if len(truth.classes) < 2:
        raise InputError("An evaluation needs labels of two classes or more. For the members of one set, use rank.")


def against_the_rest(truth: Task, code: int) -> Task:
    return Task(truth.graph, truth.nodes, (truth.codes == code).astype(np.int32), 2)


class Held:
    """A method's answer from the rows `given` of the truth, with only the classes that those hold."""

    def __init__(self, method: Method, truth: Task, given: Array, seed: int) -> None:
        classes, codes = np.unique(truth.codes[given], return_inverse=True)
        self._task = Task(truth.graph, truth.nodes[given], codes.astype(np.int32), len(classes), seed)
        self.fit: Fit = method.run(self._task)
        self._chosen = decision.decide(self._task, self.fit)
        self._codes = np.append(classes, np.int32(decision.UNREACHABLE))

    def codes(self, nodes: Ints) -> Ints:
        """As the truth counts the classes, or -1."""
        return self._codes[self._chosen[nodes]]

    def confidence(self, nodes: Ints) -> Floats:
        return decision.probabilities(self._task, self.fit, self._chosen)[nodes, self._chosen[nodes]]
