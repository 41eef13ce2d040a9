"""Gamma-function ratios that stay accurate as a dispersion goes to zero.

Their first few factors are multiplied out, which brings the rest within reach of Stirling's series. That
gives a function and both its derivatives at a fraction of the cost of SciPy's three functions.
"""

from typing import NamedTuple

import numpy as np
import scipy

from akaike.arrays import Floats

HALF_LOG_2PI = 0.5 * float(np.log(2 * np.pi))
SERIES_FROM = 8  # it is then right to 1e-12
LEAST_SIZE = 1e-40  # below it, the product of the first factors would overflow


class GammaTerms(NamedTuple):
    """A function of x, its first derivative times x, and its second times x²."""

    value: Floats
    slope: Floats
    curvature: Floats


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x))."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def stirling_error(x: Floats) -> Floats:
    """log Γ(x) less Stirling's approximation."""
    plain = scipy.special.gammaln(x) - (x - 0.5) * np.log(x) + x - HALF_LOG_2PI
    return np.where(x < SERIES_FROM, plain, _series(1 / x)[0])


def log_gamma(x: Floats) -> GammaTerms:
    first, far = _first_factors(x, None), x + SERIES_FROM
    (error, slope, curvature), log_far, share = _series(r := 1 / far), np.log(far), x / far
    return GammaTerms(
        (far - 0.5) * log_far - far + HALF_LOG_2PI + error - SERIES_FROM * np.log(x) - first.value,
        x * (log_far - 0.5 * r + slope) - first.slope,
        share * (x + 0.5 * share) + x * x * curvature - first.curvature,
    )


def log_rising(a: Floats, y: Floats) -> Floats:
    """log(Γ(a + y) / (Γ(a) aʸ)), for whole `y`, which goes to 0 as `a` grows."""
    if y.ndim == 1 and a.shape[-1:] == (1,) and y.max(initial=0) < 4 * len(y):
        # For a tally of small counts, the product itself is several times as fast.
        factors = np.maximum(np.arange(-1, y.max(initial=0)), 0)
        return np.log1p(factors / a).cumsum(axis=-1)[..., y.astype(np.intp)]
    return rising(a, y).value


def rising(a: Floats, y: Floats) -> GammaTerms:
    """The value of `log_rising`, with the derivatives of log(Γ(a + y) / Γ(a)) in `a`."""
    a, y = np.broadcast_arrays(a, y)
    slope = np.minimum(y, 1, dtype=float, order="C")
    found = GammaTerms(np.zeros(y.shape), slope, -slope)
    places = np.flatnonzero(y > 1)  # field counts are so often 0 or 1
    a, y = a.ravel()[places], y.ravel()[places]
    own = _first_factors(a, y)
    if (large := np.flatnonzero(y > SERIES_FROM)).size:
        for part, rest in zip(own, _later_factors(a[large], y[large]), strict=True):
            part[large] += rest
    for whole, part in zip(found, own, strict=True):
        whole.reshape(-1)[places] = part
    return found


def _first_factors(a: Floats, y: Floats | None) -> GammaTerms:
    """Of the factors a + j, for j below both `y` and `SERIES_FROM`."""
    count = SERIES_FROM if y is None else int(min(y.max(initial=0), SERIES_FROM))
    reciprocal = 1 / np.maximum(a, LEAST_SIZE)
    product, shares, squares = np.ones((3, *a.shape))
    for j in range(1, count):
        factor = j * reciprocal
        if y is not None:
            factor *= y > j
        factor += 1
        product *= factor
        shares += np.reciprocal(factor, out=factor)
        squares += np.square(factor, out=factor)
    absent = 0 if y is None else np.maximum(count - y, 0)  # each of those counted as 1
    return GammaTerms(np.log(product), shares - absent, absent - squares)


def _later_factors(a: Floats, y: Floats) -> GammaTerms:
    count, low, high = y - SERIES_FROM, 1 / (a + SERIES_FROM), 1 / (a + y)
    error, slope, curvature = (top - bottom for top, bottom in zip(_series(high), _series(low), strict=True))
    log_ratio, gap = np.log1p(count * low), count * low * high
    return GammaTerms(
        (a + y - 0.5) * log_ratio + count * (np.log1p(SERIES_FROM / np.maximum(a, LEAST_SIZE)) - 1) + error,
        a * (log_ratio + 0.5 * gap + slope),
        a * a * (curvature - gap * (1 + 0.5 * (low + high))),
    )


def _series(reciprocal: Floats) -> tuple[Floats, Floats, Floats]:
    """Stirling's error and its two derivatives (Abramowitz and Stegun 1964, 6.1.40, 6.3.18 and 6.4.12)."""
    r = reciprocal * reciprocal
    return (
        reciprocal * (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r * (1 / 1188))))),
        r * (r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r * (1 / 132)))) - 1 / 12),
        r * reciprocal * (1 / 6 - r * (1 / 30 - r * (1 / 42 - r * (1 / 30 - r * (5 / 66))))),
    )
