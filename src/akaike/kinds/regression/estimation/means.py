"""Each model's mean for some rows, and how it moves with the parameters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.families.base import Shape
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.population import Population, is_exponential
from akaike.kinds.regression.predictors import ModelMatrices

STEP = 1e-6


class Models(NamedTuple):
    """All that predictions need."""

    parameters: Floats
    population: Population | None

    def take(self, models: Ints | slice) -> "Models":
        return Models(self.parameters[models], self.population and self.population.take(models))


class RowMeans(NamedTuple):
    """Models by rows."""

    eta: Floats
    mean: Floats
    slope: Floats  # in the linear predictor
    others: Floats | None  # in `other_parameters`, on a last axis; None if the link alone gives the mean


def other_parameters(blueprint: Blueprint) -> slice:
    """Those beside the mean's that can move it. The groups' effects are held as they were estimated."""
    slices = blueprint.slices
    is_plain = blueprint.distribution.conditional.is_located_at_mean
    return slice(slices.zero.start, slices.zero.stop if is_plain else slices.dispersion.stop)


def is_plain(blueprint: Blueprint) -> bool:
    """Whether the mean is just the inverse link of the fixed linear predictor."""
    is_spread = bool(blueprint.groupings) and blueprint.distribution.link.name != "identity"
    return _is_link_alone(blueprint) and not is_spread


def _is_link_alone(blueprint: Blueprint) -> bool:
    return blueprint.family.is_located_at_mean and not blueprint.zero


def means_of(
    blueprint: Blueprint, models: Models, rows: ModelMatrices, is_conditional: bool = False
) -> RowMeans:
    """Over the sampled groups. A conditional mean is that of the rows which the zero part leaves."""
    distribution, eta = blueprint.distribution, blueprint.eta(models.parameters, rows)
    if distribution.needs_positive_eta:
        eta[eta <= 0] = np.nan
    if is_plain(blueprint):
        mean = distribution.link.inverse(eta)
        return RowMeans(eta, mean, distribution.link.slope(eta, mean), None)
    if (population := models.population) and not population.covariances.size and _is_link_alone(blueprint):
        return RowMeans(eta, *population.through(distribution.link, eta), np.zeros((*eta.shape, 0)))
    mean_at = distribution.conditional_mean if is_conditional else distribution.mean

    def averaged(eta: Floats, auxiliary: Shape) -> Floats:
        if models.population is None:
            return mean_at(eta, auxiliary)
        return models.population.average(
            lambda at: mean_at(at, auxiliary), eta, rows, is_exponential(blueprint)
        )

    return differentiated(blueprint, averaged, models.parameters, rows, eta)


def differentiated(
    blueprint: Blueprint,
    mean_at: Callable[[Floats, Shape], Floats],
    parameters: Floats,
    rows: ModelMatrices,
    eta: Floats,
) -> RowMeans:
    auxiliary, step = blueprint.auxiliary(parameters, rows), STEP * blueprint.mean.unit
    mean = mean_at(eta, auxiliary)
    slope = mean if is_exponential(blueprint) else (mean_at(eta + step, auxiliary) - mean) / step
    moves = STEP * np.eye(blueprint.slices.size)[other_parameters(blueprint)]
    others = np.empty((*mean.shape, len(moves)))
    for j, move in enumerate(moves):
        others[..., j] = (mean_at(eta, blueprint.auxiliary(parameters + move, rows)) - mean) / STEP
    return RowMeans(eta, mean, slope, others)
