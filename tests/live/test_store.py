import pickle
import sqlite3
from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast.live.file import StoreError
from nodecast.live.store import Store
from tests.graphs import awkward, path, some_labels


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "a ?#%.db", path(6), "nearest") as store:
        yield store


def answers(model):
    return [(model.predict(node), model.probabilities(node)) for node in model.graph.nodes.tolist()]


def weights(graph):
    return {frozenset((str(a), str(b))): w for a, b, w in zip(*graph.edges(), strict=True)}


nodes = st.integers(0, 17)
writes = st.lists(
    st.dictionaries(nodes, st.sampled_from(["a", "b", 3, None]), max_size=3)
    | st.tuples(nodes | nodes.map(str), nodes, st.sampled_from([0, 0.5, 2.0])),
    max_size=12,
)


@given(st.integers(0, 29), writes)
def test_any_history_leaves_what_dictionaries_would_hold(tmp_path_factory, seed, writes):
    graph, file = awkward(seed), tmp_path_factory.mktemp("history") / "store.db"
    labels, edges = {}, weights(graph)
    with Store.create(file, graph, seed=seed) as store, Store.open(file) as watcher:
        for write in writes:
            if isinstance(write, dict):
                write = {n: label for n, label in write.items() if label or n in labels or n in store.graph}
                store.update(write)
                labels = {node: label for node, label in (labels | write).items() if label}
            else:
                store.add_edges(*([part] for part in write))
                edges[frozenset(map(str, write[:2]))] = write[2]
            if seed % 2:
                store.predict(0)
            assert watcher.summary()["edges"] == sum(bool(w) and len(pair) == 2 for pair, w in edges.items())
        with Store.open(file) as reopened:
            for view in (store, watcher, reopened):
                assert dict(view.labels) == labels
                assert view.classes == sorted(set(labels.values()), key=str)
                assert weights(view.graph) == {pair: w for pair, w in edges.items() if w and len(pair) == 2}
                assert (view.graph.to_scipy() != view.graph.to_scipy().T).nnz == 0
                assert view.graph.nodes.dtype == np.int64
                assert answers(view) == answers(store)


@pytest.mark.parametrize("method", ["auto", "wta:trees=3,weighted=false", "nearest"])
def test_a_store_has_a_learners_interface_and_answers(tmp_path, method):
    graph = awkward(8)
    truth, model = some_labels(graph, 0, count=graph.n_nodes - 3), nc.learner(graph, method, seed=4)
    with Store.create(tmp_path / "s", graph, method, seed=4) as store:
        assert [name for name in dir(model) if not name.startswith("_") and not hasattr(store, name)] == []
        assert nc.replay(store, truth).predictions.tolist() == nc.replay(model, truth).predictions.tolist()
        for either in (store, model):
            either.forget(next(iter(truth)))
            either.learn_many({0: "z", 1: "z", 2: None})
        assert (store.method, store.classes, store.suggest(2)) == (model.method, model.classes, model.suggest(2))
        assert answers(store) == [(label, pytest.approx(row)) for label, row in answers(model)]
        assert store.predict_all().to_frame(True).equals(model.predict_all().to_frame(True))
        with pickle.loads(pickle.dumps(store)) as copy:
            assert answers(copy) == answers(store)


@pytest.mark.parametrize(
    "names",
    [["007", "7", "a\0b", "'; DROP TABLE labels; --", "日本"], [2**70, -1, 0.5, ("x", (1, 2)), "y"], [True, False]],
)
def test_names_come_back_as_they_went_in(tmp_path, names):
    labels = dict(zip(names, reversed(names), strict=True))
    Store.create(tmp_path / "s", nc.Graph.from_edges(names[:-1], names[1:]), "nearest", names, labels=labels).close()
    with Store.open(tmp_path / "s") as store:
        assert repr(store.graph.nodes.tolist()) == repr(names)
        assert repr({node: store.predict(node) for node in names}) == repr(labels)


def test_a_retry_writes_nothing(store):
    for _ in range(2):
        store.add_edges([0, "new", 4], [5, 1, 5], [2, 3, 0])
        store.add_nodes(["alone", 1])
        store.learn("1", 7)
        store.learn(1, "7")
        store.forget(2)
    assert sqlite3.connect(store.path).execute("SELECT count(*) FROM changes").fetchone() == (4,)
    assert (store.graph.n_nodes, store.graph.n_edges, store.predict("new")) == (8, 6, 7)


def test_history_tells_what_happened_to_each_label(store):
    store.learn_many({0: "a", 5: "b"})
    store.learn(0, "c", by="Zoë")
    store.forget(5, by="Al")
    assert store.history().drop(columns="time").values.tolist() == [
        [2, "given", 0, "a", None],
        [2, "given", 5, "b", None],
        [3, "corrected", 0, "c", "Zoë"],
        [4, "retracted", 5, None, "Al"],
    ]


