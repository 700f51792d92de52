"""Names and tables as a store holds them: data only. docs/store-format.md describes the format."""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Edges
from nodecast.graph.columns import Column, plain, to_numpy

Tables = dict[str, pa.Table]
_PART = 1 << 26  # bytes in one row; SQLite takes at most 1e9


def to_json(name: Any) -> str:
    """An id or a label, or a refusal of one that would not come back as it is."""
    try:
        text = json.dumps(name, ensure_ascii=False, allow_nan=False, default=_number)
        text.encode()
    except (TypeError, ValueError):
        raise InputError(
            f"A store cannot hold {name!r}. Name nodes and classes by Unicode text, finite numbers or tuples of those."
        ) from None
    return text


def from_json(text: str | bytes) -> Any:
    return _with_tuples(json.loads(text))


def to_cell(name: Any) -> Any:
    """Text and 64-bit integers as themselves, so that plain SQL can read them, and anything else as JSON bytes."""
    if name is None or (type(name) is int and abs(name) < 2**63) or (type(name) is str and name.isascii()):
        return name
    text = to_json(name)
    return json.loads(text) if isinstance(name, str) else text.encode()


def from_cell(cell: Any) -> Any:
    return from_json(cell) if isinstance(cell, bytes) else cell


def graph_tables(names: Column, edges: Edges) -> Tables:
    """New nodes, and the weights that are set."""
    nodes = {"json": list(map(to_json, names))} if isinstance(names, list) else {"id": names}
    return {"nodes": pa.table(nodes), "edges": pa.table(edges._asdict())}


def edges_of(table: pa.Table) -> Edges:
    return Edges(*(to_numpy(table[name]) for name in Edges._fields))


def names_column(table: pa.Table) -> Column:
    return table["id"] if "id" in table.column_names else list(map(from_json, table["json"].to_pylist()))


def to_parts(table: pa.Table) -> Iterator[tuple[int, memoryview]]:
    """The table as an Arrow stream, in parts, each with its checksum."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    data = memoryview(sink.getvalue())
    for start in range(0, len(data), _PART):
        yield zlib.crc32(data[start : start + _PART]), data[start : start + _PART]


def from_parts(parts: Sequence[tuple[int, bytes]]) -> pa.Table:
    if any(zlib.crc32(data) != checksum for checksum, data in parts):
        raise ValueError("a checksum does not match")
    table = pa.ipc.open_stream(b"".join(data for _, data in parts)).read_all()
    table.validate(full=True)
    return table


def _number(value: Any) -> Any:
    if not isinstance(number := plain(value), int | float):
        raise TypeError
    return number


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
