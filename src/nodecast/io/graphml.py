"""Write a graph and a table of its nodes as GraphML, for Gephi and Cytoscape."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.core.threads import threaded
from nodecast.graph.graph import Graph
from nodecast.io.atomic import Destination
from nodecast.io.writers import BATCH, as_arrow, joined, packing

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_TEXT = pa.large_string()  # which may hold more than 2 GiB
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def write_graphml(graph: Graph, nodes: Any, destination: Destination = None) -> None:
    """`nodes` is a table whose first column holds the ids, starting with `graph.nodes`. The others are attributes."""
    table = as_arrow(nodes)
    ids = _escaped(table.column(0)).combine_chunks()
    titles = _escaped(pa.array(table.column_names)).to_pylist()
    keys = [
        f'<key id="d{at}" for="node" attr.name="{titles[at]}" attr.type="{_type(table.column(at).type)}"/>\n'
        for at in range(1, table.num_columns)
    ]
    source, target, weight = graph.adjacency.edges()

    def node_lines(start: int) -> pa.Buffer:
        rows = table.slice(start, BATCH).combine_chunks().to_batches()[0]
        data = (_text(f'<data key="d{at}">', _escaped(rows[at]), "</data>") for at in range(1, rows.num_columns))
        return joined(
            _text('<node id="', ids[start : start + BATCH], '">', *(d.fill_null("") for d in data), "</node>\n"), ""
        )

    def edge_lines(start: int) -> pa.Buffer:
        rows = slice(start, start + BATCH)
        ends = '<edge source="', ids.take(source[rows]), '" target="', ids.take(target[rows])
        weights = pa.array(weight[rows]).cast(_TEXT)
        return joined(_text(*ends, '"><data key="weight">', weights, "</data></edge>\n"), "")

    def chunks() -> Iterator[Any]:
        yield b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        yield "".join(keys).encode()
        yield b'<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n<graph edgedefault="undirected">\n'
        yield from threaded(node_lines, range(0, len(table), BATCH))
        yield from threaded(edge_lines, range(0, len(weight), BATCH))
        yield b"</graph>\n</graphml>\n"

    with packing(destination) as stream:
        for chunk in chunks():
            stream.write(chunk)


def _text(*pieces: Any) -> pa.Array:
    parts = (pa.scalar(piece, _TEXT) if isinstance(piece, str) else piece for piece in (*pieces, ""))
    return pc.binary_join_element_wise(*parts)


def _escaped(cells: Any) -> Any:
    plain, cells = _type(cells.type) != "string", cells.cast(_TEXT)
    if plain:
        return cells
    for cell in cells.filter(pc.match_substring_regex(cells, _NOT_XML))[:1]:
        raise InputError(f"XML cannot hold the control character in {cell.as_py()!r}. Write CSV or Parquet instead.")
    for character, entity in _ENTITIES.items():
        cells = pc.replace_substring(cells, character, entity)
    return cells


def _type(kind: pa.DataType) -> str:
    checks = {"double": pa.types.is_floating, "long": pa.types.is_integer, "boolean": pa.types.is_boolean}
    return next((name for name, check in checks.items() if check(kind)), "string")
