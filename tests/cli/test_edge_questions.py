"""Tables and matrices of edges with more than one reading: each question's advice is followed, word for word."""

import csv
import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import load_npz, save_npz
from sklearn.neighbors import kneighbors_graph
from typer.testing import CliRunner

import nodecast as nc
from nodecast.cli.app import build
from tests.edges import relations, weights

APP = build()
SAMPLES = Path(__file__).parents[1] / "io" / "samples"
PATH = {("1", "2"), ("2", "3"), ("3", "4")}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text.replace(" ", "\n") + "\n")
    return name


def run(words):
    return CliRunner().invoke(APP, shlex.split(words), catch_exceptions=False)


def graph_of(words):
    finished = run(f"graph {words} -o out.ncg")
    assert finished.exit_code == 0, finished.stderr
    return nc.read_graph("out.ncg")


def asked(words, *advice):
    finished = run(f"graph {words} -o out.ncg")
    assert finished.exit_code == 2, finished.stderr
    assert all(option in finished.stderr for option in advice), finished.stderr


def predicted(words):
    finished = run(f"predict {words}")
    assert finished.exit_code == 0, finished.stderr
    return {row["node"]: row["label"] for row in csv.DictReader(io.StringIO(finished.stdout))}


@pytest.mark.parametrize(
    ("header", "row", "directed"),
    [
        ("TX_ID,SENDER_ACCOUNT_ID,RECEIVER_ACCOUNT_ID,TX_TYPE,TX_AMOUNT,TIMESTAMP", "{0},{0},{1},WIRE,1,0", True),
        ("tran_id,orig_acct,bene_acct", "{0},{0},{1}", True),
        ("step,type,amount,nameOrig,oldbalanceOrg,nameDest,oldbalanceDest", "1,PAY,1,{0},5,{1},6", True),
        ("payee,payer,start,end", "{1},{0},1,2", True),
        ("start,end,from_account,to_account", "2024-01-0{0},2024-01-0{1},{0},{1}", True),
        ("account,counterparty,start,end", "{0},{1},2024-01-0{0},2024-01-0{1}", False),
        ("src_ip,src_port,dst_ip,dst_port", "{0},80,{1},443", False),
        ("start,end,weight", "{0},{1},1", False),
        ("source_airport,dest_airport,airline,flight", "{0},{1},x,y", False),
        ("subject,predicate,object", "{0},knows,{1}", True),
        ("from,to", "{0},{1}", False),
        ("Source,Target,Type", "{0},{1},Directed", True),
        ("Source,Target,Type", "{0},{1},Undirected", False),
        ("employee_id,manager_id", "{0},{1}", False),
    ],
)
def test_the_ends_are_found(header, row, directed):
    graph = graph_of(write("edges.csv", " ".join([header, *(row.format(at, at + 1) for at in (1, 2, 3))])))
    assert (set(weights(graph)), graph.directed, graph.types) == (PATH, directed, ())
    assert not directed or {key[1:] for key in relations(graph)} == PATH


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("txn,client,party", "{0},{0},{1}", "client party"),
        ("number,client,party", "9{0},{0},{1}", "client party"),
        ("account,counterparty,start,end", "{0},{1},7,8", "account counterparty"),
        ("account,counterparty,sender_country,receiver_country", "{0},{1},ES,FR", "account counterparty"),
        ("account,other,from,to", "{0},{1},2019,2020", "account other"),
        ("when,client,party", "2024-01-0{0},{0},{1}", "client party"),
    ],
)
def test_doubtful_ends_are_asked_about(header, row, columns):
    asked(write("edges.csv", " ".join([header, *(row.format(at, at + 1) for at in (1, 2, 3))])), "--source", "--target")
    assert set(weights(graph_of("edges.csv --source {} --target {}".format(*columns.split())))) == PATH


@pytest.mark.parametrize("text", ["1,pp,2 2,pd,3 3,pp,4", "a,pp,b b,pd,c c,pp,d"])
def test_a_type_between_the_ends(text):
    asked(write("edges.txt", text), "--source 1 --type 2 --target 3")
    graph = graph_of("edges.txt --source 1 --type 2 --target 3")
    assert (graph.n_nodes, graph.n_edges, graph.types) == (4, 3, ("pd", "pp"))


def test_two_kinds_of_node():
    asked(write("devices.csv", "account_id,device_id 1,7 2,7 3,1 4,1"), "--bipartite", "--no-bipartite")
    write("labels.csv", "node,label 1,x 3,y")
    assert predicted("devices.csv labels.csv -m nearest --bipartite") == {"1": "x", "2": "x", "3": "y", "4": "y"}
    everything = predicted("devices.csv labels.csv -m nearest --bipartite --all-nodes")
    assert (everything["device_id:7"], everything["device_id:1"]) == ("x", "y")
    assert graph_of("devices.csv --no-bipartite").n_nodes == 5
    assert graph_of(write("apart.csv", "account_id,device_id 1,7 2,7")).nodes.tolist() == ["1", "7", "2"]
    write("members.txt", "1")
    ranked = [run(f"rank devices.csv members.txt --bipartite --top 5 {more}").stdout for more in ("", "--all-nodes")]
    assert [[line.split(",")[0] for line in table.splitlines()[1:]] for table in ranked] == [
        ["2"],
        ["device_id:7", "2"],
    ]
    suggested = run("suggest devices.csv --bipartite -n 6").stdout.split()[1:]
    assert sorted(suggested) == ["1,", "2,", "3,", "4,"]


