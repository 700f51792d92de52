"""`nodecast predict` from Parquet on 100 million edges, beside a tenth of that: `python -m benchmarks.scale`.

The graph is a weighted block model with ten classes, heavy-tailed degrees, scattered 64-bit ids and rows in random
order. 1% of its nodes are labelled. Each figure is one whole process, with start-up, reading and writing.
With `--features`, a further table gives each node that many numbers, which say something of its class.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from benchmarks.graphs import CACHE
from benchmarks.timing import print_table

CLASSES, EDGES_A_NODE, HOMOPHILY = 10, 10, 0.7
_PREFIX = "user_"
_CHUNK = 1 << 20
_WARM_UP = 100_000  # nodes that are enough for every kernel of a large run to be compiled


def ids(nodes: np.ndarray) -> np.ndarray:
    """Distinct and in no order, but with the class as the last digit."""
    return (nodes // CLASSES * 2_654_435_761 & 0xFFFFFFFF) * CLASSES + nodes % CLASSES


def edge_chunks(n: int, rng: np.random.Generator) -> Iterator[pa.Table]:
    for start in range(0, n * EDGES_A_NODE, _CHUNK):
        count = min(_CHUNK, n * EDGES_A_NODE - start)
        classes = rng.integers(CLASSES, size=(2, count))
        classes[1] = np.where(rng.random(count) < HOMOPHILY, *classes)
        source, target = ids((rng.random((2, count)) ** 2 * (n // CLASSES)).astype(np.int64) * CLASSES + classes)
        yield pa.table({"source": source, "target": target, "weight": rng.uniform(0.5, 1.5, count)})


def feature_chunks(n: int, features: int, rng: np.random.Generator) -> Iterator[pa.Table]:
    """Gaussian clouds that overlap, as in the sweep."""
    centres = 1.5 / features**0.5 * rng.standard_normal((features, CLASSES), np.float32)
    for start in range(0, n, _CHUNK):
        nodes = np.arange(start, min(start + _CHUNK, n))
        classes, noise = nodes % CLASSES, rng.standard_normal((features, len(nodes)), np.float32)
        yield pa.table({"node": ids(nodes)} | {f"x{at}": noise[at] + centres[at, classes] for at in range(features)})


def spelled(table: pa.Table, text: bool) -> pa.Table:
    """With `text`, the table's ids become such as user_26544357613."""
    for name in {"source", "target", "node"}.intersection(table.column_names) if text else ():
        column = pc.binary_join_element_wise(_PREFIX, table[name].cast(pa.string()), "")
        table = table.set_column(table.column_names.index(name), name, column)
    return table


def write(path: Path, chunks: Iterator[pa.Table], text: bool) -> None:
    """The file gets its name only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    first, unfinished = spelled(next(chunks), text), path.with_suffix(".part")
    with parquet.ParquetWriter(unfinished, first.schema, use_dictionary=False) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(spelled(chunk, text))
    unfinished.replace(path)


def inputs(n: int, text: bool) -> tuple[Path, Path]:
    """The files of edges and labels, which are written once."""
    edges, labels = (CACHE / f"scale-{n}{'-text' * text}-{part}.parquet" for part in ("edges", "labels"))
    if not labels.exists():
        rng = np.random.default_rng(0)
        write(edges, edge_chunks(n, rng), text)
        known = ids(rng.choice(n, n // 100, replace=False))
        parquet.write_table(spelled(pa.table({"node": known, "label": known % CLASSES}), text), labels)
    return edges, labels


def feature_file(n: int, text: bool, features: int) -> Path:
    path = CACHE / f"scale-{n}{'-text' * text}-{features}-features.parquet"
    if not path.exists():
        write(path, feature_chunks(n, features, np.random.default_rng(1)), text)
    return path


def run(*arguments: object) -> tuple[float, float, float]:
    """The command's seconds, CPU seconds, and peak resident gigabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "nodecast", *map(str, arguments), "--quiet"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"nodecast {arguments} ended with the status {status}.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def measure(job: str, n: int, text: bool, features: int = 0) -> tuple[float, float, float, object]:
    """`job` is a method, `graph` to save the graph, or `saved:METHOD` to predict from what that saved."""
    edges, labels = inputs(n, text)
    graph = [edges, "--node-features", feature_file(n, text, features)] if features else [edges]
    saved, output = graph[-1].with_suffix(".ncg"), CACHE / "scale-predictions.parquet"
    if job == "graph":
        return *run("graph", *graph, "-o", saved), ""
    method = job.removeprefix("saved:")
    cost = run("predict", *(graph if method == job else [saved]), labels, "--method", method, "-o", output)
    found = parquet.read_table(output, columns=["node", "label"])
    output.unlink()
    nodes = pc.utf8_ltrim(found["node"], _PREFIX).cast(pa.int64()) if text else found["node"]
    return *cost, 100 * float(np.mean(nodes.to_numpy() % CLASSES != found["label"].to_numpy()))


def rows(jobs: list[str], sizes: list[int], text: bool, features: int) -> Iterator[list[object]]:
    for job in jobs:
        measure(job, _WARM_UP, text, features)
        before = None
        for n in sizes:
            seconds, cpu, peak, error = measure(job, n, text, features)
            growth = (seconds / before[0], cpu / before[1]) if before else ("", "")
            yield [job, f"{n:,}", f"{n * EDGES_A_NODE:,}", seconds, cpu, peak, error, *growth]
            before = seconds, cpu


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["auto", "wta", "graph", "saved:auto"], help=measure.__doc__)
    parser.add_argument("--nodes", nargs="+", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--text", action="store_true", help="ids are text, not integers")
    parser.add_argument("--features", type=int, default=0, help="columns in a Parquet table of node features")
    options = parser.parse_args()
    header = ["job", "nodes", "rows", "seconds", "CPU seconds", "peak GB", "error %", "growth", "growth in CPU"]
    print_table(header, rows(options.jobs, options.nodes, options.text, options.features))
