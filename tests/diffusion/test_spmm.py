import numpy as np
import pytest

import nodecast as nc
from nodecast.diffusion import spmm
from nodecast.diffusion.reordering import local_order
from nodecast.diffusion.spmm import laplacian_product, padded_zeros, product
from tests.graphs import awkward, parse


@pytest.mark.parametrize(
    ("dtype", "width"), [(np.float64, width) for width in (1, 2, 3, 8, 19, 70)] + [(np.float32, 10)]
)
def test_products_equal_the_dense_ones(dtype, width, monkeypatch):
    for seed in range(10):
        monkeypatch.setattr(spmm, "_CACHED", seed % 2 * 10**9)  # with prefetching, and without
        graph, rng = awkward(seed, weights="mild"), np.random.default_rng(seed)
        dense, ground = graph.to_scipy().toarray(), rng.random(graph.n_nodes)
        x = rng.normal(size=(graph.n_nodes, width)).astype(dtype)
        close = {"atol": 200 * np.finfo(dtype).eps, "rtol": 0}
        np.testing.assert_allclose(product(*graph.adjacency.arrays, x), dense @ x, **close)
        out = rng.normal(size=x.shape).astype(dtype)
        expected = 1.5 * dense @ x - 0.5 * out
        np.testing.assert_allclose(product(*graph.adjacency.arrays, x, out, 0.5), expected, **close)
        expected = (np.diag(dense.sum(axis=1) + ground) - dense) @ x
        np.testing.assert_allclose(laplacian_product(*graph.adjacency.arrays, ground, x), expected, **close)


def test_a_light_edge_is_not_lost_beside_a_heavy_one():
    flow = laplacian_product(*parse("0-1:1, 1-2:1e-30").adjacency.arrays, np.zeros(3), np.array([1.0, 1.0, 0.0]))
    assert flow.tolist() == [0, 1e-30, -1e-30]


def test_padded_rows_never_straddle_a_cache_line():
    zeros = [padded_zeros(5, columns, np.float32) for columns in (1, 3, 10, 17)]
    assert [(array.shape[1], array.ctypes.data % 64) for array in zeros] == [(1, 0), (4, 0), (16, 0), (32, 0)]


def test_local_order_brings_the_neighbours_of_a_shuffled_band_together():
    n = 60_000
    nodes = np.random.default_rng(0).permutation(n)
    source, target = np.r_[nodes[:-1], nodes[:-2]], np.r_[nodes[1:], nodes[2:]]
    order = local_order(nc.Graph.from_edges(source, target, nodes=range(n + 1)).adjacency)
    assert sorted(order) == list(range(n + 1))
    place = np.argsort(order)
    assert np.abs(place[source] - place[target]).max() < 10
