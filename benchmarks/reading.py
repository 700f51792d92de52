"""From a CSV file with text ids to a graph, beside pandas and SciPy: `python -m benchmarks.reading [EDGES]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

import nodecast as nc
from benchmarks.timing import best_time, print_table
from nodecast.graph.matching import match


def edge_table(edges: int, weighted: bool) -> pa.Table:
    """Random edges in random order, seven to a node, with ids such as `user_48213077`."""
    random = np.random.default_rng(0)
    ids = pa.array([f"user_{number}" for number in random.choice(10**8, edges // 7, replace=False)])
    columns = {end: ids.take(random.integers(len(ids), size=edges)) for end in ("source", "target")}
    return pa.table(columns | ({"weight": random.integers(1, 1000, edges) / 1000} if weighted else {}))


def with_pandas(path: Path) -> csr_array:
    frame = pd.read_csv(path)
    codes, ids = pd.factorize(pd.concat([frame["source"], frame["target"]], ignore_index=True))
    weights = frame["weight"].to_numpy() if "weight" in frame else np.ones(len(frame))
    matrix = csr_array((weights, (codes[: len(frame)], codes[len(frame) :])), shape=(len(ids), len(ids)))
    return matrix + matrix.T


def compare(path: Path) -> tuple[float, float, float]:
    ours, graph = best_time(lambda: nc.read_graph(path), 2)
    theirs, matrix = best_time(lambda: with_pandas(path), 2)
    assert (graph.n_nodes, 2 * graph.n_edges) == (matrix.shape[0], matrix.nnz - np.count_nonzero(matrix.diagonal()))
    return ours, theirs, theirs / ours


def rows(edges: int, folder: Path):
    nc.write_table(edge_table(700_000, True), folder / "warm.csv")
    nc.read_graph(folder / "warm.csv")
    for weighted in (False, True):
        table = edge_table(edges, weighted)
        for name in ("edges.csv", "edges.csv.gz"):
            nc.write_table(table, folder / name)
            yield name, "yes" if weighted else "no", *compare(folder / name)


def label_times(edges: int, folder: Path) -> list[float]:
    """Reading a label for every node, without the graph and with it; then finding those nodes, as a prediction must."""
    graph, random = nc.read_graph(edge_table(edges, False)), np.random.default_rng(0)
    columns = {"node": random.permutation(graph.nodes), "label": random.choice(["a", "b", "c"], graph.n_nodes)}
    nc.write_table(columns, path := folder / "labels.csv")
    works = (
        lambda: nc.read_labels(path),
        lambda: nc.read_labels(path, graph=graph),
        lambda: match(graph, nc.read_labels(path, graph=graph).nodes),
    )
    return [best_time(work)[0] for work in works]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        edges = int(sys.argv[1]) if sys.argv[1:] else 7_000_000
        print_table(["file", "weights", "nodecast, s", "pandas and SciPy, s", "ratio"], rows(edges, Path(folder)))
        print()
        print_table(["labels alone, s", "with the graph", "and matched"], [label_times(edges, Path(folder))])
