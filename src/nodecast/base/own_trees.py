"""Spanning forests from a user's function."""

from collections.abc import Callable
from threading import Lock
from typing import TypeAlias

import numpy as np

from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.graph import Graph, node_index
from nodecast.graph.index import Index
from nodecast.trees.forest import Forest, root_edges

TreeFunction: TypeAlias = Callable[[Graph, int], Graph]
"""``function(graph, seed)`` gives a spanning forest of the graph."""


def own_forest_sampler(adjacency: Adjacency, index: Index | None, function: TreeFunction) -> Callable[[int], Forest]:
    """As `forest_sampler`. The function sees the user's node ids, and need not be thread-safe."""
    graph, lock = Graph(adjacency, node_index(None, adjacency.n_nodes) if index is None else index), Lock()

    def draw(stream: int) -> Forest:
        with lock:
            tree = function(graph, stream % 2**31)  # many libraries take only 32-bit seeds
        return root_edges(graph.n_nodes, _spanning_edges(graph, tree))

    return draw


def _spanning_edges(graph: Graph, tree: Graph) -> Edges:
    """The edges of `tree` on the positions of `graph`, or a refusal if it is no spanning forest of it."""
    if not isinstance(tree, Graph):
        raise InputError(
            f"The tree function must return a Graph, not {type(tree).__name__}. Make one with Graph.from_edges, "
            "Graph.from_networkx or Graph.from_scipy(matrix, nodes=graph.nodes)."
        )
    positions, own, whole = graph.index.find(tree.index.column), tree.adjacency.edges(), graph.adjacency
    advice = "A matrix needs the graph's ids: Graph.from_scipy(matrix, nodes=graph.nodes)."
    for node in np.flatnonzero(positions < 0)[:1]:
        raise InputError(f"The tree function gave the node {tree.index[node]!r}, which the graph lacks. {advice}")
    edges, n = Edges(positions[own.source], positions[own.target], own.weight), np.int64(whole.n_nodes)
    entries, wanted = whole.rows() * n + whole.indices, edges.source * n + edges.target  # `entries` is sorted
    for edge in np.flatnonzero(np.searchsorted(entries, wanted) == np.searchsorted(entries, wanted, "right"))[:1]:
        ends = f"{tree.index[own.source[edge]]!r} and {tree.index[own.target[edge]]!r}"
        raise InputError(f"The tree function gave an edge between {ends}, which the graph lacks. {advice}")
    if not tree.adjacency.is_forest:
        raise InputError("The tree function must return a spanning forest, but its graph has a cycle.")
    if tree.n_edges != n - whole.n_components:
        raise InputError(
            f"The tree function must return a forest that spans every component, with {n - whole.n_components:,} "
            f"edges, but it gave {tree.n_edges:,}."
        )
    return edges
