"""The sweep's tables, from all the cells on record."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import nodecast as nc
from benchmarks.sweep.cases import A_TENTH, KINDS
from benchmarks.sweep.jobs import FEATURE_PEERS, GROUPS, JOBS, RIVALS
from benchmarks.timing import print_table

Cell = dict[str, Any]
Cells = dict[tuple[str, str, int], Cell]  # by job, kind of graph, and nodes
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
        return _lead(cells.get((job, kind, n), {}), [cells.get((peer, kind, n), {}) for peer in RIVALS[job]])

    kinds = [kind for kind in KINDS if kind in {kind for _, kind, _ in cells}]
    seconds, others = figure("seconds", _short), {job for name in INTERFACES for job in GROUPS[name]}
    jobs = [job for job in JOBS if job not in others or job.endswith(":auto")]
    _by_kind("Seconds", seconds, jobs, kinds, SIZES)
    _by_kind("The peer's time over ours", lead, RIVALS, kinds, SIZES)
    _by_kind("Error, %", figure("error", "{:.1f}".format), [*GROUPS["python"], *GROUPS["peers"]], kinds, SIZES[1:2])
    _by_kind("Peak megabytes", figure("megabytes", "{:,.0f}".format), jobs, kinds, SIZES[1:])
    prefixes = "", *(f"{name}:" for name in INTERFACES)
    rows = ([name, *(_joined(seconds, at + name, "hub", SIZES) for at in prefixes)] for name in nc.methods.NAMES)
    _table("Seconds through each interface, on the hub", ["", "python", *INTERFACES], rows)
    title = f"Growth at ten times the nodes, features or classes: auto's, and any beyond {MOST_GROWTH} times"
    _table(title, ["job", "kind", "nodes", "against", "time", "memory"], _growth(cells))
    ours = ["kind", "nodes", "`auto`, s", "error %"]
    theirs = [name for peer in FEATURE_PEERS for name in (f"`{peer}`'s time over ours", "its error %")]
    _table("auto beside the peers with features", [*ours, *theirs], _against_feature_peers(cells))
    title = "auto beside the peers on record that finished: their time over ours. The goals are 1 and 2"
    theirs = ["peers' least error %", "fastest peer", "fastest with under twice our error", "goals met"]
    _table(title, [*ours, *theirs], _against_peers(cells))


def _table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    """Rows without a figure are left out, and so is a table without rows."""
    if rows := [row for row in rows if any(map(str.isdigit, "".join(row[1:])))]:
        print(f"\n{title}\n")
        print_table(header, rows)


def _by_kind(title: str, entry: Entry, jobs: Iterable[str], kinds: list[str], sizes: tuple[int, ...]) -> None:
    rows = ([job, *(_joined(entry, job, kind, sizes) for kind in kinds)] for job in jobs)
    _table(f"{title} at {' / '.join(f'{n:,}' for n in sizes)} nodes", ["", *kinds], rows)


def _joined(entry: Entry, job: str, kind: str, sizes: tuple[int, ...]) -> str:
    return " / ".join(entry(job, kind, n) for n in sizes)


def _short(number: float) -> str:
    return f"{number:.{0 if number >= 9.95 else 1 if number >= 0.95 else 2 if number >= 0.005 else 3}f}"


def _against_peers(cells: Cells) -> Iterator[list[str]]:
    """`auto` is to match the fastest peer's speed, and to double that of any peer with under twice its error."""
    for kind, n in product(KINDS, SIZES[1:]):
        ours, peers = cells.get(("auto", kind, n), {}), _finished(cells, RIVALS["auto"], kind, n)
        if "seconds" in ours and peers:
            close = [peer for peer in peers if peer["error"] < 2 * ours["error"]]
            fastest, fastest_close = (_least(group, "seconds") / ours["seconds"] for group in (peers, close))
            errors = f"{ours['error']:.1f}", f"{_least(peers, 'error'):.1f}"
            ratios = f"{fastest:.2f}", f"{fastest_close:.2f}" if close else "none"
            met = fastest >= 1 and fastest_close >= 2
            yield [kind, f"{n:,}", _short(ours["seconds"]), *errors, *ratios, "yes" if met else "no"]
        elif "outcome" in ours:
            yield [kind, f"{n:,}", ours["outcome"], *"----", "no"]


def _against_feature_peers(cells: Cells) -> Iterator[list[str]]:
    for kind, n in product(KINDS, SIZES[1:]):
        if KINDS[kind].features and "seconds" in (ours := cells.get(("auto", kind, n), {})):
            row = [kind, f"{n:,}", _short(ours["seconds"]), f"{ours['error']:.1f}"]
            for peer in (cells.get((name, kind, n), {}) for name in FEATURE_PEERS):
                row += [_lead(ours, [peer]), f"{peer['error']:.1f}" if "error" in peer else "-"]
            yield row


def _finished(cells: Cells, jobs: Iterable[str], kind: str, n: int) -> list[Cell]:
    return [cell for job in jobs if "seconds" in (cell := cells.get((job, kind, n), {}))]


def _least(cells: list[Cell], key: str) -> float:
    return min((cell[key] for cell in cells), default=math.inf)


def _lead(ours: Cell, theirs: list[Cell]) -> str:
    """The fastest peer's time over ours. One that was stopped at its cap took at least that."""
    for key, sign in (("seconds", ""), ("cap", "> ")):
        if "seconds" in ours and (times := [cell[key] for cell in theirs if key in cell]):
            return sign + _short(min(times) / ours["seconds"])
    return "-"


def _growth(cells: Cells) -> Iterator[list[str]]:
    """A cell that was stopped at its cap grew by at least that."""
    for (job, kind, n), after in sorted(cells.items()):
        seconds, tenth = after.get("seconds", after.get("cap")), A_TENTH.get(kind)
        for name, smaller in ((f"{n // 10:,} nodes", (job, kind, n // 10)), (tenth, (job, tenth, n))):
            if seconds and "seconds" in (before := cells.get(smaller, {})):
                time, memory = seconds / before["seconds"], after.get("megabytes", 0) / max(before["megabytes"], 1)
                if max(time, memory) > MOST_GROWTH or (job == "auto" and smaller[2] >= SIZES[1]):
                    growth = [f"{time:.1f}", f"{memory:.1f}"] if "seconds" in after else [f"> {time:.0f}", "-"]
                    yield [job, kind, f"{n:,}", name, *growth]
