import itertools
import json
import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import nodecast as nc
from benchmarks import graphs
from nodecast.api.interpolation import interpolate
from tests.graphs import awkward, from_rows, parse, path

seeds = st.integers(0, 10_000)
any_p = st.sampled_from([1.01, 1.5, 2, 3, 4, 16, math.inf])


def some_values(graph, seed, count=4):
    rng = np.random.default_rng(seed)
    return dict(zip(rng.permutation(graph.n_nodes)[:count].tolist(), rng.uniform(-1, 1, count).tolist(), strict=True))


def exact_minimiser(graph, values, p, lengths, start):
    """Damped Newton steps in many digits, on an energy smoothed at 1e-9, until the gradient is gone."""
    with localcontext(prec=60 + int(16 * p)):
        p, u = Decimal(p), np.array([Decimal(x) for x in np.nan_to_num(start).tolist()])
        source, target, weight = graph.adjacency.edges()
        weight = np.array([Decimal(w) for w in weight.tolist()]) ** (p if lengths else 1)
        free = [node for node in range(len(u)) if node not in values and not np.isnan(start[node])]
        signs = (source[:, None] == free).astype(object) * 1 - (target[:, None] == free).astype(object) * 1

        def energy(u):
            return weight @ ((u[source] - u[target]) ** 2 + Decimal("1e-18")) ** (p / 2)

        for _ in range(500):
            drop = u[source] - u[target]
            square = drop**2 + Decimal("1e-18")
            slope = weight * square ** (p / 2 - 1)
            system = signs.T @ np.column_stack(
                [signs * (slope * (1 + (p - 2) * drop**2 / square))[:, None], slope * drop]
            )
            for row in range(len(free)):
                pivot = system[row] / system[row, row]
                system -= np.outer(system[:, row], pivot)
                system[row] = pivot
            step = 0 * u
            step[free] = system[:, -1]
            if abs(step).max() < Decimal("1e-9") / p:
                return np.where(np.isnan(start), np.nan, u.astype(float))
            before = energy(u)
            while energy(u - step) > before or energy(u - step / 2) < energy(u - step):
                step /= 2
            u = u - step
    raise AssertionError("the reference did not converge")


def test_known_values(shared):
    checked = 0
    for case in json.loads((shared / "known_values.json").read_text()):
        params, expected, node = case["params"], case["expected"], case["params"].get("node")
        labels, wanted = {int(node): label for node, label in case["labels"].items()}, []
        if "u" in expected:
            wanted.append((labels, params["p"], expected["u"]))
        wanted += [(labels, p, u) for p, u in expected.get("u_node_by_p", {}).items() if float(p) >= 1.001]
        for key, p in (("lex", "inf"), ("lex_before", "inf"), ("plap_before", params.get("p"))):
            wanted += [(labels, p, expected[key])] if key in expected else []
        for key, p in (("lex_after", "inf"), ("plap_after", params.get("p"))):
            if key in expected:
                wanted.append((labels | {int(node): label for node, label in params["add"].items()}, p, expected[key]))
        if case["name"] == "pinf_forgets_weights":
            wanted.append((labels, "inf", expected["limit"]))
        for values, p, answer in wanted:
            u = interpolate(from_rows(case["edges"]), values, float(p))
            found, answer = (u, answer) if isinstance(answer, list) else ([u[node]], [answer])
            np.testing.assert_allclose(found, [float(Fraction(x)) for x in answer], atol=1e-8, err_msg=case["name"])
            checked += 1
    assert checked >= 39


@given(seeds, st.sampled_from([1.2, 1.5, 2, 3, 8, 16]), st.booleans())
def test_values_agree_with_newton_in_many_digits(seed, p, lengths):
    graph = awkward(seed, 9)
    values = some_values(graph, seed, 3)
    u = interpolate(graph, values, p, lengths)
    np.testing.assert_allclose(u, exact_minimiser(graph, values, p, lengths, u), atol=1e-6)


@pytest.mark.parametrize("p", [1.01, 1.5, 3, 8, 64])
@pytest.mark.parametrize("make", [graphs.knn, graphs.grid])
def test_no_node_of_a_larger_graph_would_move(make, p):
    graph = nc.Graph.from_scipy(make(900)[0])
    values = some_values(graph, 0, 9)
    u, rows, (_, indices, weights) = interpolate(graph, values, p), graph.adjacency.rows(), graph.adjacency.arrays
    for nudge in (-1e-7, 1e-7):
        drop = u[rows] + nudge - u[indices]
        drop /= np.maximum.reduceat(abs(drop), graph.adjacency.indptr[:-1])[rows]
        outflow = np.bincount(rows, weights * np.sign(drop) * abs(drop) ** (p - 1))
        assert (np.delete(outflow, list(values)) * nudge > 0).all()


def test_near_p_1_the_plateaus_of_a_real_graph_settle_on_a_minimum_cut(shared, monkeypatch):
    monkeypatch.setattr(graphs, "DATA", shared / "data")
    matrix, truth = graphs.real("europe_power_grid")
    signs = {node: 2 * int(truth[node] % 2) - 1 for node in graphs.reveal(truth, 0.01, 0).tolist()}
    source, target, weight = nc.Graph.from_scipy(matrix).edges()
    near, least = (weight @ abs(u[source] - u[target]) for u in (interpolate(matrix, signs, p) for p in (1.01, 1)))
    assert near == pytest.approx(least, rel=1e-3)


