"""The Conway-Maxwell-Poisson family by its mean (Huang 2017), for counts less or more varied than Poisson.

P(y) = exp(y θ - A) / y!^nu is an exponential family in θ, so the derivatives of A are its cumulants. They are
summed term by term, and θ is solved for so that the first of them is the mean.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.families.base import Derivatives, Shape
from akaike.families.counts import Count
from akaike.parallel import pieces

LEAST_POWER, MOST_POWER = 1e-7, 200.0  # nu: from geometric counts to ones that take two values
NEGLIGIBLE = 32.0  # the fall in log-density at which the sums stop
MOST_TERMS, TILE_CELLS = 4096, 1 << 16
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
        for rows, counts, stride, log_factorials in _terms(means, powers):
            logs = counts * theta[rows] - powers[rows] * log_factorials
            totals = np.exp(logs - logs.max(axis=0)).cumsum(axis=0)
            drawn = np.flatnonzero(np.isin(kinds, rows))
            column = np.searchsorted(rows, kinds[drawn])
            ladder = (totals / totals[-1] + np.arange(len(rows))).T.ravel()
            passed = np.searchsorted(ladder, column + chance[drawn]) - column * len(totals)
            spread = (stride[column] > 1) * (rng.random(len(drawn)) - 0.5)
            y[drawn] = np.round(
                np.broadcast_to(counts[0], len(rows))[column] + stride[column] * (passed + spread)
            )
        return y.reshape(mean.shape)

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return [float(np.log(np.clip(np.sum((y - mean) ** 2) / np.sum(mean), 0.1, 20)))]

    def natural(self, shape: Shape) -> list[Floats]:
        return [1 / _power(shape)]

    def at_boundary(self, shape: Shape) -> Bools:
        return (_power(shape) < 100 * LEAST_POWER) | (_power(shape) > 0.95 * MOST_POWER)

    def off_boundary(self, shape: Floats) -> Floats:
        return shape.clip(-5, 7)


def _power(shape: Shape) -> Floats:
    return np.asarray(LEAST_POWER + 1 / (np.exp(shape[0]) + 1 / MOST_POWER))


def _solved(mean: Floats, power: Floats) -> Cumulants:
    """NaN where the counts spread too widely to be summed."""
    shape = np.broadcast_shapes(mean.shape, power.shape)
    mean, power = (np.broadcast_to(part, shape).ravel() for part in (mean, power))
    found = np.full((len(Cumulants._fields), len(mean)), np.nan)
    for rows, counts, stride, log_factorials in _terms(mean, power):
        found[:, rows] = _halley(
            mean[rows], power[rows], counts, np.log(stride) - power[rows] * log_factorials
        )
    return Cumulants(*found.reshape(len(found), *shape))


def _terms(mean: Floats, power: Floats) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
    """Rows with about as many terms, their counts as terms by rows, their stride and the log factorials.

    A wide peak away from zero is as well summed from every few counts.
    """
    variance = np.minimum((mean + 0.5) / power, mean * (1 + mean))
    reach = np.sqrt(2 * NEGLIGIBLE * variance)
    # The upper tail is at most Poisson-like in nu y (Bernstein's bound), and at most geometric.
    tail = NEGLIGIBLE / np.maximum(3 * power, np.log1p(1 / mean))
    lowest = np.maximum(np.floor(mean - reach - 1), 0)
    stride = np.where(lowest > 0, np.maximum(np.floor(np.sqrt(variance) / 1.4), 1), 1)
    needed = np.where(mean < LARGEST_MEAN, (mean + reach + tail + 3 - lowest) / stride, np.inf)
    grade = np.ceil(3 * np.log2(needed))
    for size in np.unique(grade[needed <= MOST_TERMS]):
        steps, alike = np.arange(np.ceil(2 ** (size / 3)))[:, None], np.flatnonzero(grade == size)
        for rows in (alike[tile] for tile in pieces(len(alike), TILE_CELLS // len(steps))):
            counts = lowest[rows] + stride[rows] * steps if lowest[rows].any() else steps
            yield rows, counts, stride[rows], scipy.special.gammaln(counts + 1)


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
