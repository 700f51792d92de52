import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import nodecast as nc
from nodecast.neighbors import search


def nearest_by_definition(queries, points, k, skip=None):
    squared = cdist(queries, points, "sqeuclidean")
    if skip is not None:
        squared[np.arange(len(queries)), skip] = np.inf
    neighbour = np.argsort(squared, axis=1, kind="stable")[:, :k]
    return neighbour, np.take_along_axis(squared, neighbour, axis=1)


def graph_by_definition(points, k):
    n = len(points)
    neighbour, squared = nearest_by_definition(points, points, min(k, n - 1), np.arange(n))
    width, weights = squared.mean(axis=1), np.zeros((n, n))
    for point in range(n):
        spread = (width[point] + width[neighbour[point]]) / 2
        weights[point, neighbour[point]] = np.exp(-squared[point] / np.where(spread > 0, spread, 1))
    return np.maximum(weights, weights.T)


def weights(points, k=10, **options):
    return nc.Graph.from_features(points, k, **options).to_scipy().toarray()


def clustered(n, dimensions=24, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, 5)) @ random.normal(size=(5, dimensions)) + 0.1 * random.normal(size=(n, dimensions))


@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 20), st.integers(1, 12), st.booleans())
def test_graph_is_as_defined(seed, n, dimensions, k, sparse):
    points = np.random.default_rng(seed).normal(size=(n, dimensions))
    assert weights(csr_array(points) if sparse else points, k) == pytest.approx(graph_by_definition(points, k))


@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 12), st.sampled_from([0.02, 0.3]), st.booleans())
def test_ties_go_to_the_earlier_row(seed, n, k, density, sparse):
    points = np.random.default_rng(seed).random((n, 9)) < density
    assert weights(coo_array(points) if sparse else points, k) == pytest.approx(graph_by_definition(points, k))


@given(st.integers(0, 10**6), st.integers(2, 500), st.integers(1, 7), st.integers(1, 70), st.sampled_from([3, 9, 999]))
def test_the_tree_is_exact_and_its_ties_go_to_the_earlier_row(seed, n, dimensions, k, values):
    points, new = np.split(np.random.default_rng(seed).integers(values, size=(n + 20, dimensions)), [n])
    graph = nc.Graph.from_features(points, k)
    np.testing.assert_allclose(graph.to_scipy().toarray(), graph_by_definition(points, k), rtol=1e-9)
    assert (graph.point_set.links(new - 1).neighbour == nearest_by_definition(new - 1, points, k)[0]).all()


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_large_tree_agrees_with_scipys(threads, monkeypatch):
    monkeypatch.setenv("NODECAST_THREADS", threads)
    points = np.sort(np.random.default_rng(0).lognormal(0, 3, size=(60_000, 3)), axis=0) * [1, -1, 1e-3]
    found, _ = search.NeighbourSearch(points, 4, False).among_themselves(None, 0)
    distance, neighbour = KDTree(points).query(points, range(2, 6))
    assert (found.neighbour == neighbour).all()
    np.testing.assert_allclose(found.distance, distance, rtol=1e-12)


@pytest.mark.parametrize("sparse", [False, True])
def test_many_blocks_of_points_that_float32_cannot_tell_apart(sparse):
    points = clustered(1400)
    points[::2, 0] += 1e7
    points[5] *= 1e12
    found = weights(csr_array(points) if sparse else points, 4)
    np.testing.assert_allclose(found, graph_by_definition(points, 4), rtol=1e-9)


@pytest.mark.parametrize("dimensions", [2, 12])
@pytest.mark.parametrize("factor", [1e-200, 1e140])
def test_the_unit_does_not_matter(dimensions, factor):
    points = clustered(50, dimensions)
    for metric in ("euclidean", "cosine"):
        assert weights(points * factor, 3, metric=metric) == pytest.approx(weights(points, 3, metric=metric))


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("dimensions", [3, 12])
def test_cosine_joins_by_angle_and_leaves_zeros_alone(form, dimensions):
    points = clustered(80, dimensions)
    expected = graph_by_definition(points / np.linalg.norm(points, axis=1, keepdims=True), 4)
    graph = nc.Graph.from_features(form(np.vstack([points, np.zeros(dimensions)])), 4, metric="cosine")
    assert graph.to_scipy().toarray() == pytest.approx(np.pad(expected, (0, 1)))
    assert graph.info["notes"][1].endswith("no other: 1")


@pytest.mark.parametrize("dimensions", [2, 12])
def test_of_many_copies_only_the_first_few_are_neighbours(dimensions):
    points = clustered(30, dimensions)[np.r_[0:30, [4] * 100_000]]
    graph = nc.Graph.from_features(points, 3)
    assert (np.diff(graph.adjacency.indptr)[33:] == 3).all()
    assert graph.to_scipy()[[-1]].data.tolist() == [1, 1, 1]
    assert set(graph.point_set.links(points[[4]]).neighbour[0]) <= {4, 30, 31, 32}


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_only_zeros_have_no_cosine_neighbours(form):
    graph = nc.Graph.from_features(form(np.zeros((9, 2))), 2, metric="cosine")
    point_set, edges = graph.point_set.grown([[1, 0], [0, 0], [2, 1]])
    assert (graph.n_edges, edges.source.tolist(), edges.target.tolist()) == (0, [9], [11])
    assert (
        graph.point_set.links([[1, 1]]).neighbour.tolist() == point_set.links([[0, 0]]).neighbour.tolist() == [[-1, -1]]
    )


def test_documents_without_a_common_word_are_not_joined():
    graph = nc.Graph.from_features(csr_array([[1, 1, 0], [0, 2, 0], [0, 0, 5]]), metric="cosine")
    assert list(nc.predict(graph, {0: "a"}, "nearest").labels) == ["a", "a", None]


