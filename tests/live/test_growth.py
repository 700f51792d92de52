"""A store's graph keeps all that it was given, and grows as one list of rows would."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import nodecast as nc
from nodecast.graph.graph import changed
from nodecast.io.records import to_record
from nodecast.live import growth, versions
from nodecast.live.store import Store
from tests.graphs import path
from tests.live.test_store import weights


def relations(graph):
    found = {}
    for own in graph.attributes.relations:
        sources = graph.nodes[np.repeat(np.arange(graph.n_nodes), np.diff(own.indptr))]
        for source, target, weight in zip(sources, graph.nodes[own.indices], own.weights, strict=True):
            found[own.name, source, target] = weight
    return found


def features(graph):
    if (own := graph.features) is None:
        return None
    sparse = None if own.sparse is None else [part.tolist() for part in (*own.sparse.nonzero(), own.sparse.data)]
    levels = [names.to_pylist() for names in own.levels]
    numbers = np.nan_to_num(own.numbers, nan=-123.5).tobytes()
    return own.number_names, own.category_names, levels, numbers, own.categories.tolist(), sparse, own.present.tolist()


def assert_same(graph, expected):
    assert graph.nodes.tolist() == expected.nodes.tolist()
    assert weights(graph) == weights(expected)
    assert (graph.directed, graph.types, features(graph)) == (expected.directed, expected.types, features(expected))
    assert relations(graph) == relations(expected)


rows = st.tuples(st.sampled_from("abcd"), st.sampled_from("bcde"), st.integers(1, 4), st.sampled_from(["x", "y"]))
both_ways = st.lists(rows, min_size=1, max_size=3).map(lambda own: own + [(b, a, *rest) for a, b, *rest in own])
EXTRA = {"amlsim": {"weight": "none", "edge_features": ["value", "time"]}}
OPTIONS = [
    {},
    {"weight": "none"},
    {"weight": "none", "repeats": "sum"},
    {"repeats": "max"},
    {"distances": True},
    {"repeats": "sum", "min_weight": 5},
    {"min_weight": 5},
    {"weight": "none", "repeats": "sum", "min_weight": 2},
    {"directed": True, "type": "kind"},
    {"weight": "none", "directed": True, "edge_features": ["weight"]},
    {"type": "kind", "bipartite": True},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@settings(max_examples=12)
@given(st.lists(st.lists(rows, min_size=1, max_size=5) | both_ways, min_size=2, max_size=3), st.booleans())
def test_growing_with_files_gives_the_graph_of_the_files_joined(tmp_path_factory, options, days, symmetric):
    folder = tmp_path_factory.mktemp("days")
    days = [[("p", "q", 8, "x"), ("q", "p", 8 if symmetric else 2, "x"), *days[0]], *days[1:]]
    frames = [
        pd.DataFrame(own, columns=["source", "target", "weight", "kind"]).assign(day=at) for at, own in enumerate(days)
    ]
    for at, frame in enumerate([*frames, pd.concat(frames)]):
        frame.to_csv(folder / f"{at}.csv", index=False)
    expected = nc.read_graph(folder / f"{len(days)}.csv", **options)
    with Store.create(folder / "s", nc.read_graph(folder / "0.csv", **options), "nearest") as store:
        for at in range(1, len(days)):
            grew = store.grow(folder / f"{at}.csv")
            assert not store.grow(folder / f"{at}.csv")
            assume(grew)  # a day like the first, which came without its file, passes for it
        with Store.open(folder / "s") as reopened:
            assert_same(reopened.graph, store.graph)
        assert weights(store.graph) == weights(expected)
        if expected.directed or expected.types:
            assert_same(store.graph, expected)


def test_a_batch_whose_weights_mean_something_else_is_refused(tmp_path):
    with Store.create(tmp_path / "s", nc.Graph.from_edges([*"aa"], [*"bb"], repeats="sum")) as store:
        for weight in ([5000], None):
            with pytest.raises(nc.InputError, match="merge their repeats by sum"):
                store.grow(nc.Graph.from_edges(["a"], ["b"], weight))
        assert store.grow(nc.Graph.from_edges(["a"], ["b"], repeats="sum"))
        assert store.graph.edges()[2].tolist() == [3]


@pytest.mark.parametrize("first", [("a", "b", None), ("aab", "bbc", [1, 2, 1]), ("ab", "ba", [3, 3])], ids=str)
def test_weights_that_were_set_or_added_to_survive_growth(tmp_path, first):
    source, target, weight = first
    with Store.create(tmp_path / "s", nc.Graph.from_edges([*source], [*target], weight)) as store:
        store.add_edges(["b", "x"], ["a", "a"], [7, 2])
        store.add_edges(["a", "x"], ["x", "a"], [1, 1], increment=True, request_id="1")
        store.add_edges(["b"], ["c"], [0])
        store.grow(nc.Graph.from_edges(["y", "z"], ["z", "y"], weight and [5, 5]))
        found = weights(store.graph)
        assert (found.pop(frozenset("ab")), found.pop(frozenset("ax")), list(found)) == (7, 4, [frozenset("yz")])


def test_setting_an_edge_leaves_other_directions_and_types(tmp_path):
    graph = nc.Graph.from_edges([*"aaba"], [*"bbab"], [1, 2, 4, 8], directed=True, types=[*"xxxy"])
    with Store.create(tmp_path / "s", graph) as store:
        for _ in range(2):
            store.add_edges(["a", "a"], ["b", "c"], [16, 1], types=["x", "x"])
            store.add_edges(["b"], ["a"], [32], types=["x"], increment=True, request_id="1")
        assert store._head.change == 3
        assert weights(store.graph) == {frozenset("ab"): 16 + 36 + 8, frozenset("ac"): 1}
        store.add_edges(["a", "a"], ["b", "c"], [0, 0], types=["y", "x"])
        with pytest.raises(nc.InputError, match="types x, y"):
            store.add_edges(["a"], ["b"])
        with pytest.raises(nc.InputError, match="are directed"):
            store.grow(nc.Graph.from_edges(["a"], ["b"], [1], types=["x"]))
    with Store.open(tmp_path / "s") as store:
        assert weights(store.graph) == {frozenset("ab"): 52}
        assert relations(store.graph) == {("x", "a", "b"): 16, ("x", "b", "a"): 36}


def test_signed_edges_come_back_and_grow(tmp_path):
    frame = pd.DataFrame({"source": [*"abc"], "target": [*"bca"], "weight": [1, -2, -3]})
    with Store.create(tmp_path / "s", nc.read_graph(frame[:1], signed=True)) as store:
        store.grow(frame[1:2])
        store.add_edges(["c"], ["a"], [-3])
    with Store.open(tmp_path / "s") as store:
        assert_same(store.graph, nc.read_graph(frame, signed=True))


def test_features_come_back_and_grow(tmp_path):
    people = pd.DataFrame({"age": [30, None, 50, 60], "town": ["York", "York", "York", "Bath"]}, index=[*"abcd"])
    graph = nc.Graph.from_edges(["a"], ["b"])
    with Store.create(tmp_path / "s", graph.with_features(people[:3].assign(age=1))) as store:
        for _ in range(2):
            store.add_features(people[["town", "age"]])
        with pytest.raises(nc.InputError, match="lacks the features 'town'"):
            store.add_features(people[["age"]])
        store.add_nodes(["e"])
        assert store.graph.features.present.tolist() == [True] * 4 + [False]
        assert store._head.change == 3
    with Store.open(tmp_path / "s") as store:
        assert_same(store.graph.subgraph([*"abcd"]), graph.with_features(people))


def test_points_stay_features_as_nodes_are_added(tmp_path):
    with Store.create(tmp_path / "s", nc.Graph.from_features([[0], [1], [5]], 1)) as store:
        store.add_points([[7]])
        assert store.graph.features.numbers.tolist() == [[0], [1], [5], [7]]
        store.add_nodes(["no point"])
        store.add_points([[9]], ["last"])
        np.testing.assert_array_equal(store.graph.features.numbers.ravel(), [0, 1, 5, 7, np.nan, 9])


def test_every_attributed_set_comes_back_the_same(shared, tmp_path):
    folders = sorted(folder for folder in (shared / "attributed").iterdir() if folder.is_dir())
    assert len(folders) >= 15
    for folder in folders:
        (edges,) = (file for file in folder.iterdir() if file.name.startswith(("edges", "transactions")))
        own = next((file for file in folder.iterdir() if file.name.startswith(("nodes", "features"))), None)
        typed = "type" in pd.read_csv(edges, nrows=0)
        graph = nc.read_graph(
            edges, directed=True, type="type" if typed else None, node_features=own, **EXTRA.get(folder.name, {})
        )
        Store.create(tmp_path / folder.name, graph).close()
        with Store.open(tmp_path / folder.name) as store:
            assert (
                to_record(changed(store.graph, info={})).serialize() == to_record(changed(graph, info={})).serialize()
            )
            assert store.graph.info | {"notes": [], "exact": True} == graph.info | {"notes": [], "exact": True}


def test_many_small_writes_assemble_the_graph_only_now_and_then(tmp_path, monkeypatch):
    sizes, grown = [], versions._grown
    monkeypatch.setattr(growth, "FEW", 10)
    monkeypatch.setattr(versions, "_grown", lambda graph, batches: sizes.append(graph.n_edges) or grown(graph, batches))
    with Store.create(tmp_path / "s", path(3), "nearest") as store:
        for node in range(3, 300):
            store.add_edges([node], [node - 1])
            store.learn(node, node % 2)
            assert (store.summary()["nodes"], store.summary()["edges"]) == (node + 1, node)
        assert weights(store.graph) == weights(path(300))
    assert sum(sizes) < 20 * 300  # with an assembly for each write it would be 150 * 300


def test_ids_of_mixed_types_are_spelled_alike_after_reopening(tmp_path):
    with Store.create(tmp_path / "s", path(2), "nearest") as store:
        for new in (["a", 0], ["b", 1, 7]):
            store.add_nodes(new)
            running = store.graph.nodes.tolist()
    with Store.open(tmp_path / "s") as store:
        assert store.graph.nodes.tolist() == running == ["0", "1", "a", "b", "7"]
