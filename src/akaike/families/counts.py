"""Families for counts."""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Mixture, Shape
from akaike.families.special import HALF_LOG_2PI, log_rising, rising, stirling_error

LARGEST_RATE = 1e15  # NumPy cannot draw from a larger one
LARGE_COUNT = 1e4  # past this the plain log-density loses the digits that differences need


def draw_counts(rng: np.random.Generator, rate: Floats) -> Floats:
    return np.asarray(rng.poisson(np.minimum(rate, LARGEST_RATE)), dtype=float)


def _saddle_point(y: Floats, mean: Floats, size: Floats) -> Floats:
    """A negative binomial log-density in a form whose terms stay small however large the counts are."""
    gap = (y - mean) / (size + mean)
    log_ratio, shortfall = np.log1p(gap), np.maximum(-gap * size / np.maximum(y, 1), 1e-16 - 1)
    value = size * log_ratio + y * np.log1p(shortfall) - 0.5 * np.log1p(y / size)
    # Subtracted first, as either would swamp the value at a tiny size.
    return value + (stirling_error(size + y) - stirling_error(size))


def _negbin_constant(y: Floats) -> Floats:
    plain = -np.asarray(scipy.special.gammaln(y + 1))
    if y.max(initial=0) <= LARGE_COUNT:
        return plain
    positive = np.maximum(y, 1)
    return np.where(y > LARGE_COUNT, -stirling_error(positive) - 0.5 * np.log(positive) - HALF_LOG_2PI, plain)


class Count(Family):
    kind = "discrete"
    links = ("log", "identity")
    domain = "whole numbers from zero up"
    is_count = True

    def outside(self, y: Floats) -> Bools:
        return np.asarray((y < 0) | (y != np.round(y)))

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return -np.asarray(scipy.special.gammaln(y + 1))


class Poisson(Count):
    name = "poisson"
    wider: tuple[str, ...] = ("negbin", "negbin1")

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        mean = np.exp(t)
        value = y * t
        value -= mean
        return Derivatives(value, y - mean, mean)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return mean

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return draw_counts(rng, mean)

    def overdispersed(
        self, rng: np.random.Generator, mean: Floats, trials: Floats | None, c_hat: float
    ) -> Floats:
        return draw_counts(rng, rng.gamma(mean / (c_hat - 1), c_hat - 1))


class NegativeBinomial(Count, Mixture):
    """Variance mean + mean² / theta."""

    name = "negbin"
    shapes = ("theta",)
    log_dispersion_ratio = -1.0
    limit = "theta is infinite, so it is a Poisson model"
    has_normaliser = True
    cost = 5.0

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        extra = self.extra(shape)
        mean = np.exp(t)
        excess = extra * mean
        total = y + 1 / extra
        value = y * t - total * np.log1p(excess)
        if y.max(initial=0) > LARGE_COUNT:
            value = np.where(y > LARGE_COUNT, _saddle_point(y, mean, 1 / extra), value)
        shrink = 1 / (1 + excess)
        return Derivatives(value, (y - mean) * shrink, total * excess * shrink * shrink)

    def normaliser(self, y: Floats, shape: Shape) -> Floats:
        return log_rising(1 / self.extra(shape), y * (y <= LARGE_COUNT))

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return _negbin_constant(y)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return mean * (1 + self.extra(shape) * mean)

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        extra = self.extra(shape)
        return draw_counts(rng, rng.gamma(1 / extra, extra * mean))

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return self.shape_for(min(np.sum((y - mean) ** 2 - mean) / np.sum(mean**2), 5))

    def natural(self, shape: Shape) -> list[Floats]:
        return [np.where(self.at_boundary(shape), np.inf, 1 / self.extra(shape))]


class LinearNegativeBinomial(Count, Mixture):
    """Variance mean (1 + phi)."""

    name = "negbin1"
    shapes = ("phi",)
    limit = "phi is zero, so it is a Poisson model"
    is_glm = is_exponential = False
    cost = 20.0

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        mean = np.exp(np.maximum(t, -300))
        extra = self.extra(shape)
        size, log_spread = mean / extra, np.log1p(extra)
        ratio, decay = rising(size, y), size * log_spread
        value = ratio.value + y * (t - log_spread) - decay
        if y.max(initial=0) > LARGE_COUNT:
            value = np.where(y > LARGE_COUNT, _saddle_point(y, mean, size), value)
        score = ratio.slope - decay
        return Derivatives(value, score, -score - ratio.curvature)

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return _negbin_constant(y)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return mean * (1 + self.extra(shape))

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        extra = self.extra(shape)
        return draw_counts(rng, rng.gamma(mean / extra, extra))

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return self.shape_for(np.sum((y - mean) ** 2) / np.sum(mean) - 1)

    def natural(self, shape: Shape) -> list[Floats]:
        return [np.where(self.at_boundary(shape), 0, self.extra(shape))]
