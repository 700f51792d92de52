"""`auto` and `regress` on graphs with features, directions or types: their loss over that of the best peer.

The peers' mean losses on the same draws are read from `--peers`, a table with the columns set, share and one a peer.
"""

import argparse
import time
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

import nodecast as nc
from benchmarks import attributed_sets, graphs
from benchmarks.attributed_sets import SHARES
from benchmarks.timing import print_table
from nodecast.base.metrics import average_precision


def cells(names: Sequence[str], seeds: Sequence[int], peers: pd.Series) -> Iterator[dict[str, object]]:
    for name in names:
        problem = attributed_sets.load(name)
        for share in SHARES:
            start = time.perf_counter()
            loss = np.mean([problem.loss(problem.graph, problem.reveal(share, seed)) for seed in seeds])
            seconds = (time.perf_counter() - start) / len(seeds)
            yield {"set": name, "loss": loss, "ratio": loss / peers[name, share], "seconds": seconds}


def report(names: Sequence[str], seeds: Sequence[int], peers: pd.Series) -> pd.Series:
    table = pd.DataFrame(cells(names, seeds, peers))
    print_table(
        ["set", *(f"{what} at {share:.0%}" for share in SHARES for what in ("loss", "ratio")), "s at 10%"],
        (
            [name, *rows[["loss", "ratio"]].to_numpy().ravel(), rows["seconds"].iloc[1]]
            for name, rows in table.groupby("set", sort=False)
        ),
    )
    print(f"\nScore {np.exp(np.log(table['ratio']).mean()):.3f}, worst cell {table['ratio'].max():.3f}.\n")
    return table["ratio"]


def score(options: argparse.Namespace) -> None:
    best = pd.read_csv(options.peers, index_col=[0, 1]).drop(columns="trial", errors="ignore").min(axis=1)
    groups = [options.sets] if options.sets else [attributed_sets.DESIGN, attributed_sets.UNSEEN]
    ratios = pd.concat([report(names, options.seeds, best) for names in groups])
    print(f"In all: {np.exp(np.log(ratios).mean()):.3f}.")


def noise(options: argparse.Namespace) -> None:
    """The error with features that say nothing, and with arbitrary directions, over that on the plain graph."""
    rows = []
    for name in options.sets or graphs.REAL:
        plain = attributed_sets.plain(graphs.load(name))
        forms = plain, attributed_sets.with_noise(plain), attributed_sets.with_direction(plain)
        for share in SHARES[:2]:
            losses = [[one.loss(one.graph, one.reveal(share, seed)) for one in forms] for seed in options.seeds]
            rows.append([name, share, *np.mean(losses, axis=0)[1:] / np.mean(losses, axis=0)[0]])
    print_table(["graph", "share", "noise", "direction"], rows)
    noisy, directed = np.exp(np.log([row[2:] for row in rows]).mean(axis=0))
    print(f"\nGeometric means: {noisy:.3f} and {directed:.3f}.")


def amlsim(_: argparse.Namespace) -> None:
    """Average precision with every tenth account labelled, from each of five starts."""
    accounts = pd.read_csv(attributed_sets.DATA / "amlsim" / "nodes.csv.gz", index_col=0)
    truth, rows = accounts["isFraud"], []
    for reading in ({}, {"directed": True, "edge_features": ["value", "time"]}):
        graph = nc.read_graph(attributed_sets.DATA / "amlsim" / "transactions.csv.gz", **reading)
        graph, found = graph.with_features(accounts[["init_balance"]]), []
        for start in range(5):
            table = nc.predict(graph, truth[start::10]).to_frame(scores=True).query("status != 'given'")
            found.append(
                average_precision(table["score_1"].to_numpy(), truth[table["node"].astype(int)].to_numpy() == 1)
            )
        rows.append([reading or "defaults", min(found), np.mean(found), max(found)])
    print_table(["reading", "least", "mean", "most"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {part.__name__: part for part in (score, noise, amlsim)}
    parser.add_argument("part", nargs="?", default="score", choices=parts)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(3))
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--peers", default=attributed_sets.DATA.parent / "bench" / "attributed_losses.csv")
    options = parser.parse_args()
    parts[options.part](options)
