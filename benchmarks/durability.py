"""Kill a server during writes, or fill its disk, and compare it with a twin that was left alone.

Meanwhile the server copies its own file, and a second process writes to it and copies it too.

python -m benchmarks.durability [KILLS]
"""

import contextlib
import itertools
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import numpy as np

import nodecast as nc
from benchmarks import graphs
from benchmarks.timing import print_table
from nodecast.cli import main
from nodecast.live.server import app, listening  # noqa: F401  (loaded once, for every server)
from nodecast.live.store import Store

NODES = 300
Write = tuple[str, dict]


@contextlib.contextmanager
def server(path: Path, *options: str, copying: bool = False) -> Iterator[tuple[multiprocessing.Process, httpx.Client]]:
    """`nodecast serve` in a fork of this process, which has the kernels already. It ends by SIGKILL.

    With `copying`, one of its threads copies the store's file again and again.
    """
    reader, writer = os.pipe()

    def serve() -> None:
        sys.stdout = os.fdopen(writer, "w")
        if copying:
            threading.Thread(target=keep_copying, args=(path,), daemon=True).start()
        main(["serve", str(path), "--port", "0", "--quiet", *options])

    process = multiprocessing.get_context("fork").Process(target=serve, daemon=True)
    process.start()
    os.close(writer)
    try:
        with os.fdopen(reader) as lines:
            address = lines.readline().strip()
        assert address, f"{path} did not open"
        with httpx.Client(base_url=address, timeout=300, trust_env=False, verify=False) as client:
            yield process, client
    finally:
        process.kill()
        process.join()


def keep_copying(path: Path) -> None:
    while True:
        shutil.copyfile(path, path.with_name("copy.db"))
        time.sleep(0.001)


def visit(path: Path, stop: Any, results: Any) -> None:
    """As a second process: open the store, write to it, back it up and copy it, until `stop`.

    It counts in the store's state, which changes no prediction. A lost write would break the count.
    """
    tally, copy = Counter(), path.with_name("visitor.db")
    for turn in itertools.count():
        with Store.open(path) as store:
            tally["lost"] += store.state.get("visits", 0) != turn
            store.update({}, state={"visits": turn + 1})
            copy.unlink(missing_ok=True)
            store.backup(copy)
        with Store.open(copy) as backup:
            tally["lost"] += backup.state["visits"] != turn + 1
        try:
            with Store.open(shutil.copyfile(path, copy)) as plain:
                tally["lost"] += plain.state["visits"] != turn + 1
        except nc.InputError:  # the server wrote in the midst of the copy
            tally["torn"] += 1
        tally["visits"] += 1
        if stop.wait(0.02):
            return results.put(tally)


@contextlib.contextmanager
def visited(path: Path, tally: Counter) -> Iterator[None]:
    context = multiprocessing.get_context("fork")
    stop, results = context.Event(), context.Queue()
    visitor = context.Process(target=visit, args=(path, stop, results), daemon=True)
    visitor.start()
    try:
        yield
    finally:
        stop.set()
        visitor.join()
    assert visitor.exitcode == 0, "the second process failed"
    tally.update(results.get())


def twin_stores(folder: Path) -> tuple[Path, Path]:
    graph, paths = nc.Graph.from_scipy(graphs.social(NODES)[0]), (folder / "hurt.db", folder / "twin.db")
    for path in paths:
        with Store.create(path, graph) as store:
            store.add_nodes(range(NODES))
            listening.prepare(store)
    return paths


def random_write(rng: np.random.Generator) -> Write:
    """Mostly one label; also batches, retractions and edges."""
    nodes = rng.permutation(NODES)[: rng.choice([1, 40], p=[0.8, 0.2])].tolist()
    if rng.random() < 0.1:
        return "/edges", {"edges": [{"source": 0, "target": node, "weight": rng.random()} for node in nodes]}
    return "/labels", {"labels": {node: ["a", "b", "c", "d", None, None][rng.integers(6)] for node in nodes}}


def send(client: httpx.Client, write: Write) -> None:
    client.post(write[0], json=write[1]).raise_for_status()


def predictions(client: httpx.Client) -> list[dict]:
    """Every node's label, status and confidence, to the last bit."""
    return client.post("/predict", json={"nodes": list(range(NODES))}).raise_for_status().json()["predictions"]


def kills(folder: Path, count: int) -> Counter:
    """The write under way at a kill may be kept or not. Anything else is a fault."""
    (hurt, twin), rng, tally, unanswered = twin_stores(folder), np.random.default_rng(0), Counter(), None
    with server(twin) as (_, unhurt), visited(hurt, tally):
        for turn in range(count + 1):
            with server(hurt, copying=True) as (process, client):
                if unanswered:
                    found, without = predictions(client), predictions(unhurt)
                    send(unhurt, unanswered)
                    outcome = "dropped" if found == without else "kept" if found == predictions(unhurt) else "faults"
                    tally[outcome] += 1
                    send(client, unanswered)  # as a client would
                if turn == count:
                    break
                acknowledged, killer = [], threading.Timer(rng.uniform(0, 0.2), process.kill)
                killer.start()
                with contextlib.suppress(httpx.TransportError):
                    while True:
                        send(client, unanswered := random_write(rng))
                        acknowledged.append(unanswered)
                killer.join()
            for write in acknowledged:
                send(unhurt, write)
            tally["acknowledged"] += len(acknowledged)
    return tally


def full_disk(folder: Path) -> tuple[httpx.Response, bool]:
    """The answer to a write that the system refuses, and whether memory and disk are the twin's from then on."""
    (hurt, twin), rng = twin_stores(folder), np.random.default_rng(1)
    with server(twin) as (_, unhurt):
        with server(hurt) as (process, client):
            limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (60_000, limits[1]))
            for _ in range(10_000):
                write = random_write(rng)
                if (refusal := client.post(write[0], json=write[1])).is_error:
                    break
                send(unhurt, write)
            agree = predictions(client) == predictions(unhurt)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
            write = random_write(rng)
            send(client, write)
            send(unhurt, write)
            agree &= predictions(client) == predictions(unhurt)
        with server(hurt) as (_, client):
            return refusal, agree and predictions(client) == predictions(unhurt)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        tally, (refusal, agree) = kills(Path(first), count), full_disk(Path(second))
    header = "kills", "acknowledged writes", "unanswered write kept", "dropped", "openings unlike the twin"
    print_table(header, [(count, *(tally[name] for name in ("acknowledged", "kept", "dropped", "faults")))])
    print(
        f"\nA second process wrote, backed up and copied the store {tally['visits']:,} times, and missed a write "
        f"{tally['lost']} times. Plain copies that overlapped a write and were refused: {tally['torn']}."
    )
    print(f"\nNo room: {refusal.status_code} {refusal.text}\nMemory and disk agree with the twin: {agree}")
