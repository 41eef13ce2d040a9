"""Families for successes out of trials, and for shares."""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Kind, Mixture, Shape
from akaike.families.special import log_gamma, log_rising, rising

LINKS = ("logit", "probit", "cloglog")


def _count(trials: Floats | None) -> Floats:
    return np.ones(1) if trials is None else trials


def _draw_shares(rng: np.random.Generator, mean: Floats, precision: Floats) -> Floats:
    mean = np.clip(mean, 1e-12, 1 - 1e-12)
    return rng.beta(mean * precision, (1 - mean) * precision)


def _draw_successes(rng: np.random.Generator, chance: Floats, trials: Floats | None) -> Floats:
    if trials is None:
        return (rng.random(chance.shape) < chance).astype(float)
    return np.asarray(rng.binomial(trials.astype(np.int64), chance), dtype=float)


class Binomial(Family):
    name = "binomial"
    kind = "discrete"
    links = LINKS
    domain = "0 and 1, two text levels, or whole numbers in cbind(successes, failures)"
    wider: tuple[str, ...] = ("betabinomial",)
    takes_trials = True
    cost = 2.0

    def outside(self, y: Floats) -> Bools:
        return np.asarray((y < 0) | (y != np.round(y)))

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        t = t.clip(-1e30, 80 if t.dtype == np.float32 else 700)
        chance = np.exp(t)
        total = chance + 1
        log_total = np.log(total)
        chance /= total
        if trials is not None:
            chance *= trials
            log_total *= trials
        t *= y
        t -= log_total
        return Derivatives(t, y - chance, np.divide(chance, total, out=total))

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        if trials is None:
            return np.zeros_like(y)
        return np.asarray(
            scipy.special.gammaln(trials + 1)
            - scipy.special.gammaln(y + 1)
            - scipy.special.gammaln(trials - y + 1)
        )

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return mean * (1 - mean) if trials is None else mean * (1 - mean) / trials

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return _draw_successes(rng, mean, trials)

    def overdispersed(
        self, rng: np.random.Generator, mean: Floats, trials: Floats | None, c_hat: float
    ) -> Floats:
        correlation = np.minimum((c_hat - 1) / np.maximum(_count(trials) - 1, 1), 0.99)
        return _draw_successes(rng, _draw_shares(rng, mean, 1 / correlation - 1), trials)


class BetaBinomial(Binomial, Mixture):
    """Each row's chance is drawn from a beta distribution of precision phi."""

    name = "betabinomial"
    wider = ()
    domain = "whole numbers in cbind(successes, failures)"
    shapes = ("phi",)
    log_dispersion_ratio = -1.0
    limit = "phi is infinite, so it is a binomial model"
    is_glm = is_exponential = False
    cost = 50.0

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        plain = super().kernel(y, trials, t, shape)
        trials, precision, t = _count(trials), 1 / self.extra(shape), np.clip(t, -300, 300)
        chance, rest = scipy.special.expit(t), scipy.special.expit(-t)
        wins, losses = rising(chance * precision, y), rising(rest * precision, trials - y)
        score = wins.slope * rest - losses.slope * chance
        return Derivatives(
            plain.value + wins.value + losses.value - log_rising(precision, trials),
            score,
            (chance - rest) * score - wins.curvature * rest**2 - losses.curvature * chance**2,
        )

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        extra = self.extra(shape)
        return super().variance(mean, trials, shape) * (1 + (_count(trials) - 1) * extra / (1 + extra))

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return _draw_successes(rng, _draw_shares(rng, mean, 1 / self.extra(shape)), trials)

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return self.shape_for(0.1)

    def natural(self, shape: Shape) -> list[Floats]:
        return [np.where(self.at_boundary(shape), np.inf, 1 / self.extra(shape))]


class Beta(Family):
    """The shape parameter is the logarithm of the precision phi."""

    name = "beta"
    kind: Kind = "continuous"
    links: tuple[str, ...] = LINKS
    domain = "proportions strictly between 0 and 1"
    shapes: tuple[str, ...] = ("phi",)
    lacks_zero = True
    is_glm = is_exponential = False
    cost = 35.0

    def outside(self, y: Floats) -> Bools:
        return (y <= 0) | (y >= 1)

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        precision = np.exp(shape[0])
        share, rest = scipy.special.expit(t), scipy.special.expit(-t)
        a, b = share * precision, rest * precision
        of_a, of_b = log_gamma(a), log_gamma(b)
        kernel = a * np.log(y) + b * np.log1p(-y)
        score = a * rest * scipy.special.logit(y) - of_a.slope * rest + of_b.slope * share
        return Derivatives(
            scipy.special.gammaln(precision) - of_a.value - of_b.value + kernel,
            score,
            of_a.curvature * rest**2 + of_b.curvature * share**2 - (rest - share) * score,
        )

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return -np.log(y) - np.log1p(-y)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return np.asarray(mean * (1 - mean) / (1 + np.exp(shape[0])))

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return np.clip(_draw_shares(rng, mean, np.exp(shape[0])), 1e-300, 1 - 1e-16)

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        return [float(np.log(max(np.mean(mean * (1 - mean)) / np.mean((y - mean) ** 2) - 1, 0.5)))]

    def natural(self, shape: Shape) -> list[Floats]:
        return [np.exp(shape[0])]
