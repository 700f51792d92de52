"""Active learning: choose the nodes whose labels would say most about the uncertain ones.

The labelling is modelled as a Gaussian process, with `Embedding.similarity` as its covariance. Each pick removes the
most variance from a sample of target nodes (V-optimality: Ji and Han 2012), weighted by their uncertainty. A label
removes variance around it whatever its class, so a batch spreads out, and regions without a label come first.
"""

import numpy as np

from nodecast.active.embedding import Embedding
from nodecast.active.search import search
from nodecast.base.decision import online_probabilities
from nodecast.base.method import Online
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.progress import progress

SAMPLE = 1000  # candidates, and as many targets, on which a pick's gain is judged
_ROUND = 100  # picks from one sample
_RECENT = 256  # labels that the process is told of; beyond that many, the learner knows best what is uncertain
_SHARPNESS, _VOTE_SHARPNESS = 2.0, 10.0
_NOISE, _ATYPICAL_NOISE = 0.2, 2.0  # the variance of any label about its region's, and what is added for an odd node
_USUAL_UNCERTAINTY = 0.2
_GAIN = 0.25  # one more label removes about this share of the mistakes that there are per label


def suggest(embedding: Embedding, online: Online, count: int, excluded: list[int], sought: int | None = None) -> Ints:
    """`count` nodes to label. With `sought`, they are likely members of that class, once one is known."""
    revealed = online.revealed
    free = revealed.code < 0
    free[excluded] = False
    if sought is not None and revealed.present[:, sought].any():
        return search(embedding, online, sought, count, free)
    labelled = revealed.nodes()
    count, observed = min(count, int(free.sum())), labelled.tolist()
    with progress("Choosing nodes", count) as advance:
        while (left := len(labelled) + count - len(observed)) > 0:
            picks = _pick(embedding, online, free, np.array(observed, np.int32), len(labelled), min(left, _ROUND))
            free[picks], observed = False, observed + picks
            advance(len(picks))
    return np.array(observed[len(labelled) :], np.int32)


def _pick(embedding: Embedding, online: Online, free: Array, observed: Ints, labels: int, count: int) -> list[int]:
    """`count` of the `free` nodes. `observed` are the `labels` labelled nodes, and then the earlier picks."""
    rng, component = np.random.default_rng([online.revealed.seed, len(observed)]), embedding.component
    pool = np.flatnonzero(free)
    targets = rng.choice(pool, min(SAMPLE, len(pool)), replace=False).astype(np.int32)
    sizes = np.bincount(component)
    reached = sizes[np.unique(component[observed])].sum()
    unlabelled = _unlabelled_components(component, sizes, free, observed)
    candidates = _candidates(embedding, free, unlabelled[:count], rng)
    uncertainty = _uncertainties(embedding, online, observed[:labels], np.concatenate([candidates, targets]))
    usual = _mean_uncertainty(uncertainty[len(candidates) :])
    own, weight = np.split(np.where(np.isnan(uncertainty), usual, uncertainty) + usual, [len(candidates)])
    process = _GaussianProcess(embedding, observed[-_RECENT:], candidates, targets, weight)
    picks: list[int] = []
    while len(picks) < count:
        gain = own * process.gain()
        gain[picks] = -np.inf
        # One label decides a small component, which may be worth more than any pick in a large one.
        # Features reach every node, and are wrong there no more often than elsewhere.
        rival = len(free) if embedding.has_features else usual * reached
        if len(unlabelled) and sizes[unlabelled[0]] >= _GAIN * rival / (len(observed) + len(picks) + 1):
            gain[component[candidates] != unlabelled[0]] = -np.inf
        picks.append(int(gain.argmax()))
        process.observe(picks[-1])
        if (found := unlabelled == component[candidates[picks[-1]]]).any():
            reached, unlabelled = reached + sizes[unlabelled[found]].sum(), unlabelled[~found]
    return candidates[picks].tolist()


def _unlabelled_components(component: Ints, sizes: Array, free: Array, observed: Ints) -> Array:
    """The components with a free node and no label, largest first."""
    unlabelled = np.zeros(len(sizes), bool)
    unlabelled[component[free]], unlabelled[component[observed]] = True, False
    return np.flatnonzero(unlabelled)[np.argsort(-sizes[unlabelled], kind="stable")]


