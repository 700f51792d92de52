"""`nodecast predict` on workbooks that unpack to gigabytes, within 2 GB: `python -m benchmarks.workbooks`."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import print_table
from tests.io.workbooks import OVERSIZED

CAP = 2 * 10**9  # bytes of address space


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


def measure(book: Path, labels: Path) -> list[object]:
    command = [sys.executable, "-m", "nodecast", "predict", book, labels, "--quiet"]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=capped)
    refused = b"over the limit" in process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    outcome = "refused" if refused else f"exit code {os.waitstatus_to_exitcode(status)}"
    return [book.name, f"{book.stat().st_size:,}", outcome, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (labels := Path(folder, "labels.csv")).write_text("node,label\n1,x\n2,y\n")
        for name, make in OVERSIZED.items():
            Path(folder, name).write_bytes(make())
        rows = (measure(Path(folder, name), labels) for name in OVERSIZED)
        print_table(["workbook", "bytes", "outcome", "seconds", "peak GB"], rows)
