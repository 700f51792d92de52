"""How accurate the predictions are, as labels grow.

Suggested nodes are the hard ones, so only checks count: nodes drawn at random, each predicted before its label was
known (prequential evaluation). The estimate at n labels pools the checks made since there were n / 2.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nodecast.base.intervals import wilson
from nodecast.graph.columns import key
from nodecast.live.team import Mark

FEWEST_CHECKS = 5  # for any estimate
_FEWEST_POOLED, _POINTS = 10, 40


class Estimate(NamedTuple):
    labels: int
    checks: int
    accuracy: float
    low: float
    high: float


def learning_curve(checks: Sequence[Mark]) -> list[Estimate]:
    """Oldest first. A check is judged by its node's present label, so a correction counts."""
    judged = [check for check in checks if check.label is not None]
    if len(judged) < FEWEST_CHECKS:
        return []
    right = np.array([key(check.noted) == key(check.label) for check in judged])
    labels, curve = np.array([check.labels for check in judged]), []
    for end in np.unique(np.linspace(FEWEST_CHECKS, len(judged), _POINTS).round().astype(int)).tolist():
        pooled = right[:end][-max(_FEWEST_POOLED, int((2 * labels[:end] >= labels[end - 1]).sum())) :]
        interval = wilson(int(pooled.sum()), len(pooled))
        curve.append(Estimate(int(labels[end - 1]) + 1, len(pooled), float(pooled.mean()), *interval))
    return curve
