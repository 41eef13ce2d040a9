"""The sampled groups' effects, pooled into a small mixture over which predictions are averaged.

Each combination of groups that occurs counts once, through its effects' conditional distribution. A normal
population in its place would predict absurd means wherever the effects are far from normal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.groupings import renumbered
from akaike.families.links import Link
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.random_effects import ConditionalEffects
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.predictors import ModelMatrices
from akaike.parallel import pieces
from akaike.solvers.hermite import normal_rule

# Of the grid of intercepts, on the link scale. A mean without bounds bends more between the points.
SPACING, LOG_SPACING, FARTHEST = 0.6, 0.3, 30.0
MOST_COMPONENTS = 24
NODES = 7
TILE_CELLS = 1 << 18


class Population(NamedTuple):
    """Models by components. Without slopes, each component is a single shift of the linear predictor."""

    shares: Floats
    means: Floats  # by effects
    covariances: Floats  # by effects by effects

    def take(self, models: Ints | slice) -> "Population":
        return Population(self.shares[models], self.means[models], self.covariances[models])

    def average(
        self, function: Callable[[Floats], Floats], eta: Floats, rows: ModelMatrices, is_exponential: bool
    ) -> Floats:
        """The mean of a function of the linear predictor with the effects added."""
        total, columns = np.zeros(eta.shape), np.hstack(rows.random)
        for k in range(self.shares.shape[1]):
            if not self.covariances.size:
                total += self.shares[:, k, None] * function(eta + self.means[:, k])
                continue
            variance = np.vecdot(columns @ self.covariances[:, k], columns)
            shifted = eta + self.means[:, k] @ columns.T
            total += self.shares[:, k, None] * over_normal(function, shifted, variance, is_exponential)
        return total

    def through(self, link: Link, eta: Floats) -> tuple[Floats, Floats]:
        """The mean of the inverse link, and its slope, where each component is a single shift."""
        mean, slope = np.zeros((2, *eta.shape))
        for share, shift in zip(self.shares.T[..., None], self.means.transpose(1, 0, 2), strict=True):
            own = link.inverse(shifted := eta + shift)
            mean += share * own
            slope += share * link.slope(shifted, own)
        return mean, slope


def over_normal(
    function: Callable[[Floats], Floats], mean: Floats, variance: Floats, is_exponential: bool
) -> Floats:
    if is_exponential:
        return function(mean + 0.5 * variance)
    deviation = np.sqrt(np.maximum(variance, 0))
    return np.asarray(
        sum(w * function(mean + x * deviation) for x, w in zip(*normal_rule(NODES), strict=True))
    )


def is_exponential(blueprint: Blueprint) -> bool:
    """Whether the mean is proportional to the exponential of the linear predictor."""
    return (
        blueprint.distribution.link.name == "log" and blueprint.distribution.conditional.is_mean_proportional
    )


def population_of(batch: Batch, parameters: Floats) -> Population | None:
    """None where the effects average out. Groups whose rows all have no weight are left out."""
    blueprint, weights = batch.blueprint, batch.sample.weights
    if not blueprint.groupings or blueprint.distribution.link.name == "identity":
        return None
    combination: Ints = np.zeros(len(blueprint.matrices), dtype=np.int64)
    for grouping in blueprint.groupings:
        combination = renumbered(combination * grouping.count + grouping.codes)
    seen = np.arange(len(combination)) if weights is None else np.flatnonzero(weights[0])
    rows = seen[np.unique(combination[seen], return_index=True)[1]]
    typical = np.hstack(blueprint.matrices.random).mean(axis=0)
    has_slopes = not all(grouping.is_intercept for grouping in blueprint.groupings)
    parts = []
    for tile in pieces(len(batch), TILE_CELLS // (len(combination) * len(typical))):
        effects = ConditionalEffects(batch.take(tile), parameters[tile])
        positions = effects.positions([grouping.codes[rows] for grouping in blueprint.groupings])
        means, covariances = effects.mean[:, positions], effects.covariance(positions)
        if has_slopes:
            parts.append(_merged(_with_centred_slopes(blueprint, means, typical), covariances, typical))
        else:
            parts.append(_shifts(means @ typical, covariances @ typical @ typical, blueprint))
    population = Population(*map(np.concatenate, zip(*parts, strict=True)))
    is_used = np.any(population.shares != 0, axis=0)
    return Population(*(part[:, is_used] for part in population))


def _shifts(mean: Floats, variance: Floats, blueprint: Blueprint) -> Population:
    """One shift that gives the same mean, or else shares of a fixed grid, by cubic interpolation."""
    count, spacing = len(mean), LOG_SPACING if blueprint.distribution.link.name == "log" else SPACING
    if is_exponential(blueprint):
        shares, shifts = (
            np.ones((count, 1)),
            np.log(np.exp(mean + 0.5 * variance).mean(axis=1, keepdims=True)),
        )
    else:
        (x, omega), half = normal_rule(NODES), int(FARTHEST / spacing) + 3
        points = mean[..., None] + np.sqrt(np.maximum(variance, 0))[..., None] * x
        below, f = np.divmod(np.nan_to_num(points).clip(-FARTHEST, FARTHEST) / spacing, 1)
        places = below.astype(np.intp) + half + 2 * half * np.arange(count)[:, None, None]
        totals = np.zeros(count * 2 * half)
        for node in range(-1, 3):
            lagrange = np.prod(
                [(f - other) / (node - other) for other in range(-1, 3) if other != node], axis=0
            )
            totals += np.bincount((places + node).ravel(), (lagrange * omega).ravel(), len(totals))
        shares = totals.reshape(count, -1) / mean.shape[1]
        shifts = np.broadcast_to(spacing * np.arange(-half, half), shares.shape)
    return Population(shares, shifts[..., None], np.zeros((*shares.shape, 0, 0)))


def _with_centred_slopes(blueprint: Blueprint, means: Floats, typical: Floats) -> Floats:
    """A model that lacks a fixed slope says that the groups' slopes average zero. The level stays."""
    columns = np.hstack(blueprint.matrices.random)
    is_constant = np.ptp(columns, axis=0) < 1e-9 * blueprint.mean.unit
    if not is_constant.any():
        return means
    drift = means.mean(axis=1, keepdims=True) * ~is_constant
    intercept = np.argmax(is_constant)
    drift[..., intercept] = -(drift @ typical) / typical[intercept]
    return np.asarray(means - drift)


def _merged(means: Floats, covariances: Floats, typical: Floats) -> Population:
    """Groups of a like level become one normal component with their mean and covariance."""
    count, groups = means.shape[:2]
    order = np.arange(count)[:, None], np.argsort(means @ typical, axis=1)
    means, squares = means[order], (covariances + means[..., None] * means[..., None, :])[order]
    starts = np.unique(np.arange(MOST_COMPONENTS) * groups // MOST_COMPONENTS)
    sizes = np.diff(starts, append=groups)
    centres = np.add.reduceat(means, starts, axis=1) / sizes[:, None]
    squares = np.add.reduceat(squares, starts, axis=1) / sizes[:, None, None]
    return Population(
        np.tile(sizes / groups, (count, 1)), centres, squares - centres[..., None] * centres[..., None, :]
    )
