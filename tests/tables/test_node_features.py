import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy.sparse import csr_array, save_npz

import nodecast as nc
from tests.edges import carried

NAMED = nc.Graph.from_edges(list("abc"), list("bcd"))
NUMBERED = nc.Graph.from_edges([2, 0, 3], [0, 3, 1])  # its nodes are not in the order of their numbers
NAN = np.nan


def by_node(graph):
    return {node: row.tolist() for node, row in zip(graph.nodes, graph.features.numbers, strict=True)}


def from_text(text, graph=NAMED, **options):
    return nc.read_graph(graph, node_features=io.BytesIO(text.encode()), **options)


def one_column(cells):
    return from_text("node;x\n" + "".join(f"{node};{cell}\n" for node, cell in zip("abcd", cells, strict=True)))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "4", "3", "\N{MINUS SIGN}2"], [1.5, 4, 3, -2]),
        (["1.5", "", "NA", "-2"], [1.5, NAN, NAN, -2]),
        (["1.234,5", "2", "?", "inf"], [1234.5, 2, NAN, NAN]),
        (["$1,200.50", "-$3", "$4", "n/a"], [1200.5, -3, 4, NAN]),
        (["TRUE", "false", "", "True"], [1, 0, NAN, 1]),
        (["1970-01-02", "1970-02-01 12:00:00", "", "1971-01-01"], [1, 31.5, NAN, 365]),
        (["02/01/1970", "13/01/1970", "", "01/02/1970"], [1, 12, NAN, 31]),
        (["01/02/1970", "01/13/1970", "", "02/01/1970"], [1, 12, NAN, 31]),
        (["02.01.1970", "03.01.1970", "", "01.02.1970"], [1, 2, NAN, 31]),
        (["2 Jan 1970", "January 13, 1970", "", "1-Feb-1970"], [1, 12, NAN, 31]),
        (["1970-01-02T06:00:00+06:00", "1970-01-03T00:00:00Z", "", ""], [1, 2, NAN, NAN]),
        (["[1, 2]", "[3.5 -4e1]", "", "[0, 0]"], [1, 2, 3.5, -40, NAN, NAN, 0, 0]),
    ],
)
def test_cells_become_numbers(cells, expected):
    np.testing.assert_array_equal(one_column(cells).features.numbers.ravel(), expected)


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        (["Spain", "SPAIN.", "", "Chad"], [1, 1, -1, 0]),
        (["Zoë", "Zoe\u0308", "N/A", "Zoe"], [1, 1, -1, 0]),
        (["00501", "10001", "00501", "10001"], [0, 1, 0, 1]),
    ],
)
def test_cells_become_categories(cells, codes):
    assert one_column(cells).features.categories.ravel().tolist() == codes


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "3", "about 4"], "line 5: 'about 4' in 'x' is not a number.*--skip"),
        (["01/02/2020", "03/04/2020", "", ""], "day or the month comes first"),
        (["2020-01-01", "2020-13-45", "2020-01-01", ""], "line 3: '2020-13-45' in 'x' is not a date"),
        (["[1, 2]", "[3]", "", ""], "line 3: 'x' holds 1 numbers, but 2"),
        (["one text", "another", "a third", "the last"], "no column of features"),
    ],
)
def test_cells_that_are_refused(cells, message):
    with pytest.raises(nc.InputError, match=message):
        one_column(cells)


def test_every_library_s_frame_gives_the_same():
    columns = {
        "account_id": list("dbae"),
        "age": [4, None, 1, 5],
        "town": ["x", "y", "x", None],
        "bio": ["one", "two", "three", "four"],
        "joined": [datetime.date(1970, 1, day) for day in (4, 2, 1, 5)],
        "vector": [[1.0, 2.0], None, [3.0, 4.0], [5.0, 6.0]],
    }
    graph = NAMED.with_features(pd.DataFrame(columns))
    assert (graph.nodes.tolist(), graph.features.columns) == (list("abcde"), ("age", "joined", "vector", "town"))
    assert graph.features.present.tolist() == [True, True, False, True, True]
    assert by_node(graph)["d"] == [4, 3, 1, 2]
    assert "not features, being ids or free text: 'bio'" in graph.info["notes"]
    frame = pd.DataFrame(columns)
    others = frame.set_index("account_id"), frame.set_index("account_id").rename_axis(None), frame[::-1][::-1]
    for other in (*others, pl.DataFrame(columns), pl.LazyFrame(columns), pa.table(columns), pa.table(others[0])):
        assert carried(NAMED.with_features(other)) == carried(graph)


