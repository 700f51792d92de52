import csv
from collections import Counter

import networkx as nx
import pytest
from typer.testing import CliRunner

from nodecast.cli.app import build


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target\n007,7\n7,c\nc,d\nx,y\n")
    (tmp_path / "bad.txt").write_text("007\n")
    (tmp_path / "good.txt").write_text("d\n")
    (tmp_path / "five.txt").write_text("007\n7\nc\nd\nx\n")


def run(*words):
    return CliRunner().invoke(build(), ["rank", *map(str, words)], catch_exceptions=False)


def rows(finished):
    assert finished.exit_code == 0, finished.stderr
    return list(csv.DictReader(finished.stdout.splitlines()))


def test_a_list_gives_every_other_node_with_its_support():
    finished = run("edges.csv", "bad.txt", "--negatives", "good.txt")
    found = [(row["node"], row["steps"], row["support"], float(row["score"]) > 0) for row in rows(finished)]
    assert found == [("7", "1", "007", True), ("c", "2", "007", True), ("x", "", "", False), ("y", "", "", False)]
    assert "so scored 0: 2" in finished.stderr


def test_evaluation_prints_means_or_writes_a_table():
    chance = run("edges.csv", "five.txt", "--evaluate").stdout.splitlines()[3].split()
    assert chance == ["chance", *["50.00", "±", "0.00"] * 3, "4", "1"]
    table = rows(run("edges.csv", "five.txt", "--evaluate", "--format", "csv"))
    assert [row["method"] for row in table] == ["nodecast", "pagerank", "chance"]


@pytest.mark.parametrize(
    ("options", "message"),
    [("--negatives good.txt -o good.txt", "is an input"), ("--report r.html", "needs --evaluate"), ("--top 0", "top")],
)
def test_refusals(options, message):
    finished = run("edges.csv", "bad.txt", *options.split())
    assert (finished.exit_code, message in finished.stderr) == (2, True)


def test_a_string_download_and_bare_gene_names_as_they_are(shared):
    functions = shared / "data" / "yeast_string_physical" / "labels_multi.csv"
    finished = run(shared / "samples" / "4932.protein.physical.links.v12.0.txt.gz", functions, "--top", 3)
    known = {(f"4932.{node}", label) for node, label in csv.reader(functions.read_text().splitlines()[1:])}
    assert "prefix '4932.' that every id of the graph has: 4,413" in finished.stderr
    assert Counter(row["label"] for row in rows(finished)) == {label: 3 for _, label in known}
    for row in rows(finished):
        assert (row["node"], row["label"]) not in known
        assert {(member, row["label"]) for member in row["support"].split("; ")} <= known


@pytest.mark.parametrize(
    ("aliases", "members"),
    [
        ("#id\tpreferred_name\tsize\n007\tBond\t10\n7\tSeven\t20\nd\tDee\t30\n", "Bond"),
        ("#id\tsize\tpreferred_name\n007\t10\tBond\n7\t20\tSeven\nd\t30\tDee\n", "007"),
        ("id,alias,source\n007,1A,pdb\n007,Bond,gene\n7,2B,pdb\n7,Seven,gene\nd,3C,pdb\nd,Dee,gene\n", "Bond"),
    ],
)
def test_aliases_name_the_nodes_and_their_support(tmp_path, aliases, members):
    (tmp_path / "aliases.txt").write_text(aliases)
    (tmp_path / "named.txt").write_text(members)
    found = rows(run("edges.csv", "named.txt", "--aliases", "aliases.txt", "--top", 3))
    assert [(row["node"], row["name"], row["support"]) for row in found] == [
        ("7", "Seven", "Bond"),
        ("c", "c", "Bond"),
        ("d", "Dee", "Bond"),
    ]


def test_keep_copies_a_column_of_the_aliases(tmp_path):
    (tmp_path / "info.csv").write_text("id,name,role\n007,Bond,spy\n7,Seven,number\n")
    options = "edges.csv", "bad.txt", "--aliases", "info.csv", "--keep", "role", "--top", 2
    assert [(row["name"], row["role"]) for row in rows(run(*options))] == [("Seven", "number"), ("c", "")]
    run(*options, "-o", "sub.graphml")
    assert nx.read_graphml("sub.graphml").nodes["007"] == {"name": "Bond", "role": "member", "input_role": "spy"}


def test_graphml_holds_the_members_and_their_best_candidates(tmp_path):
    (tmp_path / "sets.csv").write_text("node,label\n007,A\nx,A\nx,B\n")
    finished = run("edges.csv", "sets.csv", "--top", 2, "--significance", "-o", "sub.graphml", "--plot", "sub.svg")
    assert finished.exit_code == 0, finished.stderr
    graph = nx.read_graphml("sub.graphml")
    assert sorted(map(sorted, graph.edges)) == [["007", "7"], ["x", "y"]]
    assert graph.nodes["x"] == {"role": "member", "member_of": "A; B"}
    (row,) = (
        row
        for row in rows(run("edges.csv", "sets.csv", "--significance"))
        if row["node"] == "7" and row["label"] == "A"
    )
    numbers = {name: float(row[name]) for name in ("score", "p_value", "q_value", "steps")}
    assert graph.nodes["7"] == {"role": "candidate", "label": "A", "support": "007", **numbers}
    assert ">007<" in (tmp_path / "sub.svg").read_text()


def test_a_member_without_candidates_is_drawn_alone(tmp_path):
    (tmp_path / "island.txt").write_text("x\ny\n")
    assert run("edges.csv", "island.txt", "-o", "sub.graphml", "--plot", "sub.png").exit_code == 0
    assert dict(nx.read_graphml("sub.graphml").nodes(data="role")) == {"x": "member", "y": "member"}
