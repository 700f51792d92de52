"""A real cluster of two worker processes on loopback, against the same job on one machine."""

import io
import os
import signal
from contextlib import nullcontext
from operator import attrgetter

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask import delayed
from distributed import Client, LocalCluster
from scipy.sparse import csr_array
from typer.testing import CliRunner

import nodecast as nc
from nodecast import cluster
from nodecast.cli.app import build
from nodecast.cluster import distributed, loading, partitions
from nodecast.core.progress import listening
from nodecast.io.node_features import NodeFeatureOptions
from nodecast.tables.edges import EdgeOptions
from nodecast.trees.shortest_paths import shortest_paths


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as workers, Client(workers) as client:
        yield client


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(loading, "BLOCK_ROWS", 1500)
    monkeypatch.setattr(distributed, "BAND", 1)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Three communities with repeated rows, loops, and a part that no label reaches, in three Parquet files."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("edges")
    source = rng.integers(300, size=2000)
    target = np.where(
        rng.random(2000) < 0.85, source % 3 + 3 * rng.integers(100, size=2000), rng.integers(300, size=2000)
    )
    edges = pd.DataFrame({"source": [*source, 500], "target": [*target, 501]}).map("n{}".format)
    edges["weight"] = rng.uniform(0.1, 2, len(edges))
    for number, start in enumerate(range(0, len(edges), 700)):
        edges[start : start + 700].to_parquet(folder / f"part-{number}.parquet", index=False)
    return folder, edges, {f"n{node}": "abc"[node % 3] for node in range(30)} | {"stranger": "a"}


def in_parts(frame):
    return dd.from_pandas(frame, npartitions=3, sort=False)


def spread(client, frame, **options):
    return loading.distribute_graph(client, in_parts(frame), EdgeOptions(**options), NodeFeatureOptions())


def assert_alike(there, here):
    assert (there.nodes.tolist(), there.status.tolist()) == (here.nodes.tolist(), here.status.tolist())
    np.testing.assert_allclose(there.probabilities, here.probabilities, atol=2e-3)
    assert there.labels.tolist() == here.labels.tolist()
    assert (there.info["notes"], repr(there.graph)) == (here.info["notes"], repr(here.graph))


@pytest.fixture(scope="module")
def accounts():
    """Features of most nodes and of two without edges. One level is only in the last part, and two columns leak."""
    rng, number = np.random.default_rng(1), np.array([*range(5, 300), 600, 601])
    frame = pd.DataFrame(rng.normal(number[:, None] % 3, 6, (len(number), 17))).add_prefix("x")
    frame.insert(0, "node", [f"n{node}" for node in number])
    frame["x0"] = frame["x0"].where(number > 110)
    frame["town"] = np.where(number > 280, "Ayr", rng.choice(["Bath", "Hull"], len(number)))
    frame["verdict"] = ["abc"[node % 3] for node in number]
    frame["checked"] = np.where(number < 90, rng.random(len(number)), np.nan)
    return frame


@pytest.fixture(scope="module")
def payments(job):
    """Directed rows of two types, of which the second is only in the last part and has no fees."""
    rng, frame = np.random.default_rng(2), job[1].rename(columns={"source": "sender", "target": "receiver"})
    kind = np.where(np.arange(len(frame)) < 1500, "card", "wire")
    fee = np.where(kind == "card", rng.random(len(frame)), np.nan)
    return frame.assign(weight=rng.lognormal(0, 3, len(frame)), type=kind, fee=fee)


MANY_LABELS = {f"n{node}": "abc"[node % 3] for node in range(90)}


@pytest.mark.parametrize("method", ["auto", "harmonic", "wta:trees=3,tree=kruskal", "wta:tree=mst"])
def test_a_cluster_predicts_what_one_machine_does(client, job, method):
    folder, _, labels = job
    there, here = (
        cluster.predict(folder, labels, method, client, 5),
        nc.predict(nc.read_graph(folder), labels, method, 5),
    )
    assert (there.nodes.tolist(), there.labels.tolist()) == (here.nodes.tolist(), here.labels.tolist())
    np.testing.assert_allclose(there.probabilities, here.probabilities, atol=1e-5)
    assert (there.info["method"], there.info["exact"]) == (here.info["method"], here.info["exact"])
    for name in ("merged_rows", "self_loops"):
        assert there.graph.info[name] == here.graph.info[name] > 0


