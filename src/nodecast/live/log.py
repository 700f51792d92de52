"""The tables of a store: settings, and a checksummed log of changes that only grows. See docs/store-format.md.

Damage is a `ValueError` here.
"""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pyarrow as pa

from nodecast.live.encoding import from_cell, from_json, from_parts, to_cell, to_json, to_parts

VERSION = 2
APPLICATION_ID = int.from_bytes(b"NdCa")

_VERSION_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE changes (change INTEGER PRIMARY KEY, time TEXT NOT NULL);
CREATE TABLE labels (change INTEGER, place INTEGER, node NOT NULL, label, PRIMARY KEY (change, place)) WITHOUT ROWID;
CREATE TABLE parts (
    change INTEGER, name TEXT, place INTEGER, checksum INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (change, name, place)
)
"""
_TO_VERSION_2 = """
PRAGMA user_version = 2;
ALTER TABLE changes ADD COLUMN author TEXT;
ALTER TABLE changes ADD COLUMN request_id TEXT;
ALTER TABLE changes ADD COLUMN request_hash TEXT;
ALTER TABLE changes ADD COLUMN state TEXT;
ALTER TABLE changes ADD COLUMN checksum INTEGER;
CREATE TABLE head (change INTEGER NOT NULL, checksum INTEGER NOT NULL)
"""


class Head(NamedTuple):
    """The end of a log. The checksum covers the settings and every change so far."""

    change: int
    checksum: int


@dataclass
class Change:
    """What one write did: it gave and took back labels, or else it added to the graph. Either may set `state`."""

    labels: Sequence[tuple[Any, Any]] = ()  # node and label, which is None where it was taken back
    tables: dict[str, pa.Table] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)  # JSON values by name; None removes one
    by: str | None = None
    request_id: str | None = None
    request_hash: str | None = None  # of what was asked, to tell a retry from another use of the id
    number: int = 0
    time: str = ""


class _Rows(NamedTuple):
    """A change as it is stored, without the data of its parts, which have checksums of their own."""

    change: Sequence[Any]
    labels: Sequence[Sequence[Any]]
    parts: Sequence[Sequence[Any]]


def create(database: sqlite3.Connection, settings: Mapping[str, Any]) -> None:
    _execute(database, _VERSION_1)
    database.executemany("INSERT INTO settings VALUES (?, ?)", [(k, to_json(v)) for k, v in settings.items()])
    migrate(database)


def migrate(database: sqlite3.Connection) -> None:
    """From version 1, in a writing transaction."""
    _execute(database, _TO_VERSION_2)
    head = start(database)
    for rows, _ in _stored(database, 0):
        head = _after(head, rows)
        database.execute("UPDATE changes SET checksum = ? WHERE change = ?", [head.checksum, rows.change[0]])
    database.execute("INSERT INTO head VALUES (?, ?)", head)


def settings(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: from_json(value) for name, value in database.execute("SELECT name, value FROM settings")}


def start(database: sqlite3.Connection) -> Head:
    """The head before the first change."""
    return Head(0, _checksum(database.execute("SELECT name, value FROM settings ORDER BY name").fetchall(), 0))


def holds(database: sqlite3.Connection, head: Head) -> bool:
    """Whether the log still passes through `head`. It does not after a backup has been copied over the file."""
    return bool(database.execute("SELECT 1 FROM changes WHERE change = ? AND checksum = ?", head).fetchone())


def read(database: sqlite3.Connection, head: Head, tables: bool = True) -> tuple[list[Change], Head]:
    """The changes after `head`, each checked, and the head that they lead to."""
    changes = []
    for rows, checksum in _stored(database, head.change):
        head = _after(head, rows)
        if head != (rows.change[0], checksum):
            raise ValueError(f"the checksum of change {head.change:,} does not match")
        number, time, by, request_id, request_hash, state = rows.change
        labels = [(from_cell(node), from_cell(label)) for node, label in rows.labels]
        found = _tables(database, number, rows.parts) if tables else {}
        changes.append(Change(labels, found, json.loads(state or "{}"), by, request_id, request_hash, number, time))
    if database.execute("SELECT change, checksum FROM head").fetchall() != [head]:
        raise ValueError("its last changes are missing")
    return changes, head


def append(database: sqlite3.Connection, change: Change) -> None:
    """Add to the log, in a writing transaction."""
    head = Head(*database.execute("SELECT change, checksum FROM head").fetchone())
    number, time = head.change + 1, datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    state = json.dumps(change.state) if change.state else None
    labels, parts = [(to_cell(node), to_cell(label)) for node, label in change.labels], []
    database.executemany("INSERT INTO labels VALUES (?, ?, ?, ?)", ((number, at, *c) for at, c in enumerate(labels)))
    for name in sorted(change.tables):
        for place, (checksum, data) in enumerate(to_parts(change.tables[name])):
            database.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", [number, name, place, checksum, data])
            parts.append((name, place, checksum))
    row = number, time, change.by, change.request_id, change.request_hash, state
    head = _after(head, _Rows(row, labels, parts))
    database.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, head.checksum])
    database.execute("UPDATE head SET change = ?, checksum = ?", head)


def _execute(database: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit the transaction
        database.execute(statement)


def _stored(database: sqlite3.Connection, after: int) -> list[tuple[_Rows, int]]:
    """Each later change, and the checksum that is stored with it."""
    labels, parts = defaultdict[int, list[Any]](list), defaultdict[int, list[Any]](list)
    for found, query in (
        (labels, "SELECT change, node, label FROM labels WHERE change > ? ORDER BY change, place"),
        (parts, "SELECT change, name, place, checksum FROM parts WHERE change > ? ORDER BY change, name, place"),
    ):
        for row in database.execute(query, [after]):
            found[row[0]].append(row[1:])
    columns = "change, time, author, request_id, request_hash, state, checksum"
    changes = database.execute(f"SELECT {columns} FROM changes WHERE change > ? ORDER BY change", [after])
    stored = [(_Rows(row[:-1], labels.pop(row[0], []), parts.pop(row[0], [])), row[-1]) for row in changes]
    if labels or parts:
        raise ValueError("it has rows that belong to no change")
    return stored


def _tables(database: sqlite3.Connection, number: int, parts: Sequence[Sequence[Any]]) -> dict[str, pa.Table]:
    query, pieces = "SELECT data FROM parts WHERE change = ? AND name = ? AND place = ?", defaultdict(list)
    for name, place, checksum in parts:
        (data,) = database.execute(query, [number, name, place]).fetchone() or [None]
        if not isinstance(data, bytes):
            raise ValueError(f"a part of change {number:,} is missing")
        pieces[name].append((checksum, data))
    return {name: from_parts(found) for name, found in pieces.items()}


def _after(head: Head, rows: _Rows) -> Head:
    return Head(head.change + 1, _checksum(rows, head.checksum))


def _checksum(rows: Sequence[Any], earlier: int) -> int:
    return zlib.crc32(json.dumps(rows, separators=(",", ":"), default=lambda blob: [blob.hex()]).encode(), earlier)
