"""The sweep's tables, from all the cells on record."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import nodecast as nc
from benchmarks.sweep.cases import KINDS
from benchmarks.sweep.jobs import GROUPS, JOBS, RIVALS
from benchmarks.timing import print_table

Cells = dict[tuple[str, str, int], dict[str, Any]]  # by job, kind of graph, and nodes
Entry = Callable[[str, str, int], str]

SIZES = 1_000, 100_000, 1_000_000
INTERFACES = "estimator", "predict", "http"
MOST_GROWTH = 15


def report(cells: Cells) -> None:
    def figure(key: str, spell: Callable[[float], str]) -> Entry:
        def entry(job: str, kind: str, n: int) -> str:
            cell = cells.get((job, kind, n), {})
            return spell(cell[key]) if key in cell else cell.get("outcome", "-").replace("not run", "-")

        return entry

    def lead(job: str, kind: str, n: int) -> str:
        ours, theirs = cells.get((job, kind, n), {}), [cells.get((peer, kind, n), {}) for peer in RIVALS[job]]
        for key, sign in (("seconds", ""), ("cap", "> ")):
            if "seconds" in ours and (times := [cell[key] for cell in theirs if key in cell]):
                return sign + _short(min(times) / ours["seconds"])
        return "-"

    seconds, others = figure("seconds", _short), {job for name in INTERFACES for job in GROUPS[name]}
    jobs = [job for job in JOBS if job not in others or job.endswith(":auto")]
    _by_kind("Seconds", seconds, jobs, SIZES)
    _by_kind("The peer's time over ours", lead, RIVALS, SIZES)
    _by_kind("Error, %", figure("error", "{:.1f}".format), [*GROUPS["python"], *GROUPS["peers"]], SIZES[1:2])
    _by_kind("Peak megabytes", figure("megabytes", "{:,.0f}".format), jobs, SIZES[1:])
    print("\nSeconds through each interface, on the hub\n")
    prefixes = "", *(f"{name}:" for name in INTERFACES)
    rows = ([name, *(_joined(seconds, at + name, "hub", SIZES) for at in prefixes)] for name in nc.methods.NAMES)
    print_table(["", "python", *INTERFACES], rows)
    print(f"\nGrowth beyond {MOST_GROWTH} times, at ten times the size\n")
    print_table(["", "kind", "to nodes", "time", "memory"], _steep(cells))


def _by_kind(title: str, entry: Entry, jobs: Iterable[str], sizes: tuple[int, ...]) -> None:
    print(f"\n{title} at {' / '.join(f'{n:,}' for n in sizes)} nodes\n")
    rows = ([job, *(_joined(entry, job, kind, sizes) for kind in KINDS)] for job in jobs)
    print_table(["", *KINDS], (row for row in rows if any(map(str.isdigit, "".join(row[1:])))))


def _joined(entry: Entry, job: str, kind: str, sizes: tuple[int, ...]) -> str:
    return " / ".join(entry(job, kind, n) for n in sizes)


def _short(number: float) -> str:
    return f"{number:.{0 if number >= 9.95 else 1 if number >= 0.95 else 2 if number >= 0.005 else 3}f}"


def _steep(cells: Cells) -> Iterator[list[str]]:
    """A cell that was stopped at its cap grew by at least that."""
    for (job, kind, n), after in sorted(cells.items()):
        before, seconds = cells.get((job, kind, n // 10), {}), after.get("seconds", after.get("cap"))
        if seconds and "seconds" in before:
            time, memory = seconds / before["seconds"], after.get("megabytes", 0) / max(before["megabytes"], 1)
            if max(time, memory) > MOST_GROWTH:
                growth = [f"{time:.1f}", f"{memory:.1f}"] if memory else [f"> {time:.0f}", "-"]
                yield [job, kind, f"{n:,}", *growth]
