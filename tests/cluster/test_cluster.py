"""A real cluster of two worker processes on loopback, against the same job on one machine."""

import os
import signal
from contextlib import nullcontext

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from typer.testing import CliRunner

import nodecast as nc
from nodecast import cluster
from nodecast.cli.app import build
from nodecast.cluster import loading
from nodecast.core.progress import listening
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


def spread(client, frame, **options):
    return loading.distribute_graph(client, dd.from_pandas(frame, npartitions=3, sort=False), EdgeOptions(**options))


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


def test_the_command_writes_what_it_does_on_one_machine(client, job, tmp_path):
    folder, _, labels = job
    pd.Series(labels, name="label").rename_axis("node").to_csv(tmp_path / "labels.csv")
    command = ["predict", str(folder), str(tmp_path / "labels.csv"), "-m", "wta:trees=2,tree=kruskal"]
    here, there = (
        CliRunner().invoke(build(), command + more) for more in ([], ["--scheduler", client.scheduler.address])
    )
    assert (there.exit_code, there.stdout) == (0, here.stdout)
    assert "held by the cluster" in there.stderr


def test_killing_a_worker_in_mid_run_changes_nothing(client, job):
    folder, _, labels = job
    victims = list(client.run(os.getpid).values())[:1]

    def kill_after_a_tree(description, total):
        kill = description == "Spanning trees"
        return nullcontext(lambda _: kill and victims and os.kill(victims.pop(), signal.SIGKILL))

    with listening(kill_after_a_tree):
        result = cluster.predict(folder, labels, "wta:trees=3", client)
    assert not victims
    expected = nc.predict(nc.read_graph(folder), labels, "wta:trees=3,tree=kruskal")
    np.testing.assert_array_equal(result.probabilities, expected.probabilities)
