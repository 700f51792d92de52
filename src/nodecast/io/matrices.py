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


@dataclass(frozen=True, eq=False)
class Matrix:
    name: str
    format: str
    entries: Any  # a SciPy COO or CSR array, of bool if it has no weights
    nodes: pa.Array | None = None

    def graph(self, options: EdgeOptions) -> Graph:
        entries = self.entries
        if options.unweighted:
            entries = entries.astype(bool)
        options.check_weighted(self.name, entries.dtype != bool)
        if options.distances and entries.dtype.kind in "iuf":
            entries = entries.astype(float)
            np.divide(1, entries.data, out=entries.data, where=entries.data > 0)
        try:
            graph = Graph.from_scipy(entries, self.nodes, repeats=options.merging)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        numbering = "from 0" if self.nodes is None else "from 1"
        weighting = "unweighted" if entries.dtype == bool else "lengths" if options.distances else "weighted"
        return options.finish(graph, [f"read as {self.format}, {weighting}; nodes are row numbers {numbering}"])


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
