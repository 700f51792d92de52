import csv
import gzip
import json
import os

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nodecast as nc
from nodecast.io.atomic import writing
from nodecast.io.graphml import write_graphml

TABLE = {"node": ['a,"b"', "Zoë"], "label": ["x", None], "score": np.array([0.1, np.nan])}
RECORDS = [{"node": 'a,"b"', "label": "x", "score": 0.1}, {"node": "Zoë", "label": None, "score": None}]


def test_each_format_reads_back_elsewhere(tmp_path):
    for name in ("t.csv.gz", "t.jsonl", "t.json", "t.parquet"):
        nc.write_table(TABLE, tmp_path / name)
    text = gzip.decompress((tmp_path / "t.csv.gz").read_bytes()).decode()
    assert text == 'node,label,score\n"a,""b""",x,0.1\nZoë,,\n'
    assert list(map(json.loads, (tmp_path / "t.jsonl").read_bytes().splitlines())) == RECORDS
    assert json.loads((tmp_path / "t.json").read_bytes()) == RECORDS
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "t.parquet"), pd.DataFrame(TABLE))


def test_formulas_stay_text_and_come_back(tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@x", "'=1", "-1", "+1.5e3", "'a", "<script>"]
    table, path = {"node": cells, "label": cells}, tmp_path / "t.csv"
    assert nc.write_table(table, path) == 10
    written = [row[0] for row in csv.reader(path.read_text().splitlines()[1:])]
    assert written == ["'" + cell for cell in cells[:5]] + cells[5:]
    assert dict(nc.read_labels(path, unlabelled=[], as_classes=True)) == {cell: cell for cell in cells}
    assert nc.write_table(table, path, verbatim=True) == 0
    assert path.read_text().splitlines()[1] == "=1+1,=1+1"
    assert list(nc.read_labels(path, verbatim=True, unlabelled=[], as_classes=True)) == cells


def test_graphml_reads_back_in_networkx(tmp_path):
    graph = nc.Graph.from_edges(['a,"b"'], ["<Zoë>&"], [2.5])
    write_graphml(graph, TABLE | {"node": graph.nodes}, tmp_path / "g.graphml")
    read = nx.read_graphml(tmp_path / "g.graphml")
    assert dict(read.nodes(data=True)) == {'a,"b"': {"label": "x", "score": 0.1}, "<Zoë>&": {}}
    assert list(read.edges(data="weight")) == [('a,"b"', "<Zoë>&", 2.5)]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(saved):
    path = saved("old")

    def write_half():
        with writing(path) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(os.name != "posix", reason="modes and links")
def test_a_replaced_file_stays_private_and_linked(saved):
    path = saved("old")
    path.chmod(0o600)
    (link := path.with_name("link.csv")).symlink_to(path)
    nc.write_table({"node": ["a"]}, link)
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "node\na\n", 0o600)
