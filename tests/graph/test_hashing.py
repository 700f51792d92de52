import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast.graph import index
from nodecast.graph.hashing import number
from nodecast.graph.matching import match


def check(chunks, kind):
    column = pa.chunked_array(chunks, kind)[1:]
    first = {}
    expected = [first.setdefault(name, len(first)) for name in column.to_pylist()]
    names, codes = number(column)
    assert (names.to_pylist(), codes.tolist()) == (list(first), expected)


@given(st.lists(st.lists(st.text("a\0ÿ", min_size=1, max_size=12), min_size=2), min_size=1), st.booleans())
def test_text_is_numbered_as_a_dictionary_does(chunks, large):
    check(chunks, pa.large_string() if large else pa.string())


def test_a_table_that_has_to_grow():
    check([np.random.default_rng(0).integers(-150_000, 150_000, 400_000).astype(str).tolist()], pa.string())


def test_many_ids_are_found_through_the_table(monkeypatch):
    monkeypatch.setattr(index, "_MANY", 0)
    assert index.Index.of(["b", "7", "a"]).find(pa.chunked_array([["a", "z"], ["7", "a"]])).tolist() == [2, -1, 1, 2]


def test_labels_keep_the_positions_that_reading_found(tmp_path):
    graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    for rows in ("d,x\nb,\nc,unknown\na,y", "d,x\nd,x\nb,\na,y"):
        (tmp_path / "labels.csv").write_text(f"node,label\n{rows}\n")
        assert match(graph, nc.read_labels(tmp_path / "labels.csv", graph=graph).nodes).tolist() == [3, 0]
