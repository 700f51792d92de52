"""Formats beyond tables and XML, files that resemble another format, and the corners of each."""

import bz2
import io
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse
from pyarrow import dataset, parquet

import nodecast as nc
from tests.edges import weights

SAMPLES = Path(__file__).parent / "samples"


def pairs(graph):
    """The edges as sorted text, such as `a-b b-c:2`."""
    edges = {"-".join(sorted(map(str, ends))): weight for ends, weight in weights(graph).items()}
    return " ".join(ends + f":{weight:g}" * bool(weight != 1) for ends, weight in sorted(edges.items()))


def members(sets):
    found = {}
    for label, node in zip(*sets.pairs, strict=True):
        found.setdefault(str(sets.labels[label]), []).append(str(sets.nodes[node]))
    return {label: " ".join(sorted(nodes)) for label, nodes in found.items()}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cytoscape.sif", "gA-gB gB-gC gC-gD gD-gE gE-gF"),
        ("ring.adjlist", "1-2 1-6 2-3 3-4 4-5 5-6"),
        ("ragged.adjlist", "1-2 2-3 3-4"),
        ("node_link.json", "0-1 1-2 2-3"),
        ("neo4j_export.csv", "0-1 1-2 2-3"),
        ("networkx.gml", "0-1 0-3 1-2"),
        ("comment.gml", "1-2:2"),
        ("negative.net", "1-2 1-3"),
        ("dynamic.gexf", "a-b:5"),
    ],
)
def test_sample_graphs(name, expected):
    assert pairs(nc.read_graph(SAMPLES / name)) == expected


NEO4J_LINES = """{"type":"node","id":"0","labels":["P"],"properties":{"team":"red"}}
{"type":"node","id":"1","labels":["P"]}
{"id":"0","type":"relationship","label":"KNOWS","properties":{"weight":2},"start":{"id":"0"},"end":{"id":"1"}}"""


@pytest.mark.parametrize(
    ("name", "text", "expected", "nodes"),
    [
        ("g.sif", "1 pp 2\n2 pp 3 4\n9\n", "1-2 2-3 2-4", 5),
        ("g.SIF", "heat shock\tbinds to\tb\t\r\nlone node\r\n", "b-heat shock", 3),
        ("g.adjlist", "# made by hand\na b c\nb\n\nd\n", "a-b a-c", 4),
        ("g.adjlist", "1: 2, 3\n2: 3\n4:\n", "1-2 1-3 2-3", 4),
        ("g.adjlist", "a;b;c\nb;c;\n", "a-b a-c b-c", 3),
        ("out.x", "% sym posweighted\n% 2 3 3\n1 2\t3 1082040961\n2 3 1 1082040969\n", "1-2:3 2-3", 3),
        (
            "d3.json",
            '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0, "value": 2}]}',
            "a-b:2",
            2,
        ),
        ("g.txt", '{"nodes": [{"id": "007"}, {"id": 7}], "links": [{"source": "007", "target": 7}]}', "007-7", 2),
        (
            "g.jsonl",
            '{"source": "a", "target": "b", "weight": 2}\n{"source": "b", "target": "c", "weight": 1}',
            "a-b:2 b-c",
            3,
        ),
        ("g.json", NEO4J_LINES, "0-1:2", 2),
        ("g.csv", ":START_ID(P),role,:END_ID(P),:TYPE,weight:float\n1,Neo,2,KNOWS,3\n", "1-2:3", 2),
        ("g.csv", "[[Paris]],[[Lyon]]\n[[Lyon]],[[Nice]]\n", "[[Lyon]]-[[Nice]] [[Lyon]]-[[Paris]]", 3),
        ("g.txt", "[[Paris]] [[Lyon]]\n", "[[Lyon]]-[[Paris]]", 2),
        ("g.txt", "source,target\na,call graph [static analysis]\n", "a-call graph [static analysis]", 2),
        ("g.csv", "<html>,a\n*vertices 2,a\n", "*vertices 2-a <html>-a", 3),
        ("g.csv", "source,target\n-,-\na,b\nb,c\n", "a-b b-c", 3),
        ("g.csv", "source,target,weight\n[id],[id],kg\na,b,2\n", "a-b:2", 2),
        ("g.csv", "source,target,weight\n1,2,2\n2,3,4\nTotal,5,6\n", "1-2:2 2-3:4", 3),
        ("g.csv", "source,target,weight\n1,2,2\n2,3,4\ntotal,1,1\n", "1-2:2 1-total 2-3:4", 4),
    ],
)
def test_other_files_of_each_kind(saved, name, text, expected, nodes):
    graph = nc.read_graph(saved(text, name))
    assert (pairs(graph), graph.n_nodes) == (expected, nodes)


