"""Clear communities of any number and size, with labels chosen as users choose them: `auto` beside `harmonic`."""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order

import nodecast as nc
from benchmarks import graphs
from benchmarks.timing import print_table


def communities(seed: int, most_nodes: int = 4000) -> tuple[sp.csr_matrix, np.ndarray, np.ndarray]:
    """A connected graph, each node's community, and each node's class, which its community shares."""
    rng = np.random.default_rng(seed)
    count, spread = int(np.exp(rng.uniform(np.log(2), np.log(120)))), rng.choice([0, 0.4, 1.2])
    usual = np.exp(rng.uniform(np.log(8), np.log(most_nodes / count)))
    sizes = (usual * np.exp(spread * rng.normal(size=count))).clip(6, most_nodes / 2).astype(int)
    starts, community = np.cumsum(sizes) - sizes, np.repeat(np.arange(count), sizes)

    def member(of: np.ndarray) -> np.ndarray:
        return starts[of] + rng.integers(sizes[of])

    inside = np.repeat(np.arange(len(community)), rng.choice([4, 8, 16]))
    first = np.append(np.arange(1, count), rng.integers(count, size=int(count * rng.choice([0, 0.3, 1]))))
    second = np.append(np.arange(count - 1), rng.integers(count, size=len(first) - count + 1))
    ends = np.append(inside, member(first)), np.append(member(community[inside]), member(second))
    classes = rng.choice([2, 3, 7, count])
    of_community = np.arange(count) % classes if rng.random() < 0.5 else rng.integers(classes, size=count)
    of_community[:2] = 0, 1
    return graphs.undirected(*ends, len(community)), community, of_community[community]


def _each(community: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.concatenate([rng.permutation(np.flatnonzero(community == at))[:n] for at, n in enumerate(counts)])


def _one_each(_: sp.csr_matrix, community: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _each(community, np.ones(community.max() + 1, int), rng)


def _random(_: sp.csr_matrix, community: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(len(truth))[: min(len(truth) // 2, (community.max() + 1) * rng.choice([4, 12]))]


def _suggested(
    adjacency: sp.csr_matrix, community: np.ndarray, truth: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    return np.array(nc.learner(adjacency).suggest(int((community.max() + 1) * rng.choice([1, 1.5, 3]))))


def _lopsided(_: sp.csr_matrix, community: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    favoured = truth[np.unique(community, return_index=True)[1]] == 0
    return _each(
        community, np.where(favoured, np.minimum(np.bincount(community) // 2, rng.choice([5, 30, 300])), 1), rng
    )


def _corner(adjacency: sp.csr_matrix, community: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    corner = breadth_first_order(adjacency, 0)[0][: int(len(truth) * rng.choice([0.05, 0.3]))]
    return np.union1d(corner, _one_each(adjacency, community, truth, rng))


CHOICES: dict[str, Callable[..., np.ndarray]] = {
    "random": _random,
    "one in each": _one_each,
    "suggested": _suggested,
    "lopsided": _lopsided,
    "one corner": _corner,
}


def task(choice: str, seed: int, most_nodes: int = 4000) -> tuple[nc.Graph, dict[int, int], np.ndarray]:
    adjacency, community, truth = communities(seed, most_nodes)
    nodes = CHOICES[choice](adjacency, community, truth, np.random.default_rng([seed, 1]))
    return nc.Graph.from_scipy(adjacency), dict(zip(nodes.tolist(), truth[nodes].tolist(), strict=True)), truth


def accuracy(result: nc.Result, truth: np.ndarray) -> float:
    return float(np.mean((result.labels == truth)[result.status != "given"]))


def rows(seeds: range) -> Iterator[list[object]]:
    for choice in CHOICES:
        scores = {}
        for seed in seeds:
            graph, labels, truth = task(choice, seed)
            if accuracy(nc.predict(graph, labels, "harmonic"), truth) >= 0.99:
                scores[seed] = accuracy(nc.predict(graph, labels), truth)
        short = [seed for seed, score in scores.items() if score < 0.95]
        yield [choice, len(scores), min(scores.values()), " ".join(map(str, short))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 100))
    header = ["labels", "tasks on which harmonic is 99% right", "auto's least accuracy", "seeds under 95%"]
    print_table(header, rows(range(*parser.parse_args().seeds)))
