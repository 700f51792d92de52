"""All of a `Graph` as one row of Arrow lists, and back. docs/saved-graph.md lists the columns."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import HEAVIEST, is_adjacency
from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.neighbors.point_set import PointSet
from nodecast.neighbors.points import is_sparse

_ADJACENCY = {"indptr": np.int64, "indices": np.int32, "weights": np.float64}
_IDS = pa.int64(), pa.large_string()
_FLOATS = np.float32, np.float64

Arrays = dict[str, Any]


def to_record(graph: Graph) -> pa.RecordBatch:
    arrays: Arrays = {"ids": _ids(graph.index)}
    arrays |= dict(zip(_ADJACENCY, graph.adjacency.arrays, strict=True))
    layout: dict[str, Any] = {}
    if (rows := graph.edge_list) is not None:
        layout["edges"] = {"types": rows.types, "directed": rows.directed, "signed": rows.signed}
        layout["edges"]["features"] = list(rows.features)
        arrays |= {f"edges.{name}": getattr(rows, name) for name in ("source", "target", "weight", "type")}
        arrays |= {f"edges.feature.{at}": values for at, values in enumerate(rows.features.values())}
    if (features := graph.node_features) is not None:
        layout["features"] = {"numbers": features.number_names, "categories": features.category_names}
        arrays |= {f"features.{name}": getattr(features, name).ravel("F") for name in ("numbers", "categories")}
        arrays |= {f"features.levels.{at}": levels for at, levels in enumerate(features.levels)}
        arrays["features.present"] = features.present
        if features.sparse is not None:
            layout["features"]["sparse"] = features.sparse.shape[1]
            arrays |= _sparse_arrays("features.sparse", features.sparse)
    if (point_set := graph.point_set) is not None:
        points, columns = point_set.points, point_set.columns and list(point_set.columns)
        layout["points"] = {"k": point_set.k, "metric": point_set.metric, "width": points.shape[1], "columns": columns}
        arrays |= _sparse_arrays("points", points) if is_sparse(points) else {"points.values": points.ravel()}
        arrays["points.scale"] = point_set.width
    flat = {name: a if isinstance(a, pa.Array) else pa.array(a) for name, a in arrays.items() if a is not None}
    texts = {"info": graph.info} | ({"layout": layout} if layout else {})
    return pa.record_batch(
        {name: pa.LargeListArray.from_arrays([0, len(array)], array) for name, array in flat.items()}
        | {name: pa.array([json.dumps(text, default=np.generic.item)]) for name, text in texts.items()}
    )


def from_record(record: pa.RecordBatch) -> Graph:
    """The graph, on the record's own memory. A flaw raises ValueError.

    Kernels do not check bounds, so every array is checked here.
    """
    record.validate(full=True)
    if len(record) != 1 or any(column.null_count for column in record.columns):
        raise ValueError("it lacks an array of a graph")
    try:
        reader = _Reader(record)
        adjacency = Adjacency(*(reader.array(name, kind) for name, kind in _ADJACENCY.items()))
        index = reader.index()
        if adjacency.n_nodes != len(index) or not is_adjacency(*adjacency.arrays):
            raise ValueError("its arrays are not those of a graph")
        layout = reader.description("layout") if "layout" in record.schema.names else {}
        parts = {"points": reader.point_set, "edges": reader.edge_list, "features": reader.features}
        found: Any = [read(layout[name], len(index)) if name in layout else None for name, read in parts.items()]
        return Graph(adjacency, index, reader.description("info"), *found)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it lacks a part of a graph ({error})") from None


def _ids(index: Index) -> pa.Array:
    if not len(index):
        return pa.array([], pa.int64())
    if isinstance(index.column, list):
        raise InputError(
            f"A saved graph's ids are all 64-bit integers or all text, but these are not; the first is {index[0]!r}. "
            "Name the nodes by text, such as str(node)."
        )
    return (index.column if index.column.type in _IDS else index.column.cast(pa.large_string())).combine_chunks()


def _sparse_arrays(name: str, matrix: Any) -> Arrays:
    arrays = matrix.data, matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int64, copy=False)
    return dict(zip((f"{name}.values", f"{name}.indices", f"{name}.indptr"), arrays, strict=True))


class _Reader:
    def __init__(self, record: pa.RecordBatch) -> None:
        self._record = record

    def has(self, name: str) -> bool:
        return name in self._record.schema.names

    def description(self, name: str) -> dict[str, Any]:
        description = json.loads(self._record[name][0].as_py())
        if not isinstance(description, dict):
            raise ValueError("its description is no object")
        return description

    def values(self, name: str, *kinds: pa.DataType) -> pa.Array:
        values = self._record[name][0].values
        if values.type not in kinds or values.null_count:
            raise ValueError(f"its array {name} is of the wrong type, or has gaps")
        return values

    def array(self, name: str, kind: Any, length: int | None = None, within: tuple[Any, Any] | None = None) -> Array:
        """`kind` may be several types. `within` gives the least and the greatest value allowed."""
        kinds = map(pa.from_numpy_dtype, kind if isinstance(kind, tuple) else (kind,))
        array = self.values(name, *kinds).to_numpy(zero_copy_only=False)
        if length not in (None, len(array)):
            raise ValueError(f"its array {name} has the wrong length")
        if within and len(array) and not within[0] <= array.min() <= array.max() <= within[1]:
            raise ValueError(f"its array {name} has a value out of range")
        return array

    def index(self) -> Index:
        ids = self.values("ids", *_IDS)
        try:
            Index.of(ids)
        except InputError:
            raise ValueError("an id is empty or repeated") from None
        return Index(pa.chunked_array([ids]))

    def edge_list(self, layout: dict[str, Any], n: int) -> EdgeList:
        types, directed = tuple(map(str, layout["types"])), tuple(map(bool, layout["directed"]))
        if not 0 < len(types) == len(directed):
            raise ValueError("its types of edge are not described")
        source = self.array("edges.source", np.int32, None, (0, n - 1))
        m, lightest = len(source), -HEAVIEST if layout["signed"] else 0
        return EdgeList(
            source,
            self.array("edges.target", np.int32, m, (0, n - 1)),
            self.array("edges.weight", np.float64, m, (lightest, HEAVIEST)) if self.has("edges.weight") else None,
            self.array("edges.type", np.int32, m, (0, len(types) - 1)) if len(types) > 1 else None,
            types,
            directed,
            bool(layout["signed"]),
            {str(name): self.array(f"edges.feature.{at}", np.float64, m) for at, name in enumerate(layout["features"])},
        )

    def features(self, layout: dict[str, Any], n: int) -> FeatureMatrix:
        number_names, category_names = (tuple(map(str, layout[name])) for name in ("numbers", "categories"))
        numbers = self.array("features.numbers", np.float32).reshape(len(number_names), n).T
        categories = self.array("features.categories", np.int32).reshape(len(category_names), n).T
        levels = tuple(self.values(f"features.levels.{at}", pa.large_string()) for at in range(len(category_names)))
        for codes, own in zip(categories.T, levels, strict=True):
            if codes.min(initial=-1) < -1 or codes.max(initial=-1) >= len(own):
                raise ValueError("a category has no name")
        sparse = self.sparse("features.sparse", np.float32, n, layout["sparse"]) if "sparse" in layout else None
        present = self.array("features.present", np.bool_, n)
        return FeatureMatrix(numbers, categories, sparse, present, number_names, category_names, levels)

    def point_set(self, layout: dict[str, Any], n: int) -> PointSet:
        k, width, columns = layout["k"], layout["width"], layout["columns"]
        if k < 1 or layout["metric"] not in ("euclidean", "cosine") or (columns and len(columns) != width):
            raise ValueError("its points are not described")
        if self.has("points.indptr"):
            points = self.sparse("points", _FLOATS, n, width)
        else:
            points = self.array("points.values", _FLOATS, n * width).reshape(n, width)
        return PointSet(points, self.array("points.scale", np.float64, n), int(k), layout["metric"], columns)

    def sparse(self, name: str, kind: Any, n: int, width: int) -> Any:
        from scipy.sparse import csr_array

        arrays = (("values", kind), ("indices", np.int32), ("indptr", np.int64))
        matrix = csr_array(tuple(self.array(f"{name}.{part}", own) for part, own in arrays), (n, width), copy=True)
        matrix.check_format()
        return matrix
