import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast.laplacian.flow import max_flow
from tests.graphs import awkward, parse


@given(st.integers(0, 10_000), st.sampled_from([1, 1e-12, 0.1, 1e12]))
def test_a_flow_is_feasible_and_its_sides_are_those_of_all_minimum_cuts(seed, scale):
    graph = nc.Graph.from_scipy(awkward(seed, 11).to_scipy() * scale).adjacency
    ends = np.random.default_rng(seed).permutation(graph.n_nodes)[: 2 + seed % 3]
    sources, sinks = ends[::2], ends[1::2]
    flow = max_flow(graph, sources, sinks)

    signs = np.array(list(itertools.product([-1, 1], repeat=graph.n_nodes)))
    signs = signs[(signs[:, sources] == 1).all(axis=1) & (signs[:, sinks] == -1).all(axis=1)]
    source, target, weight = graph.edges()
    cuts = (signs[:, source] != signs[:, target]) @ weight
    assert flow.value == pytest.approx(cuts.min(), rel=1e-12, abs=0)
    assert flow.side.tolist() == np.trunc(signs[cuts <= cuts.min() * (1 + 1e-12)].mean(axis=0)).tolist()

    net = np.bincount(graph.rows(), flow.along, graph.n_nodes)
    assert (abs(flow.along) <= graph.weights * (1 + 1e-12)).all()
    assert abs(np.delete(net, ends)).max() <= 1e-12 * graph.weight_range[1]
    assert net[sources].sum() == pytest.approx(flow.value, abs=1e-12 * graph.weight_range[1])
    assert not flow.residual[flow.side[graph.rows()] > flow.side[graph.indices]].any()


def test_a_larger_flow_agrees_with_networkx():
    g, rng = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20)), np.random.default_rng(0)
    for *_, data in g.edges(data=True):
        data["weight"] = int(rng.integers(1, 1000))
    graph, sources, sinks = nc.Graph.from_networkx(g).adjacency, np.arange(20), np.arange(380, 400)
    g.add_edges_from([("s", node) for node in sources] + [("t", node) for node in sinks])
    assert max_flow(graph, sources, sinks).value == nx.maximum_flow_value(g, "s", "t", "weight")


def test_weights_far_apart():
    flow = max_flow(parse("0-1:1e30, 1-2:2e-20, 2-3:1, 3-4:1e-20, 4-5:5e9").adjacency, np.array([0]), np.array([5]))
    assert (flow.value, flow.side.tolist()) == (1e-20, [1, 1, 1, 1, -1, -1])
