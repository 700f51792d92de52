"""The bytes of a file, a pipe or standard input, unpacked and within limits."""

import bz2
import codecs
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import webencodings
from isal import igzip, isal_zlib

from nodecast.core.errors import InputError
from nodecast.core.memory import BEYOND_ONE_MACHINE, check_memory

Location = str | os.PathLike[str] | IO[Any]  # "-" is standard input

FREELY_UNPACKED = 256 << 20  # bytes
MOST_EXPANSION = 100  # beyond that size; real edge lists shrink up to 10 times, and XML up to 50
_CHUNK = 1 << 22
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": igzip.open,  # three times as fast as zlib
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    data: bytes

    @classmethod
    def open(cls, location: Location) -> "Source":
        name, data = _read(location)
        for magic, unpacker in _UNPACKERS.items():
            if data.startswith(magic):
                data = _unpack(name, data, unpacker)
        if data.startswith(b"PK\x03\x04"):
            data = _from_zip(name, data)
        if not data or data.isspace():
            raise InputError(f"{name} is empty.")
        check_fetched(name, data)
        return cls(name, data)

    @property
    def suffix(self) -> str:
        """That of `edges.CSV.gz` is `.csv`."""
        path = Path(self.name.lower())
        return (path.with_suffix("") if path.suffix in _PACKED_SUFFIXES else path).suffix

    def head(self, encoding: str | None = None) -> str:
        return _decoded(self.data[: 1 << 16], encoding, "replace").replace("\r", "\n")

    def utf8(self, encoding: str | None = None) -> bytes:
        """The text in UTF-8, with every line ended by a line feed."""
        data = self.data
        if encoding or not data.isascii():
            try:
                data = _decoded(data, encoding, "strict").encode()
            except UnicodeError as error:
                line = len(data[: getattr(error, "start", 0) + 1].splitlines())
                raise InputError(
                    f"{self.name}, line {line:,}: The text is not {(encoding or 'UTF-8').upper()}. Save it as "
                    "UTF-8, or name its encoding with --encoding, such as cp1252 for Western European Windows."
                ) from None
        if (nul := data.find(b"\0")) >= 0:
            raise InputError(
                f"{self.name}, line {len(data[: nul + 1].splitlines()):,}: There is a zero byte, so this is no text "
                "file, or it needs --encoding utf-16-le."
            )
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _decoded(data: bytes, encoding: str | None, errors: str) -> str:
    """As browsers decode: a byte-order mark declares its own encoding."""
    try:
        codec = codecs.lookup(encoding or "utf-8")
        "".encode(codec.name)  # refuses hex and the like
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Usual ones are cp1252 and utf-16.") from None
    return webencodings.decode(data, webencodings.Encoding(codec.name, codec), errors)[0]


def check_fetched(name: str, start: bytes) -> None:
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{name} is a Git LFS pointer, not the data. Run 'git lfs pull' in its repository.")


def _read(location: Location) -> tuple[str, bytes]:
    if location == "-":
        return "standard input", sys.stdin.buffer.read()
    if hasattr(location, "read"):
        data = location.read()
        return str(getattr(location, "name", "the stream")), data.encode() if isinstance(data, str) else data
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"A file is given by its path, or as an open file, not as {type(location).__name__}.")
    try:
        path = Path(location).expanduser()
        check_memory(path.stat().st_size, f"Reading {os.fspath(location)}", BEYOND_ONE_MACHINE)
        return os.fspath(location), path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {os.fspath(location)}: {error.strerror}.") from None


def _unpack(name: str, data: bytes, unpacker: Callable[[IO[bytes]], Any]) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    damage: tuple[Any, ...] = OSError, EOFError, isal_zlib.error, lzma.LZMAError
    try:
        with unpacker(packed) as stream:
            while chunk := stream.read(_CHUNK):
                unpacked.write(chunk)
                check_expansion(name, packed.tell(), unpacked.tell())
    except damage as error:
        raise InputError(f"{name} is damaged or cut short, and cannot be unpacked: {error}.") from None
    return unpacked.getvalue()


def _from_zip(name: str, data: bytes) -> bytes:
    """The one file in an archive. A workbook or NumPy's .npz, which are archives too, stay as they are."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
            check_expansion(name, len(data), sum(member.file_size for member in members))
            if any(m.filename.endswith((".npy", "[Content_Types].xml", "mimetype")) for m in members):
                return data
            if len(members) != 1:
                raise InputError(f"{name} holds {len(members):,} files. Unpack it, and name the one to read.")
            return archive.read(members[0])
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{name} is damaged or cut short, and cannot be unpacked: {error}.") from None


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREELY_UNPACKED, MOST_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to more than {FREELY_UNPACKED >> 20} MiB and {MOST_EXPANSION} times its size, which is "
            "the limit. If you trust it, unpack it first."
        )
