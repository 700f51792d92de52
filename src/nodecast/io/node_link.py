"""JSON: the node-link graphs of NetworkX, D3 and Cytoscape.js, Neo4j's export, and records as a table."""

import json
from typing import Any, TypeGuard

from nodecast.core.errors import InputError
from nodecast.io.graph_tables import GraphTables, Records
from nodecast.tables.table import Table

_NESTED = ("data", "attributes", "properties")  # where programs keep the attributes of a node or an edge
_IDS = ("id", "key", "name")


def parse_json(name: str, text: str) -> GraphTables | Table:
    document = _document(name, text)
    if isinstance(document, dict):
        lists = document.get("elements", document)
        edges = next(
            (lists[key] for key in ("edges", "links", "rels") if isinstance(lists, dict) and key in lists), None
        )
        if _are_records(edges) and _are_records(nodes := lists.get("nodes", [])):
            return _network(name, nodes, edges, document.get("directed"))
        if document and all(isinstance(label, str | bool | None) for label in document.values()):
            rows = [{"node": node, "label": label} for node, label in document.items()]
            return _table(Records(name, unit="entry"), rows).noting("read as JSON")
    elif _are_records(document) and document:
        if all(record.get("type") in ("node", "relationship") and "id" in record for record in document):
            nodes, edges = ([record for record in document if record["type"] == k] for k in ("node", "relationship"))
            return _network(name, nodes, edges, True)
        return _table(Records(name, unit="record"), document).noting("read as JSON")
    raise InputError(
        f"{name} is JSON, but neither a graph with the lists 'nodes' and 'edges' (or 'links'), nor a list of "
        "records, nor an object from node to label."
    )


def _document(name: str, text: str) -> Any:
    """The one value, or a list of the values of JSON Lines. Numbers stay as they are written."""
    decoder, values, at = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str), [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno:,}: The JSON is faulty or cut short: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{name}: The nesting of the JSON is too deep.") from None
    return values[0] if len(values) == 1 else values


def _network(name: str, nodes: list[Any], edges: list[Any], directed: Any) -> GraphTables:
    nodes, edges = [*map(_flat, nodes)], [*map(_flat, edges)]
    for edge in edges:
        if "source" not in edge and isinstance(edge.get("start"), dict):  # Neo4j's
            edge |= {"source": edge.pop("start"), "target": edge.pop("end", None), "type": edge.pop("label", None)}
            directed = True
        for end, other in (("source", "from"), ("target", "to")):
            node = edge[end] if end in edge else edge.pop(other, None)
            edge[end] = _text(node.get("id") if isinstance(node, dict) else node)
    key = next((key for key in _IDS if nodes and key in nodes[0]), None)
    ends, numbers = {edge[end] for edge in edges for end in ("source", "target")}, [*map(str, range(len(nodes)))]
    keys = ["id" if key is None else key]
    if nodes and (key is None or (ends <= {*numbers} and not ends <= {_text(node.get(key)) for node in nodes})):
        nodes, keys = [node | {"number": n} for node, n in zip(nodes, numbers, strict=True)], ["number"]  # as D3 links
    return GraphTables(
        "node-link JSON",
        _table(Records(name, *keys, unit="node"), nodes),
        _table(Records(name, "source", "target", unit="edge"), edges),
        usual_id=key,
        directed=directed if isinstance(directed, bool) else None,
    )


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    nested = [record.pop(key) for key in _NESTED if isinstance(record.get(key), dict)]
    return {key: value for part in (*nested, record) for key, value in part.items()}


def _table(records: Records, items: list[dict[str, Any]]) -> Table:
    for number, item in enumerate(items, 1):
        row = records.add(number, *(_text(item.get(key)) for key in records.keys))
        for attribute, value in item.items():
            if attribute not in records.keys:
                records.set(row, attribute, _text(value))
    return records.table()


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _are_records(items: Any) -> TypeGuard[list[Any]]:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)
