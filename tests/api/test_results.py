import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nodecast as nc
from nodecast.base.calibration import queue_length
from nodecast.base.conformal import conformal_quantile
from nodecast.reasons.walks import label_walks


@pytest.fixture(scope="module")
def blocks():
    """Three blocks that the graph tells apart only roughly, and every fourth label."""
    graph, truth = nc.generators.block_model([700] * 3, 0.005, 0.0012)
    truth = pd.Series(dict(truth)).reindex(graph.nodes)
    return graph, truth, truth[::4]


@pytest.mark.parametrize("method", ["auto", "spreading"])
def test_sets_and_queues_keep_their_word(blocks, method):
    graph, truth, labels = blocks
    result = nc.predict(graph, labels, method)
    rows, sets = result.status == "predicted", result.sets(0.9)
    assert np.mean(result.labels[rows] == truth[rows]) < 0.8
    assert 0.86 < sets[rows, truth[rows]].mean() < 0.95
    assert sets[rows].sum(axis=1).mean() < 2.3
    assert (sets <= result.sets(0.97)).all()
    assert (sets[result.status == "given"].sum(axis=1) == 1).all()
    assert sets[result.status == "unreachable"].all()
    queue = result.queue(1, precision=0.8)
    assert len(queue) > 150
    assert 0.72 < np.mean(truth[queue["node"]] == 1) < 0.9
    assert queue["probability"].is_monotonic_decreasing
    assert not queue["node"].isin(labels.index).any()
    assert result.queue("1", 0.8, top=7).equals(queue[:7])


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 16), max_size=30), st.integers(1, 15))
def test_cuts_against_brute_force(sixteenths, least):
    values, share = np.sort(sixteenths)[::-1] / 16, least / 16
    assert queue_length(values, share) == max(k for k in range(len(values) + 1) if values[:k].sum() >= share * k)
    enough = [value for value in values if (values <= value).sum() >= share * (len(values) + 1)]
    assert conformal_quantile(values, np.ones(len(values)), share) == min(enough, default=np.inf)


def test_intervals_are_wide_where_values_are_noisy():
    level = np.arange(3000) / 3000
    values = pd.Series(10 * level + np.random.default_rng(0).normal(0, 0.05 + level**2))
    table = nc.regress(nc.generators.path(3000), values.sample(1000, random_state=0)).query("status == 'predicted'")
    width = table["high"] - table["low"]
    assert 0.87 < values[table.index].between(table["low"], table["high"]).mean() < 0.95
    assert width.iloc[-300:].mean() > 2 * width.iloc[:300].mean()


def test_walks_against_matrix_powers():
    graph = nc.Graph.from_edges([0, 0, 1, 2, 3, 3], [1, 2, 2, 3, 4, 5], [1, 2, 1, 3, 1, 2])
    matrix, code = graph.to_scipy().toarray(), np.array([-1, 0, -1, -1, 1, 0], np.int32)
    degree = matrix.sum(axis=1)
    visits = sum(0.75**step * np.linalg.matrix_power(matrix / degree[:, None], step + 1) for step in range(12))
    reached = label_walks(graph.adjacency, code, np.array([2, 0]))
    assert (reached.node[1, 0], sorted(reached.node[1, 1:4])) == (1, [-1, 4, 5])
    assert reached.weight[1, :3] == pytest.approx((visits[0] * degree.mean() / degree)[reached.node[1, :3]], rel=0.02)
    assert (reached.steps[1, :3].tolist(), reached.via[1, :3].tolist()) == ([1, 3, 3], [1, 2, 2])


def test_reasons_name_the_features_that_decide():
    rng = np.random.default_rng(0)
    opened = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(900), "D")
    people = pd.DataFrame({"noise": rng.normal(size=900), "opened": opened, "town": rng.choice(list("abcde"), 900)})
    is_new, is_local = people["opened"] > "2022-01-01", people["town"] == "c"
    graph = nc.generators.path(900).with_features(people)
    labels = (is_new | is_local).map({True: "bad", False: "ok"}).sample(300, random_state=0)
    result, dates = pickle.loads(pickle.dumps(nc.predict(graph, labels))), people["opened"].drop(labels.index)
    new, local = dates[~is_local].idxmax(), dates[is_local].idxmin()
    assert result.reasons([new])[0].startswith(f"opened is {people['opened'][new]:%Y-%m-%d} (top 1%)")
    assert result.explain(local).iloc[0].drop("weight").tolist() == [None, None, "town", "town is 'c'"]
    assert result.explain(local, "ok")["feature"][0] == "opened"
    assert list(result.importances())[-1] == "noise"
    assert result.reasons()[new] == result.reasons([new])[0]


