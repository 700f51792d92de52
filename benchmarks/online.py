"""Online `auto` beside the best peer refitted after every label, in random orders; and its time on large graphs."""

import argparse
import time
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

import nodecast as nc
from benchmarks import attributed_sets, baselines, graphs, peers
from benchmarks.timing import best_time, print_table


def play(graph: nc.Graph, truth: np.ndarray, seed: int) -> tuple[float, float]:
    """The share of mistakes, and the seconds a trial, making the learner included."""
    order = graphs.reveal(truth, 1, seed)
    labels = pd.Series(truth[order], index=order)
    seconds, played = best_time(lambda: nc.replay(nc.learner(graph), labels, order), 1)
    return played.mistakes / played.trials, seconds / played.trials


def beside_peer(name: str, seeds: Sequence[int]) -> dict[str, object]:
    adjacency, truth = baselines.load(name)
    graph, half = nc.Graph.from_scipy(adjacency), graphs.reveal(truth, 0.5, 0)
    rates = pd.DataFrame(baselines.refit_rates(name, seed) for seed in seeds).mean()
    mistakes, seconds = np.transpose([play(graph, truth, seed) for seed in seeds])
    refit, _ = best_time(lambda: peers.run(rates.idxmin(), adjacency, half, truth[half]))
    return {
        "graph": name,
        "mistakes %": 100 * mistakes.mean(),
        "best peer": 100 * rates.min(),
        "ratio": mistakes.mean() / rates.min(),
        "µs a trial": 1e6 * seconds.min(),
        "times the peer's speed": round(refit / seconds.min()),
    }


def with_features(name: str) -> list[object]:
    """The share of mistakes without and with the features."""
    problem = attributed_sets.load(name)
    both = nc.Graph.from_scipy(problem.graph.to_scipy()), problem.graph
    (plain, _), (featured, seconds) = (play(graph, problem.truth.astype(int), 0) for graph in both)
    return [name, 100 * plain, 100 * featured, 1e6 * seconds]


def large(names: Sequence[str]) -> Iterator[list[object]]:
    for name in names:
        adjacency, truth = graphs.load(name)
        graph, nodes = nc.Graph.from_scipy(adjacency), graphs.reveal(truth, 0.012, 1)
        mistakes, seconds = play(graph, truth, 0)
        bulk, later = np.split(nodes, [len(truth) // 100])
        start = time.perf_counter()
        model = nc.learner(graph)
        model.learn_many(pd.Series(truth[bulk], index=bulk))
        model.predict(int(later[0]))
        opening = time.perf_counter() - start
        calls = [best_time(lambda: model.learn(node, truth[node]), 1)[0] for node in later.tolist()]  # noqa: B023
        yield [name, 100 * mistakes, 1e6 * seconds, opening, 1e3 * np.quantile(calls, 0.99)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="*", default=graphs.REAL)
    parser.add_argument("--large", nargs="*", default=["knn:1000000", "social:1000000"])
    parser.add_argument("--attributed", nargs="*", default=["cora"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    options = parser.parse_args()
    small, truth = graphs.load("knn:10000")
    play(nc.Graph.from_scipy(small), truth, 0)
    if options.graphs:
        table = pd.DataFrame(beside_peer(name, options.seeds) for name in options.graphs)
        print_table(list(table), table.itertuples(index=False))
        ratio = table["ratio"]
        print(f"\nFewer mistakes on {(ratio < 1).sum()} of {len(ratio)}; {np.exp(np.log(ratio).mean()):.3f} of them.\n")
    print_table(["graph", "mistakes %", "with features", "µs a trial"], map(with_features, options.attributed))
    print_table(["graph", "mistakes %", "µs a trial", "s to answer from 1%", "ms a learn, p99"], large(options.large))
