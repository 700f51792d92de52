import io

import pandas as pd
import pytest

import nodecast as nc
from nodecast.io.labels import read_ids

GRAPH = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])


def read(text, **options):
    return nc.read_labels(io.StringIO(text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "a,x\nd,y\n",
        '{"a": "x", "b": null, "d": "y"}',
        "node,label\na,x\nb,\nd,y\na,x\n",
        "Class;ID\nx;a\ny;d\n",
        "protein,go_term\na,x\nd,y\n",
        "My labels,\n,\nprotein,go_term\na,x\nd,y\n",
        ",label\na,x\nd,y\n",
        ",node,label\n0,a,x\n1,d,y\n",
        "node,label,confidence,status\na,x,1,given\nd,y,1,given\n",
        "name,note,cell_type\na,hi,x\nd,hi,y\n",
    ],
)
@pytest.mark.parametrize("graph", [None, GRAPH])
def test_the_columns_and_the_header_are_found(text, graph):
    assert dict(read(text, graph=graph)) == {"a": "x", "d": "y"}


def test_the_graph_tells_an_unusual_header_from_data():
    labels = read("locus,pathway\na,x\nd,y\n", graph=GRAPH)
    assert dict(labels) == {"a": "x", "d": "y"}
    assert any("line 1 is a header" in note for note in labels.info["notes"])
    assert "stranger" in read("stranger,x\na,x\nd,y\n", graph=GRAPH)
    assert "stranger" in read("stranger,z\na,x\nd,y\n", graph=GRAPH, header=False)


def test_labels_are_exact_text():
    assert list(read("a,NA\nb,-1\nc,007\nd,7\n", unlabelled=[]).values()) == ["NA", "-1", "007", "7"]


def test_titles_are_not_taken_for_classes(shared):
    labels = nc.read_labels(shared / "samples/political-books-nodes.csv")
    assert set(labels.values()) == {"conservative", "liberal", "neutral"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,label\na,x\nb,\n\nb,y\na,y\n", "line 2 and line 6.*two labels.*rank"),
        ("a\nb\n", "one column.*rank"),
        ("source,target\na,b\n", "wrong way round"),
        ("id,age,town\na,1,x\nb,1,x\n", "'age' or 'town'.*--label"),
        ("Id,Label\n" + "".join(f"{row},Title {row}\n" for row in range(30)), "nearly every cell differs"),
        ("node,label\n,x\n", "line 2: The id in 'node' is empty"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(nc.InputError, match=message):
        read(text)


def test_files_without_headers_the_wrong_way_round():
    graph = nc.read_graph(io.StringIO("a,x\ne,y\n"))
    with pytest.raises(nc.InputError, match="wrong way round"):
        read("a,b\nb,c\nc,d\nd,e\n", graph=graph)


@pytest.mark.parametrize(
    ("own", "given", "cause"),
    [("yal1", "YAL1", "letter case"), ("sp|Q45", "Q45", "prefix"), ("7", "7.0", "suffix"), ("007", "7", "zeros")],
)
def test_a_mismatch_names_its_cause(own, given, cause):
    with pytest.raises(nc.InputError, match=f"{cause}.*--aliases"):
        nc.predict(nc.Graph.from_edges([own], ["other"]), {given: "x"})


@pytest.mark.parametrize(
    "table", ["a,A1\nb,both\nc,both\nd,D1\nd,D2\n", "alias,from,id\nA1,x,a\nD2,x,d\nboth,x,b\nboth,x,c"]
)
def test_aliases_translate_the_ids_that_name_one_node(table):
    labels = read("A1,x\nD2,y\nboth,x\nc,y\n", graph=GRAPH, aliases=io.StringIO(table))
    assert dict(labels) == {"a": "x", "d": "y", "both": "x", "c": "y"}
    assert any("several nodes: 1, such as 'both'" in note for note in labels.info["notes"])


def test_numbers():
    assert dict(read("id;note;height\na;x;0,5\nb;x;\nd;y;-2\n", numeric=True)) == {"a": 0.5, "d": -2}
    with pytest.raises(nc.InputError, match="line 3: 'tall'"):
        read("node,value\na,1\nb,tall\n", numeric=True)


@pytest.mark.parametrize("text", ["a\nd", "# seeds\ngene\na\n\nd\n", "rank,gene\n1,a\n2,d\n"])
def test_a_plain_list(text):
    assert read_ids(io.StringIO(text), graph=GRAPH).to_pylist() == ["a", "d"]
    assert read_ids(io.StringIO("#metoo\n# note\n#b\n")).to_pylist() == ["#metoo", "#b"]


def test_a_word_that_may_be_a_class_needs_the_graph_or_an_answer():
    text = "node,label\na,x\nb,NA\nc,NA\nd,y\n"
    with pytest.raises(nc.InputError, match="unlabelled="):
        read(text)
    assert dict(read(text, graph=GRAPH)) == dict(read(text, unlabelled=["NA"])) == {"a": "x", "d": "y"}


def test_unknown_is_unlabelled_in_a_frame_and_a_class_in_a_mapping_or_a_series():
    given = {"a": "x", "b": "unknown", "d": "y"}
    frame = pd.DataFrame(given.items(), columns=["node", "label"])
    assert nc.predict(GRAPH, frame, "nearest")["b"] == "x"
    assert nc.predict(GRAPH, given, "nearest")["b"] == "unknown"
    assert "Warning: 'unknown' is taken as a class" in nc.predict(GRAPH, pd.Series(given), "nearest").info["notes"][0]


def test_a_mapping_is_matched_as_a_file_is():
    result = nc.predict(GRAPH, {"A": "x", "d": "y"}, "nearest")
    assert result.labels.tolist() == ["x", "x", "y", "y"]
    assert "letter case: 1" in result.info["notes"][0]
    assert nc.predict(nc.Graph.from_edges(["4932.Q45"], ["4932.Q50"]), {"Q45": "x"}, "nearest")["4932.Q50"] == "x"


def test_thousands_of_different_labels_are_asked_about():
    ring = nc.Graph.from_edges(range(20_000), [*range(1, 20_000), 0])
    labels = {node: f"title {node}" for node in range(0, 20_000, 5)}
    for work in (nc.predict, nc.evaluate, nc.inspect):
        with pytest.raises(nc.InputError, match=r"4,000 different values.*Are they classes\?.*as_classes=True"):
            work(ring, labels)
    with pytest.raises(nc.InputError, match=r"Are they classes\?"):
        read("node,label\n" + "".join(f"{node},{label}\n" for node, label in labels.items()))
    fewer = dict(list(labels.items())[:500])
    assert nc.predict(ring, nc.Labels.of(fewer, as_classes=True), "nearest")[6] == "title 5"
    with pytest.raises(nc.WorkLimitError, match="limit is 10,000 classes"):
        nc.predict(ring, nc.Labels.of({node: node for node in range(20_000)}, as_classes=True))


def test_an_id_may_lack_the_species_prefix_and_differ_by_case_at_once(tmp_path):
    graph = nc.Graph.from_edges(["4932.YAL1", "4932.YAL2"], ["4932.YAL2", "4932.YAL3"])
    (tmp_path / "labels.csv").write_text("node,label\nYAL1,x\nyal3,y\n")
    assert dict(nc.read_labels(tmp_path / "labels.csv", graph=graph)) == {"4932.YAL1": "x", "4932.YAL3": "y"}
