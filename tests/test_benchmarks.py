"""The benchmarks' inputs are what they claim to be, and the sweep's verdicts follow from its cells."""

import numpy as np
import pytest
from pyarrow import parquet
from sklearn.linear_model import LogisticRegression

import nodecast as nc
from benchmarks import attributed_peers, graphs, scale
from benchmarks.sweep import features
from benchmarks.sweep.cases import Case
from benchmarks.sweep.report import report


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    for module in (graphs, scale):
        monkeypatch.setattr(module, "CACHE", tmp_path)


def accuracy(x, truth):
    return LogisticRegression(C=0.1).fit(x[:3000], truth[:3000]).score(x[3000:], truth[3000:])


@pytest.mark.parametrize("make", [features.dense, features.words, features.categories])
def test_features_carry_some_of_the_signal(make):
    rng = np.random.default_rng(0)
    truth = rng.integers(10, size=4000)
    assert 0.35 < accuracy(attributed_peers.encoded(make(truth, rng)), truth) < 0.65


@pytest.mark.parametrize(
    ("kind", "has"),
    [("directed", "directed"), ("typed", "3 types"), ("64-features", "64 features"), ("categories", "8 features")],
)
def test_python_and_the_command_get_the_same_graph(kind, has, tmp_path):
    case = Case(kind, 1000, tmp_path)
    case.write_files()
    table = tmp_path / "nodes.parquet" if "nodes.parquet" in case.arguments else None
    read = nc.read_graph(tmp_path / "edges.csv", directed="--directed" in case.arguments, node_features=table)
    for graph in (case.graph(), read):
        assert has in repr(graph)
        assert graph.n_edges == case.adjacency.nnz // 2


def test_the_report_judges_speed_and_growth(capsys):
    runs = {
        ("auto", "grid"): (1, 10, 5),
        ("sklearn-spreading", "grid"): (1.5, 10, 10),
        ("auto", "path"): (1, 10, 5),
        ("sklearn-spreading", "path"): (1.2, 10, 50),
        ("graphlearning-laplace", "path"): (1.9, 10, 9),
        ("auto", "64-features"): (2, 10, 5),
        ("sgc", "64-features"): (5, 10, 6),
        ("auto", "640-features"): (8, 30, 5),
    }
    keys = "seconds", "megabytes", "error"
    cells = {(*name, 100_000): dict(zip(keys, cost, strict=True)) for name, cost in runs.items()}
    report(cells | {("boosting", "64-features", 100_000): {"outcome": "> 80", "cap": 80}})
    assert set(capsys.readouterr().out.splitlines()) >= {
        "| grid | 100,000 | 1.0 | 5.0 | 10.0 | 1.50 | none | yes |",
        "| path | 100,000 | 1.0 | 5.0 | 9.0 | 1.20 | 1.90 | no |",
        "| 64-features | 100,000 | 2.0 | 5.0 | 2.5 | 6.0 | > 40 | - |",
        "| auto | 640-features | 100,000 | 64-features | 4.0 | 3.0 |",
    }


@pytest.mark.parametrize("text", [False, True])
def test_scale_gives_each_node_features_of_its_class(text, monkeypatch):
    monkeypatch.setattr(scale, "_CHUNK", 1500)
    table = parquet.read_table(scale.feature_file(4000, text, 32)).to_pandas().set_index("node")
    edges = parquet.read_table(scale.inputs(4000, text)[0]).to_pandas()
    assert table.shape == (4000, 32)
    assert table.index.is_unique
    assert edges["source"].isin(table.index).all()
    assert 0.35 < accuracy(table.to_numpy(), table.index.astype(str).str[-1]) < 0.65
