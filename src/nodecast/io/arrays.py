"""Dense arrays as edges, an adjacency matrix or labels: NumPy's .npy and .npz, and MATLAB's .mat."""

import io
import zipfile
import zlib
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory
from nodecast.io.graph_tables import check_declared
from nodecast.io.matrices import Matrix, parse_npz
from nodecast.tables.table import Table

Role = Literal["graph", "labels", "features"]

_USUAL = {
    "graph": ("a", "adj", "adjacency", "network", "net", "w", "homo", "edge_index", "edges"),
    "labels": ("label", "labels", "node_labels", "node_label", "group", "gnd", "class", "classes", "y"),
    "features": ("x", "features", "node_features", "attributes", "fea", "local_info"),
}


def is_numpy(data: bytes) -> bool:
    return data.startswith(b"\x93NUMPY") or (data.startswith(b"PK") and b".npy" in data[:256])


def dense_arrays(name: str, data: bytes) -> dict[str, Any] | None:
    """Those of an .npz file by name, or an .npy file's under the empty name. None if it holds a sparse matrix."""
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        return None if {"format", "shape", "data"} <= set(loaded) else dict(loaded)
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        cause = "holds Python objects, which are not loaded" if "pickle" in str(error) else "is damaged or cut short"
        raise InputError(f"{name} {cause}. Save numbers with numpy.save, and text as an array of str.") from None


def parse_numpy(name: str, data: bytes, variable: str | None, role: Role) -> Table | Matrix:
    arrays = dense_arrays(name, data)
    return parse_npz(name, data) if arrays is None else _content(name, "NumPy", arrays, variable, role, 0)


def parse_matlab(name: str, data: bytes, variable: str | None, role: Role) -> Table | Matrix:
    from scipy.io import loadmat

    try:
        loaded = loadmat(io.BytesIO(data), simplify_cells=True)
    except NotImplementedError:
        raise InputError(
            f"{name} is a MATLAB 7.3 file, which is not read. Save it again with save(..., '-v7')."
        ) from None
    except Exception as error:  # SciPy raises a dozen kinds for a damaged file
        raise InputError(f"{name} cannot be read as a MATLAB file: {error}") from None
    arrays: dict[str, Any] = {}
    for key, value in loaded.items():
        arrays |= {f"{key}.{field}": part for field, part in value.items()} if isinstance(value, dict) else {key: value}
    return _content(name, "MATLAB", arrays, variable, role, 1)


def _content(
    name: str, format: str, arrays: dict[str, Any], variable: str | None, role: Role, first: int
) -> Table | Matrix:
    """`first` is the number of the node in the first row."""
    arrays = {key: array for key, array in arrays.items() if getattr(array, "ndim", 0) in (1, 2)}
    key = _choose(name, arrays, variable, role)
    array, format = arrays[key], f"{format}'s {key!r}" if key else f"a {format} array"
    if hasattr(array, "check_format"):
        check_declared(name, max(array.shape), array.data.nbytes + array.indptr.nbytes)
        try:
            array.check_format(full_check=True)
        except ValueError as error:
            raise InputError(f"{name}: The sparse matrix {key!r} is damaged: {error}.") from None
    elif array.dtype.kind not in "biufUSO":
        raise InputError(f"{name}: {format} holds {array.dtype}, not numbers or text.")
    if role == "labels":
        return _labels(name, array, first).noting(f"read as {format}; nodes are row numbers from {first}")
    if role == "graph" and not _is_adjacency(name, array):
        return _edges(name, array).noting(f"read as {format}")
    from scipy.sparse import coo_array

    nodes = pa.array(np.arange(1, array.shape[0] + 1)).cast(pa.string()) if first else None
    return Matrix(name, format, coo_array(array if hasattr(array, "tocoo") else array.astype(float)), nodes)


def _choose(name: str, arrays: dict[str, Any], variable: str | None, role: Role) -> str:
    square = [key for key, array in arrays.items() if role == "graph" and array.shape == array.shape[:1] * 2]
    usual = [key for key in arrays if key.rpartition(".")[2].lower() in _USUAL[role]]
    chosen = [key for key in arrays if key == variable] if variable else usual or square or list(arrays)
    if len(chosen) != 1:
        listing = ", ".join(f"{key!r} of the shape {array.shape}" for key, array in arrays.items()) or "no array"
        raise InputError(f"{name} holds {listing}. Name one with --{'labels-' * (role == 'labels')}sheet.")
    return chosen[0]


def _is_adjacency(name: str, array: Any) -> bool:
    if hasattr(array, "tocoo"):
        return True
    if array.shape != array.shape[:1] * 2 or array.dtype.kind not in "biuf":
        return False
    if len(array) == 2 or (len(array) == 3 and (array.diagonal().any() or (array != array.T).any())):
        raise InputError(
            f"{name}: An array of the shape {array.shape} may be edges or an adjacency matrix. Save the edges as CSV, "
            "or the matrix with scipy.sparse.save_npz."
        )
    return True


def _edges(name: str, array: Any) -> Table:
    """A row or a column for each edge: its two ends, and perhaps a weight."""
    columns = array if array.ndim == 2 and (len(array) == 2 or array.shape[1] > 3) else array.T
    if array.ndim != 2 or len(columns) not in (2, 3) or (array.dtype.kind == "f" and (columns[:2] % 1).any()):
        raise InputError(
            f"{name} holds {array.dtype} of the shape {array.shape}. Edges are two rows or columns of ids, with or "
            "without weights, and an adjacency matrix is square. For points, pass --features."
        )
    return Table(name, [*map(_column, columns)], ["source", "target", "weight"][: len(columns)])


def _labels(name: str, array: Any, first: int) -> Table:
    """A class for each node, or a column of flags for each class."""
    if array.ndim == 1 or 1 in array.shape:
        labels = np.ravel(array.toarray() if hasattr(array, "toarray") else array)
        nodes = np.arange(len(labels))
    else:
        from scipy.sparse import coo_array

        check_memory(array.size, f"Reading {name}", BEYOND_ONE_MACHINE)
        if array.dtype.kind not in "biuf" or ((flags := coo_array(array * 1.0)).data != 1).any():
            raise InputError(
                f"{name} holds an array of the shape {array.shape}. Labels are a class for each node, or a column of "
                "0 and 1 for each class. Save others as CSV."
            )
        order = np.argsort(flags.row, kind="stable")
        nodes, labels = flags.row[order], flags.col[order] + first
    return Table(name, [_column(nodes + first), _column(labels)], ["node", "label"])


def _column(values: Any) -> pa.ChunkedArray:
    if values.dtype.kind == "O":  # MATLAB's cells, of which an empty one is an empty array
        values = np.array([str(cell) if np.size(cell) else "" for cell in values])
    native = np.char.strip(values.astype(str)) if values.dtype.kind in "US" else values
    return pa.chunked_array([np.ascontiguousarray(native, native.dtype.newbyteorder("="))])
