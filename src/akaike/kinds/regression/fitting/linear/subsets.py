"""Every subset of a least-squares model at once."""

from typing import cast

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.estimates import Estimates
from akaike.boundary.fits import Fits, Trouble, bare_fits, flag
from akaike.boundary.replicates import Sample
from akaike.design.subsets import Subsets
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import observed_sample
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.linear.least_squares import constant, moments, profile_loglik
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.kinds.regression.fitting.troubles import alias_floor


def subset_logliks(subsets: Subsets, blueprint: Blueprint, sample: Sample) -> tuple[Floats, Ints, Ints]:
    """For least squares: the kernel, the trouble and the columns lost, as subsets by replicates."""
    grams = moments(blueprint, sample).grams
    residual, aliased = Doubling(subsets, blueprint.mean, grams, alias_floor(blueprint.mean)).residual_sums()
    return *profile_loglik(residual, grams[:, -1, -1], sample.sizes), aliased


def parameter_counts(subsets: Subsets, blueprint: Blueprint) -> Ints:
    """Each subset's k, before any aliasing."""
    widths = blueprint.mean.widths
    return subsets.totals(widths) + np.int16(blueprint.slices.size - widths.sum())


def fit_all(subsets: Subsets, blueprint: Blueprint) -> Fits:
    loglik, trouble, lost = subset_logliks(subsets, blueprint, observed_sample(blueprint))
    loglik += constant(batch_of(blueprint, blueprint.every_term))
    k = np.asarray(parameter_counts(subsets, blueprint) - lost[:, 0], np.float32)  # exact, in half the memory
    return bare_fits(loglik[:, 0], cast(Floats, k), trouble[:, 0] | flag(lost[:, 0] > 0, Trouble.ALIASED))


def pooled(subsets: Subsets, blueprint: Blueprint, fits: Fits, weights: Floats) -> Estimates:
    grams, centre = moments(blueprint, observed_sample(blueprint))
    residual_df = len(blueprint.matrices) + 1 - fits.k
    doubling = Doubling(subsets, blueprint.mean, grams, alias_floor(blueprint.mean))
    covariance = doubling.pooled_products(weights, residual_df)
    parameters = -covariance[-1]
    covariance -= np.outer(parameters, parameters)
    parameters[0] += centre[0]
    active = blueprint.active(blueprint.every_term)
    return Estimates(
        blueprint.every_term, active, parameters[None], covariance[None], residual_df[-1:].astype(float), True
    )
