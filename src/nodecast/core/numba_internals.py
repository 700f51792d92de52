"""Every use of a private part of Numba. Each only saves time, and is left out if a release of Numba lacks the part."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (nodecast\.[\w.]+) import", re.MULTILINE)


def supported_options(**options: Any) -> dict[str, Any]:
    """Those of these undocumented options of `njit` that Numba knows."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def widen_integer_arguments(dispatcher: Any) -> None:
    """Have kernels pass each other signed integers as int64, as Python does; each other width would compile anew."""

    def widened(argument: Any) -> Any:
        argument = numba.types.unliteral(argument)
        return numba.int64 if getattr(argument, "signed", False) else argument

    if template := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda types, *rest: template(tuple(map(widened, types)), *rest)


def cache_on_disk(dispatcher: Any, function: Any) -> None:
    """Keep compiled code between runs, if a folder is writable.

    Numba's `cache=True` is no substitute: it keeps stale code when a callee in another file changes.
    """
    with suppress(Exception):
        dispatcher._cache = _cache_class()(function)


@cache
def _cache_class() -> type:
    from numba.core.caching import FunctionCache

    class Cache(FunctionCache):
        """An entry that cannot be loaded or saved, whatever the cause, is compiled again."""

        def __init__(self, function: Any) -> None:
            super().__init__(function)
            self._cache_file = _CheckedFiles(self._cache_file, _fingerprint(Path(function.__code__.co_filename)))

        def load_overload(self, signature: Any, context: Any) -> Any:
            with suppress(Exception):
                try:
                    from numba.core.runtime.nrt import rtsys

                    # Numba's own method first imports its whole compiler and SciPy, a third of a small run.
                    rtsys.initialize(context)
                    return self._load_overload(signature, context)
                except (ImportError, AttributeError, TypeError):
                    return super().load_overload(signature, context)

        def save_overload(self, *arguments: Any) -> None:
            with suppress(Exception):
                super().save_overload(*arguments)

    return Cache


class _CheckedFiles:
    """Numba's index and data files, with each entry marked by what it was compiled from.

    Numba writes the index before the data, so a full disk or a second process can leave it pointing at other code.
    """

    def __init__(self, files: Any, fingerprint: bytes) -> None:
        files._source_stamp = fingerprint
        self._files, self._fingerprint, self.flush = files, fingerprint, files.flush

    def load(self, key: Any) -> Any:
        mark, data = self._files.load(key) or (None, None)
        return data if mark == (self._fingerprint, key) else None

    def save(self, key: Any, data: Any) -> None:
        entry = (self._fingerprint, key), data
        try:
            self._files.save(key, entry)
        except Exception:  # a damaged index cannot be added to
            self.flush()
            self._files.save(key, entry)


@cache
def _fingerprint(path: Path) -> bytes:
    """A hash of a module, and of every module of ours that it imports."""
    source = path.read_text(encoding="utf-8")
    digest = hashlib.sha256(source.encode())
    for module in _IMPORT.findall(source):
        imported = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
        if imported.exists():
            digest.update(_fingerprint(imported))
    return digest.digest()
