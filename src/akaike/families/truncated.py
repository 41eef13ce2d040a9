"""Counts that cannot be zero, such as group sizes, or the counts above a hurdle."""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Shape
from akaike.families.compois import ConwayMaxwellPoisson
from akaike.families.counts import Count, LinearNegativeBinomial, NegativeBinomial, Poisson, draw_counts

MOST_REDRAWS, MOST_STEPS = 30, 10_000
VANISHING = 1e-80  # the location below which the counts stop changing, and the parts underflow


class Truncated(Count):
    """Comes before the family that it truncates, whose mean is its location."""

    domain = "whole numbers from one up"
    lacks_zero = True
    is_glm = is_exponential = is_located_at_mean = is_mean_proportional = False
    whole: Family  # before truncation

    def outside(self, y: Floats) -> Bools:
        return np.asarray(super().outside(y) | (y == 0))

    def _whole_kernel(self, y: Floats, t: Floats, shape: Shape) -> Derivatives:
        return super().kernel(y, None, t, shape)  # type: ignore[safe-super]

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        counts, zero = self._whole_kernel(y, t, shape), self._whole_kernel(np.zeros(1), t, shape)
        above = np.maximum(-np.expm1(zero.value), 1e-300)
        odds = (1 - above) / above
        lost_score = odds * zero.score
        weight = counts.weight + odds * zero.weight - lost_score * zero.score / above
        return Derivatives(counts.value - np.log(above), counts.score + lost_score, weight)

    def _above_zero(self, location: Floats, shape: Shape) -> Floats:
        return np.maximum(-np.expm1(self._whole_kernel(np.zeros(1), np.log(location), shape).value), 1e-300)

    def mean(self, location: Floats, shape: Shape) -> Floats:
        location = np.maximum(location, VANISHING)
        return location / self._above_zero(location, shape)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        location, truncated = np.maximum(mean, VANISHING), self.mean(mean, shape)
        whole = super().variance(location, None, shape)  # type: ignore[safe-super]
        return np.maximum(truncated * (whole / location + location - truncated), 1e-14)

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        """By rejection, then by inversion where zeros are too likely."""
        y, wide = np.zeros(mean.shape), [np.broadcast_to(part, mean.shape) for part in shape]
        for _ in range(MOST_REDRAWS):
            zero = y == 0
            y[zero] = super().simulate(rng, mean[zero], None, [part[zero] for part in wide])  # type: ignore[safe-super]
        zero = y == 0
        t, rest = np.log(np.maximum(mean[zero], VANISHING)), [part[zero] for part in wide]
        left, drawn = rng.random(len(t)), np.zeros(len(t))
        while (open_ := np.flatnonzero(left >= 0)).size and drawn.max() < MOST_STEPS:
            drawn[open_] += 1
            count, here = drawn[open_], [part[open_] for part in rest]
            log_density = self.kernel(count, None, t[open_], here).value + self.normaliser(count, here)
            left[open_] -= np.exp(log_density + self.constant(count, None))
        y[zero] = drawn
        return y


class TruncatedPoisson(Truncated, Poisson):
    name = "truncated_poisson"
    whole = Poisson()
    wider = ("truncated_negbin", "truncated_negbin1")
    cost = 6.0

    def overdispersed(
        self, rng: np.random.Generator, mean: Floats, trials: Floats | None, c_hat: float
    ) -> Floats:
        """One more than a negative binomial count with the right mean and variance."""
        beyond_one, variance = np.maximum(self.mean(mean, []) - 1, 1e-12), self.variance(mean, None, [])
        extra = np.maximum(c_hat * variance / beyond_one - 1, 1e-6)
        return 1 + draw_counts(rng, rng.gamma(beyond_one / extra, extra))


class TruncatedNegativeBinomial(Truncated, NegativeBinomial):
    name = "truncated_negbin"
    whole = NegativeBinomial()
    cost = 14.0


class TruncatedLinearNegativeBinomial(Truncated, LinearNegativeBinomial):
    name = "truncated_negbin1"
    whole = LinearNegativeBinomial()
    cost = 140.0


class TruncatedConwayMaxwellPoisson(Truncated, ConwayMaxwellPoisson):
    name = "truncated_compois"
    whole = ConwayMaxwellPoisson()
    cost = 500.0


TRUNCATED: dict[str, Truncated] = {
    family.whole.name: family
    for family in (
        TruncatedPoisson(),
        TruncatedNegativeBinomial(),
        TruncatedLinearNegativeBinomial(),
        TruncatedConwayMaxwellPoisson(),
    )
}