def test_the_features_are_neither_changed_nor_kept():
    points = clustered(20)
    graph = nc.Graph.from_features(points, metric="cosine")
    assert (points == clustered(20)).all()
    assert not np.shares_memory(points, nc.Graph.from_features(points).point_set.points)
    assert graph.info["exact"]


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_large_search_is_approximate_says_so_and_repeats(form, monkeypatch):
    monkeypatch.setattr(search, "EXACT_WORK", 1e6)
    points = clustered(3000)
    graphs = []
    for threads in ("1", "3"):
        monkeypatch.setenv("NODECAST_THREADS", threads)
        graphs.append(nc.Graph.from_features(form(points), seed=4))
    assert (graphs[0].to_scipy() != graphs[1].to_scipy()).nnz == 0
    truth, _ = nearest_by_definition(points, points, 10, np.arange(3000))
    found = (np.take_along_axis(graphs[0].to_scipy().toarray(), truth, axis=1) > 0).mean()
    assert 0.96 < graphs[0].info["recall"] < found + 0.01
    assert found < 1
    assert not graphs[0].info["exact"]
    assert "approximate" in graphs[0].info["notes"][0]
    assert nc.Graph.from_features(form(points), exact=True).info["exact"]


def test_points_without_structure_are_searched_exactly():
    assert nc.Graph.from_features(np.random.default_rng(0).normal(size=(900, 60)), exact=False).info["exact"]


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("dimensions", [2, 12])
def test_new_points_join_their_nearest(form, dimensions):
    points = clustered(70, dimensions)
    old, new = points[:50], points[50:]
    point_set = pickle.loads(pickle.dumps(nc.Graph.from_features(form(old), 3).point_set))
    width = nearest_by_definition(old, old, 3, np.arange(50))[1].mean(axis=1)

    neighbour, squared = nearest_by_definition(new, old, 3)
    links = point_set.links(csr_array(new))
    assert (links.neighbour == neighbour).all()
    assert links.weight == pytest.approx(np.exp(-2 * squared / (squared.mean(axis=1)[:, None] + width[neighbour])))

    neighbour, squared = nearest_by_definition(new, points, 3, np.arange(50, 70))
    width = np.concatenate([width, squared.mean(axis=1)])
    expected = {
        (min(50 + row, other), max(50 + row, other)): np.exp(-2 * squared[row, at] / (width[50 + row] + width[other]))
        for (row, at), other in np.ndenumerate(neighbour)
    }
    grown, edges = point_set.grown(new)
    assert dict(zip(zip(*edges[:2], strict=True), edges.weight, strict=True)) == pytest.approx(expected)
    assert (grown.n_points, len(edges.weight)) == (70, len(expected))
    with pytest.raises(nc.InputError, match=f"have 1 features, but the graph's have {dimensions}"):
        point_set.links([[1.0]])


@pytest.mark.parametrize("method", ["auto", "wta", "harmonic", "nearest"])
@pytest.mark.parametrize("padding", [0, 9])
class TestAwkwardPoints:
    def labels(self, x, known, k, method, padding):
        graph = nc.Graph.from_features(np.pad(np.array(x, float)[:, None], ((0, 0), (0, padding))), k)
        assert np.isfinite(graph.edges()[2]).all()
        return "".join(nc.predict(graph, known, method).labels)

    @pytest.mark.parametrize("unit", [1, 0.01])
    def test_far_apart(self, unit, method, padding):
        assert self.labels(np.array([0, 10, 30, 40]) * unit, {0: "a", 3: "b"}, 10, method, padding) == "aabb"

    def test_no_point_is_its_own_neighbour(self, method, padding):
        assert self.labels([0, 3, 4, -20], {0: "a", 3: "b"}, 2, method, padding) == "aaab"

    @pytest.mark.parametrize("copy", range(5))
    def test_copies_share_a_label(self, copy, method, padding):
        assert self.labels([0] * 5 + [3, 4, 5, 6], {copy: "a", 7: "b"}, 3, method, padding)[:5] == "aaaaa"


def test_more_neighbours_than_points_joins_all_pairs():
    assert [nc.Graph.from_features(clustered(n), 50).n_edges for n in (1, 2, 6)] == [0, 1, 15]


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        ([[0, 1], [2, 3], [4, np.nan]], {}, "Row 2 .* NaN in column 1"),
        (csr_array([[0, 0], [0, -np.inf]]), {}, "Row 1 .* -inf in column 1"),
        (np.ma.masked_equal([[1], [-9]], -9), {}, "Row 1 .* NaN"),
        ([[0], [1e200]], {}, "Row 1 .* below 1e"),
        ([1, 2, 3], {}, r"not the shape \(3,\)"),
        ([["a"], ["b"]], {}, "not a table of real numbers"),
        ([[1j], [2]], {}, "complex"),
        ([[1], [2]], {"k": 0}, "k must be"),
        ([[1], [2]], {"metric": "manhattan"}, "'euclidean' or 'cosine'"),
        ([[1], [2]], {"nodes": ["a"]}, "names 1 nodes"),
        (np.zeros((40_000, 1)), {"k": 40_000}, "Lower k"),
    ],
)
def test_refusals(features, options, message):
    with pytest.raises(nc.InputError, match=message):
        nc.Graph.from_features(features, **options)


def test_an_approximate_graph_makes_results_inexact():
    graph = nc.Graph.from_features(csr_array(clustered(3000)), metric="cosine", exact=False)
    assert not nc.predict(graph, {0: "a", 1: "b"}, "nearest").info["exact"]
    assert not nc.learner(graph, "nearest").info["exact"]
