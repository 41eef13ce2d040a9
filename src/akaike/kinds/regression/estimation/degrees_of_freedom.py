"""Degrees of freedom that respect the grouping and unequal variances.

Each rule gives df, and the number of units that maximum likelihood divided by where it should have divided by
those df. Intervals undo that by a factor √(units / df), while the standard errors that are reported stay R's.
"""

from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Estimates
from akaike.design.by_group import is_between
from akaike.design.groupings import Grouping, is_nested
from akaike.formula.structure import Term
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.parallel import pieces
from akaike.solvers.linalg import CrossProducts, masked, pseudo_inverse

STEP = 1e-3
TILE_CELLS = 1 << 18

_between_columns: WeakKeyDictionary[Blueprint, list[Bools]] = WeakKeyDictionary()


def between_within(blueprint: Blueprint, estimates: Estimates, columns: Bools) -> tuple[Floats, Floats]:
    """For each model, the df and the units behind a quantity that depends on these columns."""
    rows = len(blueprint.matrices)
    df, units = estimates.residual_df.copy(), np.full(len(estimates), float(rows))
    if not blueprint.groupings:
        return df, units
    if blueprint not in _between_columns:
        _between_columns[blueprint] = [
            is_between(blueprint.matrices.mean, g.codes) for g in blueprint.groupings
        ]
    between = _between_columns[blueprint]
    active = estimates.active[:, blueprint.slices.mean] & ~blueprint.mean.is_penalised
    for grouping, own in zip(blueprint.groupings, between, strict=True):
        count, counted = grouping.count, own
        for outer, theirs in zip(blueprint.groupings, between, strict=True):
            if outer.count < grouping.count and is_nested(grouping.codes, outer.codes):
                count, counted = min(count, grouping.count - outer.count), counted & ~theirs
        group_df = np.maximum(count - (active & counted).sum(axis=1), 1)
        applies = (active & columns & (own | _has_random_slope(blueprint, grouping))).any(axis=1)
        tighter = applies & (group_df < df)
        df[tighter], units[tighter] = group_df[tighter], count
    return df, units


def satterthwaite(blueprint: Blueprint, estimates: Estimates, contrasts: Floats) -> tuple[Floats, Floats]:
    """The df and the units of contrasts in the mean's coefficients, as models by contrasts.

    The variance v = c'(X'WX)⁻¹c moves with the dispersion's coefficients δ. With g = d log v / dδ, the units
    are 2 / g'cov(δ)g. Fitting the mean biases δ by cov(δ) Σ h (d log w / dδ) / 2, for leverages h, and so
    v by the factor df / units. With h taken as -log(1 - h), separate groups get Welch's df. Random
    effects add a variance that δ does not move, and g shrinks to match.
    """
    assert blueprint.dispersion is not None
    rows, place, mean = blueprint.matrices, blueprint.dispersion.place, blueprint.slices.mean
    batch, products = batch_of(blueprint, estimates.included), CrossProducts(rows.mean)
    eta, auxiliary = (
        blueprint.eta(estimates.parameters, rows),
        blueprint.auxiliary(estimates.parameters, rows),
    )
    last = len(blueprint.family.shapes) - 1
    moved = [predictor + STEP * (j == last) for j, predictor in enumerate(auxiliary)]
    weights, shifted = (batch.expected_information(eta, own) for own in (auxiliary, moved))
    rates, columns = np.nan_to_num(np.log(shifted / weights)) / STEP, rows.parts[DISPERSION].columns
    free = estimates.active[:, mean] & ~blueprint.mean.is_penalised
    inverse = pseudo_inverse(masked(products.gram(weights), free)) * free[:, None]
    leverage = np.clip(weights * products.quadratic(inverse), 0, 0.99)
    solved = contrasts @ inverse
    gradient = -np.stack(
        [np.vecdot(solved @ products.gram(weights * rates * z), solved) for z in columns.T], axis=2
    )
    variance = np.vecdot(solved, contrasts)
    if blueprint.groupings:
        variance = np.fmax(variance, np.vecdot(contrasts @ estimates.covariance[:, mean, mean], contrasts))
    gradient /= np.maximum(variance, 1e-300)[..., None]
    spread = gradient @ estimates.covariance[:, place, place]
    units = 2 / np.maximum(np.vecdot(spread, gradient), 2e-9)
    log_bias = 0.5 * np.vecdot(spread, ((np.log1p(-leverage) * rates) @ columns)[:, None])
    return np.maximum(units * np.exp(-np.maximum(log_bias, 0)), 1), np.maximum(units, 1)


