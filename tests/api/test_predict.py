import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import nodecast as nc
from tests.graphs import parse, path


def test_the_result_lists_the_graphs_nodes_then_labelled_ones_that_it_lacks():
    graph = nc.Graph.from_edges(["a", "c"], ["b", "d"])
    result = nc.predict(graph, {"z": "y", "a": "x", "b": None, "c": np.nan, "d": ""}, "wta")
    assert result.to_frame(scores=True).to_dict("list") == {
        "node": ["a", "b", "c", "d", "z"],
        "label": ["x", "x", None, None, "y"],
        "confidence": [1, 1, 0, 0, 1],
        "status": ["given", "predicted", "unreachable", "unreachable", "given"],
        "score_x": [1, 1, 0, 0, 0],
        "score_y": [0, 0, 0, 0, 1],
    }
    assert (result["z"], result.info["not_in_graph"], "q" in result) == ("y", 1, False)
    with pytest.raises(nc.InputError, match="'q' is not in the graph"):
        result["q"]


@pytest.mark.parametrize(
    ("classes", "in_order"),
    [(["10", "9", "-1"], ["-1", "9", "10"]), (["10", "9", "b"], ["10", "9", "b"]), ([2.5, -3, 10], [-3, 2.5, 10])],
)
def test_classes_sort_by_value_if_all_are_numbers(classes, in_order):
    assert nc.predict(path(3), dict(enumerate(classes))).classes.tolist() == in_order


@pytest.mark.parametrize("dtype", [float, "Int64", object, "category"])
def test_a_series_with_gaps_gives_its_integers_back(dtype):
    labels = nc.predict(path(4), pd.Series([-1, None, None, 1], dtype=dtype)).labels
    assert [(type(label), label) for label in labels.tolist()] == [(int, -1), (int, -1), (int, 1), (int, 1)]


def test_an_integer_and_its_spelling_are_one_node_and_one_class():
    result = nc.predict(path(4), {"0": 5, 3: "5"})
    assert (len(result.classes), result.status.tolist()) == (1, ["given", "predicted", "predicted", "given"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"labels": {0: "a", "0": "b"}}, "two labels.*rank"),
        ({"labels": {0: ["a", "b"]}}, "rank"),
        ({"labels": ["a", "b"]}, "mapping"),
        ({"labels": {"x": "a", "y": "b"}}, "'x', 'y'.*'0', '1'"),
        ({"graph": "edges.csv"}, "read_graph"),
        ({"method": "wtf"}, "wta"),
        ({"method": "wta:tres=3"}, "trees, tree, weighted"),
        ({"method": "wta:trees=many"}, "whole number"),
        ({"method": "wta:trees=0"}, "1 or more"),
        ({"method": "wta:trees=1,trees=2"}, "twice"),
        ({"method": "wta:tree=oak"}, "one of random"),
        ({"method": "wta:weighted=maybe"}, "true or false"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_the_cause(arguments, cause):
    with pytest.raises(nc.InputError, match=cause):
        nc.predict(**{"graph": path(3), "labels": {0: "a"}} | arguments)


def test_options_as_text_equal_the_dataclass():
    method = nc.methods.resolve(" WTA : trees = 7, tree=uniform, weighted=False")
    assert method == nc.methods.WTA(7, "uniform", False) == nc.methods.resolve(str(method))


def labels_on_a_square(seed):
    return nc.predict(parse("0-1, 1-2, 2-3, 0-3"), {0: "a", 2: "b"}, "wta", seed).probabilities.tolist()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_threads_and_forks_give_the_same_answers():
    expected = list(map(labels_on_a_square, range(4)))
    assert expected[0] != expected[1]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(labels_on_a_square, range(4))) == expected
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map(labels_on_a_square, range(4)) == expected
