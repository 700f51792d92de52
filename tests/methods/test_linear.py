"""The methods that are linear in the labels, against dense formulas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast.methods import spreading
from tests.graphs import awkward, from_rows, parse, path, some_labels
from tests.laplacian.systems import grid, harmonic, laplacian, tangle

connected = st.integers(0, 10_000).filter(lambda seed: seed % 10 != 9)


def one_hot(graph, labels):
    classes = sorted(set(labels.values()))
    return np.array([[labels.get(node) == name for name in classes] for node in range(graph.n_nodes)], float)


def propagated(graph, labels):
    return harmonic(graph, list(labels), one_hot(graph, labels)[list(labels)])


def spread(graph, labels, alpha):
    dense = graph.to_scipy().toarray()
    normalised = dense / np.sqrt(np.outer(dense.sum(axis=1), dense.sum(axis=1)))
    scores = term = one_hot(graph, labels)
    while not (term.sum(axis=1) < 1e-12 * scores.sum(axis=1)).all():  # positive terms keep tiny rows accurate
        term = alpha * (normalised @ term)
        scores = scores + term
    return scores / scores.sum(axis=1, keepdims=True)


def assert_probabilities(graph, labels, method, expected, atol=1e-8):
    result = nc.predict(graph, labels, method)
    hidden = result.status == "predicted"
    np.testing.assert_allclose(result.probabilities[hidden], expected[hidden], atol=atol)


@given(connected)
def test_harmonic_and_spreading_follow_their_formulas(seed):
    graph = awkward(seed)
    labels = some_labels(graph, seed)
    assert_probabilities(graph, labels, "harmonic", propagated(graph, labels))
    assert_probabilities(graph, labels, "spreading", spread(graph, labels, 0.9))


@given(connected)
def test_poisson_follows_its_formula_in_each_component(seed):
    graph = awkward(seed, weights="mild")
    n, labels = graph.n_nodes, some_labels(graph, seed)
    sources, nodes = one_hot(graph, labels), list(labels)
    sources[nodes] -= sources[nodes].mean(axis=0)
    potentials = np.linalg.pinv(laplacian(graph).toarray(), 1e-12) @ sources
    potentials -= np.average(potentials, axis=0, weights=graph.to_scipy().sum(axis=1))
    expected = np.argmax(potentials >= potentials.max(axis=1, keepdims=True) - 1e-10, axis=1)
    both = from_rows([*zip(*graph.edges(), strict=True), (n, n + 1, 1), (n + 1, n + 2, 1)])
    result = nc.predict(both, {**labels, n: min(labels.values()), n + 1: "z"}, "poisson")
    assert np.delete(result.codes[:n], nodes).tolist() == np.delete(expected, nodes).tolist()


def test_vote_weighs_neighbours_and_falls_back_on_the_nearest_label():
    result = nc.predict(parse("0-1:3, 0-2, 0-3, 2-4, 4-5"), {1: "b", 2: "a", 3: "a"}, "vote")
    assert result.labels.tolist() == ["b", "b", "a", "a", "a", "a"]
    np.testing.assert_allclose(result.probabilities[0], [0.4, 0.6])


@pytest.mark.parametrize("alpha", [0.5, 0.9])
def test_spreading_is_accurate_on_a_graph_that_is_solved_coarsely(alpha):
    graph, rng = grid(230), np.random.default_rng(0)
    assert graph.n_nodes > spreading.LARGE
    nodes, codes = rng.permutation(graph.n_nodes)[:300], rng.integers(3, size=300)
    weights, term = graph.to_scipy(), np.zeros((graph.n_nodes, 3))
    scale, term[nodes, codes] = weights.sum(axis=1)[:, None] ** -0.5, 1
    expected = term.copy()
    while not (term.sum(axis=1) < 1e-6 * expected.sum(axis=1)).all():
        term = alpha * scale * (weights @ (scale * term))
        expected += term
    expected /= expected.sum(axis=1, keepdims=True)
    result = nc.predict(graph, pd.Series(codes, nodes), nc.methods.Spreading(alpha))
    hidden = result.status == "predicted"
    assert np.abs(result.probabilities - expected)[hidden].max() <= 0.01
    assert np.mean((result.codes != expected.argmax(axis=1))[hidden]) <= 0.001


def test_spreading_is_accurate_where_its_scores_are_tiny():
    graph, labels = grid(20), {0: "a", 3: "b", 41: "c"}
    assert_probabilities(graph, labels, "spreading:alpha=0.1", spread(graph, labels, 0.1), atol=1e-6)


@pytest.mark.parametrize("method", ["spreading", "poisson", "vote"])
def test_a_long_path_splits_in_the_middle(method):
    assert nc.predict(path(10_000), {0: "a", 9999: "b"}, method).labels.tolist() == ["a"] * 5000 + ["b"] * 5000


@pytest.mark.parametrize("alpha", [0, 1, -0.5])
def test_spreading_refuses_an_alpha_out_of_range(alpha):
    with pytest.raises(nc.InputError, match="alpha"):
        nc.methods.Spreading(alpha=alpha)


def test_known_harmonic_values():
    bridge = nc.predict(parse("0-1:2, 0-2:1, 1-2:3, 1-3:1, 2-3:4"), {0: 1, 3: -1}, "harmonic")
    np.testing.assert_allclose(2 * bridge.probabilities[:, 1] - 1, [1, -1 / 39, -5 / 13, -1])
    eight = nc.predict(parse("0-1, 1-3, 3-2, 1-4, 4-2, 1-5, 5-2, 1-6, 6-2"), {0: 1, 2: -1}, "harmonic")
    assert 2 * eight.probabilities[1, 1] - 1 == pytest.approx(-1 / 3)


@pytest.mark.parametrize(("arms", "length"), [(3, 3), (5, 3), (30, 12), (20, 40)])
def test_the_octopus_costs_a_mistake_for_each_step_of_an_arm(arms, length):
    nodes = np.c_[np.zeros(arms, int), 2 + np.arange(arms * length).reshape(arms, length)]
    graph = nc.Graph.from_edges([0, *nodes[:, :-1].ravel()], [1, *nodes[:, 1:].ravel()])
    for head, mistakes in (("b", min(arms, length)), ("a", min(arms, length + 1))):  # ties go to "a"
        truth = {1: head} | dict.fromkeys(nodes[:, -1].tolist(), "a" if head == "b" else "b")
        assert nc.replay(nc.learner(graph, "harmonic"), truth, list(truth)).wrong[1:].sum() == mistakes


@pytest.mark.parametrize("make", [lambda: tangle(300, decades=0, extra=1), lambda: grid(17, decades=4)])
def test_the_harmonic_learner_answers_as_a_fresh_solve(make):
    graph, rng = make(), np.random.default_rng(0)
    model, labels = nc.learner(graph, "harmonic"), {0: "a"}
    model.learn(0, "a")
    for trial, node in enumerate(rng.integers(1, graph.n_nodes, 250).tolist()):
        row, classes = propagated(graph, labels)[node], sorted(set(labels.values()))
        assert model.predict(node) == classes[np.argmax(row >= row.max() - 1e-9)], trial
        if trial % 9 == 0:
            np.testing.assert_allclose(list(model.probabilities(node).values()), row, atol=1e-8)
        if node in labels and trial % 2:
            del labels[node]
            model.forget(node)
        else:
            labels[node] = "abcd"[rng.integers(2 + trial // 90)]
            model.learn(node, labels[node])


def test_a_large_graph_gets_the_labels_of_a_converged_solve():
    graph, rng = grid(240), np.random.default_rng(0)
    nodes, codes = rng.permutation(graph.n_nodes)[:3000], rng.integers(9, size=3000)
    expected, result = harmonic(graph, nodes, np.eye(9)[codes]), nc.predict(graph, pd.Series(codes, nodes), "harmonic")
    assert np.mean(result.codes != expected.argmax(axis=1)) <= 0.001
    assert np.abs(result.probabilities - expected).max() <= result.info["error"] * 10 <= 1e-3
