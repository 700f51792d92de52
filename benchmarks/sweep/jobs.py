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
from benchmarks import attributed_peers
from benchmarks.sweep.cases import Case, Kind

Job = Callable[[Case], np.ndarray | None]  # it may give a class for every node


def _python(method: str, case: Case) -> np.ndarray:
    return nc.predict(case.graph(), case.labels, method).labels


def _act(action: Callable[[nc.Result, Case], object], case: Case) -> None:
    action(nc.predict(case.graph(), case.labels), case)


def _regress(case: Case) -> None:
    nc.regress(case.graph(), case.values)


def _estimator(method: str, case: Case) -> None:
    from nodecast.sklearn import NodeClassifier

    known = case.labels.reindex(range(len(case.truth)), fill_value=-1)
    NodeClassifier(method, metric="precomputed").fit(case.adjacency, known)


def _online(method: str, case: Case) -> None:
    nc.replay(nc.learner(case.graph(), method), pd.Series(case.truth))


def _start(words: str, case: Case) -> subprocess.Popen:
    words = words.format(graph=case.arguments, wanted=case.wanted, node=case.unlabelled)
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
    _command(f"predict {{graph}} labels.csv --method {method} -o out.csv", case)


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


def _feature_peer(peer: str, case: Case) -> np.ndarray:
    return getattr(attributed_peers, peer)(case.adjacency, case.features, case.nodes, case.truth[case.nodes])


def _dijkstra(case: Case) -> None:
    dijkstra(case.adjacency.power(-1), indices=case.nodes, return_predecessors=True, min_only=True)


def _pagerank(case: Case) -> None:
    from sknetwork.ranking import PageRank

    PageRank().fit_predict(case.adjacency, dict.fromkeys(case.members.tolist(), 1))


def _rank(case: Case) -> None:
    nc.rank(case.graph(), case.members)


_ACTIONS = {  # what follows a prediction, whose time counts too
    "queue": lambda result, case: result.queue(case.wanted, top=1000),
    "sets": lambda result, case: result.sets(0.9),
    "explain": lambda result, case: result.explain(case.unlabelled),
    "reasons": lambda result, case: result.reasons(),
}
COMMANDS = {
    "regress": "predict {graph} values.csv --numeric -o out.csv",
    "queue": "predict {graph} labels.csv --find {wanted} --top 1000 -o out.csv",
    "sets": "predict {graph} labels.csv --coverage 0.9 -o out.csv",
    "explain": "predict {graph} labels.csv --explain {node}",
    "reasons": "predict {graph} labels.csv --reasons -o out.csv",
    "rank": "rank {graph} set.csv -o out.csv",
    "replay": "replay {graph} truth.csv --json",
    "suggest": "suggest {graph} labels.csv -o out.csv",
    "inspect": "inspect {graph} labels.csv",
    "evaluate": "evaluate {graph} labels.csv --methods auto --shares 0.5 --repeats 1 -o out.csv",
    "graph": "graph {graph} -o out.ncg",
    "store": "store create out.db {graph} labels.csv",
}
_QUICK_ONLINE = "auto", "wta", "spine", "shazoo", "vote", "nearest"  # the others may take a solve or a batch a trial
_PEERS = (
    "sklearn-spreading",
    "sknetwork-diffusion",
    "sklearn-spreading-0.9",
    "graphlearning-laplace",
    "graphlearning-poisson",
)
FEATURE_PEERS = "sgc", "boosting"
RIVALS = {  # the peers that do the same job
    "auto": _PEERS + FEATURE_PEERS,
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
    "results": {"regress": _regress} | {name: partial(_act, action) for name, action in _ACTIONS.items()},
    "estimator": {f"estimator:{method}": partial(_estimator, method) for method in nc.methods.NAMES},
    "predict": {f"predict:{method}": partial(_predict, method) for method in nc.methods.NAMES},
    "http": {f"http:{method}": partial(_http, method) for method in nc.methods.NAMES},
    "online": {f"online:{method}": partial(_online, method) for method in _QUICK_ONLINE},
    "commands": {f"command:{name}": partial(_command, words) for name, words in COMMANDS.items()},
    "peers": {peer: partial(_peer, peer) for peer in _PEERS}
    | {peer: partial(_feature_peer, peer) for peer in FEATURE_PEERS}
    | {"scipy-dijkstra": _dijkstra, "sknetwork-pagerank": _pagerank},
}
JOBS = {name: job for group in GROUPS.values() for name, job in group.items()}
PROCESSES = GROUPS["predict"].keys() | GROUPS["http"].keys() | GROUPS["commands"].keys()  # the jobs that read files


def applies(job: str, kind: Kind) -> bool:
    """Whether the job uses all that this kind of graph has. Peers are given directed or typed edges as plain ones."""
    if job in GROUPS["peers"]:
        return (job in FEATURE_PEERS) == bool(kind.features)
    published = job.rpartition(":")[2] in set(nc.methods.NAMES) - {"auto"}
    return kind.plain or not (published or job in GROUPS["estimator"])
