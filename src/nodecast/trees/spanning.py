"""Spanning forests of every kind, behind one interface."""

from collections.abc import Callable
from functools import cached_property, partial
from threading import Lock
from typing import Literal, get_args

import numpy as np

from nodecast.core.errors import InputError, WorkLimitError
from nodecast.core.streams import stream as substream
from nodecast.graph.adjacency import Adjacency
from nodecast.trees.forest import Forest, root_edges
from nodecast.trees.greedy import heaviest_edges, kruskal_edges
from nodecast.trees.searches import depth_first_forest, shortest_path_forest
from nodecast.trees.skeleton import Skeleton, two_edge_components
from nodecast.trees.walk_cost import WEAK, steps_along_layers, steps_past_weak_edges
from nodecast.trees.wilson import Walk

Kind = Literal["random", "uniform", "kruskal", "mst", "shortest-path", "depth-first"]

# Budgets of steps, as (per node, besides). A well-connected graph takes 1 to 3 a node, and a large grid about 10.
DIRECT_BUDGET = 20, 100_000
SKELETON_BUDGET = 100, 50_000_000
_THIN = 1.6  # edges a node, below which a graph may well be too long to walk


def forest_sampler(graph: Adjacency, kind: Kind) -> Callable[[int], Forest]:
    """A function from a random stream to a spanning forest, which threads may share.

    For `random` and `uniform` it raises `WorkLimitError` if the walk runs out of budget.
    """
    match kind:
        case "random" | "uniform":
            return _WilsonSampler(graph, weighted=kind == "random" and graph.is_weighted)
        case "kruskal" | "mst":
            edges, choose = graph.edges(), kruskal_edges if kind == "kruskal" else heaviest_edges
            return lambda stream: root_edges(graph.n_nodes, choose(graph.n_nodes, edges, stream))
        case "shortest-path":
            return partial(shortest_path_forest, graph)
        case "depth-first":
            return partial(depth_first_forest, graph)
    raise InputError(f"There is no kind of tree {kind!r}. The kinds are {', '.join(get_args(Kind))}.")


class _WilsonSampler:
    """Wilson's algorithm on the graph itself, and where that is slow, on its skeleton."""

    def __init__(self, graph: Adjacency, weighted: bool) -> None:
        self._graph, self._weighted, self._lock = graph, weighted, Lock()
        self._walk = Walk(*graph.arrays, weighted, graph.component)
        self._budget = _steps(graph, *DIRECT_BUDGET)
        lightest, heaviest = graph.weight_range
        self._fewest = steps_past_weak_edges(self._walk) if weighted and lightest < WEAK[0] * heaviest else 0.0
        if self._fewest > self._budget:
            self._budget = 0
        if self._budget and graph.n_edges < _THIN * graph.n_nodes and steps_along_layers(self._walk) > self._budget:
            self._budget = 0

    def __call__(self, stream: int) -> Forest:
        graph = self._graph
        if self._budget and (tree := self._walk.draw(stream, self._budget)):
            weight = graph.weights[tree.entry] if graph.is_weighted else np.full(graph.n_nodes, graph.weight_range[0])
            weight[tree.parent < 0] = 0
            return Forest(tree.parent, weight, tree.order)
        with self._lock:
            skeleton = self._skeleton
        if skeleton and (forest := skeleton.draw(substream(stream, 0), _steps(graph, *SKELETON_BUDGET))):
            return forest
        raise WorkLimitError(
            "An exact random spanning tree takes too long here: the graph is long and thin, or only weak edges join "
            "its parts. Trees of the kind 'kruskal' are random, inexact and never slow."
        )

    @cached_property
    def _skeleton(self) -> Skeleton | None:
        graph, piece = self._graph, two_edge_components(self._graph)
        budget = _steps(graph, *SKELETON_BUDGET)
        # Without bridges or chains, as among nearest neighbours, the skeleton is the graph, and need not be made.
        is_whole = np.array_equal(piece, graph.component) and not (np.diff(graph.indptr) == 2).any()
        if is_whole and self._fewest > budget:
            return None
        skeleton = Skeleton(graph, self._weighted, piece)
        over_budget = any(fewest(skeleton.walk) > budget for fewest in (steps_past_weak_edges, steps_along_layers))
        return None if over_budget else skeleton


def _steps(graph: Adjacency, per_node: int, besides: int) -> int:
    return min(per_node * graph.n_nodes + besides, 2**31 - 1)
