from dataclasses import dataclass
from typing import ClassVar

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


@dataclass(frozen=True)
class Spy(nc.Method):
    """Records what it is given."""

    name = "spy"
    uses_attributes = True
    tasks: ClassVar[list] = []

    def fit(self, task):
        self.tasks.append(task)
        return nc.Fit(np.ones((task.graph.n_nodes, task.n_classes)))


def test_every_task_has_the_relations_and_the_features_but_no_leak(tmp_path):
    nodes = np.arange(60)
    truth = dict(enumerate(nodes[:40] % 2)) | {"elsewhere": 0}
    features = pd.DataFrame({"age": nodes**2 % 17, "reviewed": np.where(nodes < 40, nodes % 7, np.nan)})
    graph = nc.Graph.from_edges(nodes[:-1], nodes[1:], directed=True).with_features(features)
    seen, Spy.tasks[:] = [], []
    methods = [Spy(), lambda graph: seen.append(graph.features.columns) or Constant()]
    table = nc.evaluate(graph, truth, methods, 0.5, 1, orders="random", trials=1, report=tmp_path / "report.html")
    assert table.method[:3].tolist() == ["spy", "spy, graph alone", "spy, features alone"]
    both, without_features, without_edges = Spy.tasks[:3]
    assert (both.attributes.features.columns, both.attributes.features.shape[0]) == (("age",), 61)
    assert (len(both.attributes.relations[0].indptr), len(both.nodes)) == (62, 20)
    assert (without_features.attributes.features, len(without_features.attributes.relations)) == (None, 1)
    assert (without_edges.graph.n_edges, without_edges.attributes.relations) == (0, ())
    assert set(seen) == {("age",)}
    assert "Graph and features" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert any("'reviewed' is not used" in note for note in table.attrs["notes"])
