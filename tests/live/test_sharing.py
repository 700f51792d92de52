"""Other threads, other processes, copies and read-only disks."""

import multiprocessing
import os
import shutil
import sqlite3
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import nodecast as nc
from nodecast.live import locks, log
from nodecast.live.store import Store
from tests.graphs import path
from tests.live.test_store import weights

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="forks, and changes permissions")
STORES = Path(__file__).with_name("stores")


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "s", path(6), "nearest") as store:
        yield store


def labels_in(file):
    with Store.open(file) as store:
        return dict(store.labels)


@contextmanager
def another_process():
    """It is forked before any store is open, so it shares nothing with one."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        yield lambda function, *arguments: pool.apply(function, arguments)


def learn(file, node, label, patience=locks.PATIENCE):
    locks.PATIENCE = patience
    with Store.open(file) as store:
        store.learn(node, label)


def test_copying_an_open_store_loses_no_later_write(tmp_path):
    with another_process() as elsewhere, Store.create(tmp_path / "s", path(6), "nearest") as store:
        store.learn(0, "a")
        shutil.copy(store.path, tmp_path / "copy")
        assert elsewhere(labels_in, store.path) == {0: "a"}
        elsewhere(learn, store.path, 1, "b")
        store.learn(2, "c")
    assert labels_in(store.path) == {0: "a", 1: "b", 2: "c"}
    assert labels_in(tmp_path / "copy") == {0: "a"}
    assert sorted(os.listdir(tmp_path)) == ["copy", "s"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs open file description locks")
def test_copying_in_the_midst_of_a_write_lets_no_other_process_in(tmp_path, monkeypatch):
    def append_and_copy(database, change, append=log.append):
        append(database, change)
        shutil.copy(store.path, tmp_path / "copy")
        with pytest.raises(nc.StoreError, match="Another process"):
            elsewhere(learn, store.path, 1, "b", 0.05)

    with another_process() as elsewhere, Store.create(tmp_path / "s", path(6), "nearest") as store:
        monkeypatch.setattr(log, "append", append_and_copy)
        store.learn(0, "a")
    assert labels_in(store.path) == {0: "a"}


def test_backups_among_writes_each_hold_a_whole_number_of_them(store, tmp_path):
    def write():
        with Store.open(store.path) as other:
            for turn in range(60):
                other.update(dict.fromkeys(range(6), turn))

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        for turn in range(10):
            store.backup(tmp_path / str(turn))
            assert list(labels := labels_in(tmp_path / str(turn))) in ([], [*range(6)])
            assert len(set(labels.values())) <= 1
        writing.result()
    with pytest.raises(nc.InputError, match="exists already"):
        store.backup(store.path)


def test_an_open_store_follows_a_backup_that_is_copied_over_it(store, tmp_path):
    store.learn(0, "a")
    store.backup(tmp_path / "backup")
    store.learn(5, "b")
    assert store.predict(4) == "b"
    shutil.copyfile(tmp_path / "backup", store.path)
    assert store.predict(4) == "a"
    store.learn(3, "c")
    assert labels_in(store.path) == {0: "a", 3: "c"}


def test_a_store_that_was_replaced_takes_no_write_that_would_be_lost(store, tmp_path):
    store.backup(tmp_path / "backup")
    (tmp_path / "backup").replace(store.path)
    with pytest.raises(nc.StoreError, match="moved, replaced or deleted"):
        store.learn(0, "a")


def test_a_store_that_another_program_gave_a_write_ahead_log_is_switched_back(store, tmp_path):
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    store.learn(0, "a")
    assert labels_in(shutil.copy(store.path, tmp_path / "copy")) == {0: "a"}


@contextmanager
def read_only(files):
    """Copies of the files, in a folder that cannot be written. Permissions do not bind root, so it steps down."""
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            os.chmod(shutil.copy(file, folder), 0o444)
        os.chmod(folder, 0o555)
        if root := os.getuid() == 0:
            os.setresuid(65534, 65534, 0)
        try:
            yield Path(folder)
        finally:
            if root:
                os.setresuid(0, 0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="changes the user")
@pytest.mark.parametrize("version", [1, 2])
def test_a_store_on_a_read_only_disk_is_exported_and_left_alone(tmp_path, version):
    original = STORES / "version-1-edges.db"
    with Store.open(upgraded := Path(shutil.copy(original, tmp_path))) as store:
        expected = store.predict_all().to_frame(), store.history()
    with read_only([original if version == 1 else upgraded]) as folder, Store.open(folder / original.name) as store:
        assert store.predict_all().to_frame().equals(expected[0])
        assert store.history().equals(expected[1])
        store.check()
        with pytest.raises(nc.StoreError, match="must be writable"):
            store.learn("d", "red")
        assert os.listdir(folder) == [original.name]


def test_sqlite_gets_a_plain_path_and_only_keywords(tmp_path, monkeypatch):
    """Its URIs refuse the server of a UNC path, and from Python 3.15 only the path may go by position."""
    paths = []

    def connect(location, /, *, connect=sqlite3.connect, uri=False, **options):
        paths.append((os.path.isabs(location), uri))
        return connect(location, **options)

    monkeypatch.setattr(sqlite3, "connect", connect)
    with Store.create(f"/{tmp_path}/file: s?mode=ro", path(3), "nearest") as store:
        store.learn(0, "a")
        store.backup(tmp_path / "copy")
    assert set(paths) == {(True, False)}


def write_many(file, writer):
    with Store.open(file) as store, ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda turn: store.learn(f"{writer} {turn}", writer), range(20)))
        store.add_edges([writer], [0])


def test_processes_and_threads_lose_no_write(tmp_path):
    Store.create(tmp_path / "s", path(3), "nearest").close()
    write_many(tmp_path / "s", "a")
    with multiprocessing.get_context("fork").Pool(3) as pool:
        pool.starmap(write_many, [(tmp_path / "s", writer) for writer in "bcd"])
    with Store.open(tmp_path / "s") as store:
        assert dict(store.labels) == {f"{writer} {turn}": writer for writer in "abcd" for turn in range(20)}
        assert weights(store.graph).keys() == set(map(frozenset, ["01", "12", "a0", "b0", "c0", "d0"]))


@pytest.mark.parametrize("inherited", [True, False])
def test_a_forked_child_loses_no_write_when_its_parent_closes(store, inherited):
    context = multiprocessing.get_context("fork")
    turn = context.Barrier(2, timeout=300)

    def child():
        own = store if inherited else Store.open(store.path)
        own.learn(1, "b")
        turn.wait()
        turn.wait()
        own.learn(2, "c")
        os._exit(0)

    store.learn(0, "a")
    process = context.Process(target=child)
    process.start()
    turn.wait()
    assert store.predict(1) == "b"
    store.close()
    turn.wait()
    process.join()
    with Store.open(store.path) as reopened:
        assert dict(reopened.labels) == {0: "a", 1: "b", 2: "c"}
    with pytest.raises(nc.InputError, match="is closed"):
        store.predict(0)
