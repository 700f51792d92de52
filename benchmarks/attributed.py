"""`auto` and `regress` on graphs with features, directions or types: their loss over that of the best peer.

The peers' mean losses on the same draws are read from `--peers`, a table with the columns set, share and one a peer.
"""

import argparse
import time
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from benchmarks import attributed_sets
from benchmarks.attributed_sets import SHARES
from benchmarks.timing import print_table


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(3))
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--peers", default=attributed_sets.DATA.parent / "bench" / "attributed_losses.csv")
    options = parser.parse_args()
    best = pd.read_csv(options.peers, index_col=[0, 1]).drop(columns="trial", errors="ignore").min(axis=1)
    groups = [options.sets] if options.sets else [attributed_sets.DESIGN, attributed_sets.UNSEEN]
    ratios = pd.concat([report(names, options.seeds, best) for names in groups])
    print(f"In all: {np.exp(np.log(ratios).mean()):.3f}.")
