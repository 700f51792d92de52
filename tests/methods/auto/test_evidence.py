import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from benchmarks import graphs
from benchmarks.tape import Traced, plain
from benchmarks.traced_rounds import final_features, weighted
from nodecast.diffusion.operator import LocalNetwork
from nodecast.methods.auto.constants import FEATURES
from nodecast.methods.auto.evidence import Evidence
from nodecast.methods.auto.terrain import Terrain
from tests.graphs import awkward


def dense_walk(graph):
    matrix = graph.to_scipy().toarray()
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)


@given(st.integers(0, 999), st.integers(1, 20))
def test_diffusion_and_polls_equal_the_dense_formulas(seed, classes):
    graph, rng = awkward(seed), np.random.default_rng(seed)
    terrain, walk, n = Terrain(LocalNetwork(graph.adjacency), classes), dense_walk(graph), graph.n_nodes
    nodes, codes, values = rng.permutation(n)[:4], rng.integers(classes, size=4), rng.random(4)
    start = np.zeros((n, classes))
    start[nodes, codes] = values
    steps = [np.linalg.matrix_power(walk, step) @ start for step in range(1, 6)]
    first, second = terrain.diffuse(nodes, codes, values, [2, 5])
    np.testing.assert_allclose([first.T, second.T], [sum(steps[:2]), sum(steps[2:])], atol=1e-5)

    beliefs, voice = rng.dirichlet(np.ones(classes), n), rng.uniform(0.1, 2, n).astype(np.float32)
    code = np.full(n, -1, np.int32)
    code[nodes] = codes
    polled = terrain.poll(beliefs.T.astype(np.float32, "C"), code, voice, terrain.empty())
    beliefs[nodes] = np.eye(classes)[codes]
    np.testing.assert_allclose(
        polled.T, (walk * voice) @ beliefs / np.maximum(walk @ voice, 1e-300)[:, None], atol=1e-5
    )


def test_settling_approaches_the_harmonic_interpolation():
    graph = nc.Graph.from_scipy(graphs.grid(36)[0])
    nodes, codes = np.array([0, 8, 22, 35], np.int32), np.array([0, 1, 2, 1], np.int32)
    system, given = np.eye(36) - dense_walk(graph), np.zeros((36, 3))
    system[nodes], given[nodes, codes] = np.eye(36)[nodes], 1
    settled = Terrain(LocalNetwork(graph.adjacency), 3).settle(nodes, codes, 80)
    np.testing.assert_allclose(settled.T, np.linalg.solve(system, given), atol=1e-4)


@pytest.fixture
def evidence():
    adjacency, truth = graphs.knn(300, classes=3, dims=3)
    nodes = graphs.reveal(truth, 0.1, 0).astype(np.int32)
    terrain = Terrain(LocalNetwork(nc.Graph.from_scipy(adjacency).adjacency), 3)
    return Evidence(terrain, nodes, truth[nodes].astype(np.int32), thorough=True)


def traced(stages):
    return {stage: {name: Traced(np.float32(v)) for name, v in values.items()} for stage, values in stages.items()}


def test_the_constants_are_fitted_on_the_rounds_that_run(evidence):
    features = final_features(evidence, traced(evidence.stages))
    evidence.reason()
    for name in FEATURES:
        for at in slice(100, 300), np.arange(0, 300, 7):
            found = evidence.scores({name: 1}, at)
            expected = np.broadcast_to(plain(features[name]), evidence.settled.shape)[:, at]
            np.testing.assert_allclose(found, expected, atol=2e-3, err_msg=name)


@pytest.mark.parametrize(
    ("stage", "name"), [("start", "wide"), ("first", "hubs_2"), ("later", "two"), ("last", "crowd")]
)
def test_the_fit_follows_the_true_gradient(evidence, stage, name):
    probe = np.random.default_rng(0).normal(size=evidence.settled.shape).astype(np.float32)

    def scores(change):
        stages = traced(evidence.stages)
        stages[stage][name].value += np.float32(change)
        return weighted(stages["final"], final_features(evidence, stages)), stages[stage][name]

    here, constant = scores(0)
    here.backward(probe)
    difference = np.vdot(probe, scores(0.01)[0].value - scores(-0.01)[0].value) / 0.02
    assert constant.gradient == pytest.approx(difference, rel=0.03, abs=0.02)
