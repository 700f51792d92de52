import gzip
import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import nodecast as nc
from nodecast import read_sets
from nodecast.tables.sets import Sets


def line_of(*ids):
    return nc.Graph.from_edges(ids[:-1], ids[1:])


def read(text, graph, **options):
    sets = read_sets(io.BytesIO(text if isinstance(text, bytes) else text.encode()), graph=graph, **options)
    names = [None] if sets.labels is None else sets.labels.values
    found = {name: graph.nodes[nodes].tolist() for name, nodes in zip(names, sets.locate(graph)[0], strict=True)}
    return found, "\n".join(sets.notes)


def annotation(id, symbol, term, synonyms="", qualifier="enables", evidence="IDA"):
    cells = "DB", id, symbol, qualifier, f"GO:{term:07}", "PMID:1", evidence, "", "F", 'a 5" name', synonyms, "protein"
    return "\t".join([*cells, "taxon:1", "20240101", "DB", "", ""]) + "\n"


ANNOTATIONS = (
    annotation("P1", "AAA", 1, "Y1|first")
    + annotation("P1", "AAA", 1, "Y1|first", evidence="IEA")
    + annotation("P2", "BBB", 1, "Y2", qualifier="NOT|enables")
    + "! a comment, after the start\n\n"
    + annotation("P2", "BBB", 2, "Y2", qualifier="")
    + annotation("P3", "CCC", 3, "Y3", evidence="ND")
)
GAF = "!gaf-version: 2.2\n!\n" + ANNOTATIONS


@pytest.mark.parametrize(
    "text",
    ["a\nc\n", "account\r\na\r\n\r\nc\r\na\r\n", "\ufeffa\nc", "# flagged\na\nc\n", "a,\nc,\n", ",id\n0,a\n1,c\n"],
)
def test_a_plain_list(text):
    assert read(text, line_of("a", "b", "c"))[0] == {None: ["a", "c"]}


def test_a_row_per_node_and_label():
    graph = line_of("4932.a", "4932.b", "4932.c")
    expected = {"x": ["4932.a"], "y": ["4932.a", "4932.c"]}
    assert read("node,label\na,x\na,y\nc,y\nc,y\n", graph)[0] == expected
    assert read("a\tx\na\ty\nc\ty\nc\ty\n", graph)[0] == expected


def test_a_column_of_remarks_is_not_taken_for_labels():
    text, graph = "account,reported\na,Monday\nc,Friday\n", line_of("a", "b", "c")
    with pytest.raises(nc.InputError, match="--label none"):
        read(text, graph)
    assert read(text, graph, label="None")[0] == {None: ["a", "c"]}
    assert read(text, graph, label="reported")[0] == {"Friday": ["c"], "Monday": ["a"]}


@pytest.mark.parametrize("ids", [("P1", "P2", "P3"), ("AAA", "BBB", "CCC"), ("4932.Y1", "4932.Y2", "4932.Y3")])
@pytest.mark.parametrize("text", [GAF, ANNOTATIONS, GAF.replace("\n", "\r\n"), gzip.compress(GAF.encode(), mtime=0)])
def test_annotations_use_the_names_that_the_graph_does(text, ids):
    found, notes = read(text, line_of(*ids))
    assert found == {"GO:0000001": [ids[0]], "GO:0000002": [ids[1]]}
    assert "NOT rows left out: 1" in notes
    assert "match 2 of 2" in notes


def test_ambiguous_synonyms_are_left_out():
    rows = [("P4", "DDD", "Y3|Y4"), ("P5", "EEE", "Y5"), ("P6", "FFF", "Y5"), ("P7", "GGG", "Y6"), ("P8", "Y6", "")]
    text = GAF + "".join(annotation(id, symbol, 2, synonyms) for id, symbol, synonyms in rows)
    found, notes = read(text, line_of("Y1", "Y2", "Y3", "Y4", "Y5", "Y6"))
    assert found == {"GO:0000001": ["Y1"], "GO:0000002": ["Y2", "Y6"]}
    assert "ambiguous: 4" in notes


def test_annotations_through_aliases_or_a_chosen_name():
    aliases = io.StringIO("#string_protein_id\talias\n9606.E1\tP1\n9606.E2\tP2\n")
    found, _ = read(GAF, line_of("9606.E1", "9606.E2"), aliases=aliases)
    assert found == {"GO:0000001": ["9606.E1"], "GO:0000002": ["9606.E2"]}
    assert read(GAF, line_of("P1", "P2", "AAA"), node="symbol")[0] == {"GO:0000001": ["AAA"], "GO:0000002": []}


def test_a_broken_annotation_names_its_line():
    with pytest.raises(nc.InputError, match="line 10: A GO annotation"):
        read(GAF + "DB\tP9\tZZ", line_of("P1", "P2"))


HOT = np.array([[1, 0], [1, 1], [0, 0], [0, 1]])


def located(given, graph):
    return [graph.nodes[nodes].tolist() for nodes in Sets.of(given).locate(graph)[0]]


def test_multi_hot_rows_are_a_set_for_each_column():
    graph, frame = line_of(*"dcba"), pd.DataFrame(HOT, list("abcd"), ["x", "y"])
    for given in (frame, frame.astype(bool), frame.astype(float).rename_axis("gene").reset_index()):
        assert located(given, graph) == [["b", "a"], ["d", "b"]]
    assert read(frame.to_csv(), graph)[0] == {"x": ["b", "a"], "y": ["d", "b"]}
    for given in (HOT, scipy.sparse.csr_array(HOT), pd.DataFrame(HOT)):
        assert located(given, line_of(3, 2, 1, 0)) == [[1, 0], [3, 1]]
        with pytest.raises(nc.InputError, match="row i is for the node named i"):
            located(given, line_of(1, 2, 3, 4))


def test_a_mask_or_a_filtered_column_is_one_set():
    frame = pd.DataFrame({"account": list("abcd"), "bad": [False, True, False, True]})
    assert located(frame["bad"].to_numpy(), line_of(3, 2, 1, 0)) == [[3, 1]]
    for given in (frame.set_index("account")["bad"], frame.loc[[3, 1], ["account"]], frame):
        assert located(given, line_of(*"abcd")) == [["b", "d"]]
