"""The model's parts, against dense formulas and other libraries."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import Ridge

import nodecast as nc
from benchmarks import graphs
from nodecast.graph.attributes import Attributes
from nodecast.methods.auto import glm
from nodecast.methods.auto.evidence.diffusion import Diffusion
from nodecast.methods.auto.evidence.harmonic import THOROUGH, harmonic, nearest_labels
from nodecast.methods.auto.evidence.neighbours import aggregate
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.ridge import ridge
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.shift import covariate_shift

PRIOR = glm.Prior(np.array([0.5, 0, -0.2]), 0.3 * np.eye(3) + 0.1)


def examples(rng, targets):
    terms = rng.normal(size=(*targets.shape, 3)).astype(np.float32) + targets[..., None].astype(np.float32)
    return glm.Examples(
        terms, np.zeros(targets.shape, np.float32), targets.astype(np.float32), rng.random(len(targets))
    )


def test_the_logit_finds_the_posterior_mode():
    rng = np.random.default_rng(0)
    data = examples(rng, np.eye(4)[rng.integers(4, size=60)])

    def loss(weights):
        shift, logs = weights - PRIOR.mean, log_softmax(data.terms @ weights, axis=1)
        return shift @ np.linalg.solve(PRIOR.covariance, shift) / 2 - data.importance @ (logs * data.targets).sum(
            axis=1
        )

    assert glm.fit(glm.Categorical(), data, PRIOR).weights == pytest.approx(minimize(loss, PRIOR.mean).x, abs=0.02)


def test_the_regression_and_its_left_out_scores_are_those_of_the_normal_equations():
    rng = np.random.default_rng(0)
    values, family = rng.normal(size=80), glm.Gaussian(0.5)
    data = examples(rng, np.column_stack([1 - values, 1 + values]) / 2)
    slopes, precision = data.terms[:, 1] - data.terms[:, 0], np.linalg.inv(PRIOR.covariance)

    def solved(weight):
        weighted = slopes.T * weight / 0.5
        return np.linalg.solve(weighted @ slopes + precision, weighted @ values + precision @ PRIOR.mean)

    posterior = glm.fit(family, data, PRIOR)
    assert posterior.weights == pytest.approx(solved(data.importance), abs=1e-4)
    without = [slopes[row] @ solved(data.importance * (np.arange(80) != row)) for row in range(80)]
    assert np.diff(glm.left_out_scores(family, data, PRIOR, posterior))[:, 0] == pytest.approx(
        without, abs=0.02, rel=0.04
    )


@pytest.fixture
def setting():
    """A small weighted graph with three folds and a full run, and its dense matrix of transitions."""
    adjacency, truth = graphs.knn(150, dims=2, classes=3)
    inputs, nodes = Inputs.of(nc.Graph.from_scipy(adjacency).adjacency, Attributes()), np.arange(0, len(truth), 3)
    labels = glm.Categorical(), nodes.astype(np.int32), np.eye(truth.max() + 1)[truth[nodes]]
    runs = Runs(inputs.structure, *labels, np.arange(len(nodes)) % 3, 4, np.zeros(len(truth), np.int32))
    return runs, adjacency.toarray() / adjacency.toarray().sum(axis=1, keepdims=True), adjacency


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_each_run_s_ridge_regression_sees_only_its_labels(setting, form):
    runs = setting[0]
    rows = np.random.default_rng(0).normal(1, 1, (len(runs.nodes), 7)).astype(np.float32)
    rows = np.pad(rows, ((0, 0), (13, 0)))  # columns that no label has
    coefficients, _ = ridge(runs, form(rows), 2)
    centred = rows - rows.mean(axis=0)
    for run, seen in enumerate(runs.trains.T):
        model = Ridge(2 * np.square(centred).sum(axis=1).mean(), fit_intercept=False)
        expected = model.fit(centred[seen], runs.targets[seen] - runs.targets[seen].mean(axis=0)).coef_.T
        assert coefficients.reshape(20, 4, -1)[:, run] == pytest.approx(expected, abs=2e-3)


def test_diffusion_is_a_sum_of_powers(setting):
    runs, step, adjacency = setting
    degree, diffusion = np.asarray(adjacency.sum(axis=1)).ravel(), Diffusion(runs, thorough=False)
    for run, seen in enumerate(runs.trains.T):
        start = np.zeros(len(degree))
        start[runs.nodes[seen]] = degree.sum() / degree[runs.nodes[seen]] / seen.sum()
        expected = np.mean([np.linalg.matrix_power(step, power) @ start for power in range(3, 7)], axis=0)
        assert diffusion.mass("middle", slice(None))[:, run] == pytest.approx(expected, rel=1e-3, abs=1e-5)


def test_the_harmonic_evidence_nears_the_exact_solution(setting):
    runs, step, _ = setting
    free = np.setdiff1d(np.arange(len(step)), runs.nodes)
    exact = np.linalg.solve(np.eye(len(free)) - step[np.ix_(free, free)], step[np.ix_(free, runs.nodes)] @ runs.targets)
    assert harmonic(runs, nearest_labels(runs), THOROUGH)[free, -1] == pytest.approx(exact, abs=0.01)


def test_aggregation_weighs_the_senders(setting):
    runs, step, adjacency = setting
    beliefs = np.random.default_rng(0).dirichlet(np.ones(runs.shape[2]), runs.shape[:2]).astype(np.float32)
    found = aggregate(runs, beliefs, -0.5, 1.0, runs.zeros(), runs.zeros())
    for run, seen in enumerate(runs.trains.T):
        sent = beliefs[:, run].copy()
        sent[runs.nodes[seen]] = np.e * runs.targets[seen]
        expected = step @ (sent / np.sqrt(np.diff(adjacency.indptr))[:, None])
        assert found[:, run] == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-5)


@pytest.mark.parametrize(("distance", "overlap"), [(0, 1), (1, 0.617), (3, 0.134)])
def test_the_overlap_is_that_of_two_normal_densities(distance, overlap):
    rng = np.random.default_rng(0)
    shift = covariate_shift(rng.normal(size=(2000, 1)), rng.normal(distance, size=(2000, 1)))
    assert shift.overlap == pytest.approx(overlap, abs=0.04)
