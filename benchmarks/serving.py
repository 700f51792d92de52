"""How quickly `nodecast serve` starts and answers, on a store whose labels came one at a time.

python -m benchmarks.serving [GRAPH] [LABELS]
python -m benchmarks.serving limits      /health under load, faulty bodies and many small writes; on Linux
"""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil

import nodecast as nc
from benchmarks import graphs
from benchmarks.timing import print_table
from nodecast.live.store import Store

CLIENTS = 8
OPEN = "import sys; from nodecast.live.store import Store; Store.open(sys.argv[1]).predict('n0')"


def make_store(path: Path, name: str, labels: int) -> tuple[np.ndarray, list[int]]:
    """A store with text ids; the truth; and the unlabelled nodes, shuffled."""
    adjacency, truth = graphs.load(name)
    order = np.random.default_rng(0).permutation(len(truth)).tolist()
    with Store.create(path, nc.Graph.from_scipy(adjacency, [f"n{node}" for node in range(len(truth))])) as store:
        for node in order[:labels]:
            store.learn(f"n{node}", int(truth[node]))
    return truth, order[labels:]


class Client:
    def __init__(self, address: str, truth: np.ndarray) -> None:
        self.connection, self.truth = http.client.HTTPConnection(urlsplit(address).netloc), truth
        self.times: dict[str, list[float]] = {"prediction": [], "label": [], "suggestion": []}
        self.errors = 0

    def ask(self, kind: str, path: str, body: dict | None = None) -> None:
        start, data = time.perf_counter(), body and json.dumps(body).encode()
        self.connection.request("POST" if body else "GET", path, data, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        response.read()
        self.times[kind].append(time.perf_counter() - start)
        self.errors += response.status != 200

    def work(self, nodes: list[int]) -> "Client":
        """Predict each node and label it, and ask for a suggestion after every tenth."""
        for turn, node in enumerate(nodes):
            self.ask("prediction", "/predict", {"nodes": [f"n{node}"]})
            self.ask("label", "/labels", {"labels": {f"n{node}": int(self.truth[node])}})
            if turn % 10 == 0:
                self.ask("suggestion", "/suggestions?count=1")
        return self

    def grow(self, count: int) -> "Client":
        """Add a node with five edges and predict it, `count` times."""
        rng, self.times = np.random.default_rng(0), {"new node and its prediction": (both := [])}
        for new in range(count):
            edges = [{"source": f"new{new}", "target": f"n{old}"} for old in rng.integers(len(self.truth), size=5)]
            self.ask("new node and its prediction", "/edges", {"edges": edges})
            self.ask("new node and its prediction", "/predict", {"nodes": [f"new{new}"]})
            both.append(both.pop() + both.pop())
        return self


def rows(clients: list[Client]) -> list[tuple]:
    errors = sum(client.errors for client in clients)
    times = {kind: 1000 * np.concatenate([client.times[kind] for client in clients]) for kind in clients[0].times}
    return [(len(clients), kind, len(ms), *np.percentile(ms, [50, 99]), errors) for kind, ms in times.items()]


@contextmanager
def serving(path: Path) -> Iterator[tuple[str, psutil.Process]]:
    start, command = time.perf_counter(), [sys.executable, "-m", "nodecast", "serve", path, "--port", "0", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            print(f"nodecast serve, until it is ready: {since(start)}\n")
            yield address, psutil.Process(server.pid)
        finally:
            server.terminate()


def main(name: str = "social:1000000", labels: str = "10000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        truth, nodes = make_store(path, name, int(labels))
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", OPEN, path], check=True)
        print(f"{name}, {path.stat().st_size / 1e6:.0f} MB. New process to first prediction: {since(start)}")
        with serving(path) as (address, _):
            alone = Client(address, truth).work(nodes[:1000])
            shares = [nodes[1000 + client : 1800 : CLIENTS] for client in range(CLIENTS)]
            with ThreadPoolExecutor(CLIENTS) as pool:
                together = list(pool.map(lambda share: Client(address, truth).work(share), shares))
            growing = Client(address, truth).grow(200)
    header = "clients", "request", "count", "median, ms", "99th percentile, ms", "errors"
    print_table(header, rows([alone]) + rows(together) + rows([growing]))


def faulty_bodies() -> dict[str, tuple[str, str]]:
    """Each is within the limit on a body's size."""
    keys = ",".join(f'"{key}":0' for key in range(1_200_000))
    return {
        "1.2 million unknown keys": ("/predict", f"{{{keys}}}"),
        "1.2 million labels": ("/labels", f'{{"labels":{{{keys}}}}}'),
        "5 million empty edges": ("/edges", f'{{"edges":[{",".join(["{}"] * 5_000_000)}]}}'),
        "3 million null features": ("/points", f'{{"points":[{{"node":1,"features":[{"null," * 3_000_000}0]}}]}}'),
    }


def under_load(address: str, server: psutil.Process, nodes: int) -> None:
    """/health during the largest /predict, and bodies of many faults."""
    big, health = Client(address, np.zeros(0)), Client(address, np.zeros(0))
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(big.ask, "prediction", "/predict", {"nodes": [f"n{n % nodes}" for n in range(100_000)]})
        while not asked.done():
            health.ask("prediction", "/health")
            time.sleep(0.02)
    waits = 1000 * np.array(health.times["prediction"])
    print(f"\n/predict of 100,000 nodes: {big.times['prediction'][0]:.1f} s. ", end="")
    print(f"/health meanwhile: median {np.median(waits):.0f} ms, longest {waits.max():.0f} ms\n")
    results = []
    for name, (path, body) in faulty_bodies().items():
        before, start = server.memory_info().rss, time.perf_counter()
        Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # forget the peak so far
        big.connection.request("POST", path, body.encode(), {"Content-Type": "application/json"})
        response = big.connection.getresponse()
        response.read()
        peak = 1024 * int(Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2].split()[0])
        results.append((name, response.status, time.perf_counter() - start, (peak - before) / 1e6))
    print_table(("body", "status", "seconds", "memory added, MB"), results)


def small_writes(folder: str) -> None:
    for directed, count in product((False, True), (10, 600, 6000)):  # the first loads the kernels
        graph = nc.Graph.from_edges(["n0"], ["n1"], directed=directed)
        with Store.create(Path(folder, f"{directed}{count}.db"), graph) as store:
            start = time.perf_counter()
            for node in range(1, count + 1):
                store.add_edges([f"n{node}"], [f"n{node + 1}"])
            print(f"{count:,} writes of one {'directed ' * directed}edge: {time.perf_counter() - start:.2f} s")


def limits() -> None:
    with tempfile.TemporaryDirectory() as folder:
        truth, _ = make_store(path := Path(folder, "store.db"), "social:100000", 1000)
        with serving(path) as (address, server):
            under_load(address, server, len(truth))
        small_writes(folder)


def since(start: float) -> str:
    return f"{time.perf_counter() - start:.1f} s"


if __name__ == "__main__":
    limits() if sys.argv[1:] == ["limits"] else main(*sys.argv[1:])
