"""Public graphs with node features, directions or types, and how a prediction on them is scored.

They are read from the folder `NODECAST_ATTRIBUTED`, laid out as docs/benchmarks.md says.
"""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import nodecast as nc
from benchmarks import graphs
from nodecast.base.metrics import average_precision, rmse

DATA = Path(os.environ.get("NODECAST_ATTRIBUTED") or graphs.DATA.parent / "attributed")
SHARES = (0.01, 0.1, 0.5)
DESIGN = ("acm", "actor", "cora", "cornell_gender", "counties", "minesweeper", "squirrel", "twitch_views", "wiki")
UNSEEN = ("citeseer", "counties_margin", "freebase", "reddit_bans", "twitch_engb")


@dataclass(frozen=True, eq=False)
class Problem:
    task: str  # classes, rare (two classes, of which 1 is the rarer) or numeric
    directed: bool
    edges: pd.DataFrame  # source, target and perhaps type, on the nodes 0..n-1
    features: pd.DataFrame | sp.csr_matrix | np.ndarray | None  # row i is node i
    truth: np.ndarray  # a class from 0 or a value; NaN where there is none

    def build(self) -> nc.Graph:
        edges, nodes = self.edges, range(len(self.truth))
        ends = edges["source"], edges["target"], edges.get("weight")
        graph = nc.Graph.from_edges(*ends, nodes, directed=self.directed, types=edges.get("type"))
        return graph if self.features is None else graph.with_features(self.features)

    @cached_property
    def graph(self) -> nc.Graph:
        return self.build()

    def reveal(self, share: float, seed: int) -> np.ndarray:
        """A uniform sample of the labelled nodes, at least twenty. Each of two classes is given at least thrice."""
        order = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(self.truth)))
        given = order[: max(20, round(share * len(order)))]
        if self.task != "numeric" and np.nanmax(self.truth) == 1:
            given = np.concatenate([given, *(order[self.truth[order] == code][:3] for code in (0, 1))])
        return np.unique(given)

    def hidden(self, given: np.ndarray) -> np.ndarray:
        return np.setdiff1d(np.flatnonzero(~np.isnan(self.truth)), given)

    def loss(self, graph: nc.Graph, given: np.ndarray) -> float:
        """On the other labelled nodes: the error rate, one less the rare class's average precision, or the RMSE."""
        hidden, labels = self.hidden(given), pd.Series(self.truth[given], given)
        if self.task == "numeric":
            values = nc.regress(graph, labels)["value"].fillna(labels.mean()).to_numpy()
            return rmse(self.truth[hidden], values[hidden])
        result = nc.predict(graph, labels.astype(int))
        if self.task == "rare":
            return 1 - np.nan_to_num(average_precision(result.probabilities[hidden, 1], self.truth[hidden] == 1))
        return float(np.mean(result.labels[hidden] != self.truth[hidden]))


def with_noise(problem: Problem, columns: int = 32) -> Problem:
    """The same task, with features that say nothing."""
    return replace(problem, features=np.random.default_rng(0).normal(size=(len(problem.truth), columns)))


def with_direction(problem: Problem) -> Problem:
    """The same task, with each edge pointing an arbitrary way."""
    edges, flipped = problem.edges.copy(), np.random.default_rng(0).random(len(problem.edges)) < 0.5
    edges.loc[flipped, ["source", "target"]] = edges.loc[flipped, ["target", "source"]].to_numpy()
    return replace(problem, edges=edges, directed=True)


def plain(labelled: graphs.Labelled, features: np.ndarray | None = None) -> Problem:
    """One of the graphs without attributes."""
    upper, truth = sp.triu(labelled[0]).tocoo(), labelled[1]
    edges = pd.DataFrame({"source": upper.row, "target": upper.col, "weight": upper.data})
    return Problem("classes", False, edges, features, np.where(truth < 0, np.nan, truth))


def _column_of(name: str, column: int, with_features: bool = True) -> Problem:
    """Predict one column of a table from the others."""
    problem = load(name)
    values = problem.features.select_dtypes("number").iloc[:, column]
    rest = problem.features.drop(columns=values.name) if with_features else None
    return replace(problem, task="numeric", features=rest, truth=values.to_numpy(float))


def _classes_of(name: str, column: int, cuts: tuple[float, ...]) -> Problem:
    """The same, with the column cut into classes at these quantiles."""
    problem = _column_of(name, column)
    truth = np.searchsorted(np.nanquantile(problem.truth, cuts), problem.truth)
    return replace(problem, task="classes", truth=np.where(np.isnan(problem.truth), np.nan, truth))


def _points(points: np.ndarray, truth: np.ndarray) -> Problem:
    return plain((nc.Graph.from_features(points).to_scipy(), truth), points)


def _usps() -> Problem:
    truth = pd.factorize(pd.read_csv(graphs.DATA / "usps" / "labels.csv")["label"], sort=True)[0]
    return _points(np.load(graphs.DATA / "usps" / "features.npz")["X"][:2500] / 1000, truth[:2500])


def _field() -> Problem:
    """Values that vary smoothly over a graph of points, with noise."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3000, 3))
    values = np.sin(2 * points[:, 0]) + points[:, 1] * points[:, 2] / 2 + rng.normal(0, 0.3, len(points))
    return replace(_points(points, values * 0), task="numeric", features=None, truth=values)


DERIVED: dict[str, Callable[[], Problem]] = {
    "usps_points": _usps,
    "cora_noise": lambda: with_noise(plain(graphs.load("cora"))),
    "polblogs_noise": lambda: with_noise(plain(graphs.load("polblogs"))),
    "krogan_direction": lambda: with_direction(plain(graphs.load("krogan"))),
    "counties_classes_0": lambda: _classes_of("counties", 0, (0.8,)),
    "counties_classes_5": lambda: _classes_of("counties", 5, (0.15, 0.6)),
    "counties_column_1": lambda: _column_of("counties", 1),
    "counties_column_4": lambda: _column_of("counties", 4),
    "counties_column_5": lambda: _column_of("counties", 5, with_features=False),
    "twitch_views_plain": lambda: replace(load("twitch_views"), features=None),
    "field": _field,
}
"""Further tasks on which `auto`'s constants are fitted."""


@cache
def load(name: str) -> Problem:
    if name in DERIVED:
        return DERIVED[name]()
    folder = DATA / name
    about, labels = json.loads((folder / "about.json").read_text()), pd.read_csv(folder / "labels.csv")["label"]
    if about["task"] != "numeric":
        commonest_first = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
        order = commonest_first if about["task"] == "rare" else commonest_first.sort_values()
        labels = labels.map({label: code for code, label in enumerate(order)})
    features = None
    if (folder / "nodes.csv.gz").exists():
        features = pd.read_csv(folder / "nodes.csv.gz", index_col="node")
    elif (folder / "features.npz").exists():
        features = sp.csr_matrix(sp.load_npz(folder / "features.npz"))
    edges = pd.read_csv(folder / "edges.csv.gz")
    return Problem(about["task"], about["directed"], edges, features, labels.to_numpy(float))
