"""Spanning trees as graphs."""

from typing import Any

from nodecast.core.errors import whole_number
from nodecast.core.streams import stream
from nodecast.graph.assembly import from_edges
from nodecast.graph.graph import Graph
from nodecast.tables.coerce import as_graph
from nodecast.trees.spanning import Kind, forest_sampler


def spanning_tree(graph: Any, kind: Kind = "random", seed: int = 0) -> Graph:
    """A spanning tree of each component, with the graph's nodes and weights: the first tree of a committee's.

    `random` trees come in proportion to the product of their weights and `uniform` ones equally often. Both are exact,
    or raise `WorkLimitError`. `kruskal` is random, inexact and never slow. `mst` has the greatest total weight.
    `shortest-path` and `depth-first` start at random roots.
    """
    graph = as_graph(graph)
    forest = forest_sampler(graph.adjacency, kind)(stream(whole_number("seed", seed), 0))
    return Graph(from_edges(graph.n_nodes, forest.edges()), graph.index)
