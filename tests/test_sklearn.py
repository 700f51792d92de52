import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, load_wine, make_blobs, make_moons
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import nodecast as nc
from benchmarks.estimator import PEERS, draws, mean_error
from nodecast.sklearn import NodeClassifier

LINE = np.array([[0.0], [10], [30], [40]])


@pytest.fixture(scope="module")
def blobs():
    points, truth = make_blobs(150, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    return points, truth, np.where(np.arange(150) < 45, truth, -1)


@estimator_checks.parametrize_with_checks([NodeClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_failing_check_as_scikit_learn_runs_it_on_its_own_semi_supervised_estimators():
    estimator_checks.check_classifiers_classes("LabelSpreading", NodeClassifier())


def test_errs_less_than_scikit_learn_on_digits():
    points, truth = load_digits(return_X_y=True)
    labels = draws(truth, 50, 2)
    peers = [mean_error(peer(k), points, truth, labels) for peer in PEERS.values() for k in (5, 7, 10)]
    assert mean_error(NodeClassifier(), points, truth, labels) < min(peers)


@pytest.mark.parametrize("count", [12, 50])
def test_columns_in_different_units_need_no_scaling(count):
    points, truth = load_wine(return_X_y=True)
    for y in draws(truth[::2], count, 3):
        model = NodeClassifier().fit(points[::2], y)
        assert (model.transduction_ == truth[::2]).mean() > 0.85
        assert model.score(points[1::2], truth[1::2]) > 0.85
        assert list(model.predict(csr_array(points[::2]))) == list(model.transduction_)
        assert list(nc.predict(nc.Graph.from_features(points[::2]), y).labels) == list(model.transduction_)


def test_units_are_kept_where_they_mean_something():
    points, truth = load_digits(return_X_y=True)
    moons, side = make_moons(400, noise=0.1, random_state=0)
    faint = np.column_stack([np.random.default_rng(0).normal(0, 0.02, (400, 8)), moons])
    for X, y in (points[:600], truth[:600]), (PCA(50).fit_transform(points[:600]), truth[:600]), (faint, side):
        assert "standardised" not in NodeClassifier().fit(X, draws(y, 40, 1)[0]).info_


def test_a_graph_of_points_with_an_edge_of_ones_own_is_not_remade(tmp_path):
    points, truth = load_wine(return_X_y=True)
    labels = {node: int(truth[node]) for node in range(0, 170, 8)}
    with nc.Store.create(tmp_path / "wine.db", nc.Graph.from_features(points[:170]), labels=labels) as store:
        store.add_points(points[170:], range(170, 178))
        assert store.predict_all().info["standardised"]
        store.add_edges([1], [100])
        assert "standardised" not in store.predict_all().info


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize(
    "y",
    [
        ["a", -1, -1, "b"],
        np.array(["a", -1, -1, "b"]),
        np.array(["a", -1, None, "b"], object),
        pd.Series(["a", None, "", "b"]),
        pd.Series(["a", None, None, "b"], dtype="category"),
        [7, -1, None, 9],
        np.array([7, np.nan, -1, 9]),
        pd.Series([7, None, -1, 9], dtype="Int64"),
    ],
)
def test_ways_to_say_unlabelled(y, unit):
    model, (first, *_, last) = NodeClassifier().fit(LINE * unit, y), y
    assert list(model.classes_) == [first, last]
    assert list(model.transduction_) == list(model.predict(LINE * unit)) == [first, first, last, last]


def test_score_counts_only_labelled_rows():
    model = NodeClassifier().fit(LINE, ["a", -1, -1, "b"])
    assert model.score(LINE, ["a", -1, -1, "b"]) == 1
    assert model.score(LINE, ["a", -1, "a", "b"], sample_weight=[1, 100, 2, 1]) == 0.5


def test_a_new_point_takes_the_weighted_mean_of_its_neighbours():
    model = NodeClassifier(n_neighbors=2).fit(LINE, [0, -1, -1, 1])
    squared, widths = np.array([8**2, 12**2]), np.array([(10**2 + 20**2) / 2] * 2)
    weights = np.exp(-2 * squared / (squared.mean() + widths))
    assert model.predict_proba([[18]])[0] == pytest.approx(weights @ model.label_distributions_[1:3] / weights.sum())


@pytest.mark.parametrize("far", [1e6, -1e40, 1e140])
@pytest.mark.parametrize("padding", [0, 9])
def test_a_far_point_has_probabilities(far, padding):
    model = NodeClassifier().fit(np.pad(LINE, ((0, 0), (0, padding))).astype(np.float32), [0, -1, -1, 1])
    assert model.predict_proba([[far] * (1 + padding)]).sum() == pytest.approx(1)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_point_that_no_label_reaches_takes_the_nearest(form):
    points = form(np.array([[0], [1], [2], [50], [51], [90], [91]]))
    model = NodeClassifier(n_neighbors=1).fit(points, ["a", "a", -1, "b", -1, -1, -1])
    assert "".join(model.transduction_) == "".join(model.predict(points)) == "aaabbbb"
    assert list(model.reached_) == [True] * 5 + [False] * 2
    assert model.label_distributions_.sum(axis=1) == pytest.approx(1)


def test_pipelines_and_grid_searches(blobs):
    points, truth, y = blobs
    grid = {"nodeclassifier__n_neighbors": [5, 10], "nodeclassifier__method": ["harmonic", nc.methods.WTA(trees=3)]}
    search = GridSearchCV(make_pipeline(StandardScaler(), NodeClassifier()), grid, cv=3).fit(points, y)
    assert min(search.best_score_, search.score(points, truth)) > 0.95


def test_a_precomputed_graph(blobs):
    points, truth, y = blobs
    graph, expected = (
        nc.Graph.from_features(points, nodes=[f"p{i}" for i in range(150)]),
        NodeClassifier().fit(points, y),
    )
    assert NodeClassifier().fit(graph, y).label_distributions_ == pytest.approx(expected.label_distributions_)
    for given in (graph.to_scipy(), graph.to_scipy().toarray()):  # these lack the points
        model = NodeClassifier(metric="precomputed").fit(given, y)
        assert model.label_distributions_ == pytest.approx(nc.predict(graph.to_scipy(), y).probabilities)
    assert list(model.predict(np.eye(150)[[70, 3]])) == list(model.transduction_[[70, 3]])
    for similarities in (rbf_kernel(points), kneighbors_graph(points, 8)):
        assert cross_val_score(NodeClassifier(metric="precomputed"), similarities, truth, cv=3).mean() > 0.9


def test_precomputed_distances_are_refused(blobs):
    points, _, y = blobs
    graphs = [kneighbors_graph(points, k, mode="distance") for k in (5, len(points) - 1)]
    graphs += [graphs[0].sorted_indices(), KNeighborsTransformer().fit_transform(points)]
    graphs.append(KNeighborsTransformer().fit_transform(np.vstack([points[:-20], points[:20]])))
    for distances in (pairwise_distances(points), *graphs):
        with pytest.raises(nc.InputError, match="looks like distances"):
            NodeClassifier(metric="precomputed").fit(distances, y)
    for distances in graphs:
        with pytest.raises(nc.InputError, match="distances=True"):
            nc.predict(distances, y)


def test_similarities_in_rising_order_are_taken_and_left_as_they_were(blobs):
    points, truth, y = blobs
    kernel = rbf_kernel(points)
    top = np.argsort(kernel, axis=1)[:, -8:]
    matrix = csr_array((np.take_along_axis(kernel, top, 1).ravel(), top.flatten(), np.arange(len(top) + 1) * 8))
    assert np.mean(NodeClassifier(metric="precomputed").fit(matrix, y).transduction_ == truth) > 0.9
    assert (matrix.indices == top.ravel()).all()


def test_guesses_without_evidence_are_announced():
    with pytest.warns(UserWarning, match="commonest class: 1"):
        model = NodeClassifier(metric="precomputed").fit(np.pad(np.ones((3, 3)), (0, 1)), [0, 1, 1, -1])
    assert list(model.transduction_) == [0, 1, 1, 1]
    with pytest.warns(UserWarning, match="-1 means unlabelled"):
        NodeClassifier().fit(LINE, [-1, -1, 0, 0])


@pytest.mark.parametrize(
    ("points", "y", "message"),
    [
        ([[0], [np.nan], [1]], [0, -1, 1], "Row 1 .* NaN"),
        (LINE, [-1] * 4, "labels no row"),
        (LINE, [0, 1], "4 rows but y has 2"),
        (LINE, [0.5, -1, -1, 1.5], "use interpolate"),
    ],
)
def test_refusals(points, y, message):
    with pytest.raises(nc.InputError, match=message):
        NodeClassifier().fit(points, y)


@pytest.mark.parametrize("y", [[-1, -1, 1, 1], [-1, None, None, 1], np.array([-1, np.nan, np.nan, 1])])
def test_minus_one_beside_only_one_is_a_class(y):
    model = NodeClassifier(n_neighbors=1).fit(LINE, y)
    assert (model.classes_.tolist(), model.transduction_.tolist()) == ([-1, 1], [-1, -1, 1, 1])
    assert model.score(LINE, [-1, 1, -1, -1]) == 0.25
