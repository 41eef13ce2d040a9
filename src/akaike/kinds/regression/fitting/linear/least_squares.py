"""Least squares from cross products."""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.fits import Fits, Trouble, bare_fits
from akaike.boundary.replicates import Sample
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.solvers.linalg import invert

EXACT_FIT = 1e-12  # of the total sum of squares


class Moments(NamedTuple):
    grams: Floats  # for each replicate, the cross products of the columns with the response appended
    centre: Floats  # what was taken off the intercept's coefficient, to keep the sums small


def moments(blueprint: Blueprint, sample: Sample) -> Moments:
    columns, offset = blueprint.matrices.mean, blueprint.matrices.offset
    y = blueprint.family.working(sample.y) - (0 if offset is None else offset)
    centre = y.mean(axis=1) * blueprint.mean.intercept
    y = y - centre[:, None]
    if (log_sigmas := _log_sigmas(blueprint)) is not None:
        y, columns = y * np.exp(-log_sigmas), columns * np.exp(-log_sigmas)[:, None]
    weighted = y if sample.weights is None else y * sample.weights
    grams = np.empty((len(sample), columns.shape[1] + 1, columns.shape[1] + 1))
    grams[:, :-1, :-1] = sample.grams(columns)
    grams[:, -1, :-1] = grams[:, :-1, -1] = weighted @ columns
    grams[:, -1, -1] = np.vecdot(weighted, y)
    return Moments(grams, centre / blueprint.mean.unit)


def _log_sigmas(blueprint: Blueprint) -> Floats | None:
    """What weights add to each row's log sigma."""
    return blueprint.matrices.parts[DISPERSION].offset if blueprint.dispersion else None


def constant(batch: Batch) -> Floats:
    """What the log-likelihood has beyond `profile_loglik`."""
    log_sigmas = _log_sigmas(batch.blueprint)
    return batch.constant() - (0 if log_sigmas is None else batch.each(batch.sample.total(log_sigmas[None])))


def profile_loglik(residual: Floats, total: Floats, rows: Floats) -> tuple[Floats, Ints]:
    """The kernel at the best sigma, from the sums of squares. Overwrites `residual`, which may be huge."""
    is_exact = ~(residual > EXACT_FIT * total)
    np.log(np.maximum(residual, EXACT_FIT * total, out=residual), out=residual)
    residual += 1 - np.log(rows)
    residual *= -0.5 * rows
    return residual, is_exact.view(np.uint8) * np.uint8(Trouble.EXACT)


def fit_least_squares(batch: Batch) -> Fits:
    return solve_least_squares(batch)[0]


def solve_least_squares(batch: Batch) -> tuple[Fits, Floats]:
    """The fits, and each one's inverse of X'X."""
    slices = batch.blueprint.slices
    grams, centre = moments(batch.blueprint, batch.sample)
    grams, free, rows = batch.each(grams), batch.active[:, slices.mean], batch.each(batch.sample.sizes)
    products, total = grams[:, -1, :-1] * free, grams[:, -1, -1]
    inverse, _ = invert(grams[:, :-1, :-1], free)
    coefficients = np.einsum("mij,mj->mi", inverse, products)
    loglik, trouble = profile_loglik(total - np.vecdot(coefficients, products), total, rows)
    parameters = np.zeros(batch.active.shape)
    parameters[:, slices.mean] = coefficients
    parameters[:, 0] += batch.each(centre)
    parameters[:, slices.shape.start] = -loglik / rows - 0.5
    k = batch.active.sum(axis=1, dtype=float)
    return bare_fits(loglik + constant(batch), k, trouble, parameters), inverse
