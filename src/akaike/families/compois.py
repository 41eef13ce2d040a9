"""The Conway-Maxwell-Poisson family by its mean (Huang 2017), for counts less or more varied than Poisson.

P(y) = exp(y θ - A) / y!^nu is an exponential family in θ, so the derivatives of A are its cumulants. They are
summed term by term, and θ is solved for so that the first of them is the mean. Where the sums are long, rows
that share a nu are interpolated between a few of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy
from numpy.polynomial import chebyshev

from akaike.arrays import Bools, Floats, Ints
from akaike.families.base import Derivatives, Shape
from akaike.families.counts import Count
from akaike.parallel import pieces

LEAST_POWER, MOST_POWER = 1e-7, 200.0  # nu: from geometric counts to ones that take two values
NEGLIGIBLE = 32.0  # the fall in log-density at which the sums stop
TILE_CELLS = 1 << 16
STRIDE, DRAWING_STRIDE = 0.7, 0.1  # in standard deviations
GROWTH, EXACT_TERMS = 2.0, 48  # a stride that grows does so e-fold in this many terms, after about these
NODES, INTERPOLATION_ERROR = 32, 1e-9
WIDE_VARIANCE = 12.0  # below which a sum is hardly dearer than interpolation, and less smooth
LARGEST_MEAN = 1e9  # past this, rounding swamps the terms
MOST_ITERATIONS, TOLERANCE = 40, 1e-5


class Cumulants(NamedTuple):
    theta: Floats
    log_total: Floats  # A - mean θ
    variance: Floats
    third: Floats


class ConwayMaxwellPoisson(Count):
    """The shape parameter is the logarithm of phi = 1 / nu. The variance is near phi times the mean."""

    name = "compois"
    shapes = ("phi",)
    limit = "phi is at the end of its range"
    is_glm = False
    cost = 250.0

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        mean, power = np.exp(np.maximum(t, -300)), _power(shape)
        theta, log_total, variance, third = _solved(mean, power)
        residual, rate = y - mean, mean / variance
        value = residual * theta - power * scipy.special.gammaln(y + 1) - log_total
        score = residual * rate
        return Derivatives(value, score, mean * rate - score * (1 - rate * third / variance))

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return np.zeros_like(y)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return _solved(mean, _power(shape)).variance

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        """By inversion. Where the sums stride over counts, a draw is spread evenly over its stride."""
        pairs, kinds = np.unique(
            (mean + 1j * _power(shape)).ravel(), return_inverse=True
        )  # each is summed once
        means, powers = pairs.real, pairs.imag
        y, theta, chance = np.zeros(mean.size), _solved(means, powers).theta, rng.random(mean.size)
        for rows, counts, stride, log_factorials in _terms(means, powers, DRAWING_STRIDE):
            logs = counts * theta[rows] - powers[rows] * log_factorials
            totals = (stride * np.exp(logs - logs.max(axis=0))).cumsum(axis=0)
            drawn = np.flatnonzero(np.isin(kinds, rows))
            column = np.searchsorted(rows, kinds[drawn])
            ladder = (totals / totals[-1] + np.arange(len(rows))).T.ravel()
            passed = np.searchsorted(ladder, column + chance[drawn]) - column * len(totals)
            passed = passed.clip(0, len(totals) - 1)
            middle, width = (np.broadcast_to(own, totals.shape)[passed, column] for own in (counts, stride))
            y[drawn] = np.abs(np.round(middle + width * (rng.random(len(drawn)) - 0.5)))
        return y.reshape(mean.shape)

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return [float(np.log(np.clip(np.sum((y - mean) ** 2) / np.sum(mean), 0.1, 1e4)))]

    def natural(self, shape: Shape) -> list[Floats]:
        return [1 / _power(shape)]

    def at_boundary(self, shape: Shape) -> Bools:
        return (_power(shape) < 100 * LEAST_POWER) | (_power(shape) > 0.95 * MOST_POWER)

    def off_boundary(self, shape: Floats) -> Floats:
        return shape.clip(-5, 7)


def _power(shape: Shape) -> Floats:
    return np.asarray(LEAST_POWER + 1 / (np.exp(shape[0]) + 1 / MOST_POWER))


def _solved(mean: Floats, power: Floats) -> Cumulants:
    """NaN where the mean is too large to be summed."""
    shape = np.broadcast_shapes(mean.shape, power.shape)
    if shape[-1] < 2 * NODES or power.shape[-1:] != (1,):
        return _summed(mean, power)
    mean = np.broadcast_to(mean, shape).reshape(-1, shape[-1])
    power = np.broadcast_to(power, (*shape[:-1], 1)).reshape(-1, 1)
    is_smooth = _rough_variance(mean.mean(axis=1), power[:, 0]) > WIDE_VARIANCE
    found = np.empty((len(Cumulants._fields), *mean.shape))
    if is_smooth.any():
        found[:, is_smooth], is_smooth[is_smooth] = _interpolated(mean[is_smooth], power[is_smooth])
    if not is_smooth.all():
        found[:, ~is_smooth] = _summed(mean[~is_smooth], power[~is_smooth])
    return Cumulants(*found.reshape(len(found), *shape))


def _rough_variance(mean: Floats, power: Floats) -> Floats:
    return np.minimum((mean + 0.5) / power, mean * (1 + mean))


def _interpolated(mean: Floats, power: Floats) -> tuple[Floats, Bools]:
    """By Chebyshev series in the log of each model's means, and whether their last terms are negligible."""
    t, nodes = np.log(np.maximum(mean, 1e-300)), chebyshev.chebpts1(NODES)
    low, high = t.min(axis=1, keepdims=True), t.max(axis=1, keepdims=True)
    middle, half = 0.5 * (low + high), 0.5 * (high - low) + 1e-9
    node_mean = np.exp(node_t := middle + half * nodes)
    theta, log_total, variance, third = _summed(node_mean, power)
    # Each varies slowly, once the leading terms for a large mean are taken out.
    rests = (theta - power * node_t) * (1 + node_mean), log_total + power * node_mean * (node_t - 1)
    values = np.stack([*rests, np.log(variance), third / variance], axis=1)
    series = values @ np.linalg.inv(chebyshev.chebvander(nodes, NODES - 1)).T
    is_smooth = np.abs(series[:, :2, -2:]).sum(axis=(1, 2)) < INTERPOLATION_ERROR
    basis = chebyshev.chebvander((t - middle) / half, NODES - 1)
    theta, log_total, log_variance, skew = (series @ basis.mT).swapaxes(0, 1)
    theta, log_total = theta / (1 + mean) + power * t, log_total - power * mean * (t - 1)
    return np.array([theta, log_total, variance := np.exp(log_variance), skew * variance]), is_smooth


