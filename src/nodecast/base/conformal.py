"""Split conformal prediction, with weights for covariate shift (Tibshirani, Barber, Candès and Ramdas 2019)."""

import math

import numpy as np

from nodecast.base.task import HeldOut
from nodecast.core.arrays import Array, Bools, Floats, Ints

_SAMPLE = 1_000_000  # probabilities
_FEWEST_TO_ADAPT, _PENALTY = 50, 30
_FLOOR, _STRETCH = 0.5, 1.5  # the first steadies the logarithm of a small error, and the second undoes its flattening


def conformal_quantile(scores: Array, weights: Array, coverage: float) -> float:
    """The threshold that a new node's score stays within that often. It is infinite where there are too few scores."""
    if not len(scores):
        return math.inf
    order = np.argsort(scores)
    reached = np.cumsum(weights[order] / weights.mean())
    place = np.searchsorted(reached, coverage * (len(scores) + 1) - 1e-9)
    return float(scores[order[place]]) if place < len(scores) else math.inf


def half_widths(errors: Floats, weights: Array, held: Floats, covariates: Floats, coverage: float) -> Floats:
    """Locally adaptive intervals (Lei et al. 2018): wider at the nodes whose covariates go with large errors.

    `held` has the covariates of the held-out values. Each of `errors` is scaled by a regression that left it out.
    """
    if len(errors) < _FEWEST_TO_ADAPT or not errors.any():
        return np.full(len(covariates), conformal_quantile(errors, weights, coverage))
    centre, spread = held.mean(axis=0), held.std(axis=0) + 1e-6
    rows, sizes = (held - centre) / spread, np.log(errors / errors.mean() + _FLOOR)
    sizes = _STRETCH * (sizes - sizes.mean())
    solver = np.linalg.solve(rows.T @ rows + _PENALTY * np.eye(rows.shape[1]), rows.T)
    slopes, leverage = solver @ sizes, np.einsum("ec,ce->e", rows, solver)
    left_out = (rows @ slopes - leverage * sizes) / (1 - leverage)
    scales = np.exp((covariates.clip(held.min(axis=0), held.max(axis=0)) - centre) @ (slopes / spread))
    return scales * conformal_quantile(errors / np.exp(left_out), weights, coverage)


def prediction_sets(probabilities: Floats, held: HeldOut, truth: Ints, coverage: float) -> Bools:
    """The classes above one threshold, which gives the smallest sets (Sadinle, Lei and Wasserman 2019).

    The caller adds each node's likeliest class, so a held-out label that was that one counts as covered.
    """
    own = held.probabilities[np.arange(len(truth)), truth]
    scores = np.where(np.count_nonzero(held.probabilities >= own[:, None], axis=1) == 1, -1, -own)
    threshold = -conformal_quantile(scores, held.weights, coverage)
    if not held.is_comparable:  # held-out labels may then be easier than the other nodes
        threshold = min(threshold, _expected_threshold(probabilities, coverage))
    return probabilities >= threshold


def _expected_threshold(probabilities: Floats, coverage: float) -> float:
    """The threshold that would reach `coverage` if the probabilities were right."""
    rows = probabilities[:: 1 + probabilities.size // _SAMPLE]
    cells = -np.sort(-rows[rows.max(axis=1, initial=0) < 1], axis=None)
    return float(cells[np.searchsorted(np.cumsum(cells), coverage * cells.sum())]) if cells.any() else 1.0
