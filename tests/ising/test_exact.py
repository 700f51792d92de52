import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast import ising
from tests.graphs import awkward, from_rows, parse, path
from tests.ising import enumeration
from tests.ising.enumeration import grid, random_codes, strip_log_odds

BETAS = [1e-3, 0.03, 1, 30, 1e3]


def exact(graph, codes, beta):
    return nc.predict(graph, codes, nc.methods.Ising(beta, "exact"))


@pytest.mark.parametrize(("n_classes", "largest"), [(2, 12), (3, 9), (5, 8)])
def test_marginals_match_enumeration(n_classes, largest):
    for seed in range(30):
        graph = awkward(seed, largest)
        codes = random_codes(graph, seed, n_classes)
        for beta in BETAS:
            result = exact(graph, codes, beta)
            reached = result.status != "unreachable"
            expected = enumeration.marginals(graph, codes, n_classes, beta)
            np.testing.assert_allclose(result.probabilities[reached], expected[reached], rtol=0, atol=1e-9)
            assert result.info["exact"]


@given(st.integers(0, 10**6), st.floats(0.1, 0.8), st.floats(-3, 3))
def test_random_weighted_graphs_match_enumeration(seed, density, power):
    rng, beta = np.random.default_rng(seed), 10**power
    pairs = nx.gnp_random_graph(11, density, seed).edges
    graph = from_rows([(*pair, 10 ** rng.uniform(-1, 1)) for pair in pairs], 11)
    codes = random_codes(graph, seed, 2)
    odds = ising.log_odds(graph, {node: 2 * code - 1 for node, code in codes.items()}, beta)
    np.testing.assert_allclose(
        (1 + np.tanh(odds / 2)) / 2, enumeration.marginals(graph, codes, 2, beta)[:, 1], rtol=0, atol=1e-9
    )
    assert ising.log_partition(graph, beta) == pytest.approx(enumeration.log_partition(graph, beta), abs=1e-9)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_log_partition_matches_enumeration(n_classes):
    for seed in range(30):
        graph = awkward(seed, 8)
        for beta in [0, *BETAS]:
            expected = enumeration.log_partition(graph, beta, n_classes)
            assert ising.log_partition(graph, beta, n_classes) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("beta", [1e-5, 1e3, 1e12])
@pytest.mark.parametrize("graph", [lambda: grid(4, 4), lambda: grid(2, 6), lambda: parse("0-1, 1-2, 2-3, 1-4")])
def test_log_odds_keep_their_digits_when_tiny_and_when_huge(graph, beta):
    graph = graph()
    codes = {0: 1, 3: 0} if beta > 1 else {0: 1}
    rows, cuts = enumeration.labellings(graph, codes, 2)
    free = [node for node in range(graph.n_nodes) if node not in codes]
    if beta > 1:
        sides = [[cuts[rows[:, node] == code] for code in (0, 1)] for node in free]
        expected = [
            float(beta * (no.min() - yes.min())) + math.log(sum(yes == yes.min()) / sum(no == no.min()))
            for no, yes in sides
        ]
    else:
        masses = enumeration.exact_masses(graph, codes, 2, beta, 80)
        expected = [math.log1p((masses[node][1] - masses[node][0]) / masses[node][0]) for node in free]
    odds = ising.log_odds(graph, {node: 2 * code - 1 for node, code in codes.items()}, beta)
    np.testing.assert_allclose(odds[free], expected, rtol=1e-8, atol=1e-11 * (beta > 1))


@pytest.mark.parametrize(("width", "length"), [(2, 600), (4, 101)])
def test_long_strips_match_transfer_matrices(width, length):
    odds = ising.log_odds(grid(length, width), {0: 1, width * length - 1: -1}, 0.5)[1:-1]
    expected = strip_log_odds(width, length, 0.5, 1, -1)
    assert np.abs(expected).min() < 1e-20
    np.testing.assert_allclose(odds, expected, rtol=1e-7)


def test_a_long_path_attenuates_by_tanh():
    odds = ising.log_odds(path(2000), {0: 1}, 2)
    np.testing.assert_allclose(np.tanh(odds / 2), math.tanh(1) ** np.arange(2000), rtol=1e-9)


