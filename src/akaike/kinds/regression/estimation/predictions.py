"""Predictions with their variance, and their means over the fitted rows, from the linear predictors."""

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.estimates import Estimates, is_loose
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Targets, on_link_scale
from akaike.kinds.regression.blueprint import Blueprint, ModelMatrices
from akaike.kinds.regression.estimation.means import is_plain, means_of, other_parameters
from akaike.parallel import pieces
from akaike.solvers.linalg import CrossProducts

TILE_CELLS = 1 << 15
TILE_ROWS = 1024
BOUNDLESS = 10  # a standard error on the link scale


def at_rows(
    blueprint: Blueprint, estimates: Estimates, rows: ModelMatrices, df: Floats, widening: Floats
) -> Targets:
    link = blueprint.distribution.link
    mean_part, other_part = blueprint.slices.mean, other_parameters(blueprint)
    centre, mean, slope, others = means_of(blueprint, estimates.parameters, rows)
    link_variance = np.maximum(
        CrossProducts(rows.mean).quadratic(estimates.covariance[:, mean_part, mean_part]), 0
    )
    variance = link_variance * slope * slope
    if others is not None:
        shared = 2 * slope[:, :, None] * (rows.mean @ estimates.covariance[:, mean_part, other_part])
        variance += np.vecdot(shared + others @ estimates.covariance[:, other_part, other_part], others)
        variance = np.maximum(variance, 0)
        centre, link_variance = on_link_scale(link, mean, variance)
    se = np.sqrt(link_variance) * widening[:, None]
    is_runaway, is_aliased = (
        is_loose(p, rows.mean, mean_part) for p in (estimates.runaway, estimates.aliased)
    )
    if (
        blueprint.distribution.zero_part
    ):  # on the brink of a step in the zero part, the mean could be anything
        is_runaway = is_runaway | (se > BOUNDLESS * blueprint.mean.unit)
    return Targets(mean, variance, link, centre, se, df[:, None], is_runaway, is_aliased)


def over_grid(blueprint: Blueprint, parameters: Floats, grid: Grid) -> Means:
    name = grid.predictors[0].name
    is_alone = all(term.columns == (name,) for term in blueprint.mean.terms if name in term.columns)
    is_shift = is_alone and blueprint.mean.intercept and name not in blueprint.columns_beside_terms
    at_settings = _by_shifting if is_shift and len(grid.predictors) == 1 else _by_rebuilding
    means, gradients, centres = at_settings(blueprint, parameters, grid)
    # Under separation the gradient vanishes, so it is the columns that show what a mean depends on.
    return Means(means, gradients, np.pad(centres, [(0, 0), (0, blueprint.slices.size - centres.shape[1])]))


def _by_rebuilding(blueprint: Blueprint, parameters: Floats, grid: Grid) -> tuple[Floats, Floats, Floats]:
    """The mean predictions and their gradients, as models by settings, and each setting's mean row."""
    tables = map(blueprint.matrices_for, grid.tables(blueprint.table))
    parts = [(*_mean_over_rows(blueprint, parameters, rows), rows.mean.mean(axis=0)) for rows in tables]
    means, gradients, centres = zip(*parts, strict=True)
    return np.stack(means, axis=1), np.stack(gradients, axis=1), np.stack(centres)


def _by_shifting(blueprint: Blueprint, parameters: Floats, grid: Grid) -> tuple[Floats, Floats, Floats]:
    """The same for a predictor without interactions, whose settings are only shifts of the intercept."""
    settings = grid.settings[:, 0]
    one_row = blueprint.table.take(np.zeros(len(settings), dtype=np.intp))
    centres = blueprint.mean.rows(grid.predictors[0].set_in(one_row, settings))
    shifts = np.zeros((len(settings), blueprint.slices.size))
    shifts[:, blueprint.slices.mean] = (centres - centres[0]) / centres[0, 0]
    shifted = parameters[:, None].repeat(len(settings), axis=1)
    shifted[:, :, 0] += parameters @ shifts.T
    rows = blueprint.matrices_for(next(grid.tables(blueprint.table)))
    means, gradients = _mean_over_rows(blueprint, shifted.reshape(-1, blueprint.slices.size), rows)
    gradients = gradients.reshape(shifted.shape)
    return means.reshape(shifted.shape[:2]), gradients + gradients[:, :, :1] * shifts, centres


def _mean_over_rows(blueprint: Blueprint, parameters: Floats, rows: ModelMatrices) -> tuple[Floats, Floats]:
    """Each model's mean prediction, and its gradient in the parameters."""
    if is_plain(blueprint) and blueprint.distribution.link.name == "identity":
        offset = None if rows.offset is None else rows.offset.mean(keepdims=True)
        rows = ModelMatrices(rows.mean.mean(axis=0, keepdims=True), offset, rows.zero[:1], None, ())
    mean, gradient = np.zeros(len(parameters)), np.zeros(parameters.shape)
    for span in pieces(len(rows), max(TILE_ROWS, TILE_CELLS // max(len(parameters), 1))):
        part = rows.take(span)
        for tile in pieces(len(parameters), TILE_CELLS // len(part)):
            means = means_of(blueprint, parameters[tile], part)
            mean[tile] += means.mean.sum(axis=1)
            gradient[tile, blueprint.slices.mean] += means.slope @ part.mean
            if means.others is not None:
                gradient[tile, other_parameters(blueprint)] += means.others.sum(axis=1)
    return mean / len(rows), gradient / len(rows)
