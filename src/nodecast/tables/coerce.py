"""Accept a graph in any form that users hold one."""

from typing import Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.graph.graph import Graph
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.table import Table, is_frame


def as_graph(graph: Any) -> Graph:
    """A `Graph`, from itself, a SciPy matrix, a frame of edges, or a graph of NetworkX, igraph or PyTorch Geometric."""
    if isinstance(graph, Graph):
        return graph
    if is_frame(graph):
        return NumberedEdges.of(Table.of(graph), EdgeOptions()).graph()
    if hasattr(graph, "tocsr"):
        return Graph.from_scipy(graph)
    if hasattr(graph, "is_multigraph"):
        return Graph.from_networkx(graph)
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph)
    if hasattr(graph, "edge_index"):
        return _from_edge_index(graph.edge_index, getattr(graph, "edge_weight", None), graph.num_nodes)
    if len(getattr(graph, "shape", ())) == 2:
        return _from_edge_index(graph)
    raise InputError(
        "The graph must be a Graph, a SciPy sparse matrix, a frame of edges, a NetworkX or igraph graph, or an "
        f"edge_index array, not {type(graph).__name__}. Make one with read_graph, Graph.from_edges, Graph.from_scipy "
        "or Graph.from_features."
    )


def _from_igraph(graph: Any) -> Graph:
    """Nodes are the vertices' `name`, or else their numbers."""
    ends = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    weight = graph.es["weight"] if graph.is_weighted() else None
    if not graph.is_named():
        return Graph.from_edges(ends[:, 0], ends[:, 1], weight, range(graph.vcount()))
    names = np.fromiter(graph.vs["name"], object, graph.vcount())
    return Graph.from_edges(names[ends[:, 0]], names[ends[:, 1]], weight, names)


def _from_edge_index(edge_index: Any, weight: Any = None, count: int | None = None) -> Graph:
    """Two rows of node numbers. The nodes are 0 to the highest of them, unless `count` says how many."""
    ends = _array(edge_index)
    # A bare 2 x 2 array of zeros and ones could be an adjacency matrix as well.
    ambiguous = count is None and ends.shape == (2, 2) and np.isin(ends, (0, 1)).all()
    if len(ends) != 2 or ends.dtype.kind not in "iu" or ends.min(initial=0) < 0 or ambiguous:
        raise InputError(
            f"An array is taken for an edge_index, two rows of node numbers; this one is {ends.dtype} with the shape "
            f"{ends.shape}. Use Graph.from_scipy for an adjacency matrix, Graph.from_edges(*array.T) for a row per "
            "edge, and Graph.from_features for a row per point."
        )
    count = count or (int(ends.max()) + 1 if ends.size else 0)
    if count > 10_000_000 + 100 * ends.size:
        raise InputError(
            f"An edge_index numbers nodes from 0, but this one has {ends.shape[1]:,} edges on {count:,} nodes. If "
            "the numbers are ids, use Graph.from_edges(*array)."
        )
    return Graph.from_edges(ends[0], ends[1], None if weight is None else _array(weight), range(count))


def _array(tensor: Any) -> np.ndarray:
    return np.asarray(tensor.detach().cpu() if hasattr(tensor, "detach") else tensor)
