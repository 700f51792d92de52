"""A store's SQLite file: opening it, transactions, copies, and errors as sentences.

It has a rollback journal. So between writes the one file is the whole store, and nothing is locked.
"""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from nodecast.core.errors import InputError, NodecastError
from nodecast.io.atomic import check_writable, drafting
from nodecast.io.protection import SQLITE_MAGIC
from nodecast.live import log
from nodecast.live.locks import PATIENCE, disconnect_at_fork, taking_turn

_HEADER = 100  # bytes; they count the commits, and hold the format's id and version
_JOURNALS = "-journal", "-wal"


class StoreError(NodecastError, OSError):
    """The store's file could not be read or written: the disk is full, say. Nothing was changed.

    Examples
    --------
    >>> import nodecast as nc
    >>> with nc.Store.create("clubs.db", nc.Graph.from_edges(["ann"], ["bob"])) as store:
    ...     try:
    ...         store.learn("ann", "chess")
    ...     except nc.StoreError as error:
    ...         print("Not saved:", error)
    """


class StoreFile:
    """Whoever uses it holds its `lock`."""

    def __init__(self, path: Path) -> None:
        """Open a store. Any other file is refused before SQLite can recover it or put anything beside it."""
        self.path, self.location = path, path.resolve()
        # Those who predict take `learning` first, and hold `lock` only briefly, so that writes need not wait for them.
        self.locks = self.suggesting, self.learning, self.lock = threading.RLock(), threading.RLock(), threading.RLock()
        self._open: tuple[IO[bytes], sqlite3.Connection] | None = None
        self._snapshot: TemporaryDirectory[str] | None = None
        self._closed = False
        if not path.is_file():
            raise InputError(f"There is no store {path}. Make one with nodecast store create.")
        with self.explaining(), path.open("rb") as stream:
            header = stream.read(_HEADER)
        if not _is_store(header):
            raise InputError(f"{path} is not a nodecast store. Make one with nodecast store create.")
        self._check_version(int.from_bytes(header[60:64]), oldest=1)
        disconnect_at_fork(self)

    def prepare(self, check: str = "quick_check") -> None:
        """Recover from a crash, check the file's structure, and migrate an older format."""
        with self.explaining():
            if not self._may_write():
                self._snapshot_if_unsettled()
            handle, database = self._connected()
            with taking_turn(handle):
                self._leave_write_ahead_mode(database)
                _configure(database)
                with _transaction(database, False):
                    version = self._check_version(_pragma(database, "user_version"), oldest=1)
                    # SQLite reads a file that ends within a page as if zeros followed.
                    size = _pragma(database, "page_count") * _pragma(database, "page_size")
                    if os.fstat(handle.fileno()).st_size < size:
                        raise self.damaged("it is cut short")
                    self._check_structure(database, check)
                if version == 1:
                    with _transaction(database, True), self.reading_log():
                        if _pragma(database, "user_version") == 1:  # or another process was first
                            log.migrate(database)
                            log.read(database, log.start(database))

    def stamp(self) -> bytes:
        """It changes with every write, by any process. Reading it takes no lock."""
        with self.explaining():
            handle = self._connected()[0]
            handle.seek(0)
            return handle.read(_HEADER)

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """One view of the file. What is written in it is on the disk when the block ends, or else is not written."""
        if writing and self._snapshot:
            raise StoreError(f"Cannot use the store {self.path}: it is read-only. {_READ_ONLY}")
        with self.explaining():
            handle, database = self._connected()
            with taking_turn(handle):
                if _writes_ahead(self.stamp()):  # another program may have switched it
                    self._leave_write_ahead_mode(database)
                if writing:
                    _configure(database)
                with _transaction(database, writing):
                    self._check_version(_pragma(database, "user_version"))  # a later release may have migrated it
                    yield database

    def copy(self, path: Path) -> None:
        """Copy the store, unless the copy would not open."""
        with new_database(path) as copy:
            with self.transaction() as database:
                database.backup(copy)
            with self.explaining(), self.reading_log():
                self._check_structure(copy, "quick_check")
                log.read(copy, log.start(copy))

    def disconnect(self) -> None:
        """Let go of the file until it is next needed."""
        for connection in reversed(self._open or ()):
            connection.close()
        self._open = None

    def close(self) -> None:
        self.disconnect()
        self._closed, self._snapshot = True, None

    def damaged(self, cause: object) -> InputError:
        return InputError(f"The store {self.path} is damaged: {cause}. Restore it from a copy.")

    @contextmanager
    def reading_log(self) -> Iterator[None]:
        """Within the block, contents that make no sense are damage."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, KeyError) as error:
            raise self.damaged(error) from None

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the errors of SQLite and of the system into sentences."""
        try:
            yield
        except StoreError:
            raise
        except UnicodeDecodeError:  # SQLite quotes a damaged schema in its message
            raise self.damaged("its schema is malformed") from None
        except (sqlite3.Error, OSError) as error:
            code = sqlite3.SQLITE_BUSY if isinstance(error, TimeoutError) else getattr(error, "sqlite_errorcode", 0)
            if isinstance(error, sqlite3.Error) and code & 0xFF in _DAMAGE:
                raise self.damaged(error) from None
            cause = getattr(error, "strerror", None) or str(error).rstrip(".") or "it is locked"
            advice = _ADVICE.get(code) or _ADVICE.get(code & 0xFF, "")
            raise StoreError(f"Cannot use the store {self.path}: {cause}. {advice}".strip()) from None

    def _connected(self) -> tuple[IO[bytes], sqlite3.Connection]:
        if self._closed:
            raise InputError(f"The store {self.path} is closed. Open it again with Store.open.")
        if self._open is None:
            location = Path(self._snapshot.name, "store") if self._snapshot else self.location
            try:
                handle = location.open("r+b", buffering=0)
            except OSError:
                handle = location.open("rb", buffering=0)
            self._open = handle, _connect(location)
        return self._open

    def _may_write(self) -> bool:
        return os.access(self.location, os.W_OK) and os.access(self.location.parent, os.W_OK)

    def _snapshot_if_unsettled(self) -> None:
        """Recovery and migration write. Where the disk forbids that, they are done on a private copy."""
        with taking_turn(self._connected()[0]):
            journals, header = [end for end in _JOURNALS if os.path.exists(f"{self.location}{end}")], self.stamp()
            if not (journals or _writes_ahead(header) or int.from_bytes(header[60:64]) < log.VERSION):
                return
            snapshot = TemporaryDirectory(prefix="nodecast-", ignore_cleanup_errors=True)
            for end in ("", *journals):
                shutil.copyfile(f"{self.location}{end}", Path(snapshot.name, f"store{end}"))
        self.disconnect()
        self._snapshot = snapshot

    def _leave_write_ahead_mode(self, database: sqlite3.Connection) -> None:
        database.execute("PRAGMA trusted_schema = OFF")
        _pragma(database, "schema_version")  # SQLite learns the mode by reading
        if _pragma(database, "journal_mode") == "wal":
            try:
                database.execute("PRAGMA journal_mode = DELETE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                raise StoreError(
                    f"Cannot upgrade the store {self.path} while another program, such as nodecast 0.1, has it open. "
                    "Stop that program, and try again."
                ) from None

    def _check_structure(self, database: sqlite3.Connection, check: str) -> None:
        if (problem := _pragma(database, check)) != "ok":
            raise self.damaged(problem.splitlines()[-1])

    def _check_version(self, version: int, oldest: int = log.VERSION) -> int:
        if version > log.VERSION:
            raise InputError(
                f"The store {self.path} has the format version {version}, and this release reads up to {log.VERSION}. "
                "Upgrade nodecast to a newer release."
            )
        if version < oldest:
            raise self.damaged(f"its format version has become {version}")
        return version