@pytest.mark.parametrize("width", [1, 2])
def test_signs_survive_underflow(width):
    """At so small a beta hops decide, whereas by length the label of the heavy half is nearer to most nodes."""
    source, target, _ = grid(10_000, width).edges()
    weight = np.where(np.minimum(source, target) < 10 * width, 0.01, 1.0)
    graph = nc.Graph.from_edges(source, target, weight, nodes=range(10_000 * width))
    labels = dict.fromkeys(range(width), 1) | {10_000 * width - 1 - node: -1 for node in range(width)}
    plus = (exact(graph, labels, 0.01).labels == 1).sum() / width
    assert 4990 < plus < 5000
    assert (nc.predict(graph, labels, "nearest").labels == 1).sum() / width < 4600
    assert (exact(grid(10_000, width), labels, 1).labels == 1).sum() == 5000 * width


def test_far_nodes_beyond_the_work_limit_are_reported(monkeypatch):
    monkeypatch.setattr("nodecast.ising.precision.MOST_WORK", 0)
    result = exact(grid(200, 3), {1: "a", 598: "b"}, 0.1)
    assert result.labels.tolist() == ["a"] * 300 + ["b"] * 300
    assert "nearest label decides" in result.info["notes"][0]
    with pytest.raises(nc.WorkLimitError, match="too weakly"):
        ising.coupling(grid(200, 4), 0, 799, 0.1)


@pytest.mark.parametrize("beta", [0.01, 1, 5])
def test_ties_go_to_the_first_class(beta):
    labels = exact(grid(7, 7), {0: "b", 48: "a"}, beta).labels.reshape(7, 7)
    assert (labels == np.where(np.add.outer(range(7), range(7)) < 6, "b", "a")).all()


def test_the_distance_is_a_metric_and_adds_along_a_tree():
    graph = awkward(4, 7, "mild")
    table = np.array([[ising.distance(graph, s, t, 0.3) for t in graph.nodes] for s in graph.nodes])
    np.testing.assert_allclose(table, table.T)
    assert (table[:, None, :] <= table[:, :, None] + table[None] + 1e-12).all()
    assert ising.distance(path(5000), 0, 4999, 0.1) == pytest.approx(-4999 * math.log(math.tanh(0.05)))
    assert ising.distance(parse("0-1, 2-3"), 0, 3, 1) == math.inf


def test_a_road_map_with_few_labels_is_exact(shared):
    edges = pd.read_csv(shared / "data/minnesota_roads/edges.csv.gz")
    graph = nc.Graph.from_edges(edges.source, edges.target)
    nodes = np.random.default_rng(1).permutation(graph.nodes)[:53].tolist()
    info = nc.predict(graph, {node: place % 2 for place, node in enumerate(nodes)}, "ising:beta=2").info
    assert info["exact"]
    assert info["width"] > 12


def test_too_wide_a_graph_is_refused_with_its_width():
    with pytest.raises(nc.WorkLimitError, match=r"width 4\d"):
        exact(grid(40, 40), {0: "a", 1599: "b"}, 1)
    with pytest.raises(nc.WorkLimitError, match="width 48"):
        ising.log_partition(nx.complete_graph(50), 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ising.log_partition(path(3), -1), "0 or more"),
        (lambda: ising.log_partition(path(3), math.nan), "0 or more"),
        (lambda: ising.log_odds(path(3), {0: 1}, "1"), "must be a number"),
        (lambda: ising.log_odds(path(3), {0: 1}, 1e300), "Use beta=inf"),
        (lambda: ising.log_odds(path(3), {0: 1, 2: 0}, 1), "not 0"),
        (lambda: ising.agreement(path(3), 0, 7, 1), "not in the graph"),
        (lambda: ising.coupling(path(3), 0, 2, 0), "above 0"),
        (lambda: ising.reliability(path(3), 1.5), "probability"),
        (lambda: ising.halving_bound(path(3), {0: 1, 2: -1}, 1), "1 has no label"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(nc.InputError, match=cause):
        call()


def test_graphs_without_edges_or_labels():
    lonely = from_rows([], 3)
    assert ising.log_partition(lonely, 1) == pytest.approx(3 * math.log(2))
    assert (ising.tutte(lonely), ising.reliability(lonely, 0.3)) == ({(0, 0): 1}, pytest.approx(1))
    assert ising.log_partition(from_rows([], 0), 1) == 0
    for beta in (0, 1, math.inf):
        assert ising.log_odds(path(3), {}, beta).tolist() == [0, 0, 0]
        assert ising.log_odds(lonely, {0: "+1", 1: "-1"}, beta).tolist() == [math.inf, -math.inf, 0]
