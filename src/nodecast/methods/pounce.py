"""Pounce (Herbster 2008), with the support tree of Herbster, Lever and Pontil (2008) on request."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nodecast.base.covering_bounds import binary_problems, over_components
from nodecast.base.footprint import Footprint
from nodecast.base.method import Method, Online
from nodecast.base.mistake_driven import MistakeDriven, trained
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.streams import stream
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.covering import covers
from nodecast.laplacian.local import LocalSolver
from nodecast.laplacian.pairwise import resistances
from nodecast.laplacian.solver import Solver
from nodecast.trees.forest import from_far_leaves
from nodecast.trees.line import linearise
from nodecast.trees.searches import depth_first_forest
from nodecast.trees.support import Supported, with_support_tree

_ROUNDING = 1e-8  # relative


@dataclass(frozen=True)
class Pounce(Method):
    """Copy the past mistake that is nearest in effective resistance, corrected by a function learned by projection.

    Parameters
    ----------
    support_tree : bool, default False
        Whether first to add a balanced binary tree over the graph's spine, which bounds the resistance diameter.

    References
    ----------
    Herbster (2008). Exploiting cluster-structure to predict the labeling of a graph.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Pounce()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "pounce"
    footprint = Footprint(cell=28)
    variants = ("support_tree=true",)

    support_tree: bool = False

    def fit(self, task: Task) -> Fit:
        projections = _Projections(LocalSolver(self.augmented(task.graph, task.seed).graph), task.n_classes)
        return Fit(trained(projections, task.n_classes, task.nodes, task.codes).margins(0, task.graph.n_nodes))

    def online(self, revealed: Revealed) -> Online:
        solver = LocalSolver(self.augmented(revealed.graph, revealed.seed).graph)
        return MistakeDriven(self, revealed, [partial(_Projections, solver)])

    def bound(self, truth: Task) -> float:
        """N + rho uᵀLu + 1 for each class against the rest, with the best cover by N sets of resistance diameter rho.

        u is the class against the rest, as +1 and -1, and harmonic on a support tree.
        """

        def on_component(graph: Adjacency, codes: Ints) -> float:
            sizes, diameters = covers(resistances(graph)[: len(codes), : len(codes)])
            sides = binary_problems(np.where(np.arange(codes.max() + 1)[:, None] == codes, 1.0, -1.0))
            values = Solver(graph, np.arange(len(codes))).extend(sides.T).T if self.support_tree else sides
            source, target, weight = graph.edges()
            energies = [weight / graph.weight_range[1] @ (u[source] - u[target]) ** 2 for u in values]
            return float((sizes + np.outer(energies, diameters) + 1).min(axis=1).sum())

        return over_components(self.augmented(truth.graph, truth.seed).graph, truth, on_component)

    def augmented(self, graph: Adjacency, seed: int) -> Supported:
        """The graph that Pounce runs on."""
        if not self.support_tree:
            return Supported(graph, np.empty((0, 2), np.int32))
        return with_support_tree(graph, linearise(from_far_leaves(depth_first_forest(graph, stream(seed, 0)))))


class _Projections:
    """At node i, the margin is y(η) + f(i) - f(η), where η is the stored node nearest to i."""

    def __init__(self, solver: LocalSolver, columns: int) -> None:
        shape = solver.graph.n_nodes, columns
        self._solver = solver
        self._f, self._sign = np.zeros(shape), np.zeros(shape, np.int8)
        self._nearest = np.full(shape, -1, np.int32)
        self._distance = np.full(shape, np.inf)  # the resistance to the nearest, less L⁺(i, i), which no choice changes

    def margins(self, start: int, stop: int) -> Floats:
        stored = self._nearest[start:stop], np.arange(self._f.shape[1])
        margins = self._sign[stored] + self._f[start:stop] - self._f[stored]
        return np.where((stored[0] >= 0) & (abs(margins) > _ROUNDING), margins, 0.0)

    def train(self, node: int, signs: Floats) -> None:
        margins = self.margins(node, node + 1)[0]
        wrong = np.flatnonzero(signs * margins <= 0)
        if not len(wrong):
            return
        nearest, place = self._nearest[node, wrong], self._solver.place
        others, which = np.unique(np.append(nearest, -1), return_inverse=True)  # the first, -1, gives L⁺'s own column
        nodes, potentials = self._solver.potentials(node, others)
        own = potentials[place[node], 0]
        distance = own - 2 * potentials[:, 0]
        for column, other, slot in zip(wrong, nearest, which, strict=False):
            if other >= 0:
                resistance = potentials[place[node], slot] - potentials[place[other], slot]
                self._f[nodes, column] += (signs[column] - margins[column]) / resistance * potentials[:, slot]
            nearer = distance + _ROUNDING * abs(own) < self._distance[nodes, column]  # a tie keeps the earlier
            self._nearest[nodes[nearer], column], self._distance[nodes[nearer], column] = node, distance[nearer]
            self._sign[node, column] = signs[column]
