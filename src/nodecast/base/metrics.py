"""Measures of held-out predictions, on flat arrays. Each is NaN where it is not defined."""

import math

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints

RARE = 0.5  # of an equal share of the labels: 25% with two classes, 5% with ten

_MEASURABLE = 10  # labels


def rare_class(codes: Ints) -> int | None:
    """The smallest class, if accuracy would hide whether it is found. Of many classes, tiny ones are passed over."""
    sizes = np.bincount(codes)
    count = np.count_nonzero(sizes)
    rare = np.flatnonzero((sizes >= (1 if count == 2 else _MEASURABLE)) & (sizes * count <= RARE * len(codes)))
    return int(rare[sizes[rare].argmin()]) if len(rare) else None


def thresholds(score: Array, positive: Bools) -> tuple[Array, Array]:
    """The true and the false positives at or above each distinct score, from the highest down."""
    _, tier, sizes = np.unique(-score, return_inverse=True, return_counts=True)
    true = np.cumsum(np.bincount(tier[positive], minlength=len(sizes)))
    return true, np.cumsum(sizes) - true


def average_precision(score: Array, positive: Bools) -> float:
    """The mean, over the positives, of the precision among all that score at least as high."""
    if not positive.any():
        return math.nan
    true, false = thresholds(score, positive)
    return float(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1])


def roc_auc(score: Array, positive: Bools) -> float:
    """The chance that a positive outscores a negative. A tie counts half."""
    if positive.all() or not positive.any():
        return math.nan
    true, false = thresholds(score, positive)
    return float(np.diff(false, prepend=0) @ (true - np.diff(true, prepend=0) / 2) / true[-1] / false[-1])


def precision_at_k(score: Array, positive: Bools, k: int) -> float:
    """The share of positives among the `k` highest scores. A tie across the cut counts in proportion."""
    (true, false), k = thresholds(score, positive), min(k, len(score))
    return float(np.interp(k, np.append(0, true + false), np.append(0, true)) / k) if k else math.nan


def precision_at_recalls(score: Array, positive: Bools, recalls: Floats) -> Floats:
    """The precision at the highest threshold that reaches each of `recalls`, which are above 0."""
    if not positive.any():
        return np.full(len(recalls), np.nan)
    true, false = thresholds(score, positive)
    return (true / (true + false))[np.searchsorted(true, recalls * true[-1] - 1e-9)]


def rmse(truth: Array, predicted: Array) -> float:
    """The root of the mean squared error."""
    return math.sqrt(np.mean(np.square(np.subtract(truth, predicted, dtype=float)))) if len(truth) else math.nan


def r_squared(truth: Array, predicted: Array) -> float:
    """The share of the variance of `truth` that is explained. It is negative where its mean would do better."""
    return 1 - (rmse(truth, predicted) / float(np.std(truth))) ** 2 if len(truth) and np.ptp(truth) else math.nan
