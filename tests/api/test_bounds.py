"""Mistake bounds against the worst of all orders, greedy adversaries, and their formulas."""

import copy
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast import adversaries, generators
from nodecast.api.bounds import mistake_bound
from nodecast.core.budget import OverBudgetError, work_budget
from tests.graphs import awkward, parse

BY_SET = [
    "wta:trees=1",
    "wta:trees=2",
    "wta:trees=3,weighted=false",
    "spine",
    "spine:trees=2",
    "ising:beta=1",
    "plaplace:p=2",
    "plaplace:p=1.5",
    "plaplace:p=1.5,rule=forward,lengths=true",
]
BY_ORDER = ["perceptron", "perceptron:trees=2,tree=random", "pounce", "pounce:support_tree=true", "auto"]


def worst_by_set(graph, truth, method, seed):
    """Where a prediction depends only on the set of labels, orders merge into sets."""
    model, worst = nc.learner(graph, method, seed=seed), {(): 0}
    for size in range(len(truth)):
        for known in itertools.combinations(truth, size):
            for node, label in truth.items():
                model.learn(node, label if node in known else None)
            for node in set(truth) - set(known):
                after = tuple(sorted((*known, node)))
                worst[after] = max(worst.get(after, 0), worst[known] + (model.predict(node) != truth[node]))
    return worst[tuple(truth)]


def worst_by_order(graph, truth, method, seed):
    fresh = nc.learner(graph, method, seed=seed)
    return max(nc.replay(copy.deepcopy(fresh), truth, order).mistakes for order in itertools.permutations(truth))


def clustered(seed, largest, classes):
    """An awkward graph whose cut edges are light, so that the bounds say something."""
    graph, rng = awkward(seed, largest), np.random.default_rng(seed)
    sources = rng.choice(graph.n_nodes, classes, replace=False).tolist()
    truth = np.maximum(nc.predict(graph, dict(zip(sources, range(classes), strict=True)), "nearest").codes, 0)
    source, target, weight = graph.edges()
    weight = np.where(truth[source] == truth[target], weight, weight * 10.0 ** -(seed % 4))
    return nc.Graph.from_edges(source, target, weight, graph.nodes), dict(enumerate(truth.tolist()))


@pytest.mark.parametrize("method", BY_SET)
def test_no_set_of_labels_leads_past_the_bound(method):
    for seed in range(10):
        graph, truth = clustered(seed, 6, 2 + seed % 2)
        assert worst_by_set(graph, truth, method, seed) <= mistake_bound(graph, truth, method, seed) + 1e-9, seed


@pytest.mark.parametrize("method", BY_ORDER)
def test_no_order_exceeds_the_bound(method):
    for seed in range(10):
        graph, truth = clustered(seed, 4, 2 + seed % 2)
        assert worst_by_order(graph, truth, method, seed) <= mistake_bound(graph, truth, method, seed) + 1e-9, seed


@pytest.mark.parametrize("method", [*BY_SET[:5], "plaplace:p=2", *BY_ORDER])
def test_a_greedy_adversary_stays_within_the_bound(method):
    telling = 0
    for seed in range(5 if method == "auto" else 20):  # it refits after each label
        graph, truth = clustered(seed, 50, 2 + seed % 3)
        bound = mistake_bound(graph, truth, method, seed)
        assert adversaries.greedy(nc.learner(graph, method, seed=seed), truth, seed).mistakes <= bound + 1e-9, seed
        telling += bound < graph.n_nodes
    assert telling >= (1 if method == "auto" else 2)


