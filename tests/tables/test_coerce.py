from types import SimpleNamespace

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import nodecast as nc
from nodecast.tables.coerce import as_graph
from tests.edges import weights

ROWS = [("a", "b", 1.0), ("b", "c", 9.0)]
COLUMNS = dict(zip(("from", "to", "weight"), map(list, zip(*ROWS, strict=True)), strict=True))


@pytest.mark.parametrize(
    "graph",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(ROWS),
        pd.DataFrame(COLUMNS).astype({"from": "category"}),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"to": pl.Categorical}),
        igraph.Graph.TupleList(ROWS, weights=True),
        *(
            kind([(source, target, {"weight": weight}) for source, target, weight in ROWS])
            for kind in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
        ),
    ],
    ids=lambda graph: type(graph).__name__,
)
def test_each_form_is_the_same_graph(graph):
    assert weights(as_graph(graph)) == {("a", "b"): 1, ("b", "c"): 9}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_labels_in_a_frame(frame):
    result = nc.predict(frame(COLUMNS), frame({"id": ["a", "b", "c"], "class": [1, None, 2]}), "nearest")
    assert list(result.labels) == [1, 2, 2]


def test_numbered_nodes_keep_their_order_and_the_isolated_ones():
    edge_index = np.array([[3, 0, 0, 1], [0, 3, 1, 0]])
    data = SimpleNamespace(edge_index=edge_index, edge_weight=None, num_nodes=5)
    for form, count in ((edge_index, 4), (data, 5), (igraph.Graph(5, [(3, 0), (0, 1)]), 5)):
        graph = as_graph(form)
        assert (list(graph.nodes), weights(graph)) == (list(range(count)), {(0, 3): 1, (0, 1): 1})


@pytest.mark.parametrize(
    "array", [np.eye(3), [[0, 1], [1, 0]], [[0.5, 1], [1, 2], [2, 3]], [[0], [-1]], [[0], [10**12]]]
)
def test_other_arrays_are_refused(array):
    with pytest.raises(nc.InputError, match="edge_index"):
        as_graph(np.array(array))


def test_each_job_tells_what_converting_a_graph_left_out():
    data = SimpleNamespace(edge_index=np.array([[0, 1, 2], [1, 2, 3]]), edge_attr=np.ones(3), num_nodes=4)
    found = nc.predict(data, {0: "a"}).info, nc.regress(data, {0: 1.5}).attrs, nc.rank(data, [0]).attrs
    assert [sum("edge_attr is not used" in note for note in own["notes"]) for own in found] == [1, 1, 1]
