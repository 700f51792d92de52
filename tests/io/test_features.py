import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import mmwrite
from scipy.sparse import csr_array, save_npz
from typer.testing import CliRunner

import nodecast as nc
from nodecast.cli.app import build
from nodecast.io.features import read_features

VALUES = np.array([[0.5, 1.25], [1.5, 0.25], [30.5, 2.5], [40.5, -2.5]])
IDS = ["007", "7", "NA", "Zoë"]
ROWS = "007,0.5,1.25\n7,1.5,0.25\nNA,30.5,2.5\nZoë,40.5,-2.5\n"
FRAME = pd.DataFrame(VALUES, IDS)


def read(content, **options):
    return read_features(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def saved(save, *arguments, **keywords):
    stream = io.BytesIO()
    save(stream, *arguments, **keywords)
    return stream.getvalue()


def run(*arguments):
    return CliRunner().invoke(build(), list(map(str, arguments)))


@pytest.mark.parametrize(
    "content",
    [
        "id,x,y\n" + ROWS,
        "Gene,0,1\n" + ROWS,
        "Embeddings of May\n\nname;a;b\n" + ROWS.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "4 2\n" + ROWS.replace(",", " "),
        FRAME.to_csv(),
        gzip.compress(FRAME.to_csv(sep="\t").encode(), mtime=0),
        FRAME.reset_index(names="cell_id").assign(label=[0, 0, 1, 1], note="text").to_csv(),
        FRAME.rename(columns=str).to_parquet(),
        pd.DataFrame({"embedding": list(VALUES), "id": IDS}).to_parquet(),
        saved(FRAME.to_excel),
        saved(np.savez, X=VALUES, ids=IDS, other=np.eye(2)),
    ],
    ids=lambda content: ascii(content[:10]),  # then comes a ZIP file's time, on which parallel workers may differ
)
def test_points_with_ids(content):
    features = read(content)
    assert (list(features.graph().nodes), features.values.tolist()) == (IDS, VALUES.tolist())


@pytest.mark.parametrize(
    "content",
    [
        saved(np.savetxt, VALUES),
        saved(np.savetxt, VALUES, delimiter=",", header="a,b"),
        FRAME.to_csv(index=False),
        FRAME.to_csv(index=False, header=["protein", "key"]),
        saved(np.save, np.asfortranarray(VALUES)),
        saved(np.savez_compressed, VALUES, np.arange(4)),
        saved(save_npz, csr_array(VALUES)),
    ],
    ids=lambda content: ascii(content[:12]),
)
def test_points_without_ids(content):
    graph = read(content).graph(2)
    assert list(graph.nodes) == [0, 1, 2, 3]
    assert graph.edges()[2] == pytest.approx(nc.Graph.from_features(VALUES, 2).edges()[2])


def test_matrix_market_numbers_rows_from_one():
    assert list(read(saved(mmwrite, csr_array(VALUES))).graph().nodes) == ["1", "2", "3", "4"]


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(2, 6), st.sampled_from(",;\t "), st.booleans())
def test_frames_come_back_as_saved(seed, n, dimensions, separator, header):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(n + 1, dimensions))).rename(index="p{}".format)
    features = read(frame.to_csv(sep=separator, header=header, index_label="point"))
    assert (features.nodes.to_pylist(), features.values.tolist()) == (list(frame.index), frame.to_numpy().tolist())


def test_columns_can_be_chosen():
    text = "5,0.5,True\n9,1.5,false\n2,2.5,TRUE\n"
    assert read(text, id=1).values.tolist() == [[0.5, 1], [1.5, 0], [2.5, 1]]
    assert read(text, id="none", skip=[3]).values.tolist() == [[5, 0.5], [9, 1.5], [2, 2.5]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,a,b\np,1,2\nq,,3\n", "line 3: The value in 'a' is empty"),
        ("id,a,b\np,NA,2\nq,NA,3\nr,1,3\n", "line 2: The value in 'a' is empty, NaN"),
        ("id,a\np,1\nq,2\np,3\n", "line 4: The id 'p' in 'id' is also on line 2"),
        ("5,0.5\n9,1.5\n2,2.5\n", "--id 1 if they are ids"),
        ("source,target,weight\n1,2,0.5\n", "list of edges"),
        ("node,label\na,x\nb,y\n", "no column of numbers"),
        ("graph [ node [ id 1 ] ]", "a graph already"),
        (pd.DataFrame({"vector": [[1, 2], [3]]}).to_parquet(), "row 2: 'vector' holds 1 numbers"),
        (saved(np.save, np.array([[None]])), "Python objects"),
        (saved(np.save, VALUES)[:-8], "cut short"),
        (saved(np.save, VALUES[0]), r"shape \(2,\)"),
        (saved(np.savez, a=VALUES, b=VALUES), "Save one array"),
        (saved(np.save, VALUES * np.nan), "the stream: Row 0"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_refusals(content, message):
    with pytest.raises(nc.InputError, match=message):
        read(content).graph()


class TestCommands:
    @pytest.fixture(autouse=True)
    def files(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "points.csv").write_text("id,a,b,kind\np,1,0.1,5\nq,9,1,\nr,0.2,3,\ns,0,1,8\nzero,0,0,\n")
        (tmp_path / "labels.csv").write_text("node,label\np,5\ns,8\n")

    def test_one_step_or_two(self):
        options = "-k", 1, "--metric", "cosine"
        assert run("graph", "points.csv", "-o", "edges.csv", "--skip", "kind", *options).exit_code == 0
        for arguments in (
            ("edges.csv", "labels.csv"),
            ("--features", "points.csv", "labels.csv", "--skip", "kind", *options),
            ("points.csv", "--features", "--label", "kind", *options),
        ):
            rows = [line.split(",")[:2] for line in run("predict", *arguments).stdout.splitlines()[1:]]
            assert dict(rows) == {"p": "5", "q": "5", "r": "8", "s": "8", "zero": ""}

    @pytest.mark.parametrize("name", ["edges.csv", "edges.parquet", "edges.graphml"])
    def test_the_written_graph_is_the_graph(self, name):
        points = np.random.default_rng(0).normal(size=(30, 3))
        np.save("points.npy", points)
        assert "10 nearest by euclidean distance (exact)" in run("graph", "points.npy", "-o", name).stderr
        written, expected = nc.read_graph(name), nc.Graph.from_features(points).to_scipy().toarray()
        order = written.nodes.astype(int)
        assert written.to_scipy().toarray() == pytest.approx(expected[np.ix_(order, order)])

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            (["labels.csv", "-k", 3], "-k needs --features"),
            (["labels.csv", "--features", "--distances"], "--distances does not go with --features"),
            (["--features"], "its column of labels with --label"),
        ],
    )
    def test_options_that_do_not_fit(self, options, message):
        result = run("predict", "points.csv", *options)
        assert result.exit_code == 2
        assert message in result.stderr
