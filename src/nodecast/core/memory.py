"""Refuse work that cannot fit in memory, before the system kills the process for it."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from nodecast.core.errors import InputError, WorkLimitError

UNCHECKED = 100e6  # bytes; smaller allocations are not worth the system calls
BEYOND_ONE_MACHINE = "With predict --scheduler, a cluster can hold the edges of Parquet files."
_GIGABYTE = 1e9
_MEMBERSHIPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def check_memory(needed: float, work: str, advice: str) -> None:
    """Refuse if `needed` more bytes cannot be had. `work` starts the sentence: "Reading edges.csv"."""
    if needed > UNCHECKED and needed > (spare := spare_memory()):
        raise WorkLimitError(
            f"{work} needs about {needed / _GIGABYTE:,.1f} GB more memory, and {max(spare, 0) / _GIGABYTE:,.1f} GB is "
            f"free. {advice} To try all the same, set NODECAST_MEMORY_GB=inf."
        )


def release_freed(size: float = math.inf) -> None:
    """Arrow's pool keeps what tables and arrays have freed. Give it back to the system, after work of this size."""
    import pyarrow as pa

    if size > UNCHECKED:
        pa.default_memory_pool().release_unused()


def spare_memory() -> float:
    """What this process may yet take: within `NODECAST_MEMORY_GB`, or else the machine and any container."""
    import psutil

    release_freed()
    usage = psutil.Process().memory_info()
    held = usage.rss - getattr(usage, "shared", 0)  # pages of mapped files can be evicted
    if text := os.environ.get("NODECAST_MEMORY_GB"):
        return _gigabytes(text) * _GIGABYTE - held
    machine = psutil.virtual_memory()
    # Other systems make room on demand, so what they call available is too little.
    free = machine.available if sys.platform == "linux" else machine.total - held
    return min(free + psutil.swap_memory().free, min(_group_limits(), default=math.inf) - held)


def _gigabytes(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise InputError(f"NODECAST_MEMORY_GB must be a number above 0, or inf, not {text!r}.")


def _group_limits() -> Iterator[int]:
    """The memory limits of this process's cgroup (v1 or v2) and its ancestors, as containers and Slurm set them."""
    for line in _text(_MEMBERSHIPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own, name = PurePosixPath(group.lstrip("/")), "memory.limit_in_bytes" if controllers else "memory.max"
            limits = (_text(_GROUPS / controllers / folder / name) for folder in (own, *own.parents))
            yield from map(int, filter(str.isdecimal, limits))


def _text(path: Path) -> str:
    return path.read_text().strip() if os.access(path, os.R_OK) else ""
