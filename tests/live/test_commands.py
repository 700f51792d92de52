import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import nodecast as nc
from nodecast.cli.app import build


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "edges.csv": "source,target\n007,7\n7,c\nc,d\nx,y\n",
        "labels.csv": "node,label\n007,=red\nd,blue\n",
        "more.csv": "node,label\n007,=red\nd,green\nx,green\n",
        "other.csv": "node,label\np,red\nq,blue\n",
        "new.csv": "source,target\nd,e\nc,7\n",
        "points.csv": "id,height,width\na,0,0\nb,1,0\nc,10,0\nd,11,0\n",
        "new-points.csv": "id,height,width\ne,12,0\n",
        "ids.txt": "d\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def run(line, code=0):
        finished = CliRunner().invoke(build(), line.split())
        assert finished.exit_code == code, finished.output
        return finished

    run("store create s.db edges.csv labels.csv")
    return run


def cells(finished, *columns):
    return [" ".join(line.split(",")[at] for at in columns) for line in finished.stdout.splitlines()[1:]]


def test_export_writes_what_predict_does(run):
    assert run("store export s.db --scores").stdout == run("predict edges.csv labels.csv --scores").stdout


def test_labels_are_added_corrected_and_retracted_and_the_graph_grows(run):
    assert "1 new, 1 corrected, 1 there already" in run("store add s.db more.csv").stderr
    assert "New: 1 node, 1 edge" in run("store grow s.db new.csv").stderr
    assert "Took back 2 labels" in run("store retract s.db 007 7 --from ids.txt").stderr
    assert cells(run("store history s.db"), 2, 3, 4) == [
        "given 007 '=red",
        "given d blue",
        "corrected d green",
        "given x green",
        "retracted 007 ",
        "retracted d ",
    ]
    assert cells(run("store export s.db"), 0, 1) == ["007 ", "7 ", "c ", "d ", "x green", "y green", "e "]


def test_a_store_of_points_takes_new_ones(run):
    run("store create p.db points.csv --features -k 1")
    run("store add p.db labels.csv")
    run("store grow p.db new-points.csv --features")
    assert cells(run("store export p.db"), 0, 1)[2:] == ["c blue", "d blue", "e blue", "007 '=red"]


def test_new_points_are_matched_by_the_names_of_their_columns(run, tmp_path):
    (tmp_path / "old.csv").write_text("id,x,z,kind\na,0,9,high\nb,0,8,high\nc,9,0,wide\nd,8,0,wide\n")
    (tmp_path / "swapped.csv").write_text("id,z,x\ne,7,0\n")
    (tmp_path / "other-columns.csv").write_text("id,x,w\nf,7,0\n")
    run("store create p.db old.csv --features -k 1 --label kind")
    run("store grow p.db swapped.csv --features")
    assert "differ in ['w', 'z']" in run("store grow p.db other-columns.csv --features", 2).stderr
    assert cells(run("store export p.db"), 0, 1)[-1] == "e high"


def test_suggestions_come_from_a_store_or_from_files(run):
    assert cells(run("suggest s.db -n 1"), 0) in (["x"], ["y"])
    assert run("suggest s.db").stdout == run("suggest edges.csv labels.csv").stdout
    assert sorted(cells(run("suggest edges.csv"), 0)) == ["007", "7", "c", "d", "x", "y"]


def test_suggestions_can_seek_a_class(run, tmp_path):
    (tmp_path / "path.csv").write_text("source,target\n" + "".join(f"n{at},n{at + 1}\n" for at in range(9)))
    (tmp_path / "ends.csv").write_text("node,label\nn0,0\nn9,1\n")
    assert cells(run("suggest path.csv ends.csv --method harmonic --find 1 -n 2"), 0) == ["n8", "n7"]
    assert "No node has the label '2'" in run("suggest path.csv ends.csv --find 2", 2).stderr


def test_suggestions_can_be_filled_in_and_added(run, tmp_path):
    (tmp_path / "filled.csv").write_text(run("suggest s.db").stdout.replace("\nx,", "\nx,green"))
    assert "1 new, 0 corrected" in run("store add s.db filled.csv").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("store create s.db edges.csv", "exists already"),
        ("store create t.db edges.csv labels.csv --class blue", "not one of the declared"),
        ("store add s.db other.csv", "Only 0 of the 2"),
        ("store add labels.csv labels.csv", "not a nodecast store"),
        ("store retract s.db d nobody", "'nobody' is not in the graph"),
        ("store retract s.db", "Name the nodes"),
        ("store grow s.db points.csv --features", "not made from features"),
        ("store grow s.db", "Name a file"),
        ("store backup s.db labels.csv", "exists already"),
        ("store export s.db -o s.db", "would lose it"),
        ("suggest s.db labels.csv", "has its own labels"),
        ("serve labels.csv --port 0", "not a nodecast store"),
        ("serve s.db --port 0 --details other.csv", "Only 0 of the 2"),
    ],
)
def test_refusals_name_the_cause_and_lose_nothing(run, line, cause):
    before = run("store history s.db").stdout
    assert cause in run(line, 2).stderr
    assert run("store history s.db").stdout == before


def write(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)


