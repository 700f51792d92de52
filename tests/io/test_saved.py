import gzip
import io
import json
import pickle
import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import nodecast as nc
from nodecast.cli.app import build
from nodecast.io.graphs import write_graph
from nodecast.io.records import from_record, to_record
from tests.edges import carried, relations
from tests.graphs import awkward, some_labels

FIXTURES = Path(__file__).parent / "graphs"
PATH = {"ids": [7, -1, 2**40], "indptr": [0, 1, 3, 4], "indices": [1, 0, 2, 1], "weights": [0.5, 0.5, 2, 2]}


def run(*arguments):
    return CliRunner().invoke(build(), list(map(str, arguments)))


def by_the_docs(version=1, info=None, **changes):
    """A file written from the format's description alone."""
    arrays = PATH | changes
    ids = pa.int64() if isinstance(arrays["ids"][0], int) else pa.large_string()
    kinds = dict(zip(PATH, (ids, pa.int64(), pa.int32(), pa.float64()), strict=True))
    lists = {name: pa.array([arrays[name]], pa.large_list(kind)) for name, kind in kinds.items() if arrays[name]}
    batch, sink = pa.record_batch(lists | {"info": [json.dumps(info or {})]}), io.BytesIO()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    data = b"\x89NCG\r\n\x1a\n" + struct.pack("<Q", version) + sink.getvalue()
    return data + struct.pack("<I", zlib.crc32(data))


def assert_same(found, expected):
    assert found.nodes.tolist() == expected.nodes.tolist()
    assert all(map(np.array_equal, found.adjacency.arrays, expected.adjacency.arrays))


@pytest.mark.parametrize(("name", "ids"), [("integers", [7, -1, 2**40, 0]), ("text", ["007", "7", "Zoë", "=1+1"])])
def test_version_1_opens(name, ids):
    graph = nc.read_graph(FIXTURES / f"version-1-{name}.ncg")
    assert graph.nodes.tolist() == ids
    assert graph.to_scipy().toarray().tolist() == [[0, 0.5, 0, 0], [0.5, 0, 2, 0], [0, 2, 0, 0], [0, 0, 0, 0]]
    assert graph.info["self_loops"] == 1


def test_version_2_opens():
    graph = nc.read_graph(FIXTURES / "version-2-attributes.ncg")
    assert (graph.nodes.tolist(), graph.directed) == (["a", "b", "c", "device:1", "d"], True)
    assert graph.first_kind.tolist() == [True, True, True, False, True]
    assert relations(graph) == {
        ("pays", "a", "b"): 7,
        ("negative pays", "b", "c"): 3,
        ("uses", "c", "device:1"): 1,
        ("uses", "device:1", "c"): 1,
    }
    features = pd.DataFrame(graph.features.numbers, graph.nodes, graph.features.number_names)
    assert features.loc["a", ["age", "mean of day over outgoing pays edges"]].tolist() == [30, 1.5]
    assert graph.features.categories.ravel().tolist() == [0, 0, -1, -1, 1]
    assert (graph.features.levels[0].to_pylist(), graph.features.sparse[4, 1]) == (["ely", "rye"], 9)


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_version_2_points_open(kind):
    graph = nc.read_graph(FIXTURES / f"version-2-{kind}-points.ncg")
    points = graph.features.numbers if kind == "dense" else graph.features.sparse.toarray()
    assert (points.tolist(), graph.n_edges) == ([[0, 1], [0, 2], [5, 0]], 2)
    assert graph.point_set.links([[4, 0]]).neighbour.tolist() == [[2]]


def test_every_attributed_data_set_comes_back_the_same(shared, tmp_path):
    folders = sorted(path.parent for path in (shared / "attributed").glob("*/*.csv.gz") if path.name != "nodes.csv.gz")
    assert len(folders) > 10
    for folder in folders:
        features = next(iter([*folder.glob("nodes.csv.gz"), *folder.glob("features.npz")]), None)
        if (folder / "about.json").exists():
            edges, options = "edges", {"directed": json.loads((folder / "about.json").read_text())["directed"]}
        else:
            edges, options = "transactions", {"directed": True, "edge_features": ["value", "time"]}
        graph = nc.read_graph(folder / f"{edges}.csv.gz", node_features=features, **options)
        write_graph(graph, tmp_path / "graph.ncg")
        assert (graph.features is None, graph.directed) == (features is None, options["directed"])
        assert carried(nc.read_graph(tmp_path / "graph.ncg")) == carried(graph)


def test_a_wrong_or_missing_array_of_attributes_is_refused():
    record = to_record(nc.read_graph(FIXTURES / "version-2-attributes.ncg"))
    for at, name in enumerate(record.schema.names):
        if "." in name and name != "edges.weight":
            with pytest.raises(ValueError, match="lacks"):
                from_record(record.remove_column(at))
        if pa.types.is_large_list(record[name].type) and record[name].type.value_type == pa.int32():
            beyond = pa.array([[99] * len(record[name][0])], record[name].type)
            with pytest.raises(ValueError, match=r"range|no name|not those of a graph|indices|index values"):
                from_record(record.set_column(at, name, beyond))


@given(st.integers(0, 29), st.one_of(st.text(min_size=1), st.integers(-(2**62), 2**62)))
def test_a_saved_graph_is_the_graph(tmp_path_factory, seed, first):
    path, plain = tmp_path_factory.getbasetemp() / "graph.ncg", awkward(seed)
    names = [first + (row if isinstance(first, int) else "x" * row) for row in range(plain.n_nodes)]
    graph = nc.Graph.from_scipy(plain.to_scipy(), names)
    write_graph(graph, path)
    assert_same(nc.read_graph(path), graph)