def test_auto_takes_directions_types_and_features_though_a_worker_is_killed(client, payments, accounts):
    victims, options = list(client.run(os.getpid).values())[:1], {"weight": "weight", "edge_features": ["fee"]}

    def kill_in_the_first_round(description, total):
        steps = iter(range(total if description == "Weighing evidence" else 0))
        return nullcontext(lambda _: next(steps, 0) == 2 and os.kill(victims.pop(), signal.SIGKILL))

    with listening(kill_in_the_first_round):
        there = cluster.predict(
            in_parts(payments), MANY_LABELS, client=client, node_features=in_parts(accounts), **options
        )
    assert not victims
    assert_alike(there, nc.predict(nc.read_graph(payments, node_features=accounts, **options), MANY_LABELS))
    assert repr(there.graph).endswith("directed, 2 types, 1 edge feature, 20 features>")
    assert sum("is not used as a feature" in note for note in there.info["notes"]) == 2
    with pytest.raises(nc.InputError, match="stay on the cluster"):
        _ = there.graph.features


def test_auto_takes_several_tables_signs_and_counts(client, job):
    edges = job[1].replace({"source": {"n500": 300}, "target": {"n501": 301}}).astype({"source": str, "target": str})
    edges[["source", "target"]] = edges[["source", "target"]].map(lambda name: int(name.lstrip("n")))
    mirrored = pd.concat([edges[:400], edges[:400].rename(columns={"source": "target", "target": "source"})])
    votes = edges[400:].assign(weight=edges.weight * np.where(edges.source % 3 == edges.target % 3, 1, -1))
    tables = {"friend": mirrored[1:].reset_index(drop=True), "vote": votes.reset_index(drop=True)}
    words = csr_array(np.random.default_rng(0).poisson(0.05, (302, 200)))
    options, labels = {"signed": True, "min_weight": 0.3, "node_features": words}, {n: n % 3 for n in range(30)}
    there = cluster.predict({name: in_parts(own) for name, own in tables.items()}, labels, client=client, **options)
    assert_alike(there, nc.predict(nc.read_graph(tables, **options), labels))


def test_other_methods_say_what_they_leave_out(client, payments):
    there = cluster.predict(in_parts(payments), MANY_LABELS, "wta:tree=mst", client, weight="none")
    assert there.info["notes"] == ["wta leaves out the graph's directions, types of edge; auto uses them"]


@pytest.mark.parametrize("index", [np.arange(300), np.arange(300) * 2, np.r_[0:100, 400:600]])
def test_features_go_by_a_frames_index_in_every_part(client, index):
    frame = pd.DataFrame({"x": index + 0.5}, index)
    parts = dd.from_delayed(
        [delayed(frame[:100].reset_index(drop=True) if index[99] == 99 else frame[:100]), delayed(frame[100:])]
    )
    edges = in_parts(pd.DataFrame({"source": index[:-1], "target": index[1:]}))
    held = loading.distribute_graph(client, edges, EdgeOptions(), NodeFeatureOptions(parts))
    numbers = held.attributes.node_features.per_node(attrgetter("numbers"))
    np.testing.assert_array_equal(numbers[:, 0], held.graph.nodes + 0.5)


@pytest.mark.parametrize("files", [[range(299, -1, -1)], [range(100, 300), range(100)]])
def test_an_index_saved_as_its_bounds_holds_in_every_part(client, files, tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "PART_ROWS", 70)
    for number, rows in enumerate(files):
        pd.DataFrame({"x": np.array(rows) + 0.5}, rows).to_parquet(tmp_path / f"{number}.parquet", row_group_size=70)
    edges = pd.DataFrame({"source": range(299), "target": range(1, 300)})
    held = loading.distribute_graph(client, in_parts(edges), EdgeOptions(), NodeFeatureOptions(tmp_path))
    here = nc.read_graph(edges, node_features=tmp_path).features.numbers
    for numbers in (here, held.attributes.node_features.per_node(attrgetter("numbers"))):
        np.testing.assert_array_equal(numbers[:, 0], np.arange(300) + 0.5)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ("mirrored", {}),
        ("mirrored but for one row", {}),
        ("plain", {"weight": "none"}),
        ("plain", {"weight": "none", "repeats": "sum"}),
        ("plain", {"distances": True, "min_weight": 1.0}),
    ],
)
def test_rows_merge_as_on_one_machine(client, job, shape, options):
    edges = job[1]
    if shape != "plain":
        edges = pd.concat([edges, edges.rename(columns={"source": "target", "target": "source"})], ignore_index=True)
        edges = edges if shape == "mirrored" else edges[1:]
    network, graph = spread(client, edges, **options)[1], nc.read_graph(edges, **options).adjacency
    np.testing.assert_allclose(network.degree, graph.degree)
    np.testing.assert_array_equal(network.component, graph.component)
    nodes = np.arange(9, dtype=np.int32)
    np.testing.assert_array_equal(network.nearest(nodes, nodes % 3), shortest_paths(graph, nodes, nodes % 3).tag)


def test_the_scheduler_knows_how_large_the_blocks_are(client, job):
    operator = spread(client, job[1]).operator
    sizes = client.nbytes([block.key for block in operator.weights.futures], summary=False)
    assert sum(sizes.values()) > 12 * operator.neighbours.sum()


