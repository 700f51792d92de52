import numpy as np
import pandas as pd
import pytest

import nodecast as nc
from benchmarks import attributed_sets, graphs
from nodecast.base.metrics import rmse


@pytest.mark.parametrize("step", [999, 111, 37, 3])
def test_a_slope_is_interpolated_however_the_values_are_spaced(step):
    values = pd.Series(np.arange(1000) / 100)
    assert rmse(values, nc.regress(nc.generators.path(1000), values[::step])["value"]) < 0.15 * values.std()


def test_features_and_the_graph_add_up():
    rng, adjacency = np.random.default_rng(0), graphs.grid(2500)[0]
    own, regional = rng.normal(size=2500), np.sin(np.arange(2500) // 50 / 5)
    values, graph = pd.Series(own + regional), nc.Graph.from_scipy(adjacency)
    table = nc.regress(graph.with_features(own[:, None]), values.sample(400, random_state=0))
    assert rmse(values, table["value"]) < 0.5 * min(own.std(), regional.std())
    assert table.attrs["rmse"] == pytest.approx(rmse(values, table["value"]), rel=0.35)


def test_noise_gets_its_mean_and_a_warning():
    values = pd.Series(np.random.default_rng(0).normal(50, 2, 3000))
    table = nc.regress(graphs.social(4000)[0], values.sample(500, random_state=0))
    assert table.query("status == 'predicted'")["value"].std() < 0.3
    assert "says little" in table.attrs["notes"][-1]


@pytest.mark.parametrize("share", [0.01, 0.1])
def test_views_are_predicted_better_than_by_their_mean(shared, share):
    problem = attributed_sets.load("twitch_views_plain")
    given = problem.reveal(share, 0)
    assert problem.loss(problem.graph, given) < rmse(problem.truth[problem.hidden(given)], problem.truth[given].mean())


def test_units_do_not_matter():
    graph, values = graphs.grid(400)[0], pd.Series(np.arange(400) % 20.0).sample(60, random_state=0)
    scaled = nc.regress(graph, 1e9 + values * 1e3)["value"]
    np.testing.assert_allclose((scaled - 1e9) / 1e3, nc.regress(graph, values)["value"], atol=1e-2)


def test_given_constant_absent_and_unreachable_nodes():
    table = nc.regress(nc.Graph.from_edges(["a", "c"], ["b", "d"]), {"a": 3, "z": 7})
    assert table["status"].loc[[*"abcdz"]].tolist() == ["given", "predicted", "unreachable", "unreachable", "given"]
    np.testing.assert_array_equal(table["value"], [3, 3, np.nan, np.nan, 7])
    assert table.loc["b", "high"] == np.inf


@pytest.mark.parametrize(("values", "coverage"), [({0: "tall"}, 0.9), ({0: np.inf}, 0.9), ({0: 1}, 90), ({0: 1}, 0)])
def test_bad_input_is_refused(values, coverage):
    with pytest.raises(nc.InputError, match=r"finite number|coverage"):
        nc.regress(nc.generators.path(3), values, coverage)
