import time
import tracemalloc
from types import SimpleNamespace

import numpy as np
import psutil
import pyarrow as pa
import pytest
from typer.testing import CliRunner

import nodecast as nc
from nodecast.cli.app import build
from nodecast.core import memory
from tests.graphs import path


@pytest.fixture
def system(tmp_path, monkeypatch):
    """`system(memberships, files)` is a machine with 8 GB free and 1 GB of swap, on which this process holds 1 GB."""
    monkeypatch.delenv("NODECAST_MEMORY_GB", raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8e9, total=9e9))
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(free=1e9))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=3e9, shared=2e9))
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)

    def set_up(memberships, files):
        for name, text in {"cgroup": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return set_up


@pytest.mark.parametrize(
    ("memberships", "files", "gigabytes"),
    [
        ("", {}, 9),
        ("0::/", {"memory.max": "max"}, 9),
        ("0::/", {"memory.max": 4 * 10**9}, 3),
        ("0::/slurm/job/step", {"slurm/job/memory.max": 3 * 10**9, "slurm/job/step/memory.max": "max"}, 2),
        ("5:cpu:/a\n4:memory:/docker/abc\n0::/", {"memory/memory.limit_in_bytes": 5 * 10**9}, 4),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 9223372036854771712}, 9),
    ],
)
def test_the_tightest_limit_counts(system, memberships, files, gigabytes):
    system(memberships, files)
    assert memory.spare_memory() == gigabytes * 1e9


def test_the_user_sets_or_lifts_the_limit(system, monkeypatch):
    for text, spare in (("2.5", 1.5e9), ("inf", np.inf)):
        monkeypatch.setenv("NODECAST_MEMORY_GB", text)
        assert memory.spare_memory() == spare
    for text in ("8G", "nan", "-1"):
        monkeypatch.setenv("NODECAST_MEMORY_GB", text)
        with pytest.raises(nc.InputError, match="NODECAST_MEMORY_GB must be"):
            memory.spare_memory()


def test_a_small_job_asks_nothing(monkeypatch):
    monkeypatch.setattr(memory, "spare_memory", None)
    assert nc.predict(path(3), {0: "a", 2: "b"}, "vote")[1] == "a"


@pytest.mark.parametrize("method", nc.methods.NAMES)
def test_every_method_refuses_before_it_starts(system, method):
    with pytest.raises(nc.WorkLimitError, match=r"10,000 classes, needs about [\d,.]+ GB more memory, and 9.0 GB is"):
        nc.predict(path(100_000), {node: node % 10_000 for node in range(100_000)}, method)


@pytest.mark.parametrize("method", ["auto", "harmonic", "pounce", "perceptron:trees=3,tree=mst", "ising:beta=1"])
def test_a_learner_refuses_too_many_classes_and_goes_on(system, method):
    model = nc.learner(path(100_000), method)
    with pytest.raises(nc.WorkLimitError, match="100,000 new classes"):
        model.learn_many(dict(enumerate(range(100_000))))
    model.learn_many({0: "a", 2: "b"})
    assert (model.classes, model.predict(3)) == (["a", "b"], "b")
    with pytest.raises(nc.WorkLimitError, match="100,000 new classes"):
        nc.learner(path(100_000), method, classes=range(100_000))


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda graph: nc.learner(graph, "wta"), "Keeping 17 trees of 100 nodes"),
        (lambda graph: nc.interpolate(graph, {0: 1, 9: 2}), "Interpolating on 99 edges"),
        (lambda graph: nc.rank(graph, [0, 1]), "A table of 100 rows"),
        (lambda graph: nc.Graph.from_scipy(graph.to_scipy()), "Copying a matrix of 198 entries"),
        (lambda _: nc.Graph.from_features(np.eye(20)), "Joining 20 points to 10 neighbours"),
    ],
)
def test_other_work_is_refused_too(monkeypatch, work, cause):
    graph = path(100)
    monkeypatch.setattr(memory, "UNCHECKED", 0)
    monkeypatch.setenv("NODECAST_MEMORY_GB", "0.001")
    with pytest.raises(nc.WorkLimitError, match=cause):
        work(graph)


@pytest.mark.parametrize(("name", "work"), [("edges.csv", "Reading"), ("edges.parquet", "Reading"), ("-", "Parsing")])
def test_a_file_too_large_is_refused(tmp_path, monkeypatch, name, work):
    monkeypatch.chdir(tmp_path)
    nc.write_graph(path(100), name)
    monkeypatch.setattr(memory, "UNCHECKED", 0)
    monkeypatch.setenv("NODECAST_MEMORY_GB", "0.001")
    outcome = CliRunner().invoke(build(), ["graph", name, "-o", "graph.ncg"], input="a,b\n")
    assert (outcome.exit_code, outcome.stderr.split()[1]) == (2, work)
    with pytest.raises(nc.WorkLimitError, match="Making a graph of 99 rows"):
        path(100)


@pytest.mark.parametrize("name", ["edges.csv", "edges.parquet"])
def test_the_columns_of_ids_are_gone_before_the_graph_is_built(tmp_path, monkeypatch, name):
    ends = [
        [f"a_rather_long_name_for_node_{node}" for node in column] for column in np.arange(40_000).reshape(2, -1) % 99
    ]
    nc.write_table(dict(zip(("source", "target"), ends, strict=True)), tmp_path / name)
    before, held = pa.total_allocated_bytes(), []

    def measure(*_):
        # Arrow's reading threads drop their references a moment after they have delivered.
        deadline = time.monotonic() + 10
        while pa.total_allocated_bytes() - before >= 100_000 and time.monotonic() < deadline:
            time.sleep(0.01)
        held.append(pa.total_allocated_bytes() - before)

    monkeypatch.setattr("nodecast.graph.edge_list.check_memory", measure)
    assert nc.read_graph(tmp_path / name).n_nodes == 99
    assert held[0] < 100_000  # the columns hold over a million bytes


@pytest.mark.parametrize("method", ["auto", "wta", "harmonic", "poisson", "vote", "nearest"])
def test_the_estimate_is_near_the_truth(method, monkeypatch):
    monkeypatch.setattr(pa, "allocate_buffer", bytearray)  # tracemalloc does not see Arrow's pool
    ends = np.random.default_rng(0).integers(8000, size=(2, 40_000))
    graph, labels = nc.Graph.from_edges(*ends), {node: node % 48 for node in ends[0, :500].tolist()}
    task = nc.predict(graph, labels, method).task  # and the kernels are loaded
    tracemalloc.start()
    try:
        _ = nc.predict(graph, labels, method).confidence
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0.5 * peak < nc.methods.resolve(method).footprint.of(task) < 1.1 * peak
