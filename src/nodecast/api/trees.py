"""Spanning trees as graphs."""

from nodecast.core.errors import whole_number
from nodecast.core.streams import stream
from nodecast.core.types import GraphLike
from nodecast.graph.assembly import from_edges
from nodecast.graph.graph import Graph
from nodecast.tables.coerce import as_graph
from nodecast.trees.spanning import Kind, forest_sampler


def spanning_tree(graph: GraphLike, kind: Kind = "random", seed: int = 0) -> Graph:
    """A spanning tree of each component: the first tree of a committee with the same seed.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    kind : {"random", "uniform", "kruskal", "mst", "shortest-path", "depth-first"}, default "random"
        ``"random"`` trees come in proportion to the product of their weights, and ``"uniform"`` ones equally often,
        both by Wilson's algorithm. ``"kruskal"`` is random, inexact and never slow. ``"mst"`` has the greatest total
        weight. ``"shortest-path"`` and ``"depth-first"`` start at random roots.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Graph
        The forest, with the graph's nodes and weights.

    Raises
    ------
    WorkLimitError
        If a ``"random"`` or ``"uniform"`` tree would take too long.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.spanning_tree(nc.generators.grid(3)).n_edges
    8
    """
    graph = as_graph(graph)
    forest = forest_sampler(graph.adjacency, kind)(stream(whole_number("seed", seed), 0))
    return Graph(from_edges(graph.n_nodes, forest.edges()), graph.index)
