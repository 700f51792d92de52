"""Evaluations of graphs and labels that carry more than edges and classes."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nodecast as nc
from nodecast.evaluation.truth import Truth

GRAPH = nc.generators.path(20)
FRAME = pd.DataFrame({"fraud": np.arange(20) // 10, "day": np.arange(20)[::-1], "region": list("abcd") * 5})
FRAME["part"] = np.where(FRAME.index % 3, "test", "train")


def shops():
    return nc.read_graph(pd.DataFrame({"account": [1, 2, 3], "device": [7, 7, 9]}), bipartite=True)


@pytest.mark.parametrize(("option", "name"), [("split", "part"), ("time", "day"), ("groups", "region")])
@pytest.mark.parametrize(
    "form", [lambda f: f, lambda f: f[::-1], lambda f: f[::-1].reset_index(names="node"), pl.from_pandas]
)
def test_a_column_s_name_stands_for_the_column(option, name, form):
    frame = form(FRAME[[name, "fraud"]])
    order = FRAME.index if isinstance(frame, pl.DataFrame) else frame.get("node", frame.index)
    named = nc.evaluate(GRAPH, frame, "vote", repeats=2, **{option: name})
    given = nc.evaluate(GRAPH, FRAME["fraud"][order], "vote", repeats=2, **{option: FRAME[name][order]})
    pd.testing.assert_frame_equal(named.drop(columns="seconds"), given.drop(columns="seconds"))


def test_a_column_that_cannot_be_found_is_explained():
    with pytest.raises(nc.InputError, match="names a column, but the labels are not in a frame"):
        nc.evaluate(GRAPH, FRAME["fraud"], time="day")
    with pytest.raises(nc.InputError, match="no column 'when'"):
        nc.evaluate(GRAPH, FRAME, time="when")


def test_methods_that_leave_the_features_out_are_named():
    graph = GRAPH.with_features(FRAME[["region"]])
    notes = nc.evaluate(graph, FRAME["fraud"], ["vote", "nearest"], 0.5, 1).attrs["notes"]
    assert "Each of vote, nearest leaves out the graph's node features; auto uses them." in notes
    assert "leaves out" not in " ".join(nc.evaluate(GRAPH, FRAME["fraud"], "vote", 0.5, 1).attrs["notes"])


def test_methods_are_told_the_kinds_of_node_as_in_a_prediction():
    graph = shops()
    kinds = Truth.of(graph, nc.Labels.of({"1": "x", "3": "y", "4": "y"})).task.first_kind
    assert kinds.tolist() == [*(not str(node).startswith("device") for node in graph.nodes), True]


def test_an_account_without_edges_is_not_taken_for_a_misspelt_device():
    assert "differ by" not in " ".join(nc.rank(shops(), ["1", "9"], significance=True).attrs["notes"])


def test_a_doubt_about_the_negatives_stays_a_warning():
    graph = nc.Graph.from_edges(["a", "b", "c", "d"], ["b", "c", "d", "e"])
    notes = nc.rank(graph, ["a"], ["e", "x.d"], significance=True).attrs["notes"]
    assert any(note.startswith("Warning: The ids differ by a prefix") for note in notes)


def test_the_class_1_is_found_where_pandas_saved_it_as_a_float():
    labels = nc.read_labels(io.BytesIO(FRAME["fraud"].where(FRAME.index % 2 == 0).to_csv(index_label="node").encode()))
    assert set(nc.predict(GRAPH, labels, "nearest").queue(1, top=3)["node"]) < set(range(10, 20))
    assert nc.evaluate(GRAPH, labels, "vote", 0.5, 1, find="1")["measure"][0] == "average_precision"
