"""The gamma functions against SciPy's and against their own products."""

import numpy as np
import scipy

from akaike.families.special import log_gamma, rising

SIZES = np.geomspace(1e-12, 1e14, 80)[:, None]


def test_log_gamma_and_its_derivatives_are_scipys():
    expected = scipy.special.gammaln(SIZES), scipy.special.digamma(SIZES), scipy.special.polygamma(1, SIZES)
    for power, (ours, theirs) in enumerate(zip(log_gamma(SIZES), expected, strict=True)):
        np.testing.assert_allclose(ours, theirs * SIZES**power, rtol=1e-11, atol=1e-11)


def test_a_rising_factorial_is_the_product_of_its_factors_at_every_size():
    steps = np.arange(300.0)
    shares = SIZES / (SIZES + steps)
    factors = np.log1p(steps / SIZES), shares, -(shares**2)
    for ours, own in zip(rising(SIZES, steps), factors, strict=True):
        np.testing.assert_allclose(ours[:, 1:], own.cumsum(axis=1)[:, :-1], rtol=1e-11, atol=1e-11)
        assert not ours[:, 0].any()
