"""A large store answers without a rebuild or a refit, and gives one answer however it is asked."""

import io
import threading

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import nodecast as nc
from benchmarks import graphs
from nodecast.cli.app import build
from nodecast.live import merging, recent, versions
from nodecast.live.server import app
from nodecast.live.store import Store
from nodecast.methods.auto.online import correction, learner, schedule
from nodecast.methods.auto.online.trials import ALLOWANCE
from tests.graphs import awkward, path
from tests.live.test_growth import assert_same


@pytest.fixture(scope="module", autouse=True)
def large():
    """Every graph counts as a very large one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "_OVERHEAD", 10**9)
        patch.setattr(recent, "LARGE", 1)
        patch.setattr(recent, "_SHARE", 1)
        yield


@pytest.fixture
def store(tmp_path):
    """Two blocks, of the even and of the odd nodes; and a path without labels."""
    rng = np.random.default_rng(0)
    source = np.repeat(np.arange(400), 4)
    target = 2 * rng.integers(200, size=1600) + source % 2
    graph = nc.Graph.from_edges([*source, 0, 400, 401], [*target, 1, 401, 402], nodes=range(403))
    with Store.create(tmp_path / "s", graph, labels={node: "ab"[node % 2] for node in range(40)}) as store:
        yield store


def answers(store):
    with store.reading() as model:
        nodes = model.graph.nodes.tolist()
        return [(model.predict(node), model.status(node), model.probabilities(node)) for node in nodes]


def assert_one_answer(store):
    result = store.predict_all()
    for at, (label, status, row) in enumerate(answers(store)):
        assert (result.labels[at], result.status[at]) == (label, status)
        np.testing.assert_allclose(result.probabilities[at], [*row.values()], atol=1e-6)


nodes = st.integers(0, 22)
writes = st.lists(
    st.dictionaries(nodes, st.sampled_from(["a", "b", "c", None]), max_size=3)
    | st.tuples(nodes, nodes, st.sampled_from([0, 0.5, 1.0, 2.0, 3.0])),
    max_size=25,
)


@settings(max_examples=25)
@given(st.integers(0, 29), writes)
def test_any_history_gives_one_answer_also_after_reopening(tmp_path_factory, seed, writes):
    file = tmp_path_factory.mktemp("history") / "s"
    with Store.create(file, awkward(seed), labels={0: "a", 1: "b"}) as store:
        for write in writes:
            if isinstance(write, dict):
                store.update({node: label for node, label in write.items() if label or node in store.labels})
            else:
                store.add_edges(*([part] for part in write))
            if seed % 2:
                answers(store)
        assert_one_answer(store)
        assert store.predict_all().status.tolist() == nc.predict(store.graph, store.labels).status.tolist()
        with Store.open(file) as reopened:
            assert answers(reopened) == answers(store)


def test_new_nodes_and_edges_count_at_once_without_a_fit_or_an_assembly(store, monkeypatch):
    assert (store.predict(402), store.predict(100)) == (None, "a")
    sure = store.probabilities(100)["a"]
    with monkeypatch.context() as patch:
        for module, name in ((learner, "classify"), (versions, "_grown")):
            patch.setattr(module, name, None)
        store.add_edges(["new"] * 5 + ["newer", "newest"], [51, 53, 55, 57, 60, "new", "newer"])
        store.add_nodes(["alone"])
        assert [store.predict(node) for node in ("new", "newer", "newest", "alone")] == ["b", "b", "b", None]
        assert store.nearby("new")[0][1] == "b"
        store.add_edges(["newest"], [400])
        assert store.predict(402) == "b"
        store.learn("newest", "a")
        assert (store.predict(402), store.nearby("newer")) == ("a", [("newest", "a", 0.5)])
        store.add_edges([100] * 3, [1, 3, 5])
        assert store.probabilities(100)["a"] < sure
    assert_one_answer(store)
    result = store.predict_all()
    assert result.info["accuracy"] > 0.9
    assert result.sets(0.9)[result.position("new")].tolist()[1]


def test_the_page_the_routes_and_the_command_agree_between_refits(store, tmp_path):
    for node in range(40, 60):
        store.learn(node, "ba"[node % 2])
    store.add_edges([500, 500, 501], [41, 43, 500])
    assert "locally" in store.predict_all().info["notes"][-1]
    client, nodes = TestClient(app.build(store), "http://127.0.0.1"), store.graph.nodes.tolist()
    asked = [own["label"] or "" for own in client.post("/predict", json={"nodes": nodes}).json()["predictions"]]
    assert [client.get("/node", params={"id": node}).json()["label"] or "" for node in nodes[-20:]] == asked[-20:]
    CliRunner().invoke(build(), ["store", "export", str(store.path), "-o", str(tmp_path / "out.csv")])
    for export in (io.BytesIO(client.get("/export").content), tmp_path / "out.csv"):
        assert pd.read_csv(export, keep_default_na=False)["label"].tolist() == asked


def test_a_new_node_takes_the_other_class_where_neighbours_differ(tmp_path):
    rng = np.random.default_rng(0)
    even, odd = 2 * rng.integers(500, size=(2, 4000)) + [[0], [1]]
    graph = nc.Graph.from_edges(even, odd, nodes=range(1000))
    with Store.create(tmp_path / "s", graph, labels={node: node % 2 for node in range(200)}) as store:
        store.add_edges([1000] * 3, [301, 303, 305])
        assert store.predict(1000) == 0


def test_new_features_count_at_once(tmp_path):
    side = np.arange(100) % 2
    graph = path(100).with_features(pd.DataFrame({"height": side + np.random.default_rng(0).normal(0, 0.1, 100)}))
    with Store.create(tmp_path / "s", graph, labels=dict(enumerate(side[:50].tolist()))) as store:
        store.add_features(pd.DataFrame({"height": [0.0, 1.0]}), nodes=[100, 101])
        assert (store.predict(100), store.predict(101)) == (0, 1)


def test_many_labels_at_once_give_the_batch_answer(store):
    store.learn_many({node: "ab"[node % 2] for node in range(100, 200)})
    assert store.predict_all().to_frame(True).equals(nc.predict(store.graph, store.labels).to_frame(True))


def test_a_small_store_always_gives_the_batch_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_OVERHEAD", 0)
    monkeypatch.setattr(schedule, "_AT_ONCE", 0)
    adjacency, truth = graphs.social(300, classes=3)
    with Store.create(tmp_path / "s", adjacency, labels=dict(enumerate(truth[:150].tolist()))) as store:
        store.learn(150, 0)
        assert store.predict_all().to_frame(True).equals(nc.predict(store.graph, store.labels).to_frame(True))


@pytest.mark.parametrize(("module", "name"), [(learner, "classify"), (versions, "_grown")], ids=["fit", "assembly"])
def test_labels_and_the_summary_do_not_wait_for_a_rebuild(store, monkeypatch, module, name):
    started, done, work = threading.Event(), threading.Event(), getattr(module, name)
    monkeypatch.setattr(module, name, lambda *own: (started.set(), done.wait(120), work(*own))[2])
    store.add_edges([400], [401], [0])
    asking = threading.Thread(target=store.predict, args=[100])
    asking.start()
    try:
        assert started.wait(120)
        store.learn(101, "b")
        assert (store.summary()["labels"], asking.is_alive()) == (41, True)
    finally:
        done.set()
        asking.join()


def test_the_guarantee_holds_in_a_store_that_is_reopened(tmp_path, monkeypatch):
    contrary = np.eye(2, dtype=np.float32)[(np.arange(150) < 75).astype(int)]
    monkeypatch.setattr(learner, "classify", lambda _, task: nc.Fit(contrary[:, : task.n_classes], info={"notes": []}))
    monkeypatch.setattr(correction, "_STEP_SIZE", 0)
    monkeypatch.setattr(correction, "_PRECISION", 1e9)
    Store.create(tmp_path / "s", path(150), classes=[0, 1]).close()
    tree, wrong = nc.learner(path(150), "wta:trees=1"), []
    for part in np.split(np.random.default_rng(0).permutation(150), 10):
        with Store.open(tmp_path / "s") as store:
            for node in part.tolist():
                wrong.append([model.predict(node) != (node >= 75) for model in (store, tree)])
                for model in (store, tree):
                    model.learn(node, int(node >= 75))
    ours, trees = np.cumsum(wrong, axis=0).T
    assert (ours - 2 * trees).max() == ALLOWANCE


row = st.tuples(st.sampled_from("abc"), st.sampled_from("abd"), st.integers(0, 2), st.sampled_from("xy"))


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("weights", "repeats"), [([1, 1], None), ([1, 2], None), (None, None), (None, "sum")], ids=str)
@settings(max_examples=6)
@given(st.lists(st.tuples(st.lists(row, min_size=1, max_size=3), st.booleans()), min_size=1, max_size=5))
def test_merging_the_written_pairs_alone_equals_merging_all_rows(tmp_path_factory, directed, weights, repeats, writes):
    graph = nc.Graph.from_edges([*"ab"], [*"ba"], weights, directed=directed, types=[*"xy"], repeats=repeats)
    graphs = []
    for few in (1000, 0):
        with pytest.MonkeyPatch.context() as patch, Store.create(tmp_path_factory.mktemp("s") / "s", graph) as store:
            patch.setattr(merging, "FEW", few)
            for at, (own, adds) in enumerate(writes):
                source, target, weight, types = map(list, zip(*own, strict=True))
                adds = adds and bool(weights or repeats)
                store.add_edges(source, target, weight, types=types, increment=adds, request_id=str(at))
            graphs.append(store.graph)
    assert_same(*graphs)


def test_small_writes_to_a_directed_store_assemble_nothing(tmp_path, monkeypatch):
    graph = nc.Graph.from_edges(range(50), range(1, 51), np.ones(50), directed=True)
    with Store.create(tmp_path / "s", graph) as store:
        with monkeypatch.context() as patch:
            patch.setattr(versions, "_grown", None)
            for node in range(1, 100):
                store.add_edges([node], [node - 1], [2], increment=True, request_id=str(node))
        assert store.graph.edges()[2].tolist() == [3] * 50 + [2] * 49
