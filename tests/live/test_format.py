"""A file of each format version stays in `stores/` and is never made again. All hold generated data."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import nodecast as nc
from nodecast.live.store import Store
from tests.graphs import path

STORES = Path(__file__).with_name("stores")


def run_sql(file, script):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)


def folder_bytes(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_version_1_with_edges_opens_whole(tmp_path):
    with Store.open(shutil.copy(STORES / "version-1-edges.db", tmp_path)) as store:
        assert (store.method, store.seed) == (nc.methods.WTA(trees=3), 7)
        assert store.classes == [7, "blue", "red", "unused"]
        assert store.graph.nodes.tolist() == ["007", "7", "é", "d", "alone", "e", ("f", 1)]
        assert list(zip(*store.graph.edges(), strict=True)) == [("007", "7", 4), ("é", "d", 0.25), ("d", "e", 2)]
        assert store.history().drop(columns=["time", "by"]).values.tolist() == [
            [2, "given", "007", "red"],
            [2, "given", "d", "blue"],
            [2, "given", "é", "red"],
            [3, "corrected", "d", 7],
            [6, "retracted", "é", None],
            [7, "given", ("f", 1), "blue"],
            [8, "given", "stranger", "red"],
        ]
        assert store.predict_all().labels.tolist() == ["red", "red", 7, 7, None, 7, "blue", "red"]
        store.learn("alone", "blue")
        assert store.predict("alone") == "blue"


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_version_1_with_points_opens_whole(tmp_path, kind):
    """Nodes 0 to 5 are (1, 0), (2, 0), (3, 0), (0, 11), (0, 12) and (0, 13), with k = 2; node 6 is (0, 14)."""
    with Store.open(shutil.copy(STORES / f"version-1-{kind}.db", tmp_path)) as store:
        assert (str(store.method), dict(store.labels), store.graph.n_edges) == ("auto", {0: 0, 3: 1}, 8)
        store.add_points([[0, 15], [4, 0]])
        assert [store.graph.to_scipy()[[node]].indices.tolist() for node in (7, 8)] == [[5, 6], [1, 2]]
        assert store.predict_all().labels.tolist() == [0, 0, 0, 1, 1, 1, 1, 1, 0]


def newer(file):
    Store.create(file, path(3)).close()
    run_sql(file, "PRAGMA user_version = 3")


def crashed_database(file):
    """Another program's, with a log that opening it would move into the file."""
    with closing(sqlite3.connect(file.with_name("own"))) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE labels (a); INSERT INTO labels VALUES (1)")
        for suffix in ("", "-wal"):
            shutil.copy(file.with_name(f"own{suffix}"), f"{file}{suffix}")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda file: None, "There is no store"),
        (Path.touch, "not a nodecast store"),
        (lambda file: file.write_text("node,label\n" * 500), "not a nodecast store"),
        (lambda file: run_sql(file, "PRAGMA user_version = 1; CREATE TABLE settings (a)"), "not a nodecast store"),
        (crashed_database, "not a nodecast store"),
        (newer, "format version 3.*newer"),
    ],
)
def test_other_files_are_refused_untouched(tmp_path, make, cause):
    make(tmp_path / "file")
    before = folder_bytes(tmp_path)
    with pytest.raises(nc.InputError, match=cause):
        Store.open(tmp_path / "file")
    if before:
        with pytest.raises(nc.InputError, match="exists already"):
            Store.create(tmp_path / "file", path(3))
    assert folder_bytes(tmp_path) == before


def test_a_store_that_a_newer_release_migrates_while_open_is_written_no_more(tmp_path):
    with Store.create(tmp_path / "s", path(3)) as store:
        run_sql(store.path, "PRAGMA user_version = 3")
        with pytest.raises(nc.InputError, match="format version 3"):
            store.learn(0, "a")


@pytest.mark.parametrize("harm", [lambda data: data[:-9000], lambda data: data[:-9000] + b"\1\2" + data[-8998:]])
def test_damage_is_noticed(tmp_path, harm):
    file = tmp_path / "s"
    Store.create(file, path(3000)).close()
    file.write_bytes(harm(file.read_bytes()))
    with pytest.raises(nc.InputError, match="is damaged"):
        Store.open(file)


def test_a_failed_creation_leaves_no_file(tmp_path):
    with pytest.raises(nc.InputError, match="cannot hold"):
        Store.create(tmp_path / "s", path(3), labels={0: frozenset()})
    assert folder_bytes(tmp_path) == {}


def test_a_log_left_by_another_store_is_not_read_into_a_new_one(tmp_path):
    (tmp_path / "s-wal").touch()
    with pytest.raises(nc.InputError, match="s-wal exists already"):
        Store.create(tmp_path / "s", path(3))


