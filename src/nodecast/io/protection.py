"""The files that no output may replace: stores, and the other files of the running command."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from nodecast.core.errors import InputError

SQLITE_MAGIC = b"SQLite format 3\0"
_JOURNAL = re.compile(r"-(journal|wal|shm)$")

_named: ContextVar[tuple[str, ...] | None] = ContextVar("named_files", default=None)


@contextmanager
def protecting(names: Iterable[str]) -> Iterator[None]:
    """Within the block, a file may be written only if no more than one of `names`, its own, leads to it.

    `names` are all the files and folders that a command was given, inputs and outputs alike.
    """
    token = _named.set(tuple(names))
    try:
        yield
    finally:
        _named.reset(token)


def check_replaceable(path: Path) -> None:
    """Refuse a store, and within `protecting` any file that the command also reads or writes."""
    real = Path(os.path.realpath(path))
    if _is_database(real) or _is_database(_JOURNAL.sub("", str(real))):
        raise InputError(f"{path} belongs to a store or other database, and writing would lose it. Name another file.")
    if (names := _named.get()) is None:
        return
    named = [Path(os.path.realpath(os.path.expanduser(name))) for name in names if name not in ("", "-")]
    in_folder = os.path.exists(real) and any(_same(name, folder) for name in named for folder in real.parents)
    if in_folder or _is_standard_input(real) or sum(_same(name, real) for name in named) > 1:
        raise InputError(
            f"{path} is an input or another output of this command, and writing there would lose it. Name another file."
        )


def _is_database(path: str | Path) -> bool:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return stream.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
    return False


def _same(first: Path, second: Path) -> bool:
    try:
        return first == second or first.samefile(second)
    except OSError:
        return False


def _is_standard_input(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError, AttributeError):  # there is no such file, or no standard input
        return False