def _as_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


WRITERS = {
    "g.adjlist": nx.write_adjlist,
    "g.json": _as_json(lambda graph: nx.node_link_data(graph, edges="links")),
    "g.cyjs": _as_json(nx.cytoscape_data),
    "g.gml": nx.write_gml,
    "g.gexf": nx.write_gexf,
    "g.graphml": nx.write_graphml,
    "g.net": nx.write_pajek,
}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("name", WRITERS)
def test_networkx_graphs_whose_numbered_nodes_are_out_of_order(tmp_path, name, kind):
    written = kind([(3, 0), (0, 1), (1, 2), (1, 4)])
    written.add_node(5)
    WRITERS[name](written, tmp_path / name)
    graph = nc.read_graph(tmp_path / name)
    assert (pairs(graph), graph.n_nodes) == ("0-1 0-3 1-2 1-4", 6)
    if name != "g.adjlist":
        assert graph.directed == written.is_directed()


def test_numbers_as_both_id_and_title_are_asked_about(saved):
    nodes = "".join(f'<node id="{id}" label="{label}"/>' for id, label in ("01", "12", "23"))
    path = saved(f'<gexf><graph><nodes>{nodes}</nodes><edge source="0" target="1"/></graph></gexf>', "g.gexf")
    with pytest.raises(nc.InputError, match=r"--id label .* --id id"):
        nc.read_graph(path)
    assert [pairs(nc.read_graph(path, id=id)) for id in ("label", "id")] == ["1-2", "0-1"]


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("nan.graphml", "cls", {"0": "1.0", "11": "2.0"}),
        ("titles.gexf", "label", {"a": "X", "c": "Y"}),
        ("yed2.graphml", "label", {"n0": "kinase"}),
        ("port.graphml", "class", {"a": "X", "b": "Y"}),
        ("neo4j_export.csv", "team", {"0": "red", "3": "blue"}),
        ("comment_in_quotes.csv", None, {"a": "one\n# two\nthree", "b": "one\n% four\nthree"}),
        ("hashtag_in_quotes.csv", None, {"a": "x", "b": "y", "c": "x"}),
        ("papers.content", None, {"11": "Theory", "12": "Theory", "15": "Robotics", "16": "Robotics"}),
        ("papers.content", "-1", {"11": "Theory", "12": "Theory", "15": "Robotics", "16": "Robotics"}),
    ],
)
def test_sample_labels(name, label, expected):
    assert dict(nc.read_labels(SAMPLES / name, label=label)) == expected


@pytest.mark.parametrize("label", ["dict {}", "x {'weight': 2}", "call graph [static analysis]", 'a\n\n# "b" ,c'])
@pytest.mark.parametrize("header", ["", "node,label\n"])
def test_a_label_is_as_written(header, label):
    cell = '"' + label.replace('"', '""') + '"' if "\n" in label else label
    assert dict(nc.read_labels(io.StringIO(f"{header}a,{cell}\nb,y\n"))) == {"a": label, "b": "y"}


def test_the_titles_that_yed_draws():
    assert pairs(nc.read_graph(SAMPLES / "yed.graphml", id="label")) == "Alice-Bob"


def test_lines_of_sets(saved):
    assert members(nc.read_sets(SAMPLES / "sets.gmt")) == {"SET_ONE": "u v", "SET_TWO": "x y z"}
    assert members(nc.read_sets(saved("heat shock\t\ta\tb\t\nempty\tna\n", "s.gmt"))) == {"heat shock": "a b"}
    assert members(nc.read_sets(SAMPLES / "groups.txt")) == {"1": "u v", "2": "u z", "3": "y z"}