def everything(store):
    graph = store.graph
    edges = [part.tolist() for part in graph.edges()]
    return (
        graph.nodes.tolist(),
        edges,
        graph.info,
        store.history().values.tolist(),
        store.state,
        repr(store),
        store.seed,
    )


def damaged_openings(folder, flips, cuts):
    """How many damaged copies are refused, open as they were, and open with other contents."""
    file, rng, tally = folder / "s", np.random.default_rng(0), Counter()
    with Store.create(file, path(40), "wta:trees=3", ["a", "b", 7], 5, labels={0: "a", 39: "b"}) as store:
        for turn in range(200):
            store.update({turn % 37: ["a", "b", 7][turn % 3]}, by="Al", request_id=str(turn), state={"turn": turn})
        store.add_edges(["new"], [3], [0.5])
        expected = everything(store)
    data = np.fromfile(file, np.uint8)
    # Most of a small store is free space, so half of the flips go where there is something to harm.
    places = np.concatenate([rng.choice(len(data), flips // 2), rng.choice(np.flatnonzero(data), flips // 2)])
    flipped = (data ^ ((np.arange(len(data)) == at) << rng.integers(8)).astype(np.uint8) for at in places)
    for harmed in chain(flipped, (data[:-n] for n in [1, 4096, *rng.integers(1, len(data), cuts - 2)])):
        harmed.tofile(file)
        try:
            with Store.open(file) as store:
                tally["same" if everything(store) == expected else "other"] += 1
        except nc.InputError:
            tally["refused"] += 1
    return tally


def test_no_flipped_bit_and_no_cut_gives_other_contents(tmp_path):
    tally = damaged_openings(tmp_path, 1000, 200)
    assert (tally["other"], tally.total()) == (0, 1200)
    assert tally["refused"] > 600


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE labels SET label = 'b'",
        "DELETE FROM labels",
        "DELETE FROM labels; DELETE FROM changes WHERE change = 2",
        "UPDATE settings SET value = '1' WHERE name = 'seed'",
    ],
)
def test_check_and_backup_notice_damage_that_came_after_opening(tmp_path, script):
    with Store.create(tmp_path / "s", path(3), labels={0: "a"}) as store:
        store.check()
        run_sql(store.path, script)
        for action in (store.check, lambda: store.backup(tmp_path / "copy")):
            with pytest.raises(nc.InputError, match="is damaged"):
                action()
    assert list(folder_bytes(tmp_path)) == ["s"]


def test_version_1_is_not_upgraded_under_a_program_that_has_it_open_and_keeps_that_programs_last_writes(tmp_path):
    file = shutil.copy(STORES / "version-1-edges.db", tmp_path / "s")
    with closing(sqlite3.connect(file)) as older:
        older.executescript("INSERT INTO changes VALUES (9, ''); INSERT INTO labels VALUES (9, 0, 'alone', 'red')")
        for suffix in ("", "-wal"):  # as a crash would leave them
            shutil.copy(f"{file}{suffix}", tmp_path / f"crashed{suffix}")
        with pytest.raises(nc.StoreError, match="Stop that program"):
            Store.open(file)
    for name in ("s", "crashed"):
        with Store.open(tmp_path / name) as store:
            assert store.labels["alone"] == "red"
    assert sorted(folder_bytes(tmp_path)) == ["crashed", "s"]


def test_version_2_opens_whole(tmp_path):
    with Store.open(shutil.copy(STORES / "version-2.db", tmp_path)) as store:
        graph, rows, people = store.graph, store.graph.edge_list, store.graph.node_features
        assert list(zip(*graph.edges(), strict=True)) == [("a", "b", 11), ("c", "d", 16)]
        assert (rows.source.tolist(), rows.weight.tolist()) == ([0, 0, 1, 1, 2], [1, 2, -4, 8, 16])
        assert (graph.directed, graph.types) == (True, ("x", "y", "negative y"))
        assert rows.features["day"][:4].tolist() == [1, 2, 3, 4]
        assert str(people.numbers.ravel().tolist()) == "[30.0, nan, 50.0, 60.0]"
        assert people.levels[0].take(people.categories[:, 0]).to_pylist() == ["York", "York", "Bath", "Hull"]
        assert (store.method, store.seed, store.state) == (nc.methods.WTA(trees=3), 7, {"keys": ["blue", 7]})
        assert store.history().drop(columns="time").values.tolist() == [
            [2, "given", "a", "red", "Al"],
            [6, "corrected", "a", 7, "Zoë"],
            [6, "given", "é", "blue", "Zoë"],
        ]
        assert (store.update({"a": 7, "é": "blue"}, request_id="1", state={"keys": ["blue", 7]})) == 2
