"""Two workers on loopback, against one machine. One worker is killed mid-run.

With `--features`, the edges are directed and of two types, and the nodes have that many features.
"""

import argparse
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import nodecast as nc
from benchmarks.timing import best_time, print_table
from nodecast import cluster

CLASSES, PART = 4, 1_000_000


def write_edges(folder: Path, nodes: int, edges: int, typed: bool) -> None:
    """A weighted block model in which a node's class is its number modulo `CLASSES`."""
    for part in range(edges // PART):
        rng = np.random.default_rng(part)
        source, target = rng.integers(nodes, size=(2, PART))
        target += np.where(rng.random(PART) < 0.1, source % CLASSES - target % CLASSES, 0)
        frame = pd.DataFrame({"source": source, "target": target, "weight": rng.uniform(0.5, 1.5, PART)})
        if typed:
            frame = frame.set_axis(["sender", "receiver", "weight"], axis=1).assign(type=rng.choice(["a", "b"], PART))
        frame.to_parquet(folder / f"part-{part:04}.parquet", index=False)


def write_features(folder: Path, nodes: int, features: int) -> None:
    rng = np.random.default_rng(0)
    centres = 0.2 * rng.standard_normal((CLASSES, features), np.float32)
    for part, own in enumerate(np.array_split(rng.permutation(nodes), 4)):
        frame = pd.DataFrame(centres[own % CLASSES] + rng.standard_normal((len(own), features), np.float32))
        frame.add_prefix("x").assign(node=own).to_parquet(folder / f"part-{part:04}.parquet", index=False)


def rows(folder: Path, options: argparse.Namespace) -> Iterator[list[object]]:
    labels = pd.Series(np.arange(options.nodes // 100) % CLASSES)
    edges, features = folder / "edges", folder / "features" if options.features else None
    edges.mkdir()
    write_edges(edges, options.nodes, options.edges, bool(features))
    if features:
        features.mkdir()
        write_features(features, options.nodes, options.features)
    graph = nc.read_graph(edges, node_features=features)
    alone = {method: nc.predict(graph, labels, method).codes for method in options.methods}
    del graph
    settings = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": options.memory}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as workers, Client(workers) as client:
        for method in options.methods:
            client.wait_for_workers(2)
            victim = min(client.run(os.getpid).values())
            killer = threading.Timer(options.kill_after, os.kill, (victim, signal.SIGKILL))
            killer.start()
            seconds, result = best_time(
                partial(cluster.predict, edges, labels, method, client, node_features=features), 1
            )
            killer.cancel()
            killed = victim not in client.run(os.getpid).values()
            yield [method, f"{seconds:.0f}", killed, int((result.codes != alone[method]).sum())]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--edges", type=int, default=44_000_000)
    parser.add_argument("--features", type=int, default=0)
    parser.add_argument("--memory", default="1GB", help="each worker's limit")
    parser.add_argument("--kill-after", type=float, default=45, help="seconds")
    parser.add_argument("--methods", nargs="+", default=["auto", "wta:trees=3,tree=kruskal"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        print_table(["method", "seconds", "a worker died", "labels that differ"], rows(Path(temporary), arguments))
