"""Directions, types, signs and edge features, against dense matrices and pandas."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import nodecast as nc
from nodecast import Graph
from nodecast.graph.columns import as_column, to_list
from nodecast.graph.joining import joined
from nodecast.graph.node_features import with_isolated
from tests.edges import carried, relations, weights

N = 6
ROWS = st.lists(
    st.tuples(st.integers(0, N - 1), st.integers(0, N - 1), st.integers(1, 9), st.sampled_from("xy")),
    min_size=1,
    max_size=25,
).map(lambda rows: pd.DataFrame(rows, columns=["source", "target", "amount", "kind"]))


def dense(relation, values):
    return csr_array((values, relation.indices, relation.indptr), (N, N)).toarray()


def summed(rows, values):
    matrix = np.zeros((N, N))
    np.add.at(matrix, (rows.source, rows.target), values)
    return matrix * (1 - np.eye(N))


@given(ROWS, st.booleans())
def test_each_type_is_a_relation_of_its_rows(rows, directed):
    graph = Graph.from_edges(rows.source, rows.target, rows.amount, range(N), directed=directed, types=rows.kind)
    assert (graph.directed, graph.types) == (directed, tuple(sorted(set(rows.kind))))
    assert weights(graph) == weights(Graph.from_edges(rows.source, rows.target, rows.amount, range(N)))
    found = {relation.name: relation for relation in graph.attributes.relations}
    assert set(found) == set(rows.kind[rows.source != rows.target])
    for name, relation in found.items():
        own = rows[rows.kind == name]
        amounts, counts = summed(own, own.amount), summed(own, 1)
        if not directed and (amounts != amounts.T).any():
            amounts, counts = amounts + amounts.T, counts + counts.T
        assert np.array_equal(dense(relation, relation.weights), amounts)
        if np.array_equal(counts, counts.T) or directed:
            ones = np.ones(len(relation.indices))
            assert np.array_equal(dense(relation, ones if relation.counts is None else relation.counts), counts)


def test_a_plain_graph_keeps_nothing():
    for graph in (Graph.from_edges([0, 1, 0], [1, 2, 1]), Graph.from_edges([0, 1], [1, 0], [2.5, 2.5])):
        assert (graph.edge_list, graph.features, graph.types, graph.directed) == (None, None, (), False)
        assert not graph.attributes


def test_repeated_payments_keep_their_count():
    (relation,) = Graph.from_edges([0, 1, 0, 1], [1, 0, 1, 2], [5, 1, 2, 9]).attributes.relations
    assert (relation.weights.tolist(), relation.counts.tolist()) == ([8, 8, 9, 9], [3, 3, 1, 1])


def test_a_directed_matrix():
    graph = Graph.from_scipy([[0, 2, 0], [0, 0, 3], [0, 1, 0]], list("abc"), directed=True)
    assert relations(graph) == {("", "a", "b"): 2, ("", "b", "c"): 3, ("", "c", "b"): 1}
    assert weights(graph) == {("a", "b"): 2, ("b", "c"): 4}


@given(ROWS)
def test_edge_features_are_summarised_by_direction_and_type(rows):
    graph = nc.read_graph(rows, directed=True, type="kind", edge_features=["amount"])
    found = pd.DataFrame(graph.features.numbers, graph.nodes, graph.features.number_names)
    for kind, own in rows.groupby("kind"):
        for side, end in (("outgoing", "source"), ("incoming", "target")):
            amounts, edges = own.groupby(end).amount, f"{side} {kind} edges"
            counts = amounts.size().reindex(graph.nodes, fill_value=0)
            assert found[f"number of {edges}"].tolist() == counts.tolist()
            expected = {"mean": amounts.mean(), "spread": amounts.std(ddof=0), "minimum": amounts.min()}
            expected |= {"maximum": amounts.max(), "sum": amounts.sum().reindex(graph.nodes, fill_value=0)}
            for name, values in expected.items():
                np.testing.assert_allclose(found[f"{name} of amount over {edges}"], values.reindex(graph.nodes), 1e-6)


def test_negative_edges_are_a_type_and_no_edge():
    rows = pd.DataFrame({"source": list("abc"), "target": list("bca"), "weight": [2, -3, 1]})
    with pytest.raises(nc.InputError, match="--signed"):
        nc.read_graph(rows)
    graph = nc.read_graph(rows, signed=True, directed=True)
    assert (graph.types, weights(graph)) == (("positive", "negative"), {("a", "b"): 2, ("a", "c"): 1})
    assert relations(graph) == {("positive", "a", "b"): 2, ("positive", "c", "a"): 1, ("negative", "b", "c"): 3}
    assert [relation.negative for relation in graph.attributes.relations] == [False, True]


def test_a_light_edge_leaves_the_relations_too():
    rows = pd.DataFrame({"sender": list("aab"), "receiver": list("bbc"), "weight": [2, 2, 3]})
    assert relations(nc.read_graph(rows, min_weight=4)) == {("", "a", "b"): 4}


@given(ROWS, st.permutations(range(N)))
def test_a_subgraph_is_the_graph_of_its_rows(rows, order):
    def read(rows, nodes):
        graph = Graph.from_edges(rows.source, rows.target, None, nodes, directed=True, types=rows.kind)
        return graph.with_features(pd.DataFrame({"x": nodes, "odd": [str(node % 2 == 1) for node in nodes]}), nodes)

    nodes = order[:4]
    part, expected = read(rows, range(N)).subgraph(nodes), rows[rows.source.isin(nodes) & rows.target.isin(nodes)]
    assert part.nodes.tolist() == nodes
    assert carried(part)[1:] == carried(read(expected, nodes))[1:]


def test_a_subgraph_by_a_mask_and_of_an_unknown_node():
    graph = Graph.from_features(np.arange(8.0).reshape(4, 2), 1)
    assert graph.subgraph(graph.nodes > 1).features.numbers.tolist() == [[4, 5], [6, 7]]
    with pytest.raises(nc.InputError, match="Node 9 is not"):
        graph.subgraph([0, 9])


@given(ROWS, ROWS, st.booleans())
def test_joining_graphs_is_joining_their_rows(first, second, directed):
    def read(rows):
        return nc.read_graph(rows, directed=directed, type="kind", edge_features=["amount"])

    assert carried(joined(read(first), [read(second)])) == carried(read(pd.concat([first, second], ignore_index=True)))


def test_points_are_features_without_a_copy():
    graph = Graph.from_features(pd.DataFrame({"x": [0.0, 1, 5], "y": [2.0, 1, 0]}, index=list("abc")), 1)
    assert (graph.nodes.tolist(), graph.features.columns) == (list("abc"), ("x", "y"))
    assert graph.features.numbers is graph.point_set.points


def test_isolated_nodes_can_be_added_and_a_graph_pickled():
    graph = Graph.from_edges([0], [1], directed=True).with_features([[1.0], [2.0]])
    more = with_isolated(graph.attributes, 2)
    assert more.relations[0].indptr.tolist() == [0, 1, 1, 1, 1]
    assert more.features.present.tolist() == [True, True, False, False]
    assert carried(pickle.loads(pickle.dumps(graph))) == carried(graph)


def test_other_methods_say_what_they_leave_out():
    graph = Graph.from_edges([0, 1], [1, 2], directed=True).with_features([[1.0], [2.0], [4.0]])
    result = nc.predict(graph, {0: "a", 2: "b"}, "harmonic")
    assert "harmonic leaves out the graph's directions, node features" in result.info["notes"][0]
    assert nc.learner(graph, "harmonic").info["notes"] == result.info["notes"][:1]
    assert nc.predict(graph, {0: "a", 2: "b"}).task.attributes.features is graph.features


@pytest.mark.parametrize(("types", "message"), [(["a"], "types has 1"), (["a", None], "no name at position 1")])
def test_wrong_types_are_refused(types, message):
    with pytest.raises(nc.InputError, match=message):
        Graph.from_edges([0, 1], [1, 2], types=types)


def test_a_subgraph_goes_by_the_index_of_a_mask_or_asks():
    numbered, named = nc.Graph.from_edges([2, 0], [0, 1]), nc.Graph.from_edges(["c", "a"], ["a", "b"])
    mask = pd.Series([True, True, False])
    assert numbered.subgraph(mask.rename_axis("node")).nodes.tolist() == [0, 1]
    assert named.subgraph(mask.set_axis(["a", "b", "c"])).nodes.tolist() == ["a", "b"]
    assert named.subgraph(mask).nodes.tolist() == ["c", "a"]
    with pytest.raises(nc.InputError, match="Does the index of this mask name nodes"):
        numbered.subgraph(mask)
    assert numbered.subgraph(mask.index[mask]).nodes.tolist() == [0, 1]
    assert numbered.subgraph(mask.to_numpy()).nodes.tolist() == [2, 0]


@pytest.mark.parametrize("values", [["b", None, "a", "b", ""], [7, None, 2, 7, 2], [1.5, None, 2.0, 1.5, 2.0]])
@pytest.mark.parametrize("form", [pd.Categorical, lambda values: pd.Series(values, dtype="category")])
def test_a_categorical_column_is_read_as_its_values(values, form):
    assert to_list(as_column(form(values), "x")) == to_list(as_column(values, "x"))
