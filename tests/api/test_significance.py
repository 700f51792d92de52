from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import false_discovery_control

import nodecast as nc
from nodecast.diffusion.operator import LocalOperator
from nodecast.methods.auto.ranking.significance import NullModel
from tests.graphs import parse


@pytest.fixture(scope="module")
def hubs_and_leaves():
    return nc.Graph.from_scipy(nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(1000, 3, 0.3, seed=0)))


def test_p_values_are_those_of_all_sets_enumerated():
    rng = np.random.default_rng(0)
    weights = np.triu(rng.random((12, 12)) * (rng.random((12, 12)) < 0.5), 1)
    weights += weights.T
    degree = weights.sum(axis=1)
    walk = sum(np.linalg.matrix_power(0.7 * weights / degree[:, None], step) for step in range(1, 7)) * degree**-0.25
    table = nc.rank(nc.Graph.from_scipy(weights), [0, 1, 2], significance=True)
    for node, p_value in zip(table["node"], table["p_value"], strict=True):
        null = np.array([walk[node, [*drawn]].sum() for drawn in combinations(set(range(12)) - {node}, 3)])
        assert p_value == pytest.approx(np.mean(null >= walk[node, :3].sum() - 1e-12), abs=0.1)


@pytest.mark.parametrize("power", [0, 1.5])
def test_random_sets_are_not_significant_even_if_they_are_hubs(hubs_and_leaves, power):
    degree, rng = hubs_and_leaves.adjacency.degree, np.random.default_rng(0)
    sets = {draw: rng.choice(1000, 20, False, degree**power / np.sum(degree**power)) for draw in range(25)}
    table = nc.rank(hubs_and_leaves, sets, significance=True)
    own = degree[table["node"].to_numpy(int)]
    for group in (own <= 3, own >= 10):
        assert 0.025 < np.mean(table["p_value"][group] < 0.05) < 0.075
    assert table.query("q_value < 0.05")["label"].nunique() <= 5


def test_random_sets_match_the_members_degrees_without_repeats(hubs_and_leaves):
    degree = hubs_and_leaves.adjacency.degree
    members = np.r_[np.flatnonzero(degree == 4)[:30], np.flatnonzero(degree == 5)[:5]]
    for batch in NullModel(LocalOperator(hubs_and_leaves.adjacency)).random_sets(members, np.random.default_rng(0)):
        assert (np.sort(degree[batch], axis=0) == degree[members, None]).all()
        assert np.diff(np.sort(batch, axis=0), axis=0).all()


def test_a_small_complex_in_a_large_graph_is_found_and_top_changes_no_q_value(hubs_and_leaves):
    source, target, _ = hubs_and_leaves.edges()
    one, other = np.array([*combinations(range(990, 1000), 2)]).T
    graph = nc.Graph.from_edges([*source, *one], [*target, *other])
    table = nc.rank(graph, range(990, 996), significance=True)
    assert table.columns.tolist() == ["node", "score", "p_value", "q_value", "steps", "support"]
    assert table["q_value"].to_numpy() == pytest.approx(false_discovery_control(table["p_value"]))
    assert set(range(996, 1000)) <= set(table.query("q_value < 0.05")["node"])
    assert nc.rank(graph, range(990, 996), top=3, significance=True).equals(table.head(3))


def test_an_unreachable_node_has_a_p_value_of_one():
    table = nc.rank(parse("0-1, 2-3", nodes=5), [0], significance=True).set_index("node")
    assert table["p_value"][[2, 3, 4]].tolist() == [1, 1, 1]
