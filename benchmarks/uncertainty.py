"""Whether prediction sets, intervals, queues and the estimated accuracy keep their word."""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import breadth_first_order

import nodecast as nc
from benchmarks import attributed_sets, graphs
from benchmarks.timing import print_table

COVERAGE, PRECISION, SHARE = 0.9, 0.8, 0.1
FIRST_SEED = 100  # the mines of minesweeper are what a small seed draws first
NUMERIC = ("counties_margin", "twitch_views", "counties_column_1", "counties_column_4", "counties_column_5", "field")
ATTRIBUTED = [name for name in attributed_sets.DESIGN + attributed_sets.UNSEEN if name not in NUMERIC]
CLASSES = (*graphs.REAL, *(f"{name}+" for name in ATTRIBUTED))


def load(name: str) -> tuple[nc.Graph, np.ndarray]:
    """A plain graph, or with a final + one with attributes; and its classes, or -1."""
    if name.endswith("+"):
        problem = attributed_sets.load(name[:-1])
        return problem.graph, np.nan_to_num(problem.truth, nan=-1).astype(int)
    adjacency, truth = graphs.load(name)
    return nc.Graph.from_scipy(adjacency), truth


def predicted(graph: nc.Graph, truth: np.ndarray, given: np.ndarray, method: str = "auto") -> nc.Result:
    return nc.predict(graph, nc.Labels.of(pd.Series(truth[given], given), as_classes=True), method)


def split_conformal_size(graph: nc.Graph, truth: np.ndarray, given: np.ndarray, hidden: np.ndarray) -> float:
    """Half of the labels fit `harmonic`, and the others set the threshold. A set holds at least the best class."""
    result, calibration = predicted(graph, truth, given[::2], "harmonic"), given[1::2]
    own = (result.probabilities[calibration] * (result.classes == truth[calibration, None])).sum(axis=1)
    threshold = np.sort(own)[max(int((1 - COVERAGE) * (len(own) + 1)) - 1, 0)]
    return np.maximum((result.probabilities[hidden] >= threshold).sum(axis=1), 1).mean()


def sets(name: str, draws: int) -> Iterator[list[object]]:
    (graph, truth), rows = load(name), []
    for seed in range(draws):
        result = predicted(graph, truth, given := graphs.reveal(truth, SHARE, FIRST_SEED + seed))
        hidden = np.flatnonzero((result.status == "predicted") & (truth >= 0))
        found, right = result.sets(COVERAGE)[hidden], np.mean(result.labels[hidden] == truth[hidden])
        covered = (found & (result.classes == truth[hidden, None])).any(axis=1).mean()
        gap = abs((result.info["accuracy"] or np.nan) - right)
        peer = split_conformal_size(graph, truth, given, hidden)
        rows.append([100 * right, 100 * covered, found.sum(axis=1).mean(), peer, 100 * gap])
    yield [name, len(given), *np.nanmean(rows, axis=0), int(np.isnan(rows).sum())]


def intervals(name: str, draws: int) -> Iterator[list[object]]:
    problem, rows = attributed_sets.load(name), []
    for seed in range(draws):
        given = problem.reveal(SHARE, seed)
        table = nc.regress(problem.graph, pd.Series(problem.truth[given], given), COVERAGE).assign(truth=problem.truth)
        table = table[table["status"] == "predicted"].dropna()
        rows.append([100 * table["truth"].between(table["low"], table["high"]).mean(), (table.high - table.low).mean()])
    yield [name, len(given), *np.mean(rows, axis=0)]


def payments() -> tuple[nc.Graph, pd.Series]:
    folder = attributed_sets.DATA / "amlsim"
    accounts = pd.read_csv(folder / "nodes.csv.gz", index_col="nodeid")
    graph = nc.read_graph(folder / "transactions.csv.gz", directed=True, edge_features=["value", "time"])
    return graph.with_features(accounts, skip=["isFraud", "fraudStep"]), accounts["isFraud"]


def queues(name: str, draws: int) -> Iterator[list[object]]:
    graph, truth = payments()
    for first in range(draws):
        result = nc.predict(graph, truth[first::10])
        length, hits = len(result.queue(1, PRECISION)), truth[result.queue(1, top=5000)["node"].astype(int)].cumsum()
        precision = hits.to_numpy() / np.arange(1, len(hits) + 1)
        yield [
            f"{name}, from {first}",
            length,
            100 * precision[length - 1],
            np.flatnonzero(precision >= PRECISION)[-1] + 1,
        ]


def chosen(name: str, draws: int) -> Iterator[list[object]]:
    """For each way of choosing the labels, the points by which each draw's estimate is off, or - if withheld."""
    (graph, truth), counts = load(name), []
    known, matrix = np.flatnonzero(truth >= 0), graph.to_scipy()

    def region(rng: np.random.Generator, size: int) -> np.ndarray:
        return breadth_first_order(matrix, rng.choice(known), return_predecessors=False)

    def suggested(rng: np.random.Generator, size: int) -> np.ndarray:
        return np.array(list(nc.learner(graph, seed=int(rng.integers(1000))).suggest(size)), int)

    def hubs(rng: np.random.Generator, size: int) -> np.ndarray:
        return np.argsort(-np.diff(matrix.indptr) - rng.random(len(truth)))

    def lopsided(rng: np.random.Generator, size: int) -> np.ndarray:
        order, favoured = rng.permutation(known), truth[rng.choice(known)]
        few = [order[truth[order] == code][:5] for code in np.unique(truth[known]) if code != favoured]
        return np.concatenate([*few, order[truth[order] == favoured][:size]])

    for choose in (region, suggested, hubs, lopsided):
        gaps = []
        for seed in range(draws):
            given = choose(np.random.default_rng(seed), size := (200, 60, 400)[seed % 3])
            result = predicted(graph, truth, given[truth[given] >= 0][: None if choose is lopsided else size])
            hidden = np.flatnonzero((result.status == "predicted") & (truth >= 0))
            estimate = result.info["accuracy"]
            gaps.append(
                "-"
                if estimate is None
                else f"{100 * (estimate - np.mean(result.labels[hidden] == truth[hidden])):+.0f}"
            )
        counts.append(" ".join(gaps))
    yield [name, *counts]


PARTS: dict[str, tuple[Callable[[str, int], Iterator[list[object]]], tuple[str, ...], list[str]]] = {
    "sets": (sets, CLASSES, ["labels", "right %", "covered %", "size", "harmonic's", "estimate off by", "withheld"]),
    "intervals": (intervals, NUMERIC, ["values", "covered %", "width"]),
    "queues": (queues, ("amlsim",), ["length", "precision %", "longest in hindsight"]),
    "chosen": (chosen, graphs.REAL, ["region", "suggest", "hubs", "lopsided"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("graphs", nargs="*")
    parser.add_argument("--draws", type=int, default=5)
    arguments = parser.parse_args()
    measure, names, header = PARTS[arguments.part]
    print_table(
        ["graph", *header], (row for name in arguments.graphs or names for row in measure(name, arguments.draws))
    )
