"""A family with its link and, for two-part models, its zero part."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Kind, Mixture, Shape
from akaike.families.links import LINKS, RESCALINGS, Link
from akaike.families.special import softplus
from akaike.families.truncated import TRUNCATED

ZeroPart = Literal["", "zero inflation", "hurdle"]
STAND_IN = 0.5  # a value for the zeros that a family without zeros can be evaluated at


@dataclass(frozen=True)
class Distribution:
    """`auxiliary` holds the family's shape parameters and then, with a zero part, the log-odds of a zero."""

    family: Family
    link: Link
    zero_part: ZeroPart = ""

    @cached_property
    def conditional(self) -> Family:
        """The family of the rows that the zero part leaves."""
        if self.zero_part != "hurdle" or self.family.lacks_zero:
            return self.family
        truncated, is_logged = (
            TRUNCATED[self.family.name],
            isinstance(self.family, Mixture) and self.family.is_logged,
        )
        return truncated.with_log_dispersion() if is_logged else truncated

    @property
    def has_default_link(self) -> bool:
        return self.link.name == self.family.links[0]

    @property
    def is_linear(self) -> bool:
        return self.family.is_normal and self.has_default_link and not self.zero_part

    @property
    def needs_positive_eta(self) -> bool:
        return self.family.links[0] == "log" and not self.has_default_link

    @property
    def label(self) -> str:
        prefix = {"": "", "zero inflation": "zero-inflated ", "hurdle": "hurdle "}[self.zero_part]
        return prefix + self.family.name + ("" if self.has_default_link else f" ({self.link.name})")

    def quasi_obstacle(self, is_binary: bool) -> str:
        """Why c-hat means nothing, to complete "the models are ...", or "" if it does."""
        if self.zero_part:
            return f"{self.label}, with a zero part"
        if self.family.shapes:
            return f"{self.family.name}, which estimates its own dispersion"
        return "of 0/1 data, which cannot be overdispersed" * is_binary

    @property
    def separate(self) -> tuple[tuple[int, int], ...]:
        """The pairs of auxiliary predictors whose cross derivative is zero."""
        shapes = len(self.family.shapes)
        return self.family.separate_shapes + tuple(
            (j, shapes) for j in range(shapes) if self.zero_part == "hurdle"
        )

    def likelihood(self, y: Floats) -> Kind:
        has_mass = self.zero_part and self.family.kind == "continuous"
        return "continuous with a mass at zero" if has_mass else self.family.likelihood(y)

    def derivatives(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Derivatives:
        if self.zero_part == "hurdle":
            return _hurdle(
                self._conditional(self._above_zero(y), trials, eta, auxiliary), y == 0, auxiliary[-1]
            )
        derivatives = self._conditional(y, trials, eta, auxiliary)
        return _inflate(derivatives, y == 0, auxiliary[-1]) if self.zero_part else derivatives

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        if self.zero_part == "hurdle":
            return np.where(y == 0, 0, self.family.constant(self._above_zero(y), trials))
        return self.family.constant(y, trials)

    def _above_zero(self, y: Floats) -> Floats:
        return y if self.family.is_count else np.where(y == 0, STAND_IN, y)

    def _conditional(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Derivatives:
        if self.has_default_link:
            return self.conditional.kernel(y, trials, eta, auxiliary)
        t, slope, curvature = RESCALINGS[self.link.name, self.family.links[0]](eta)
        value, score, weight = self.conditional.kernel(y, trials, t, auxiliary)
        return Derivatives(value, score * slope, weight * slope**2 - score * curvature)

    def mean(self, eta: Floats, auxiliary: Shape) -> Floats:
        """The overall mean of a row, or its chance of success."""
        mean = self.conditional_mean(eta, auxiliary)
        return mean * scipy.special.expit(-auxiliary[-1]) if self.zero_part else mean

    def conditional_mean(self, eta: Floats, auxiliary: Shape) -> Floats:
        """Of the rows that the zero part leaves."""
        return self.conditional.mean(self.link.inverse(eta), auxiliary)

    def zero_chance(self, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Floats:
        if self.family.lacks_zero and not self.zero_part:
            return np.zeros_like(eta)
        return np.exp(self.derivatives(np.zeros(eta.shape[-1]), trials, eta, auxiliary).value)

    def pearson(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Floats:
        """Residuals over their standard deviation under the model."""
        if self.is_linear:
            return (self.family.working(y) - eta) / np.exp(auxiliary[0])
        mean, variance = self.moments(eta, trials, auxiliary)
        return ((y if trials is None else y / trials) - mean) / np.sqrt(variance)

    def pearson_weights(self, trials: Floats | None, eta: Floats, auxiliary: Shape, step: float) -> Floats:
        """The weights that go with Pearson's residuals: the mean's squared slope over the variance."""
        mean, variance = self.moments(eta, trials, auxiliary)
        return ((self.moments(eta + step, trials, auxiliary)[0] - mean) / step) ** 2 / variance

    def moments(self, eta: Floats, trials: Floats | None, auxiliary: Shape) -> tuple[Floats, Floats]:
        """The overall mean and variance."""
        mean, variance = self.conditional.moments(self.link.inverse(eta), trials, auxiliary)
        if self.zero_part:
            presence = scipy.special.expit(-auxiliary[-1])
            mean, variance = presence * mean, presence * (variance + (1 - presence) * mean**2)
        return mean, np.maximum(variance, 1e-300)

    def information(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Floats:
        """Each row's weight in the fit: expected for exponential families, and otherwise observed."""
        if self.zero_part or not self.family.is_exponential:
            return np.maximum(self.derivatives(y, trials, eta, auxiliary).weight, 0)
        mean = self.link.inverse(eta)
        variance = self.family.variance(mean, trials, auxiliary)
        if self.has_default_link and not self.family.shapes and trials is None:
            return variance  # the link is canonical, so this is also the slope
        return np.where(variance > 0, self.link.slope(eta, mean) ** 2 / variance, 0)

    def simulate(
        self, rng: np.random.Generator, eta: Floats, trials: Floats | None, auxiliary: Shape, c_hat: float = 1
    ) -> Floats:
        mean = self.link.inverse(eta)
        if not self.family.is_normal:
            mean = np.maximum(mean, 1e-300)
        if c_hat > 1:
            return self.family.overdispersed(rng, mean, trials, c_hat)
        y = self.conditional.simulate(rng, mean, trials, auxiliary)
        if self.zero_part:
            y[rng.random(y.shape) < scipy.special.expit(auxiliary[-1])] = 0
        return y

    def log_density(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Floats:
        kernel = self.derivatives(y, trials, eta, auxiliary).value
        return kernel + self.family.normaliser(y, auxiliary) + self.constant(y, trials)


def distribution_of(family: Family, link: str | None, zero_part: ZeroPart = "") -> Distribution:
    return Distribution(family, LINKS[link or family.links[0]], zero_part)


def _inflate(counts: Derivatives, zero: Bools, log_odds: Floats) -> Derivatives:
    gap = (log_odds - counts.value) * zero
    capped = gap.clip(-700, 700)
    counted = 1 / (1 + np.exp(capped) * zero)  # the chance that the row came from the counts
    score = counted * counts.score
    weight = counted * counts.weight - (1 - counted) * score * counts.score
    value = counts.value + np.fmax(gap - capped, 0) - np.log(counted) - softplus(log_odds)
    return Derivatives(value, score, weight)


def _hurdle(above: Derivatives, zero: Bools, log_odds: Floats) -> Derivatives:
    value = np.where(zero, log_odds, above.value) - softplus(log_odds)
    return Derivatives(value, np.where(zero, 0, above.score), np.where(zero, 0, above.weight))
