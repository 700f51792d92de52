"""Look-ups in a store's log that need not read all of it."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from nodecast.graph.columns import key
from nodecast.live.encoding import from_cell, to_cell

_EVENTS = "SELECT change, time, author, request_id, node, label FROM labels JOIN changes USING (change)"


class Event(NamedTuple):
    """A label that was given, or with None taken back."""

    change: int
    time: str
    by: str | None
    request_id: str | None
    node: Any
    label: Any


def latest(database: Connection, count: int) -> list[Event]:
    """Newest first."""
    return _events(database, "ORDER BY change DESC, place DESC LIMIT ?", [count])


def of_nodes(database: Connection, nodes: Sequence[Any]) -> list[Event]:
    """Newest first. A node that was labelled before it joined the graph may be spelled either way."""
    cells = [to_cell(spelling) for node in nodes for spelling in {key(node), str(node)}]
    return _events(database, f"WHERE node IN ({','.join('?' * len(cells))}) ORDER BY change DESC", cells)


def of_request(database: Connection, request_id: str) -> tuple[list[Event], dict[str, Any]]:
    """The labels and the state that a request wrote."""
    query = "SELECT change, state FROM changes WHERE request_id = ? ORDER BY change DESC LIMIT 1"
    change, state = database.execute(query, [request_id]).fetchone() or (0, None)
    return _events(database, "WHERE change = ? ORDER BY place", [change]), json.loads(state or "{}")


def origin(database: Connection) -> tuple[str, int]:
    """The time and checksum of the first change, which tell one store from another."""
    return database.execute("SELECT time, checksum FROM changes WHERE change = 1").fetchone()


def _events(database: Connection, clauses: str, values: Sequence[Any]) -> list[Event]:
    rows = database.execute(f"{_EVENTS} {clauses}", values)
    return [Event._make([*row[:4], from_cell(row[4]), from_cell(row[5])]) for row in rows]
