"""How well `rank` finds members that were hidden from it, beside personalised PageRank."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.api.queries import queries, usable_attributes
from nodecast.base import metrics
from nodecast.core.arrays import Floats, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.core.numbers import checked_share
from nodecast.core.progress import listening, progress
from nodecast.diffusion.spmm import product
from nodecast.evaluation import uncertainty
from nodecast.evaluation.findings import Lead, finding
from nodecast.evaluation.measures import RECALLS
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.graph import Graph
from nodecast.methods.auto.ranking.scoring import GIVEN, Query, scores
from nodecast.tables.coerce import as_graph
from nodecast.tables.sets import Sets

if TYPE_CHECKING:
    import pandas as pd

CHANCE = "chance"
METHODS = ("nodecast", "pagerank", CHANCE)
MEASURES = ["average_precision", "precision_at_k", "auc"]
SHARE, REPEATS, K = 0.8, 5, 10
FEWEST, MOST_SETS = 5, 200  # the fewest members, and negatives, of which some can be held out

_COUNTS = ["given", "hidden", "hidden_negatives"]
_DAMPING, _STEPS, _TOGETHER = 0.85, 85, 8  # after so many steps, a millionth of the walks goes on


@dataclass(frozen=True, eq=False)
class Trials:
    graph: Graph
    draws: pd.DataFrame  # a row for each set, repeat and method, in that order
    labels: Any  # the sets' names, by code
    curves: dict[str, Floats]  # each method's mean precision at `RECALLS`
    notes: list[str]
    k: int
    members: int  # distinct nodes in the sets that were tried
    negatives: int

    @property
    def n_sets(self) -> int:
        return int(self.draws["label"].nunique())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each label and method, over the repeats."""
        table = _over_repeats(self.draws.groupby(["label", "method"], sort=False)).reset_index()
        table["label"] = None if self.labels is None else self.labels[table["label"]]
        table.attrs["notes"] = [*self.notes, self.finding]
        return table.astype(dict.fromkeys(_COUNTS, int))

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each method: the mean of the labels, over the repeats."""
        return _over_repeats(self.draws.groupby(["method", "repeat"], sort=False).mean().groupby("method", sort=False))

    @property
    def ranked(self) -> list[str]:
        """The methods but chance, best first."""
        return sorted(METHODS[:-1], key=lambda method: -self.means["average_precision"][method])

    @property
    def finding(self) -> str:
        best, other = self.ranked
        sentence = finding("average_precision", self.lead(best, other), self.lead(best, CHANCE))
        return f"On the held-out members, {sentence}"

    def lead(self, first: str, second: str) -> Lead:
        """Paired by draw. A set's draws share its members, which limits what more of them can tell."""
        ahead, behind = (self.draws[self.draws["method"] == method] for method in (first, second))
        gains = (ahead.average_precision.to_numpy() - behind.average_precision.to_numpy()).reshape(self.n_sets, -1)
        overlaps = (ahead["hidden"] / ahead["given"]).to_numpy()[:: gains.shape[1]]
        sources = map(uncertainty.over_repeats, gains / len(gains), overlaps)
        return Lead(first, second, float(gains.mean()), uncertainty.margin(sources) if gains.shape[1] > 1 else np.nan)


def try_ranking(graph: Any, positives: Any, negatives: Any, share: float, repeats: int, k: int, seed: int) -> Trials:
    import pandas as pd

    repeats, k, seed = whole_number("repeats", repeats, 1), whole_number("k", k, 1), whole_number("seed", seed)
    checked_share("share", share)
    graph, sets, rng = as_graph(graph), Sets.of(positives), np.random.default_rng(seed)
    whole, notes = queries(graph, sets, negatives)
    attributes = usable_attributes(graph, sets, whole)
    notes += attributes.notes
    tried = {code: whole[code] for code in _chosen(whole, rng, notes)}
    draws = [(code, repeat) for code in tried for repeat in range(repeats)]
    asked = [_subsampled(whole[code], share, rng) for code, _ in draws]
    rankings = zip(scores(graph.adjacency, attributes, asked, seed), pagerank(graph.adjacency, asked), strict=True)
    rows, curves = [], np.zeros((len(METHODS), len(RECALLS)))
    with progress("Evaluating", len(asked)) as advance, listening(None):
        for (ours, theirs), (code, repeat), query in zip(rankings, draws, asked, strict=True):
            known, hidden_negatives = whole[code], len(whole[code].negatives) - len(query.negatives)
            tested = np.concatenate([known.members, known.negatives]) if hidden_negatives else np.arange(len(ours))
            tested = tested[ours[tested] != GIVEN]
            member = np.isin(tested, known.members)
            for method, curve, score in zip(METHODS, curves, (ours[tested], theirs[tested], 0 * tested), strict=True):
                measures = metrics.average_precision(score, member), metrics.precision_at_k(score, member, k)
                counts = len(query.members), member.sum(), hidden_negatives
                rows.append((code, repeat, method, *counts, *measures, metrics.roc_auc(score, member)))
                curve += metrics.precision_at_recalls(score, member, RECALLS) / len(asked)
            advance(1)
    notes += [f"{share:.0%} of the members given, draws: {repeats}, seed {seed}", *_scoring(list(tried.values()))]
    return Trials(
        graph,
        pd.DataFrame(rows, columns=["label", "repeat", "method", *_COUNTS, *MEASURES]),
        None if sets.labels is None else sets.labels.values,
        dict(zip(METHODS, curves, strict=True)),
        notes,
        k,
        len(np.unique(np.concatenate([query.members for query in tried.values()]))),
        len(np.unique(np.concatenate([query.negatives for query in tried.values()]))),
    )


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
    codes = [code for code, query in enumerate(whole) if len(query.members) >= FEWEST]
    if not codes:
        raise InputError(f"To hide some of them, a set needs at least {FEWEST} members in the graph.")
    if len(codes) < len(whole):
        notes.append(f"labels not tried, having under {FEWEST} members: {len(whole) - len(codes):,}")
    if len(codes) > MOST_SETS:
        notes.append(f"a sample of {MOST_SETS} of the {len(codes):,} labels was tried")
        codes = sorted(rng.choice(codes, MOST_SETS, replace=False).tolist())
    return codes


def _subsampled(query: Query, share: float, rng: np.random.Generator) -> Query:
    """Negatives too few to score on are all given."""

    def some(nodes: Ints) -> Ints:
        return rng.permutation(nodes)[: min(max(round(share * len(nodes)), 1), len(nodes) - 1)]

    return Query(some(query.members), some(query.negatives) if len(query.negatives) >= FEWEST else query.negatives)


def _scoring(tried: list[Query]) -> Iterator[str]:
    with_negatives = sum(len(query.negatives) >= FEWEST for query in tried)
    if with_negatives:
        which = f" for the {with_negatives:,} labels with {FEWEST} negatives or more" * (with_negatives < len(tried))
        yield f"scored on the held-out members and negatives alone{which}"
    if with_negatives < len(tried):
        yield f"without {FEWEST} known negatives, all other nodes count as wrong, even members that nobody knows of"


def _over_repeats(grouped: Any) -> pd.DataFrame:
    return grouped[_COUNTS + MEASURES].mean().join(grouped[MEASURES].std().add_suffix("_sd"))
