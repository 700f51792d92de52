"""Which nodes to label next: those whose labels would say most about the nodes in doubt.

The labelling is taken for a Gaussian process, with the likeness of `Survey` as its covariance. Each pick removes the
most variance from a sample of nodes (V-optimality: Ji and Han 2012), with the doubtful ones counting more. A label
removes variance around it whatever its class, so a batch spreads out, and regions without a label come first.
"""

import numpy as np

from nodecast.active.embedding import Survey
from nodecast.base.decision import online_probabilities
from nodecast.base.method import Online
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.progress import progress

SAMPLE = 1000  # candidates, and as many witnesses, on which a pick's worth is judged
_ROUND = 100  # picks from one sample
_RECENT = 256  # labels that the process is told of; beyond that many, the learner knows best what is in doubt
_SHARPNESS, _VOTE_SHARPNESS = 2.0, 10.0
_NOISE, _ATYPICAL_NOISE = 0.2, 2.0  # the variance of any label about its region's, and what is added for an odd node
_USUAL_DOUBT = 0.2
_GAIN = 0.25  # one more label mends about this share of the mistakes that there are per label


def suggest(survey: Survey, online: Online, count: int, barred: list[int]) -> Ints:
    revealed = online.revealed
    free = revealed.code < 0
    free[barred] = False
    labelled = revealed.nodes()
    count, sites = min(count, int(free.sum())), labelled.tolist()
    with progress("Choosing nodes", count) as advance:
        while (left := len(labelled) + count - len(sites)) > 0:
            picks = _pick(survey, online, free, np.array(sites, np.int32), len(labelled), min(left, _ROUND))
            free[picks], sites = False, sites + picks
            advance(len(picks))
    return np.array(sites[len(labelled) :], np.int32)


def _pick(survey: Survey, online: Online, free: Array, sites: Ints, labels: int, count: int) -> list[int]:
    """`count` of the `free` nodes. `sites` are the `labels` labelled nodes, and then the earlier picks."""
    rng, component = np.random.default_rng([online.revealed.seed, len(sites)]), survey.component
    witnesses = rng.choice(len(free), min(SAMPLE, len(free)), replace=False).astype(np.int32)
    sizes = np.bincount(component)
    reached, bare = sizes[np.unique(component[sites])].sum(), _bare_components(component, sizes, free, sites)
    candidates = _candidates(survey, free, bare[:count], rng)
    doubt = _doubts(survey, online, sites[:labels], np.concatenate([candidates, witnesses]))
    usual = _usual(doubt[len(candidates) :])
    own, weight = np.split(np.where(np.isnan(doubt), usual, doubt) + usual, [len(candidates)])
    process = _Process(survey, sites[-_RECENT:], candidates, witnesses, weight)
    picks: list[int] = []
    while len(picks) < count:
        worth = own * process.worth()
        worth[picks] = -np.inf
        # One label settles a small component, which may be worth more than any pick in a large one.
        if len(bare) and sizes[bare[0]] >= _GAIN * usual * reached / (len(sites) + len(picks) + 1):
            worth[component[candidates] != bare[0]] = -np.inf
        picks.append(int(worth.argmax()))
        process.observe(picks[-1])
        if (found := bare == component[candidates[picks[-1]]]).any():
            reached, bare = reached + sizes[bare[found]].sum(), bare[~found]
    return candidates[picks].tolist()


def _bare_components(component: Ints, sizes: Array, free: Array, sites: Ints) -> Array:
    """The components with a free node and no label, largest first."""
    bare = np.zeros(len(sizes), bool)
    bare[component[free]], bare[component[sites]] = True, False
    return np.flatnonzero(bare)[np.argsort(-sizes[bare], kind="stable")]


def _candidates(survey: Survey, free: Array, components: Array, rng: np.random.Generator) -> Ints:
    """Free nodes, drawn in proportion to their neighbours; and at least one of each of `components`."""
    nodes = np.flatnonzero(free)
    wait = (rng.standard_exponential(len(free), np.float32) / (survey.neighbours + 0.1))[nodes]
    drawn = np.argpartition(wait, min(SAMPLE, len(nodes)) - 1)[:SAMPLE]
    if len(components):
        inside = np.flatnonzero(np.isin(survey.component[nodes], components, kind="table"))
        among, soonest = survey.component[nodes[inside]], np.full(components.max() + 1, np.inf)
        np.minimum.at(soonest, among, wait[inside])
        drawn = np.append(drawn, inside[wait[inside] == soonest[among]])
    return nodes[np.unique(drawn)].astype(np.int32)


def _doubts(survey: Survey, online: Online, labelled: Ints, nodes: Ints) -> Floats:
    """The chance that each node's prediction is wrong, or NaN where its component does not hold two classes."""
    revealed, doubt = online.revealed, np.full(len(nodes), np.nan)
    contested = np.count_nonzero(revealed.present[survey.component[nodes]], axis=1) > 1
    if not contested.any():
        return doubt
    if len(labelled) > _RECENT:
        anyhow = int(revealed.classes[0])  # which class wins does not matter here, and deciding would double the work
        rows = np.array([online_probabilities(online, node, anyhow) for node in nodes[contested].tolist()])
    else:
        codes = revealed.code[labelled]
        rows = survey.likeness(nodes[contested], labelled, _VOTE_SHARPNESS) @ (codes[:, None] == np.unique(codes))
    doubt[contested] = 1 - rows.max(axis=1) / rows.sum(axis=1)
    return doubt


def _usual(doubt: Floats) -> float:
    known = doubt[~np.isnan(doubt)]
    return float(known.mean()) + 0.01 if len(known) else _USUAL_DOUBT


class _Process:
    """The covariance of the candidates with the witnesses, given labels at `sites` and at the candidates observed."""

    def __init__(self, survey: Survey, sites: Ints, candidates: Ints, witnesses: Ints, weight: Floats) -> None:
        self._survey, self._candidates = survey, candidates
        among = survey.likeness(sites, sites, _SHARPNESS) + np.diag(self._noise(sites))
        whiten, scale = np.linalg.inv(np.linalg.cholesky(among)).astype(np.float32), np.sqrt(weight, dtype=np.float32)
        self._explained = survey.likeness(candidates, sites, _SHARPNESS) @ whiten.T
        self._covariance = survey.likeness(candidates, witnesses, _SHARPNESS)
        self._covariance -= self._explained @ (whiten @ survey.likeness(sites, witnesses, _SHARPNESS))
        self._covariance *= scale
        self._variance = 1 - np.square(self._explained).sum(axis=1) + self._noise(candidates)

    def worth(self) -> Floats:
        """The weighted variance that each candidate's label would remove."""
        return np.einsum("cw,cw->c", self._covariance, self._covariance) / self._variance

    def observe(self, pick: int) -> None:
        spread = np.float32(np.sqrt(self._variance[pick]))
        shared = self._survey.likeness(self._candidates, self._candidates[[pick]], _SHARPNESS)[:, 0]
        shared = (shared - self._explained @ self._explained[pick]) / spread
        self._covariance -= np.outer(shared, self._covariance[pick] / spread)
        self._explained = np.column_stack([self._explained, shared])
        self._variance -= shared**2

    def _noise(self, nodes: Ints) -> Floats:
        return _NOISE + _ATYPICAL_NOISE * (1 - self._survey.typicality[nodes])
