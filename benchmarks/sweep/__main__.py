"""Measure the chosen cells, add them to the record, and print the tables of all that it holds."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from benchmarks.graphs import CACHE
from benchmarks.sweep.cases import KINDS, Case
from benchmarks.sweep.cell import measure
from benchmarks.sweep.jobs import GROUPS, JOBS, PROCESSES, RIVALS
from benchmarks.timing import print_table

Cells = dict[tuple[str, str, int], dict[str, Any]]  # by job, kind of graph, and nodes
_WARM_UP = 200


def sweep(jobs: list[str], cells: Cells, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """Measure each cell, and put it among `cells`."""

    def hopeless(job: str, kind: str, n: int) -> bool:
        """Whether linear growth from a tenth of the size would pass the cap."""
        return 10 * cells.get((job, kind, n // 10), {"seconds": 0}).get("seconds", math.inf) > options.cap

    with tempfile.TemporaryDirectory() as folder:
        small = Case("half-labelled", _WARM_UP, Path(folder))
        for job in set(jobs) - PROCESSES:  # imports and loaded kernels are inherited by every cell
            JOBS[job](small)
        for n, kind in product(options.nodes, options.kinds):
            case = Case(kind, n, Path(folder))
            if PROCESSES.intersection(jobs):
                case.write_files()
            for job in jobs:
                skip = hopeless(job, kind, n)
                cost = {"outcome": "not run"} if skip else measure(JOBS[job], case, options.cap, options.gigabytes)
                cells[job, kind, n] = cell = {"job": job, "kind": kind, "nodes": n} | cost
                yield cell


def report(cells: Cells) -> None:
    sizes = sorted({n for _, _, n in cells})

    def cost(job: str, kind: str, n: int) -> str:
        cell = cells.get((job, kind, n), {"outcome": ""})
        return cell["outcome"] if "outcome" in cell else f"{cell['seconds']:.2g}"

    def growth(job: str, kind: str, small: int, large: int) -> str:
        before, after = (cells.get((job, kind, n), {}) for n in (small, large))
        if "seconds" not in before or "seconds" not in after:
            return ""
        return f"{after['seconds'] / before['seconds']:.0f} / {after['megabytes'] / max(before['megabytes'], 1):.0f}"

    def lead(job: str, kind: str, n: int) -> str:
        ours, theirs = cells.get((job, kind, n), {}), [cells.get((peer, kind, n), {}) for peer in RIVALS.get(job, ())]
        times = [cell["seconds"] for cell in theirs if "seconds" in cell]
        return f"{min(times) / ours['seconds']:.2g}" if times and "seconds" in ours else ""

    def error(job: str, kind: str, n: int) -> str:
        return f"{cell['error']:.1f}" if "error" in (cell := cells.get((job, kind, n), {})) else ""

    tables = {f"Time at {n:,} nodes": partial(cost, n=n) for n in sizes}
    for small, large in pairwise(sizes):
        if large == 10 * small:
            tables[f"Growth in time / memory to {large:,} nodes"] = partial(growth, small=small, large=large)
    tables |= {f"The peer's time over ours at {n:,} nodes": partial(lead, n=n) for n in sizes}
    tables |= {f"Error, %, at {n:,} nodes": partial(error, n=n) for n in sizes}
    for title, entry in tables.items():
        rows = [[job, *(entry(job, kind) for kind in KINDS)] for job in JOBS]
        if rows := [row for row in rows if any(row[1:])]:
            print(f"\n{title}\n")
            print_table(["", *KINDS], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="*", default=list(GROUPS), choices=[*GROUPS, *JOBS], metavar="JOB")
    parser.add_argument("--kinds", nargs="+", default=list(KINDS), choices=KINDS)
    parser.add_argument("--nodes", nargs="*", type=int, default=[1_000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--cap", type=float, default=100, help="seconds for one cell")
    parser.add_argument("--gigabytes", type=float, default=16, help="memory for one cell")
    parser.add_argument("--record", type=Path, default=CACHE / "sweep.jsonl", help="a later cell replaces an earlier")
    options = parser.parse_args()
    options.record.parent.mkdir(parents=True, exist_ok=True)
    options.record.touch()
    recorded = map(json.loads, options.record.read_text().splitlines())
    cells = {(cell["job"], cell["kind"], cell["nodes"]): cell for cell in recorded}
    with options.record.open("a") as record:
        for cell in sweep([job for name in options.jobs for job in GROUPS.get(name, [name])], cells, options):
            for stream in (record, sys.stderr):
                print(json.dumps(cell), file=stream, flush=True)
    report(cells)
