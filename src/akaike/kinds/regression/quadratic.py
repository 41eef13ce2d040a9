"""Every subset's likelihood on a replicate, from the curvature at the global model's fit to it.

With smooths the curvature includes their penalties, so each keeps the smoothness, and with it the df, that
it has in the global model. The baseline's exact refits make up for that where it matters.
"""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.fits import Fits
from akaike.design.subsets import Subsets
from akaike.formula.hierarchy import straightened
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.cost import NANOSECOND
from akaike.kinds.regression.fitting.laplace.penalised import floored
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.linear.subsets import parameter_counts
from akaike.kinds.regression.fitting.troubles import alias_floor
from akaike.solvers.linalg import masked, pseudo_inverse

NEGLIGIBLE_BEND = 0.01  # in effective df
SPANNED = 1e-5  # of a column's size


def in_terms_of(blueprint: Blueprint, held: Bools) -> Floats | None:
    """Each column of the mean as a sum of the held ones: a line is part of its smooth. None if one is not."""
    design, basis = blueprint.mean, np.diag(held).astype(float)
    needed = design.columns_of(np.ones((1, len(design.terms)), dtype=bool))[0] & ~held
    if not needed.any():
        return basis
    lines = held & ~design.is_penalised
    sums = np.linalg.lstsq(design.matrix[:, lines], design.matrix[:, needed])[0]
    basis[np.ix_(lines, needed)] = sums
    left = design.matrix[:, needed] - design.matrix[:, lines] @ sums
    return basis if np.abs(left).max() < SPANNED * design.unit else None


def quadratic_logliks(
    blueprint: Blueprint, subsets: Subsets, basis: Floats, fits: Fits, sizes: Floats
) -> tuple[Floats, Floats]:
    """Each subset's loss and its k, by replicates. `fits` are the global model's, and `sizes` their `n`."""
    mean, rest = blueprint.slices.mean, slice(blueprint.slices.mean.stop, None)
    information, coefficients = np.nan_to_num(fits.information), fits.parameters[:, mean]
    profile = information[:, mean, mean]
    if (shared := information[:, mean, rest]).any():
        others = masked(information[:, rest, rest], fits.parameters[:, rest] != 0)
        shared = shared * (fits.parameters[:, None, rest] != 0)
        profile = profile - shared @ pseudo_inverse(others) @ shared.mT
    bordered = np.concatenate([np.broadcast_to(basis, profile.shape), coefficients[:, :, None]], axis=2)
    bordered *= (coefficients != 0)[:, :, None]  # an aliased column has no information
    floor = alias_floor(blueprint.mean) / blueprint.mean.unit**2
    loss, aliased = Doubling(subsets, blueprint.mean, bordered.mT @ profile @ bordered, floor).residual_sums()
    k = parameter_counts(subsets, blueprint)[:, None].astype(float)
    k = k - aliased if aliased.any() else k
    np.maximum(loss, 0, out=loss)
    if blueprint.mean.splines:
        k = _allow_for_smooths(blueprint, subsets, fits, loss, k)
    # A dispersion takes up what a dropped term explained, as in least squares.
    if blueprint.family.shapes:
        loss = sizes * np.log1p(loss / sizes)
    loss[:, ~fits.is_sound] = np.inf
    loss *= -0.5
    return loss, k


def _allow_for_smooths(blueprint: Blueprint, subsets: Subsets, fits: Fits, loss: Floats, k: Floats) -> Floats:
    """A smooth that goes takes its penalty with it, and one that stays counts its effective df."""
    design, slices = blueprint.mean, blueprint.slices
    deviations = floored(fits.parameters[:, slices.smooth])
    penalties = (deviations**-2 @ design.penalties) * fits.parameters[:, slices.mean] ** 2
    edf = fits.edf[:, : len(design)] * design.is_penalised
    # The df for uncertain smoothness go to the columns that are neither free nor shrunk away.
    unsettled = np.maximum(edf * (1 - edf), 1e-12)
    counted = fits.edf[:, : len(design)].sum(axis=1) + (slices.smooth.start - slices.mean.stop)
    df = edf + unsettled * ((fits.k - counted) / unsettled.sum(axis=1))[:, None]
    k = k - len(design.penalties)
    for t in design.splines:
        holds, own = subsets.holding(t), (design.term_of == t) & design.is_penalised
        loss[~holds] += penalties[:, own].sum(axis=1)
        k = k + np.outer(holds, df[:, own].sum(axis=1) - own.sum())
        if not holds.all() and straightened(design.terms[t], design.terms) is not None:
            loss[np.ix_(holds, edf[:, own].sum(axis=1) < NEGLIGIBLE_BEND)] = np.inf  # it repeats its line
    return k


def doubling_seconds(subsets: Subsets, blueprint: Blueprint) -> float:
    """Each subset costs the square of the columns that are still to come when it is born."""
    widths = blueprint.mean.widths[subsets.kept :]
    to_come = 1 + np.cumsum(widths[::-1])[::-1]
    return NANOSECOND * (5 * len(subsets) + float(np.dot(subsets.births, (widths + 1) * to_come**2)))
