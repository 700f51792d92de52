import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import nodecast as nc
from nodecast import rank
from nodecast.api import ranking
from nodecast.methods.auto.ranking import selection
from tests.graphs import awkward, parse, path

seeds = st.integers(0, 10_000)


def some_sets(graph, seed, count):
    rng = np.random.default_rng(seed)
    return {f"s{at:02}": rng.permutation(graph.nodes)[: rng.integers(1, graph.n_nodes)].tolist() for at in range(count)}


def to_networkx(graph):
    return nx.from_scipy_sparse_array(graph.to_scipy())


@given(seeds)
def test_every_other_node_is_scored_once_and_only_unreachable_ones_get_zero(seed):
    graph = awkward(seed)
    members = some_sets(graph, seed, 1)["s00"]
    scores = rank(graph, members)
    reached = nx.multi_source_dijkstra_path_length(to_networkx(graph), members)
    assert sorted(scores.index) == sorted(set(graph.nodes) - set(members))
    assert (scores > 0).tolist() == [node in reached for node in scores.index]
    assert list(scores.index) == sorted(scores.index, key=lambda node: (-scores[node], node))
    assert scores.between(0, 1, inclusive="left").all()


@given(seeds, st.sampled_from([1e-12, 1e12]))
def test_neither_the_order_of_members_nor_the_scale_of_weights_matters(seed, scale):
    graph = awkward(seed)
    members = some_sets(graph, seed, 1)["s00"]
    scores = rank(graph, members)
    pd.testing.assert_series_equal(rank(graph, [*members[::-1], members[0]]), scores, check_exact=True)
    assert rank(graph.to_scipy() * scale, members)[scores.index].to_numpy() == pytest.approx(
        scores.to_numpy(), rel=0.01
    )


@given(seeds)
def test_a_set_ranks_alike_alone_and_among_others(seed):
    graph = awkward(seed)
    sets = some_sets(graph, seed, 10)
    table = rank(graph, sets)
    for label in ("s00", "s07", "s09"):
        alone, among = rank(graph, sets[label]), table[table["label"] == label].set_index("node")["score"]
        assert among.to_dict() == pytest.approx(alone.to_dict(), rel=0.01)


@pytest.mark.parametrize("seed", [3, 9, 17])
def test_limits_keep_the_best_reachable_rows_of_the_whole_table(seed, monkeypatch):
    monkeypatch.setattr(selection, "_BUFFERED", 30)
    graph = awkward(seed)
    sets = some_sets(graph, seed, 11)
    whole = rank(graph, sets).query("score > 0")
    by_node = whole.sort_values(["node", "score", "label"], ascending=[True, False, True])
    for limit, expected in (({"top": 2}, whole.groupby("label")), ({"per_node": 2}, by_node.groupby("node"))):
        pd.testing.assert_frame_equal(rank(graph, sets, **limit), expected.head(2).reset_index(drop=True))


def test_a_table_too_long_is_cut_by_default_and_says_so(monkeypatch):
    monkeypatch.setattr(ranking, "USUAL_ROWS", 30)
    table = rank(path(40), {"a": [0], "b": [39]})
    assert table["label"].value_counts().to_dict() == {"a": 15, "b": 15}
    assert "best 15 nodes" in table.attrs["notes"][0]
    assert len(rank(path(40), {"a": [0], "b": [39]}, top=100)) == 78


@given(seeds)
def test_support_names_nearest_members(seed):
    graph = awkward(seed)
    sets, distances = some_sets(graph, seed, 2), dict(nx.all_pairs_shortest_path_length(to_networkx(graph)))
    for row in rank(graph, sets).itertuples():
        apart = {member: distances[row.node][member] for member in sets[row.label] if member in distances[row.node]}
        nearest = {str(member) for member in apart if apart[member] == min(apart.values())}
        named = row.support.split("; ") if row.support else []
        assert set(named) <= nearest
        assert len(set(named)) == min(3, len(nearest))
        assert row.steps == min(apart.values()) if apart else row.steps is pd.NA


def test_support_is_ordered_by_weight():
    table = rank(parse("0-5:1, 1-5:4, 2-5:2, 3-5:3, 5-6:1, 4-7:1, 7-6:0.3"), {"s": range(5)})
    assert table.set_index("node")["support"].to_dict() == {5: "1; 3; 2", 7: "4", 6: "1; 3; 4"}


def test_one_member_ranks_a_path_by_distance_however_long():
    assert rank(path(3000), [0]).index.tolist() == list(range(1, 3000))
    scores = rank(path(61), [30])
    assert scores.index.tolist() == [30 + side * steps for steps in range(1, 31) for side in (-1, 1)]
    assert scores.iloc[::2].tolist() == scores.iloc[1::2].tolist()


def test_a_lone_member_puts_its_heavier_edge_first():
    assert rank(parse("0-1:1, 0-2:5, 1-3:1, 2-4:1"), [0]).index[0] == 2
    assert rank(parse("0-1:1, 0-2:5, 0-3:2"), [0]).index.tolist() == [2, 3, 1]


def test_nothing_left_to_rank():
    assert rank(path(3), [0, 1, 2]).empty
    assert rank(path(3), {"all": [0, 1, 2]}).columns.tolist() == ["node", "label", "score", "steps", "support"]
    assert rank(parse("0-1", nodes=3), [2]).to_dict() == {0: 0, 1: 0}
    assert rank(parse("0-1", nodes=3), [2], top=5).empty


