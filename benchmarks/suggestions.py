"""Active learning with `auto`: `python -m benchmarks.suggestions errors`, `digits`, `search` or `times`."""

import argparse
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import gmean

import nodecast as nc
from benchmarks import attributed_sets, baselines, graphs
from benchmarks.timing import best_time, print_table

LABELS, DRAWS = 50, 20
TARGET = ("usps", "cora", "citeseer", "pubmed", "amazon_photo", "coauthor_cs", "lastfm_asia")
WITH_FEATURES = ("cora+features", "citeseer+features", "acm+features")
# The design and its constants were chosen on these alone.
TUNED_ON = ("cora", "amazon_photo", "mnist_10000", "rcv1_sample", "email_eu_core", "europe_power_grid", "krogan")
TUNED_ON += ("yeast_string_physical", "polblogs", "digits", "cora+features", "citeseer+features")


def error(graph: nc.Graph, truth: np.ndarray, nodes: Sequence[int]) -> float:
    """On the other nodes that have a true class."""
    result, hidden = nc.predict(graph, {node: truth[node] for node in nodes}), truth >= 0
    hidden[list(nodes)] = False
    return float(np.mean(result.labels[hidden] != truth[hidden]))


def suggested(graph: nc.Graph, truth: np.ndarray, seed: int, count: int, batch: int = 1, start: Sequence = ()) -> list:
    """The nodes of `start`, and `count` more that are suggested and labelled `batch` at a time."""
    model, nodes, unknown = nc.learner(graph, seed=seed), list(start), np.flatnonzero(truth < 0)
    for _ in range(count // batch):
        model.learn_many({node: truth[node] for node in nodes})
        nodes += model.suggest(batch, unknown)
    return nodes


def load(name: str) -> tuple[nc.Graph, np.ndarray]:
    if name in WITH_FEATURES:
        problem = attributed_sets.load(name.partition("+")[0])
        return problem.graph, np.nan_to_num(problem.truth, nan=-1).astype(int)
    adjacency, truth = baselines.load(name)
    return nc.Graph.from_scipy(adjacency), truth


def compare(name: str, seeds: int, batches: Sequence[int]) -> np.ndarray:
    """The mean errors with random labels, and then with suggestions in batches of each size."""
    graph, truth = load(name)
    random = [np.random.default_rng(draw).permutation(np.flatnonzero(truth >= 0))[:LABELS] for draw in range(DRAWS)]
    chosen = ([suggested(graph, truth, seed, LABELS, batch) for seed in range(seeds)] for batch in batches)
    return np.array([np.mean([error(graph, truth, nodes) for nodes in draws]) for draws in (random, *chosen)])


def errors(names: Sequence[str], seeds: int, batches: Sequence[int]) -> Iterator[tuple[object, ...]]:
    """The error after 50 suggested labels, over that after 50 random ones."""
    ratios = {}
    for name in names:
        found = compare(name, seeds, batches)
        ratios[name] = found[1:] / found[0]
        yield name, *(100 * found), *ratios[name]
    for title, group in ("without features", TARGET), ("with features", WITH_FEATURES):
        for which, some in ("all", set(group)), ("not tuned on", set(group) - set(TUNED_ON)):
            if some <= ratios.keys():
                yield f"{title}, {which}", *[""] * (1 + len(batches)), *gmean([ratios[name] for name in some])


def digits(draws: int) -> list[float]:
    """The accuracy from one random label a class and 15 suggestions, in percent."""
    from sklearn.datasets import load_digits

    points, truth = load_digits(return_X_y=True)
    graph, accuracies = nc.Graph.from_features(points), []
    for seed in range(draws):
        rng = np.random.default_rng(seed)
        start = [rng.choice(np.flatnonzero(truth == digit)) for digit in range(10)]
        accuracies.append(100 - 100 * error(graph, truth, suggested(graph, truth, seed, 15, start=start)))
    return accuracies


def search(seeds: int, batch: int, count: int = 200) -> Iterator[tuple[object, ...]]:
    """The fraudulent accounts of `amlsim` among `count` suggestions, from five that are and five that are not."""
    folder = attributed_sets.DATA / "amlsim"
    accounts = pd.read_csv(folder / "nodes.csv.gz", index_col="nodeid")
    payments = pd.read_csv(folder / "transactions.csv.gz")
    graph = nc.read_graph(payments, directed=True, edge_features=["value", "time"])
    graph, truth = graph.with_features(accounts[["init_balance"]]), accounts["isFraud"]
    for seed in range(seeds):
        model, found = nc.learner(graph, seed=seed), 0
        model.learn_many(start := truth.groupby(truth).sample(5, random_state=seed))
        for _ in range(count // batch):
            for node in model.suggest(batch, label=1):
                model.learn(node, int(truth[node]))
                found += int(truth[node])
        yield seed, found, (random := count * truth.drop(start.index).mean()), found / random


def times() -> Iterator[tuple[object, ...]]:
    """Milliseconds on a million nodes: the first suggestion, and the median of later ones with a label between."""
    adjacency, truth = graphs.load("social:1000000")
    graph = nc.Graph.from_scipy(adjacency)
    for count, label in (100, None), (10_000, None), (10_000, 0):
        model, taken = nc.learner(graph), []
        model.learn_many({node: truth[node] for node in np.random.default_rng(0).permutation(len(truth))[:count]})
        for _ in range(12):
            seconds, (node,) = best_time(lambda model=model, label=label: model.suggest(label=label), 1)
            model.learn(node, truth[node])
            taken.append(1000 * seconds)
        yield count, label is not None, taken[0], np.median(taken[1:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["errors", "digits", "search", "times"])
    parser.add_argument("graphs", nargs="*", default=TARGET + WITH_FEATURES, help="for errors")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, LABELS], help="search takes the first")
    arguments = parser.parse_args()
    if arguments.measure == "errors":
        titles = [f"{what}, {size} at a time" for what in ("%", "ratio") for size in arguments.batches]
        print_table(["graph", "random, %", *titles], errors(arguments.graphs, arguments.seeds, arguments.batches))
    elif arguments.measure == "digits":
        right = digits(DRAWS)
        print(f"{np.mean(right):.2f}% over {DRAWS} draws, from {min(right):.1f}% to {max(right):.1f}%")
    elif arguments.measure == "search":
        print_table(["seed", "found", "at random", "ratio"], search(arguments.seeds, arguments.batches[0]))
    else:
        print_table(["labels", "seeking a class", "first, ms", "later, ms"], times())
