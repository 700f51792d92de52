"""The kinds of graph in the sweep."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import nodecast as nc
from benchmarks import graphs


def path(n: int) -> graphs.Labelled:
    return graphs.undirected(np.arange(n - 1), np.arange(1, n), n), np.arange(n) * 10 // n


def hub(n: int) -> graphs.Labelled:
    """A sparse social graph, and one node that is joined to every other."""
    adjacency, truth = graphs.social(n, degree=6)
    spokes = graphs.undirected(np.zeros(len(truth), int), np.arange(len(truth)), len(truth))
    return adjacency.maximum(spokes).tocsr(), truth


def islands(n: int) -> graphs.Labelled:
    """Components of 20 nodes: a random tree, as many random edges again, and two classes."""
    rng, nodes = np.random.default_rng(0), np.arange(n)
    first = nodes // 20 * 20
    earlier, anywhere = first + (rng.random(n) * (nodes - first)).astype(int), first + rng.integers(20, size=n)
    return graphs.undirected(np.tile(nodes, 2), np.concatenate([earlier, anywhere]), n), nodes // 10 % 10


KINDS: dict[str, tuple[Callable[[int], graphs.Labelled], float]] = {  # with the share of nodes that are labelled
    "grid": (graphs.grid, 0.01),
    "path": (path, 0.01),
    "hub": (hub, 0.01),
    "islands": (islands, 0.05),
    "dense-knn": (partial(graphs.knn, k=50, dims=2), 0.01),
    "200-classes": (partial(graphs.social, classes=200), 0.05),
    "half-labelled": (graphs.social, 0.5),
}


class Case:
    """A graph and its labels, as Python holds them and as files in `folder`."""

    def __init__(self, kind: str, n: int, folder: Path) -> None:
        make, share = KINDS[kind]
        self.adjacency, self.truth = graphs.load(f"sweep-{kind}:{n}", partial(make, n))
        self.nodes = graphs.reveal(self.truth, share, seed=0)
        self.labels = pd.Series(self.truth[self.nodes], index=self.nodes)
        self.members = self.nodes[self.truth[self.nodes] == self.truth[self.nodes[0]]]  # of one class, to rank from
        self.folder = folder

    def error(self, predicted: np.ndarray) -> float:
        """The percentage of the unlabelled nodes that got a wrong class, or none."""
        return 100 * float(np.mean(np.delete(predicted != self.truth, self.nodes)))

    def write_files(self) -> None:
        edges = sp.triu(self.adjacency).tocoo()
        tables = {
            "edges": {"source": edges.row, "target": edges.col, "weight": edges.data.astype(np.float32)},
            "labels": {"node": self.nodes, "label": self.truth[self.nodes]},
            "truth": {"node": np.arange(len(self.truth)), "label": self.truth},
            "set": {"node": self.members},
        }
        for name, table in tables.items():
            nc.write_table(table, self.folder / f"{name}.csv")
