"""Each kind of evidence decides a task in which the others say nothing."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import nodecast as nc
from benchmarks import graphs
from benchmarks.communities import accuracy

N = 1500
TRUTH = np.arange(N) % 2
LABELS = pd.Series(TRUTH[:300])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_graph(rng, degree=8):
    return nc.Graph.from_edges(*rng.integers(N, size=(2, N * degree // 2)), nodes=range(N))


def pairs(rng, count, alike):
    """Edges within the classes, or between them."""
    source = rng.integers(N, size=count)
    return np.array([source, 2 * rng.integers(N // 2, size=count) + (source + (not alike)) % 2])


def table(rng):
    amount = np.exp(10 + 4 * TRUTH + rng.normal(size=N))
    return pd.DataFrame({"amount": np.where(rng.random(N) < 0.02, np.nan, amount), "age": rng.normal(size=N) * 1e-6})


def categories(rng):
    return pd.DataFrame({"town": [f"town {2 * rng.integers(10) + code}" for code in TRUTH]})


def words(rng):
    columns = 2 * rng.integers(150, size=(N, 12)) + (rng.random((N, 12)) < 0.1 + 0.8 * TRUTH[:, None])
    return sp.csr_array((np.ones(columns.size), columns.ravel(), np.arange(N + 1) * 12), (N, 300))


def interaction(rng):
    first = rng.choice([-1, 1], N)
    return np.column_stack([first, first * (2 * TRUTH - 1)]) + 0.2 * rng.normal(size=(N, 2))


@pytest.mark.parametrize("features", [table, categories, words, interaction])
def test_features_decide_where_the_graph_says_nothing(rng, features):
    assert accuracy(nc.predict(random_graph(rng).with_features(features(rng)), LABELS), TRUTH) > 0.9


def test_features_reach_nodes_without_edges(rng):
    graph = nc.Graph.from_edges([0], [1], nodes=range(N + 1)).with_features(table(rng), nodes=range(N))
    result = nc.predict(graph, LABELS)
    assert np.mean(result.labels[300:N] == TRUTH[300:]) > 0.93
    assert result.status[N] == "unreachable"


def test_a_node_s_features_may_tell_of_its_neighbours(rng):
    adjacency = graphs.grid(40**2)[0]
    truth = (rng.random(40**2) < 0.3).astype(int)
    graph = nc.Graph.from_scipy(adjacency).with_features((adjacency @ truth)[:, None].astype(float))
    assert accuracy(nc.predict(graph, pd.Series(truth).sample(500, random_state=0)), truth) > 0.9


def test_direction_decides(rng):
    source, target = rng.integers(N, size=(2, 4 * N))
    flipped = TRUTH[source] > TRUTH[target]
    ends = np.where(flipped, target, source), np.where(flipped, source, target)
    assert accuracy(nc.predict(nc.Graph.from_edges(*ends, nodes=range(N)), LABELS), TRUTH) < 0.6
    assert accuracy(nc.predict(nc.Graph.from_edges(*ends, nodes=range(N), directed=True), LABELS), TRUTH) > 0.93


def test_types_decide(rng):
    ends, types = np.hstack([pairs(rng, 2 * N, True), pairs(rng, 2 * N, False)]), np.repeat(["friend", "foe"], 2 * N)
    assert accuracy(nc.predict(nc.Graph.from_edges(*ends, nodes=range(N)), LABELS), TRUTH) < 0.6
    assert accuracy(nc.predict(nc.Graph.from_edges(*ends, nodes=range(N), types=types), LABELS), TRUTH) > 0.95


def test_edge_features_decide(rng):
    source, target = rng.integers(N, size=(2, 6 * N))
    edges = pd.DataFrame({"sender": source, "receiver": target, "hour": rng.normal(12 + 3 * TRUTH[source])})
    result = nc.predict(nc.read_graph(edges, edge_features=["hour"]), LABELS)
    assert np.mean([result[node] == TRUTH[node] for node in range(300, N)]) > 0.95


def test_misleading_weights_are_set_aside_and_telling_ones_kept(rng):
    ends = np.hstack([pairs(rng, 4 * N, True), pairs(rng, N, False)])
    misleading = nc.predict(nc.Graph.from_edges(*ends, np.exp(4 * rng.normal(size=5 * N)), range(N)), LABELS)
    assert accuracy(misleading, TRUTH) > 0.93
    assert misleading.info["weighting"] in ("compressed", "ignored")
    ends = np.hstack([pairs(rng, 3 * N, True), pairs(rng, 3 * N, False)])
    telling = nc.predict(nc.Graph.from_edges(*ends, np.repeat([1e3, 1], 3 * N), range(N)), LABELS)
    assert accuracy(telling, TRUTH) > 0.97


def test_noise_costs_little(rng):
    adjacency, truth = graphs.social(3000, degree=8, classes=4, homophily=0.55)
    graph, labels = nc.Graph.from_scipy(adjacency), pd.Series(truth).sample(300, random_state=0)
    noisy = graph.with_features(rng.normal(size=(len(truth), 20)))
    assert accuracy(nc.predict(noisy, labels), truth) > accuracy(nc.predict(graph, labels), truth) - 0.015


def test_the_number_of_threads_changes_nothing(rng, monkeypatch):
    graph, found = random_graph(rng).with_features(table(rng).join(categories(rng))), []
    for threads in "13":
        monkeypatch.setenv("NODECAST_THREADS", threads)
        found.append(nc.predict(graph, LABELS).probabilities)
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("seed", range(25))
def test_small_and_degenerate_inputs_give_probabilities(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(2, 14), rng.integers(0, 20)
    ends, types = rng.integers(n, size=(2, m)), rng.choice(["a", "b"], m)
    graph = nc.Graph.from_edges(*ends, nodes=range(n), directed=bool(seed % 2), types=types if seed % 3 else None)
    columns = {
        "same": np.ones(n),
        "gaps": np.where(rng.random(n) < 0.5, np.nan, 1e30),
        "kind": rng.choice(["x", "y"], n),
    }
    graph = graph.with_features(pd.DataFrame(columns).iloc[:, : 1 + seed % 3])
    nodes = rng.permutation(n)[: rng.integers(1, n)]
    result = nc.predict(graph, pd.Series(rng.integers(3, size=len(nodes)), nodes))
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1, atol=1e-5)
    assert np.isfinite(nc.regress(graph, pd.Series(rng.normal(size=len(nodes)), nodes))["value"]).all()
