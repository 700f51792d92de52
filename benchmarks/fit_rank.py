"""Fit the priors of `rank`, on other graphs than those of `benchmarks.ranking`, and write them into the package.

Each set's best weights are fitted with all its members known. The prior is their mean, and a part of their covariance.
"""

import json
import re
from functools import partial

import numpy as np

import nodecast as nc
from benchmarks import graphs
from nodecast.base.logit import Examples, Prior, fit_logit
from nodecast.diffusion.operator import LocalOperator
from nodecast.methods.auto.ranking import evidence
from nodecast.methods.auto.ranking.scoring import Query, gather
from nodecast.methods.auto.terrain import Terrain

REAL = ("citeseer", "pubmed", "polblogs", "email_eu_core", "europe_power_grid", "github_developers", "actor")
SETS_OF_A_GRAPH = 16
SHRINKAGE = 0.25  # weights fitted to held-out members are noisier than the likelihood says, for folds share members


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


def cases():
    """A terrain, a set's members, and those of them that are given."""
    rng = np.random.default_rng(0)
    loaded = [graphs.load(name) for name in (*REAL, "knn:10000", "social:10000")]
    loaded += [graphs.load(f"modules-{noise}", partial(modules, 3000, noise)) for noise in (1, 10)]
    for adjacency, truth in loaded:
        terrain = Terrain(LocalOperator(nc.Graph.from_scipy(adjacency).adjacency), evidence.ROWS)
        sets = [np.flatnonzero(truth == code).astype(np.int32) for code in range(truth.max() + 1)]
        sets = [members for members in sets if 25 <= len(members) <= len(truth) / 2]
        for draw in range(min(SETS_OF_A_GRAPH, 5 * len(sets))):
            members = rng.permutation(sets[draw % len(sets)])
            yield terrain, members, max(10, len(members) // (5 if len(members) < 1000 else 20))


def fit(names: tuple[str, ...]) -> Prior:
    rng, contests = np.random.default_rng(1), []
    for terrain, members, given in cases():
        (found,) = gather(terrain, [Query(members[:given])], 0)
        others = np.setdiff1d(found.candidates, members)
        contests.append(found.contests(names, evidence.FOLDS, rng.choice(members[given:], 200), others))
    samples = [contest.take(slice(40)) for contest in contests]
    pooled, unit = Examples(*(np.concatenate(part, axis=-1) for part in zip(*samples, strict=True))), np.eye(len(names))
    common = Prior(fit_logit(pooled, Prior(np.zeros(len(names)), unit)), 0.3 * unit)
    weights = np.array([fit_logit(contest, common) for contest in contests])
    return Prior(weights.mean(axis=0), SHRINKAGE * (np.cov(weights.T) + 0.01 * unit))


def main() -> None:
    stored = {}
    for stage, (names, _) in evidence.PRIORS.items():
        mean, covariance = prior = fit(names)
        evidence.PRIORS[stage] = names, prior  # the next stage builds on this one
        stored[stage] = {
            "mean": dict(zip(names, mean.round(3), strict=True)),
            "covariance": covariance.round(4).tolist(),
        }
        print(stage, json.dumps(stored[stage]["mean"]))
    text = re.sub(r"\[[^][]*]", lambda row: json.dumps(json.loads(row[0])), json.dumps(stored, indent=1))
    evidence.FILE.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
