import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from nodecast.base import metrics


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=30))
def test_ranking_measures_are_scikit_learns_even_with_ties(rows):
    score, positive = map(np.array, zip(*rows, (2, True), (3, False), strict=True))
    expected = reference.average_precision_score(positive, score), reference.roc_auc_score(positive, score)
    assert (metrics.average_precision(score, positive), metrics.roc_auc(score, positive)) == pytest.approx(expected)


def test_a_tie_across_k_counts_in_proportion():
    score, positive = np.array([3, 2, 2, 2, 1]), np.array([True, False, False, True, False])
    assert metrics.precision_at_k(score, positive, 2) == pytest.approx((1 + 1 / 3) / 2)
    assert metrics.precision_at_recalls(score, positive, np.array([0.1, 0.5, 0.6, 1])).tolist() == [1, 1, 0.5, 0.5]


def test_regression_measures_are_scikit_learns():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 30))
    assert metrics.rmse(truth, predicted) == pytest.approx(reference.root_mean_squared_error(truth, predicted))
    assert metrics.r_squared(truth, predicted) == pytest.approx(reference.r2_score(truth, predicted))


def test_undefined_measures_are_nan():
    ones, none = np.ones(3), np.zeros(3, bool)
    undefined = [metrics.average_precision(ones, none), metrics.roc_auc(ones, ~none), metrics.r_squared(ones, ones)]
    assert np.isnan([*undefined, metrics.rmse(ones[:0], ones[:0])]).all()


@pytest.mark.parametrize(("sizes", "rare"), [([90, 10], 1), ([60, 40], None), ([0, 10, 50, 45, 1, 99], 1), ([7], None)])
def test_a_class_is_rare_beside_an_equal_share(sizes, rare):
    assert metrics.rare_class(np.repeat(np.arange(len(sizes)), sizes)) == rare
