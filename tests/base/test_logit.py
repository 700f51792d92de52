import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp
from scipy.stats import multivariate_normal

from nodecast.base.logit import Examples, Prior, fit_logit, log_marginal


@given(st.integers(0, 999), st.integers(0, 30))
def test_the_fit_is_the_posterior_mode(seed, count):
    rng = np.random.default_rng(seed)
    features, codes = 3 * rng.normal(size=(3, 4, count)), rng.integers(4, size=count)
    allowed = (rng.random((4, count)) < 0.7) | (np.arange(4)[:, None] == codes)
    root = rng.normal(size=(3, 3))
    prior = Prior(rng.normal(size=3), root @ root.T + np.eye(3))

    def loss(weights):
        logs = log_softmax(np.where(allowed, np.tensordot(weights, features, 1), -1e9), axis=0)
        shift = weights - prior.mean
        return shift @ np.linalg.solve(prior.covariance, shift) / 2 - logs[codes, np.arange(count)].sum()

    assert loss(fit_logit(Examples(features, allowed, codes), prior)) < minimize(loss, prior.mean).fun + 2e-3


@given(st.integers(0, 999))
def test_the_marginal_likelihood_is_close_to_a_sum_over_a_grid(seed):
    rng = np.random.default_rng(seed)
    features, codes = rng.normal(size=(2, 3, 40)), rng.integers(3, size=40)
    examples, prior = Examples(features, np.ones((3, 40), bool), codes), Prior(rng.normal(size=2), np.eye(2) + 0.5)
    grid = np.mgrid[-2:2:0.05, -2:2:0.05].reshape(2, -1).T
    likelihood = log_softmax(np.einsum("gf,fce->gce", grid, features), axis=1)[:, codes, np.arange(40)].sum(axis=1)
    expected = logsumexp(likelihood + multivariate_normal(*prior).logpdf(grid), b=0.05**2)
    assert log_marginal(examples, prior, fit_logit(examples, prior)) == pytest.approx(expected, abs=0.1)
