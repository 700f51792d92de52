import numpy as np
import pytest
from scipy import stats

import nodecast as nc
from nodecast.evaluation import uncertainty


def test_the_margin_is_that_of_welchs_test():
    first, second = np.array([1.0, 4, 2, 8]), np.array([3.0, 3.5, 2, 1, 0, 2])
    low, high = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert uncertainty.margin(map(uncertainty.over_repeats, (first, second))) == pytest.approx((high - low) / 2)


def test_the_jackknife_of_a_mean_gives_its_standard_error():
    values = np.random.default_rng(0).normal(size=uncertainty.BLOCKS)
    replicates = uncertainty.jackknife(lambda kept: values[kept].mean(), np.arange(len(values)))
    assert uncertainty.over_labels(replicates).value == pytest.approx(stats.sem(values) ** 2)


class Noisy:
    """Right on a fixed random share of the nodes, so that repeats alone would make any gap look real."""

    def __init__(self, seed, accuracy):
        self.right = np.random.default_rng(seed).random(400) < accuracy

    def predict(self, node):
        return node % 2 if self.right[node] else 1 - node % 2

    def learn(self, node, label):
        pass


@pytest.mark.parametrize(("accuracy", "least", "most"), [(0.8, 0, 3), (0.6, 20, 20)])
def test_a_lead_is_called_noise_between_equal_methods_only(accuracy, least, most):
    graph, truth, clear = nc.generators.path(400), {node: node % 2 for node in range(400)}, 0
    for draw in range(20):
        methods = {"a": lambda d=draw: Noisy(d, 0.8), "b": lambda d=draw: Noisy(d + 100, accuracy)}
        table = nc.evaluate(graph, truth, methods, repeats=2, split=[0, 1])
        is_clear = (table.gap > table.gap_margin).any()
        assert is_clear != any(word in table.attrs["notes"][0] for word in ("may be noise", "tie"))
        clear += is_clear
    assert least <= clear <= most