@pytest.mark.parametrize("nodes", [[], ["alone"]])
def test_graphs_without_edges(tmp_path, nodes):
    write_graph(graph := nc.Graph.from_edges([], [], nodes=nodes), tmp_path / "empty.ncg")
    assert_same(nc.read_graph(tmp_path / "empty.ncg"), graph)


def test_opening_copies_no_array(tmp_path):
    path, count = tmp_path / "graph.ncg", 50_000
    write_graph(nc.Graph.from_edges(np.arange(count).astype(str), np.arange(1, count + 1).astype(str)), path)
    before = pa.total_allocated_bytes()
    graph = nc.read_graph(path)
    assert pa.total_allocated_bytes() - before < count
    assert not any(array.flags.owndata for array in graph.adjacency.arrays)
    write_graph(awkward(0), path)  # the open graph keeps the file that this replaces
    assert (graph.n_edges, graph.position("49999"), graph.adjacency.degree.sum()) == (count, 49_999, 2 * count)


def test_it_predicts_alike_however_it_arrives(tmp_path, saved):
    graph = awkward(18)
    write_graph(graph, tmp_path / "graph.ncg")
    data, labels = (tmp_path / "graph.ncg").read_bytes(), some_labels(graph, 0)
    expected = nc.predict(graph, labels, "vote").probabilities
    for location in (saved(data, "misnamed.csv"), saved(gzip.compress(data), "graph.ncg.gz"), io.BytesIO(data)):
        opened = pickle.loads(pickle.dumps(nc.read_graph(location)))
        assert np.array_equal(nc.predict(opened, labels, "vote").probabilities, expected)


def test_the_format_is_as_documented(saved):
    graph = nc.read_graph(saved(by_the_docs(info={"exact": False})))
    assert [column.tolist() for column in graph.edges()] == [[7, -1], [-1, 2**40], [0.5, 2]]
    assert not nc.predict(graph, {7: "a"}, "vote").info["exact"]


def test_a_newer_version_is_refused(saved):
    with pytest.raises(nc.InputError, match=r"format version 3.*Upgrade"):
        nc.read_graph(saved(by_the_docs(version=3)))


def test_a_cut_or_a_changed_byte_is_refused(saved):
    data = by_the_docs()
    for at in (*range(1, 20), *range(20, len(data), 31), len(data) - 1):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            with pytest.raises(nc.InputError, match=r"damaged or cut short|format version"):
                nc.read_graph(saved(damaged, "graph.ncg"))


@pytest.mark.parametrize(
    "changes",
    [
        {"indices": [1, 0, 3, 1]},
        {"indices": [1, -1, 2, 1]},
        {"indices": [1, 2, 0, 1], "weights": [0.5, 2, 0.5, 2]},
        {"indices": [2, 0, 2, 1]},
        {"indptr": [0, 5, 3, 4]},
        {"indptr": [0, 1, 3, 10**9]},
        {"indptr": [-4, 1, 3, 4]},
        {"indptr": [0, 1, 3, 4, 4]},
        {"indptr": None},
        {"weights": [0.5, 0.5, 2]},
        {"weights": [0.5, 0.5, 2, 3]},
        {"weights": [0.5, 0.5, -2, -2]},
        {"weights": [0.5, 0.5, np.nan, np.nan]},
        {"weights": [0.5, 0.5, None, None]},
        {"ids": [7, 7, 8]},
        {"ids": ["a", None, "b"]},
        {"info": [1]},
    ],
    ids=str,
)
def test_wrong_arrays_are_refused_though_the_checksum_holds(saved, changes):
    with pytest.raises(nc.InputError, match="damaged"):
        nc.read_graph(saved(by_the_docs(**changes)))


def test_other_ids_are_refused_and_leave_no_file(tmp_path):
    with pytest.raises(nc.InputError, match="integers or all text"):
        write_graph(nc.Graph.from_edges([(0, 0)], [(0, 1)]), tmp_path / "graph.ncg")
    assert not list(tmp_path.iterdir())


class TestCommand:
    @pytest.fixture(autouse=True)
    def files(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        Path("edges.csv").write_text("007,7,2\n7,Zoë,0.5\nZoë,x,3\nalone,alone,1\n", encoding="utf-8")
        Path("points.csv").write_text("id,a,b\np,1.5,0.1\nq,9.5,1\nr,0.2,3\n")
        Path("labels.csv").write_text("node,label\n007,a\nx,b\n")
        assert run("graph", "edges.csv", "-o", "graph.ncg").exit_code == 0

    @pytest.mark.parametrize("options", [(), ("--min-weight", 2.5)])
    def test_it_stands_in_for_the_edges(self, options):
        first, second = (run("predict", g, "labels.csv", "-m", "vote", *options) for g in ("edges.csv", "graph.ncg"))
        assert first.stdout == second.stdout != ""

    def test_it_converts_back(self):
        assert run("graph", "graph.ncg", "-o", "back.csv").exit_code == 0
        assert_same(nc.read_graph("back.csv"), nc.read_graph("edges.csv"))

    @pytest.mark.parametrize(
        ("words", "message"),
        [
            ("predict graph.ncg labels.csv --distances", "save it again"),
            ("predict graph.ncg labels.csv --features", "is a graph already"),
            ("predict edges.csv graph.ncg", "is a saved graph, but a table is needed"),
            ("predict edges.csv labels.csv -o out.ncg", "Cannot write the format 'ncg'"),
            ("graph points.csv -o out.ncg", "looks like points"),
            ("graph edges.csv -o out.ncg -k 3 --distances", "does not go with --features"),
        ],
    )
    def test_refusals(self, words, message):
        outcome = run(*words.split())
        assert (outcome.exit_code, message in outcome.stderr, Path("out.ncg").exists()) == (2, True, False)