@given(seeds, st.booleans())
def test_the_steepest_rise_equals_the_steepest_fall_at_p_inf(seed, lengths):
    graph = awkward(seed, 200 if seed % 10 in (3, 7, 8) else 30)
    values = some_values(graph, seed, 2 + seed % 5)
    u, matrix = interpolate(graph, values, math.inf, lengths), graph.to_scipy()
    for node in set(np.flatnonzero(~np.isnan(u)).tolist()) - set(values):
        row = matrix[[node]]
        weights = row.data if lengths else np.ones(row.nnz)
        slopes = (u[row.indices] - u[node]) * weights
        assert abs(slopes.max() + slopes.min()) <= 1e-9 * weights.max()


@given(seeds)
def test_p_1_has_the_least_variation_of_a_linear_program(seed):
    graph = awkward(seed)
    values = some_values(graph, seed, 5)
    source, target, weight = graph.adjacency.edges()
    n, m = graph.n_nodes, graph.n_edges
    drops = np.eye(n)[source] - np.eye(n)[target]
    bounds = [(values.get(node), values.get(node)) for node in range(n)] + [(0, None)] * m
    limits = np.block([[drops, -np.eye(m)], [-drops, -np.eye(m)]])
    best = linprog(np.append(np.zeros(n), weight), limits, np.zeros(2 * m), bounds=bounds)
    u = interpolate(graph, values, 1)
    assert u[list(values)].tolist() == list(values.values())
    assert np.nansum(weight * abs(u[source] - u[target])) == pytest.approx(best.fun, rel=1e-7, abs=1e-9)


@given(seeds, any_p)
def test_order_does_not_matter_and_a_top_value_lowers_nothing(seed, p):
    graph = awkward(seed)
    *earlier, (last, _) = some_values(graph, seed).items()
    u = interpolate(graph, dict(earlier), p)
    np.testing.assert_allclose(interpolate(graph, dict(earlier[::-1]), p), u, atol=1e-12)
    assert not (interpolate(graph, {**dict(earlier), last: 1}, p) < u - 1e-7).any()


@given(seeds, any_p)
def test_what_lies_behind_given_nodes_does_not_matter(seed, p):
    graph = awkward(seed)
    values, n = some_values(graph, seed), graph.n_nodes
    behind = [(node, n, 50.0) for node in values] + [(n, n + 1, 1e3)]
    larger = from_rows([*zip(*(column.tolist() for column in graph.edges()), strict=True), *behind])
    np.testing.assert_allclose(
        interpolate(larger, values | {n + 1: 1}, p)[:n], interpolate(graph, values, p), atol=1e-7
    )


@pytest.mark.parametrize("p", [1.01, 1.5, 2, 3, 64])
@pytest.mark.parametrize("light", [1e-9, 1e-60])
def test_a_heavy_cluster_between_light_edges(p, light):
    clique = [(*pair, 1e3) for pair in itertools.combinations(range(1, 6), 2)]
    graph = from_rows([(0, 1, light), *clique, (5, 6, 9 * light), (0, 7, 1), (7, 6, 2)])
    u = interpolate(graph, {0: 0, 6: 1}, p, lengths=p > 2)
    share = 1 / (1 + 9 ** (-(p if p > 2 else 1) / (p - 1)))
    np.testing.assert_allclose(u[1:6], share, atol=1e-7)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, math.inf])
def test_awkward_inputs(p):
    np.testing.assert_allclose(interpolate(path(3), {0: 0.5, 2: 2.5}, p), [0.5, 1.5, 2.5])
    np.testing.assert_allclose(interpolate(path(3), pd.Series(["-1e308", None, "1e308"]), p) / 1e308, [-1, 0, 1])
    np.testing.assert_array_equal(interpolate(parse("0-1, 2-3"), {0: 7}, p), [7, 7, np.nan, np.nan])
    assert np.isnan(interpolate(path(2), {}, p)).all()


def test_weights_far_apart_and_long_paths():
    np.testing.assert_allclose(interpolate(parse("0-1:1e-9, 1-2:1e3, 2-3:9e-9"), {0: 0, 3: 1}), [0, 0.9, 0.9, 1])
    for p in (1.01, 3, 64, math.inf):
        np.testing.assert_allclose(interpolate(path(10_000), {0: 0, 9999: 9999}, p), range(10_000), atol=1e-4)


@pytest.mark.parametrize(
    ("values", "p", "message"),
    [
        ({0: "kinase"}, 2, "Node 0 has the value 'kinase'"),
        ({0: 1.0, 1: math.inf}, 2, "Node 1 has the value inf"),
        ({"x": 1}, 2, "are in the graph"),
        *(({0: 1}, p, "p must be") for p in (0.5, 1.00001, 1e6, math.nan, "2", None)),
    ],
)
def test_refusals(values, p, message):
    with pytest.raises(nc.InputError, match=message):
        interpolate(path(3), values, p)