def test_amounts_add_up_as_in_the_joined_files_and_a_retry_changes_nothing(run, tmp_path):
    first, second = "A,F,5000\nA,G,100\nB,G,10\n", "F,A,1\n"
    write(tmp_path, first=first, second=second, both=first + second, known="node,label\nF,fraud\nG,good\n")
    run("store create p.db first.csv known.csv")
    run("store grow p.db second.csv")
    before = (tmp_path / "p.db").read_bytes()
    for again in ("second.csv", "first.csv"):
        assert "already" in run(f"store grow p.db {again} --quiet").stderr
    assert (tmp_path / "p.db").read_bytes() == before
    assert run("store export p.db --scores").stdout == run("predict both.csv known.csv --scores").stdout
    assert "A fraud" in cells(run("store export p.db"), 0, 1)
    run("store grow p.db second.csv --replace")
    assert "A good" in cells(run("store export p.db"), 0, 1)


def edge_weights(file):
    with nc.Store.open(file) as store:
        return store.graph.edges()[2].tolist()


def test_a_store_of_counts_reads_the_next_days_as_counts(run, tmp_path):
    for day in "123":
        (tmp_path / f"{day}.txt").write_bytes(f"payer|payee|amount|day\nzoë|bob|{day}00|{day}\n".encode("cp1252"))
    options = "--source payer --target payee --delimiter | --encoding cp1252"
    run(f"store create p.db 1.txt --weight none --repeats sum {options}")
    for day in "232":
        run(f"store grow p.db {day}.txt")
    assert "made with --repeats sum" in run("store grow p.db 3.txt --repeats max", 2).stderr
    assert "have no weights, but the new ones have weights" in run("store grow p.db 3.txt --weight amount", 2).stderr
    run("store grow p.db 3.txt --request-id again")
    assert edge_weights("p.db") == [4]


def test_light_edges_add_up_to_the_least_weight(run, tmp_path):
    write(tmp_path, first="a,b,9\nb,c,3\n", second="c,b,1\n", third="b,c,2\n")
    run("store create p.db first.csv --min-weight 5")
    assert "0 edges" in run("store grow p.db second.csv").stderr
    assert "already" in run("store grow p.db first.csv").stderr
    run("store grow p.db third.csv")
    assert edge_weights("p.db") == [9, 6]


def test_a_store_of_version_1_is_told_once_how_to_read(run, tmp_path):
    shutil.copy(Path(__file__).with_name("stores") / "version-1-edges.db", "old.db")
    write(tmp_path, first="source,target,amount\nd,e,50\n", second="source,target,amount\ne,d,70\n")
    run("store grow old.db first.csv --weight none --repeats sum")
    run("store grow old.db second.csv")
    assert edge_weights("old.db") == [4, 0.25, 2 + 1 + 1]


def test_types_and_node_features_grow(run, tmp_path):
    write(
        tmp_path, pays="a,b\n", calls="b,c\n", later="c,d\n", ages="id,age\na,1\nb,2\nc,3\n", more="id,age\nc,4\ne,5\n"
    )
    run("store create p.db pays.csv --edges calls.csv --node-features ages.csv")
    assert "--edges TYPE=FILE" in run("store grow p.db later.csv", 2).stderr
    run("store grow p.db --edges pays=later.csv")
    run("store grow p.db --node-features more.csv")
    with nc.Store.open("p.db") as store:
        assert (store.graph.types, store.graph.n_edges, store.graph.nodes.tolist()) == (
            ("calls", "pays"),
            3,
            [*"abcde"],
        )
        assert str(store.graph.features.numbers.ravel().tolist()) == "[1.0, 2.0, 4.0, nan, 5.0]"


def test_backup_check_and_who_wrote(run, tmp_path):
    run("store add s.db more.csv --by Dee")
    run("store backup s.db copy.db")
    assert "No damage" in run("store check copy.db").stderr
    assert cells(run("store history copy.db"), 5) == ["", "", "Dee", "Dee"]
    (tmp_path / "copy.db").write_bytes((tmp_path / "copy.db").read_bytes().replace(b"green", b"greed"))
    assert "is damaged" in run("store check copy.db", 2).stderr


@pytest.mark.parametrize(
    "line", ["predict {}", "rank {}", "inspect {}", "evaluate {} --method nearest --shares 0.5", "predict {} --numeric"]
)
def test_a_store_gives_its_graph_and_labels_to_other_commands(run, tmp_path, line):
    ring, known = (f"{n},{(n + 1) % 20}\n" for n in range(20)), (f"{n},{2 + n // 10}\n" for n in range(0, 20, 2))
    write(tmp_path, ring="source,target\n" + "".join(ring), known="node,label\n" + "".join(known))
    run("store create r.db ring.csv known.csv")
    stored, from_files = (run(line.format(inputs)).stdout for inputs in ("r.db", "ring.csv known.csv"))
    width = 50 if "evaluate" in line else None  # the last column is a time
    assert [row[:width] for row in stored.splitlines()] == [row[:width] for row in from_files.splitlines()] != []
    assert run(line.format("r.db known.csv")).stdout[:40] == stored[:40]


@pytest.mark.parametrize(("stored", "typed"), [("fraud", "Fraud"), ("1", "1.0")])
def test_a_new_class_that_looks_like_a_stored_one_is_asked_about(run, tmp_path, stored, typed):
    for name, label in (("first.csv", stored), ("second.csv", typed)):
        (tmp_path / name).write_text(f"node,label\nd,{label}\n")
    run("store add s.db first.csv")
    assert f"Is {typed!r} the store's class" in run("store add s.db second.csv", 2).stderr
    assert "1 corrected" in run("store add s.db second.csv --as-classes").stderr
    assert "1 there already" in run("store add s.db second.csv").stderr
