import io
import json
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import nodecast as nc
from nodecast import generators
from nodecast.api.bounds import mistake_bound
from nodecast.cli.app import build
from nodecast.cli.commands.evaluate import _specs
from nodecast.evaluation.comparison import evaluate


def save(graph, truth):
    pd.DataFrame(dict(zip(("source", "target"), graph.edges(), strict=False))).to_csv("edges.csv", index=False)
    pd.DataFrame(truth.items(), columns=["node", "label"]).to_csv("labels.csv", index=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(*generators.block_model([40, 40], 0.3, 0.02))


def run(command, options=""):
    return CliRunner().invoke(build(), [command, "edges.csv", "labels.csv", *options.split()])


def test_evaluate_gives_what_python_gives():
    options = "-m vote,wta:trees=3,tree=mst --shares 10%,0.5 --per-class 2 --order all --repeats 2 --repeats max"
    ours = pd.read_csv(io.StringIO(run("evaluate", f"{options} --format csv").stdout))
    methods, orders = ["vote", "wta:trees=3,tree=mst"], ["random", "breadth-first", "adversarial"]
    inputs = nc.read_graph("edges.csv"), nc.read_labels("labels.csv")
    table = evaluate(*inputs, methods, [0.1, 0.5], 2, per_class=2, orders=orders)
    pd.testing.assert_frame_equal(ours.drop(columns="seconds"), table.drop(columns="seconds"), check_dtype=False)
    assert f"{100 * table.error[0]:.2f} ± {100 * table.error_sd[0]:.2f}" in run("evaluate", options).stdout


def test_evaluate_with_a_split_file():
    Path("split.csv").write_text("node,split\n0,train\n79,train\n1,val\n2,test\n3,test\n78,test\n")
    [row] = json.loads(run("evaluate", "-m harmonic --split split.csv --json").stdout)
    assert (row["given"], row["tested"]) == (2, 3)


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("evaluate", "--shares many", "0.05 or 5%"),
        ("evaluate", "--repeats 0", "repeats must be"),
        ("evaluate", "-m vote,wat", "no method 'wat'"),
        ("evaluate", "--report labels.csv", "would lose it"),
        ("evaluate", "--report nowhere/report.html", "does not exist"),
        ("predict", "--plot a.png -o a.png", "would lose it"),
        ("predict", "--plot a.doc", "End it in .png"),
    ],
)
def test_refusals(command, options, message):
    finished = run(command, options)
    assert (finished.exit_code, finished.stdout) == (2, "")
    assert message in finished.stderr


def test_inspect():
    assert "Yes, this graph can predict these labels" in run("inspect").stdout
    assert json.loads(run("inspect", "--json").stdout)["labels"]["classes"] == {"0": 40, "1": 40}
    assert "80 nodes" in CliRunner().invoke(build(), ["inspect", "edges.csv"]).stdout


def test_predict_draws():
    assert len(run("predict", "-m vote --plot graph.svg").stdout.splitlines()) == 81
    assert "80 nodes, 80 given" in Path("graph.svg").read_text(encoding="utf-8")


def test_replay_prints_the_bound_where_there_is_one():
    bound = mistake_bound(nc.read_graph("edges.csv"), nc.read_labels("labels.csv"), "wta", seed=3)
    assert json.loads(run("replay", "-m wta --seed 3 --json").stdout)["bound"] == bound
    assert f"the bound is {int(bound)}" in run("replay", "-m wta --seed 3").stdout
    without = run("replay", "-m vote --json")
    assert json.loads(without.stdout)["bound"] is None
    assert "no mistake bound" in without.stderr


def test_replay_skips_a_slow_bound_unless_asked():
    save(generators.path(600), {node: node // 300 for node in range(600)})
    assert "--bound" in run("replay", "-m pounce").stderr
    assert "the bound is" in run("replay", "-m pounce --bound").stdout


@pytest.mark.parametrize("order", ["adversarial", "breadth-first"])
def test_replay_takes_the_orders_of_evaluate(order):
    save(generators.path(64), {node: node // 32 for node in range(64)} | {99: 0})
    played = json.loads(run("replay", f"-m spine --order {order} --json").stdout)
    assert played["trials"] == 65
    assert played["mistakes"] == 3 if order == "breadth-first" else 3 < played["mistakes"] <= played["bound"]


def test_evaluate_splits_by_columns_of_the_labels():
    labels = pd.read_csv("labels.csv")
    day, part = pd.date_range("2024-01-01", periods=80)[::-1], ["train", "test", "test", "val"] * 20
    labels.assign(day=day, part=part, site=labels.node % 5).to_csv("labels.csv", index=False)
    for options, sizes in [
        ("--time day --until 2024-01-31", [31, 49]),
        ("--split part", [20, 40]),
        ("--group site --shares 55%", [48, 32]),
    ]:
        [row] = json.loads(run("evaluate", f"-m vote --json {options}").stdout)
        assert [row["given"], row["tested"]] == sizes
    assert "no column 'night' for --time" in run("evaluate", "--time night").stderr


def test_reports_name_their_inputs_and_methods():
    run("evaluate", "-m vote --shares 0.5 --repeats 2 --report report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("edges.csv: 80 nodes", "labels.csv: 80 nodes in 2 classes", "<dt>vote</dt>"))
    Path("labels.csv").write_text("\n".join(map(str, range(20))))
    Path("others.txt").write_text("\n".join(map(str, range(50, 60))))
    assert "hidden negatives" in run("rank", "--negatives others.txt --evaluate --report report.html").stdout
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("labels.csv: 20 nodes", "others.txt: 10 nodes", "<dt>pagerank</dt>"))


def test_evaluate_by_class():
    assert "mean confidence %" in run("evaluate", "-m vote --shares 0.5 --by-class").stdout
    rows = json.loads(run("evaluate", "-m vote --shares 0.5 --by-class --json").stdout)
    assert sum(row["tested"] for row in rows) == pytest.approx(40)


def test_a_method_s_options_keep_their_letter_case():
    assert _specs(["WTA:trees=3,tree=MST, own:column=Age"]) == ["WTA:trees=3,tree=MST", " own:column=Age"]