def test_a_declared_category_and_intervals_are_no_numbers():
    frame = pd.DataFrame({"zone": pd.Categorical([7, 9, 7, 9]), "band": pd.cut([1, 2, 8, 9], 2)}, index=list("abcd"))
    assert NAMED.with_features(frame).features.categories.tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize(
    "features",
    [
        np.array([[10], [11], [12], [13]]),
        np.array([10, 11, 12, 13], ">f8"),
        [[10], [11], [12], [13]],
        pd.DataFrame({"age": [10, 11, 12, 13]}),
        pd.DataFrame({"age": [13, 10, 12, 11]}, index=[3, 0, 2, 1]),
        pd.DataFrame({"age": [13, 10, 12, 11], "node": [3, 0, 2, 1]}, index=[5, 6, 7, 0]),
        pd.DataFrame({"county": [3, 0, 2, 1], "age": [13, 10, 12, 11]}),
        pd.Series({3: 13, 0: 10, 2: 12, 1: 11}),
        {3: 13, 0: 10, 2: 12, 1: 11},
    ],
    ids=lambda features: type(features).__name__,
)
def test_rows_go_to_the_nodes_that_they_name(features):
    assert by_node(NUMBERED.with_features(features)) == {node: [10 + node] for node in range(4)}


def test_small_numbers_in_the_first_column_are_not_taken_for_ids():
    graph = NUMBERED.with_features(pd.DataFrame({"children": [2, 1, 0, 5], "age": [10, 11, 12, 13]}))
    assert by_node(graph)[0] == [2, 10]


def test_a_frame_s_row_numbers_may_leave_nodes_out():
    assert NUMBERED.with_features(pd.DataFrame({"x": [0.5, 1.5]})).features.present.tolist() == [
        False,
        True,
        False,
        True,
    ]


def test_long_vectors_come_in_pieces(tmp_path):
    vectors = np.random.default_rng(0).random((70_000, 3), np.float32)
    nodes = np.arange(len(vectors))[::-1]
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), 3)
    parquet.write_table(pa.table({"node": nodes, "x": column}), tmp_path / "nodes.parquet")
    graph = nc.read_graph(NUMBERED, node_features=tmp_path / "nodes.parquet")
    assert np.array_equal(graph.features.numbers, vectors[::-1][graph.nodes])


def test_sparse_features_stay_sparse(tmp_path):
    save_npz(tmp_path / "words.npz", csr_array(np.diag([1, 2, 0, 4, 5])))
    graph = nc.read_graph(NUMBERED, node_features=tmp_path / "words.npz")
    assert dict(zip(graph.nodes, graph.features.sparse.sum(axis=1), strict=True)) == {0: 1, 1: 2, 2: 0, 3: 4, 4: 5}


@pytest.mark.parametrize("graph", [NAMED, nc.Graph.from_edges([1, 2, 3], [2, 3, 4])])
@pytest.mark.parametrize("features", [np.eye(4), pd.DataFrame({"x": [0.5, 1.5, 2.5, 3.5]})])
def test_rows_without_ids_need_numbered_nodes(graph, features):
    with pytest.raises(nc.InputError, match=r"row i is for the node named i.*nodes="):
        graph.with_features(features)
    assert graph.with_features(features, graph.nodes).features.present.all()


def test_ids_that_match_nothing_or_repeat():
    with pytest.raises(nc.InputError, match="nodes such as 'p', 'q', but the graph names 'a'"):
        from_text("id,x\np,1\nq,2\n")
    with pytest.raises(nc.InputError, match="line 4: The id 'a' in 'id' is also on line 2"):
        from_text("id,x\na,1\nb,2\na,3\n")
    assert by_node(from_text("id,x,key\n1,1,a\n2,2,b\n", node_features_id="key"))["b"] == [2]


def test_ids_are_matched_as_labelled_ones_are():
    graph = from_text("id,x\na,1\nB,2\nc,3\nd,4\n")
    assert (by_node(graph)["b"], graph.n_nodes) == ([2], 4)


def test_a_file_without_a_header():
    assert by_node(from_text("a,1,5\nb,2,6\nc,3,7\nd,4,8\n"))["a"] == [1, 5]
    assert by_node(from_text("0.5 1\n1.5 2\n2.5 3\n3.5 4\n", NUMBERED))[0] == [0.5, 1]


def test_more_features_stand_beside_the_first_and_replace_their_namesakes():
    first = NUMBERED.with_features(pd.DataFrame({"x": [0.5] * 4, "y": [1.5] * 4}))
    assert by_node(first.with_features(pd.DataFrame({"y": [2.5] * 4, "z": [3.5] * 4})))[0] == [0.5, 2.5, 3.5]
    assert by_node(nc.read_graph(first, skip="X"))[0] == [1.5]
    with pytest.raises(nc.InputError, match="no feature 'w' for --skip"):
        nc.read_graph(first, skip="w")