def _candidates(embedding: Embedding, free: Array, components: Array, rng: np.random.Generator) -> Ints:
    """Free nodes, sampled in proportion to their degree; and at least one of each of `components`."""
    nodes = np.flatnonzero(free)
    keys = (rng.standard_exponential(len(free), np.float32) / (embedding.neighbours + 0.1))[nodes]
    drawn = np.argpartition(keys, min(SAMPLE, len(nodes)) - 1)[:SAMPLE]
    if len(components):
        inside = np.flatnonzero(np.isin(embedding.component[nodes], components, kind="table"))
        among, least = embedding.component[nodes[inside]], np.full(components.max() + 1, np.inf)
        np.minimum.at(least, among, keys[inside])
        drawn = np.append(drawn, inside[keys[inside] == least[among]])
    return nodes[np.unique(drawn)].astype(np.int32)


def _uncertainties(embedding: Embedding, online: Online, labelled: Ints, nodes: Ints) -> Floats:
    """Half of one less the margin of each node's likeliest class, or NaN where its component does not hold two.

    While labels are few, a vote of the like ones serves as well as the learner, and needs no fit.
    """
    revealed, uncertainty = online.revealed, np.full(len(nodes), np.nan)
    contested = np.count_nonzero(revealed.present[revealed.component[nodes]], axis=1) > 1
    if not contested.any():
        return uncertainty
    if len(labelled) > _RECENT:
        first = int(revealed.classes[0])  # which class wins does not matter here, and deciding would double the work
        rows = np.array([online_probabilities(online, node, first) for node in nodes[contested].tolist()])
    else:
        codes = revealed.code[labelled]
        rows = embedding.similarity(nodes[contested], labelled, _VOTE_SHARPNESS) @ (codes[:, None] == np.unique(codes))
    second, best = np.sort(rows, axis=1)[:, -2:].T
    uncertainty[contested] = (1 - (best - second) / np.maximum(rows.sum(axis=1), 1e-30)) / 2
    return uncertainty


def _mean_uncertainty(uncertainty: Floats) -> float:
    known = uncertainty[~np.isnan(uncertainty)]
    return float(known.mean()) + 0.01 if len(known) else _USUAL_UNCERTAINTY


class _GaussianProcess:
    """The covariance of the candidates with the targets, conditioned on `observed` and on each `observe`."""

    def __init__(self, embedding: Embedding, observed: Ints, candidates: Ints, targets: Ints, weight: Floats) -> None:
        self._embedding, self._candidates = embedding, candidates
        among = embedding.similarity(observed, observed, _SHARPNESS) + np.diag(self._noise(observed))
        whiten, scale = np.linalg.inv(np.linalg.cholesky(among)).astype(np.float32), np.sqrt(weight, dtype=np.float32)
        self._explained = embedding.similarity(candidates, observed, _SHARPNESS) @ whiten.T
        self._covariance = embedding.similarity(candidates, targets, _SHARPNESS)
        self._covariance -= self._explained @ (whiten @ embedding.similarity(observed, targets, _SHARPNESS))
        self._covariance *= scale
        self._variance = 1 - np.square(self._explained).sum(axis=1) + self._noise(candidates)

    def gain(self) -> Floats:
        """The weighted variance that each candidate's label would remove."""
        return np.einsum("cw,cw->c", self._covariance, self._covariance) / self._variance

    def observe(self, pick: int) -> None:
        spread = np.float32(np.sqrt(self._variance[pick]))
        shared = self._embedding.similarity(self._candidates, self._candidates[[pick]], _SHARPNESS)[:, 0]
        shared = (shared - self._explained @ self._explained[pick]) / spread
        self._covariance -= np.outer(shared, self._covariance[pick] / spread)
        self._explained = np.column_stack([self._explained, shared])
        self._variance -= shared**2

    def _noise(self, nodes: Ints) -> Floats:
        return _NOISE + _ATYPICAL_NOISE * (1 - self._embedding.typicality[nodes])
