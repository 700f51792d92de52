"""`auto` on a batch: gather evidence, learn from held-out labels how to weigh it, and predict."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nodecast.base.logit import Examples, Prior, chances, fit_logit, log_likelihood, log_marginal, softmax
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.progress import progress
from nodecast.diffusion.operator import Network
from nodecast.methods.auto.constants import FEATURES, prior
from nodecast.methods.auto.estimate import estimate
from nodecast.methods.auto.evidence import Evidence
from nodecast.methods.auto.terrain import Terrain

SMALL = 5_000_000  # stored entries times classes up to which every fold gets a run of its own
_FOLDS = 3
_ENOUGH = 1000  # held-out labels beyond which the weights gain little
_PLENTY = 500  # labels of which a tenth can be kept out of the diffusion at little loss
_TRUST_IN_NEAREST = 0.8
_LEAST_REMOTE = 0.3  # where diffusion misses some nodes, it is too slow to be trusted fully at any
_BLIND = np.array([name == "common" for name in FEATURES], float)  # the weights that ignore the graph
_EVEN_ODDS = 8  # held-out labels at which the graph and the classes' shares start level; with fewer, the graph leads


class Prediction(NamedTuple):
    probabilities: Array  # [node, class]
    info: dict[str, Any]
    pull: Floats  # [class, class]: how far a labelled neighbour (column) counts for a class (row), beyond its own


def predict(network: Network, nodes: Ints, codes: Ints, n_classes: int, seed: int) -> Prediction:
    """Probabilities for every node, from at least one label."""
    used, ranks = np.unique(codes, return_inverse=True)
    evidence, examples = gather(Terrain(network, len(used)), nodes, ranks.astype(np.int32), seed)
    possible = examples.allowed[examples.codes, np.arange(len(examples.codes))]
    weights, doubt = _weigh(examples.take(possible), prior(evidence.stages["final"]))
    named = dict(zip(FEATURES, weights, strict=True))
    probabilities, pull = np.zeros((len(network.degree), n_classes), np.float32), np.zeros((n_classes, n_classes))
    columns = used if len(used) < n_classes else slice(None)

    def fill(block: slice) -> None:
        probabilities[block, columns] = conclude(evidence, named, doubt, block).T

    evidence.terrain.blocks(fill)
    pull[np.ix_(used, used)] = max(named["affinity"], 0) * evidence.affinity
    held_out = (1 - doubt) * chances(examples, weights) + doubt * chances(examples, _BLIND)
    return Prediction(probabilities, estimate(held_out.argmax(axis=0), examples.codes, evidence.counts), pull)


def gather(terrain: Terrain, nodes: Ints, codes: Ints, seed: int) -> tuple[Evidence, Examples]:
    """The evidence of all the labels, and that on some of them from the others."""
    small = int(terrain.network.neighbours.sum()) * terrain.n_classes <= SMALL
    shuffled = np.random.default_rng(seed).permutation(len(nodes))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]  # so that each fold has its share of every class
    one_run = not small and len(nodes) >= _PLENTY
    stride = max(10 if one_run else _FOLDS, len(nodes) // _ENOUGH)
    folds = [order[start::stride] for start in range(_FOLDS if small and len(nodes) < _FOLDS * _ENOUGH else 1)]
    parts = []
    with progress("Weighing evidence", len(folds) + 1) as advance:
        for held in folds if len(nodes) > _FOLDS else []:
            evidence = Evidence(terrain, np.delete(nodes, held), np.delete(codes, held), small)
            evidence.reason()
            parts.append(_examples(evidence, nodes[held], codes[held]))
            advance(1)
            # Where diffusion is patchy, or a class would be missed, the held-out labels need a run of their own.
            if (
                one_run
                and not evidence.is_remote
                and evidence.counts.min() >= _FOLDS
                and parts[0].codes.size == held.size
            ):
                evidence.relabel(nodes, codes)
                evidence.consult(evidence.stages["last"], last=True)
                return evidence, parts[0]
            del evidence
        evidence = Evidence(terrain, nodes, codes, small)
        evidence.reason()
    parts = parts or [_examples(evidence, nodes[:0], codes[:0])]
    return evidence, Examples(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))


def conclude(evidence: Evidence, weights: Mapping[str, float], doubt: float, block: slice) -> Array:
    """The probabilities of a block of nodes, [class, node]."""
    scores, allowed = evidence.scores(weights, block), evidence.allowed(block)
    np.putmask(scores, ~allowed, -1e30)
    probabilities, even = softmax(scores), allowed / np.maximum(allowed.sum(axis=0, dtype=np.float32), 1)
    if doubt:
        blind = evidence.shares * allowed
        probabilities += np.float32(doubt) * (blind / np.maximum(blind.sum(axis=0), 1e-30) - probabilities)
    if evidence.is_remote:
        near, remoteness = evidence.settled[:, block] * allowed, evidence.remoteness[block]
        near /= np.maximum(near.sum(axis=0), 1e-30)
        probabilities += np.maximum(remoteness, _LEAST_REMOTE) * (near - probabilities)
        probabilities += (1 - _TRUST_IN_NEAREST) * remoteness * (even - near)
    # Classes seen only once tell how often a node's class has not been seen at all (Good and Turing).
    unseen = np.float32(np.count_nonzero(evidence.counts == 1) / (len(evidence.nodes) + len(evidence.counts) + 2))
    return ((1 - unseen) * probabilities + unseen * even) * allowed


def _weigh(examples: Examples, usual: Prior) -> tuple[Floats, float]:
    """The features' weights, and the probability that the classes' shares alone explain the labels."""
    weights, count = fit_logit(examples, usual), len(examples.codes)
    support = np.clip(log_marginal(examples, usual, weights) - log_likelihood(examples, _BLIND), -50, 50)
    # Rounded, so that a hint of the graph is left to rank the nodes by, and a negligible doubt costs no time.
    return weights, min(round(float(count / (count + _EVEN_ODDS * np.exp(support))), 4), 0.99)


def _examples(evidence: Evidence, nodes: Ints, codes: Ints) -> Examples:
    """Those of the held-out nodes that another label reaches."""
    examples = Examples(evidence.table(FEATURES, nodes), evidence.allowed(nodes), codes)
    return examples.take(np.flatnonzero(examples.allowed.any(axis=0)))
