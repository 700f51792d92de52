"""A conditional logit: each class scores the same weighted sum of its own features, under a Gaussian prior."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints

_STEPS, _HALVINGS = 25, 20
_CONVERGED = 1e-3  # twice the gain in log posterior that a further step promises


class Prior(NamedTuple):
    mean: Floats
    covariance: Floats


class Examples(NamedTuple):
    features: Array  # [feature, class, example]
    allowed: Bools  # [class, example]: the classes to choose from, the true one among them
    codes: Ints

    def take(self, columns: Array) -> "Examples":
        return Examples(self.features[..., columns], self.allowed[:, columns], self.codes[columns])


def softmax(scores: Array) -> Array:
    """Turn each column into probabilities, in place."""
    scores -= scores.max(axis=0)
    np.exp(np.maximum(scores, -40, out=scores), out=scores)  # smaller ones would be slow subnormal numbers
    scores *= 1 / scores.sum(axis=0)
    return scores


def chances(examples: Examples, weights: Floats) -> Floats:
    """A probability for each class and example."""
    return softmax(np.where(examples.allowed, np.einsum("f,fce->ce", weights, examples.features), -np.inf))


def derivatives(features: Array, probabilities: Array, codes: Ints, importance: Array) -> tuple[Floats, Floats]:
    """The gradient and the Hessian, in the weights, of the examples' log losses times their importance."""
    centred = features - np.einsum("ce,fce->fe", probabilities, features)[:, None]
    root = (centred * np.sqrt(probabilities * importance)).reshape(len(features), -1)
    return -centred[:, codes, np.arange(len(codes))] @ importance, root @ root.T


def fit_logit(examples: Examples, prior: Prior) -> Floats:
    """The most probable weights, by damped Newton steps."""
    precision, columns = np.linalg.inv(prior.covariance), np.arange(len(examples.codes))

    def assess(weights: Floats) -> tuple[float, Floats]:
        probabilities, shift = chances(examples, weights), weights - prior.mean
        return shift @ precision @ shift / 2 - np.log(probabilities[examples.codes, columns]).sum(), probabilities

    weights = prior.mean
    loss, probabilities = assess(weights)
    for _ in range(_STEPS):
        gradient, hessian = derivatives(examples.features, probabilities, examples.codes, np.ones(len(columns)))
        gradient += precision @ (weights - prior.mean)
        step = np.linalg.solve(hessian + precision, gradient)
        if step @ gradient < _CONVERGED:
            break
        for _ in range(_HALVINGS):
            if (tried := assess(weights - step))[0] <= loss:
                weights, (loss, probabilities) = weights - step, tried
                break
            step /= 2
    return weights


def log_likelihood(examples: Examples, weights: Floats) -> float:
    return float(np.log(chances(examples, weights)[examples.codes, np.arange(len(examples.codes))]).sum())


def log_marginal(examples: Examples, prior: Prior, fitted: Floats) -> float:
    """The log of the likelihood's mean under the prior, by Laplace's approximation around `fit_logit`'s weights."""
    _, hessian = derivatives(examples.features, chances(examples, fitted), examples.codes, np.ones(len(examples.codes)))
    shift, narrowing = fitted - prior.mean, np.linalg.slogdet(np.eye(len(fitted)) + prior.covariance @ hessian)[1]
    return log_likelihood(examples, fitted) - float(shift @ np.linalg.solve(prior.covariance, shift) + narrowing) / 2
