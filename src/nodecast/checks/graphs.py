"""Small graphs of awkward shapes and weights, with random labels."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.graph.graph import Graph


def _clique(nodes: range) -> list[tuple[int, int]]:
    return list(itertools.combinations(nodes, 2))


def _pairs(shape: str, n: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    half, line = n // 2, list(itertools.pairwise(range(n)))
    tree = [(int(rng.integers(node)), node) for node in range(1, n)]
    match shape:
        case "path":
            return line
        case "cycle":
            return [*line, (0, n - 1)]
        case "star":
            return [(0, node) for node in range(1, n)]
        case "tree":
            return tree
        case "clique":
            return _clique(range(n))
        case "barbell":
            return [*_clique(range(half)), *_clique(range(half, n)), (0, half)]
        case "lollipop":
            return _clique(range(half)) + line[half - 1 :]
        case "grid":
            return [(node, node + 3) for node in range(n - 3)] + [pair for pair in line if pair[1] % 3]
        case "sparse":
            return sorted({*tree, *(pair for pair in _clique(range(n)) if rng.random() < 2 / n)})
        case _:
            return [pair for pair in _clique(range(n - 1)) if pair[0] % 3 == pair[1] % 3 and rng.random() < 0.8]


SHAPES = ("path", "cycle", "star", "tree", "clique", "barbell", "lollipop", "grid", "sparse", "islands")
WEIGHTS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "equal": lambda rng, m: np.ones(m),
    "mild": lambda rng, m: rng.uniform(0.2, 2, m),
    "wide": lambda rng, m: 10 ** rng.uniform(-3, 3, m),
}


def awkward(seed: int, largest: int = 14, weights: str | None = None) -> Graph:
    """Seeds 0 to 29 give every shape with every kind of weights, on shuffled nodes 0..n-1."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(min(6, largest), largest + 1))
    pairs = rng.permutation(n)[np.array(_pairs(SHAPES[seed % len(SHAPES)], n, rng), int).reshape(-1, 2)]
    weight = WEIGHTS[weights or list(WEIGHTS)[seed % len(WEIGHTS)]](rng, len(pairs))
    return Graph.from_edges(pairs[:, 0], pairs[:, 1], weight, nodes=range(n))


def some_labels(graph: Graph, seed: int, classes: Sequence[str] = "abc", count: int | None = None) -> dict[int, str]:
    """Random labels on `count` nodes (by default 2 to half of them), in a random order."""
    rng = np.random.default_rng([seed, 1])
    count = count or int(rng.integers(2, graph.n_nodes // 2 + 1))
    nodes = rng.permutation(graph.nodes)[:count].tolist()
    return {node: classes[int(rng.integers(len(classes)))] for node in nodes}
