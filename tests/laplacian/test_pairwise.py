import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast import generators
from nodecast.api.bounds import cover, covering_number, resistance_diameter
from nodecast.laplacian import covering, pairwise
from tests.graphs import awkward, parse


def connected(seed, largest=14):
    return awkward(seed * 10 + seed % 9, largest, "mild")


def green(graph):
    weights = graph.to_scipy().toarray()
    return np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True, rtol=1e-12)


def dense_resistances(graph):
    inverse = green(graph)
    return np.add.outer(np.diag(inverse), np.diag(inverse)) - 2 * inverse


@given(st.integers(0, 1000))
def test_resistances_and_the_diagonal_equal_the_pseudo_inverse(seed):
    graph = connected(seed, 30)
    unit = graph.adjacency.weight_range[1]
    np.testing.assert_allclose(pairwise.resistances(graph.adjacency) / unit, dense_resistances(graph), atol=1e-9)
    np.testing.assert_allclose(pairwise.kernel_diagonal(graph.adjacency) / unit, np.diag(green(graph)), atol=1e-9)
    assert resistance_diameter(graph) == pytest.approx(dense_resistances(graph).max())


def test_small_resistances_stay_accurate_beside_huge_ones():
    matrix = pairwise.resistances(parse("0-1, 1-2, 0-2, 2-3:1e-30, 3-4, 4-5, 3-5").adjacency)
    assert [matrix[0, 1], matrix[4, 5], matrix[0, 5]] == pytest.approx([Fraction(2, 3), Fraction(2, 3), 1e30])


def test_p_resistances_of_a_path_and_of_a_square_with_a_tail():
    assert resistance_diameter(parse("0-1:1, 1-2:2, 2-3:4"), p=3) == pytest.approx(4.8713203435596)
    assert resistance_diameter(parse("0-1, 1-2, 1-3, 2-4, 3-4"), p=1.5) == pytest.approx(1.2247448713916)
    assert resistance_diameter(parse("0-1, 2-3")) == np.inf


@pytest.mark.parametrize("p", [1.2, 1.7])
def test_ceilings_are_never_below_the_resistances(p, monkeypatch):
    for seed in range(9):
        graph = connected(seed, 6).adjacency
        exact = pairwise.resistances(graph, p)
        with monkeypatch.context() as patch:
            patch.setattr(pairwise, "MOST_SOLVED", 0)
            assert (pairwise.resistance_upper_bounds(graph, p) >= exact * (1 - 1e-7)).all()


def least_cover(near):
    fewest = {(): 0}
    for size in range(1, len(near) + 1):
        for points in itertools.combinations(range(len(near)), size):
            sets = ((points[0], *more) for k in range(size) for more in itertools.combinations(points[1:], k))
            fitting = (each for each in sets if all(near[a][b] for a, b in itertools.combinations(each, 2)))
            fewest[points] = 1 + min(fewest[tuple(x for x in points if x not in each)] for each in fitting)
    return fewest[tuple(range(len(near)))]


@given(st.integers(0, 1000))
def test_the_search_finds_the_least_cover_of_any_distances(seed):
    distances = np.triu(np.random.default_rng(seed).random((9, 9)), 1)
    distances += distances.T
    assert covering.fewest_sets(distances, 0.55) == least_cover((distances <= 0.55).tolist())


@given(st.integers(0, 1000), st.floats(0, 1))
def test_a_cover_holds_each_node_once_in_narrow_sets(seed, level):
    graph = connected(seed, 20)
    matrix = dense_resistances(graph)
    sets = cover(graph, rho := float(np.quantile(matrix.clip(0), level)))
    assert sorted(np.concatenate(sets)) == list(range(graph.n_nodes))
    assert max(matrix[np.ix_(nodes, nodes)].max() for nodes in sets) <= rho + 1e-7
    assert covering_number(graph, rho) <= len(sets)


def test_covering_numbers_of_known_graphs():
    assert [covering_number(generators.path(100), rho) for rho in (0, 1, 2, 9.5, 99)] == [100, 50, 34, 10, 1]
    assert covering_number(generators.barbell(20), 2 / 20) == 2
    assert covering_number(parse("0-1, 2-3", nodes=5), 100) == len(cover(parse("0-1, 2-3", nodes=5), 100)) == 3


def test_limits_are_refused_with_advice(monkeypatch):
    with pytest.raises(nc.WorkLimitError, match="6,000 connected"):
        resistance_diameter(generators.path(6001))
    with pytest.raises(nc.WorkLimitError, match="p=2"):
        resistance_diameter(generators.grid(9), p=1.5)
    monkeypatch.setattr(covering, "SEARCH_STEPS", 1)
    with pytest.raises(nc.WorkLimitError, match="upper bound"):
        covering_number(parse(",".join(f"{node}-{(node + 1) % 9}" for node in range(9))), 1)