def test_bad_input_names_the_cause(client, job):
    folder, edges, labels = job
    with pytest.raises(nc.InputError, match=r"Partition 2 .* has the weight -1"):
        spread(client, edges.assign(weight=[*edges.weight[:-1], -1]))
    with pytest.raises(nc.InputError, match="not ising"):
        cluster.predict(folder, labels, "ising", client)
    with pytest.raises(nc.InputError, match="not mine"):
        cluster.predict(folder, labels, type("Mine", (nc.methods.Harmonic,), {})(), client)
    with pytest.raises(nc.InputError, match="Dask DataFrame"):
        cluster.predict(edges, labels, client=client)
    result = cluster.predict(folder, labels, "wta:trees=1", client)
    assert (result.info["tree"], result.info["exact"]) == ("kruskal", False)
    with pytest.raises(nc.InputError, match="stay on the cluster"):
        result.graph.edges()


@pytest.mark.parametrize("attributed", [False, True])
def test_the_command_writes_what_it_does_on_one_machine(client, job, payments, accounts, tmp_path, attributed):
    folder, _, labels = job
    pd.Series(labels, name="label").rename_axis("node").to_csv(tmp_path / "labels.csv")
    command = ["predict", str(folder), str(tmp_path / "labels.csv"), "-m", "wta:trees=2,tree=kruskal"]
    if attributed:
        payments.drop(columns=["type", "weight"]).to_parquet(tmp_path / "payments.parquet")
        accounts.assign(verdict=accounts.verdict[:30]).to_parquet(tmp_path / "accounts.parquet")
        command[1:] = [str(tmp_path / "payments.parquet"), "--node-features", str(tmp_path / "accounts.parquet")]
        command += ["--label", "verdict", "--skip", "checked", "--weight", "none"]
    here, there = (
        CliRunner().invoke(build(), command + more) for more in ([], ["--scheduler", client.scheduler.address])
    )
    assert there.exit_code == 0, there.stderr
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(one.stdout)) for one in (there, here)), atol=2e-3)
    assert ("directed edges" in there.stderr) == attributed
    assert "held by the cluster" in there.stderr


def test_labels_without_a_header_are_read_for_a_tree(client, tmp_path):
    pd.DataFrame({"source": [*"abc"], "target": [*"bcd"]}).to_parquet(edges := tmp_path / "edges.parquet")
    (labels := tmp_path / "labels.csv").write_text("a,x\nd,y\n")
    command = ["predict", str(edges), str(labels), "-m", "wta:trees=1", "--scheduler", client.scheduler.address]
    assert pd.read_csv(io.StringIO(CliRunner().invoke(build(), command).stdout))["label"].tolist() == [*"xxyy"]


def test_killing_a_worker_in_mid_run_changes_nothing(client, job):
    folder, _, labels = job
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:1]

    def kill_after_a_tree(description, total):
        kill = description == "Spanning trees"
        return nullcontext(lambda _: kill and victims and os.kill(victims.pop(), signal.SIGKILL))

    with listening(kill_after_a_tree):
        result = cluster.predict(folder, labels, "wta:trees=3", client)
    assert not victims
    expected = nc.predict(nc.read_graph(folder), labels, "wta:trees=3,tree=kruskal")
    np.testing.assert_array_equal(result.probabilities, expected.probabilities)


@pytest.mark.parametrize("cells", [2_000_000, 200])
def test_rows_without_ids_are_placed_or_asked_about_as_on_one_machine(client, tmp_path, monkeypatch, cells):
    monkeypatch.setattr(partitions, "HEAD_CELLS", cells)
    edges, order = in_parts(pd.DataFrame({"source": range(299), "target": range(1, 300)})), np.arange(300) * 7 % 300
    pd.DataFrame({"age": order % 9, "x": order + 0.5, "n": order}).to_parquet(tmp_path / "0.parquet")

    def numbers(**options):
        held = loading.distribute_graph(client, edges, EdgeOptions(), NodeFeatureOptions(tmp_path, **options))
        return held.attributes.node_features.per_node(attrgetter("numbers"))[:, 1] - 0.5

    with pytest.raises(nc.InputError, match="does 'n' hold the nodes' ids"):
        numbers()
    np.testing.assert_array_equal(numbers(id="n"), np.arange(300))
    np.testing.assert_array_equal(numbers(id="none"), order)
    np.testing.assert_array_equal(numbers(skip=["n"]), order)


def test_a_column_of_lengths_is_asked_about(client, job):
    with pytest.raises(nc.InputError, match="sounds like a length"):
        cluster.predict(in_parts(job[1].rename(columns={"weight": "distance"})), job[2], client=client)
