import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import nodecast as nc
from nodecast import generators
from nodecast.base.intervals import wilson
from nodecast.evaluation import inspection, verdict
from nodecast.evaluation.inspection import inspect
from tests.graphs import parse


def test_the_facts_of_a_small_graph():
    graph = parse("0-1:2, 0-2:1, 1-2:3, 1-3:1, 2-3:4, 4-5:7", nodes=7)
    facts = inspect(graph, {0: "a", 1: "a", 2: "b", 3: "b", "x": "b"})
    assert facts["components"] == {"count": 3, "largest": 4, "isolated": 1}
    assert facts["degrees"] == {"min": 0, "median": 2, "mean": 12 / 7, "max": 3}
    assert facts["weights"] == {"min": 1, "median": 2.5, "mean": 3, "max": 7}
    assert facts["labels"] == {
        "count": 5,
        "classes": {"b": 3, "a": 2},
        "not_in_graph": 1,
        "unlabelled": 3,
        "unreachable": 3,
    }
    assert facts["homophily"] == {"edges": 5, "agreeing": 0.4, "chance": pytest.approx(4 / 9)}
    assert [facts["cutsize"][key] for key in ("edges", "weight", "expected_in_tree")] == pytest.approx([3, 5, 97 / 67])
    assert facts["prediction"]["verdict"] == "unclear"
    assert json.loads(json.dumps(facts, allow_nan=False)) == facts


@pytest.mark.parametrize("labels", [None, {}, {0: "a"}, {0: "a", 1: "b"}])
def test_a_graph_without_edges(labels):
    facts = inspect(nc.Graph.from_edges([], [], nodes=range(2)), labels)
    assert (facts["weights"], facts["components"]["isolated"]) == (None, 2)
    assert labels is None or facts["prediction"]["verdict"] == "unclear"


def test_sampled_trees_agree_with_the_exact_cutsize(monkeypatch):
    graph, truth = generators.block_model([100, 100], 0.1, 0.01)
    monkeypatch.setattr(inspection, "QUICK_CORE", 0)
    cut = inspect(graph, truth)["cutsize"]
    assert 0 < cut["standard_error"] < 1
    assert cut["expected_in_tree"] == pytest.approx(
        nc.cutsize(graph, truth).expected_in_tree, abs=4 * cut["standard_error"]
    )


def test_few_labels_suffice_where_no_edge_has_two():
    graph, truth = (
        generators.grid(40),
        {40 * row + column: column < 20 for row in range(0, 40, 6) for column in range(1, 40, 6)},
    )
    facts = inspect(graph, truth)
    assert facts["homophily"]["edges"] == 0
    assert facts["prediction"]["verdict"] == "yes"


def test_labels_that_ignore_the_graph_are_not_called_predictable():
    assert inspect(*generators.block_model([700, 300], 0.01, 0.01))["prediction"]["verdict"] == "no"


def test_the_intervals():
    assert wilson(7, 20) == pytest.approx(tuple(binomtest(7, 20).proportion_ci(method="wilson")))
    rng = np.random.default_rng(0)
    gains = np.array([verdict.judge(rng.random(60) < 0.7, rng.random(60) < 0.5)["gain_interval"] for _ in range(1000)])
    assert np.mean((gains[:, 0] < 0.2) & (gains[:, 1] > 0.2)) == pytest.approx(0.95, abs=0.025)


def test_a_rare_class_that_is_ranked_well_is_predictable(shared):
    folder = shared / "attributed" / "amlsim"
    payments, accounts = pd.read_csv(folder / "transactions.csv.gz"), pd.read_csv(folder / "nodes.csv.gz", index_col=0)
    graph = nc.Graph.from_edges(payments.sourceNodeId, payments.targetNodeId)
    prediction = inspect(graph, accounts.isFraud.sample(2000, random_state=0))["prediction"]
    assert (prediction["verdict"], prediction["sentence"][:16]) == ("yes", "Yes, for ranking")
    assert prediction["ranking"]["interval"][0] > 1.5 * prediction["ranking"]["chance"]
    assert json.loads(json.dumps(prediction, allow_nan=False))["classes"]["1"]["tested"] > 150


def test_a_rare_class_that_ignores_the_graph_is_not():
    assert inspect(*generators.block_model([900, 100], 0.01, 0.01))["prediction"]["verdict"] == "no"


@pytest.mark.parametrize(("noise", "verdict"), [(0.1, "yes"), (100, "no")])
def test_numbers(noise, verdict):
    values = np.arange(400) // 20 + np.random.default_rng(0).normal(0, noise, 400)
    prediction = inspect(generators.grid(20), dict(enumerate(values)), numeric=True)["prediction"]
    assert prediction["verdict"] == verdict
    assert prediction["r2"] == pytest.approx(1 - prediction["rmse"] ** 2 / values.var())
