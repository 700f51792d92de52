import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nodecast.methods.auto.features import logarithm, mixture


def test_the_logarithm_is_right_to_single_precision():
    values = np.geomspace(1e-30, 1e30, 100_001, dtype=np.float32)[None]
    scores = np.zeros_like(values)
    logarithm(values, 1e-35)(scores, 1, slice(0, None))
    np.testing.assert_allclose(scores, np.log(values.astype(float) + 1e-35), rtol=3e-7, atol=2e-7)


@given(st.integers(1, 11), st.integers(1, 11), st.integers(0, 40), st.integers(0, 40))
def test_a_mixture_is_a_matrix_product(classes, inner, start, size):
    rng = np.random.default_rng(size)
    matrix, values, strength = (rng.normal(size=s).astype(np.float32) for s in ((classes, inner), (inner, 80), 80))
    for at in slice(start, start + size), rng.integers(80, size=size):
        scores = np.ones((classes, size), np.float32)
        mixture(matrix, values, strength)(scores, 0.5, at)
        np.testing.assert_allclose(scores, 1 + 0.5 * (matrix @ values * strength)[:, at], atol=1e-5)
