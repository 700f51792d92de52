"""From scores to probabilities, and from probabilities to a queue of a known precision."""

import numpy as np

from nodecast.core.arrays import Bools, Floats

_SURE = 1e-4  # probabilities are kept this far from 0 and 1
_PENALTY = np.diag([1e-2, 1e-1])  # towards the scores as they are


def platt_scaled(scores: Floats, held_out: Floats, positive: Bools) -> Floats:
    """Calibrate `scores`, from 0 to 1, by a logistic regression on held-out ones (Platt 1999). Their order stays."""
    from scipy.optimize import minimize
    from scipy.special import expit, logit

    hits, odds = np.count_nonzero(positive), logit(held_out.clip(_SURE, 1 - _SURE))
    targets = np.where(positive, (hits + 1) / (hits + 2), 1 / (len(positive) - hits + 2))

    def loss(line: Floats) -> float:
        fitted, change = line[0] + line[1] * odds, line - (0, 1)
        return float((np.logaddexp(0, fitted) - targets * fitted).sum() + change @ _PENALTY @ change)

    intercept, slope = minimize(loss, np.array([0.0, 1.0]), bounds=[(None, None), (0, None)]).x
    return expit(intercept + slope * logit(scores.clip(_SURE, 1 - _SURE))) * (scores > 0)


def queue_length(probabilities: Floats, precision: float) -> int:
    """The most of these descending probabilities whose mean is at least `precision`."""
    return int(np.count_nonzero(np.cumsum(probabilities - precision) >= 0))
