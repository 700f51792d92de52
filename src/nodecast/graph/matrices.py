"""From a user's adjacency matrix to rows of edges."""

from typing import Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.graph.columns import native
from nodecast.graph.edge_list import EdgeList


def as_csr(matrix: Any) -> Any:
    """A square matrix of real numbers, as a SciPy CSR array."""
    from scipy.sparse import csr_array

    try:
        if getattr(matrix, "format", None) == "coo" and matrix.dtype.kind in "iu":  # its repeats could wrap round
            matrix = type(matrix)((matrix.data.astype(np.float64), matrix.coords), matrix.shape)
        if getattr(matrix, "format", None) in ("csc", "bsr"):  # SciPy converts these without checking bounds
            matrix.check_format()
        matrix = csr_array(np.asarray(matrix) if isinstance(matrix, tuple) else native(matrix))
    except (TypeError, ValueError) as error:
        raise InputError(f"The adjacency matrix is not a matrix of numbers: {error}") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"An adjacency matrix is square and real; this one is {matrix.dtype} with the shape {matrix.shape}. "
            "For a row per point use Graph.from_features, and for a row per edge Graph.from_edges."
        )
    return matrix


def matrix_rows(matrix: Any, directed: bool) -> EdgeList:
    """A row for each stored entry of a square matrix, repeats included. One of booleans has no weights."""
    try:
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        entries = matrix.tocoo()
    except ValueError as error:
        raise InputError(f"The adjacency matrix is malformed: {error}.") from None
    weight = None if entries.dtype == bool else entries.data.astype(np.float64)
    ends = (end.astype(np.int32) for end in entries.coords)
    rows = EdgeList(next(ends), next(ends), weight, directed=(directed,))
    return rows.take(entries.data) if weight is None else rows
