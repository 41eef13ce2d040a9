"""Covariances, and degrees of freedom that allow for theta having been estimated."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Estimates
from akaike.boundary.fits import Fits, Trouble
from akaike.kinds.correlated.fitting.fitter import Fitter
from akaike.kinds.correlated.fitting.lattice import POINTS
from akaike.kinds.correlated.fitting.profile import slopes, stencil
from akaike.kinds.regression.estimation import covariance as regression
from akaike.kinds.regression.fitting.solver import RUNAWAY
from akaike.kinds.regression.fitting.troubles import without_aliased
from akaike.parallel import pieces
from akaike.solvers.linalg import invert, masked, pseudo_inverse

LEAST_INFORMATION = 1.0  # about theta: where the likelihood is flatter, a straight line would reach too far
FEWEST_DF, MOST_INFLATION = 2.0, 9.0
MOST_CELLS = 1 << 20


@dataclass(frozen=True)
class CorrelatedEstimates(Estimates):
    """Models by the columns of the mean."""

    column_df: Floats = field(kw_only=True)
    inflation: Floats = field(kw_only=True)  # from a coefficient's reported variance to an unbiased one
    restricted: Floats = field(kw_only=True)  # theta, with the bias of maximum likelihood taken out


class _Allowance(NamedTuple):
    df: Floats
    inflation: Floats
    theta: Floats


def estimates_of(fitter: Fitter, included: Bools, fits: Fits) -> CorrelatedEstimates:
    blueprint, size, rows = fitter.blueprint, fitter.size, len(fitter.blueprint.matrices)
    free = fitter.free(without_aliased(fitter.batch(included))[0])
    parameters, columns = fits.parameters[:, :size], free[:, blueprint.slices.mean]
    information = masked(np.nan_to_num(fits.information[:, :size, :size]), free)
    aliased = runaway = None
    if fits.has(Trouble.ALIASED | RUNAWAY).any():
        plain, padding = regression.estimates_of(blueprint, included, fits), size - blueprint.slices.size
        aliased, runaway = (
            None if projector is None else np.pad(projector, [(0, 0), (0, padding), (0, padding)])
            for projector in (plain.aliased, plain.runaway)
        )
    loose = np.zeros((size, size)) if runaway is None else runaway
    rest = np.eye(size) - loose
    information[:, fitter.theta[:, None], fitter.theta] += 1e-6 * np.eye(
        fitter.dependence.size
    )  # it is flat at an edge
    covariance = pseudo_inverse(rest @ information @ rest + loose) * free[:, None] - loose
    residual_df = np.maximum(rows - columns.sum(axis=1, dtype=float), 1)
    if not fitter.dependence.is_latent:
        covariance *= (rows / residual_df)[:, None, None]
    uncertainty = _bounded(covariance[:, fitter.theta[:, None], fitter.theta])
    with np.errstate(all="ignore"):
        parts = [
            _allowance(fitter, parameters[own], columns[own], uncertainty[own])
            for own in pieces(len(fits), max(min(MOST_CELLS // rows, 1024), 1))
        ]
    df, inflation, theta = map(np.concatenate, zip(*parts, strict=True))
    return CorrelatedEstimates(
        included, free, parameters, covariance, residual_df, True, aliased, runaway,
        column_df=df, inflation=inflation, restricted=theta,
    )  # fmt: skip


def _bounded(covariance: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray((vectors * values.clip(0, 1 / LEAST_INFORMATION)[:, None]) @ vectors.mT)


def _allowance(fitter: Fitter, parameters: Floats, columns: Bools, uncertainty: Floats) -> _Allowance:
    """Satterthwaite's df for each coefficient, and one Newton step from maximum likelihood towards REML.

    Giesbrecht and Burns (1985): a variance v, estimated through theta, has 2 / var(log v) degrees of freedom.
    """
    working, theta, size = fitter.working(parameters), parameters[:, fitter.theta], fitter.dependence.size
    count, rows, widths = len(theta), len(working.columns), columns.sum(axis=1, keepdims=True)
    points, spare = POINTS * working.is_worth_sharing(count), np.maximum(rows - widths, 1)
    around = theta[:, None] + stencil(size)[: 2 * size + 1]
    moments = working.moments(around, np.arange(count) % working.count, points)
    residual, log_determinant = working.residual_sums(moments, columns)
    grams = moments.grams[:, :, :-1, :-1]
    inverse = invert(grams.reshape(-1, *grams.shape[2:]), columns.repeat(2 * size + 1, axis=0))[0]
    log_variance, restriction = (
        np.log(inverse.diagonal(0, 1, 2).reshape(grams.shape[:3])),
        -0.5 * log_determinant,
    )
    if not fitter.dependence.is_latent:
        log_variance += np.log(residual)[:, :, None]
        restriction += 0.5 * widths * np.log(residual)
    gradient = np.nan_to_num(slopes(log_variance, size), posinf=0, neginf=0)
    pull = np.nan_to_num(slopes(restriction, size), posinf=0, neginf=0)
    step = np.einsum("mij,mj->mi", uncertainty, pull).clip(-1, 1)
    inflation = np.exp(np.einsum("mi,mij->mj", step, gradient)).clip(1, MOST_INFLATION)
    df = 2 / (2 / spare + np.sum(gradient * (uncertainty @ gradient), axis=1))
    return _Allowance(np.maximum(df / inflation, np.minimum(FEWEST_DF, spare)), inflation, theta + step)
