import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from nodecast.trees.shortest_paths import shortest_paths
from tests.graphs import awkward


@pytest.mark.parametrize("seed", range(30))
def test_distances_and_the_least_tag_among_the_nearest(seed):
    graph = awkward(seed, largest=40).adjacency
    sources = np.random.default_rng(seed).permutation(graph.n_nodes)[:3].astype(np.int32)
    tags = np.array([2, 0, 1], np.int32)
    paths = shortest_paths(graph, sources, tags)
    each = dijkstra(graph.to_scipy().power(-1) * graph.weight_range[1], indices=sources)
    reached = np.isfinite(nearest := each.min(axis=0))
    assert paths.distance == pytest.approx(nearest)
    assert np.array_equal(paths.tag, np.where(reached, np.where(each == nearest, tags[:, None], 9).min(axis=0), -1))
    assert sorted(paths.order) == np.flatnonzero(reached).tolist()
    assert np.all(np.diff(paths.distance[paths.order]) >= 0)
