"""The results of Filippi (2020). In each figure, dots are computed by nodecast and lines are closed formulas."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import optimize, special

import nodecast as nc
from nodecast import adversaries, generators
from nodecast.api.interpolation import interpolate
from nodecast.api.resistance import resistance, unit_flow
from nodecast.plot.canvas import GREY, palette

COLOURS = palette(4)


def _graph(*paths: list[int]) -> nc.Graph:
    """The union of these paths."""
    source, target = (np.concatenate([path[part] for path in paths]) for part in (np.s_[:-1], np.s_[1:]))
    return nc.Graph.from_edges(source, target, nodes=range(max(map(max, paths)) + 1))


def _compare(axes: Any, xs: np.ndarray, computed: Any, formula: Any, number: int = 0, label: str | None = None) -> None:
    fine = np.linspace(xs[0], xs[-1], 600)
    axes.plot(fine, [formula(x) for x in fine], color=COLOURS[number], linewidth=1)
    axes.plot(xs, [computed(float(x)) for x in xs], "o", color=COLOURS[number], markersize=4, label=label)


def distances(figure: Any) -> None:
    graph, (left, right) = _graph([0, 1, 2, 4], [1, 3, 4]), figure.subplots(1, 2)

    def agreement(beta: float) -> float:
        same, other = np.polyval([1, 4, 2, 0, 1], math.exp(-beta)), np.polyval([1, 0, 2, 4, 1, 0], math.exp(-beta))
        return same / (same + other)

    def root(p: float) -> float:
        return (1 + 2 ** ((p - 2) / (p - 1))) ** ((p - 1) / p)

    _compare(left, np.geomspace(1.05, 16, 12), lambda p: resistance(graph, 0, 4, p) ** (1 / p), root)
    left.axhline(3, color=GREY, linestyle="--", linewidth=1)
    left.set(xlabel="p", ylabel="p-th root of the p-resistance", title="From 1 / minimum cut to hops")
    _compare(right, np.linspace(0.1, 6, 12), lambda beta: nc.ising.agreement(graph, 0, 4, beta), agreement)
    right.set(xlabel="β", ylabel="probability of equal labels", title="From independence to agreement")


def transition(figure: Any) -> None:
    exponents = (1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
    for axes, dimensions in zip(figure.subplots(1, 2, sharey=True), (2, 4), strict=True):
        for colour, n in zip(COLOURS, (250, 1000, 4000), strict=False):
            shares = np.mean([_local_shares(n, dimensions, exponents, seed) for seed in range(3)], axis=0)
            axes.plot(exponents, 100 * shares, "o:", color=colour, markersize=4, label=f"{n:,} points")
        axes.axvspan(dimensions - 1, dimensions, color=GREY, alpha=0.2, linewidth=0)
        axes.set(xlabel="p", title=f"{dimensions} dimensions", ylim=(0, 100))
    figure.axes[0].set(ylabel="% of the energy at the two ends")
    figure.axes[0].legend()


def _local_shares(n: int, dimensions: int, exponents: tuple[float, ...], seed: int) -> list[float]:
    weighted, _, points = generators.cube(n, dimensions, seed=seed)
    graph = nc.Graph.from_edges(*weighted.edges()[:2], nodes=range(n))
    s, t = (np.linalg.norm(points - spot, axis=1).argmin() for spot in (0.25, 0.75))
    source, target, _ = graph.edges()
    at_ends = np.isin(source, (s, t)) | np.isin(target, (s, t))
    flows = (unit_flow(graph, s, t, p) for p in exponents)
    return [(flow * (u[source] - u[target]))[at_ends].sum() for _, u, flow in flows]


def octopus(figure: Any, arms: int = 30) -> None:
    axes = figure.add_subplot(xlabel="p", ylabel=f"mistakes on the {arms} tips")
    for number, length in enumerate((2, 3, 6)):
        graph = generators.octopus(arms, length)

        def played(p: float, graph: nc.Graph = graph, length: int = length) -> int:
            return adversaries.octopus(nc.learner(graph, f"plaplace:p={p}"), arms, length).wrong[1:].sum()

        def formula(p: float, length: int = length) -> int:
            return min(arms, math.ceil(length ** (p - 1)))

        _compare(axes, np.arange(1.25, 6.3, 0.25), played, formula, number, f"arms of {length} edges")
    axes.legend()


def connectivity(figure: Any) -> None:
    """Node 1 is one edge from the +1 at node 0, and r paths of s edges from the -1 at node 2."""
    left, right = figure.subplots(1, 2, sharey=True)
    for number, (r, s) in enumerate(((2, 2), (4, 2), (4, 3))):
        graph = _graph([0, 1], *([1, *range(3 + path * (s - 1), 3 + (path + 1) * (s - 1)), 2] for path in range(r)))

        def value(p: float, graph: nc.Graph = graph) -> float:
            return interpolate(graph, {0: 1, 2: -1}, p)[1]

        def value_formula(p: float, r: int = r, s: int = s) -> float:
            return math.tanh((math.log(s) - math.log(r) / (p - 1)) / 2)

        def spin(heat: float, graph: nc.Graph = graph) -> float:
            return math.tanh(nc.ising.log_odds(graph, {0: 1, 2: -1}, 1 / heat)[1] / 2)

        def spin_formula(heat: float, r: int = r, s: int = s) -> float:
            return math.tanh(0.5 / heat - r * math.atanh(math.tanh(0.5 / heat) ** s))

        _compare(left, np.linspace(1.2, 6, 13), value, value_formula, number, f"r = {r}, s = {s}")
        _compare(right, np.linspace(0.2, 3.8, 13), spin, spin_formula, number)
    left.set(xlabel="p", ylabel="value, or mean label, of the node", title="p-Laplacian")
    right.set(xlabel="temperature 1/β", title="Ising")
    for axes in (left, right):
        axes.axhline(0, color=GREY, linewidth=1)
    left.legend()


def natural(graph: nc.Graph, labels: dict[int, int]) -> np.ndarray:
    """The least sum of squared differences, among the labellings whose largest difference is least."""
    lex, (source, target, _) = interpolate(graph, labels, math.inf), graph.edges()
    differences = np.eye(graph.n_nodes)[source] - np.eye(graph.n_nodes)[target]
    steepest = abs(differences @ lex).max() + 1e-9
    return optimize.minimize(
        lambda u: np.square(differences @ u).sum(),
        lex,
        bounds=[(labels.get(node), labels.get(node)) for node in range(graph.n_nodes)],
        constraints=optimize.LinearConstraint(differences, -steepest, steepest),
        method="SLSQP",
        tol=1e-12,
    ).x


def counterexample(figure: Any) -> None:
    spider = [(0, 0), (-1, 1), (-2, 1), (-1, -1), (-2, -1), (-3, -1), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)]
    looped = [*spider[:9], (-3, 0.4)]
    cases = (
        (generators.spider([2, 3, 5]), {2: 1, 5: -1, 10: -1}, spider, 6),
        (_graph([0, 1, 2, 9, 5], [0, 3, 4, 5], [0, 6, 7, 8]), {2: 1, 5: -1, 8: -1}, looped, 0),
    )
    figure.set_figheight(4)
    for row, (graph, labels, spots, asked) in zip(figure.subplots(2, 2), cases, strict=True):
        labellings = {"lex": interpolate(graph, labels, math.inf), "natural": natural(graph, labels)}
        for axes, (name, values) in zip(row, labellings.items(), strict=True):
            for ends in zip(*graph.edges()[:2], strict=True):
                axes.plot(*np.array(spots)[list(ends)].T, color=GREY, zorder=1)
            rims = [2.5 if node == asked else 0.5 for node in range(graph.n_nodes)]
            style = {"cmap": "RdBu", "vmin": -2, "vmax": 2, "edgecolors": "black", "linewidths": rims, "zorder": 2}
            axes.scatter(*np.array(spots).T, s=620, c=values, **style)
            for node, (spot, value) in enumerate(zip(spots, values, strict=True)):
                text = f"{value:+.0f}" if node in labels else f"{round(value, 2) + 0.0:.2f}"
                axes.text(*spot, text, ha="center", va="center", fontsize=8, weight="bold" if node in labels else None)
            axes.set(title=name, xlim=(-3.6, 5.6), ylim=(-1.5, 1.5))
            axes.set_axis_off()


def halving(figure: Any, n: int = 65, size: int = 12) -> None:
    def on_tree(beta: float) -> float:
        return 1 + (n - 1) * math.log2(1 + math.exp(-beta)) + 2 * beta / math.log(2)

    def on_clique(beta: float) -> float:
        sides = np.arange(size + 1)
        return math.log2(special.comb(size, sides) @ np.exp(-beta * sides * (size - sides))) + 11 * beta / math.log(2)

    path, tree, clique = generators.path(n), generators.random_tree(n, seed=1), generators.clique(size)
    truths = [
        adversaries.path(nc.learner(path, "ising:beta=1"), n, 2).truth,
        _cut_in_three(tree),
        {node: int(node == 0) for node in range(size)},
    ]
    cases = (
        (f"Path of {n}, cut 2", path, on_tree, np.linspace(1, 8, 8)),
        (f"Random tree of {n}, cut 2", tree, on_tree, np.linspace(1, 8, 8)),
        (f"Clique of {size}, cut 11", clique, on_clique, np.linspace(0.05, 0.75, 8)),
    )
    for axes, truth, (title, graph, formula, betas) in zip(figure.subplots(1, 3), truths, cases, strict=True):

        def bound(beta: float, graph: nc.Graph = graph, truth: Any = truth) -> float:
            return nc.mistake_bound(graph, truth, f"ising:beta={beta}")

        def forced(beta: float, seed: int, graph: nc.Graph = graph, truth: Any = truth) -> int:
            learner = nc.learner(graph, f"ising:beta={beta}")
            return (
                adversaries.path(learner, n, 2) if graph is path else adversaries.greedy(learner, truth, seed)
            ).mistakes

        _compare(axes, betas, bound, formula, label="bound")
        worst = [max(forced(beta, seed) for seed in range(10)) for beta in betas]
        axes.plot(betas, worst, "s", color=COLOURS[1], markersize=4, label="mistakes forced")
        axes.axvline(nc.ising.best_beta(graph, truth), color=GREY, linestyle="--", linewidth=1, label="best β")
        axes.set(title=title, xlabel="β", ylim=(0, None))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _cut_in_three(tree: nc.Graph) -> dict[int, int]:
    """The most even of the labellings of a tree that cut two edges, among some drawn at random."""
    draws = (np.random.default_rng(seed).choice(tree.n_nodes, 3, replace=False).tolist() for seed in range(50))
    results = (nc.predict(tree, dict(zip(nodes, (0, 1, 0), strict=True)), "nearest").labels for nodes in draws)
    fitting = (labels for labels in results if nc.cutsize(tree, dict(enumerate(labels))).edges == 2)
    return dict(enumerate(min(fitting, key=lambda labels: abs(labels.mean() - 0.5))))


def added_edge() -> Iterator[list[object]]:
    yield ["labels of the path 0-1-2", "β", "bound", "with the edge 0-2", "change", "β log₂ e"]
    for labels in ("++-", "+-+"):
        for odds in (2, 10):
            truth, beta = dict(enumerate(labels)), math.log(odds)
            before, after = (
                nc.ising.halving_bound(make(3), truth, beta) for make in (generators.path, generators.clique)
            )
            figures = f"{before:.4f}", f"{after:.4f}", f"{after - before:+.4f}", f"{math.log2(odds):.4f}"
            yield [f"`{labels}`", f"ln {odds}", *figures]
