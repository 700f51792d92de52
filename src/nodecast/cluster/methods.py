"""The methods that run on a cluster, each through the code that it runs on one machine."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nodecast.api.batch import predict
from nodecast.api.result import Result
from nodecast.base.committee import tally
from nodecast.base.decision import NO_EVIDENCE, best_classes
from nodecast.base.early_stopping import first_tolerance, stop_early
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.cluster.graph import RemoteGraph
from nodecast.cluster.loading import ClusterGraph
from nodecast.cluster.operator import ClusterOperator
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError, SolverError
from nodecast.core.progress import progress
from nodecast.core.streams import stream
from nodecast.graph.attributes import Attributes
from nodecast.graph.labels import Labels
from nodecast.graph.spelling import respelled
from nodecast.laplacian.convergence import refined_jacobi_cg
from nodecast.laplacian.solver import Estimate
from nodecast.methods.auto import Auto
from nodecast.methods.auto.classes import classify
from nodecast.methods.auto.inputs import Inputs, PartitionedAttributes
from nodecast.methods.harmonic import Harmonic
from nodecast.methods.spine import Spine
from nodecast.methods.wta import WTA
from nodecast.trees.greedy import heaviest_edges, kruskal_edges
from nodecast.trees.line_search import line_ballots

MOST_PRODUCTS = 5_000


def on_cluster(method: Method) -> Method:
    """`method` as a cluster runs it, or a refusal. No walk can cross workers quickly, so `random` means `kruskal`."""
    if isinstance(method, WTA) and type(method) in (WTA, Spine) and method.tree in ("random", "kruskal", "mst"):
        return replace(method, tree="kruskal") if method.tree == "random" else method
    if type(method) in (Auto, Harmonic):  # a subclass's own fit would not be run
        return method
    raise InputError(f"A cluster runs auto, harmonic, and wta with kruskal or mst trees, not {method}.")


def predict_distributed(held: ClusterGraph, labels: Labels, method: Method, seed: int) -> Result:
    attributes, outline = PartitionedAttributes(), Attributes()
    if method.uses_attributes:
        attributes, outline = held.attributes.checked(held.graph, respelled(labels, held.graph.index))
    kind = _DistributedAuto if method.uses_attributes else _Distributed
    result = predict(RemoteGraph(held.graph, outline), labels, kind(method, held.operator, attributes), seed)
    result.method = method  # which lets go of the blocks
    return result


@dataclass(frozen=True)
class _Distributed(Method):
    method: Method
    network: ClusterOperator
    attributes: PartitionedAttributes

    def __post_init__(self) -> None:
        """Its fields are not options."""

    def __str__(self) -> str:
        return str(self.method)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.method.name

    def fit(self, task: Task) -> Fit:
        if isinstance(self.method, Auto):
            fit = classify(Inputs(self.network, self.attributes), task)
        elif isinstance(self.method, WTA):
            fit = _wta(self.method, self.network, task)
        else:
            scores, error = stop_early(task, _harmonic(self.network, task))
            fit = Fit(scores, info={"error": float(error)})
        if len(blank := np.flatnonzero(best_classes(task, fit) == NO_EVIDENCE)):
            fit.scores[blank, self.network.nearest(task.nodes, task.codes)[blank]] = 1
        return fit


class _DistributedAuto(_Distributed):
    uses_attributes = True


def _wta(method: WTA, network: ClusterOperator, task: Task) -> Fit:
    size, exact = method.committee.size, method.tree == "mst"

    def ballots() -> Iterator[Ints]:
        with progress("Spanning trees", size) as advance:
            for tree in range(size):
                forest = network.forest(heaviest_edges if exact else kruskal_edges, stream(task.seed, tree))
                yield line_ballots(*method.line(forest), task.code)
                advance(1)

    return Fit(tally(task, ballots()), info={"trees": size, "tree": method.tree, "exact": exact})


class _FreeLaplacian:
    """The solver's `Operator`: the Laplacian's rows and columns for the unlabelled nodes that a label reaches."""

    def __init__(self, network: ClusterOperator, task: Task) -> None:
        self._network = network
        self.free = np.flatnonzero(task.reached & (task.code < 0))
        self.diagonal: Floats = network.degree[self.free] / network.heaviest
        self.from_labels = self._neighbour_sums(task.nodes, task.codes[:, None] == np.arange(task.n_classes))
        self.ground: Floats = self.from_labels.sum(axis=1)

    def apply(self, columns: Array, out: Array | None = None, /) -> Array:
        return np.subtract(self.diagonal[:, None] * columns, self._neighbour_sums(self.free, columns), out=out)

    def _neighbour_sums(self, nodes: Array, values: Array) -> Floats:
        whole = np.zeros((len(self._network.degree), values.shape[1]))
        whole[nodes] = values
        averaged = np.empty_like(whole)
        self._network.average(whole, averaged)
        return self.diagonal[:, None] * averaged[self.free]


def _harmonic(network: ClusterOperator, task: Task) -> Iterator[Estimate]:
    scores, operator = (task.code[:, None] == np.arange(task.n_classes)).astype(float), _FreeLaplacian(network, task)
    if not len(operator.free):
        yield scores, 0.0
        return
    x, tolerance = np.zeros_like(operator.from_labels), first_tolerance(len(scores))
    for correction, unit, error in refined_jacobi_cg(operator, operator.from_labels, x, tolerance, MOST_PRODUCTS):
        scores[operator.free] = x + unit * correction[:, : task.n_classes]
        yield scores, error
    raise SolverError(
        f"harmonic did not converge on the cluster, which allows {MOST_PRODUCTS:,} products with a diagonal "
        "preconditioner: paths are too long or weights too uneven. Use wta, or one machine."
    )
