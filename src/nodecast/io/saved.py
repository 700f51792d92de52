"""The saved graph, `.ncg`: the arrays of a `Graph`, mapped into memory as they are. See docs/saved-graph.md."""

import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from isal.isal_zlib import crc32

from nodecast.core.errors import InputError
from nodecast.graph.graph import Graph, changed
from nodecast.io.records import from_record, to_record
from nodecast.tables.edges import EdgeOptions

MAGIC = b"\x89NCG\r\n\x1a\n"
VERSION = 2

_PREFIX, _CHECKSUM = struct.Struct("<8sQ"), struct.Struct("<I")


@dataclass(frozen=True, eq=False)
class Saved:
    name: str
    stored: Graph
    from_file: bool = True

    def graph(self, options: EdgeOptions) -> Graph:
        kind = "none" if options.partial and options.type else None  # as one of several tables
        if options != EdgeOptions(min_weight=options.min_weight, partial=options.partial, type=kind):
            raise InputError(
                f"{self.name} is a saved graph, whose edges were settled when it was saved. Of the options for edges, "
                "only --min-weight applies. For the others, save it again from its source."
            )
        options.check_weighted(self.name, self.stored.info.get("weighted", True))
        return options.finish(self.stored, ["read as a saved graph"] * self.from_file)


def is_saved(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def open_saved(name: str, location: Path | bytes) -> Saved:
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
        return Saved(name, from_record(pa.ipc.open_stream(data[_PREFIX.size : end]).read_next_batch()))
    except InputError:
        raise
    except (ValueError, struct.error, pa.ArrowException, OSError, StopIteration) as error:
        raise InputError(
            f"{name} is damaged or cut short: {error}. Copy it again, or save it again with nodecast graph."
        ) from None


def save(graph: Graph, stream: IO[bytes]) -> None:
    # Rows that were kept only so that a store can add to light edges may be ten times the graph.
    needless = graph.edge_list is not None and not graph.edge_list.adds_to(graph.info)
    batch = to_record(changed(graph, edge_list=None) if needless else graph)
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
