import numpy as np
import pandas as pd
import pytest

import nodecast as nc


@pytest.fixture(scope="module")
def named():
    graph, truth = nc.generators.block_model([50, 10], 0.3, 0.05)
    source, target, _ = graph.edges()
    graph = nc.Graph.from_edges([f"n{node}" for node in source], [f"n{node}" for node in target])
    return graph, {f"n{node}": ("clean", "fraud")[label] for node, label in truth.items()} | {"elsewhere": "clean"}


class Constant:
    def __init__(self, label="fraud"):
        self.label = label

    def predict(self, node):
        return self.label

    def learn(self, node, label):
        pass


@pytest.mark.parametrize("one_vs_rest", [False, True])
def test_a_factory_is_measured_as_the_method_that_it_makes(named, one_vs_rest):
    methods = {"built in": "wta:trees=3", "own": lambda graph, seed: nc.learner(graph, "wta:trees=3", seed=seed)}
    table = nc.evaluate(*named, methods, 0.5, 2, orders=["random", "adversarial"], one_vs_rest=one_vs_rest)
    columns = ["mistakes", "macro_f1", "average_precision", "calibration_error"]
    np.testing.assert_allclose(table[columns][::2], table[columns][1::2])


def test_a_class_is_a_factory_and_a_strange_label_is_wrong(named):
    table = nc.evaluate(*named, [Constant, lambda graph: Constant("other")], orders="random", repeats=1)
    assert table[["method", "mistakes"]].values.tolist() == [["Constant", 51], ["lambda", 61]]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        (Constant(), "a function that makes one"),
        (lambda graph, one=Constant(): one, "has seen the labels"),  # noqa: B008
        (lambda graph: graph, "with predict and learn"),
        ([lambda: Constant(), lambda: Constant()], "is taken"),
    ],
)
def test_refusals(named, methods, message):
    with pytest.raises(nc.InputError, match=message):
        nc.evaluate(*named, methods, 0.5)


def test_each_bound_stands_beside_its_mistakes():
    graph, truth = nc.generators.barbell(20), {node: node // 20 for node in range(40)}
    table = nc.evaluate(graph, truth, ["pounce", "wta", "vote"], orders="adversarial")
    assert table.bound[0] == pytest.approx(nc.mistake_bound(graph, truth, "pounce"))
    assert (table.mistakes[:2] <= table.bound[:2]).all()
    assert np.isnan(table.bound[2])
    assert "The method vote has no mistake bound." in table.attrs["notes"]
    del truth[0]
    assert "needs a label on every node" in nc.evaluate(graph, truth, "wta", orders="random").attrs["notes"][-1]


@pytest.mark.parametrize(("name", "error"), [("actor", 0.741), ("cora", 0.681)])
def test_guessing_names_the_commonest_class_though_the_given_ones_tie(shared, name, error):
    folder = shared / "data" / name
    graph, truth = nc.read_graph(folder / "edges.csv.gz"), nc.read_labels(folder / "labels.csv")
    options = (
        {"per_class": 20} if name == "actor" else {"split": pd.read_csv(folder / "split.csv", index_col=0).squeeze()}
    )
    table = nc.evaluate(graph, truth, "vote", repeats=1, **options)
    assert table.baseline_error[0] == pytest.approx(error, abs=5e-4)
    assert ("no method beats guessing" in table.attrs["notes"][0]) == (name == "actor")
