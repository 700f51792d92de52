import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from sklearn import metrics

import nodecast as nc
from nodecast import generators
from nodecast.evaluation import measures, online
from nodecast.evaluation.comparison import evaluate
from nodecast.evaluation.plan import Plan
from nodecast.evaluation.truth import Truth
from tests.graphs import awkward, parse, some_labels


@pytest.fixture(scope="module")
def blocks():
    return generators.block_model([60, 30, 10], 0.2, 0.03)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 5)), min_size=1))
def test_measures_equal_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    ours, classes = (
        measures.from_confusion(measures.confusion(truth, predicted, 6)),
        sorted({*truth, *predicted} - {-1}),
    )
    assert ours["error"] == pytest.approx(1 - metrics.accuracy_score(truth, predicted))
    assert ours["balanced_error"] == pytest.approx(1 - metrics.balanced_accuracy_score(truth, predicted))
    assert ours["macro_f1"] == pytest.approx(metrics.f1_score(truth, predicted, labels=classes, average="macro"))


def test_calibration_error():
    binned = measures.calibration(np.array([1, 0.9, 0.55, 0.55]), np.array([True, False, True, True]))
    assert measures.calibration_error(binned) == pytest.approx((0.9 + 0.9) / 4)


@given(st.integers(0, 1000))
def test_a_given_split_scores_what_predict_gives(seed):
    graph = awkward(seed, 30)
    truth = {**some_labels(graph, seed, count=graph.n_nodes - 1), "elsewhere": "d"}
    train, test = list(truth)[:3], list(truth)[4:]
    split = dict.fromkeys(truth, "val") | dict.fromkeys(train, "Train") | dict.fromkeys(test, "test")
    row = evaluate(graph, truth, "harmonic", repeats=1, split=split).iloc[0]
    result = nc.predict(graph, {node: truth[node] for node in train}, "harmonic")
    guesses = list(map(dict(zip(result.nodes, result.labels, strict=True)).get, test))
    assert (row.given, row.tested) == (3, len(test))
    assert row.mistakes == sum(guess != truth[node] for guess, node in zip(guesses, test, strict=True))
    assert row.unreachable == pytest.approx(guesses.count(None) / len(test))


def test_one_against_the_rest_averages_the_two_class_problems(blocks):
    graph, truth = blocks
    options = {"methods": "harmonic", "repeats": 1, "split": range(0, 100, 7)}
    alone = [evaluate(graph, {node: label == name for node, label in truth.items()}, **options) for name in range(3)]
    together = evaluate(graph, truth, **options, one_vs_rest=True)
    for column in ("error", "balanced_error", "macro_f1"):
        assert together[column][0] == pytest.approx(np.mean([table[column][0] for table in alone]))


def test_splits_have_their_sizes_and_share_no_label(blocks):
    rows = np.random.default_rng(0).permutation(100)
    tenth, per_class = (split.divide(rows) for split in Plan(shares=0.1, per_class=12).splits(Truth.of(*blocks)))
    assert len(tenth[0]) == 10
    assert np.bincount(blocks.truth.codes[per_class[0]]).tolist() == [12, 12, 10]
    assert sorted(np.concatenate(tenth)) == sorted(np.concatenate(per_class)) == list(range(100))


def test_a_row_depends_on_the_seed_but_not_on_the_other_rows(blocks):
    def row(methods, shares, seed=0):
        table = evaluate(*blocks, methods, shares, 3, seed).drop(columns=["seconds", "gap", "gap_margin"])
        return table.query("method == 'wta:trees=3' and share == 0.2").reset_index(drop=True)

    pd.testing.assert_frame_equal(row("wta:trees=3", 0.2), row(["vote", "wta:trees=3"], [0.5, 0.2, 0.1]))
    assert row("wta:trees=3", 0.2).error_sd[0] > 0
    assert not row("wta:trees=3", 0.2).equals(row("wta:trees=3", 0.2, seed=1))


def test_hidden_labels_do_not_leak():
    graph, truth = generators.block_model([300, 300], 0.02, 0.02)
    assert evaluate(graph, truth, ["auto", "harmonic"], 0.5, 2).error.tolist() == pytest.approx([0.5, 0.5], abs=0.07)


