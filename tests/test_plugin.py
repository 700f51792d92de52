"""A method in a separate package, built as a wheel and unpacked on the path, works wherever a built-in one does."""

import importlib
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import nodecast as nc
from nodecast.cli.commands.methods import command as list_methods
from nodecast.methods import as_text, resolve
from tests.graphs import path

LABELS, EXPECTED = {0: "a", 5: "b"}, list("aaabbb")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(Path(__file__).with_name("plugin"))).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def hops(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    return importlib.import_module("nodecast_hops").Hops


def register(folder, monkeypatch, line):
    (info := folder / "other-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: other\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[nodecast.methods]\n{line}\n")
    monkeypatch.syspath_prepend(folder)


def test_it_keeps_the_contract(hops):
    nc.check_method(hops)


def test_it_predicts_learns_and_is_evaluated_by_name(hops):
    result = nc.predict(path(6), LABELS, "Hops:decay=0.1")
    assert (result.labels.tolist(), result.method) == (EXPECTED, hops(0.1))
    model = nc.learner(path(6), "hops")
    model.learn_many(LABELS)
    assert [model.predict(node) for node in range(6)] == EXPECTED
    comparison = nc.evaluate(path(40), {node: node // 20 for node in range(40)}, methods=["hops", hops(0.1)])
    assert {"hops", "hops:decay=0.1"} <= set(comparison["method"])


def test_a_store_keeps_it(hops, tmp_path):
    with nc.Store.create(tmp_path / "s.db", path(6), method=hops(0.1)) as store:
        store.learn_many(LABELS)
    with nc.Store.open(tmp_path / "s.db") as store:
        assert ([store.predict(node) for node in range(6)], store.method) == (EXPECTED, hops(0.1))


def test_the_command_runs_and_lists_it(hops, site, saved, capsys):
    files = saved("source,target\n0,1\n1,2\n2,3\n3,4\n4,5\n", "edges.csv"), saved("node,label\n0,a\n5,b\n")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}
    command = [sys.executable, "-m", "nodecast", "predict", *files, "-m", "hops:decay=0.1"]
    rows = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [row.split(",")[1] for row in rows[1:]] == EXPECTED
    list_methods()
    assert "hops\n    Each label votes with a weight" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "name", "message"),
    [
        ("broken = no_such_module:Method", "broken", "could not be loaded from no_such_module"),
        ("odd = os:getcwd", "odd", "not a subclass of nodecast.Method"),
        ("hops = os:getcwd", "hops", "Several packages register"),
    ],
)
def test_a_bad_entry_point_is_named_and_harms_no_other(line, name, message, hops, tmp_path, monkeypatch, capsys):
    register(tmp_path, monkeypatch, line)
    with pytest.raises(nc.InputError, match=message):
        resolve(name)
    list_methods()
    assert message in capsys.readouterr().out


def test_an_entry_point_may_have_another_name_but_not_a_built_in_one(hops, tmp_path, monkeypatch):
    register(tmp_path, monkeypatch, "wta = nodecast_hops:Hops\nBy_Hops = nodecast_hops:Hops")
    assert (resolve("wta"), resolve("by-hops")) == (nc.methods.WTA(), hops())
    assert resolve(as_text(hops(0.1))) == hops(0.1)


def test_a_method_that_no_text_leads_back_to_cannot_be_saved():
    @dataclass(frozen=True)
    class Nearest(nc.methods.Nearest):
        pass

    with pytest.raises(nc.InputError, match="entry point nearest = "):
        as_text(Nearest())
    with pytest.raises(nc.InputError, match="options cannot be written as text"):
        as_text(nc.methods.WTA(tree=lambda graph, seed: graph))
