"""Adjacency matrices: Matrix Market, and SciPy's .npz."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.graph.graph import Graph
from nodecast.io.graph_tables import check_declared
from nodecast.tables.edges import EdgeOptions
from nodecast.tables.matrices import matrix_graph


@dataclass(frozen=True, eq=False)
class Matrix:
    name: str
    format: str
    entries: Any  # a SciPy COO or CSR array, of bool if it has no weights
    nodes: pa.Array | None = None

    def graph(self, options: EdgeOptions) -> Graph:
        plain = self.entries.dtype == bool or options.unweighted
        weighting = "unweighted" if plain else "lengths" if options.distances else "weighted"
        note = f"read as {self.format}, {weighting}; nodes are row numbers from {int(self.nodes is not None)}"
        return matrix_graph(self.name, self.entries, self.nodes, options, [note])


def parse_matrix_market(name: str, text: bytes) -> Matrix:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    try:
        rows, columns, count, _, field, _ = mminfo(io.BytesIO(text))
        check_declared(name, max(rows, columns), len(text))
        if count > len(text):
            raise ValueError(f"It declares {count:,} entries, and is cut short")
        entries = coo_array(mmread(io.BytesIO(text + b"\n")))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name} is not valid Matrix Market. {str(error).rstrip('.')}.") from None
    nodes = pa.array(np.arange(1, rows + 1)).cast(pa.string())
    return Matrix(name, "Matrix Market", entries.astype(bool) if field == "pattern" else entries, nodes)


def parse_npz(name: str, data: bytes) -> Matrix:
    from scipy.sparse import load_npz

    try:
        entries = load_npz(io.BytesIO(data))
        if hasattr(entries, "check_format"):
            entries.check_format(full_check=True)
    except (ValueError, KeyError, TypeError, NotImplementedError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{name} is not a whole sparse matrix. Save the adjacency matrix with scipy.sparse.save_npz, or for "
            "an array of points, pass --features."
        ) from None
    check_declared(name, max(entries.shape), entries.data.nbytes + len(data) * 100)
    return Matrix(name, "a SciPy matrix", entries)
