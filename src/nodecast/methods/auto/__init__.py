"""The default method."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Ints
from nodecast.diffusion.operator import LocalNetwork, Network, RenumberedNetwork
from nodecast.diffusion.reordering import better_order
from nodecast.methods.auto.batch import predict
from nodecast.methods.auto.influence import influence

_TIE = 1e-5  # the evidence is in single precision


@dataclass(frozen=True)
class Auto(Method):
    """Gather several kinds of evidence, and learn from the given labels how far to trust each."""

    name = "auto"
    uses_attributes = True
    footprint = Footprint(node=60, cell=42, edge=8)
    online_is_batch = False

    def fit(self, task: Task) -> Fit:
        if (order := better_order(task.graph)) is None:
            return self.fit_on(LocalNetwork(task.graph), task)
        network = RenumberedNetwork(task.graph, order)
        return self.fit_on(network, task, network.place)

    def fit_on(self, network: Network, task: Task, place: Ints | None = None) -> Fit:
        """`fit` through any network, in which the nodes may have another `place`. Only `influence` reads the graph."""
        rows = np.argsort(task.nodes)  # the order in which the labels came must not matter
        nodes = task.nodes[rows] if place is None else place[task.nodes[rows]]
        probabilities, info, pull = predict(network, nodes, task.codes[rows], task.n_classes, task.seed)
        if place is not None:
            probabilities = probabilities.take(place, axis=0)
        return Fit(probabilities, probabilities, _TIE, info, partial(influence, task, pull))

    def online(self, revealed: Revealed) -> Online:
        from nodecast.methods.auto.online import AutoLearner  # a batch need not load the spanning trees

        return AutoLearner(self, revealed)

    def bound(self, truth: Task) -> float:
        """Twice the bound of the one-tree WTA learner that it carries, and a constant."""
        from nodecast.methods.auto.online import GUARD
        from nodecast.methods.auto.trial import ALLOWANCE

        return 2 * GUARD.bound(truth) + ALLOWANCE
