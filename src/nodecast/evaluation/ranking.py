"""How well `rank` finds members that were hidden from it, beside personalised PageRank."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.api.ranking import queries
from nodecast.core.arrays import Bools, Floats
from nodecast.core.errors import InputError, whole_number
from nodecast.core.numbers import real_number
from nodecast.core.progress import listening, progress
from nodecast.diffusion.spmm import product
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.graph import Graph
from nodecast.methods.auto.ranking.scoring import GIVEN, Query, scores
from nodecast.tables.coerce import as_graph
from nodecast.tables.sets import Sets

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("nodecast", "pagerank", "chance")
RECALLS = np.linspace(0.02, 1, 50)
SHARE, REPEATS, K = 0.8, 5, 10
FEWEST_MEMBERS, MOST_SETS = 5, 200

_DAMPING, _STEPS, _TOGETHER = 0.85, 85, 8  # after so many steps, a millionth of the walks goes on


@dataclass(frozen=True, eq=False)
class Trials:
    graph: Graph
    table: pd.DataFrame  # a row per label and method, averaged over the repeats
    curves: dict[str, Floats]  # each method's mean precision at `RECALLS`
    notes: list[str]
    k: int

    @property
    def means(self) -> pd.DataFrame:
        """Each method's measures, averaged over the labels."""
        return self.table.groupby("method", sort=False)[["average_precision", "precision_at_k"]].mean()


def evaluate_ranking(
    graph: Any,
    positives: Any,
    negatives: Any = None,
    *,
    share: float = SHARE,
    repeats: int = REPEATS,
    k: int = K,
    seed: int = 0,
    report: Any = None,
) -> pd.DataFrame:
    """Give `share` of each set's members to `rank` and to PageRank, and measure where the hidden ones come.

    Returns a row per label and method, with the average precision and the precision among the first `k` nodes.
    `report` names an HTML file to write as well.
    """
    from nodecast.evaluation.report import check_report
    from nodecast.evaluation.report.ranking import write_ranking_report

    if report is not None:
        check_report(report)
    trials = try_ranking(graph, positives, negatives, share, repeats, k, seed)
    if report is not None:
        write_ranking_report(trials, report)
    return trials.table


def try_ranking(graph: Any, positives: Any, negatives: Any, share: float, repeats: int, k: int, seed: int) -> Trials:
    import pandas as pd

    repeats, k, seed = whole_number("repeats", repeats, 1), whole_number("k", k, 1), whole_number("seed", seed)
    if not 0 < real_number("share", share, 0, 1) < 1:
        raise InputError(f"share must be between 0 and 1, not {share!r}.")
    graph, sets, rng = as_graph(graph), Sets.of(positives), np.random.default_rng(seed)
    whole, notes = queries(graph, sets, negatives)
    codes = [code for code in _chosen(whole, rng, notes) for _ in range(repeats)]
    asked = [_thinned(whole[code], share, rng) for code in codes]
    rankings = zip(scores(graph.adjacency, asked, seed), pagerank(graph.adjacency, asked), strict=True)
    rows, curves = [], np.zeros((len(METHODS), len(RECALLS)))
    with progress("Evaluating", len(asked)) as advance, listening(None):
        for (ours, theirs), code, query in zip(rankings, codes, asked, strict=True):
            is_member, tested = np.isin(np.arange(graph.n_nodes), whole[code].members), ours != GIVEN
            sizes = len(query.members), len(whole[code].members) - len(query.members)
            for method, curve, score in zip(METHODS, curves, (ours, theirs, np.zeros_like(ours)), strict=True):
                *measures, precisions = measure(score[tested], is_member[tested], k)
                rows.append((code, method, *sizes, *measures))
                curve += precisions / len(asked)
            advance(1)
    keys = ["label", "method", "given", "hidden"]
    table = pd.DataFrame(rows, columns=[*keys, "average_precision", "precision_at_k"])
    table = table.groupby(keys, sort=False, as_index=False).mean()
    table["label"] = None if sets.labels is None else sets.labels.values[table["label"]]
    notes.append(f"{share:.0%} of the members given, {repeats} draws, seed {seed}; only hidden members count as right")
    table.attrs["notes"] = notes
    return Trials(graph, table, dict(zip(METHODS, curves, strict=True)), notes, k)


def measure(score: Floats, is_member: Bools, k: int = K) -> tuple[float, float, Floats]:
    """Average precision, precision at `k`, and precision at `RECALLS`. Nodes that tie are found together."""
    _, tier, sizes = np.unique(-score, return_inverse=True, return_counts=True)
    hits = np.bincount(tier[is_member], minlength=len(sizes))
    found, seen, k = np.cumsum(hits), np.cumsum(sizes), min(k, len(score))
    precision, at_k = found / seen, np.interp(k, np.append(0, seen), np.append(0, found)) / k
    return hits @ precision / found[-1], float(at_k), precision[np.searchsorted(found, RECALLS * found[-1] - 1e-9)]


def pagerank(graph: Adjacency, asked: Sequence[Query]) -> Iterator[Floats]:
    """For each query, the time at each node of a walk that restarts at its members, up to a factor."""
    degree = np.where(graph.degree > 0, graph.degree, 1)[:, None]
    for start in range(0, len(asked), _TOGETHER):
        batch = asked[start : start + _TOGETHER]
        restart = np.zeros((graph.n_nodes, len(batch)))
        for column, query in enumerate(batch):
            restart[query.members, column] = 1
        visits = restart
        for _ in range(_STEPS):
            visits = restart + _DAMPING * product(*graph.arrays, visits / degree)
        yield from visits.T


def _chosen(whole: Sequence[Query], rng: np.random.Generator, notes: list[str]) -> list[int]:
    codes = [code for code, query in enumerate(whole) if len(query.members) >= FEWEST_MEMBERS]
    if not codes:
        raise InputError(f"To hide some of them, a set needs at least {FEWEST_MEMBERS} members in the graph.")
    if len(codes) < len(whole):
        notes.append(f"labels not tried, having under {FEWEST_MEMBERS} members: {len(whole) - len(codes):,}")
    if len(codes) > MOST_SETS:
        notes.append(f"a sample of {MOST_SETS} of the {len(codes):,} labels was tried")
        codes = sorted(rng.choice(codes, MOST_SETS, replace=False).tolist())
    return codes


def _thinned(query: Query, share: float, rng: np.random.Generator) -> Query:
    given = min(max(round(share * len(query.members)), 1), len(query.members) - 1)
    return query._replace(members=rng.permutation(query.members)[:given])
