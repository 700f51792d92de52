"""Output files, which appear whole or not at all. Devices, pipes and redirections are written through."""

import os
import re
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nodecast.core.errors import InputError
from nodecast.io.protection import check_replaceable

Destination = str | os.PathLike[str] | None  # None and "-" are standard output

_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_MOST_LINKS = 40  # symbolic links in a row, as on Linux
_drafts: set[Path] = set()


@contextmanager
def writing(destination: Destination) -> Iterator[IO[bytes]]:
    """A stream whose bytes replace `destination` when the block ends without an error."""
    if destination is None or os.fspath(destination) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    check_writable(destination)
    path = Path(os.path.expanduser(destination))
    try:
        if (descriptor := _open_descriptor(path)) is not None:
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:  # opening it by name would truncate it
                yield stream
        elif path.exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
        else:
            with _replacing(path.resolve()) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def check_writable(destination: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a path that cannot be written, or that holds a store or an input."""
    path = Path(os.path.expanduser(destination))
    if _open_descriptor(path) is not None:
        return
    if os.path.isdir(path):
        raise InputError(f"Cannot write {path}: it is a folder. Name a file in it.")
    if not os.path.isdir(path.parent):
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if os.path.isfile(path) or not os.path.exists(path):
        check_replaceable(path)
    if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A free name beside `path`. Any file left there is removed when the block ends or the process is terminated."""
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
    # Only for the length of the write: a handler in Python would wait for a running kernel. A program's own is kept.
    in_main = threading.current_thread() is threading.main_thread()
    handled = [number for number in _TERMINATING if in_main and signal.getsignal(number) == signal.SIG_DFL]
    _drafts.add(draft)
    try:
        for number in handled:
            signal.signal(number, _terminate)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def _terminate(number: int, _: object) -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    raise SystemExit(128 + number)  # the first process of a container outlives the signal


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    with drafting(path) as draft:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def _open_descriptor(path: Path) -> int | None:
    """The file descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MOST_LINKS):
        name = os.path.join(os.path.realpath(path.parent), path.name)
        if match := re.fullmatch(rf"/(?:dev|proc/{os.getpid()}(?:/task/\d+)?)/fd/(\d+)", name):
            return int(match[1])
        if not os.path.islink(path):
            return None
        path = path.parent / path.readlink()
    raise InputError(f"Cannot write {path}: its symbolic links form a loop.")