def test_it_finds_a_planted_block_better_than_pagerank():
    graph, _ = nc.generators.block_model([100] * 8, 0.08, 0.008, seed=1)
    scores = rank(graph, range(25))
    visits = pd.Series(nx.pagerank(to_networkx(graph), personalization=dict.fromkeys(range(25), 1)))
    ours, theirs = (average_precision_score(scores.index < 100, found[scores.index]) for found in (scores, visits))
    assert ours > 1.1 * theirs
    assert scores.sum() == pytest.approx(25, rel=0.1)


def test_a_member_on_an_island_leaves_the_mainland_as_it_was():
    graph, _ = nc.generators.block_model([10_000] * 6, 0.001, 0.00008)
    source, target, _ = graph.edges()
    with_island = nc.Graph.from_edges([*source, 60_000], [*target, 60_001])
    plain, other = rank(graph, range(10)), rank(with_island, [*range(10), 60_000]).drop(60_001)
    precisions = [average_precision_score(scores.index < 10_000, scores) for scores in (plain, other)]
    assert precisions[1] > 0.95 * precisions[0]


def test_the_members_decide_how_hubs_are_treated():
    network = nx.barabasi_albert_graph(1500, 3, seed=0)
    degree = pd.Series(dict(network.degree))
    hubs, fringe = degree.index[degree >= 10], degree.index[degree == 3]
    assert degree[rank(network, hubs[::2], top=50).index].median() >= 10
    assert degree[rank(network, fringe[::3], top=50).index].median() == 3


def test_known_negatives_are_not_ranked_and_lower_their_surroundings():
    scores = rank(path(11), [5], negatives=[8])
    assert 8 not in scores
    assert scores[4] > scores[6]
    assert scores[3] > scores[7]
    table = rank(path(11), {"a": [5], "b": [5]}, negatives={"b": [8]}).set_index(["label", "node"])["score"]
    assert table["a", 4] == table["a", 6]
    assert table["b"].to_dict() == pytest.approx(scores.to_dict(), rel=0.01)


@pytest.mark.parametrize("members", [[12], [10, 11, 12]])
def test_being_out_of_the_negatives_reach_does_not_outweigh_being_near_a_member(members):
    ranked = rank(path(40), members, negatives=[20]).index.tolist()
    assert set(ranked[:2]) == {members[0] - 1, 13}
    pd.testing.assert_series_equal(rank(path(40), members, negatives=[]), rank(path(40), members))


def test_members_that_the_graph_lacks_change_nothing_and_are_counted():
    table = rank(path(6), {"a": [0, 1, "ghost"], "b": ["ghost"]}, top=9)
    pd.testing.assert_frame_equal(table, rank(path(6), {"a": ["0", 1]}))
    assert table.attrs["notes"] == [
        "not in the graph, so left out: 1, such as 'ghost'",
        "labels with no member in the graph: 1, such as 'b'",
    ]


def test_every_form_of_positives():
    sets, frame = {"a": {0, 1}, "b": [5]}, pd.DataFrame({"gene": [5, 1, 0], "term": ["b", "a", "a"]})
    for form in (frame, frame.groupby("term")["gene"].agg(list), nc.Labels.of({0: "a", 1: "a", 5: "b"})):
        pd.testing.assert_frame_equal(rank(path(6), form), rank(path(6), sets))
    for form in (np.array([0, 1]), frame["gene"][1:], frame[["gene"]][1:], iter([0, None, 1])):
        pd.testing.assert_series_equal(rank(path(6), form), rank(path(6), [0, 1]))
    assert rank(nx.grid_2d_graph(1, 3), [(0, 0)]).index.tolist() == [(0, 1), (0, 2)]


def test_a_species_prefix_is_added_only_if_every_id_has_it():
    scores = rank(nc.Graph.from_edges(["9606.A", "9606.B"], ["9606.B", "9606.C"]), ["A", "9606.A"])
    assert scores.index.tolist() == ["9606.B", "9606.C"]
    assert "prefix '9606.'" in scores.attrs["notes"][0]
    for source, target, member in (("9606.A", "10090.A", "A"), ("1.5", "1.25", "5")):
        with pytest.raises(nc.InputError, match="Only 0 of the 1"):
            rank(nc.Graph.from_edges([source], [target]), [member])


@pytest.mark.parametrize(
    ("positives", "options", "message"),
    [
        ([], {}, "no known member"),
        ({}, {}, "no known member"),
        ("01", {}, "must be a sequence"),
        ({0: "a"}, {}, "Labels.of"),
        ([True, False, True], {}, "mask"),
        (pd.Series([0, 0, 1, 1, 0, 0]), {}, "mask"),
        ([0], {"negatives": [0]}, "both a known member"),
        ({"a": [0]}, {"negatives": {"A": [1]}}, "label 'A'"),
        ([0], {"top": 0}, "top must be"),
        ([0], {"per_node": 1}, "sets with names"),
        ({"a": [0]}, {"top": 1, "per_node": 1}, "not for both"),
    ],
)
def test_refusals(positives, options, message):
    with pytest.raises(nc.InputError, match=message):
        rank(path(6), positives, **options)
