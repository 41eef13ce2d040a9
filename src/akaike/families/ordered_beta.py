"""The ordered beta family (Kubinec 2023), for cover and other shares with exact zeros and ones."""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Kind, Shape
from akaike.families.proportions import Beta
from akaike.families.special import softplus

FARTHEST_CUTPOINT = 14


class OrderedBeta(Beta):
    """A row is 0 with chance expit(lower - t), 1 with chance expit(t - upper), and otherwise beta."""

    name = "ordbeta"
    kind = "continuous with masses at 0 and 1"
    links = ("logit",)
    domain = "proportions from 0 to 1"
    shapes = ("lower cutpoint", "upper cutpoint", "phi")
    separate_shapes = ((0, 2), (1, 2))
    limit = "the data have no 0s or no 1s, so a cutpoint is infinite"
    lacks_zero = is_located_at_mean = is_mean_proportional = False
    cost = 60.0

    def outside(self, y: Floats) -> Bools:
        return (y < 0) | (y > 1)

    def likelihood(self, y: Floats) -> Kind:
        """A mass that no row has vanishes from the fit."""
        if y.max() == 1:
            return self.kind
        return "continuous with a mass at zero" if y.min() == 0 else "continuous"

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        lower, upper = shape[:2]
        is_inside = (y > 0) & (y < 1)
        beta = super().kernel(np.where(is_inside, y, 0.5), None, t, shape[2:])
        # The chance of lying between is expit(t - lower) expit(upper - t) (1 - exp(lower - upper)).
        value = is_inside * (beta.value + np.log(-np.expm1(lower - upper)))
        score, weight = is_inside * beta.score, is_inside * beta.weight
        for cutpoint, is_above, counts in ((lower, y > 0, y < 1), (upper, y == 1, y > 0)):
            beyond = t - cutpoint
            chance = scipy.special.expit(beyond)
            value += counts * (is_above * beyond - softplus(beyond))
            score += counts * (is_above - chance)
            weight += counts * chance * (1 - chance)
        return Derivatives(value, score, weight)

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        is_inside = (y > 0) & (y < 1)
        return is_inside * super().constant(np.where(is_inside, y, 0.5), None)

    def mean(self, location: Floats, shape: Shape) -> Floats:
        above_zero, one = _chances(location, shape)
        return one + (above_zero - one) * location

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        above_zero, one = _chances(mean, shape)
        square = one + (above_zero - one) * (super().variance(mean, None, shape[2:]) + mean**2)
        return square - self.mean(mean, shape) ** 2

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        (above_zero, one), draw = _chances(mean, shape), rng.random(mean.shape)
        return np.where(draw < one, 1, (draw < above_zero) * super().simulate(rng, mean, None, shape[2:]))

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        shares = np.clip([np.mean(y == 0), np.mean(y < 1)], 1e-4, 1 - 1e-4)
        lower, upper = scipy.special.logit(mean.mean()) + scipy.special.logit(shares)
        return [float(lower), float(upper), *super().start(y, None, mean)]

    def natural(self, shape: Shape) -> list[Floats]:
        cutpoints = [np.where(np.abs(c) > FARTHEST_CUTPOINT, np.copysign(np.inf, c), c) for c in shape[:2]]
        return [*cutpoints, np.exp(shape[2])]

    def at_boundary(self, shape: Shape) -> Bools:
        return np.maximum(-shape[0], shape[1]) > FARTHEST_CUTPOINT


def _chances(location: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """Of a value above zero, and of a one."""
    t = scipy.special.logit(location)
    return scipy.special.expit(t - shape[0]), scipy.special.expit(t - shape[1])
