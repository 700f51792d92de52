import csv
import json
import os
import signal
import subprocess
import sys

import networkx as nx
import pytest
from typer.testing import CliRunner

from nodecast.cli.app import build
from nodecast.methods import NAMES

NODECAST = [sys.executable, "-m", "nodecast"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target,weight\n007,7,1\n7,c,9\nx,y,1\n")
    (tmp_path / "labels.csv").write_text("node,label\n007,=1+1\nc,b\nalone,b\n")
    (tmp_path / "one.csv").write_text("node,label\nc,b\n")
    (tmp_path / "values.csv").write_text("node,height\n007,0.5\nc,2.5\nalone,7\n")
    return tmp_path


def run(line, input=None):
    return CliRunner().invoke(build(), line.split(), input=input, catch_exceptions=False)


def rows(finished):
    assert finished.exit_code == 0, finished.stderr
    return list(csv.reader(finished.stdout.splitlines()))


def test_predict_writes_a_row_per_node_and_a_summary():
    finished = run("predict edges.csv labels.csv -m nearest")
    assert finished.stdout.splitlines() == [
        "node,label,confidence,status",
        "007,'=1+1,1,given",
        "7,b,1,predicted",
        "c,b,1,given",
        "x,,0,unreachable",
        "y,,0,unreachable",
        "alone,b,1,given",
    ]
    for fact in ("5 nodes, 3 edges", "weights from 'weight'", "isolated: 1 node", "2 unreachable", "1 cell got"):
        assert fact in finished.stderr


def test_the_summary_points_out_near_misses(files):
    (files / "sloppy.csv").write_text("node,label\n007,kinase\nc,receptor\nx.1,kinase\n")
    assert "a suffix, as 'x.1' and 'x'" in run("predict edges.csv sloppy.csv -m nearest -q").stderr


def test_standard_input_scores_and_quiet(files):
    finished = run("predict - labels.csv -m nearest --scores --verbatim -q", (files / "edges.csv").read_text())
    assert rows(finished)[0][4:] == ["score_=1+1", "score_b"]
    assert rows(finished)[1] == ["007", "=1+1", "1", "given", "1", "0"]
    assert finished.stderr == ""


def test_labels_from_the_graph_file_and_back_to_graphml():
    gml = 'graph [ node [ id 1 name "a" side "l" ] node [ id 2 name "b" ] node [ id 3 name "c" side "r" ]'
    run("predict - --label side --id name -m nearest -o out.graphml", gml + " edge [ source 2 target 3 ] ]")
    assert dict(nx.read_graphml("out.graphml").nodes(data="label")) == {"a": "l", "b": "r", "c": "r"}


def test_explain_and_suspects(files):
    explained = rows(run("predict edges.csv labels.csv --explain 7 -o out.csv"))
    assert [explained[0][:3], explained[1][:2]] == [["node", "label", "weight"], ["c", "b"]]
    assert len((files / "out.csv").read_text().splitlines()) == 7
    assert len(rows(run("predict edges.csv labels.csv -m nearest --suspects 1"))) == 2


def test_numeric():
    table = {row[0]: row[1:] for row in rows(run("predict edges.csv values.csv --numeric --p 2"))}
    assert float(table["7"][0]) == pytest.approx((0.5 + 9 * 2.5) / 10)
    assert [table[node] for node in ("node", "x", "alone")] == [
        ["value", "status"],
        ["", "unreachable"],
        ["7", "given"],
    ]


def test_replay(files):
    (files / "truth.csv").write_text("node,label\n007,a\nc,b\n7,b\n")
    report = json.loads(run("replay edges.csv truth.csv -m nearest --order file --json -o trials.csv").stdout)
    assert (report["trials"], report["mistakes"]) == (3, 2)
    assert (files / "trials.csv").read_text().split()[1:] == ["007,a,,true", "c,b,a,true", "7,b,b,false"]


def test_the_demo_saves_files_that_predict_reads():
    assert "are right" in run("demo -m nearest --save example").stdout
    assert len(rows(run("predict example/edges.csv example/labels.csv -m nearest"))) == 601
    assert run("demo --save example").exit_code == 2


def test_methods_lists_the_registry():
    listing = run("methods").stdout
    assert {line.split()[0] for line in listing.splitlines() if line[0] != " "} == set(NAMES)
    assert "trees=N (default 17)" in listing


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv labels.csv", "Cannot read missing.csv"),
        ("labels.csv edges.csv", "wrong way round"),
        ("edges.csv one.csv", "rank"),
        ("edges.csv", "holds no labels"),
        ("- -", "Only one file"),
        ("edges.csv labels.csv -m wta:tress=3", "no option 'tress'"),
        ("edges.csv labels.csv --weight w", "no column 'w'"),
        ("edges.csv labels.csv --explain nobody", "'nobody' is not in the graph"),
        ("edges.csv labels.csv --numeric", "line 2: '=1+1'"),
        ("edges.csv labels.csv --p 3", "needs --numeric"),
        ("edges.csv labels.csv -o labels.csv", "is an input"),
        ("edges.csv labels.csv -o nowhere/out.csv", "does not exist"),
        ("edges.csv labels.csv -o out.xlsx", "Cannot write the format"),
    ],
)
def test_bad_input_exits_with_2_and_changes_no_file(files, arguments, message):
    before = {path: path.read_bytes() for path in files.iterdir()}
    finished = run(f"predict -o out.csv {arguments}")
    assert (finished.exit_code, finished.stdout) == (2, "")
    assert message in finished.stderr
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_help_imports_nothing_heavy():
    finished = subprocess.run([sys.executable, "-X", "importtime", *NODECAST[1:], "--help"], capture_output=True)
    imported = {line.rpartition(b"|")[2].strip() for line in finished.stderr.splitlines()}
    assert b"predict" in finished.stdout
    assert b"typer" in imported
    assert not imported & {b"numpy", b"numba", b"pandas", b"pyarrow", b"scipy"}


@pytest.mark.skipif(os.name != "posix", reason="signals and pipes")
def test_a_closed_pipe_is_quiet():
    command = [*NODECAST, "predict", "edges.csv", "labels.csv", "-m", "nearest", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name != "posix", reason="signals and pipes")
def test_ctrl_c_leaves_no_traceback_and_no_file(files):
    os.mkfifo("slow.csv")
    with subprocess.Popen(
        [*NODECAST, "predict", "slow.csv", "labels.csv", "-o", "out.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
    ) as process:
        with open("slow.csv", "w"):
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"Interrupted.\n", 130)
    assert not (files / "out.csv").exists()