def test_online_orders():
    graph, truth = generators.path(64), {node: node // 32 for node in range(64)}
    table = evaluate(graph, truth, "spine", orders=online.ORDERS, repeats=8).set_index("setting")
    assert table.mistakes["breadth-first order"] == 2  # the first node, and the first across the cut
    assert 2 < table.mistakes["random order"] <= table.mistakes["adversarial order"] <= 12
    assert evaluate(graph, truth, "spine", orders="random", trials=10).tested.tolist() == [10]


@given(st.integers(0, 1000))
def test_breadth_first_goes_outwards_in_each_component(seed):
    graph = awkward(seed, 30)
    task = Truth.of(graph, nc.Labels.of(some_labels(graph, seed))).task
    order = task.nodes[online.by_hops(task, np.arange(len(task.nodes)))]
    hops = shortest_path(graph.to_scipy(), unweighted=True)
    while len(order):
        away = hops[order[0], order]
        assert away.tolist() == sorted(away)
        order = order[np.isinf(away)]


def test_default_shares_suit_few_labels():
    table = evaluate(generators.path(50), {0: "a", 1: "a", 2: "a", 47: "b", 48: "b", 49: "b"}, "vote")
    assert table.given.tolist() == [3, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shares": 10}, "between 0 and 1"),
        ({"shares": 0.01}, "gives none"),
        ({"per_class": 2}, "none to test"),
        ({"split": {0: "A", 1: "B"}}, "'train' and 'test'"),
        ({"split": [0, 9]}, "9, which has no label"),
        ({"orders": "dfs"}, "no order 'dfs'"),
        ({"methods": []}, "at least one method"),
        ({"numeric": True}, "not a finite number"),
        ({"numeric": True, "per_class": 1}, "does not go with numeric"),
        ({"find": "c"}, "no class 'c'"),
        ({"ablation": True}, "needs a graph with features"),
        ({"repeats": 0}, "repeats must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(nc.InputError, match=message):
        evaluate(parse("0-1, 1-2, 2-3"), dict(enumerate("aabb")), **options)


@pytest.mark.parametrize(("find", "label"), [(None, 1), (0, 0)])
def test_a_rare_class_is_judged_by_its_ranking(find, label):
    graph, truth = generators.block_model([180, 20], 0.08, 0.03)
    given = dict(list(truth.items())[::4])
    row = evaluate(graph, truth, "harmonic", repeats=1, split=list(given), find=find).iloc[0]
    result = nc.predict(graph, given, "harmonic")
    tested = [node for node in truth if node not in given]
    positive, score = [truth[node] == label for node in tested], result.probabilities[tested, label]
    assert row.measure == "average_precision"
    assert row.average_precision == pytest.approx(metrics.average_precision_score(positive, score))
    assert row.auc == pytest.approx(metrics.roc_auc_score(positive, score))
    assert row.baseline_average_precision == pytest.approx(np.mean(positive))


def test_the_figures_of_each_class_are_scikit_learns(blocks):
    graph, truth = blocks
    given = dict(list(truth.items())[::6])
    table = evaluate(graph, truth, "vote", repeats=2, split=list(given), by_class=True)
    result, tested = nc.predict(graph, given, "vote"), [node for node in truth if node not in given]
    true, predicted = [truth[node] for node in tested], [result[node] for node in tested]
    expected = metrics.precision_recall_fscore_support(true, predicted, zero_division=np.nan)
    np.testing.assert_allclose(table[["precision", "recall", "f1", "tested"]].T, expected)
    assert table.confidence[0] == pytest.approx(np.mean([result.confidence[n] for n in tested if result[n] == 0]))


def test_numbers_are_judged_by_rmse_and_r_squared():
    graph, values = generators.grid(8), np.sin(np.arange(64) / 9)
    given, tested = np.arange(64) % 5 == 0, np.arange(64) % 5 > 0
    row = evaluate(graph, dict(enumerate(values)), "harmonic", repeats=1, split=given, numeric=True).iloc[0]
    predicted = nc.interpolate(graph, pd.Series(values)[given])[tested]
    assert row.rmse == pytest.approx(metrics.root_mean_squared_error(values[tested], predicted))
    assert row.r2 == pytest.approx(metrics.r2_score(values[tested], predicted))
    assert row.baseline_rmse == pytest.approx(values[tested].std())


@pytest.mark.parametrize("numeric", [False, True])
def test_an_ablation_shows_what_the_graph_and_the_features_each_know(numeric):
    graph, blocks = generators.block_model([200, 200], 0.05, 0.002)
    flag, noise = np.arange(400) % 2, np.random.default_rng(0).normal(0, 0.1, 400)
    truth = 2 * blocks.codes + flag + (noise if numeric else 0)
    graph = graph.with_features(pd.DataFrame({"flag": flag}))
    table = evaluate(graph, truth, "auto", 0.5, 1, numeric=numeric, ablation=True).set_index("method")
    both, *alone = table["rmse" if numeric else "error"]
    assert table.index.tolist() == ["auto", "auto, graph alone", "auto, features alone"]
    assert alone == pytest.approx([0.5, 1 if numeric else 0.5], abs=0.12)
    assert both < min(alone) / 2
    assert not numeric or table.coverage["auto"] == pytest.approx(0.9, abs=0.08)
