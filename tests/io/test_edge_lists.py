"""Edge lists as people save them."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from tests.edges import weights

ROWS = "a,b,1.5\nb,c,2\nc,d,1000.25\n"
CLEAN = "source,target,weight\n" + ROWS
EXPECTED = {("a", "b"): 1.5, ("b", "c"): 2, ("c", "d"): 1000.25}


def zipped(text):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
        writer.writestr("edges.csv", text)
    return archive.getvalue()


SAVED = {
    "clean": CLEAN,
    "no header": ROWS,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  a    b \t 1.5\n  b\t\tc  2 \n c d   1000.25",
    "spaces round cells": CLEAN.replace(",", " ,\u00a0"),
    "quotes after spaces": '"a", "b" , 1.5\n"b", "c", 2\n"c", "d", "1,000.25"\n',
    "decimal commas": "Source;Target;Weight\na;b;1,5\nb;c;2\nc;d;1.000,25\n",
    "decimal commas after spaces": ROWS.replace(",", " ").replace(".", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "comments": "# one, two, three\n% it's 5\" long\n#note\n" + CLEAN.replace("b,c", "# x,y,3\n#\nb,c") + "# end",
    "a long comment": "# a line\n" * 500 + ROWS,
    "header in a comment": "# made today\n# source,target,weight\n" + ROWS,
    "title": "Friends, as of May\n\n" + CLEAN,
    "title without a header": "My network of friends\n" + ROWS,
    "title of words over spaces": "My network of good friends\n" + ROWS.replace(",", " "),
    "padded title": "Friends,,\n,,\n" + CLEAN,
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.split()),
    "joined files": CLEAN.replace("b,c", "source,target,weight\nb,c"),
    "row numbers": ",source,target,weight\n0,a,b,1.5\n1,b,c,2\n2,c,d,1000.25\n",
    "row numbers of r": '"from" "to" "weight"\n"1" "a" "b" 1.5\n"2" "b" "c" 2\n"3" "c" "d" 1000.25\n',
    "unnamed by pandas": ",0,1,2\n0,a,b,1.5\n1,b,c,2\n2,c,d,1000.25\n",
    "unnamed by r": "V1,V2,V3\n" + ROWS,
    "separator ends the rows": "source,target,weight\n" + ROWS.replace("\n", ",\n"),
    "separator ends the header": "source,target,weight,\n" + ROWS,
    "other order": "WEIGHT,To,From\n1.5,b,a\n2,c,b\n1000.25,d,c\n",
    "unusual names": "who,whom,emails\n" + ROWS,
    "gephi": "Source,Target,Type,Id,Label,Weight\na,b,Directed,0,,1.5\nb,c,Directed,1,,2\nc,d,Directed,2,,1000.25\n",
    "string": "#node1\tnode2\thomology\tcombined_score\na\tb\t0\t1.5\nb\tc\t0\t2\nc\td\t0\t1000.25\n",
    "networkx": "a b {'weight': 1.5}\nb c {'weight': 2}\nc d {'weight': 1000.25}\n",
    "notes over two lines": 'source,target,weight,note\na,b,1.5,"x,\ny"\nb,c,2,\nc,d,1000.25,z\n',
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_as_the_clean_one(saved, way):
    graph = nc.read_graph(saved(SAVED[way]))
    assert weights(graph) == EXPECTED
    assert graph.n_nodes == 4


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("007,7\nNA,null\n1e3,1000\n", ["007", "7", "NA", "null", "1e3", "1000"]),
        ('Zoë,"Smith, J"\n12345678901234567890,12345678901234567891\n', None),
        ("#metoo,a\na,#metoo\n%d,a\n", ["#metoo", "a", "%d"]),
        ("a b\n#metoo b\n", ["a", "b", "#metoo"]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2", "node3", "node4"]),
        ("node3,node4\nnode1,node2\n", None),
        ("v1,v2\nv3,v4\n", None),
        ("#-x,a\n##y,b\n", None),
        ("protein1 protein2\nP1 P2\n", ["P1", "P2"]),
        ("CDK1,CDK2\nMYC,MAX\n", ["CDK1", "CDK2", "MYC", "MAX"]),
        ("u,v\n1,2\n2,3\n", ["1", "2", "3"]),
        ("x,1\n1,2\n2,3\n", ["x", "1", "2", "3"]),
        ("source,target\nsource,sink\n", ["source", "sink"]),
        ("Ann Lee,Bo Ek\nBo Ek,Cy Wu\n", ["Ann Lee", "Bo Ek", "Cy Wu"]),
        ("sp|P1|A sp|P2|B\nsp|P2|B sp|P3|C\n", ["sp|P1|A", "sp|P2|B", "sp|P3|C"]),
        ("<script>,a\n", ["<script>", "a"]),
    ],
)
def test_ids_are_exact_and_headers_are_told_from_data(saved, text, nodes):
    expected = nodes or [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert list(nc.read_graph(saved(text)).nodes) == expected


def test_the_header_can_be_overridden(saved):
    assert list(nc.read_graph(saved("a,b\nc,d\n"), header=True).nodes) == ["c", "d"]
    assert list(nc.read_graph(saved("from,to\nc,d\n"), header=False).nodes) == ["from", "to", "c", "d"]


@pytest.mark.parametrize("third", ["timestamp,1700000000", "year,2020", "type,friend", "p_value,0.01", "note,hi"])
def test_a_third_column_that_is_no_weight(saved, third):
    name, value = third.split(",")
    graph = nc.read_graph(saved(f"source,target,{name}\na,b,{value}\n"))
    assert weights(graph) == {("a", "b"): 1}
    assert any(repr(name) in note for note in graph.info["notes"])


def test_columns_are_chosen_by_name_or_number(saved):
    path = saved("x,Kind,y,n,m\na,pp,b,2,3\n")
    assert weights(nc.read_graph(path, "x", "Y", "m")) == {("a", "b"): 3}
    assert weights(nc.read_graph(path, 1, 3, 4, header=True)) == {("a", "b"): 2}
    assert weights(nc.read_graph(path, "x", "y", "none")) == {("a", "b"): 1}


def test_lengths_weak_edges_and_repeats(saved):
    path = saved("source,target,km\na,b,4\nb,a,2\nb,c,10\nc,c,0\n")
    assert weights(nc.read_graph(path, distances=True)) == {("a", "b"): 0.5, ("b", "c"): 0.1}
    strong = nc.read_graph(path, weight="km", min_weight=7)
    assert (weights(strong), strong.n_nodes) == ({("b", "c"): 10}, 3)
    assert weights(nc.read_graph(path, weight="km", min_weight=6))["a", "b"] == 6
    assert weights(nc.read_graph(path, weight="km", repeats="max"))["a", "b"] == 4


def test_the_notes_count_skipped_lines(saved):
    notes = nc.read_graph(saved("A title\n# note\n\nsource,target\na,b\n\n# more\nb,c\n")).info["notes"]
    assert "empty, comment or title lines skipped: 5, such as the title 'A title'" in notes


def test_another_encoding(saved):
    assert list(nc.read_graph(saved("Zoë,b\n".encode("cp1252")), encoding="cp1252").nodes) == ["Zoë", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# c\n" + CLEAN + "\nd,e\n", "line 7.*2 cells"),
        ("a,b\nb,c,2\nc,d,3\n", "line 2.*3 cells.*line 1 has 2"),
        ("a\na,b\nb,c\n", "line 2.*line 1 has 1"),
        ("Ann Lee,Bo Ek\nx,y,1\ny,z,2\n", "line 2.*line 1 has 2"),
        ("Ann Lee,\nx,y\ny,z\n", "line 1: The id in column 2 is empty"),
        (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", "looks like a matrix"),
        ("7\n1,2\n2,3\n", "line 2.*line 1 has 1"),
        ("a,b\nb,c\nc\n", "line 3.*1 cell"),
        (CLEAN + "#metoo,e\n", "line 5.*2 cells"),
        (CLEAN + "\n# x\nd,e,abc\n", "line 7: 'abc' in 'weight' is not a number"),
        ("a,b,abc\nb,c,1\n", "line 1: 'abc'"),
        (CLEAN + "d,e,-1\n", "line 5.*'d' - 'e' has the weight -1"),
        (CLEAN + "d,e,\n", "line 5.*no weight"),
        (CLEAN + "d,,1\n", "line 5: The id in 'target' is empty"),
        (CLEAN.encode() + b"Zo\xeb,e,1\n", "line 5.*--encoding"),
        ('a,b\nb,"c\nc,d\n', "line 2: A quote is not closed"),
        ("a\tb\t1,234\nb\tc\t2\n", "line 1: '1,234'.*fraction or thousands"),
        ("a\tb\t1,5\nb\tc\t2.5\n", "line 2.*decimal mark"),
        ("1 2 1082040961\n2 3 1082155839\n", "time stamps"),
        ("source,target,distance\na,b,3\n", "--distances"),
        ("x,y\nsource,target\na,b\n", "looks like a header"),
        ("node,label\na,x\n", "wrong way round"),
        ("0,1,1,0\n1,0,0,0\n1,0,0,1\n0,0,1,0\n", "looks like a matrix"),
        ("date,who,whom\n2020,a,b\n2021,b,c\n", "--source and --target"),
        ("a\nb\n", "one column"),
        ("# nothing\n", "no rows"),
        ("", "is empty"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
    ],
)
def test_refusals_name_the_file_the_line_and_the_cause(saved, content, message):
    with pytest.raises(nc.InputError, match=f"file.csv.*{message}"):
        nc.read_graph(saved(content))


def test_a_file_of_several_blocks_keeps_its_rows_and_line_numbers(saved, monkeypatch):
    monkeypatch.setattr("nodecast.io.delimited.LONGEST_LINE", 64)
    text = "".join(f"{node},{node + 1},2\n" + "\n" * (node == 5) * 200 for node in range(300))
    assert list(nc.read_graph(saved(text)).nodes) == [str(node) for node in range(301)]
    with pytest.raises(nc.InputError, match="line 501"):
        nc.read_graph(saved(text + "1,2,x\n"))


NAMES = st.text("ab01 ,;\"'#=-é\t\n", min_size=1, max_size=5).filter(lambda name: name == name.strip())


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=8), st.sampled_from(["e.csv", "e.tsv", "e.parquet"]))
def test_any_ids_come_back_as_written(tmp_path_factory, pairs, name):
    path = tmp_path_factory.getbasetemp() / name
    source, target = map(list, zip(*pairs, strict=True))
    nc.write_table({"source": source, "target": target}, path)
    assert list(nc.read_graph(path).nodes) == list(dict.fromkeys(node for pair in pairs for node in pair))


@given(st.lists(st.sampled_from([*'ab1,; \t\n\n"#%.-', "source", "target", "node", "label"]), max_size=25))
def test_any_text_is_read_or_refused(pieces):
    for read, kind in ((nc.read_graph, nc.Graph), (nc.read_labels, nc.Labels)):
        try:
            outcome = read(io.StringIO("".join(pieces)))
        except nc.InputError as error:
            outcome = error
        assert isinstance(outcome, kind) or "the stream" in str(outcome)
