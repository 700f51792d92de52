import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import nodecast as nc
from nodecast.api import queries
from tests.graphs import awkward

N, CLASS = 1200, 150
MEMBERS, TRUTH = range(40), np.arange(N) < CLASS


def noise(**options):
    return nc.Graph.from_edges(*np.random.default_rng(0).integers(N, size=(2, 4 * N)), nodes=range(N), **options)


def telling():
    return pd.DataFrame(np.random.default_rng(1).normal(size=(N, 4)) + 1.5 * TRUTH[:, None], columns=[*"abcd"])


def precision(scores):
    return average_precision_score(scores.index < CLASS, scores)


@pytest.mark.parametrize(("negatives", "least"), [(None, 0.5), (range(500, 510), 0.5), (range(500, 800), 0.8)])
def test_features_find_what_the_edges_do_not(negatives, least):
    assert precision(nc.rank(noise(), MEMBERS, negatives)) < 0.2
    assert precision(nc.rank(noise().with_features(telling()), MEMBERS, negatives)) > least


def test_a_direction_finds_what_the_edges_do_not():
    source, target = np.random.default_rng(0).integers(N, size=(2, 5 * N))
    source, target = np.where(TRUTH[source], [target, source], [source, target])  # the class only receives
    assert precision(nc.rank(nc.Graph.from_edges(source, target), MEMBERS)) < 0.2
    assert precision(nc.rank(nc.Graph.from_edges(source, target, directed=True), MEMBERS)) > 0.6


def test_features_that_are_noise_cost_little():
    graph, _ = nc.generators.block_model([CLASS] * 8, 0.05, 0.005, seed=1)
    noisy = graph.with_features(np.random.default_rng(0).normal(size=(N, 16)))
    assert precision(nc.rank(noisy, MEMBERS)) > 0.95 * precision(nc.rank(graph, MEMBERS))


def test_a_node_without_edges_is_ranked_by_its_features():
    graph = nc.Graph.from_edges([0], [1], nodes=range(N)).with_features(telling())
    table = nc.rank(graph, {"s": MEMBERS})
    assert precision(table.set_index("node")["score"]) > 0.75
    assert table["steps"].isna().all()


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes"), (np.nan, 7)])
def test_a_column_that_marks_the_members_is_left_out(values):
    marked = telling().assign(flagged=np.array(values)[(np.arange(N) < len(MEMBERS)).astype(int)])
    scores = nc.rank(noise().with_features(marked), MEMBERS)
    assert scores.attrs["notes"][0].startswith("'flagged' is not used as a feature")
    pd.testing.assert_series_equal(scores, nc.rank(noise().with_features(telling()), MEMBERS))


def test_evaluation_uses_the_features_but_not_the_labels_own_column():
    table = telling().assign(verdict=np.where(TRUTH, "yes", "no"))
    sets = nc.read_sets(table[::3].rename_axis("node").reset_index(), "node", "verdict")
    trials = nc.evaluate_ranking(noise().with_features(table), sets, repeats=1)
    assert any("'verdict' is not used" in note for note in trials.attrs["notes"])
    ours, pagerank, _ = trials["average_precision"]
    assert ours > 0.7 > pagerank


def test_very_many_sets_use_the_edges_alone_and_say_so(monkeypatch):
    monkeypatch.setattr(queries, "MOST_ATTRIBUTED", 1)
    sets = {"a": MEMBERS, "b": [500]}
    table = nc.rank(noise().with_features(telling()), sets)
    pd.testing.assert_frame_equal(table, nc.rank(noise(), sets))
    assert "up to 1 sets" in table.attrs["notes"][0]


@settings(max_examples=25)
@given(st.integers(0, 10_000))
def test_any_set_of_any_graph_with_features_gets_proper_scores(seed):
    graph, rng = awkward(seed), np.random.default_rng(seed)
    members, negatives, _ = np.split(rng.permutation(graph.nodes), np.sort(rng.integers(1, graph.n_nodes, 2)))
    scores = nc.rank(graph.with_features(rng.normal(size=(graph.n_nodes, 2))), members, negatives)
    assert len(scores) == graph.n_nodes - len(members) - len(negatives)
    assert scores.between(0, 1, inclusive="neither").all()
