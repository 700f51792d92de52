"""The kinds of graph in the sweep."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

import nodecast as nc
from benchmarks import graphs
from benchmarks.attributed_peers import Features
from benchmarks.sweep import features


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


class Kind(NamedTuple):
    make: Callable[[int], graphs.Labelled]
    share: float = 0.01  # of the nodes are labelled
    features: Callable[[np.ndarray, np.random.Generator], Features] | None = None
    directed: bool = False
    typed: bool = False

    @property
    def plain(self) -> bool:
        return not (self.features or self.directed or self.typed)


_faint = partial(graphs.social, degree=10, homophily=0.5)  # its edges leave something for attributes to add
KINDS = {
    "knn": Kind(graphs.knn),
    "social": Kind(graphs.social),
    "grid": Kind(graphs.grid),
    "path": Kind(path),
    "hub": Kind(hub),
    "islands": Kind(islands, 0.05),
    "dense-knn": Kind(partial(graphs.knn, k=50, dims=2)),
    "20-classes": Kind(partial(graphs.social, classes=20), 0.05),
    "200-classes": Kind(partial(graphs.social, classes=200), 0.05),
    "half-labelled": Kind(graphs.social, 0.5),
    "directed": Kind(_faint, directed=True),
    "typed": Kind(_faint, typed=True),
    "words": Kind(_faint, features=features.words),
    "categories": Kind(_faint, features=features.categories),
    "64-features": Kind(_faint, features=features.dense),
    "640-features": Kind(_faint, features=partial(features.dense, columns=640)),
    "64-features-100-classes": Kind(partial(_faint, classes=100), features=features.dense),
}
A_TENTH = {  # the kind that differs only in having a tenth of the features or classes
    "200-classes": "20-classes",
    "640-features": "64-features",
    "64-features-100-classes": "64-features",
}


class Case:
    """A graph and its labels, as Python holds them and as files in `folder`."""

    def __init__(self, kind: str, n: int, folder: Path) -> None:
        self.kind, self.folder, rng = KINDS[kind], folder, np.random.default_rng(1)
        self.adjacency, self.truth = graphs.load(f"sweep-{kind}:{n}", partial(self.kind.make, n))
        self.nodes = graphs.reveal(self.truth, self.kind.share, seed=0)
        self.labels = pd.Series(self.truth[self.nodes], index=self.nodes)
        self.values = self.labels + rng.normal(size=len(self.nodes))  # to regress
        self.wanted = int(self.labels.iloc[0])  # the class to find
        self.members = self.nodes[self.labels == self.wanted]
        self.unlabelled = int(np.delete(np.arange(len(self.truth)), self.nodes)[0])  # a node to explain
        self.features = self.kind.features and self.kind.features(self.truth, rng)
        self.edges = self._edges(rng) if self.kind.directed or self.kind.typed else None

    def _edges(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Most directed edges point to the higher class, and the first type of edge is commoner within a class."""
        upper = sp.triu(self.adjacency).tocoo()
        edges = {"source": upper.row, "target": upper.col, "weight": upper.data.astype(np.float32)}
        rise = np.sign(self.truth[upper.col] - self.truth[upper.row])
        if self.kind.directed:
            forward = rng.random(upper.nnz) < 0.5 + 0.3 * rise
            edges["source"], edges["target"] = np.where(forward, [upper.row, upper.col], [upper.col, upper.row])
        if self.kind.typed:
            codes = np.where((rise == 0) & (rng.random(upper.nnz) < 0.4), 0, rng.integers(3, size=upper.nnz))
            edges["type"] = pd.Categorical.from_codes(codes, ["call", "message", "payment"])
        return edges

    def graph(self) -> nc.Graph | sp.csr_matrix:
        """What nodecast is given. It is built anew, since that is part of each job."""
        if self.edges:
            ends, nodes = (self.edges["source"], self.edges["target"]), np.arange(len(self.truth))
            return nc.Graph.from_edges(*ends, nodes=nodes, directed=self.kind.directed, types=self.edges.get("type"))
        return self.adjacency if self.kind.plain else nc.Graph.from_scipy(self.adjacency).with_features(self.features)

    def error(self, predicted: np.ndarray) -> float:
        """The percentage of the unlabelled nodes that got a wrong class, or none."""
        return 100 * float(np.mean(np.delete(predicted != self.truth, self.nodes)))

    def write_files(self) -> None:
        """Write the tables, and set `arguments`, with which a command reads the graph."""
        nodes = np.arange(len(self.truth))
        tables = {
            "edges": self.edges or self._edges(np.random.default_rng(1)),
            "labels": {"node": self.nodes, "label": self.truth[self.nodes]},
            "values": {"node": self.nodes, "value": self.values.to_numpy()},
            "truth": {"node": nodes, "label": self.truth},
            "set": {"node": self.members},
        }
        for name, table in tables.items():
            nc.write_table(table, self.folder / f"{name}.csv")
        self.arguments = "edges.csv" + " --directed" * self.kind.directed
        if sp.issparse(self.features):
            sp.save_npz(self.folder / "nodes.npz", self.features, compressed=False)
            self.arguments += " --node-features nodes.npz"
        elif self.features is not None:
            pd.DataFrame(self.features).add_prefix("x").assign(node=nodes).to_parquet(self.folder / "nodes.parquet")
            self.arguments += " --node-features nodes.parquet"
