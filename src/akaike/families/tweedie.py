"""The compound Poisson-gamma family, for biomass and catch with exact zeros."""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.families.base import Derivatives, Family, Shape
from akaike.families.counts import draw_counts

# Below this power the density of rounded data turns into spikes, and its likelihood is unbounded.
LOWEST_POWER, HIGHEST_POWER = 1.01, 1.9995
TABLE_SIZE = 1024


def _power(shape: Shape) -> Floats:
    """A sine makes both ends of the range ordinary points."""
    return np.asarray(LOWEST_POWER + (HIGHEST_POWER - LOWEST_POWER) * 0.5 * (1 + np.sin(shape[0])))


class Tweedie(Family):
    """Variance phi mean^power."""

    name = "tweedie"
    kind = "continuous with a mass at zero"
    links = ("log",)
    domain = "values from zero up"
    shapes = ("power", "phi")
    limit = "the power is at the end of its range"
    is_glm = False
    has_normaliser = True
    cost = 60.0

    def outside(self, y: Floats) -> Bools:
        return y < 0

    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives:
        power = _power(shape)
        observed = y * np.exp(np.minimum((1 - power) * t - shape[1], 600))
        expected = np.exp((2 - power) * t - shape[1])
        value = observed / (1 - power) - expected / (2 - power)
        return Derivatives(value, observed - expected, (power - 1) * observed + (2 - power) * expected)

    def normaliser(self, y: Floats, shape: Shape) -> Floats:
        """Dunn and Smyth's (2005) series over the number of gamma summands, about its largest term."""
        power = _power(shape)
        size = (2 - power) / (power - 1)
        log_y = np.log(np.where(y > 0, y, y.max()))
        log_z = size * (log_y - np.log(power - 1)) - np.log(2 - power) - (1 + size) * shape[1]
        peak = np.nan_to_num(np.exp(np.minimum((2 - power) * log_y - shape[1], 25)) / (2 - power))
        return np.where(y > 0, _log_series(log_z, size, peak) - log_y, 0)

    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        return np.exp(shape[1]) * mean ** _power(shape)

    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        power, phi = self.natural(shape)
        summands = draw_counts(rng, mean ** (2 - power) / (phi * (2 - power)))
        return rng.gamma(summands * (2 - power) / (power - 1), phi * (power - 1) * mean ** (power - 1))

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        deviance = 4 * (np.sqrt(y) - np.sqrt(mean)) ** 2 / np.sqrt(mean)  # at power 1.5
        return [0.0, float(np.log(np.mean(deviance)))]

    def natural(self, shape: Shape) -> list[Floats]:
        return [_power(shape), np.exp(shape[1])]

    def at_boundary(self, shape: Shape) -> Bools:
        return np.abs(np.sin(shape[0])) > 1 - 1e-4

    def off_boundary(self, shape: Floats) -> Floats:
        return np.stack([np.arcsin(np.clip(np.sin(shape[..., 0]), -0.9, 0.9)), shape[..., 1]], axis=-1)


def _log_series(log_z: Floats, size: Floats, peak: Floats) -> Floats:
    """log Σ zʲ / (j! Γ(j size)). A wide peak is as well summed from every few terms."""
    spread = np.sqrt(peak / (1 + size))
    stride = np.where(peak > 60, np.maximum(np.floor(spread / 1.5), 1), 1)
    first = np.maximum(np.floor(peak - 8 * spread - 2), 1)
    terms = int(np.nanmax((peak + 8 * spread + 8 - first) / stride, initial=0)) + 1
    highest = np.nanmax(first + terms * stride, initial=1)
    table = None
    if highest < min(TABLE_SIZE, terms * log_z.shape[-1]):
        every = np.arange(highest + 1)
        table = scipy.special.gammaln(every + 1) + scipy.special.gammaln(every * size)
    starts = np.arange(len(size))[:, None] * (int(highest) + 1)

    def log_term(j: Floats) -> Floats:
        if table is None:
            return np.asarray(j * log_z - scipy.special.gammaln(j + 1) - scipy.special.gammaln(j * size))
        return np.asarray(j * log_z - table.take(starts + j.astype(np.intp), mode="clip"))

    largest = log_term(np.maximum(np.round(peak), 1))
    total = sum(np.exp(log_term(first + step * stride) - largest) for step in range(terms))
    return np.asarray(largest + np.log(total * stride))