def of_mean(blueprint: Blueprint, estimates: Estimates, columns: Bools) -> tuple[float, float]:
    """The df and units of an F test of one model's columns."""
    contrasts = blueprint.mean.transform[columns & ~blueprint.mean.is_penalised]
    (df,), (units,) = replication(blueprint, estimates, columns, contrasts)
    return _joint(df, units) if len(df) > 1 else (float(df[0]), float(units[0]))


def _joint(df: Floats, units: Floats) -> tuple[float, float]:
    """One F test for several coefficients that each have their own.

    In a test of q coefficients the likelihood ratio has a mean near q units / (df + q / 2 - 1). The joint
    test takes the least df, and the units that make its mean the sum of theirs.
    """
    least = float(df.min())
    return least, float(np.mean(units / (df - 0.5))) * (least + len(df) / 2 - 1)


def of_dispersion(
    blueprint: Blueprint, estimates: Estimates, leverage: Floats, terms: Collection[Term]
) -> tuple[float, float]:
    """The df and units of an F test of one model's dispersion terms, in place of Bartlett's correction.

    The rows count as their shares in those coefficients.
    """
    predictor = blueprint.dispersion
    assert predictor is not None
    design, active = predictor.design, estimates.active[0, predictor.place]
    tested = np.isin(design.term_of, [t for t, term in enumerate(predictor.terms) if term in terms])
    shares = np.square(design.transform[np.ix_(tested, active)] @ np.linalg.pinv(design.matrix[:, active]))
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    units, kept = 1 / np.maximum(np.square(shares).sum(axis=1), 1e-300), shares @ (1 - leverage)
    return _joint(np.maximum(units * kept, 1), units)


def replication(
    blueprint: Blueprint, estimates: Estimates, columns: Bools, contrasts: Floats | None = None
) -> tuple[Floats, Floats]:
    """The tighter of the two rules, as models by contrasts, or without those for the worst column."""
    df, units = (part[:, None] for part in between_within(blueprint, estimates, columns))
    unequal = np.flatnonzero(estimates.active[:, blueprint.slices.dispersion].any(axis=1))
    own = blueprint.mean.transform[columns & ~blueprint.mean.is_penalised] if contrasts is None else contrasts
    if not unequal.size or not own.shape[-2]:
        return df, units
    df, units = (part.repeat(own.shape[-2], axis=1) for part in (df, units))
    for models in (unequal[tile] for tile in pieces(len(unequal), TILE_CELLS // len(blueprint.matrices))):
        found = satterthwaite(blueprint, estimates.take(models), own if own.ndim == 2 else own[models])
        is_tighter = found[0] < df[models]
        df[models], units[models] = np.where(is_tighter, found, (df[models], units[models]))
    if contrasts is None:
        worst = df.argmin(axis=1, keepdims=True)
        return np.take_along_axis(df, worst, 1), np.take_along_axis(units, worst, 1)
    return df, units


def interval_rule(
    blueprint: Blueprint, estimates: Estimates, names: Collection[str] | None, contrasts: Floats | None = None
) -> tuple[Floats, Floats]:
    """The df of t and a factor for the standard error, of what moves with these columns of the table."""
    if not blueprint.groupings and not blueprint.dispersion:
        df = np.where(estimates.uses_t, estimates.residual_df, np.inf)[:, None]
        return df, np.ones_like(df)
    columns = np.ones(len(blueprint.mean), bool) if names is None else blueprint.mean.columns_using(names)
    df, units = replication(blueprint, estimates, columns, contrasts)
    if blueprint.groupings:
        return df, np.sqrt(np.maximum(units / df, 1))
    is_unequal = estimates.active[:, blueprint.slices.dispersion].any(axis=1, keepdims=True)
    # These standard errors already divide by the residual df.
    undone = (
        len(blueprint.matrices) / estimates.residual_df[:, None]
        if blueprint.is_glm and blueprint.family.is_scaled
        else 1
    )
    widening = np.where(is_unequal, np.sqrt(np.maximum(units / df / undone, 1)), 1)
    return np.where(is_unequal | estimates.uses_t, df, np.inf), widening


def _has_random_slope(blueprint: Blueprint, grouping: Grouping) -> Bools:
    slopes = {name for design in grouping.designs for term in design.terms for name in term.columns}
    return blueprint.mean.columns_using(slopes)
