"""What the sweep runs on each graph: every method through each interface, the other commands, and the peers."""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra

import nodecast as nc
from benchmarks.sweep.cases import Case

Job = Callable[[Case], np.ndarray | None]  # it may give a class for every node


def _python(method: str, case: Case) -> np.ndarray:
    return nc.predict(case.adjacency, case.labels, method).labels


def _estimator(method: str, case: Case) -> None:
    from nodecast.sklearn import NodeClassifier

    known = case.labels.reindex(range(len(case.truth)), fill_value=-1)
    NodeClassifier(method, metric="precomputed").fit(case.adjacency, known)


def _online(method: str, case: Case) -> None:
    nc.replay(nc.learner(case.adjacency, method), pd.Series(case.truth))


def _start(words: str, case: Case) -> subprocess.Popen:
    arguments = [sys.executable, "-m", "nodecast", *words.split(), "--quiet"]
    return subprocess.Popen(arguments, cwd=case.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def _finish(process: subprocess.Popen) -> None:
    errors = process.communicate()[1]
    if process.returncode:
        raise (nc.InputError if process.returncode == 2 else RuntimeError)(errors)


def _command(words: str, case: Case) -> None:
    for output in case.folder.glob("out.*"):
        output.unlink()
    _finish(_start(words, case))


def _predict(method: str, case: Case) -> None:
    _command(f"predict edges.csv labels.csv --method {method} -o out.csv", case)


def _http(method: str, case: Case) -> None:
    """Make a store and serve it; ask for one node, label it, and export every node's label."""
    _command(f"{COMMANDS['store']} --method {method}", case)
    server, node = _start("serve out.db --port 0", case), len(case.truth) // 2
    try:
        if not (address := server.stdout.readline().strip().rstrip("/")):
            _finish(server)
        bodies = {"predict": {"nodes": [node]}, "labels": {"labels": {node: int(case.truth[node])}}, "export": None}
        for route, body in bodies.items():
            request = Request(
                f"{address}/{route}", body and json.dumps(body).encode(), {"Content-Type": "application/json"}
            )
            build_opener(ProxyHandler({})).open(request).read()
    finally:
        server.kill()


def _peer(peer: str, case: Case) -> np.ndarray:
    from benchmarks import peers

    return peers.run(peer, case.adjacency, case.nodes, case.truth[case.nodes])


def _dijkstra(case: Case) -> None:
    dijkstra(case.adjacency.power(-1), indices=case.nodes, return_predecessors=True, min_only=True)


def _pagerank(case: Case) -> None:
    from sknetwork.ranking import PageRank

    PageRank().fit_predict(case.adjacency, dict.fromkeys(case.members.tolist(), 1))


def _rank(case: Case) -> None:
    nc.rank(case.adjacency, case.members)


COMMANDS = {
    "rank": "rank edges.csv set.csv -o out.csv",
    "replay": "replay edges.csv truth.csv --json",
    "suggest": "suggest edges.csv labels.csv -o out.csv",
    "inspect": "inspect edges.csv labels.csv",
    "evaluate": "evaluate edges.csv labels.csv --methods auto --shares 0.5 --repeats 1 -o out.csv",
    "graph": "graph edges.csv -o out.ncg",
    "store": "store create out.db edges.csv labels.csv",
}
_QUICK_ONLINE = "auto", "wta", "spine", "shazoo", "vote", "nearest"  # the others may take a solve or a batch a trial
_PEERS = (
    "sklearn-spreading",
    "sknetwork-diffusion",
    "sklearn-spreading-0.9",
    "graphlearning-laplace",
    "graphlearning-poisson",
)
RIVALS = {  # the peers that do the same job
    "auto": _PEERS[:2],
    "wta": _PEERS[:2],
    "estimator:auto": ("sklearn-spreading",),
    "harmonic": ("graphlearning-laplace",),
    "poisson": ("graphlearning-poisson",),
    "spreading": ("sklearn-spreading-0.9",),
    "nearest": ("scipy-dijkstra",),
    "rank": ("sknetwork-pagerank",),
}
GROUPS: dict[str, dict[str, Job]] = {
    "python": {method: partial(_python, method) for method in nc.methods.NAMES} | {"rank": _rank},
    "estimator": {f"estimator:{method}": partial(_estimator, method) for method in nc.methods.NAMES},
    "predict": {f"predict:{method}": partial(_predict, method) for method in nc.methods.NAMES},
    "http": {f"http:{method}": partial(_http, method) for method in nc.methods.NAMES},
    "online": {f"online:{method}": partial(_online, method) for method in _QUICK_ONLINE},
    "commands": {f"command:{name}": partial(_command, words) for name, words in COMMANDS.items()},
    "peers": {peer: partial(_peer, peer) for peer in _PEERS}
    | {"scipy-dijkstra": _dijkstra, "sknetwork-pagerank": _pagerank},
}
JOBS = {name: job for group in GROUPS.values() for name, job in group.items()}
PROCESSES = GROUPS["predict"].keys() | GROUPS["http"].keys() | GROUPS["commands"].keys()  # the jobs that read files