def test_ragged_lines_are_asked_about(saved):
    path = saved("a b c\nb d\n", "lines.txt")
    with pytest.raises(nc.InputError, match=r"line 2.*--graph-format adjlist"):
        nc.read_graph(path)
    assert pairs(nc.read_graph(path, format="adjlist")) == "a-b a-c b-d"
    with pytest.raises(nc.InputError, match=r"line 2.*--labels-format groups.* sets if"):
        nc.read_sets(path)
    assert members(nc.read_sets(path, format="groups")) == {"b": "a", "c": "a", "d": "b"}
    assert members(nc.read_sets(path, format="sets")) == {"1": "a b c", "2": "b d"}


def test_an_option_outranks_the_suffix_and_the_content(saved):
    assert pairs(nc.read_graph(saved("1 2 6\n", "g.adjlist"), format="table")) == "1-2:6"
    assert pairs(nc.read_graph(saved("graph [,b\n", "g.txt"), delimiter=",")) == "b-graph ["


EDGES = np.array([[0, 1], [1, 2], [2, 3], [3, 4]])
PATH = scipy.sparse.csc_array(nx.to_numpy_array(nx.path_graph(5)))


@pytest.mark.parametrize("array", [EDGES, EDGES.T, EDGES.astype(">i4"), np.c_[EDGES, np.ones(4)], PATH.toarray()])
def test_numpy_arrays(tmp_path, array):
    np.save(tmp_path / "g.npy", array)
    np.savez(tmp_path / "g.npz", edges=array, y=[0, 0, 1, 1, 1], x=np.eye(5))
    assert pairs(nc.read_graph(tmp_path / "g.npy")) == pairs(nc.read_graph(tmp_path / "g.npz")) == "0-1 1-2 2-3 3-4"
    assert dict(nc.read_labels(tmp_path / "g.npz")) == {0: 0, 1: 0, 2: 1, 3: 1, 4: 1}


def test_matlab_files(tmp_path):
    groups = scipy.sparse.csc_array([[1.0, 0], [1, 1], [0, 0], [0, 0], [0, 1]])
    for variables in ({"network": PATH, "group": groups}, {"Problem": {"A": PATH, "name": "x"}}, {"E": EDGES + 1.0}):
        scipy.io.savemat(path := tmp_path / f"{min(variables)}.mat", variables, do_compression=True)
        assert pairs(nc.read_graph(path)) == "1-2 2-3 3-4 4-5"
    assert members(nc.read_sets(tmp_path / "group.mat")) == {"1": "1 2", "2": "2 5"}
    scipy.io.savemat(path, {"calls": PATH, "mails": 2 * PATH, "gnd": [[1], [1], [np.nan], [2], [2]]})
    with pytest.raises(nc.InputError, match=r"'calls'.*'mails'.*--sheet"):
        nc.read_graph(path)
    assert pairs(nc.read_graph(path, sheet="mails")) == "1-2:2 2-3:2 3-4:2 4-5:2"
    assert dict(nc.read_labels(path)) == {1: 1, 2: 1, 4: 2, 5: 2}


def test_a_parquet_folder_has_what_pyarrow_reads(tmp_path):
    names = "part-0.parquet", "b.pq", "part.10", "_tmp.parquet", "._part-0.parquet", "_temporary/0.parquet"
    (tmp_path / "_temporary").mkdir()
    for node, name in enumerate(names):
        parquet.write_table(pa.table({"src": [node], "dst": [node + 1], "weight": [2]}), tmp_path / name)
    (tmp_path / "_SUCCESS").touch()
    assert (
        pairs(nc.read_graph(tmp_path))
        == pairs(nc.read_graph(dataset.dataset(tmp_path).to_table()))
        == "0-1:2 1-2:2 2-3:2"
    )


def test_hive_partitions_are_columns_of_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = pd.DataFrame({"node": ["a", "b", "c", "d"], "label": ["007", "7", "x y/z", None]})
    labels.to_parquet("day=1/labels", partition_cols=["label"])
    assert dict(nc.read_labels("day=1/labels/")) == {"a": "007", "b": "7", "c": "x y/z"}


def test_binary_ids_in_parquet(tmp_path):
    parquet.write_table(pa.table({"src": [b"a"], "dst": [b"Zo\xc3\xab"]}), tmp_path / "text.parquet")
    parquet.write_table(pa.table({"src": [b"\xff", b"a"], "dst": [b"a", b"b"]}), tmp_path / "hash.parquet")
    assert pairs(nc.read_graph(tmp_path / "text.parquet")) == "Zoë-a"
    assert pairs(nc.read_graph(tmp_path / "hash.parquet")) == "61-62 61-ff"


