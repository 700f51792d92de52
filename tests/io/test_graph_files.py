"""Each format, against files that other programs wrote and against their readers."""

import gzip
import io
import tracemalloc

import igraph
import networkx as nx
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import nodecast as nc
from tests.edges import weights

EDGES = {("007", "Zoë & co"): 1e-05, ("7", "Zoë & co"): 2.5, ("007", "7"): 1.0}
LABELS = {"007": "x", "7": "y <z>"}


def example():
    graph = nx.Graph((*ends, {"weight": weight}) for ends, weight in EDGES.items())
    graph.add_node("alone")
    nx.set_node_attributes(graph, LABELS, "club")
    return graph


@pytest.mark.parametrize(
    ("write", "id"), [(nx.write_graphml, None), (nx.write_gexf, None), (nx.write_gml, "label"), (nx.write_pajek, None)]
)
def test_files_that_networkx_wrote(saved, write, id):
    write(example(), written := io.BytesIO())
    path = saved(gzip.compress(written.getvalue()), "no suffix")
    graph = nc.read_graph(path, id=id)
    assert (weights(graph), list(graph.nodes)) == (EDGES, list(example()))
    if write is not nx.write_pajek:
        assert dict(nc.read_labels(path, label="club", id=id)) == LABELS


def _table(path, weight=None, **options):
    rows = pd.read_csv(path, dtype=str, **options)
    rows["weight"] = rows.iloc[:, weight].astype(float) if weight else 1
    return nx.from_pandas_edgelist(rows, *rows.columns[:2], "weight")


def _igraph(path, weight="weight"):
    read = igraph.Graph.Read(str(path))
    graph = nx.empty_graph(read.vcount())
    graph.add_weighted_edges_from((*edge.tuple, edge.attributes().get(weight, 1)) for edge in read.es)
    return graph