def _summed(mean: Floats, power: Floats) -> Cumulants:
    shape = np.broadcast_shapes(mean.shape, power.shape)
    mean, power = (np.broadcast_to(part, shape).ravel() for part in (mean, power))
    found = np.full((len(Cumulants._fields), len(mean)), np.nan)
    for rows, counts, stride, log_factorials in _terms(mean, power, STRIDE):
        found[:, rows] = _halley(
            mean[rows], power[rows], counts, np.log(stride) - power[rows] * log_factorials
        )
    return Cumulants(*found.reshape(len(found), *shape))


def _terms(mean: Floats, power: Floats, longest: float) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
    """Rows with about as many terms; and as terms by rows their counts, strides and log factorials.

    A wide peak away from zero is as well summed from every few counts, as in the trapezoidal rule (Trefethen
    and Weideman 2014). One that reaches zero needs every count there, so its stride grows along a logistic.
    """
    variance = _rough_variance(mean, power)
    reach = np.sqrt(2 * NEGLIGIBLE * variance)
    # The upper tail is at most Poisson-like in nu y (Bernstein's bound), and at most geometric.
    tail = NEGLIGIBLE / np.maximum(3 * power, np.log1p(1 / mean))
    lowest, stride = (
        np.maximum(np.floor(mean - reach - 1), 0),
        np.maximum(np.floor(longest * variance**0.5), 1),
    )
    span, turn = mean + reach + tail + 3 - lowest, EXACT_TERMS + GROWTH * np.log(stride)
    needed = np.where(lowest > 0, span / stride, np.minimum(span, turn + span / stride + 1))
    grows = (lowest == 0) & (needed < span)
    stride[(lowest == 0) & ~grows] = 1
    grade = np.ceil(3 * np.log2(needed)) + 0.5 * grows
    for size in np.unique(grade[mean < LARGEST_MEAN]):
        steps = np.arange(np.ceil(2 ** (size // 1 / 3)))[:, None]
        alike = np.flatnonzero((grade == size) & (mean < LARGEST_MEAN))
        for rows in (alike[tile] for tile in pieces(len(alike), TILE_CELLS // len(steps))):
            strides = stride[None, rows]
            if size % 1:
                beyond = (steps - turn[rows]) / GROWTH
                counts = steps + (strides - 1) * GROWTH * np.logaddexp(0, beyond)
                strides = 1 + (strides - 1) * scipy.special.expit(beyond)
            else:
                counts = lowest[rows] + strides * steps if lowest[rows].any() else steps
            yield rows, counts, strides, scipy.special.gammaln(counts + 1)


def _halley(mean: Floats, power: Floats, counts: Floats, log_base: Floats) -> Cumulants:
    """Halley's method on the logarithm of the mean, kept within a shrinking bracket."""
    residuals, found = counts - mean, np.full((len(Cumulants._fields), len(mean)), np.nan)
    theta = np.log(mean) + (power - 1) * np.log(np.maximum(mean + 0.5 + 0.5 * np.maximum(1 - power, 0), 1))
    todo, below, above = np.arange(len(mean)), np.full(len(mean), -np.inf), np.full(len(mean), np.inf)
    for _ in range(MOST_ITERATIONS):
        terms = residuals * theta + log_base
        terms -= (largest := terms.max(axis=0))
        total = np.exp(terms, out=terms).sum(axis=0)
        gap, second, third, fourth = (
            np.multiply(terms, residuals, out=terms).sum(axis=0) / total for _ in "1234"
        )
        variance = second - gap**2
        third -= gap * (3 * variance + gap**2)
        rate = variance / (mean + gap)
        step = -np.log1p(gap / mean) / rate
        step /= np.maximum(1 + 0.5 * step * (third / variance - rate), 0.5)
        done = np.abs(step) * np.sqrt(np.maximum(variance, 1)) < TOLERANCE
        # The last step is taken by Taylor's series.
        last = theta + step, largest + np.log(total) + 0.5 * gap * step, variance + third * step
        found[:, todo[done]] = np.array([*last, third + (fourth - 3 * variance**2) * step])[:, done]
        if done.all():
            break
        below, above = np.where(gap < 0, theta, below), np.where(gap > 0, theta, above)
        theta = theta + np.clip(step, -1 - power, 1 + power)
        theta = np.where((theta < below) | (theta > above), 0.5 * (below + above), theta)
        if done.any():
            todo, mean, power, theta, below, above = (
                x[~done] for x in (todo, mean, power, theta, below, above)
            )
            residuals, log_base = residuals[:, ~done], log_base[:, ~done]
    return Cumulants(*found)