def halves(n):
    return {node: 2 * node // n for node in range(n)}


def test_bisecting_a_path_meets_the_bound_of_wta():
    truth, graph = {node: int(node == 0) for node in range(1024)}, generators.path(1024)
    order = [0, 1023, *(2**power - 1 for power in range(9, 0, -1))]
    assert nc.replay(nc.learner(graph, "wta:trees=1"), truth, order).mistakes == 11
    assert mistake_bound(graph, truth, "wta:trees=1") == 11


def test_the_bound_of_spine_is_the_halving_bound_of_its_path():
    truth = {node: node // 4 % 2 for node in range(9)}
    assert mistake_bound(generators.path(9), truth, "spine") == pytest.approx(7.4902249956731)


@given(st.integers(0, 1000))
def test_the_bound_of_spine_is_within_the_published_one(seed):
    graph, truth = clustered(seed * 10 + seed % 9, 60, 2)
    source, target, _ = graph.edges()
    cut = sum(truth[a] != truth[b] for a, b in zip(source, target, strict=True))
    published = 2 * cut * max(0, math.log2((graph.n_nodes - 1) / (2 * cut))) + 2 * cut / math.log(2) + 1
    assert mistake_bound(graph, truth, "spine", seed) <= published


@pytest.mark.parametrize(
    ("graph", "truth", "beta", "expected"),
    [
        ("0-1, 1-2", [-1, -1, 1], math.log(2), 3.1699250014423),
        ("0-1, 1-2, 0-2", [1, 1, -1], math.log(2), 3.8073549220576),
        ("0-1, 1-2, 0-2", [1, 1, -1], math.log(10), 7.6865005271832),
        (",".join(f"{i}-{i + 1}" for i in range(255)), [1] + [-1] * 255, math.log(367), 10.520690572362),
    ],
)
def test_known_halving_bounds(graph, truth, beta, expected):
    assert mistake_bound(parse(graph), dict(enumerate(truth)), f"ising:beta={beta}") == pytest.approx(expected)


def test_covering_bounds_on_a_barbell():
    # Two cliques of resistance diameter 2/40, and a cut of 1.
    graph, truth = generators.barbell(40), halves(80)
    assert mistake_bound(graph, truth, "pounce") == pytest.approx(2 + 4 * 2 / 40 + 1)
    assert mistake_bound(graph, truth, "plaplace:p=2") == pytest.approx(2 + 4 * 2 / 40)
    # In a clique of 4, the direct edge and two paths of two edges are in parallel.
    rho = 1 / (1 + 2 / 2**0.5)
    expected = 2 + (rho * 2**1.5) ** (2 / 1.5) / 0.5
    assert mistake_bound(generators.barbell(4), halves(8), "plaplace:p=1.5") == pytest.approx(expected)


def test_the_support_tree_keeps_within_its_published_bound_on_a_long_path():
    graph, truth, depth = generators.path(256), halves(256), 8
    published = 12 * (depth + 1) * (depth + 4) * math.log2(depth + 2) ** 2 + 2
    assert mistake_bound(graph, truth, "pounce:support_tree=true") <= published


@given(st.integers(0, 1000), st.sampled_from([None, "random"]))
def test_the_bound_of_the_perceptron_is_novikoffs(seed, tree):
    graph = awkward(seed * 10 + seed % 9, 20, "mild")
    weights = (nc.spanning_tree(graph, tree, seed) if tree else graph).to_scipy().toarray() / graph.edges()[2].max()
    kernel = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True, rtol=1e-12) + 1
    u = np.where(np.arange(graph.n_nodes) < 2, 1, -1)
    expected = u @ np.linalg.solve(kernel, u) * kernel.diagonal().max() + 1
    assert mistake_bound(graph, dict(enumerate(u)), nc.methods.Perceptron(tree=tree), seed) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["wta:trees=1", "spine", "pounce", "perceptron", "plaplace:p=1.5"])
def test_each_component_of_one_class_and_each_node_that_the_graph_lacks_cost_one(method):
    assert mistake_bound(parse("0-1, 2-3", nodes=5), dict(enumerate("aabbac")), method) == 4


@pytest.mark.parametrize("method", ["nearest", "ising", "plaplace:p=3", "plaplace:p=1"])
def test_methods_without_a_bound_say_so(method):
    with pytest.raises(nc.InputError, match="no mistake bound"):
        mistake_bound(generators.path(4), halves(4), method)


def test_a_partial_truth_is_refused():
    with pytest.raises(nc.InputError, match="none on 1 of the 5, such as 4"):
        mistake_bound(generators.path(5), halves(4), "wta")


def test_a_slow_bound_is_refused_only_under_a_work_budget():
    graph, truth = generators.path(600), halves(600)
    with work_budget(), pytest.raises(OverBudgetError):
        mistake_bound(graph, truth, "pounce")
    assert mistake_bound(graph, truth, "pounce") < 600