SAMPLES = {
    "4932.protein.physical.links.v12.0.txt.gz": lambda path: _table(path, 2, sep=" "),
    "ca-GrQc.txt": lambda path: _table(path, sep="\t", skiprows=4),
    "krogan2006_core.txt": lambda path: _table(path, 2, sep="\t", header=None),
    "political-books-edges.csv": lambda path: _table(path, 2),
    "string_interactions.tsv": lambda path: _table(path, 14, sep="\t"),
    "political-books-network.graphml": nx.read_graphml,
    "karate.mtx": lambda path: _table(path, sep=" ", comment="%", header=0, names=["a", "b"], usecols=[0, 1]),
    "lesmis.gml": lambda path: _igraph(path, "value"),
    **dict.fromkeys(["polblogs.gml", "polbooks.gml", "USAir97.net", "dolphins.net"], _igraph),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # igraph's, about the files' entities
@pytest.mark.parametrize("name", SAMPLES)
def test_published_files_load_as_an_independent_reader_has_them(shared, name):
    graph, expected = nc.read_graph(shared / "samples" / name), SAMPLES[name](shared / "samples" / name)
    expected.remove_edges_from(list(nx.selfloop_edges(expected)))
    assert (graph.n_nodes, graph.n_edges) == (len(expected), expected.size())
    assert graph.edges()[2].sum() == pytest.approx(expected.size("weight"))


def test_graphml_defaults_and_nested_graphs(saved):
    path = saved(
        """<graphml><key id="w" for="edge" attr.name="weight"><default>3</default></key>
        <key id="s" for="edge" attr.name="SUID"/><graph><node id="a"><graph><node id="b"/></graph></node><node id="c"/>
        <edge source="a" target="b"><data key="s">9</data></edge>
        <edge source="b" target="c"><data key="w">2</data></edge></graph></graphml>""",
        "file.xml",
    )
    assert weights(nc.read_graph(path)) == {("a", "b"): 3, ("b", "c"): 2}


def test_gml_with_repeated_edges_and_bare_exponents(saved):
    edge = "edge [ source 1 target 2 value 1e-05 graphics [ value 9 ] ]"
    path = saved(f"graph [ # note\n node [ id 1 ] node [ id 2 ] {edge} {edge} ]", "file.txt")
    assert weights(nc.read_graph(path)) == {("1", "2"): 2e-05}


def test_every_kind_of_pajek_section(saved):
    text = '*Vertices 4\n1 "a b"\n*Arcs\n1 2 2 c Red\n*Edges\n2 3 c Red\n*Edgeslist\n4 1 2\n*Matrix\n0 0 5 0\n'
    expected = {("2", "a b"): 2, ("2", "3"): 1, ("4", "a b"): 1, ("2", "4"): 1, ("3", "a b"): 5}
    assert weights(nc.read_graph(saved(text, "file.net"))) == expected


def test_matrices(tmp_path):
    matrix = scipy.sparse.csr_array([[0, 2.0, 0], [2, 0, 0], [0, 0, 0]])
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix)
    scipy.sparse.save_npz(tmp_path / "m.npz", matrix)
    assert weights(nc.read_graph(tmp_path / "m.mtx")) == {("1", "2"): 2}
    assert weights(nc.read_graph(tmp_path / "m.npz", distances=True)) == {(0, 1): 0.5}
    assert nc.read_graph(tmp_path / "m.npz").n_nodes == 3


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "Edges": [["My network"], [], ["From", "To", "Weight"], [7, "007", 0.125], ["a\tb", 7, 2]],
        "Nodes": [["Id", "Class"], [7, 1], ["007", "x"]],
        "Faulty": [[], ["From", "To", "Weight"], [1, 2, "much"]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert weights(nc.read_graph(path)) == {("007", "7"): 0.125, ("7", "a\tb"): 2}
    assert dict(nc.read_labels(path)) == {"7": "1", "007": "x"}
    with pytest.raises(nc.InputError, match="line 3: 'much'"):
        nc.read_graph(path, sheet="faulty")


def test_parquet_as_a_file_a_stream_and_a_folder(tmp_path):
    frame = pd.DataFrame({"src": [1, 2], "dst": [2, 3], "weight": [0.5, 2]})
    frame[:1].to_parquet(tmp_path / "0.parquet")
    frame[1:].to_parquet(tmp_path / "1.parquet")
    assert weights(nc.read_graph(tmp_path / "0.parquet")) == {(1, 2): 0.5}
    for location in (tmp_path, io.BytesIO(frame.to_parquet())):
        assert weights(nc.read_graph(location)) == {(1, 2): 0.5, (2, 3): 2}


MARKET = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("graph [ node [ id 1 ]\n edge [ source 1 target 2 ] ]", "line 2: The edge names '2'"),
        ("graph [ node [ id 1 ]\n node [ id 1 ] ]", "line 2: Two nodes"),
        ("graph [ node [ id 1 ]", "cut short"),
        ("<graphml><graph>\n<node id='a'>", "line 2.*cut short"),
        ("<graphml><graph/><graph/></graphml>", "second graph"),
        ("<html></html>", "neither GraphML nor GEXF"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: The edge names '3'"),
        ('*Vertices 2\n1 "a"\n2 "a"\n', "line 3: Two nodes.*--id"),
        (MARKET + "2 2 1\n1 3 1\n", "not valid Matrix Market"),
        (MARKET + "2 3 1\n1 2 1\n", "square"),
        (MARKET + "2 2 1\n1 2 -1\n", "'1' - '2' has the weight -1"),
        ("PAR1 broken PAR1", "Parquet"),
        # The limits
        ("graph [ " + "a [ " * 200, "nesting"),
        ("<gexf>" + "<a>" * 200, "nesting"),
        ('<!DOCTYPE g [<!ENTITY a "aa">]><graphml/>', "entities"),
        ("*Vertices 2000000000\n", "declares 2,000,000,000 nodes"),
        (MARKET + "2000000000 2000000000 0\n", "declares 2,000,000,000 nodes"),
        (MARKET + "2 2 2000000000\n", "declares 2,000,000,000 entries"),
        pytest.param("a,b\n" + "x" * 5_000_000, "line 2.*longer than the limit", id="long line"),
    ],
)
def test_refusals(saved, content, message):
    with pytest.raises(nc.InputError, match=f"file.txt.*{message}"):
        nc.read_graph(saved(content, "file.txt"))


def test_a_file_that_unpacks_to_gigabytes_is_refused_early(saved):
    path = saved(gzip.compress(b"a,b\n" * (1 << 20)) * 2000)
    tracemalloc.start()
    try:
        with pytest.raises(nc.InputError, match="unpacks to more than 256 MiB"):
            nc.read_graph(path)
        assert tracemalloc.get_traced_memory()[1] < 400 << 20
    finally:
        tracemalloc.stop()