@pytest.mark.parametrize("level", [1, 5])
def test_bzip2_of_any_level(saved, level):
    assert pairs(nc.read_graph(saved(bz2.compress(b"a,b\n", level)))) == "a-b"


@pytest.mark.parametrize("name", ["e.csv", "e.csv.gz", "e.parquet", "e.npz", "e.mat"])
@pytest.mark.parametrize("read", [nc.read_graph, nc.read_labels, nc.read_sets, nc.read_features])
def test_git_lfs_pointers(saved, read, name):
    with pytest.raises(nc.InputError, match="git lfs pull"):
        read(saved(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n", name))


def test_a_byte_order_mark_declares_its_own_encoding(saved):
    assert pairs(nc.read_graph(saved("\ufeffZoë,b\n"), encoding="cp1252")) == "Zoë-b"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.sif", "a pp b\nb c\n", "line 2: A line of SIF"),
        ("g.adjlist", "a 1\nb {}\n", "line 2.*no attributes"),
        ("g.json", '{"nodes": []}', "neither a graph"),
        ("g.json", '{"nodes": [],\n"edges": [', "line 2.*cut short"),
        ("g.json", '{"nodes": [{"id": "a"}], "edges": [{"source": "a", "target": "b"}]}', "edge 1.*'b'"),
        pytest.param("g.json", "[" * 100_000, "too deep", id="deep"),
        ("g.mat", "MATLAB 5.0 MAT-file", "cannot be read as a MATLAB file"),
        ("g.mat", "MATLAB 7.3 MAT-file".ljust(124) + "\0\2IM", "-v7"),
        ("g.npy", b"\x93NUMPY\1", "damaged"),
        ("g.dot", "graph { a -- b }", "Graphviz"),
    ],
)
def test_refusals(saved, name, content, message):
    with pytest.raises(nc.InputError, match=f"{name}.*{message}"):
        nc.read_graph(saved(content, name))


@pytest.mark.parametrize(
    "text", ["My network\nann bob\nbob cy\n", "Karate Club\nAnn Bob\nBob Cy\n", "Close friends\n\na b\nb c\n"]
)
def test_two_words_unlike_the_ids_are_asked_about(saved, text):
    with pytest.raises(nc.InputError, match=r"--header if it is a title.*--no-header"):
        nc.read_graph(saved(text))
    assert [nc.read_graph(saved(text), header=header).n_edges for header in (True, False)] == [2, 3]


def test_two_words_above_numbers_are_no_edge(saved):
    assert pairs(nc.read_graph(saved("Close friends\n1 2\n2 3\n"))) == "1-2 2-3"


def test_an_id_with_composed_and_decomposed_accents_is_one_node(saved):
    assert pairs(nc.read_graph(saved("Zoe\u0308,a\nb,Zo\xeb\n"))) == "Zoe\u0308-a Zoe\u0308-b"


@pytest.mark.parametrize(
    ("name", "text", "directed", "types"),
    [
        ("g.sif", "1 pp 2\n2 pd 3\n", False, ["pd", "pp"]),
        ("g.net", '*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "pays"\n2 3\n', True, ["likes", "pays"]),
        ("g.net", "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n", False, []),
        ("out.g", "% asym unweighted\n1 2\n2 3\n", True, []),
        ("g.csv", ":START_ID,:END_ID,:TYPE\n1,2,KNOWS\n2,3,PAYS\n", True, ["KNOWS", "PAYS"]),
        (
            "g.csv",
            "_id,_labels,_start,_end,_type\n1,:P,,,\n2,:P,,,\n,,1,2,KNOWS\n,,2,1,PAYS\n",
            True,
            ["KNOWS", "PAYS"],
        ),
    ],
)
def test_declared_directions_and_types(saved, name, text, directed, types):
    graph = nc.read_graph(saved(text, name))
    assert (graph.directed, list(graph.types)) == (directed, types)


def test_konect_s_two_kinds_of_node():
    assert pairs(nc.read_graph(SAMPLES / "out.shop")) == "1-target:2 1-target:3 2-target:1 2-target:4"
