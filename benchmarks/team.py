"""Eight people label their own suggestions at once, through the routes that the page uses.

python -m benchmarks.team [GRAPH] [LABELS EACH]
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np

import nodecast as nc
from benchmarks.serving import CLIENTS, make_store, serving


def label(address: str, name: str, truth: np.ndarray, count: int) -> list[tuple[str, int, float]]:
    """Each node, the status of its write, and the seconds from asking for it until it was saved."""
    rows = []
    with httpx.Client(base_url=address, timeout=300, trust_env=False) as http:
        for turn in range(count):
            start, handed = time.perf_counter(), http.post("/team/next", json={"client": name}).json()
            node = handed["node"]
            shown = http.post("/team/open", json={"client": name, "node": node}).json()["label"]
            step = {"step": f"{name}-{turn}", "labels": {node: int(truth[int(node[1:])])}, "expected": {node: None}}
            step |= {"by": name, "checked": {node: shown} if handed["source"] == "random" else {}}
            rows.append((node, http.post("/team/step", json=step).status_code, time.perf_counter() - start))
    return rows


def main(graph: str = "social:5000", count: str = "100") -> None:
    with tempfile.TemporaryDirectory() as folder:
        truth, _ = make_store(path := Path(folder, "store.db"), graph, 0)
        with serving(path) as (address, _), ThreadPoolExecutor(CLIENTS) as pool:
            work = pool.map(lambda client: label(address, f"client{client}", truth, int(count)), range(CLIENTS))
            nodes, statuses, seconds = zip(*(row for rows in work for row in rows), strict=True)
            estimate = httpx.get(f"{address}team/progress", timeout=300, trust_env=False).json()["curve"][-1]
        with nc.Store.open(path) as store:
            kept = sum(store.labels.get(node) == truth[int(node[1:])] for node in set(nodes))
            result = store.predict_all()
    print(f"{len(nodes)} labels on {len(set(nodes))} distinct nodes; {len(nodes) - statuses.count(204)} refused")
    print(f"{kept} are in the reopened store; a turn takes {np.median(seconds):.2f} s at the median")
    print("Estimated accuracy {accuracy:.3f} ({low:.3f} to {high:.3f}), from {checks} random nodes".format(**estimate))
    print(f"True accuracy on the unlabelled nodes {(result.labels == truth)[result.status != 'given'].mean():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
