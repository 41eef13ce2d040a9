"""Predictions within the groups that a mixed model was fitted to."""

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.estimates import Estimates
from akaike.families.base import Shape
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.means import differentiated, other_parameters
from akaike.kinds.regression.estimation.population import is_exponential, over_normal
from akaike.kinds.regression.estimation.random_effects import ConditionalEffects
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.kinds.regression.predictors import ModelMatrices
from akaike.parallel import pieces

TILE_CELLS = 1 << 20


def in_groups(blueprint: Blueprint, estimates: Estimates, rows: ModelMatrices) -> tuple[Floats, Floats]:
    """The mean and its variance, as models by rows: NaN where a row names no fitted group.

    A row that names only some of its groups is averaged over new levels of the others.
    """
    mean, variance = np.full((2, len(estimates), len(rows)), np.nan)
    named = np.flatnonzero(np.any(np.array(rows.groups) >= 0, axis=0))
    cells = (len(blueprint.matrices) + len(named) * blueprint.slices.size) * sum(
        z.shape[1] for z in rows.random
    )
    for tile in pieces(len(estimates) * bool(named.size), TILE_CELLS // cells):
        mean[tile, named], variance[tile, named] = _predicted(
            blueprint, estimates.take(tile), rows.take(named)
        )
    return mean, variance


def _predicted(blueprint: Blueprint, estimates: Estimates, rows: ModelMatrices) -> tuple[Floats, Floats]:
    parameters, distribution = estimates.parameters, blueprint.distribution
    effects = ConditionalEffects(batch_of(blueprint, estimates.included), parameters)
    positions = effects.positions(rows.groups)
    known = [z * (codes >= 0)[:, None] for z, codes in zip(rows.random, rows.groups, strict=True)]
    columns, factors = np.hstack(known), blueprint.covariance_factors(parameters)
    unsure = np.einsum("ri,mrij,rj->mr", columns, effects.covariance(positions), columns)
    unnamed = sum(
        np.square((z - own) @ f).sum(axis=2) for z, own, f in zip(rows.random, known, factors, strict=True)
    )

    def averaged(eta: Floats, auxiliary: Shape) -> Floats:
        return over_normal(
            lambda at: distribution.mean(at, auxiliary), eta, unsure + unnamed, is_exponential(blueprint)
        )

    eta = blueprint.eta(parameters, rows) + np.vecdot(effects.mean[:, positions], columns)
    _, mean, slope, others = differentiated(blueprint, averaged, parameters, rows, eta)
    # A group's effects make up for part of any error in the coefficients.
    net_columns = rows.mean + np.einsum("ri,mrip->mrp", columns, effects.sensitivity[:, positions])
    jacobian = np.concatenate([slope[..., None] * net_columns, others], axis=2)
    used = slice(other_parameters(blueprint).stop)
    return mean, np.vecdot(jacobian @ estimates.covariance[:, used, used], jacobian) + slope**2 * unsure
