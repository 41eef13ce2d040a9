"""A family with its link and, for two-part models, its zero part."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Shape
from akaike.families.links import LINKS, RESCALINGS, Link

ZeroPart = Literal["", "zero inflation", "hurdle"]
MOST_REDRAWS = 30
VANISHING = -200.0  # the log mean below which counts above a hurdle stop changing, and the parts underflow


@dataclass(frozen=True)
class Distribution:
    """`auxiliary` holds the family's shape parameters and then, with a zero part, the log-odds of a zero."""

    family: Family
    link: Link
    zero_part: ZeroPart = ""

    @property
    def has_default_link(self) -> bool:
        return self.link.name == self.family.links[0]

    @property
    def is_linear(self) -> bool:
        return self.family.is_normal and self.has_default_link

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

    def derivatives(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Derivatives:
        derivatives = self._one_part(y, trials, eta, auxiliary)
        if self.zero_part == "zero inflation":
            return _inflate(derivatives, y == 0, auxiliary[-1])
        if self.zero_part == "hurdle":
            return _truncate(
                derivatives, self._one_part(np.zeros(1), None, eta, auxiliary), y == 0, auxiliary[-1]
            )
        return derivatives

    def _one_part(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Derivatives:
        if self.has_default_link:
            return self.family.kernel(y, trials, eta, auxiliary)
        t, slope, curvature = RESCALINGS[self.link.name, self.family.links[0]](eta)
        value, score, weight = self.family.kernel(y, trials, t, auxiliary)
        return Derivatives(value, score * slope, weight * slope**2 - score * curvature)

    def mean(self, eta: Floats, auxiliary: Shape) -> Floats:
        """The overall mean of a row, or its chance of success."""
        if self.zero_part == "hurdle" and self.has_default_link:
            eta = np.maximum(eta, VANISHING)
        shift = self.family.log_mean_shift(auxiliary)
        mean = self.link.inverse(eta if shift is None else eta + shift)
        return mean * self._presence(eta, auxiliary) if self.zero_part else mean

    def _presence(self, eta: Floats, auxiliary: Shape) -> Floats:
        """What a zero part multiplies the moments of the counts by."""
        share: Floats = scipy.special.expit(-auxiliary[-1])
        return share / self._above_zero(eta, auxiliary) if self.zero_part == "hurdle" else share

    def _above_zero(self, eta: Floats, auxiliary: Shape) -> Floats:
        return np.maximum(-np.expm1(self._one_part(np.zeros(1), None, eta, auxiliary).value), 1e-300)

    def pearson(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Floats:
        """Residuals over their standard deviation under the model."""
        if self.is_linear:
            return (self.family.working(y) - eta) / np.exp(auxiliary[0])
        mean, variance = self._moments(eta, trials, auxiliary)
        return ((y if trials is None else y / trials) - mean) / np.sqrt(variance)

    def pearson_weights(self, trials: Floats | None, eta: Floats, auxiliary: Shape, step: float) -> Floats:
        """The weights that go with Pearson's residuals: the mean's squared slope over the variance."""
        mean, variance = self._moments(eta, trials, auxiliary)
        return ((self._moments(eta + step, trials, auxiliary)[0] - mean) / step) ** 2 / variance

    def _moments(self, eta: Floats, trials: Floats | None, auxiliary: Shape) -> tuple[Floats, Floats]:
        mean = self.link.inverse(eta)
        variance = self.family.variance(mean, trials, auxiliary)
        if self.zero_part:
            presence = self._presence(eta, auxiliary)
            mean, variance = presence * mean, presence * (variance + (1 - presence) * mean**2)
        return mean, np.maximum(variance, 1e-300)

    def information(self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape) -> Floats:
        """Each row's weight in the fit: expected for exponential families, and otherwise observed."""
        if self.zero_part or not self.family.is_exponential:
            return np.maximum(self.derivatives(y, trials, eta, auxiliary).weight, 0)
        mean = self.link.inverse(eta)
        variance = self.family.variance(mean, trials, auxiliary)
        return np.where(variance > 0, self.link.slope(eta, mean) ** 2 / variance, 0)

    def simulate(
        self, rng: np.random.Generator, eta: Floats, trials: Floats | None, auxiliary: Shape, c_hat: float = 1
    ) -> Floats:
        mean = self.link.inverse(eta)
        if not self.family.is_normal:
            mean = np.maximum(mean, 1e-300)
        if c_hat > 1:
            return self.family.overdispersed(rng, mean, trials, c_hat)
        y = self.family.simulate(rng, mean, trials, auxiliary)
        if self.zero_part == "hurdle":
            self._redraw_zeros(rng, y, mean, auxiliary)
        if self.zero_part:
            y[rng.random(y.shape) < scipy.special.expit(auxiliary[-1])] = 0
        return y

    def _redraw_zeros(self, rng: np.random.Generator, y: Floats, mean: Floats, auxiliary: Shape) -> None:
        """Draws from the truncated counts: by rejection, then by inversion where zeros are too likely."""
        wide = [np.broadcast_to(predictor, y.shape) for predictor in auxiliary]
        for _ in range(MOST_REDRAWS):
            zero = y == 0
            y[zero] = self.family.simulate(rng, mean[zero], None, [predictor[zero] for predictor in wide])
        zero = y == 0
        eta, rest = self.link.apply(mean[zero]), [predictor[zero] for predictor in wide]
        left = rng.random(len(eta)) * self._above_zero(eta, rest)
        drawn = np.zeros(len(eta))
        while (open_ := np.flatnonzero(left >= 0)).size and drawn.max() < 1e4:
            drawn[open_] += 1
            here = [predictor[open_] for predictor in rest]
            left[open_] -= np.exp(self.log_density(drawn[open_], None, eta[open_], here, counts_only=True))
        y[zero] = drawn

    def log_density(
        self, y: Floats, trials: Floats | None, eta: Floats, auxiliary: Shape, counts_only: bool = False
    ) -> Floats:
        kernel = (self._one_part if counts_only else self.derivatives)(y, trials, eta, auxiliary).value
        return kernel + self.family.normaliser(y, auxiliary) + self.family.constant(y, trials)


def distribution_of(family: Family, link: str | None, zero_part: ZeroPart = "") -> Distribution:
    return Distribution(family, LINKS[link or family.links[0]], zero_part)


def _softplus(x: Floats) -> Floats:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _inflate(counts: Derivatives, zero: Bools, log_odds: Floats) -> Derivatives:
    gap = (log_odds - counts.value) * zero
    capped = gap.clip(-700, 700)
    counted = 1 / (1 + np.exp(capped) * zero)  # the chance that the row came from the counts
    score = counted * counts.score
    weight = counted * counts.weight - (1 - counted) * score * counts.score
    value = counts.value + np.fmax(gap - capped, 0) - np.log(counted) - _softplus(log_odds)
    return Derivatives(value, score, weight)


def _truncate(counts: Derivatives, at_zero: Derivatives, zero: Bools, log_odds: Floats) -> Derivatives:
    above = np.maximum(-np.expm1(at_zero.value), 1e-300)
    odds = (1 - above) / above
    truncation_score = odds * at_zero.score
    weight = counts.weight + odds * at_zero.weight - truncation_score * at_zero.score / above
    return Derivatives(
        np.where(zero, log_odds, counts.value - np.log(above)) - _softplus(log_odds),
        np.where(zero, 0, counts.score + truncation_score),
        np.where(zero, 0, weight),
    )
