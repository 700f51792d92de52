import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import nodecast as nc
from benchmarks import graphs
from nodecast.diffusion import reordering
from nodecast.methods.auto import batch
from tests.graphs import parse, path


def given(truth, share, seed=0):
    nodes = graphs.reveal(truth, share, seed)
    return pd.Series(truth[nodes], index=nodes)


def accuracy(result, truth):
    hidden = np.flatnonzero(result.status == "predicted")
    return np.mean(result.labels[hidden] == truth[hidden])


@pytest.fixture(scope="module")
def blocks():
    return graphs.social(3000, degree=8, classes=4, homophily=0.6)


@pytest.mark.parametrize(("small", "share"), [(10**9, 0.1), (0, 0.1), (0, 0.3)], ids=["folds", "two runs", "one run"])
def test_it_knows_how_good_it_is(blocks, small, share, monkeypatch):
    monkeypatch.setattr(batch, "SMALL", small)
    adjacency, truth = blocks
    result = nc.predict(adjacency, given(truth, share))
    right = accuracy(result, truth)
    assert right > accuracy(nc.predict(adjacency, given(truth, share), "nearest"), truth) + 0.15
    assert result.info["accuracy"] == pytest.approx(right, abs=0.08)
    assert result.confidence[result.status == "predicted"].mean() == pytest.approx(right, abs=0.08)
    assert "says little" not in " ".join(result.info["notes"])


def test_it_says_when_the_graph_tells_nothing(blocks):
    noise = np.random.default_rng(0).integers(2, size=len(blocks[1]))
    result = nc.predict(blocks[0], given(noise, 0.2))
    assert "says little" in result.info["notes"][-1]
    assert result.confidence[result.status == "predicted"].mean() < 0.62


def test_where_the_graph_tells_nothing_it_answers_the_commonest_class(blocks):
    noise = (np.random.default_rng(0).random(len(blocks[1])) < 0.42).astype(int)
    results = [nc.predict(blocks[0], given(noise, 0.1, seed)) for seed in range(3)]
    assert np.mean([np.mean(result.labels[result.status == "predicted"] == 0) for result in results]) > 0.99


def test_two_labels_give_no_estimate():
    info = nc.predict(path(9), {0: "a", 8: "b"}).info
    assert info["accuracy"] is None
    assert "too few" in info["notes"][0]


def test_it_learns_that_neighbours_differ():
    rng, truth = np.random.default_rng(0), np.arange(2000) % 2
    adjacency = graphs.undirected(2 * rng.integers(1000, size=6000), 2 * rng.integers(1000, size=6000) + 1, 2000)
    assert accuracy(nc.predict(adjacency, given(truth, 0.1)), truth) > 0.95


def test_far_nodes_take_the_nearest_label_however_common_another_is():
    labels = nc.predict(path(2000), {**dict.fromkeys(range(30), "a"), 1029: "b", 1999: "c"}).labels
    assert labels.tolist() == ["a"] * 530 + ["b"] * 985 + ["c"] * 485


def test_the_order_of_the_labels_and_unlabelled_components_hardly_matter(blocks):
    adjacency, truth = blocks
    labels = given(truth, 0.1)
    result = nc.predict(adjacency, labels)
    np.testing.assert_array_equal(nc.predict(adjacency, labels[::-1]).probabilities, result.probabilities)
    larger = nc.predict(sp.block_diag([adjacency, adjacency, sp.csr_matrix((500, 500))]), labels)
    assert np.mean(larger.labels[: len(truth)] == result.labels) > 0.99


@pytest.mark.parametrize("weights", ["1e-140, 1-2:1e140, 2-3:1", "1e-200, 1-2:1e-200, 2-3:1e-199"])
def test_extreme_weights_give_probabilities(weights):
    result = nc.predict(parse(f"0-1:{weights}"), {0: "a", 3: "b"})
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1, atol=1e-6)
    assert result[2] == "b"


def test_explain_names_the_labels_behind_a_prediction():
    graph = parse("0-1:5, 0-2, 2-3, 3-4, 4-5, 6-7")
    result = pickle.loads(pickle.dumps(nc.predict(graph, {1: "a", 3: "a", 5: "b", "x": "b"})))
    reasons = result.explain(0)
    assert reasons[["node", "label"]].to_numpy().tolist() == [[1, "a"], [3, "a"]]
    assert reasons["weight"].sum() == pytest.approx(1)
    assert result.explain(0, count=1)["node"].tolist() == [1]
    assert result.explain("x").to_numpy().tolist() == [["x", "b", 1, None, "its label is given"]]
    assert result.explain(6).empty
    assert nc.predict(path(200), {0: "a", 5: "a", 199: "b"}).explain(60)["node"].tolist() == [5]
    with pytest.raises(nc.InputError, match="not in the graph"):
        result.explain(99)
    with pytest.raises(nc.InputError, match="nearest does not explain"):
        nc.predict(graph, {1: "a", 5: "b"}, "nearest").explain(0)


@pytest.mark.parametrize("method", ["auto", "wta"])
def test_suspects_start_with_the_contradicted_label(method):
    graph = nc.Graph.from_scipy(sp.block_diag([graphs.grid(400)[0], np.zeros((1, 1))]))
    labels = {node: "top" if node < 200 else "bottom" for node in range(0, 400, 3)} | {45: "bottom", 400: "top"}
    suspects = nc.predict(graph, labels, method).suspects()
    assert suspects.iloc[0, :3].tolist() == [45, "bottom", "top"]
    assert suspects["suspicion"].is_monotonic_decreasing
    assert sorted(suspects["node"]) == sorted(labels)
    assert suspects.set_index("node").loc[400].tolist() == ["top", None, 0]


def test_one_label_or_none_has_no_suspect():
    assert nc.predict(path(3), {}).suspects().empty
    assert nc.predict(path(3), {0: "a"}).suspects()["suspicion"].tolist() == [0]


def test_renumbering_for_the_cache_changes_nothing(monkeypatch):
    adjacency, truth = graphs.knn(6000, dims=2, classes=4)
    graph = nc.Graph.from_scipy(sp.block_diag([adjacency, adjacency[:50, :50]]))
    labels = given(truth, 0.005)
    plain = nc.predict(graph, labels)
    monkeypatch.setattr(reordering, "CACHED", 100)
    assert reordering.better_order(graph.adjacency) is not None
    assert nc.predict(graph, labels).probabilities == pytest.approx(plain.probabilities, abs=1e-3)
