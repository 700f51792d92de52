"""The graph Perceptron (Herbster and Pontil 2006), and its form on spanning trees (with Rojas-Galeano 2008)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nodecast.base.committee import Committee
from nodecast.base.covering_bounds import binary_problems, class_cuts, over_components
from nodecast.base.decision import best_classes, choose
from nodecast.base.method import Method, Online
from nodecast.base.mistake_driven import BinaryLearners, MistakeDriven, trained
from nodecast.base.own_trees import TreeFunction
from nodecast.base.revealed import Revealed
from nodecast.base.task import TIE, Fit, Task
from nodecast.core.arrays import Floats, Ints
from nodecast.core.budget import BUDGET_NODES, check_budget
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import from_edges
from nodecast.laplacian.local import LocalSolver
from nodecast.laplacian.pairwise import kernel_diagonal
from nodecast.trees.expansion import HeavyPaths, TreeExpansion, heavy_paths
from nodecast.trees.forest import Forest, root_edges
from nodecast.trees.spanning import Kind

_ROUNDING = 1e-9  # of a margin, whose terms are at least about 1


@dataclass(frozen=True)
class Perceptron(Method):
    """The Perceptron with the kernel L⁺ + 11ᵀ of the whole graph, or of spanning trees. The heaviest edge weighs 1.

    Parameters
    ----------
    trees : int, optional
        The number of spanning trees that vote, by default 1. It needs `tree`.
    tree : str or callable, optional
        A kind that `spanning_tree` knows, or your own ``function(graph, seed)`` that returns a spanning forest as a
        `Graph`. By default the whole graph is used.

    References
    ----------
    Herbster and Pontil (2006). Prediction on a graph with a perceptron.

    Herbster, Pontil and Rojas-Galeano (2008). Fast prediction on a tree.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Perceptron()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "perceptron"
    variants = ("tree=mst", "trees=3,tree=random")

    trees: int | None = None
    tree: Kind | TreeFunction | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.committee is None and self.trees is not None:
            raise InputError("perceptron runs on the whole graph unless tree is given: add tree=random, or drop trees.")

    @property
    def committee(self) -> Committee | None:
        return Committee(self.tree, 1 if self.trees is None else self.trees) if self.tree else None

    def fit(self, task: Task) -> Fit:
        def margins(untrained: BinaryLearners) -> Floats:
            return trained(untrained, task.n_classes, task.nodes, task.codes).margins(0, task.graph.n_nodes)

        def ballots(forest: Forest) -> Ints:
            return best_classes(task, Fit(margins(_OnTree(_paths(task.graph, forest), task.n_classes))))[:, None]

        if self.committee:
            return self.committee.fit(task, ballots)
        return Fit(margins(_on_whole(task.graph)(task.n_classes)))

    def online(self, revealed: Revealed) -> Online:
        if self.committee:
            return _Voting(self, revealed, self.committee)
        return MistakeDriven(self, revealed, [_on_whole(revealed.graph)])

    def bound(self, truth: Task) -> float:
        """Novikoff's bound for each class against the rest. A class's first node can be one more mistake."""
        graph, heaviest = truth.graph, truth.graph.weight_range[1]

        def on_component(part: Adjacency, codes: Ints) -> float:
            unit, balance = part.weight_range[1] / heaviest, 2 * np.bincount(codes) / len(codes) - 1
            norms = 4 * unit * class_cuts(part, codes) + balance**2
            radius = kernel_diagonal(part).max() / unit + 1 + 2 * _ROUNDING
            return float(radius * binary_problems(norms).sum()) + len(norms) - 1

        def on_forest(forest: Forest) -> float:
            return over_components(from_edges(graph.n_nodes, forest.edges()), truth, on_component)

        if self.committee is None:
            return over_components(graph, truth, on_component)
        check_budget(graph.n_nodes * self.committee.size > BUDGET_NODES)
        return self.committee.bound(truth, on_forest)


def _on_whole(graph: Adjacency) -> Callable[[int], BinaryLearners]:
    """A factory of that many binary learners. A forest is its own spanning forest, and needs no solves."""
    if graph.is_forest:
        return partial(_OnTree, _paths(graph, root_edges(graph.n_nodes, graph.edges())))
    return partial(_OnGraph, LocalSolver(graph))


def _paths(graph: Adjacency, forest: Forest) -> HeavyPaths:
    return heavy_paths(forest, graph.component, graph.weight_range[1])


def _snapped(margins: Floats) -> Floats:
    return np.where(abs(margins) > _ROUNDING, margins, 0.0)


class _OnGraph:
    """A mistake costs one Laplacian solve in its component, which all classes share."""

    def __init__(self, solver: LocalSolver, columns: int) -> None:
        self._solver = solver
        self._values = np.zeros((solver.graph.n_nodes, columns))

    def margins(self, start: int, stop: int) -> Floats:
        return _snapped(self._values[start:stop])

    def train(self, node: int, signs: Floats) -> None:
        wrong = np.flatnonzero(signs * self._values[node] <= _ROUNDING)
        if len(wrong):
            nodes, column = self._solver.potentials(node, np.array([-1]))
            self._values[nodes[:, None], wrong] += (column + 1) * signs[wrong]


class _OnTree:
    def __init__(self, paths: HeavyPaths, columns: int) -> None:
        self._expansion = TreeExpansion(paths, columns)

    def margins(self, start: int, stop: int) -> Floats:
        return _snapped(self._expansion.values(start, stop))

    def train(self, node: int, signs: Floats) -> None:
        wrong = signs * self._expansion.values(node, node + 1)[0] <= _ROUNDING
        if wrong.any():
            self._expansion.add(node, signs * wrong)


class _Voting(MistakeDriven):
    def __init__(self, method: Perceptron, revealed: Revealed, committee: Committee) -> None:
        trees, info = committee.build_online(revealed, partial(_paths, revealed.graph), node_bytes=32)
        super().__init__(method, revealed, [partial(_OnTree, paths) for paths in trees])
        self.info, self.cell_bytes = info, 16 * len(trees)

    def scores(self, node: int) -> Floats:
        revealed = self.revealed
        votes, present = np.zeros(revealed.n_codes), revealed.present[revealed.graph.component[node]]
        for margins in self.margins(node):
            if (code := choose(margins, present, revealed.classes, TIE)) >= 0:
                votes[code] += 1
        return votes
