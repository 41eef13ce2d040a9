"""The five models, as vegan's `radfit` defines them, each fitted to many communities at once.

`counts` are communities by ranks, the commonest first. J is a community's total, and S its species.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from akaike.arrays import Floats

LOG_BETAS = np.array([-20.0, *range(-4, 9, 2), 16])
GOLDEN = (5**0.5 - 1) / 2
SECTIONS = 24
MOST_STEPS = 60


class Expectation(NamedTuple):
    log_means: Floats
    parameters: dict[str, Floats]

    def loglik(self, counts: Floats) -> Floats:
        """Without the term that is the same in every model."""
        return np.asarray((counts * self.log_means - np.exp(self.log_means)).sum(axis=1))


class Law(NamedTuple):
    k: int
    wording: str
    fit: Callable[[Floats], Expectation]


def _ranks(counts: Floats) -> Floats:
    return np.arange(1.0, counts.shape[1] + 1)


def _broken_stick(counts: Floats) -> Expectation:
    pieces = np.cumsum(1 / _ranks(counts)[::-1])[::-1]
    return Expectation(np.log(counts.mean(axis=1, keepdims=True) * pieces), {})


def _preemption(counts: Floats) -> Expectation:
    """With q = 1 - alpha, the expected total is J (1 - q^S). The score in q changes sign once."""
    total, below, species = counts.sum(axis=1), _ranks(counts) - 1, counts.shape[1]
    mean_below, low, high = counts @ below / total, np.zeros(len(counts)), np.ones(len(counts))
    for _ in range(45):
        q = (low + high) / 2
        is_rising = mean_below + species * q**species > q / (1 - q)
        low, high = np.where(is_rising, q, low), np.where(is_rising, high, q)
    return Expectation(np.log(total * (1 - q))[:, None] + np.log(q)[:, None] * below, {"alpha": 1 - q})


def _log_linear(counts: Floats, x: Floats, steepness: Floats | float = 0.0) -> tuple[Floats, Floats, Floats]:
    """Poisson regression on one column: log means, the slope, and the slope for each SD of `x`.

    The intercept makes the means add up to J, which leaves Newton's method in the slope alone.
    """
    spread = x.std(axis=-1, keepdims=True)
    z, total = (x - x[..., :1]) / spread, counts.sum(axis=1, keepdims=True)
    observed, slope = np.vecdot(counts, z) / total[:, 0], steepness + np.zeros(len(counts))
    for _ in range(MOST_STEPS):
        shares = scipy.special.softmax(slope[:, None] * z, axis=1)
        mean = np.vecdot(shares, z)
        step = (observed - mean) / (np.vecdot(shares, z * z) - mean**2)
        slope = slope + step.clip(-1, 1)
        if np.abs(step).max() < 1e-5:
            break
    return (
        np.log(total) + scipy.special.log_softmax(slope[:, None] * z, axis=1),
        slope / spread[..., 0],
        slope,
    )


def _lognormal(counts: Floats) -> Expectation:
    species = counts.shape[1]
    edge = 3 / 8 if species <= 10 else 1 / 2  # R's ppoints
    deviates = -scipy.special.ndtri((_ranks(counts) - edge) / (species + 1 - 2 * edge))
    log_means, sigma, _ = _log_linear(counts, deviates)
    return Expectation(log_means, {"log mu": log_means.mean(axis=1), "log sigma": sigma})


def _zipf(counts: Floats) -> Expectation:
    log_means, gamma, _ = _log_linear(counts, np.log(_ranks(counts)))
    return Expectation(log_means, {"p1": np.exp(log_means[:, 0]) / counts.sum(axis=1), "gamma": gamma})


def _mandelbrot(counts: Floats) -> Expectation:
    """Log-linear at each beta, which is found on a grid and then by golden sections."""
    steepness = np.zeros(len(counts))

    def at(log_beta: Floats) -> Expectation:
        beta = np.exp(log_beta)
        log_means, gamma, steepness[:] = _log_linear(
            counts, np.log(_ranks(counts) + beta[:, None]), steepness
        )
        log_c = log_means[:, 0] - np.log(counts.sum(axis=1)) - gamma * np.log1p(beta)
        return Expectation(log_means, {"c": np.exp(log_c), "gamma": gamma, "beta": beta})

    grid = np.array([at(np.full(len(counts), value)).loglik(counts) for value in LOG_BETAS]).argmax(axis=0)
    near, far = (LOG_BETAS.take(grid + side, mode="clip") for side in (-1, 1))
    best = far + GOLDEN * (near - far)
    highest = at(best).loglik(counts)
    for _ in range(SECTIONS):
        trial = near + GOLDEN * (far - near)
        is_better = (value := at(trial).loglik(counts)) > highest
        # The best point stays the golden one that is nearer to `near`.
        near, far = np.where(is_better, best, trial), np.where(is_better, far, near)
        best, highest = np.where(is_better, trial, best), np.maximum(value, highest)
    return at(best)


LAWS = {
    "broken_stick": Law(0, "J/S * (1/rank + ... + 1/S)", _broken_stick),
    "preemption": Law(1, "J * alpha * (1 - alpha)^(rank - 1)", _preemption),
    "lognormal": Law(2, "exp(log mu + log sigma * normal deviate of rank)", _lognormal),
    "zipf": Law(2, "J * p1 * rank^gamma", _zipf),
    "mandelbrot": Law(3, "J * c * (rank + beta)^gamma", _mandelbrot),
}
