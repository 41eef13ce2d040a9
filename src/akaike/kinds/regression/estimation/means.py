"""Each model's population mean for some rows, and how it moves with the parameters."""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats
from akaike.kinds.regression.blueprint import Blueprint, ModelMatrices

# The trapezoid rule beats Gauss-Hermite when a wide normal meets a steep logistic curve.
NODES = np.linspace(-7.5, 7.5, 41)
NODE_WEIGHTS = np.exp(-0.5 * NODES**2) / np.exp(-0.5 * NODES**2).sum()
STEP = 1e-6


class RowMeans(NamedTuple):
    """Models by rows."""

    eta: Floats
    mean: Floats
    slope: Floats  # in the linear predictor
    others: (
        Floats | None
    )  # in each of `other_parameters`, on a last axis; None if the link alone gives the mean


def other_parameters(blueprint: Blueprint) -> slice:
    return slice(blueprint.slices.zero.start, blueprint.slices.smooth.start)


def is_plain(blueprint: Blueprint) -> bool:
    """Whether the mean is just the inverse link of the fixed linear predictor."""
    distribution = blueprint.distribution
    is_shifted = blueprint.family.log_mean_shift([np.zeros(1)]) is not None
    is_spread = bool(blueprint.groupings) and distribution.link.name != "identity"
    return not (distribution.zero_part or is_shifted or is_spread)


def population_mean(blueprint: Blueprint, parameters: Floats, rows: ModelMatrices, eta: Floats) -> Floats:
    """Integrated over the random effects."""
    distribution, auxiliary = blueprint.distribution, blueprint.auxiliary(parameters, rows)
    if not blueprint.groupings or distribution.link.name == "identity":
        return distribution.mean(eta, auxiliary)
    variance = random_variance(blueprint, parameters, rows)
    if distribution.link.name == "log" and distribution.zero_part != "hurdle":
        return distribution.mean(eta + 0.5 * variance, auxiliary)
    deviation = np.sqrt(variance)
    nodes = zip(NODES, NODE_WEIGHTS, strict=True)
    return np.asarray(
        sum(weight * distribution.mean(eta + node * deviation, auxiliary) for node, weight in nodes)
    )


def random_variance(blueprint: Blueprint, parameters: Floats, rows: ModelMatrices) -> Floats:
    parts = zip(rows.random, blueprint.covariance_factors(parameters), strict=True)
    return np.asarray(sum(np.square(effects @ root).sum(axis=2) for effects, root in parts))


def means_of(blueprint: Blueprint, parameters: Floats, rows: ModelMatrices) -> RowMeans:
    eta = blueprint.eta(parameters, rows)
    if blueprint.distribution.needs_positive_eta:
        eta[eta <= 0] = np.nan
    if is_plain(blueprint):
        mean = blueprint.distribution.link.inverse(eta)
        return RowMeans(eta, mean, blueprint.distribution.link.slope(eta, mean), None)
    mean = population_mean(blueprint, parameters, rows, eta)
    step = STEP * blueprint.mean.unit
    slope = (population_mean(blueprint, parameters, rows, eta + step) - mean) / step
    moves = STEP * np.eye(blueprint.slices.size)[other_parameters(blueprint)]
    others = [(population_mean(blueprint, parameters + move, rows, eta) - mean) / STEP for move in moves]
    return RowMeans(eta, mean, slope, np.stack(others, axis=2))
