"""Whole processes, as a user waits for them: `python -m benchmarks.startup`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import nodecast as nc
from benchmarks import attributed_sets
from benchmarks.graphs import DATA
from benchmarks.timing import best_time, print_table


def rows(folder: Path):
    cora = DATA / "cora"
    known = list(nc.read_labels(cora / "labels.csv").items())[:140]
    nc.write_table({"node": [node for node, _ in known], "label": [label for _, label in known]}, folder / "labels.csv")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}

    def seconds(*arguments: object, repeats: int = 5) -> float:
        command = [sys.executable, "-m", "nodecast", *map(str, arguments)]
        return best_time(lambda: subprocess.run(command, env=environment, check=True, capture_output=True), repeats)[0]

    predict = "predict", cora / "edges.csv.gz", folder / "labels.csv"
    yield "`--help`", seconds("--help")
    yield "`predict` on Cora, first run", seconds(*predict, repeats=1)
    yield "`predict` on Cora", seconds(*predict)
    words = attributed_sets.DATA / "cora"
    featured = "predict", words / "edges.csv.gz", folder / "tenth.csv", "--node-features", words / "features.npz"
    pd.read_csv(words / "labels.csv")[::10].to_csv(folder / "tenth.csv", index=False)
    yield "`predict` on Cora with its words, and 271 labels", seconds(*featured)
    yield "`predict -m wta` on Cora", seconds(*predict, "-m", "wta")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["command", "seconds"], rows(Path(folder)))
