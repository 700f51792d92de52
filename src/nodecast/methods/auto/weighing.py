"""Weigh the terms of one stage on the held-out labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto import glm
from nodecast.methods.auto.runs import RULED_OUT, Runs
from nodecast.methods.auto.terms import Terms

VARIANCE = {"graph": 0.08, "features": 0.07, "refinement": 0.045}  # of each weight, from task to task
VARIANCE |= {"diffusion": 0.03, "neighbours": 0.03}  # the first stages of ranking
_SHARED_VARIANCE = 0.2  # of a factor that is common to all the weights
_LOCAL = ("own", "numbers", "sparse", "counts", "trees")  # kinds that rest on a node's own features
OF_FEATURES = (*_LOCAL, "smoothed", "joint", "self-trained", "self-trained smoothed")  # and on anyone's
_EVEN_ODDS = 16  # held-out labels at which the evidence and the shares alone start level; with fewer, it leads
_PSEUDOCOUNT = 1  # examples that pull the variance of the errors towards that of the values


class Weights(NamedTuple):
    weights: dict[str, float]
    shrinkage: float  # the probability that the classes' shares alone explain the labels
    left_out: Array  # [held-out label, class]: its scores under weights that were fitted without it
    optimism: Array  # the same, less its scores under `weights`
    log_marginal: float

    def after(self, earlier: "Weights") -> "Weights":
        """The stage before was fitted to the held-out labels too, so its optimism is carried on."""
        carried = self.weights.get("previous", self.weights.get("graph", 0)) * earlier.optimism
        return self._replace(left_out=self.left_out + carried, optimism=self.optimism + carried)


def kind(name: str) -> str:
    """Terms such as `links: incoming edges` are of one kind, and share its usual weight."""
    return name.partition(":")[0]


def prior(stage: str, usual: Mapping[str, float], names: Sequence[str], trust_in_walks: float = 1) -> glm.Prior:
    """The less the held-out labels can judge evidence that travels along edges, the less its weights may move."""
    sharing = Counter(map(kind, names))
    mean = np.array([usual.get(kind(name), 0) / sharing[kind(name)] for name in names])
    freedom = np.array([1 if kind(name) in _LOCAL else trust_in_walks for name in names])
    covariance = VARIANCE[stage] * np.eye(len(mean)) + _SHARED_VARIANCE * np.outer(mean, mean)
    return glm.Prior(mean, covariance * np.outer(freedom, freedom))


def examples_at(
    runs: Runs, terms: Terms, nodes: Array, run: Array | int, targets: Array, importance: Array
) -> glm.Examples:
    table = np.stack([runs.at(term, nodes, run) for term in terms.values()], axis=-1, dtype=np.float32)
    offset = runs.at(runs.offset, nodes, run)
    possible = np.einsum("ec,ec->e", offset, np.abs(targets)) > RULED_OUT / 2
    return glm.Examples(table, offset, targets, importance * possible)


def fit(family: glm.Family, examples: glm.Examples, usual: glm.Prior) -> tuple[glm.Family, glm.Posterior]:
    """The weights, and for numbers the variance of the errors as well."""
    posterior = glm.fit(family, examples, usual)
    if isinstance(family, glm.Gaussian):
        squares = 2 * family.loss(family.mean(examples.scores(posterior.weights)), examples.targets)
        count = float(examples.importance.sum())
        family = glm.Gaussian((float(squares @ examples.importance) + _PSEUDOCOUNT) / (count + _PSEUDOCOUNT))
        posterior = glm.fit(family, examples, usual)
    return family, posterior


def weigh(runs: Runs, terms: Terms, usual: glm.Prior, importance: Array) -> Weights:
    nodes, run = runs.nodes[runs.held], runs.held_out_in[runs.held]
    examples = examples_at(runs, terms, nodes, run, runs.targets[runs.held], importance)
    count, (family, posterior) = float(examples.importance.sum()), fit(runs.family, examples, usual)
    blind = runs.family.mean(runs.family.link(runs.shares, 0)[run] + examples.offset)
    support = posterior.log_marginal + float(runs.family.loss(blind, examples.targets) @ examples.importance)
    # Rounded, so that a hint of the evidence is left to rank the nodes by, and a negligible shrinkage costs no time.
    shrinkage = min(round(count / (count + _EVEN_ODDS * float(np.exp(np.clip(support, -50, 50)))), 4), 0.99)
    weights = dict(zip(terms, posterior.weights.tolist(), strict=True))
    left_out = glm.left_out_scores(family, examples, usual, posterior)
    return Weights(weights, shrinkage, left_out, left_out - examples.scores(posterior.weights), posterior.log_marginal)
