"""Refits to simulated and reweighted data, exactly or by a quadratic approximation."""

from dataclasses import replace
from functools import partial

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.replicates import Replicates, Sample, Shortcut, as_copies
from akaike.design.subsets import Subsets
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Aim, multiplied
from akaike.kinds.regression.fitting.cost import fit_seconds
from akaike.kinds.regression.fitting.linear.subsets import parameter_counts, subset_logliks
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.quadratic import doubling_seconds, in_terms_of, quadratic_logliks
from akaike.parallel import pieces

FEW_GROUPS = 20  # the approximation is at its worst with fewer


def refit(
    blueprint: Blueprint,
    included: Bools,
    replicate: Ints,
    replicates: Replicates,
    guides: Fits,
    chunk_size: int,
    aim: Aim = Aim.LIKELIHOOD,
) -> Fits:
    blueprint, sample = _laid_over(blueprint, replicates)
    parts = []
    for chunk in pieces(len(included), chunk_size):
        batch = replace(batch_of(blueprint, included[chunk], sample, replicate[chunk]), aim=aim)
        fits = fit_batch(batch, guides.take(chunk))
        parts.append(fits if aim is Aim.CURVATURE else fits.without_information())
    return join_shards(parts)


def shortcut(blueprint: Blueprint, subsets: Subsets, whole: FittedModel, chunk_size: int) -> Shortcut | None:
    if blueprint.terms != blueprint.mean.terms:  # the doubling runs over the mean's columns alone
        return None
    seconds = doubling_seconds(subsets, blueprint) + fit_seconds(blueprint, 1, is_rough=True)
    if blueprint.is_least_squares:
        return Shortcut(partial(_least_squares_logliks, blueprint, subsets), seconds, is_exact=True)
    basis = in_terms_of(blueprint, blueprint.active(whole.included)[0, blueprint.slices.mean])
    # Wald's statistic collapses under separation.
    if basis is None or whole.fit.has(Trouble.SEPARATED | Trouble.ALIASED)[0]:
        return None

    def logliks(replicates: Replicates) -> tuple[Floats, Floats]:
        everyone, origin = np.arange(len(replicates.sample)), replicates.origin
        guide = whole.fit if origin is None else replace(whole.fit, parameters=origin)
        included, guides = whole.included[everyone * 0], guide.take(everyone * 0)
        fits = refit(blueprint, included, everyone, replicates, guides, chunk_size, Aim.CURVATURE)
        return quadratic_logliks(
            blueprint, subsets, basis, fits, multiplied(blueprint, replicates.sample).sizes
        )

    has_few_groups = any(grouping.count < FEW_GROUPS for grouping in blueprint.groupings)
    return Shortcut(
        logliks, seconds, is_exact=False, is_doubtful=has_few_groups or bool(blueprint.mean.splines)
    )


def _least_squares_logliks(
    blueprint: Blueprint, subsets: Subsets, replicates: Replicates
) -> tuple[Floats, Ints]:
    loglik, trouble, lost = subset_logliks(subsets, blueprint, replicates.sample)
    loglik[trouble != 0] = -np.inf
    k = parameter_counts(subsets, blueprint)[:, None]
    return loglik, k - lost if lost.any() else k


def _laid_over(blueprint: Blueprint, replicates: Replicates) -> tuple[Blueprint, Sample]:
    """Each copy of a unit gets rows of its own, so that it can have random effects of its own."""
    weights = replicates.sample.weights
    if replicates.units is None or weights is None or not blueprint.groupings:
        return blueprint, replicates.sample
    rows, copies, sample = as_copies(replicates.sample.y, weights)
    return blueprint.with_copies(rows, replicates.units, copies), sample