def test_formats_declare_kinds_directions_and_types():
    assert nc.read_graph(SAMPLES / "out.shop").nodes.tolist() == [
        "1",
        "target:2",
        "target:3",
        "2",
        "target:1",
        "target:4",
    ]
    assert nc.read_graph(SAMPLES / "cytoscape.sif").types == ("pd", "pp")
    write("arcs.gml", "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 2 target 1 ] ]")
    assert relations(graph_of("arcs.gml")) == {("", "2", "1"): 1}
    assert not graph_of("arcs.gml --no-directed").attributes


def test_several_tables_are_types():
    write("payments.csv", "sender,receiver,amount 1,2,5 3,4,7")
    write("devices.csv", "account_id,device_id 2,1 5,1")
    graph = graph_of("payments.csv --edges uses=devices.csv --bipartite --edge-feature amount")
    assert (graph.types, [own.directed for own in graph.attributes.relations]) == (("payments", "uses"), [True, False])
    assert weights(graph) == {("1", "2"): 5, ("3", "4"): 7, ("2", "device_id:1"): 1, ("5", "device_id:1"): 1}
    assert "sum of amount over incoming payments edges" in graph.features.columns
    write("labels.csv", "node,label 1,x 3,y")
    expected = {"1": "x", "2": "x", "3": "y", "4": "y", "5": "x"}
    for tables in ("payments.csv labels.csv", "labels.csv --edges payments.csv"):
        assert predicted(f"{tables} --edges devices.csv --bipartite -m nearest") == expected
    asked("payments.csv --edges devices.csv --bipartite --weight price", "No table of edges has the column 'price'")
    asked("payments.csv --edges payments.csv", "TYPE=FILE")


def test_an_edge_feature_is_not_asked_about_as_a_weight():
    write("edges.csv", "a,b,1700000000 b,c,1700000100")
    assert set(weights(graph_of("edges.csv --edge-feature 3")).values()) == {1}
    write("edges.csv", "source,target,amount,note a,b,-5,x b,c,2,y")
    assert set(weights(graph_of("edges.csv --edge-feature amount")).values()) == {1}
    asked("edges.csv --edge-feature note", "--type")
    assert graph_of("edges.csv --type note --weight none").types == ("x", "y")


def test_a_table_of_edges_is_written_with_what_it_carries():
    write("edges.csv", "sender,receiver,kind,amount a,b,x,5 a,b,y,2 c,a,x,1")
    graph = nc.read_graph("edges.csv", type="kind", edge_features=["amount"], node_features=pd.Series({"a": 1, "z": 2}))
    nc.write_graph(graph, "again.csv")
    again = nc.read_graph("again.csv", directed=True)
    assert (relations(again), again.nodes.tolist()) == (relations(graph), list("abcz"))


def test_labels_and_features_from_one_file():
    write("edges.csv", "source,target a,b b,c c,d")
    write("nodes.csv", "id,age,secret,team a,1,5,x b,2,5, c,3,6, d,4,6,y")
    finished = run("predict edges.csv --node-features nodes.csv --label team --skip secret")
    assert "'team' is not used as a feature" in finished.stderr or "free text: 'team'" in finished.stderr
    assert ("secret" not in finished.stderr, finished.stdout.count("predicted")) == (True, 2)
    asked("edges.csv --weight none --skip age", "--node-features")


def test_distances_to_neighbours():
    asked(f"{SAMPLES}/distances.npz", "--distances", "--no-distances")
    assert weights(graph_of(f"{SAMPLES}/distances.npz --distances"))[0, 2] == 0.1
    assert weights(graph_of(f"{SAMPLES}/distances.npz --no-distances"))[0, 2] == 10
    with pytest.raises(nc.InputError, match="distances=True"):
        nc.predict(load_npz(SAMPLES / "distances.npz"), {0: "a"})
    neighbours = kneighbors_graph(np.random.default_rng(0).normal(size=(60, 3)), 5, mode="distance").sorted_indices()
    save_npz("far.npz", neighbours)
    asked("far.npz", "--distances")
    neighbours.data = np.exp(-neighbours.data)
    save_npz("near.npz", neighbours)
    assert graph_of("near.npz").n_nodes == 60


@pytest.mark.parametrize(("options", "weight"), [("", 6), ("--distances", 0.5), ("--repeats max", 4)])
def test_repeated_entries_of_a_matrix(options, weight):
    graph = graph_of(f"{SAMPLES}/repeated.mtx {options}")
    assert (weights(graph), graph.n_nodes) == ({("1", "2"): weight}, 3)


def test_a_length_of_zero_in_a_matrix():
    asked(f"{SAMPLES}/zero_length.mtx --distances", "entry 1: A length of 0")


def test_a_rectangular_matrix():
    Path("x.mtx").write_text("%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 3\n2 1\n")
    asked("x.mtx", "--bipartite")
    assert set(weights(graph_of("x.mtx --bipartite"))) == {("1", "column:3"), ("2", "column:1")}


def test_a_least_weight_on_another_scale():
    write("string.txt", "protein1,protein2,combined_score a,b,150 b,c,900 c,d,999")
    warned = run("graph string.txt --min-weight 0.7 -o out.ncg --quiet").stderr
    assert "did you mean --min-weight 700?" in warned
    assert graph_of("string.txt --min-weight 700").n_edges == 2


def test_help_groups_the_options():
    sections = [part.split(":")[0] for part in run("predict --help").stdout.split("\n\n") if "--" in part]
    assert {"Options", "Output", "Reading labels", "Reading edges", "Node features"} <= set(sections)
    assert "Reading edges:" in run("store create --help").stdout
