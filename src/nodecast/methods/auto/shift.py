"""Covariate shift: how far held-out labels are like the nodes to be predicted.

Labels that were chosen, taken from one region or balanced by class are not. A logistic regression tells the two
groups apart, and its odds are the ratio of their densities (Bickel, Brückner and Scheffer 2009).
"""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto import glm

_VARIANCE = 1.0  # of the prior on each coefficient
_COMPARABLE, _MOST_IN_GAPS = 0.7, 0.15
_NEGLIGIBLE = 0.01  # an amount of evidence, where an even spread brings about 1
_LEEWAY = 1.5  # the factor within which amounts of evidence are alike
_HEAVIEST = 10  # the most that one label may stand for


class Shift(NamedTuple):
    ratio: Array  # for each held-out label: how common its kind is among the unlabelled nodes, over that among labels
    overlap: float  # the share of the unlabelled nodes' distribution that the labels cover
    held_share: float = 0.0  # of the labels, that one fold holds out
    supported: Array = np.ones(1)  # for each held-out label: see `support`
    in_gaps: float = 0.0  # on a map, the share of the nodes that lie in regions without labels

    @property
    def is_comparable(self) -> bool:
        """Whether held-out labels, weighted by `ratio`, tell how well the other nodes are predicted."""
        return self.overlap >= _COMPARABLE and self.in_gaps <= _MOST_IN_GAPS

    @property
    def representative(self) -> float:
        """How far the labels may be taken for a random sample, from 0 to 1."""
        return float(np.interp(self.overlap, (0.45, 0.72), (0, 1)))

    @property
    def importance(self) -> Array:
        """What each held-out label counts in a fit."""
        trust = np.interp(self._net_overlap, (0.08, 0.25), (0, 1))
        return (np.minimum(1, 3 * self.ratio) * self.supported * trust).astype(np.float32)

    @property
    def trust_in_walks(self) -> float:
        """A further factor for walks: chosen labels lie far apart, so held out they make walks look useless."""
        return float(np.interp(self._net_overlap, (0.2, 0.42, 0.67), (0.02, 0.1, 1)))

    @property
    def _net_overlap(self) -> float:
        """A fold leaves as large a share of the unlabelled nodes without their nearest label as it holds out."""
        return (self.overlap - self.held_share) / (1 - self.held_share)


def support(held_out: Array, unlabelled: Array) -> Array:
    """How far each held-out label's lack of evidence is shared by nodes to be predicted, from 0 to 1.

    Both are amounts of evidence. A community's only label has none once it is held out, though the community has.
    """
    if not len(unlabelled) or not len(held_out):
        return np.ones(len(held_out))
    held_out, unlabelled = held_out + _NEGLIGIBLE, unlabelled + _NEGLIGIBLE
    theirs = np.searchsorted(np.sort(unlabelled), _LEEWAY * held_out, "right") / len(unlabelled)
    return np.minimum(1, 2 * theirs * len(held_out) / np.searchsorted(np.sort(held_out), held_out, "right")) ** 2


def covariate_shift(held_out: Array, unlabelled: Array) -> Shift:
    """From a row of covariates for each held-out label, and for each of a sample of the unlabelled nodes."""
    if not len(held_out) or not len(unlabelled):
        return Shift(np.ones(len(held_out)), float(not len(unlabelled)))
    rows, count = np.concatenate([held_out, unlabelled]), len(held_out)
    balance = np.repeat([0.5 / count, 0.5 / len(unlabelled)], [count, len(unlabelled)])
    rows = rows - balance @ rows
    rows = (rows / (np.sqrt(balance @ np.square(rows)) + 0.2)).clip(-3, 3)
    rows = np.column_stack([np.ones(len(rows)), rows, (np.square(rows) - 1) / 2]).astype(np.float32)
    examples = glm.Examples(
        np.stack([np.zeros_like(rows), rows], axis=1),
        np.tile(np.log([count, len(unlabelled)], dtype=np.float32), (len(rows), 1)),
        np.repeat(np.eye(2, dtype=np.float32), [count, len(unlabelled)], axis=0),
        np.ones(len(rows), np.float32),
    )
    size = rows.shape[1]
    weights = glm.fit(glm.Categorical(), examples, glm.Prior(np.zeros(size), _VARIANCE * np.eye(size))).weights
    ratio = np.exp((rows @ weights).clip(-30, 30))
    overlap = min(np.minimum(1, 1 / ratio[count:]).mean(), np.minimum(1, ratio[:count]).mean())
    return Shift(np.minimum(ratio[:count], _HEAVIEST), float(overlap))
