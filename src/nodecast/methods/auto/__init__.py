"""The default method."""

from dataclasses import dataclass

from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.methods.auto.batch import AutoFootprint
from nodecast.methods.auto.classes import classify
from nodecast.methods.auto.inputs import Inputs


@dataclass(frozen=True)
class Auto(Method):
    """Gather several kinds of evidence, and learn from the given labels how far to trust each.

    The default. It has no options, and uses the graph's features, directions and types where it has any.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.predict(nc.generators.path(4), {0: "x", 3: "y"}, nc.methods.Auto()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "auto"
    uses_attributes = True
    footprint = AutoFootprint(node=60, cell=25, edge=8)
    online_is_batch = False

    def fit(self, task: Task) -> Fit:
        return classify(Inputs.of(task.graph, task.attributes), task)

    def online(self, revealed: Revealed) -> Online:
        from nodecast.methods.auto.online.learner import AutoLearner  # a batch need not load the spanning trees

        return AutoLearner(self, revealed)

    def bound(self, truth: Task) -> float:
        """Twice the bound of the one-tree WTA learner that it carries, and a constant."""
        from nodecast.methods.auto.online.learner import GUARD
        from nodecast.methods.auto.online.trials import ALLOWANCE

        return 2 * GUARD.bound(truth) + ALLOWANCE
