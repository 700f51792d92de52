"""A graph from a sparse matrix, read with the options of a table of edges."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array
from nodecast.core.errors import InputError
from nodecast.graph.columns import native
from nodecast.graph.graph import Graph, node_index
from nodecast.graph.matrices import as_csr
from nodecast.tables.edges import EdgeOptions, NumberedEdges
from nodecast.tables.table import Table

_NEARLY_ALL = 0.9
_FEWEST = 10  # rows; fewer may look like distances by chance


def matrix_graph(name: str, matrix: Any, nodes: Any, options: EdgeOptions, notes: list[str]) -> Graph:
    """`nodes` names the rows, or is None. A matrix of booleans has no weights."""
    if options.source or options.target or options.edge_features or options.type not in (None, "none"):
        raise InputError(f"{name} is a matrix, and has no columns for --source, --target, --type or --edge-feature.")
    matrix = matrix.astype(bool) if options.unweighted else matrix
    options.check_weighted(name, matrix.dtype != bool)
    if options.bipartite or options.distances or options.repeats or options.signed or options.partial:
        return _by_entries(name, matrix, nodes, options, notes)
    if matrix.shape[0] != matrix.shape[-1] and matrix.ndim == 2:
        raise InputError(
            f"{name} has the shape {matrix.shape}, but an adjacency matrix is square. Pass --bipartite if its rows and "
            "columns are two kinds of node, or --features if its rows are points; in Python, use read_graph(matrix, "
            "bipartite=True) or Graph.from_features."
        )
    try:
        matrix = as_csr(matrix)
        graph = Graph.from_scipy(matrix, nodes, directed=bool(options.directed))
    except InputError as error:
        signed = " If negative edges join opposites, pass --signed." * ("the weight -" in str(error))
        raise InputError(f"{name}: {error}{signed}") from None
    if options.distances is None and holds_distances(matrix, graph, name):
        raise InputError(
            f"{name} looks like each node's distances to its nearest neighbours, but weights are similarities. Pass "
            "--distances if larger means farther, or --no-distances if closer; in Python, read_graph(matrix, "
            "distances=True) or distances=False."
        )
    return options.finish(graph, notes)


def _by_entries(name: str, matrix: Any, nodes: Any, options: EdgeOptions, notes: list[str]) -> Graph:
    """Converting a matrix would add up repeated entries and lose its zeros, whatever they mean."""
    if not options.bipartite:
        as_csr(matrix)
    entries = matrix.tocoo()
    kept = entries.data if entries.dtype == bool else slice(None)
    ids = pa.chunked_array([pa.array(node_index(nodes, matrix.shape[0]).values)])
    rows, columns = (end[kept].astype(np.int64) for end in entries.coords)
    targets = pa.chunked_array([columns + (nodes is not None)]) if options.bipartite else ids.take(columns)
    weights = [] if entries.dtype == bool else [pa.chunked_array([native(entries.data)])]
    header = ["row", "column", "value"][: 2 + len(weights)]
    table = Table(name, [ids.take(rows), targets, *weights], header, lambda row: f"entry {row + 1:,}", tuple(notes))
    options = replace(options, source=1, target=2, weight=3 if weights else "none", bipartite=bool(options.bipartite))
    return NumberedEdges.of(table, options, ids).graph()


def holds_distances(matrix: Any, graph: Graph, name: str = "") -> bool:
    """Whether the square matrix of `graph`, dense or CSR, looks like distances. `name` is that of its file."""
    if not graph.adjacency.is_weighted:
        return False
    if "dist" in name.replace("\\", "/").rpartition("/")[2].lower().replace("district", ""):
        return True
    if isinstance(matrix, np.ndarray):
        return _is_metric(matrix)
    sizes = np.diff(matrix.indptr)
    if "merged_rows" not in graph.info or np.mean(sizes == sizes.max()) < _NEARLY_ALL:
        return False
    return _rows_rise(matrix) if graph.info["symmetric"] else _one_way_links_are_largest(matrix)


def _is_metric(matrix: Array) -> bool:
    """Whether the diagonal is zero, and a corner obeys the triangle inequality."""
    corner = matrix[:30, :30].astype(float)
    triangular = (corner[:, None, :] <= (corner[:, :, None] + corner) * (1 + 1e-6)).all()
    return bool(len(matrix) >= _FEWEST and triangular and not matrix.diagonal().any() and len(np.unique(corner)) > 3)


def _rows_rise(matrix: Any) -> bool:
    """A search lists as many neighbours in each row, the nearest first."""
    if matrix.shape[0] < _FEWEST or np.ptp(np.diff(matrix.indptr)) or matrix.indptr[1] < 3:
        return False
    steps = np.diff(matrix.data[: matrix.nnz].reshape(matrix.shape[0], -1).astype(float))
    return bool((steps >= 0).all() and steps.any(axis=1).mean() > 0.5)


def _one_way_links_are_largest(matrix: Any) -> bool:
    """If j is among the k nearest of i but not the reverse, then i is farther from j than all of j's own are."""
    matrix = as_csr(matrix).copy()  # SciPy would sort the user's rows in place
    matrix.eliminate_zeros()  # a point's distance to itself
    entries, farthest = matrix.tocoo(copy=True), matrix.max(axis=1).toarray().ravel()
    back = matrix[entries.col, entries.row]
    one_way = back == 0
    beyond, alike = (test(entries.data, farthest[entries.col])[one_way] for test in (np.greater, np.equal))
    mutual = np.allclose(back[~one_way], entries.data[~one_way], 1e-4, 0)
    return bool(mutual and beyond.any() and not one_way.all() and np.mean(beyond | alike) >= _NEARLY_ALL)
