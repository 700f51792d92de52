"""The model that weighs evidence: every class scores the same weighted sum of its own terms, under a Gaussian prior.

For classes it is a conditional logit, and for numbers a linear regression.
"""

from typing import NamedTuple, Protocol

import numpy as np

from nodecast.core.arrays import Array, Floats
from nodecast.methods.auto.rows import softmax

_STEPS, _HALVINGS = 25, 20
_CONVERGED = 1e-2  # twice the gain in log posterior that a further step promises


class Family(Protocol):
    def mean(self, scores: Array) -> Array:
        """The expected targets, which sum to 1 along the last axis. It may overwrite `scores`."""

    def support(self, targets: Array) -> Array:
        """Which columns each label shows to be possible."""

    def link(self, values: Array, floor: float) -> Array:
        """Scores from sums of targets. Sums that are small beside `floor` count for little."""

    def slope(self, shares: Array, n_classes: int) -> Array:
        """What turns small deviations from these mean targets into scores."""

    def loss(self, mean: Array, targets: Array) -> Array:
        """Each example's negative log likelihood."""

    def derivatives(self, terms: Array, mean: Array, targets: Array) -> tuple[Array, Array]:
        """Each example's gradient [example, term], and a square root of its Hessian [example, class, term]."""


class Categorical:
    def mean(self, scores: Array) -> Array:
        return softmax(scores)

    def support(self, targets: Array) -> Array:
        return targets > 0

    def link(self, values: Array, floor: float) -> Array:
        return np.log(shifted := values + np.float32(floor), out=shifted)

    def slope(self, shares: Array, n_classes: int) -> Array:
        return np.sqrt(n_classes / shares)  # between the slopes of the logarithm at each share and at an even one

    def loss(self, mean: Array, targets: Array) -> Array:
        return -np.log(np.einsum("ec,ec->e", mean, targets))

    def derivatives(self, terms: Array, mean: Array, targets: Array) -> tuple[Array, Array]:
        centred = terms - mean[:, None] @ terms
        return -(targets[:, None] @ centred)[:, 0], centred * np.sqrt(mean)[..., None]


class Gaussian(NamedTuple):
    """A number y is the two columns (1 - y) / 2 and (1 + y) / 2, so that it propagates as two classes do."""

    variance: float = 1.0

    def mean(self, scores: Array) -> Array:
        return 0.5 + (scores - scores[..., ::-1]) / 2

    def support(self, targets: Array) -> Array:
        return np.ones(targets.shape, bool)

    def link(self, values: Array, floor: float) -> Array:
        return values / (values + values[..., ::-1] + np.float32(floor))

    def slope(self, shares: Array, n_classes: int) -> Array:
        return np.ones_like(shares)

    def loss(self, mean: Array, targets: Array) -> Array:
        return 2 * np.square(mean[:, 1] - targets[:, 1]) / self.variance + np.float32(np.log(self.variance) / 2)

    def derivatives(self, terms: Array, mean: Array, targets: Array) -> tuple[Array, Array]:
        slopes = terms[:, 1] - terms[:, 0]
        return 2 * (mean - targets)[:, 1:] * slopes / self.variance, slopes[:, None] * self.variance**-0.5


class Prior(NamedTuple):
    mean: Floats
    covariance: Floats


class Examples(NamedTuple):
    terms: Array  # [example, class, term]
    offset: Array  # [example, class]: added to the scores, to rule classes out
    targets: Array  # [example, class]
    importance: Array  # [example]

    def take(self, rows: Array) -> "Examples":
        return Examples(*(array[rows] for array in self))

    def scores(self, weights: Array) -> Array:
        count, classes, terms = self.terms.shape
        return (self.terms.reshape(-1, terms) @ weights.astype(np.float32)).reshape(count, classes) + self.offset


class Posterior(NamedTuple):
    weights: Floats
    hessian: Floats  # of the examples' loss
    log_marginal: float  # the likelihood's mean under the prior, by Laplace's approximation


def fit(family: Family, examples: Examples, prior: Prior, start: Floats | None = None) -> Posterior:
    """The most probable weights, by damped Newton steps."""
    precision, root = np.linalg.inv(prior.covariance), np.sqrt(examples.importance)[:, None, None]

    def assess(weights: Floats) -> tuple[float, Array]:
        mean, shift = family.mean(examples.scores(weights)), weights - prior.mean
        return float(shift @ precision @ shift / 2 + family.loss(mean, examples.targets) @ examples.importance), mean

    weights = prior.mean if start is None else start
    loss, mean = assess(weights)
    for _ in range(_STEPS):
        gradients, roots = family.derivatives(examples.terms, mean, examples.targets)
        roots = (roots * root).reshape(-1, len(weights)).astype(float)
        gradient, hessian = examples.importance @ gradients + precision @ (weights - prior.mean), roots.T @ roots
        step = np.linalg.solve(hessian + precision, gradient)
        if step @ gradient < _CONVERGED:
            break
        for _ in range(_HALVINGS):
            if (tried := assess(weights - step))[0] <= loss:
                weights, (loss, mean) = weights - step, tried
                break
            step /= 2
        else:
            break
    narrowing = np.linalg.slogdet(np.eye(len(weights)) + prior.covariance @ hessian)[1]
    return Posterior(weights, hessian, -loss - narrowing / 2)


def left_out_scores(family: Family, examples: Examples, prior: Prior, posterior: Posterior) -> Array:
    """Each example's scores under weights fitted without it, to first order."""
    scores = examples.scores(posterior.weights)
    gradients, _ = family.derivatives(examples.terms, family.mean(scores.copy()), examples.targets)
    steps = (gradients * examples.importance[:, None]) @ np.linalg.inv(
        posterior.hessian + np.linalg.inv(prior.covariance)
    )
    return scores + (examples.terms @ steps.astype(np.float32)[..., None])[..., 0]