_READ_ONLY = "To change it, the file and its folder must be writable: nodecast store backup copies it elsewhere."
# Our statements are fixed, so a plain error means that a table is not as it was made. 0 is text that is not UTF-8.
_DAMAGE = 0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_ADVICE = {
    sqlite3.SQLITE_BUSY: f"Another process has been using it for over {PATIENCE} s. Try again.",
    sqlite3.SQLITE_FULL: "Nothing was changed. Make room, and try again.",
    sqlite3.SQLITE_IOERR: "Check that the disk has room, and try again.",
    sqlite3.SQLITE_READONLY_DBMOVED: "The file was moved, replaced or deleted since it was opened. Open it again.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
}


def is_store(location: str) -> bool:
    """Whether this names a file that starts as a store does."""
    with suppress(OSError):
        if (path := Path(location).expanduser()).is_file():
            with path.open("rb") as stream:
                return _is_store(stream.read(_HEADER))
    return False


def check_new(path: Path) -> None:
    """Refuse a path where a store cannot be made, before any long work."""
    # SQLite would read a journal that is left from another store into the new one.
    for taken in (path, *(Path(f"{path}{end}") for end in _JOURNALS)):
        if os.path.lexists(taken):
            raise InputError(f"{taken} exists already, and may hold labels. Name a new file, or remove it first.")
    check_writable(path)


def create(path: Path, settings: Mapping[str, Any], changes: Sequence[log.Change]) -> None:
    with new_database(path) as database, _transaction(database, True):
        log.create(database, settings)
        for change in changes:
            log.append(database, change)


@contextmanager
def new_database(path: Path) -> Iterator[sqlite3.Connection]:
    """The file appears whole or not at all, and never in place of another."""
    check_new(path)
    try:
        with drafting(path) as draft:
            with closing(_connect(draft.resolve())) as database:
                _configure(database)
                database.execute("PRAGMA journal_mode = MEMORY")
                yield database
            path.touch(exist_ok=False)
            draft.replace(path)
    except FileExistsError:
        raise InputError(f"{path} exists already. Name a new file.") from None
    except StoreError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"Cannot write {path}: {str(error).rstrip('.')}.") from None
    with suppress(OSError):  # the new name must last too; Windows cannot open a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _is_store(header: bytes) -> bool:
    return header.startswith(SQLITE_MAGIC) and int.from_bytes(header[68:72]) == log.APPLICATION_ID


def _writes_ahead(header: bytes) -> bool:
    return header[19:20] == b"\2"


def _connect(location: Path) -> sqlite3.Connection:
    """By plain path: SQLite's URIs take no server's name, as a UNC path has."""
    return sqlite3.connect(location, timeout=PATIENCE, isolation_level=None, check_same_thread=False)


def _configure(database: sqlite3.Connection) -> None:
    # A commit is the deletion of the journal, which only EXTRA syncs. macOS's plain fsync stops at the drive's cache.
    database.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")


def _pragma(database: sqlite3.Connection, name: str) -> Any:
    return database.execute(f"PRAGMA {name}").fetchall()[0][0]


@contextmanager
def _transaction(database: sqlite3.Connection, writing: bool) -> Iterator[None]:
    try:
        database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield
        database.commit()
    finally:
        database.rollback()
