"""`rank` from known members alone: `python -m benchmarks.ranking accuracy|attributes|significance|million|labels`."""

import resource
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import nodecast as nc
from benchmarks import attributed_sets, graphs
from benchmarks.timing import best_time, print_table
from nodecast.base.metrics import average_precision
from nodecast.evaluation.ranking_trials import pagerank
from nodecast.graph.attributes import Attributes
from nodecast.methods.auto.ranking.scoring import GIVEN, Query, scores

OVERLAPPING = ("krogan", "yeast_string_physical")
DISJOINT = ("cora", "lastfm_asia", "coauthor_cs", "amazon_photo", "usps")
DRAWS = 5


def classes(name: str) -> tuple[nc.Graph, list[np.ndarray]]:
    """The largest component of a set of disjoint classes, or the whole graph of overlapping ones."""
    if name in DISJOINT:
        adjacency, truth = graphs.load(name)
        sets = [np.flatnonzero(truth == code) for code in range(truth.max() + 1)]
        return nc.Graph.from_scipy(adjacency), [nodes for nodes in sets if 40 <= len(nodes) <= 0.15 * len(truth)]
    graph = nc.read_graph(graphs.DATA / name / "edges.csv.gz")
    pairs = pd.read_csv(graphs.DATA / name / "labels_multi.csv")
    sets = [np.flatnonzero(pd.Index(graph.nodes).isin(nodes)) for _, nodes in pairs.groupby("label")["node"]]
    return graph, [nodes for nodes in sets if len(nodes) >= 40]


