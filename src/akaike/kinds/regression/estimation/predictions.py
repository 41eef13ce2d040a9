"""Predictions with their variance, and their means over the fitted rows, from the linear predictors."""

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.estimates import Estimates, is_loose
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Targets, on_link_scale
from akaike.families.links import LINKS
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.covariance import models_of
from akaike.kinds.regression.estimation.degrees_of_freedom import interval_rule
from akaike.kinds.regression.estimation.in_groups import in_groups
from akaike.kinds.regression.estimation.means import Models, is_plain, means_of, other_parameters
from akaike.kinds.regression.predictors import MEAN, ModelMatrices
from akaike.parallel import pieces
from akaike.solvers.linalg import CrossProducts

TILE_CELLS = 1 << 15
TILE_ROWS = 1024
BOUNDLESS = 10  # a standard error on the link scale


def at_rows(blueprint: Blueprint, estimates: Estimates, rows: ModelMatrices, is_conditional: bool) -> Targets:
    link = blueprint.distribution.link
    mean_part, other_part = blueprint.slices.mean, other_parameters(blueprint)
    centre, mean, slope, others = means_of(blueprint, models_of(estimates), rows, is_conditional)
    link_variance = np.maximum(
        CrossProducts(rows.mean).quadratic(estimates.covariance[:, mean_part, mean_part]), 0
    )
    variance = link_variance * slope * slope
    if others is not None:
        shared = 2 * slope[:, :, None] * (rows.mean @ estimates.covariance[:, mean_part, other_part])
        variance += np.vecdot(shared + others @ estimates.covariance[:, other_part, other_part], others)
        variance = np.maximum(variance, 0)
        centre, link_variance = on_link_scale(link, mean, variance)
    df, widening = interval_rule(blueprint, estimates, None, rows.mean)
    se = np.sqrt(link_variance) * widening
    is_runaway, is_aliased = (
        is_loose(p, rows.mean, mean_part) for p in (estimates.runaway, estimates.aliased)
    )
    if blueprint.zero:  # on the brink of a step in the zero part, the mean could be anything
        is_runaway = is_runaway | (se > BOUNDLESS * blueprint.mean.unit)
    return Targets(mean, variance, link, centre, se, df, is_runaway, is_aliased)


def within_groups(blueprint: Blueprint, estimates: Estimates, rows: ModelMatrices) -> Targets:
    link, (mean, variance) = blueprint.distribution.link, in_groups(blueprint, estimates, rows)
    centre, link_variance = on_link_scale(link, mean, variance)
    troubles = (is_loose(p, rows.mean, blueprint.slices.mean) for p in (estimates.runaway, estimates.aliased))
    return Targets(
        mean, variance, link, centre, np.sqrt(link_variance), estimates.residual_df[:, None], *troubles
    )


def zero_chances(blueprint: Blueprint, estimates: Estimates, rows: ModelMatrices) -> Targets:
    """The zero part alone."""
    assert blueprint.zero is not None
    link, place, columns = LINKS["logit"], blueprint.zero.place, rows.parts[blueprint.zero.part].columns
    log_odds = np.broadcast_to(blueprint.zero.values(estimates.parameters, rows), (len(estimates), len(rows)))
    chance = link.inverse(log_odds)
    se = np.sqrt(np.maximum(CrossProducts(columns).quadratic(estimates.covariance[:, place, place]), 0))
    troubles = (is_loose(p, columns, place) for p in (estimates.runaway, estimates.aliased))
    df = np.full((len(estimates), 1), np.inf)
    return Targets(chance, (se * link.slope(log_odds, chance)) ** 2, link, log_odds, se, df, *troubles)


def over_grid(blueprint: Blueprint, models: Models, grid: Grid) -> Means:
    names = {predictor.name for predictor in grid.predictors}
    is_alone = all(names >= set(term.columns) for term in blueprint.mean.terms if names & set(term.columns))
    is_shift = is_alone and blueprint.mean.intercept and names.isdisjoint(blueprint.columns_beside_terms)
    means, gradients, centres = (_by_shifting if is_shift else _by_rebuilding)(blueprint, models, grid)
    # Under separation the gradient vanishes, so it is the columns that show what a mean depends on.
    return Means(means, gradients, np.pad(centres, [(0, 0), (0, blueprint.slices.size - centres.shape[1])]))


def _by_rebuilding(blueprint: Blueprint, models: Models, grid: Grid) -> tuple[Floats, Floats, Floats]:
    """The mean predictions and their gradients, as models by settings, and each setting's mean row."""
    tables = map(blueprint.matrices_for, grid.tables(blueprint.table))
    parts = [(*_mean_over_rows(blueprint, models, rows), rows.mean.mean(axis=0)) for rows in tables]
    means, gradients, centres = zip(*parts, strict=True)
    return np.stack(means, axis=1), np.stack(gradients, axis=1), np.stack(centres)


def _by_shifting(blueprint: Blueprint, models: Models, grid: Grid) -> tuple[Floats, Floats, Floats]:
    """The same for predictors that interact with no others, whose settings only shift the intercept."""
    count, table = len(grid.settings), blueprint.table.take(np.zeros(len(grid.settings), dtype=np.intp))
    for predictor, settings in zip(grid.predictors, grid.settings.T, strict=True):
        table = predictor.set_in(table, settings)
    centres, shifts = blueprint.mean.rows(table), np.zeros((count, blueprint.slices.size))
    shifts[:, blueprint.slices.mean] = (centres - centres[0]) / centres[0, 0]
    shifted = models.take(np.arange(len(models.parameters)).repeat(count))
    shifted.parameters[:, 0] += (models.parameters @ shifts.T).ravel()
    rows = blueprint.matrices_for(next(grid.tables(blueprint.table)))
    means, gradients = _mean_over_rows(blueprint, shifted, rows)
    gradients, mean_rows = gradients.reshape(-1, *shifts.shape), centres - centres[0] + rows.mean.mean(axis=0)
    return means.reshape(-1, count), gradients + gradients[:, :, :1] * shifts, mean_rows


def _mean_over_rows(blueprint: Blueprint, models: Models, rows: ModelMatrices) -> tuple[Floats, Floats]:
    """Each model's mean prediction, and its gradient in the parameters."""
    if is_plain(blueprint) and blueprint.distribution.link.name == "identity":
        offset = None if rows.offset is None else rows.offset.mean(keepdims=True)
        rows = rows.take(slice(1)).with_part(MEAN, rows.mean.mean(axis=0, keepdims=True), offset)
    count = len(models.parameters)
    mean, gradient = np.zeros(count), np.zeros(models.parameters.shape)
    for span in pieces(len(rows), max(TILE_ROWS, TILE_CELLS // max(count, 1))):
        part = rows.take(span)
        for tile in pieces(count, TILE_CELLS // len(part)):
            means = means_of(blueprint, models.take(tile), part)
            mean[tile] += means.mean.sum(axis=1)
            gradient[tile, blueprint.slices.mean] += means.slope @ part.mean
            if means.others is not None:
                gradient[tile, other_parameters(blueprint)] += means.others.sum(axis=1)
    return mean / len(rows), gradient / len(rows)
