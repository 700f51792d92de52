"""Split conformal prediction, with weights for covariate shift (Tibshirani, Barber, Candès and Ramdas 2019)."""

import math

import numpy as np

from nodecast.core.arrays import Array


def conformal_quantile(scores: Array, weights: Array, coverage: float) -> float:
    """The threshold that a new node's score stays within that often. It is infinite where there are too few scores."""
    if not len(scores):
        return math.inf
    order = np.argsort(scores)
    reached = np.cumsum(weights[order] / weights.mean())
    place = np.searchsorted(reached, coverage * (len(scores) + 1) - 1e-9)
    return float(scores[order[place]]) if place < len(scores) else math.inf