def test_a_labelled_stranger_takes_its_place_when_its_edges_come(store):
    store.learn("later", "a")
    assert (store.predict("later"), store.predict(0)) == ("a", None)
    store.add_edges(["later"], [0])
    assert store.predict(0) == "a"


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda s: s.update({0: "a", "nobody": None}), "not in the graph"),
        (lambda s: s.update({0: "a", "0": "b"}), "two labels"),
        (lambda s: s.update({0: "a", None: "b"}), "no id"),
        (lambda s: s.update({0: "a", 1: frozenset()}), "cannot hold"),
        (lambda s: s.update({0: "a", 1: "\ud800"}), "cannot hold"),
        (lambda s: s.learn(0, ["a", "b"]), "use rank"),
        (lambda s: s.learn_many({node: node for node in range(5001)}), "at most 5,000"),
        (lambda s: s.add_edges([0, 1], [9, 2], [1, -1]), "weight -1"),
        (lambda s: s.add_edges([0], [9], increment=True), "needs a request_id"),
        (lambda s: s.learn(0, "a", by=""), "by must be text"),
        (lambda s: s.update({0: "a"}, state={"colours": {1}}), "not JSON"),
        (lambda s: s.update({0: "a"}, state={"_graph": 1}), "underscore"),
        (lambda s: s.add_points([[1.0]]), "not made from features"),
    ],
)
def test_a_refused_write_changes_nothing(store, write, cause):
    with pytest.raises(nc.InputError, match=cause):
        write(store)
    assert (len(store.history()), store.predict(0), store.graph.n_nodes) == (0, None, 6)


def test_declared_classes_last(tmp_path):
    with pytest.raises(nc.InputError, match="declared"):
        Store.create(tmp_path / "s", path(3), "nearest", ["a", "b"], labels={0: "c"})
    Store.create(tmp_path / "s", path(3), "nearest", ["a", "b"]).close()
    with Store.open(tmp_path / "s") as store:
        for write in (store.learn_many, lambda truth: nc.replay(store, truth)):
            with pytest.raises(nc.InputError, match="'c' is not one of the declared"):
                write({0: "a", 1: "c"})
        assert (store.n_labels, store.predict_all().classes.tolist()) == (0, ["a", "b"])


def test_a_write_without_room_is_an_error_and_is_not_remembered(store):
    store.learn(0, "a")
    store._file._connected()[1].execute("PRAGMA max_page_count = 1")  # it stays at the present size
    large = dict.fromkeys(range(1, 6), "b" * 2000)
    for write in (store.learn_many, lambda truth: nc.replay(store, truth)):
        with pytest.raises(StoreError, match="disk is full"):
            write(large)
        with Store.open(store.path) as disk:
            assert answers(store) == answers(disk) == [("a", {"a": 1})] * 6


@pytest.mark.parametrize(("form", "metric"), [(np.asarray, "euclidean"), (sp.csr_array, "cosine")])
def test_new_points_join_their_nearest_after_reopening(tmp_path, form, metric):
    points = np.random.default_rng(0).random((40, 5))
    with Store.create(tmp_path / "s", nc.Graph.from_features(form(points[:30]), 3, metric=metric), "nearest") as store:
        store.add_nodes(["no point"])
        store.add_points(form(points[30:39]), range(30, 39))
    with Store.open(tmp_path / "s") as store:
        before = weights(store.graph)
        store.add_points(form(points[39:]), ["last"])
        unit = points / np.linalg.norm(points, axis=1, keepdims=True) if metric == "cosine" else points
        nearest = np.argsort(np.linalg.norm(unit[:39] - unit[39], axis=1))[:3]
        assert nearest.max() >= 30
        assert weights(store.graph).keys() - before.keys() == {frozenset(("last", str(node))) for node in nearest}
        assert before.items() <= weights(store.graph).items()
        with pytest.raises(nc.InputError, match="has a point named 3"):
            store.add_points(points[:1], [3])
        with pytest.raises(nc.InputError, match="2 features"):
            store.add_points([[1, 2]])


def test_a_write_is_refused_whole_if_a_label_is_not_as_expected(store):
    assert store.update({0: "a", 1: 7}, expected={0: None}) == 2
    with pytest.raises(nc.StaleWriteError, match="Node 0 now has the label 'a', where no label was") as refusal:
        store.update({0: "b", 2: "b"}, expected={0: None, 1: "7", 2: "b"})
    assert (refusal.value.current, dict(store.labels)) == ({0: "a", 2: None}, {0: "a", 1: 7})


def test_a_repeated_request_does_not_undo_later_writes(store):
    store.learn(1, "a")
    requests = [({0: "a"}, {0: None}, "first"), ({1: "a"}, None, "empty")]
    assert [store.update(labels, expected=expected, request_id=id) for labels, expected, id in requests] == [1, 0]
    store.update({0: "b", 1: "b"})
    with Store.open(store.path) as other:
        assert [other.update(labels, expected=expected, request_id=id) for labels, expected, id in requests] == [1, 0]
        with pytest.raises(nc.InputError, match="used for another write"):
            other.update({0: "c"}, request_id="first")
    assert dict(store.labels) == {0: "b", 1: "b"}


def test_state_is_kept_by_name(store):
    store.update({}, state={"keys": ["b", "a"], "skip 3": True})
    store.update({0: "a"}, state={"skip 3": None, "colour": {"a": "red"}})
    with Store.open(store.path) as other:
        assert other.state == {"keys": ["b", "a"], "colour": {"a": "red"}}


@dataclass(frozen=True)
class Constant(nc.Method):
    name = "constant"
    column: int = 0

    def fit(self, task):
        return nc.Fit(np.eye(task.n_classes)[np.full(task.graph.n_nodes, self.column)])


class Nearer(nc.methods.Nearest):
    pass


@pytest.mark.parametrize("method", [Constant(), Nearer(), nc.methods.WTA(tree=lambda graph, seed: graph)])
def test_a_method_that_would_not_come_back_is_refused_and_leaves_no_file(tmp_path, method):
    with pytest.raises(nc.InputError, match="cannot be saved"):
        Store.create(tmp_path / "s", path(3), method)
    assert not list(tmp_path.iterdir())
