"""Draws responses for the simulations, without using the product's own families."""

import numpy as np
from scipy.special import expit


def draw(rng, family, eta, trials=None):
    """`eta` is on the scale of the family's default link."""
    mean = np.exp(np.minimum(eta, 12))
    match family:
        case "gaussian":
            return eta + rng.normal(size=len(eta))
        case "gamma":
            shape = rng.choice([1.5, 5, 30])
            return rng.gamma(shape, mean / shape)
        case "poisson":
            return rng.poisson(mean)
        case "negbin":
            theta = rng.choice([0.7, 2, 8])
            return rng.poisson(rng.gamma(theta, mean / theta))
        case "negbin1":
            return rng.poisson(rng.gamma(mean / 2, 2))
        case "binomial":
            return rng.binomial(1 if trials is None else trials, expit(eta))
        case "betabinomial":
            return rng.binomial(trials, rng.beta(6 * expit(eta), 6 * expit(-eta)))
        case "beta":
            return rng.beta(12 * expit(eta), 12 * expit(-eta)).clip(1e-6, 1 - 1e-6)
        case "tweedie":
            power, phi = rng.uniform(1.2, 1.8), rng.uniform(0.6, 2.5)
            summands = rng.poisson(mean ** (2 - power) / (phi * (2 - power)))
            return rng.gamma(summands * (2 - power) / (power - 1), phi * (power - 1) * mean ** (power - 1))
    raise ValueError(family)


def correlated(rng, rows, columns, correlation=0.3):
    shared = rng.normal(size=(rows, 1))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * rng.normal(size=(rows, columns))
