"""Labels with more than one reading: each question's advice is followed, word for word."""

import csv
import shlex
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nodecast.cli.app import build

APP = build()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_path("abcdef")


def write_path(nodes):
    Path("edges.csv").write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in pairwise(nodes)), "utf-8")


def run(command, labels, options="", header="node,label\n"):
    Path("labels.csv").write_text(header + labels.replace(" ", "\n") + "\n", "utf-8")
    words = [
        command,
        "edges.csv",
        "labels.csv",
        *shlex.split(options),
        *["-m", "nearest"] * (command == "predict" and "--numeric" not in options),
    ]
    return CliRunner().invoke(APP, words, catch_exceptions=False)


def column(finished, name="label"):
    assert finished.exit_code == 0, finished.stderr
    return " ".join(row[name] for row in csv.DictReader(finished.stdout.splitlines()))


@pytest.mark.parametrize("word", ["unknown", "UNKNOWN", "Unlabelled", "unlabeled", "?", "n/a", "NaN", "NULL", "#N/A"])
def test_words_that_always_mean_unlabelled(word):
    finished = run("predict", f"a,1 b,{word} f,2")
    assert column(finished) == "1 1 1 2 2 2"
    assert f"taken as unlabelled: {word!r} (1)" in finished.stderr
    assert column(run("predict", f"a,1 b,{word} f,2", "--unlabelled ''")).split()[1] == word


@pytest.mark.parametrize("word", ["NA", "None", "-", "-1"])
def test_words_that_may_be_classes_are_unlabelled_if_nothing_else_is(word):
    finished = run("predict", f"a,0 b,{word} c,{word} d,{word} e,{word} f,1", "--quiet")
    assert column(finished) == "0 0 0 1 1 1"
    assert finished.stderr.startswith("Warning: taken as unlabelled")


def test_minus_one_beside_only_one_is_a_class():
    assert column(run("predict", "a,-1 b,? f,1")) == "-1 -1 -1 1 1 1"


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        ("a,x c,NA f,y", {"--unlabelled NA": "x x x y y y", "--unlabelled ''": "NA"}),
        ("a,0 b,? c,-1 f,1", {"--unlabelled -1 --unlabelled '?'": "0 0 0 1 1 1", "--unlabelled '?'": "-1"}),
        ("a,chess c,CHESS f,go", {"--as-classes": "CHESS"}),
        ("a,1 c,1.0 f,2", {"--as-classes": "1.0"}),
        ("a,x c,x/y f,y", {"--as-classes": "x/y"}),
        ("a,x c,x;y f,y", {"--as-classes": "x;y"}),
    ],
)
def test_the_advice_gives_the_reading_that_it_names(labels, answers):
    question = run("predict", labels, "--quiet")
    assert question.exit_code == 2
    for advice, expected in answers.items():
        assert advice in question.stderr
        found = column(run("predict", labels, advice))
        assert expected in (found, found.split()[2])
        assert "?" not in found


@pytest.mark.parametrize("command", ["evaluate", "inspect", "replay", "suggest", "rank"])
def test_every_command_asks(command):
    assert "Pass --unlabelled NA if" in run(command, "a,x b,x c,NA e,y f,y").stderr
    finished = run(
        command, "a,x b,x c,NA e,y f,y", "--unlabelled NA" + " -m nearest" * (command in ("evaluate", "replay"))
    )
    assert finished.exit_code == 0
    assert "taken as unlabelled: 'NA' (1)" in finished.stderr


def test_missing_values_as_r_writes_them():
    write_path(["c1", "c2", "c3", "c4", "c6"])
    text = (Path(__file__).parents[1] / "io/samples/r_missing.csv").read_text()
    assert column(run("predict", "", header=text), "status") == "given predicted predicted predicted given"


def test_measurements_are_asked_about():
    write_path(range(300))
    amounts = " ".join(f"{node},{1000 * (node // 3)}" for node in range(299))
    assert "pass --numeric" in run("predict", amounts).stderr
    assert column(run("predict", amounts + " 299,NA", "--numeric --p 2"), "value").split()[-1] in ("99000", "99000.0")
    assert column(run("predict", amounts, "--as-classes")).split()[-1] == "99000"


@pytest.mark.parametrize(("first", "header"), [(0, ""), (1, ""), (1, "class\n")])
def test_a_class_on_each_line(first, header):
    write_path(range(first, first + 6))
    for command in ("predict", "rank"):
        assert "--first-node 0 or --first-node 1" in run(command, "1 1 1 2 2 2 2", header=header).stderr
    finished = run("predict", "2  ? ? ? 1", f"--first-node {first}", header)
    assert (column(finished), column(finished, "status").count("given")) == ("2 2 2 1 1 1", 2)


def test_several_labels_in_a_cell():
    labels, header = "a,T2;T20 b,T2 f,T20;T3", "gene,go_terms\n"
    assert "--label-separator ';'" in run("rank", labels, header=header).stderr
    assert column(run("rank", labels, "--label-separator ';' --top 1", header)) == "T2 T20 T3"


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("True", "False"), ("1.0", "0.0"), ("yes", "no")])
def test_a_column_of_flags_is_one_set_and_its_negatives(yes, no):
    finished = run("rank", f"a,{no} b,{no} f,{yes}", "--label isFraud", "account,isFraud\n")
    assert (column(finished, "node"), "label" in finished.stdout) == ("e d c", False)


def test_flags_on_every_node_leave_nothing_to_rank():
    labels = "a,0 b,0 c,0 d,0 e,0 f,1"
    assert "none is left to rank" in run("rank", labels, "--quiet").stderr
    assert column(run("rank", labels, "--unlabelled 0 --top 1"), "node") == "e"


def test_an_id_in_another_letter_case_is_matched_and_counted():
    write_path(["anna", "bob", "carl", "dora"])
    finished = run("predict", "ANNA,x dora,y", "--quiet", header="")
    assert (column(finished, "node"), column(finished)) == ("anna bob carl dora", "x x y y")
    assert finished.stderr == "Warning: matched despite their letter case: 1, such as 'ANNA' to 'anna'\n"
    write_path(["anna", "Anna", "dora"])
    assert column(run("predict", "ANNA,x dora,y"), "node") == "anna Anna dora ANNA"


def test_composed_and_decomposed_accents_are_one_name():
    zoe, cafe = (unicodedata.normalize("NFD", name) for name in ("Zoë", "café"))
    write_path(["Zoë", "b", "c", "d"])
    finished = run("predict", f"b,café {zoe},{cafe} c,tea")
    assert (column(finished, "node"), column(finished)) == ("Zoë b c d", "café café tea tea")


def test_ids_without_the_species_that_string_adds():
    write_path([f"4932.{name}" for name in "abcd"])
    assert column(run("predict", "a,x d,y", header="")) == "x x y y"


def test_a_node_that_only_the_labels_list_has_its_row():
    finished = run("predict", "a,x Z, f,y Y,unknown Z,", "--scores")
    assert column(finished, "node") == "a b c d e f Z Y"
    assert finished.stdout.splitlines()[-1] == "Y,,0,unreachable,0,0"


def test_a_doubt_about_the_graph_outlasts_quiet():
    write_path(["a", "b", "B", "f"])
    assert run("predict", "a,x f,y", "-q").stderr == "Warning: 'b' and 'B' look alike, but are different nodes\n"
