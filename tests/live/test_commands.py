import pytest
from typer.testing import CliRunner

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
    assert cells(run("store export p.db"), 0, 1) == ["a ", "b ", "c blue", "d blue", "e blue", "007 '=red"]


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
