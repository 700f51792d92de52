"""No output destroys an input or a store, and every console and redirection gets what was written."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

import nodecast as nc
from nodecast.cli import main
from nodecast.cli.app import build
from nodecast.cli.options import text
from nodecast.cli.output import Output
from nodecast.cli.running import runnable
from nodecast.io.writers import write_table

LABELS = "node,label\na,x\nc,y\n"
PREDICT = "predict edges.csv -m nearest -q"
posix = pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd and signals")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("edges.csv").write_text("source,target\na,b\nb,c\n")
    Path("l.csv").write_text(LABELS)


def run(line, app=None):
    return CliRunner().invoke(app or build(), line.split(), catch_exceptions=False)


@pytest.mark.parametrize("given", ["l.csv", "~/l.csv", "symbolic.csv"])
@pytest.mark.parametrize("output", ["~/l.csv", "folder/../l.csv", "symbolic.csv", "hard.csv"])
def test_an_input_is_kept_however_it_is_spelt(given, output):
    os.mkdir("folder")
    os.symlink("l.csv", "symbolic.csv")
    os.link("l.csv", "hard.csv")
    finished = run(f"{PREDICT} {given} -o {output}")
    assert (finished.exit_code, "is an input" in finished.stderr) == (2, True)
    assert Path("l.csv").read_text() == LABELS


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_file_on_standard_input_is_kept(name, monkeypatch, capsys):
    with open("l.csv") as labels, pytest.raises(SystemExit, match="2"):  # noqa: PT012
        monkeypatch.setattr(sys, "stdin", labels)
        main(f"{PREDICT} {name} -o l.csv".split())
    assert "is an input" in capsys.readouterr().err
    assert Path("l.csv").read_text() == LABELS


def test_a_part_of_an_input_folder_is_kept():
    os.mkdir("parts")
    write_table({"source": ["a", "b"], "target": ["b", "c"]}, "parts/0.parquet")
    assert "is an input" in run("predict parts l.csv -o parts/0.parquet").stderr


@pytest.mark.parametrize("value", ["l.csv", "kind=l.csv"])
def test_a_new_option_is_protected_without_being_listed(value):
    def command(output: Output, more: Annotated[list[str] | None, text("TABLE", "", "--more")] = None):
        output.write({"a": [1]})

    app = typer.Typer()
    app.command()(runnable(command))
    assert "is an input" in run(f"--more edges.csv --more {value} -o l.csv", app).stderr
    assert Path("l.csv").read_text() == LABELS


def test_an_earlier_result_is_replaced_even_if_it_is_named_as_the_method_is():
    assert [run(f"{PREDICT} l.csv -o nearest").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "line",
    [f"{PREDICT} l.csv -o", f"{PREDICT} l.csv --plot", "evaluate edges.csv l.csv --report", "graph edges.csv -o"],
)
def test_no_command_replaces_a_store(line):
    nc.Store.create("clubs.svg", nc.read_graph("edges.csv"), "nearest", labels={"a": "x"}).close()
    before = Path("clubs.svg").read_bytes()
    assert "belongs to a store" in run(f"{line} clubs.svg").stderr
    assert Path("clubs.svg").read_bytes() == before


@pytest.mark.parametrize("name", ["other.db", "other.db-journal", "other.db-wal"])
def test_python_does_not_replace_a_database_or_its_journal(name):
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("create table kept (value)")
    with pytest.raises(nc.InputError, match="belongs to a store"):
        nc.write_graph(nc.read_graph("edges.csv"), name)


@posix
def test_a_redirection_is_written_through():
    Path("log.txt").write_text("before\n")
    with open("log.txt", "a") as log:
        write_table({"a": [1]}, f"/dev/fd/{log.fileno()}")
        line = f"{PREDICT} l.csv -o /dev/stdout".split()
        subprocess.run([sys.executable, "-m", "nodecast", *line], stdout=log, check=True)
        log.write("after\n")
    lines = Path("log.txt").read_text().splitlines()
    assert (lines[:4], lines[7:]) == (["before", "a", "1", "node,label,confidence,status"], ["after"])


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_write_that_is_terminated_leaves_the_old_file_and_nothing_else(name):
    script = f"""
import signal
from nodecast.io.atomic import writing
signal.signal(signal.{name}, signal.SIG_DFL)
with writing("l.csv") as stream:
    stream.write(b"half")
    signal.raise_signal(signal.{name})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -getattr(signal, name)
    assert (sorted(os.listdir()), Path("l.csv").read_text()) == (["edges.csv", "l.csv"], LABELS)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("methods", "nearest"),
        ("predict --help", "--output"),
        ("inspect edges.csv wide.csv", "\\u732b"),
        (f"{PREDICT} wide.csv", "a,猫,1,given"),
    ],
)
def test_a_console_that_is_not_utf8(line, shown, encoding, monkeypatch):
    Path("wide.csv").write_text("node,label\na,猫\nc,犬\n", encoding="utf-8")
    with open("console", "w", encoding=encoding) as console, pytest.raises(SystemExit, match="0"):  # noqa: PT012
        monkeypatch.setattr(sys, "stdout", console)
        monkeypatch.setattr(sys, "stderr", console)
        main(line.split())
    assert shown.encode() in Path("console").read_bytes()
