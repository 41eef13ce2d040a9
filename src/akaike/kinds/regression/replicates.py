"""Refits to simulated and reweighted data, exactly or by a quadratic approximation."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.replicates import Replicates, Sample, Shortcut, as_copies
from akaike.design.subsets import Subsets
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import multiplied
from akaike.kinds.regression.fitting.cost import NANOSECOND, fit_seconds
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.linear.subsets import parameter_counts, subset_logliks
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.troubles import alias_floor
from akaike.parallel import pieces
from akaike.solvers.linalg import masked, pseudo_inverse

FEW_GROUPS = 20  # the approximation is at its worst with fewer


def refit(
    blueprint: Blueprint,
    included: Bools,
    replicate: Ints,
    replicates: Replicates,
    guides: Fits,
    chunk_size: int,
    keeps_information: bool = False,
) -> Fits:
    blueprint, sample = _laid_over(blueprint, replicates)
    parts = []
    for chunk in pieces(len(included), chunk_size):
        fits = fit_batch(batch_of(blueprint, included[chunk], sample, replicate[chunk]), guides.take(chunk))
        parts.append(fits if keeps_information else fits.without_information())
    return join_shards(parts)


def shortcut(blueprint: Blueprint, subsets: Subsets, whole: FittedModel, chunk_size: int) -> Shortcut | None:
    # Wald's statistic collapses under separation, and means nothing for a penalised term.
    is_quadratic = whole.included.all() and not whole.fit.has(Trouble.SEPARATED | Trouble.ALIASED)[0]
    if blueprint.terms != blueprint.mean.terms:  # the doubling runs over the mean's columns alone
        return None
    if not blueprint.is_least_squares and (blueprint.mean.splines or not is_quadratic):
        return None

    def logliks(replicates: Replicates) -> tuple[Floats, Ints]:
        if blueprint.is_least_squares:
            loglik, trouble, lost = subset_logliks(subsets, blueprint, replicates.sample)
            loglik[trouble != 0] = -np.inf
        else:
            count, origin = len(replicates.sample), replicates.origin
            guide = whole.fit if origin is None else replace(whole.fit, parameters=origin)
            included, guides = (
                whole.included.repeat(count, axis=0),
                guide.take(np.zeros(count, dtype=np.intp)),
            )
            fits = refit(blueprint, included, np.arange(count), replicates, guides, chunk_size, True)
            loglik, lost = quadratic_logliks(blueprint, subsets, fits, replicates)
        k = parameter_counts(subsets, blueprint)[:, None]
        return loglik, k - lost if lost.any() else k

    seconds = doubling_seconds(subsets, blueprint) + fit_seconds(blueprint, 1)
    has_few_groups = any(grouping.count < FEW_GROUPS for grouping in blueprint.groupings)
    return Shortcut(logliks, seconds, blueprint.is_least_squares, has_few_groups)


def _laid_over(blueprint: Blueprint, replicates: Replicates) -> tuple[Blueprint, Sample]:
    """Each copy of a unit gets rows of its own, so that it can have random effects of its own."""
    weights = replicates.sample.weights
    if replicates.units is None or weights is None or not blueprint.groupings:
        return blueprint, replicates.sample
    rows, copies, sample = as_copies(replicates.sample.y, weights)
    return blueprint.with_copies(rows, replicates.units, copies), sample


def quadratic_logliks(
    blueprint: Blueprint, subsets: Subsets, fits: Fits, replicates: Replicates
) -> tuple[Floats, Ints]:
    """Each subset's loss, from the curvature at the global model's fit to each replicate."""
    mean, rest = blueprint.slices.mean, slice(blueprint.slices.mean.stop, None)
    information = masked(np.nan_to_num(fits.information), fits.parameters != 0)
    shared = information[:, mean, rest]
    profile = information[:, mean, mean] - shared @ pseudo_inverse(information[:, rest, rest]) @ shared.mT
    coefficients = fits.parameters[:, mean]
    profile *= (coefficients != 0)[:, None]  # an aliased column has none
    bordered = np.concatenate(
        [np.broadcast_to(np.eye(mean.stop), profile.shape), coefficients[:, :, None]], axis=2
    )
    floor = alias_floor(blueprint.mean) / blueprint.mean.unit**2
    doubling = Doubling(subsets, blueprint.mean, bordered.mT @ profile @ bordered, floor)
    wald, aliased = doubling.residual_sums()
    wald, sizes = np.maximum(wald, 0, out=wald), multiplied(blueprint, replicates.sample).sizes
    # A dispersion takes up what a dropped term explained, as in least squares.
    if blueprint.family.shapes:
        wald = sizes * np.log1p(wald / sizes)
    wald[:, ~fits.is_sound] = np.inf
    wald *= -0.5
    return wald, aliased


def doubling_seconds(subsets: Subsets, blueprint: Blueprint) -> float:
    """Each subset costs the square of the columns that are still to come when it is born."""
    widths = blueprint.mean.widths[subsets.kept :]
    to_come = 1 + np.cumsum(widths[::-1])[::-1]
    return NANOSECOND * (5 * len(subsets) + float(np.dot(subsets.births, (widths + 1) * to_come**2)))
