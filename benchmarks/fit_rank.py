"""The tasks on which `benchmarks.fit_auto` fits the constants of `rank`. `benchmarks.ranking` measures on other graphs.

A task gives some members of one class. Its terms are recorded at nodes that were not given, with their truth.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import nodecast as nc
from benchmarks import attributed_sets, graphs
from nodecast.methods.auto import glm, weighing
from nodecast.methods.auto.ranking.contrast import Contrast
from nodecast.methods.auto.ranking.presence import Presence
from nodecast.methods.auto.ranking.scoring import Query, Ranker
from nodecast.methods.auto.terms import Terms

PLAIN = ("pubmed", "polblogs", "email_eu_core", "europe_power_grid", "github_developers", "actor")
ATTRIBUTED = ("acm", "actor", "cora", "cornell_gender", "minesweeper", "squirrel", "wiki", "cora_noise")
PLAIN_STAGES = ("rank diffusion", "rank neighbours")
ATTRIBUTED_STAGES = ("rank graph", "rank features", "rank refinement")
SETS_OF_A_GRAPH, EXAMPLES = 16, 200
RNG = np.random.default_rng(1000)

Record = tuple[str, list[str], glm.Examples]


def modules(n: int, noise: int) -> graphs.Labelled:
    """Small dense modules and `noise` stray edges a node. A class is scattered over many modules, and fills none."""
    rng = np.random.default_rng(0)
    module = np.repeat(np.arange(n), 2 + rng.geometric(0.2, n))[:n]
    inner = np.argwhere(np.triu(module[:, None] == module, 1))
    inner, size = inner[rng.random(len(inner)) < 0.5], 1 + rng.pareto(2, n)
    stray = rng.choice(n, (noise * n, 2), p=size / size.sum())
    weight = np.r_[rng.uniform(0.3, 1, len(inner)), rng.uniform(0.15, 0.6, len(stray))]
    classes = rng.choice(10, n, p=np.arange(3, 13) / 75)
    truth = np.where(rng.random(n) < 0.6, classes[module], rng.permutation(classes))
    return graphs.largest_component(graphs.undirected(*np.vstack([inner, stray]).T, n, weight), truth)


def plain_records() -> Iterator[Record]:
    loaded = [graphs.load(name) for name in (*PLAIN, "knn:10000", "social:10000")]
    loaded += [graphs.load(f"modules-{noise}", partial(modules, 3000, noise)) for noise in (1, 10)]
    for adjacency, truth in loaded:
        yield from records(nc.Graph.from_scipy(adjacency), truth, SETS_OF_A_GRAPH, PLAIN_STAGES)


def attributed_records() -> Iterator[Record]:
    for problem in map(attributed_sets.load, ATTRIBUTED):
        if problem.task != "numeric" and problem.graph.n_edges < 500_000:
            yield from records(problem.graph, np.nan_to_num(problem.truth, nan=-1), 4, ATTRIBUTED_STAGES)


def records(graph: nc.Graph, truth: np.ndarray, count: int, stages: tuple[str, ...]) -> Iterator[Record]:
    """Every fourth task has known negatives."""
    codes = [code for code in np.unique(truth[truth >= 0]) if 25 <= np.sum(truth == code) <= len(truth) / 2]
    ranker = Ranker(graph.adjacency, graph.attributes)
    for draw, code in enumerate(np.resize(RNG.permutation(codes), min(count, 5 * len(codes)))):
        members, others = (RNG.permutation(np.flatnonzero(own)).astype(np.int32) for own in (truth == code, truth >= 0))
        given = max(10, len(members) // (RNG.choice([5, 10]) if len(members) < 1000 else RNG.choice([20, 60])))
        negatives, others = np.split(
            others[truth[others] != code], [RNG.choice([given // 2, 3 * given]) * (draw % 4 == 3)]
        )
        found = recorded(ranker, Query(members[:given], negatives), members[given:], others)
        yield from (record for record in found if record[0] in stages)


def recorded(ranker: Ranker, query: Query, members: np.ndarray, others: np.ndarray) -> list[Record]:
    found, worth = [], 1 + 0.3 * min(len(query.members), 300)  # the members that the examples count as

    class PresenceRecorder(Presence):
        def weigh(self, stage: str, terms: Terms) -> tuple[dict[str, float], float]:
            last = np.full(EXAMPLES, self.runs.shape[1] - 1)
            examples = self.examples(terms, RNG.choice(members, EXAMPLES), last, others, worth / EXAMPLES)
            found.append((f"rank {stage}", [*terms], examples))
            return super().weigh(stage, terms)

    class ContrastRecorder(Contrast):
        def weigh(self, stage: str, terms: Terms) -> weighing.Weights:
            runs, sides = self.runs, [np.setdiff1d(own, self.runs.nodes) for own in (others, members)]
            counts = np.maximum(10 * EXAMPLES * runs.shares[-1, :2], 1).astype(int)
            nodes = np.concatenate([RNG.choice(side, count) for side, count in zip(sides, counts, strict=True)])
            targets = np.repeat(np.eye(2, runs.shape[2], dtype=np.float32), counts, axis=0)
            importance = np.full(len(nodes), worth / counts[1], np.float32)
            examples = weighing.examples_at(runs, terms, nodes, runs.shape[1] - 1, targets, importance)
            found.append((f"rank {stage}", [*terms], examples))
            return super().weigh(stage, terms)

    ranker.presence, ranker.contrast = PresenceRecorder, ContrastRecorder
    ranker.scores([query], int(RNG.integers(1000, 2**31)))
    return found