def test_reasons_name_the_relation_and_labels_of_another_class():
    """Mules are paid by bosses, and other edges say nothing."""
    rng = np.random.default_rng(0)
    role = pd.Series(np.repeat(["boss", "mule", "other"], [200, 200, 400]))
    source = np.append(rng.integers(200, size=600), rng.integers(400, 800, 1200))
    target = np.append(np.repeat(np.arange(200, 400), 3), rng.integers(400, 800, 1200))
    calls = rng.integers(800, size=(2, 1500))
    ends, types = (np.append(source, calls[0]), np.append(target, calls[1])), ["payment"] * 1800 + ["call"] * 1500
    result = nc.predict(nc.Graph.from_edges(*ends, directed=True, types=types), role[::2])
    paid = [(one, mule) for one, mule in zip(source[:600], target[:600], strict=True) if one % 2 == 0 and mule % 2]
    named = [
        f"payment edge from {one} (boss)" in result.explain(mule, "mule")["reason"].tolist() for one, mule in paid[:30]
    ]
    assert np.mean(named) > 0.8


def test_the_second_argument_of_explain_is_a_class_or_else_the_count():
    graph = nc.generators.path(9)
    assert nc.predict(graph, {0: "x", 2: "x", 8: "y"}).explain(3, 1)["node"].tolist() == [2]
    assert nc.predict(graph, {0: 0, 2: 0, 8: 1}).explain(3, 1)["node"].tolist() == [8]
    with pytest.raises(nc.InputError, match="no class 5"):
        nc.predict(graph, {0: 0, 8: 1}).explain(3, 5)


@pytest.mark.parametrize("declared", [False, True])
def test_the_estimate_covers_the_kind_that_is_labelled(declared):
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(600), 3)
    shops = np.where(rng.random(1800) < 0.8, users % 2, 1 - users % 2) + 2 * rng.integers(700, size=1800) // 2 * 2
    edges = pd.DataFrame({"user": users, "shop": shops if declared else shops + 600})
    result = nc.predict(nc.read_graph(edges, bipartite=declared), {user: user % 2 for user in range(250)})
    right = [result[user] == user % 2 for user in range(250, 600) if result[user] is not None]
    assert result.info["accuracy"] == pytest.approx(np.mean(right), abs=0.1)
    assert "of the kind that is labelled" in result.info["notes"][0]
    assert not declared or not result.queue(1)["node"].astype(str).str.startswith("shop").any()


def test_no_estimate_rests_on_lopsided_labels():
    graph, _ = nc.generators.block_model([500, 500], 0.008, 0.008)
    result = nc.predict(graph, dict.fromkeys(range(200), "x") | dict.fromkeys(range(500, 505), "y"))
    assert result.info["accuracy"] is None
    assert "nearly all labels are of one class" in result.info["notes"][0]


def test_a_notebook_shows_users_text_as_text():
    graph = nc.Graph.from_edges(["<img src=x>", "b"], ["b", "c"], types=["<i>", "&"])
    result = nc.predict(graph, {"b": "<script>", "c": "y"})
    assert "3 nodes" in graph._repr_html_()
    assert "&lt;img src=x&gt;" in graph._repr_html_()
    assert "<td>&lt;script&gt;</td><td>1</td><td>1</td>" in result._repr_html_()
    assert not any(tag in graph._repr_html_() + result._repr_html_() for tag in ("<img", "<i>", "<script"))


@pytest.mark.parametrize("labels", [{}, {0: "x"}, {0: "x", "far": "y"}, {0: "x", 1: "y", 2: "x", 3: "y"}])
def test_hardly_any_labels_or_nodes_left(labels):
    result = nc.predict(nc.Graph.from_edges([0, 1], [1, 2], nodes=range(4)), labels)
    assert result.sets().shape == (len(result), len(result.classes))
    assert len(result.reasons()) == len(result)
    for label in result.classes:
        assert len(result.queue(label)) == np.count_nonzero(result.status == "predicted")
        assert result.explain(1, label)["label"].isin([label]).all()


def test_a_few_values_are_interpolated():
    assert nc.regress(nc.generators.path(11), {0: 0, 10: 10})["value"].tolist() == pytest.approx(range(11))
    table = nc.regress(nc.generators.path(61), {node: node for node in range(0, 61, 10)})
    assert np.abs(table["value"] - table.index).mean() < 2


def test_one_id_has_one_reason_whatever_its_characters():
    result = nc.predict(nc.generators.path(14), {0: "a", 13: "b"})
    assert result.reasons("12") == result.reasons(12) == result.reasons([12])