def test_ids_of_other_nodes_are_refused_beside_text_too():
    graph = nc.Graph.from_edges(range(29), range(1, 30))
    frame = pd.DataFrame({"id": range(1000, 1030), "name": [f"n{at}" for at in range(30)], "x": np.arange(30) + 0.5})
    with pytest.raises(nc.InputError, match="nodes such as 1000"):
        graph.with_features(frame)
    assert graph.with_features(frame, "none").features.numbers[:, 0].tolist() == frame["x"].tolist()


def test_vectors_are_no_ids_whatever_their_name():
    frame = pd.DataFrame({"id": [1, 0], "v": [[1.0, 2.0], [3.0, 4.0]]})
    assert nc.Graph.from_edges([0], [1]).with_features(frame).features.numbers.tolist() == [[3, 4], [1, 2]]


def test_a_header_of_two_rows_is_named_and_the_advice_works():
    frame = pd.DataFrame({"id": list("abcd"), "paid": range(4)}).groupby("id").agg({"paid": ["min", "max"]})
    with pytest.raises(nc.InputError, match="line 2: 'min' seems to go on with the header"):
        from_text(frame.to_csv())
    frame.columns = frame.columns.map("_".join)
    assert from_text(frame.to_csv()).features.columns == ("paid_min", "paid_max")


@pytest.mark.parametrize("as_file", [False, True])
def test_shuffled_rows_with_unmarked_ids_are_asked_about_and_both_answers_work(as_file):
    ids = np.random.default_rng(0).permutation(30)
    graph, frame = nc.generators.path(30), pd.DataFrame({"balance": ids + 0.5, "acct": ids})

    def balances(answer):
        if as_file:
            placed = from_text(frame.to_csv(index=False), graph, node_features_id=answer)
        else:
            placed = graph.with_features(frame, answer)
        return [by_node(placed)[node][0] for node in range(30)]

    with pytest.raises(nc.InputError, match="does 'acct' hold the nodes' ids"):
        balances(None)
    assert balances("acct") == (np.arange(30) + 0.5).tolist()
    assert balances("none") == (ids + 0.5).tolist()


def test_shuffled_ids_that_were_saved_as_floats_are_not_passed_over():
    frame = pd.DataFrame({"account_id": np.arange(30.0)[::-1], "balance": 0.5})
    with pytest.raises(nc.InputError, match="does 'account_id' hold the nodes' ids"):
        from_text(frame.to_csv(index=False), nc.generators.path(30))


def test_a_shuffled_frame_of_labels_with_unmarked_ids_is_asked_about_too():
    ids = np.random.default_rng(0).permutation(30)
    graph, frame = nc.generators.path(30), pd.DataFrame({"paid": ids + 0.5, "acct": ids, "label": ids // 15})
    with pytest.raises(nc.InputError, match="does 'acct' hold the nodes' ids"):
        nc.predict(graph, frame, "nearest")
    assert nc.predict(graph, frame.set_index("acct"), "nearest").labels.tolist() == [0] * 15 + [1] * 15


def test_a_number_beyond_float32_is_refused_and_infinity_is_a_gap():
    def read(value):
        numbers = np.array([[1.0], [2.0], [value], [3e38]])
        edges = pd.DataFrame({"source": [0, 1, 2, 3], "target": [1, 2, 3, 0], "wei": numbers[:, 0]})
        yield lambda: NUMBERED.with_features(numbers).features.numbers
        yield lambda: NUMBERED.with_features(pd.DataFrame({"x": list(np.tile(numbers, 2))})).features.numbers
        yield lambda: one_column(numbers[:, 0]).features.numbers
        yield lambda: nc.read_graph(edges, weight="none", edge_features=["wei"]).edge_list.features["wei"][:, None]

    for too_large, infinite in zip(read(-1e39), read(np.inf), strict=True):
        with pytest.raises(nc.InputError, match=r"beyond 3\.4e38"):
            too_large()
        np.testing.assert_allclose(np.sort(infinite()[:, 0]), [1, 2, 3e38, NAN], rtol=1e-6)
    with pytest.raises(nc.InputError, match=r"line 4: 'x' holds a number beyond"):
        one_column(["1", "2", "1e39", "4"])
    with pytest.raises(nc.InputError, match=r"beyond 3\.4e38"):
        NUMBERED.with_features(csr_array(np.eye(4) * 1e39))
    assert NUMBERED.with_features(csr_array(np.diag([1, np.inf, NAN, 2]))).features.sparse.data.tolist() == [1, 2]
