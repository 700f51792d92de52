"""WTA online, and random spanning trees on the graphs that random walks find hard.

With `--seeds`, a committee beside the fastest peer on `knn` graphs of those seeds instead.
"""

import argparse
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import nodecast as nc
from benchmarks import graphs, peers
from benchmarks.timing import best_time, print_table

CALLS = 10_000


def online(name: str, method: str) -> list[object]:
    adjacency, truth = graphs.load(name)
    graph, series = nc.Graph.from_scipy(adjacency), pd.Series(truth)
    whole, played = best_time(lambda: nc.replay(nc.learner(graph, method), series))
    model = nc.learner(graph, method)
    alone, _ = best_time(lambda: nc.replay(model, series), 1)
    model, nodes = nc.learner(graph, method), np.random.default_rng(0).permutation(len(truth))[:CALLS]
    start = time.perf_counter()
    for node, label in zip(nodes.tolist(), truth[nodes].tolist(), strict=True):
        model.predict(node)
        model.learn(node, label)
    call = (time.perf_counter() - start) / len(nodes)
    return [name, method, 1e6 * alone / played.trials, 1e6 * whole / played.trials, 1e6 * call]


def one_tree() -> Iterator[list[object]]:
    for kind in ("knn", "social", "cycle", "ladder", "grid", "weak_clusters"):
        for size in (10_000, 1_000_000):  # the first warms up
            adjacency, truth = graphs.load(f"{kind}:{size}")
            labels = pd.Series(truth).iloc[graphs.reveal(truth, 0.01, 0)]
            seconds, result = best_time(lambda: nc.predict(adjacency, labels, "wta:trees=1"))  # noqa: B023
        yield [kind, seconds, result.info["tree"], result.info["exact"]]


def committee(seed: int) -> list[object]:
    for size in (10_000, 1_000_000):  # the first warms up
        adjacency, truth = graphs.load(f"knn-seed{seed}:{size}", partial(graphs.knn, size, seed))
        nodes = graphs.reveal(truth, 0.01, 0)
        predict = partial(nc.predict, adjacency, pd.Series(truth).iloc[nodes], "wta:trees=17")
        ours = [best_time(partial(predict, trees_seed), 1)[0] for trees_seed in range(3)]
        peer, _ = best_time(partial(peers.run, "sklearn-spreading", adjacency, nodes, truth[nodes]), 2)
    return [seed, ", ".join(f"{seconds:.2f}" for seconds in ours), peer, peer / max(ours)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int)
    if seeds := parser.parse_args().seeds:
        header = ["graph's seed", "`wta:trees=17` with seeds 0 to 2, s", "LabelSpreading, s", "least ratio"]
        print_table(header, map(committee, seeds))
        return
    online("knn:10000", "wta:trees=1")
    cases = [(f"{kind}:{n}", "wta:trees=1") for kind in ("knn", "social") for n in (10_000, 1_000_000)]
    header = ["graph", "method", "replay, µs a trial", "with drawing the trees", "`predict` + `learn`, µs"]
    print_table(
        header, (online(*case) for case in [*cases, ("knn:10000", "wta:trees=17"), ("knn:1000000", "wta:trees=17")])
    )
    print()
    print_table(["graph of a million nodes", "seconds", "tree", "exact"], one_tree())


if __name__ == "__main__":
    main()
