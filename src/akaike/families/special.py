"""Gamma-function ratios that stay accurate as a dispersion goes to zero."""

import numpy as np
import scipy

from akaike.arrays import Floats

HALF_LOG_2PI = 0.5 * float(np.log(2 * np.pi))
SERIES_FROM = 12.0


def stirling_error(x: Floats) -> Floats:
    """log Γ(x) less Stirling's approximation."""
    r = 1 / (x * x)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / x
    return np.where(
        x < SERIES_FROM, scipy.special.gammaln(x) - (x - 0.5) * np.log(x) + x - HALF_LOG_2PI, series
    )


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x))."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def trigamma(x: Floats) -> Floats:
    """Ten times as fast as SciPy's `polygamma`, which goes through the zeta function."""
    shift = 8
    far = x + shift
    total: Floats = (1 + 0.5 / far) / far + _series_curvature(far)
    for step in range(shift):
        total += 1 / (x + step) ** 2
    return total


def log_rising(a: Floats, y: Floats) -> Floats:
    """log(Γ(a + y) / (Γ(a) aʸ)), for whole `y`, which goes to 0 as `a` grows."""
    if y.ndim == 1 and a.shape[-1:] == (1,) and y.max(initial=0) < 4 * len(y):
        # For a tally of small counts, the product itself is several times as fast.
        factors = np.maximum(np.arange(-1, y.max(initial=0)), 0)
        return np.log1p(factors / a).cumsum(axis=-1)[..., y.astype(np.intp)]
    return (a + y - 0.5) * np.log1p(y / a) - y + stirling_error(a + y) - stirling_error(a)


def log_rising_slopes(a: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The first two derivatives of `log_rising` in log `a`."""
    total = a + y
    (slope_top, curvature_top), (slope, curvature) = stirling_slopes(total), stirling_slopes(a)
    shared = a * (np.log1p(y / a) + slope_top - slope)
    first = shared - y + 0.5 * y / total
    return first, shared - a * y / total * (1 + 0.5 / total) + a * a * (curvature_top - curvature)


def _series_curvature(x: Floats) -> Floats:
    r = 1 / (x * x)
    return r / x * (1 / 6 - r * (1 / 30 - r * (1 / 42 - r * (1 / 30 - r * 5 / 66))))


def stirling_slopes(x: Floats) -> tuple[Floats, Floats]:
    """The first two derivatives of `stirling_error`."""
    r = 1 / (x * x)
    series = -r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    small = x < SERIES_FROM
    slope = np.where(small, scipy.special.digamma(x) - np.log(x) + 0.5 / x, series)
    return slope, np.where(small, trigamma(x) - 1 / x - 0.5 * r, _series_curvature(x))
