"""GML: nested lists of keys and values.

NetworkX's reader refuses repeated edges, which published files have, and takes `1e-05` for 1.
"""

import html
import re
from dataclasses import replace

from nodecast.core.errors import InputError
from nodecast.io.graph_tables import GraphTables, Records, check_depth

_ITEM = re.compile(
    r"""(?:\s+|\#[^\n]*)*+
    (?: (?P<key>[^\s\[\]"]+) (?:\s+|\#[^\n]*)*+ (?: (?P<open>\[) | "(?P<quoted>[^"]*)" | (?<=\s)(?P<bare>[^\s\[\]"]+) )
      | (?P<close>\]) | (?P<stray>.) | \Z )""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w+;")


def parse_gml(name: str, text: str) -> GraphTables:
    kinds = {"node": Records(name, "id"), "edge": Records(name, "source", "target")}
    path: list[str] = []
    values: dict[str, str] = {}
    line, counted, graphs, directed = 1, 0, 0, False
    for item in _ITEM.finditer(text):
        key, opened, quoted, bare, closed, stray = item.groups()
        if opened or stray or (closed and not path):
            if len(path) < 2 or not opened:
                line, counted = line + text.count("\n", counted, item.end()), item.end()
            if not opened:
                raise InputError(f"{name}, line {line:,}: This is not GML: a key, a value or a bracket is missing.")
            path.append(key)
            check_depth(name, line, len(path))
            graphs += path == ["graph"]
            values = {} if len(path) == 2 else values
        elif closed:
            if len(path) == 2 and path[0] == "graph" and (records := kinds.get(path[1])):
                row = records.add(line, *(values.pop(key, None) for key in records.keys))
                for attribute, value in values.items():
                    records.set(row, attribute, value)
            path.pop()
        elif key == "directed" and path == ["graph"]:
            directed = (bare or quoted) == "1"
        elif key and len(path) == 2:
            values[key] = bare or _ENTITY.sub(lambda entity: html.unescape(entity[0]), quoted)
    if path:
        raise InputError(f"{name} is cut short: the GML list {path[-1]!r} is not closed with ].")
    if graphs != 1:
        raise InputError(f"{name} holds {graphs} graphs. Save one graph a file.")
    network = GraphTables("GML", kinds["node"].table(), kinds["edge"].table(), directed=directed)
    # NetworkX and igraph count the nodes from 0, and keep their ids in an attribute.
    counted_up = network.nodes.columns[0].to_pylist() == [*map(str, range(len(network.nodes)))]
    return replace(network, usual_id=network.rival_id()) if counted_up else network
