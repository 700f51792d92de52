"""What SQLite's own locks do not cover: another handle on the file being closed, and a fork.

A process loses its POSIX locks on a file when it closes any handle on it, as copying the file does. If one thread does
that while another writes, a second process would take the write for a crashed one, and roll it back. So a transaction
also holds an open file description lock, which belongs to its own handle. Windows' locks are of that kind already.
"""

import errno
import os
import struct
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Protocol
from weakref import WeakSet

PATIENCE = 60  # seconds that a transaction waits for another process's
_BYTE = 2**30 + 512  # the first after those that SQLite locks


@contextmanager
def taking_turn(handle: IO[bytes]) -> Iterator[None]:
    """Keep other handles' transactions out. A handle that cannot write keeps out only those that can."""
    deadline = time.monotonic() + PATIENCE
    try:
        while not _lock(handle, "F_WRLCK" if handle.writable() else "F_RDLCK"):
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.001)
        yield
    finally:
        _lock(handle, "F_UNLCK")


def _lock(handle: IO[bytes], kind: str) -> bool:
    """False if another has the lock. A system that lacks such locks is left with SQLite's."""
    if sys.platform not in ("linux", "darwin"):
        return True
    import fcntl

    code = getattr(fcntl, kind)  # the two systems order the fields of `struct flock` differently
    layout = ("hhqqi4x", code, 0, _BYTE, 1, 0) if sys.platform == "linux" else ("qqihh", _BYTE, 1, 0, code, 0)
    try:
        if hasattr(fcntl, "F_OFD_SETLK"):
            fcntl.fcntl(handle, fcntl.F_OFD_SETLK, struct.pack(*layout))
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True


class Connected(Protocol):
    @property
    def locks(self) -> Sequence[threading.RLock]: ...

    def disconnect(self) -> None: ...


_watched: WeakSet[Connected] = WeakSet()
_held = ExitStack()
_listing = threading.Lock()


def disconnect_at_fork(file: Connected) -> None:
    """A child must share neither a handle, and so its lock, nor a transaction that is under way."""
    with _listing:
        _watched.add(file)


def _hold() -> None:
    _listing.acquire()
    for file in list(_watched):
        for lock in file.locks:
            _held.enter_context(lock)
        file.disconnect()


def _release() -> None:
    _held.close()
    _listing.release()


if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(before=_hold, after_in_parent=_release, after_in_child=_release)
