"""The examples of Cesa-Bianchi, Gentile, Vitale and Zappella (2013): a tree's cutsize, and a line's."""

from collections.abc import Iterator

import numpy as np

import nodecast as nc
from nodecast import adversaries, generators

SEEDS = range(10)


def covering() -> Iterator[list[object]]:
    yield ["graph", "cut edges", "expected tree cutsize", "`perceptron`", "`pounce`", "`wta:trees=1`"]
    for m in (25, 100, 400):
        yield _bounds(f"barbell({m}, {m})", generators.barbell(m, m), m)
    for m in (25, 100, 400):
        yield _bounds(f"lollipop({m}, {m})", generators.lollipop(m, m), m + m // 2)


def _bounds(name: str, graph: nc.Graph, first_class: int) -> list[object]:
    truth = {node: int(node < first_class) for node in range(graph.n_nodes)}

    def cell(method: str, seeds: range) -> str:
        bounds = [nc.mistake_bound(graph, truth, method, seed) for seed in seeds]
        games = [adversaries.greedy(nc.learner(graph, method, seed=seed), truth, seed).mistakes for seed in seeds]
        return f"{np.mean(bounds):.1f} ({np.mean(games):.3g})"

    cut = nc.cutsize(graph, truth)
    cells = cell("perceptron", range(1)), cell("pounce", range(1)), cell("wta:trees=1", SEEDS)
    return [f"`{name}`", cut.edges, f"{cut.expected_in_tree:.2f}", *cells]


def robustness(hubs: int = 20, leaves: int = 100) -> Iterator[list[object]]:
    """A path of hubs, each with its leaves. The hubs are revealed first."""
    hub = np.arange(hubs * (1 + leaves)) % hubs
    tree = nc.Graph.from_edges(np.append(hub[: hubs - 1], hub[hubs:]), np.arange(1, len(hub)), nodes=range(len(hub)))
    method = nc.methods.WTA(trees=1)
    [(line, _)], _ = method.committee.build(tree.adjacency, 0, method.line, list)
    order = [*range(hubs), *hubs + np.random.default_rng(0).permutation(hubs * leaves)]
    yield ["hubs flipped, δ", "tree's cut", "line's cut", "2(1 + δ)", "`wta:trees=1` (bound)", "`harmonic`"]
    for flipped in (0, 1, 2, 5, 10):
        labels = 2 * hub // hubs
        labels[np.random.default_rng(0).permutation(hubs)[:flipped]] ^= 1
        truth = dict(enumerate(labels))
        wta, harmonic = (nc.replay(nc.learner(tree, each), truth, order).mistakes for each in (method, "harmonic"))
        cuts = nc.cutsize(tree, truth).edges, np.count_nonzero(np.diff(labels[line]))
        yield [flipped, *cuts, 2 * (1 + flipped), f"{wta} ({nc.mistake_bound(tree, truth, method):.0f})", harmonic]
