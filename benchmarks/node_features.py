"""What node features from Parquet add to reading a graph: `python -m benchmarks.node_features [NODES]`."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.timing import print_table

FEATURES = 64
# Each reading has a process of its own, so that its peak is its own. Linux keeps the peak in VmHWM, in kB.
READ = """
import re, sys, time, nodecast as nc
nc.read_graph(sys.argv[1] + "/warm.csv", node_features=sys.argv[1] + "/warm.parquet")
start = time.perf_counter()
graph = nc.read_graph(sys.argv[1] + "/edges.parquet", node_features=sys.argv[2] or None)
graph.attributes
print(time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def read(folder: Path, features: str) -> tuple[float, float]:
    """Seconds, and the peak in bytes."""
    done = subprocess.run([sys.executable, "-c", READ, folder, features], capture_output=True, text=True, check=True)
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, 1024 * kilobytes


def rows(n: int, folder: Path):
    random = np.random.default_rng(0)
    (folder / "warm.csv").write_text("a,b\n")
    parquet.write_table(pa.table({"node": ["a", "b"], "x": [0.5, 1.5]}), folder / "warm.parquet")
    ids = pa.array([f"user_{number}" for number in random.choice(10**8, n, replace=False)])
    ends = {end: ids.take(random.integers(n, size=3 * n)) for end in ("source", "target")}
    parquet.write_table(pa.table(ends), folder / "edges.parquet")
    values = random.random((FEATURES, n), np.float32)
    layouts = {
        "float32 columns": lambda: {f"x{at}": column for at, column in enumerate(values)},
        "float64 columns": lambda: {f"x{at}": column.astype(np.float64) for at, column in enumerate(values)},
        "one column of vectors": lambda: {"x": pa.FixedSizeListArray.from_arrays(values.ravel(), FEATURES)},
    }
    plain = min(read(folder, "") for _ in range(2))
    for name, columns in layouts.items():
        parquet.write_table(pa.table({"node": ids} | columns()), folder / "nodes.parquet")
        seconds, peak = read(folder, str(folder / "nodes.parquet"))
        yield name, seconds - plain[0], (peak - plain[1]) / values.nbytes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        nodes = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
        print_table(["features", "added, s", "added peak / float32 size"], rows(nodes, Path(folder)))
