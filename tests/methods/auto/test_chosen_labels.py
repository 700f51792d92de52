"""Labels that are no random sample must not lead `auto` astray where the answer is plain."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order

import nodecast as nc
from benchmarks import communities, graphs
from benchmarks.communities import accuracy


def labelled(nodes, truth):
    return pd.Series(truth[nodes], index=nodes)


def dense_communities(rng, count=50, size=20):
    inside = [nx.to_scipy_sparse_array(nx.gnp_random_graph(size, 0.6, seed=seed)) for seed in range(count)]
    between = graphs.undirected(*rng.integers(count * size, size=(2, 3 * count)), count * size)
    return sp.csr_matrix(sp.block_diag(inside) + between), np.repeat(rng.integers(3, size=count), size)


@pytest.mark.parametrize("seed", range(3))
def test_one_label_in_each_community(seed):
    adjacency, truth = dense_communities(np.random.default_rng(seed))
    result = nc.predict(adjacency, labelled(np.arange(0, len(truth), 20), truth))
    assert accuracy(result, truth) >= 0.99
    assert result.info["accuracy"] is None
    assert "unlike the others" in result.info["notes"][-1]


@pytest.mark.parametrize("count", [4, 12, 60, 400])
def test_a_ring_of_cliques_with_alternating_classes(count):
    truth = np.arange(10 * count) // 10 % 2
    result = nc.predict(nx.ring_of_cliques(count, 10), labelled(np.arange(5, len(truth), 10), truth))
    assert all(result[node] == truth[node] for node in range(len(truth)))
    assert result.info["accuracy"] is None


def test_blobs_labelled_by_suggestion():
    rng, truth = np.random.default_rng(0), np.arange(3000) % 30
    graph = nc.Graph.from_features(rng.normal(size=(30, 8))[truth] * 3 + rng.normal(size=(3000, 8)))
    labels = labelled(np.array(nc.learner(graph).suggest(30)), truth)
    assert accuracy(nc.predict(graph, labels), truth) >= accuracy(nc.predict(graph, labels, "harmonic"), truth) - 0.02


@pytest.fixture(scope="module")
def two_blocks():
    half, rng = 70_000, np.random.default_rng(0)
    ends = np.hstack(
        [rng.integers(half, size=(2, 5 * half)), half + rng.integers(half, size=(2, 5 * half)), [[0], [half]]]
    )
    return nc.Graph.from_edges(*ends, nodes=range(2 * half))


@pytest.mark.parametrize(("count", "name"), [(32, "fraud"), (32, "suspect"), (1001, "fraud")])
def test_one_label_decides_its_own_block_against_many_in_another(two_blocks, count, name):
    result = nc.predict(two_blocks, {**dict.fromkeys(range(100, 100 + count), "normal"), 100_000: name})
    assert np.mean(result.labels[:70_000] == "normal") > 0.99
    assert np.mean(result.labels[70_000:] == name) > 0.99


@pytest.mark.parametrize("name", ["lastfm_asia", "polblogs", "cora"])
def test_the_estimate_from_biased_labels_is_near_or_withheld(shared, name):
    adjacency, truth = graphs.real(name)
    if name == "cora":
        most = np.bincount(truth).argmax()
        nodes = np.concatenate([np.flatnonzero(truth == code)[: 300 if code == most else 5] for code in range(7)])
    else:
        nodes = breadth_first_order(adjacency, 0)[0][:200]
    result = nc.predict(adjacency, labelled(nodes, truth))
    assert result.info["accuracy"] is None or abs(result.info["accuracy"] - accuracy(result, truth)) < 0.1


@pytest.mark.parametrize("noise", [0, 5], ids=["plain", "with idle features"])
@pytest.mark.parametrize("choice", communities.CHOICES)
def test_clear_communities_are_found_wherever_harmonic_finds_them(choice, noise):
    clear = 0
    for seed in range(200, 212):
        graph, labels, truth = communities.task(choice, seed, most_nodes=2000)
        if accuracy(nc.predict(graph, labels, "harmonic"), truth) >= 0.99:
            clear += 1
            if noise:
                graph = graph.with_features(np.random.default_rng(seed).normal(size=(len(truth), noise)))
            assert accuracy(nc.predict(graph, labels), truth) >= 0.95, seed
    assert clear >= 6


@pytest.mark.parametrize("with_features", [False, True])
def test_the_classes_names_do_not_matter(with_features):
    adjacency, truth = graphs.social(1500, degree=6, classes=4, homophily=0.5)
    graph, nodes = nc.Graph.from_scipy(adjacency), graphs.reveal(truth, 0.06, 0)
    if with_features:
        graph = graph.with_features(np.random.default_rng(0).normal(truth[:, None], 2, (len(truth), 3)))
    renamed = np.array([2, 0, 3, 1])
    first, second = (nc.predict(graph, labelled(nodes, names)).probabilities for names in (truth, renamed[truth]))
    np.testing.assert_array_equal(first, second[:, renamed])


@pytest.mark.parametrize(("choice", "seed"), [("lopsided", 354), ("one corner", 361)])
def test_lopsided_labels_are_noticed_in_small_communities_that_leak(choice, seed):
    graph, labels, truth = communities.task(choice, seed)
    assert accuracy(nc.predict(graph, labels), truth) >= 0.99
