"""Whether `suspects` finds flipped labels, and whether reasons name what matters and how fast, at 10% of the labels."""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import nodecast as nc
from benchmarks import graphs
from benchmarks.timing import print_table
from benchmarks.uncertainty import FIRST_SEED, SHARE, load, payments, predicted
from nodecast.base.task import Task

NAMED = 3  # reasons, as in a queue


def suspects(name: str, count: int) -> list[object]:
    (graph, truth), rng, aucs = load(name), np.random.default_rng(0), []
    for seed in range(3):
        given, noisy, classes = graphs.reveal(truth, SHARE, seed), truth.copy(), truth.max() + 1
        flipped = rng.choice(given, round(0.05 * len(given)), replace=False)
        noisy[flipped] = (truth[flipped] + rng.integers(1, classes, len(flipped))) % classes
        found = predicted(graph, noisy, given).suspects()
        aucs.append(roc_auc_score(found["node"].isin(flipped), found["suspicion"]))
    return [name, np.mean(aucs)]


def without(task: Task, node: int, labelled: list[int], features: list[str]) -> Task:
    """Without some labels, and with the usual value of some features at the node, or at its neighbours."""
    task = task.without(np.flatnonzero(np.isin(task.nodes, labelled)))
    if not features:
        return task
    own = task.attributes.features
    numbers, categories, sparse = own.numbers.copy(), own.categories.copy(), own.sparse
    sparse = None if sparse is None else sparse.copy()
    for name in features:
        column = name.removeprefix("its neighbours' average ")
        rows = node if column == name else task.graph.indices[slice(*task.graph.indptr[node : node + 2])]
        if column in own.number_names:
            at = own.number_names.index(column)
            numbers[rows, at] = np.nanmedian(numbers[:, at])
        elif column in own.category_names:
            categories[node, own.category_names.index(column)] = -1
        elif column.startswith("sparse column "):
            entries = slice(*sparse.indptr[node : node + 2])
            sparse.data[entries] *= sparse.indices[entries] != int(column.split()[-1])
            sparse.eliminate_zeros()
    changed = replace(own, numbers=numbers, categories=categories, sparse=sparse)
    return replace(task, attributes=replace(task.attributes, features=changed))


def drops(result: nc.Result, nodes: np.ndarray, rng: np.random.Generator) -> Iterator[list[float]]:
    """The confidence lost without what is named, and without as many other labels of those classes and features."""
    task, own = result.task, result.task.attributes.features
    for node in nodes.tolist():
        reasons, code = result.explain(result.nodes[node], count=NAMED), result.codes[node]
        labelled, features = [*map(result.position, reasons["node"].dropna())], reasons["feature"].dropna().tolist()
        others = [rng.choice(np.setdiff1d(task.nodes[task.codes == task.code[one]], labelled)) for one in labelled]
        words = [] if own is None or own.sparse is None else own.sparse[[node]].indices
        pool = [*(own.columns if own else ()), *(f"sparse column {word}" for word in words)]
        rest = rng.permutation([name for name in pool if name not in features])[: len(features)].tolist()
        fits = (result.method.run(without(task, node, *gone)) for gone in ((labelled, features), (others, rest)))
        yield [result.confidence[node] - fit.probabilities[node, code] for fit in fits]


def removal(name: str, count: int) -> list[object]:
    """Nodes are drawn from all that are predicted, or for `amlsim` from its queue."""
    rng = np.random.default_rng(0)
    if name == "amlsim":
        graph, truth = payments()
        result = nc.predict(graph, truth[::10])
        nodes = np.array([*map(result.position, result.queue(1, 0.8)["node"])])
    else:
        graph, truth = load(name)
        result = predicted(graph, truth, graphs.reveal(truth, SHARE, FIRST_SEED))
        nodes = np.flatnonzero((result.status == "predicted") & (truth >= 0))
    named, others = np.mean([*drops(result, rng.choice(nodes, count, replace=False), rng)], axis=0)
    return [name, named, others]


def speed(name: str, count: int) -> list[object]:
    for size in (f"{name}:10000", f"{name}:1000000"):  # the first compiles
        graph, truth = load(size)
        given = graphs.reveal(truth, 0.01, 0)
        labels, start = pd.Series(truth[given], given), time.perf_counter()
        result, middle = nc.predict(graph, labels), time.perf_counter()
        result.queue(0, top=1000)
    return [size, middle - start, time.perf_counter() - middle]


PARTS = {
    "suspects": (suspects, ("cora", "usps"), ["AUC"]),
    "removal": (removal, ("cora", "usps", "krogan", "cora+", "counties+", "amlsim"), ["named", "others"]),
    "speed": (speed, ("knn", "social"), ["s to predict", "s for a queue of 1,000"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("graphs", nargs="*")
    parser.add_argument("--nodes", type=int, default=15)
    arguments = parser.parse_args()
    measure, names, header = PARTS[arguments.part]
    print_table(["graph", *header], (measure(name, arguments.nodes) for name in arguments.graphs or names))