def mean_average_precisions(name: str) -> np.ndarray:
    """Of nodecast, PageRank, PageRank over degree and the weighted count of neighbours, given a fifth of each class."""
    (graph, sets), rng = classes(name), np.random.default_rng(2024)
    adjacency, matrix, sets = graph.adjacency, graph.to_scipy(), sets * DRAWS
    asked = [Query(rng.permutation(nodes)[: max(10, len(nodes) // 5)].astype(np.int32)) for nodes in sets]
    found, everyone = [], np.arange(graph.n_nodes)
    for nodes, query, ours, visits in zip(
        sets, asked, scores(adjacency, Attributes(), asked, 0), pagerank(adjacency, asked), strict=True
    ):
        count, tested = matrix @ np.isin(everyone, query.members), ours != GIVEN
        is_member = np.isin(everyone, nodes)[tested]
        found.append(
            [average_precision(score[tested], is_member) for score in (ours, visits, visits / adjacency.degree, count)]
        )
    return np.mean(found, axis=0)


def accuracy() -> None:
    rows = {name: mean_average_precisions(name) for name in OVERLAPPING + DISJOINT}
    rows = {name: [*row, row[0] / row[1], row[0] / row[1:].max()] for name, row in rows.items()}
    rows["geometric mean"] = np.exp(np.log([*rows.values()]).mean(axis=0))
    header = ("set", "nodecast", "PageRank", "over degree", "neighbours", "x PageRank", "x the best")
    print_table(header, ([name, *(f"{value:.3f}" for value in row)] for name, row in rows.items()))


def attributed_cases() -> Iterator[tuple[str, nc.Graph, np.ndarray]]:
    """A graph, and whether each node is of its smallest class of 100 nodes or more. None took part in the fit."""
    folder = attributed_sets.DATA / "amlsim"
    accounts = pd.read_csv(folder / "nodes.csv.gz", index_col="nodeid")
    graph = nc.read_graph(folder / "transactions.csv.gz", directed=True, edge_features=["value", "time"])
    accounts = accounts.set_axis(accounts.index.astype(type(graph.nodes[0]))).loc[graph.nodes]
    yield "amlsim", graph.with_features(accounts, skip=["isFraud", "fraudStep"]), accounts["isFraud"].to_numpy() == 1
    for problem, name in ((attributed_sets.load(name), name) for name in attributed_sets.UNSEEN):
        if problem.task != "numeric":
            sizes = pd.Series(problem.truth).value_counts()
            yield (
                name,
                problem.graph,
                np.where(np.isnan(problem.truth), np.nan, problem.truth == sizes[sizes >= 100].idxmin()),
            )


def attributes() -> None:
    """Average precision, with a tenth of the nodes known: from the members among them, or from all of them."""

    def precisions(graph: nc.Graph, truth: np.ndarray, seed: int) -> list[float]:
        order = np.random.default_rng(seed).permutation(np.flatnonzero(truth >= 0))
        given, hidden = np.split(order, [len(order) // 10])
        members, negatives = (graph.nodes[given[truth[given] == code]] for code in (1, 0))
        plain = nc.Graph.from_edges(*graph.edges(), graph.nodes)
        found = [nc.rank(*asked) for asked in ((plain, members), (graph, members), (graph, members, negatives))]
        found = [scores[graph.nodes[hidden]].to_numpy() for scores in found]
        labels = pd.Series(truth[given].astype(int), graph.nodes[given])
        found.append(np.nan_to_num(nc.predict(graph, labels).probabilities[hidden, 1]))
        return [average_precision(scores, truth[hidden] == 1) for scores in found]

    means = {
        name: np.mean([precisions(*case, seed) for seed in range(3)], axis=0) for name, *case in attributed_cases()
    }
    header = ("set", "edges alone", "with attributes", "and negatives", "predict")
    print_table(header, ([name, *(f"{value:.3f}" for value in row)] for name, row in means.items()))


def significance(draws: int = 40) -> None:
    """The share of p-values below 0.05 on yeast STRING, for random sets: even, or in proportion to the degree."""
    graph, rng = nc.read_graph(graphs.DATA / "yeast_string_physical" / "edges.csv.gz"), np.random.default_rng(0)
    degree = pd.Series(np.diff(graph.adjacency.indptr), graph.nodes)

    def row(size: int, power: int) -> tuple:
        sets = {
            draw: degree.sample(size, weights=degree**power, random_state=rng, replace=True).index
            for draw in range(draws)
        }
        table = nc.rank(graph, sets, significance=True)
        own, low = degree[table["node"]].to_numpy(), table["p_value"] < 0.05
        groups = own > 0, own <= degree.quantile(0.1), own >= degree.quantile(0.9)
        found = table.query("q_value < 0.05")["label"].nunique()
        return size, ("even", "by degree")[power], *(f"{low[group].mean():.1%}" for group in groups), found

    header = ("members", "drawn", "all", "leaves", "hubs", f"sets of {draws} with a q-value below 0.05")
    print_table(header, (row(size, power) for size, power in ((10, 0), (50, 0), (50, 1), (300, 0))))


def million() -> None:
    """Both start from a SciPy matrix. nodecast's time includes checking it, and sorting the scores."""
    from sknetwork.ranking import PageRank

    def row(name: str, given: int) -> tuple:
        adjacency, truth = graphs.load(name)
        members = np.random.default_rng(0).permutation(np.flatnonzero(truth == 0))[:given]
        weights = dict.fromkeys(members.tolist(), 1)
        theirs, visits = best_time(lambda: PageRank().fit_predict(adjacency, weights), 2)
        ours, ranked = best_time(lambda: nc.rank(adjacency, members), 2)
        precisions = (
            average_precision(score, truth[ranked.index] == 0) for score in (ranked.to_numpy(), visits[ranked.index])
        )
        return name, given, ours, theirs, theirs / ours, *precisions

    nc.rank(graphs.load("knn:100000")[0], range(50))
    header = ("graph", "given", "nodecast s", "scikit-network s", "ratio", "our AP", "their AP")
    print_table(header, (row(name, given) for name in ("social:1000000", "knn:1000000") for given in (50, 20_000)))


def labels(count: int = 5000) -> None:
    """Sets of 1 to 300 proteins, most of them small, each drawn from the neighbours of a few."""
    graph, rng = nc.read_graph(graphs.DATA / "yeast_string_physical" / "edges.csv.gz"), np.random.default_rng(0)
    matrix, sets = graph.to_scipy(), {}
    for label, size in enumerate(np.exp(rng.uniform(0, np.log(300), count)).astype(int)):
        near = matrix[rng.integers(graph.n_nodes, size=1 + size // 10)].indices
        sets[label] = graph.nodes[rng.permutation(near)[:size]]
    nc.rank(graph, {0: sets[0]})
    start = time.perf_counter()
    table = nc.rank(graph, sets, top=100)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print_table(("labels", "rows", "seconds", "peak GB"), [(count, len(table), seconds, peak)])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, attributes, significance, million, labels)}
    parts[sys.argv[1] if sys.argv[1:] else "accuracy"]()
