import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast.active import suggestions
from nodecast.active.embedding import Embedding
from tests.graphs import awkward, from_rows, parse, path, some_labels


def cliques(sizes, joined):
    """The graph, and each node's clique. Cliques that are `joined` form a chain."""
    clique = np.repeat(np.arange(len(sizes)), sizes)
    pairs = itertools.combinations(range(len(clique)), 2)
    return from_rows([(a, b, 1) for a, b in pairs if clique[a] == clique[b] or (joined and b == a + 1)]), clique


@given(st.integers(0, 29), st.integers(0, 20), st.sets(st.integers(0, 20), max_size=3), st.booleans())
def test_suggestions_are_distinct_unlabelled_and_repeatable(seed, count, exclude, labelled):
    graph = awkward(seed)
    model, labels = nc.learner(graph, "nearest", seed=seed), some_labels(graph, seed) if labelled else {}
    model.learn_many(labels)
    free, chosen = set(range(graph.n_nodes)) - set(labels) - exclude, model.suggest(count, exclude)
    assert len(set(chosen) & free) == len(chosen) == min(count, len(free))
    assert model.suggest(count + 1, exclude)[: len(chosen)] == chosen


@pytest.mark.parametrize("joined", [False, True])
def test_from_no_labels_every_community_is_found_at_once_or_in_turn(joined):
    graph, clique = cliques([30, 12, 20, 15, 12], joined)
    model = nc.learner(graph, "nearest")
    assert sorted(clique[model.suggest(5)]) == [0, 1, 2, 3, 4]
    for _ in range(5):
        (node,) = model.suggest()
        model.learn(node, clique[node])
    assert model.classes == [0, 1, 2, 3, 4]


def test_a_component_without_labels_comes_before_more_of_a_settled_one():
    graph, clique = cliques([40, 40, 3], joined=False)
    model = nc.learner(graph, "nearest")
    model.learn_many({0: "a", 1: "a", 40: "b", 41: "b"})
    assert clique[model.suggest()] == [2]


def test_among_many_labels_the_contested_stretch_is_chosen():
    labels = {node: "ab"[node // 2 % 2] if 600 <= node < 700 else "a" for node in range(0, 1200, 2)}
    model = nc.learner(path(1200), "wta:trees=1")
    model.learn_many(labels)
    assert all(600 < node < 700 for node in model.suggest(5))
    assert len(set(model.suggest(250)) - set(labels)) == 250


@pytest.mark.parametrize("seed", range(3))
def test_groups_that_only_the_features_show_are_all_found(seed):
    rng, group = np.random.default_rng(seed), np.repeat(np.arange(6), 50)
    features = 6 * np.eye(6)[group] + rng.normal(size=(300, 6))
    graph = nc.Graph.from_edges([], [], nodes=range(300)).with_features(features)
    assert sorted(group[nc.learner(graph, seed=seed).suggest(6)]) == [0, 1, 2, 3, 4, 5]


def test_a_picks_gain_is_the_variance_that_a_dense_posterior_loses():
    embedding, nodes = Embedding(awkward(18).adjacency, 0, awkward(18).attributes), np.arange(awkward(18).n_nodes)
    weight = np.linspace(0.1, 1, len(nodes))
    process = suggestions._GaussianProcess(embedding, nodes[:2], nodes, nodes, weight)
    process.observe(2)
    prior, noise = embedding.similarity(nodes, nodes, suggestions._SHARPNESS), np.diag(process._noise(nodes))

    def variance(seen):
        return weight @ np.diag(
            prior - prior[:, seen] @ np.linalg.solve((prior + noise)[np.ix_(seen, seen)], prior[seen])
        )

    losses = [variance([0, 1, 2]) - variance([0, 1, 2, node]) for node in nodes[3:]]
    np.testing.assert_allclose(process.gain()[3:], losses, rtol=1e-3)


@pytest.mark.parametrize("method", ["auto", "harmonic"])
@pytest.mark.parametrize("others", [{}, {3: "usual", 35: "usual", 70: "usual"}])
def test_seeking_a_class_finds_its_community(method, others):
    graph, clique = cliques([30, 20, 8, 25], joined=True)
    model = nc.learner(graph, method)
    model.learn_many({52: "rare", 53: "rare"} | others)
    found = model.suggest(5, [54], label="rare")
    assert sorted(found) == [50, 51, 55, 56, 57] == sorted(set(np.flatnonzero(clique == 2)) - {52, 53, 54})


def test_seeking_a_class_without_members():
    model = nc.learner(path(30), "nearest", classes=["rare", "usual"])
    model.learn(0, "usual")
    assert model.suggest(3, label="rare") == model.suggest(3)
    with pytest.raises(nc.InputError, match=r"No node has the label 'rar'.*\['rare', 'usual'\]"):
        model.suggest(label="rar")


def test_an_empty_graph_has_nothing_to_suggest():
    assert nc.learner(nc.Graph.from_edges([], []), "nearest").suggest(3) == []


def test_nearby_labels_share_the_walks_as_currents_do():
    model = nc.learner(parse("0-1:6, 1-2:3, 1-3, 3-4, 5-6"), "nearest")
    model.learn_many({0: "a", 2: "b", 3: "a", 4: "c"})
    expected = [(0, "a", 0.6), (2, "b", 0.3), (3, "a", 0.1)]
    assert model.nearby(1) == [(node, label, pytest.approx(share, abs=0.03)) for node, label, share in expected]
    assert [model.status(node) for node in (0, 1, 5)] == ["given", "predicted", "unreachable"]
    assert model.nearby(0) == model.nearby(5) == []
