"""The Ising model as a predictor."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.errors import InputError, whole_number
from nodecast.ising.engines import STRONG_COUPLING, Engine
from nodecast.ising.partition import Partition, cut_weight
from nodecast.methods.ising.fits import high_temperature_fit, sampled_fit, solved_fit, zero_temperature_fit
from nodecast.methods.ising.temperature import fit_beta
from nodecast.methods.ising.trees import TreeLearner


@dataclass(frozen=True)
class Ising(Method):
    """The likeliest label in the Ising (or Potts) model, where a labelling's probability falls with its cut.

    Parameters
    ----------
    beta : float, optional
        The inverse temperature, from 0 to inf, in units of 1/weight. By default it is chosen by cross-validation.
    engine : {"auto", "exact", "bp", "sample"}, default "auto"
        How marginals are found: exactly, by loopy belief propagation, or by Markov chain Monte Carlo. ``"auto"`` is
        exact where that is cheap, and otherwise propagates beliefs.
    samples : int, optional
        The number of samples, with ``engine="sample"``.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Ising(beta=1)).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "ising"
    footprint = Footprint(node=200, cell=48, edge=100)
    variants = ("beta=1,engine=exact", "beta=1,engine=bp", "beta=1,engine=sample,samples=400", "beta=0", "beta=inf")

    beta: float | None = None
    engine: Engine = "auto"
    samples: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beta is not None and self.beta < 0:
            raise InputError(f"The option beta of ising must be 0 or more, not {self.beta:g}.")
        if self.beta in (0, math.inf) and self.engine in ("sample", "bp"):
            raise InputError(f"The limit beta={self.beta:g} takes engine=auto or engine=exact, not {self.engine}.")
        if self.samples is not None and whole_number("samples", self.samples, 1) and self.engine != "sample":
            raise InputError("The option samples of ising needs engine=sample.")

    @property
    def scale_free(self) -> bool:
        return self.beta in (None, 0, math.inf)

    def fit(self, task: Task) -> Fit:
        if task.n_classes == 1:
            return Fit(np.ones((task.graph.n_nodes, 1)), info={"beta": self.beta})
        beta = fit_beta(task.graph, task.code, task.n_classes, task.seed) if self.beta is None else self.beta
        if beta in (0, math.inf):
            fit = (zero_temperature_fit if beta else high_temperature_fit)(task, self.engine == "exact")
        elif self.engine == "sample":
            fit = sampled_fit(task, beta, self.samples)
        else:
            fit = solved_fit(task, beta, self.engine)
        return replace(fit, info={"beta": beta, **fit.info})

    def online(self, revealed: Revealed) -> Online:
        graph, beta = revealed.graph, self.beta
        if (
            graph.is_forest
            and beta
            and beta * graph.degree.max(initial=1) <= STRONG_COUPLING
            and self.engine != "sample"
        ):
            return TreeLearner(self, revealed, beta)
        return super().online(revealed)

    def bound(self, truth: Task) -> float:
        """The halving bound. A learner that finds its classes as they come pays it for each number of them."""
        if self.beta is None or self.beta == math.inf or self.engine in ("sample", "bp"):
            raise InputError(
                f"The method {self} has no mistake bound. The halving bound needs a given, finite beta and exact "
                "marginals, as in ising:beta=1,engine=exact."
            )
        cut, counts = cut_weight(truth.graph, truth.code), range(2, max(truth.n_classes, 2) + 1)
        return math.fsum(Partition(truth.graph, count).bound(self.beta, cut) for count in counts)
