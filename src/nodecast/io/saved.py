"""The saved graph, `.ncg`: the arrays of a `Graph`, mapped into memory as they are. docs/files.md has the format."""

import json
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from isal.isal_zlib import crc32

from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import is_adjacency
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.tables.edges import EdgeOptions

MAGIC = b"\x89NCG\r\n\x1a\n"
VERSION = 1

_PREFIX, _CHECKSUM = struct.Struct("<8sQ"), struct.Struct("<I")
_ARRAYS = {"indptr": pa.int64(), "indices": pa.int32(), "weights": pa.float64()}
_IDS = pa.int64(), pa.large_string()


@dataclass(frozen=True, eq=False)
class Saved:
    name: str
    stored: Graph

    def graph(self, options: EdgeOptions) -> Graph:
        if options != EdgeOptions(min_weight=options.min_weight):
            raise InputError(
                f"{self.name} is a saved graph, whose edges were settled when it was saved. Of the options for edges, "
                "only --min-weight applies. For the others, save it again from its source."
            )
        info = self.stored.info
        options.check_weighted(self.name, info.get("weighted", True))
        return options.finish(self.stored, [*info.get("notes", []), "read as a saved graph"])


def is_saved(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def open_saved(name: str, location: Path | bytes) -> Saved:
    """Kernels do not check bounds, so every array is checked here, whether or not the checksum holds."""
    if isinstance(location, bytes):
        data = pa.py_buffer(location)
    else:
        with pa.memory_map(os.fspath(location)) as file:
            data = file.read_buffer()
    try:
        magic, version = _PREFIX.unpack_from(data)
        if magic != MAGIC:
            raise ValueError("it does not start as a saved graph does")
        if version > VERSION:
            raise InputError(
                f"{name} is a saved graph of format version {version}, and this nodecast reads up to {VERSION}. "
                "Upgrade nodecast."
            )
        end = len(data) - _CHECKSUM.size
        if _CHECKSUM.unpack_from(data, end)[0] != crc32(data[:end]):
            raise ValueError("its checksum does not match")
        return Saved(name, _as_graph(pa.ipc.open_stream(data[_PREFIX.size : end]).read_next_batch()))
    except InputError:
        raise
    except (ValueError, struct.error, pa.ArrowException, OSError, StopIteration) as error:
        raise InputError(
            f"{name} is damaged or cut short: {error}. Copy it again, or save it again with nodecast graph."
        ) from None


def save(graph: Graph, stream: IO[bytes]) -> None:
    arrays = {"ids": _ids(graph.index), **dict(zip(_ARRAYS, map(pa.array, graph.adjacency.arrays), strict=True))}
    lists = {name: pa.LargeListArray.from_arrays([0, len(array)], array) for name, array in arrays.items()}
    batch = pa.record_batch(lists | {"info": pa.array([json.dumps(graph.info, default=np.generic.item)])})
    summing = _Summing(stream)
    summing.write(_PREFIX.pack(MAGIC, VERSION))
    with pa.ipc.new_stream(summing, batch.schema, options=pa.ipc.IpcWriteOptions(allow_64bit=True)) as writer:
        writer.write_batch(batch)
    stream.write(_CHECKSUM.pack(summing.checksum))


class _Summing:
    """As much of a stream as Arrow needs, with the checksum of all that has passed."""

    closed = False

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.checksum = stream, 0

    def write(self, data: Any) -> None:
        self.checksum = crc32(data, self.checksum)
        self._stream.write(data)


def _ids(index: Index) -> pa.Array:
    if not len(index):
        return pa.array([], pa.int64())
    if isinstance(index.column, list):
        raise InputError(
            f"A saved graph's ids are all 64-bit integers or all text, but these are not; the first is {index[0]!r}. "
            "Name the nodes by text, such as str(node)."
        )
    return (index.column if index.column.type in _IDS else index.column.cast(pa.large_string())).combine_chunks()


def _as_graph(batch: pa.RecordBatch) -> Graph:
    batch.validate(full=True)
    layouts = [{"ids": ids, **_ARRAYS} for ids in _IDS]
    schemas = [
        pa.schema({n: pa.large_list(t) for n, t in layout.items()} | {"info": pa.string()}) for layout in layouts
    ]
    if len(batch) != 1 or batch.schema not in schemas or any(column.null_count for column in batch.columns):
        raise ValueError("it lacks an array of a graph")
    ids, *arrays = (batch[name][0].values for name in layouts[0])
    adjacency = Adjacency(*(array.to_numpy() for array in arrays))
    if adjacency.n_nodes != len(ids) or not is_adjacency(*adjacency.arrays):
        raise ValueError("its arrays are not those of a graph")
    try:
        Index.of(ids)
    except InputError:
        raise ValueError("an id is empty or repeated") from None
    info = json.loads(batch["info"][0].as_py())
    if not isinstance(info, dict):
        raise ValueError("its description is no object")
    return Graph(adjacency, Index(pa.chunked_array([ids])), info)
