"""Families for measurements."""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Shape
from akaike.families.special import HALF_LOG_2PI, stirling_error


class Gaussian(Family):
    name = "gaussian"
    kind = "continuous"
    links: tuple[str, ...] = ("identity", "log", "inverse")
    domain = "finite numbers"
    shapes: tuple[str, ...] = ("sigma",)
    is_normal = True
    is_scaled = True

    def outside(self, y: Floats) -> Bools:
        return ~np.isfinite(y)

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        precision = np.exp(-2 * shape[0])
        residual = self.working(y) - t
        score = residual * precision
        return Derivatives(-0.5 * residual * score - shape[0], score, np.broadcast_to(precision, score.shape))

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return np.full_like(y, -HALF_LOG_2PI)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return np.exp(2 * shape[0]) * np.ones_like(mean)

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return mean + np.exp(shape[0]) * rng.standard_normal(mean.shape)

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return [0.5 * float(np.log(np.mean((self.working(y) - self.working(mean)) ** 2)))]

    def natural(self, shape: Shape) -> list[Floats]:
        return [np.exp(shape[0])]


class Lognormal(Gaussian):
    """The linear predictor is the mean of the logarithm, so its inverse link is the median."""

    name = "lognormal"
    links = ("log",)
    domain = "values above zero"
    lacks_zero = True
    is_located_at_mean = False

    def outside(self, y: Floats) -> Bools:
        return y <= 0

    def working(self, y: Floats) -> Floats:
        return np.log(y)

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return -HALF_LOG_2PI - np.log(y)

    def mean(self, location: Floats, shape: Shape) -> Floats:
        return location * np.exp(0.5 * np.exp(2 * shape[0]))

    def moments(self, location: Floats, trials: Floats | None, shape: Shape) -> tuple[Floats, Floats]:
        mean = self.mean(location, shape)
        return mean, mean**2 * np.expm1(np.exp(2 * shape[0]))

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        """Of the logarithm, carried to the response's scale, which gives the exact information."""
        return np.exp(2 * shape[0]) * mean**2

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return np.exp(super().simulate(rng, np.log(mean), trials, shape))


class Gamma(Family):
    """The shape parameter is the logarithm of the coefficient of variation."""

    name = "gamma"
    kind = "continuous"
    links = ("log", "inverse", "identity")
    domain = "values above zero"
    shapes = ("shape",)
    log_dispersion_ratio = -2.0
    lacks_zero = True
    is_scaled = True

    def outside(self, y: Floats) -> Bools:
        return y <= 0

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        size = np.exp(-2 * shape[0])
        log_ratio = np.log(y) - t
        weight, value = size * np.exp(log_ratio), size * log_ratio
        score = weight - size
        value -= score
        value -= shape[0] + stirling_error(size)
        return Derivatives(value, score, weight)

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return -HALF_LOG_2PI - np.log(y)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return np.exp(2 * shape[0]) * mean**2

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        size = np.exp(-2 * shape[0])
        return np.maximum(rng.gamma(size, mean / size), 1e-300)

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        ratio = y / mean
        return [0.5 * float(np.log(2 * np.mean(ratio - 1 - np.log(ratio))))]

    def natural(self, shape: Shape) -> list[Floats]:
        return [np.exp(-2 * shape[0])]
