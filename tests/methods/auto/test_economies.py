"""Work that `auto` leaves out on large graphs, and the answers that must survive it. Small graphs stand in for them."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import nodecast as nc
from benchmarks import graphs
from benchmarks.sweep import cases, features
from nodecast.diffusion.operator import LocalOperator
from nodecast.methods.auto import batch
from nodecast.methods.auto.evidence import boosting
from nodecast.methods.auto.runs import thinned
from nodecast.methods.auto.terms import Outer, Scaled, stored, weighted_sum


@pytest.fixture
def large(monkeypatch):
    for module, name in ((batch, "SMALL"), (batch, "MOST_NODES"), (boosting, "MOST_NODES")):
        monkeypatch.setattr(module, name, 0)


@pytest.fixture
def products(monkeypatch):
    """The width of each product with the adjacency matrix."""
    widths, average = [], LocalOperator.average

    def counted(self, columns, *others):
        widths.append(columns.shape[1])
        average(self, columns, *others)

    monkeypatch.setattr(LocalOperator, "average", counted)
    return widths


def predicted(graph, truth, share, method="auto"):
    """The error, and the error that the confidence claims."""
    nodes = graphs.reveal(truth, share, 0)
    result = nc.predict(graph, pd.Series(truth[nodes], nodes), method)
    hidden = result.status == "predicted"
    return np.mean(result.labels[hidden] != truth[hidden]), 1 - result.confidence[hidden].mean()


def test_on_a_grid_one_run_is_as_good_as_the_exact_interpolation(large, products):
    adjacency, truth = graphs.grid(40_000)
    error, claimed = predicted(adjacency, truth, 0.02)
    assert set(products) == {10}
    assert error < 1.1 * predicted(adjacency, truth, 0.02, "harmonic")[0]
    assert claimed == pytest.approx(error, abs=0.05)


def test_on_a_path_the_steps_end_once_the_nearest_label_stands(large, products):
    adjacency, truth = cases.path(40_000)
    assert predicted(adjacency, truth, 0.02)[0] == pytest.approx(
        predicted(adjacency, truth, 0.02, "nearest")[0], abs=2e-4
    )
    assert len(products) < 30


def test_rounds_are_left_out_only_where_they_would_change_little(large, products):
    counts, errors = [], []
    for homophily in (0.9, 0.35):
        products.clear()
        errors.append(predicted(*graphs.social(20_000, degree=16, classes=4, homophily=homophily), 0.1)[0])
        counts.append(len(products))
    assert counts[0] < counts[1]
    assert errors[0] < 0.005
    assert errors[1] < 0.7 * predicted(*graphs.social(20_000, degree=16, classes=4, homophily=0.35), 0.1, "poisson")[0]


def test_one_run_that_leaves_doubt_gives_way_to_all_folds(monkeypatch, products):
    monkeypatch.setattr(batch, "MOST_NODES", 0)
    for homophily, runs in ((0.8, 1), (0.1, 4)):
        predicted(*graphs.social(8000, classes=2, homophily=homophily), 0.08)
        assert products[-1] == 2 * runs


@pytest.mark.parametrize("is_linear", [True, False])
def test_trees_are_grown_only_where_a_trial_speaks_for_them(large, monkeypatch, is_linear):
    grown, trees, rng = [], boosting._trees, np.random.default_rng(0)
    monkeypatch.setattr(boosting, "_trees", lambda *given: grown.append(1) or trees(*given))
    adjacency, truth = graphs.social(6000, degree=4, classes=5, homophily=0.1)
    table = features.dense(truth, rng, 32) * 2
    if not is_linear:  # the class is the band of one column's size, whatever its sign
        table = np.c_[(truth + rng.random(len(truth))) * rng.choice([-1, 1], len(truth)), rng.normal(size=table.shape)]
    error = predicted(nc.Graph.from_scipy(adjacency).with_features(table), truth, 0.3)[0]
    assert bool(grown) != is_linear
    assert error < 0.4  # half of what guessing gets


@pytest.mark.parametrize("share", [0.05, 0.3])
def test_small_components_that_mix_classes_are_not_answered_with_certainty(share):
    adjacency, truth = cases.islands(10_000)
    error, claimed = predicted(adjacency, truth, share)
    assert error > 0.25
    assert claimed == pytest.approx(error, abs=0.07)


def test_small_components_of_one_class_each_are():
    adjacency, _ = cases.islands(10_000)
    assert predicted(adjacency, np.arange(10_000) // 20 % 3, 0.1) == pytest.approx((0, 0), abs=1e-6)


def test_a_class_that_a_component_lacks_is_never_its_likeliest():
    adjacency = sp.block_diag([np.ones((6, 6)) - np.eye(6)] * 300)
    truth = (np.random.default_rng(0).random(1800) < 0.4).astype(int)
    nodes = graphs.reveal(truth, 0.25, 0)
    result = nc.predict(adjacency, pd.Series(truth[nodes], nodes))
    reached = result.status == "predicted"
    assert result.confidence[reached] == pytest.approx(result.probabilities[reached].max(axis=1), abs=1e-4)
    assert result.probabilities[reached].sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert result.confidence[reached].mean() < 0.7


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 1, -0.7])), max_size=6), st.booleans())
def test_a_weighted_sum_is_that_of_its_terms(kinds, is_block):
    rng, shape = np.random.default_rng(0), (9, 2, 3)
    values, table = rng.normal(size=shape).astype(np.float32), rng.normal(size=shape[1:]).astype(np.float32)
    terms = (
        stored(values),
        Outer(table),
        Outer(table, values[:, 0, 0]),
        Scaled(lambda rows: values[rows] ** 2, 3, table),
    )
    dense = values, table, values[:, :1, :1] * table, 3 * values**2 + table
    rows = slice(2, 7) if is_block else np.array([8, 0, 0, 3])
    expected = sum((weight * dense[kind] for kind, weight in kinds), np.zeros(shape))[rows]
    found = weighted_sum([(terms[kind], weight) for kind, weight in kinds], shape)(rows)
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("make", [graphs.grid, cases.path])
def test_a_region_of_a_map_without_labels_gets_no_certainty_and_no_estimate(large, make):
    adjacency, truth = make(40_000)
    nodes = graphs.reveal(truth[:28_000], 0.025, 0)
    result = nc.predict(adjacency, pd.Series(truth[nodes], nodes))
    assert np.mean((result.labels != truth) & (result.confidence > 0.9)) < 0.02
    assert result.info["accuracy"] is None


def test_a_chequered_map_is_not_interpolated(monkeypatch):
    monkeypatch.setattr(batch, "MOST_NODES", 0)
    assert predicted(graphs.grid(101**2)[0], np.arange(101**2) % 2, 0.06)[0] < 0.35


def test_isolated_nodes_with_features_count_in_the_estimate(large):
    adjacency, truth = graphs.social(6000, classes=4, homophily=0.9)
    rng, n = np.random.default_rng(0), len(truth) + 3000
    truth, adjacency = (
        np.append(truth, rng.integers(4, size=3000)),
        sp.block_diag([adjacency, sp.csr_array((3000, 3000))]),
    )
    graph = nc.Graph.from_scipy(adjacency).with_features(features.dense(truth, rng, 8) + rng.normal(size=(n, 8)))
    nodes = graphs.reveal(truth, 0.3, 0)
    result = nc.predict(graph, pd.Series(truth[nodes], nodes))
    right = np.mean((result.labels == truth)[result.status == "predicted"])
    assert right < 0.9
    assert result.info["accuracy"] == pytest.approx(right, abs=0.05)


@pytest.mark.parametrize("period", [2, 5, 10, 15])
def test_a_sample_does_not_keep_in_step_with_the_nodes(period):
    sample = thinned(np.arange(60_000), 4000)
    assert (np.diff(sample) >= 0).all()
    assert np.bincount(sample % period, minlength=period) / 4000 == pytest.approx(1 / period, abs=0.02)
