"""Measure the chosen cells, add them to the record, and print the tables of all that it holds."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.graphs import CACHE
from benchmarks.sweep.cases import KINDS, Case
from benchmarks.sweep.cell import measure
from benchmarks.sweep.jobs import GROUPS, JOBS, PROCESSES, applies
from benchmarks.sweep.report import Cells, report

_WARM_UP = 200


def sweep(jobs: list[str], cells: Cells, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """Measure each cell, and put it among `cells`."""

    def hopeless(job: str, kind: str, n: int) -> bool:
        """Whether linear growth from a tenth of the size would pass the cap."""
        return 10 * cells.get((job, kind, n // 10), {"seconds": 0}).get("seconds", math.inf) > options.cap

    with tempfile.TemporaryDirectory() as folder:
        # Without features, since a process that has run LightGBM's threads hangs in them after a fork.
        small = Case("half-labelled", _WARM_UP, Path(folder))
        for job in set(jobs) - PROCESSES:  # imports and loaded kernels are inherited by every cell
            if applies(job, small.kind):
                JOBS[job](small)
        for n, kind in product(options.nodes, options.kinds):
            if not (chosen := [job for job in jobs if applies(job, KINDS[kind])]):
                continue
            case = Case(kind, n, Path(folder))
            if PROCESSES.intersection(chosen):
                case.write_files()
            for job in chosen:
                limits = options.cap, options.gigabytes, 0 if job in PROCESSES else options.repeat_under
                cost = {"outcome": "not run"} if hopeless(job, kind, n) else measure(JOBS[job], case, *limits)
                cells[job, kind, n] = cell = {"job": job, "kind": kind, "nodes": n} | cost
                yield cell


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="*", default=list(GROUPS), choices=[*GROUPS, *JOBS], metavar="JOB")
    parser.add_argument("--kinds", nargs="+", default=list(KINDS), choices=KINDS)
    parser.add_argument("--nodes", nargs="*", type=int, default=[1_000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--cap", type=float, default=80, help="seconds for one cell")
    parser.add_argument("--gigabytes", type=float, default=16, help="memory for one cell")
    parser.add_argument("--repeat-under", type=float, default=10, help="seconds; a quicker call is run three times")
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
