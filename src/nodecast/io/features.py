"""Read a row of numbers for each node: a table, NumPy's .npy or .npz, or a sparse matrix."""

import re
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.core.types import TableSource
from nodecast.io.arrays import dense_arrays, is_numpy
from nodecast.io.formats import Dialect, load, opened
from nodecast.io.graph_tables import GraphTables
from nodecast.io.matrices import Matrix
from nodecast.io.saved import Saved
from nodecast.io.source import Source
from nodecast.tables.features import FeatureColumns, Features, table_features
from nodecast.tables.table import Choice

_VALUES, _IDS = ("x", "features", "embeddings"), ("ids", "id", "nodes", "names")
_WORD2VEC = re.compile(rb"\d+ (\d+)\r?\n([^\n]*)")  # the numbers of rows and of features, then the first row


def read_features(
    path: TableSource | IO[bytes],
    id: Choice = None,
    *,
    label: Choice = None,
    skip: Sequence[str | int] = (),
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbatim: bool = False,
) -> Features:
    """Read points, a row of numbers each, to join into a nearest-neighbour graph.

    For the features of a graph that has edges already, use `read_graph` or `Graph.with_features`.

    Parameters
    ----------
    path : path, open file or frame
        A table, NumPy's .npy or .npz, a sparse matrix, or word2vec's text format.
    id : str or int, optional
        The column of ids, by name or by number from 1. With ``"none"``, nodes are row numbers.
    label : str or int, optional
        A column of labels, which is no feature.
    skip : sequence of str or int
        Other columns to leave out.
    header : bool, optional
        Whether the first row names the columns.
    delimiter : str, optional
        What separates the cells of a text file.
    encoding : str, optional
        The encoding of a text file, if not UTF-8.
    sheet : str, optional
        The sheet of a workbook.
    verbatim : bool, default False
        Keep the apostrophe of a cell such as ``'=1+1``.

    Returns
    -------
    Features
        With ``values``, ``nodes``, ``notes`` on what was chosen, and ``graph(k)``, which joins the points.

    Examples
    --------
    >>> import nodecast as nc
    >>> from pathlib import Path
    >>> _ = Path("points.csv").write_text("id,x,y\\na,0.5,1\\nb,0.7,1\\nc,9.5,4\\n")
    >>> nc.read_features("points.csv").graph(k=1)
    <Graph: 3 nodes, 2 edges, 2 features>
    """
    source = opened(path)
    if isinstance(source, Source):
        if (features := from_numpy(source, id)) is not None:
            return _without_columns(features, label, skip)
        if (sizes := _WORD2VEC.match(source.data)) and len(sizes[2].split()) == int(sizes[1]) + 1 > 2:
            source, id, header, delimiter = Source(source.name, b"# " + source.data), id or 1, False, delimiter or " "
    content = load(source, Dialect(delimiter, encoding, sheet, verbatim), header)
    if isinstance(content, GraphTables | Saved):
        raise InputError(f"{content.name} is a graph already, not a table of features.")
    if isinstance(content, Matrix):
        note = f"read as {content.format}; nodes are row numbers from {int(content.nodes is not None)}"
        return _without_columns(Features(content.name, content.entries, content.nodes, (note,)), label, skip, id)
    return table_features(content, FeatureColumns(id, label, skip, header))


def from_numpy(source: Source, id: Choice) -> Features | None:
    """None unless the file holds dense arrays."""
    name = source.name
    if not is_numpy(source.data) or (arrays := dense_arrays(name, source.data)) is None:
        return None
    arrays = {key or "features": array for key, array in arrays.items()}
    listing = ", ".join(f"{key!r} of the shape {np.shape(array)}" for key, array in arrays.items())
    tables = [key for key, array in arrays.items() if np.ndim(array) == 2]
    tables = [key for key in tables if key.lower() in _VALUES] or tables
    if len(tables) != 1:
        raise InputError(f"{name} holds {listing}. Save one array with a row per point and a column per feature, as X.")
    values, notes = arrays[tables[0]], [f"features from the array {tables[0]!r}"] * (len(arrays) > 1)
    key = next((key for key in arrays if key.lower() in _IDS), None) if id is None else str(id)
    if key in (None, "none"):
        return Features(name, values, None, (*notes, "nodes are row numbers from 0"))
    if np.shape(arrays.get(key, ())) != (len(values),):
        raise InputError(f"{name} has no array {key!r} with an id for each row. It holds {listing}.")
    return Features(name, values, arrays[key].astype(str), (*notes, f"nodes from the array {key!r}"))


def _without_columns(features: Features, label: Choice, skip: Sequence[Any], id: Choice = None) -> Features:
    if label is not None or skip or id not in (None, "none"):
        raise InputError(f"{features.name} is a matrix, and has no columns for --label, --skip or --id to name.")
    return features
