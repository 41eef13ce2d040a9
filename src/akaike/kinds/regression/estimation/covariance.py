"""Parameters with their covariance, worked out only for the models that need them."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.estimates import Estimates
from akaike.boundary.fits import Fits, Trouble
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.means import Models
from akaike.kinds.regression.estimation.population import Population, population_of
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.linear.least_squares import solve_least_squares
from akaike.kinds.regression.fitting.routes import fit_from
from akaike.kinds.regression.fitting.solver import RUNAWAY, batch_of, plain_fit
from akaike.kinds.regression.fitting.troubles import (
    ALIASED_SHARE,
    alias_floor,
    informative_grams,
    parts,
    without_aliased,
)
from akaike.solvers.linalg import masked, null_projector, pseudo_inverse


@dataclass(frozen=True, kw_only=True)
class MixedEstimates(Estimates):
    """With the arrays of their `Population`, which every effect, mean and curve needs."""

    shares: Floats
    effect_means: Floats
    effect_covariances: Floats


def with_population(blueprint: Blueprint, estimates: Estimates) -> Estimates:
    if (population := population_of(batch_of(blueprint, estimates.included), estimates.parameters)) is None:
        return estimates
    shares, means, covariances = population
    return MixedEstimates(
        **vars(estimates), shares=shares, effect_means=means, effect_covariances=covariances
    )


def models_of(estimates: Estimates) -> Models:
    if not isinstance(estimates, MixedEstimates):
        return Models(estimates.parameters, None)
    population = Population(estimates.shares, estimates.effect_means, estimates.effect_covariances)
    return Models(estimates.parameters, population)


def estimates_of(blueprint: Blueprint, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
    """`c_hat` is given under a quasi criterion, and widens every standard error."""
    whole = batch_of(blueprint, included)
    batch = without_aliased(whole)[0] if fits.has(Trouble.ALIASED).any() else whole
    slices, rows = blueprint.slices, len(blueprint.matrices)
    is_penalised = batch.active[:, slices.smooth].any(axis=1)
    mean_df = batch.active[:, slices.mean].sum(axis=1, dtype=float)
    if is_penalised.any():
        mean_df[is_penalised] = fits.edf[is_penalised].sum(axis=1)
    residual_df = np.maximum(rows - mean_df - batch.active[:, slices.zero].sum(axis=1), 1)
    runaway = None
    if blueprint.is_least_squares:
        parameters, covariance = _least_squares(batch, residual_df)
    else:
        parameters = fits.parameters[:, : slices.size]
        if (loose := np.flatnonzero(fits.has(RUNAWAY))).size:
            runaway = _projectors(batch, loose, _informative(batch.take(loose), parameters[loose]))
        covariance = _covariance(batch, fits, _information(batch, fits, residual_df), runaway)
    aliased = None
    if (loose := np.flatnonzero(fits.has(Trouble.ALIASED))).size:
        aliased = _projectors(whole, loose, [whole.sample.grams(x) for _, x, _ in parts(blueprint)])
    if c_hat is not None:
        covariance *= c_hat
    uses_t = blueprint.family.is_scaled or c_hat is not None
    return Estimates(included, batch.active, parameters, covariance, residual_df, uses_t, aliased, runaway)


def _least_squares(batch: Batch, residual_df: Floats) -> tuple[Floats, Floats]:
    slices = batch.blueprint.slices
    fits, inverse = solve_least_squares(batch)
    variance = (
        np.exp(2 * fits.parameters[:, slices.shape.start]) * len(batch.blueprint.matrices) / residual_df
    )
    covariance = np.zeros((len(batch), slices.size, slices.size))
    scale = variance[:, None] * batch.active[:, slices.mean]
    np.multiply(inverse, scale[:, None], out=covariance[:, slices.mean, slices.mean])
    covariance[:, slices.shape.start, slices.shape.start] = 0.5 / residual_df
    return fits.parameters, covariance


def _information(batch: Batch, fits: Fits, residual_df: Floats) -> Floats:
    """What the fitter found, except that R's `glm` takes the expected information and Pearson's scale."""
    blueprint, slices = batch.blueprint, batch.blueprint.slices
    is_glm = ~any_of(batch.active[:, slices.smooth]) & blueprint.is_glm
    found = fits.information[:, : slices.size, : slices.size]
    if not found.size and (blueprint.dispersion or not is_glm.all()):  # it was not worth storing
        found = _information_again(batch, fits)
    if not is_glm.any():
        return found
    expected, pearson = DirectLikelihood(batch.take(is_glm)).fisher(fits.parameters[is_glm, : slices.size])
    if blueprint.family.is_scaled:
        expected *= (residual_df[is_glm] / pearson)[:, None, None]
    # Right for a scale. No mean depends on any other shape of these families, so any value would serve.
    expected[:, slices.shape, slices.shape] = 2 * residual_df[is_glm, None, None]
    if blueprint.dispersion:
        place = blueprint.dispersion.place
        expected[:, place, place] = found[is_glm, place, place]
    if is_glm.all():
        return expected
    information = found.copy()
    information[is_glm] = expected
    return information


def _information_again(batch: Batch, fits: Fits) -> Floats:
    start = fits.parameters[:, : batch.blueprint.slices.size]
    return fit_from(batch, [start], may_run_away=False).information


def _informative(batch: Batch, parameters: Floats) -> list[Floats]:
    """The mean's separation is judged as it was found, without the penalised terms."""
    grams = informative_grams(batch, parameters)
    return (
        [informative_grams(batch, plain_fit(batch).parameters)[0], *grams[1:]] if batch.has_latent else grams
    )


def _covariance(batch: Batch, fits: Fits, information: Floats, runaway: Floats | None) -> Floats:
    free = batch.active.copy()
    free[:, batch.blueprint.slices.smooth] = False
    free[fits.has(Trouble.RIDGE), batch.blueprint.slices.shape] = False  # it trades off with the intercept
    information = masked(information, free)
    if runaway is None:
        return np.asarray(pseudo_inverse(information) * free[:, None])
    rest = np.eye(free.shape[1]) - runaway
    return np.asarray(pseudo_inverse(rest @ information @ rest + runaway) * free[:, None] - runaway)


def _projectors(batch: Batch, models: Ints, grams: list[Floats]) -> Floats:
    """Onto the null space of each part's cross products, for these models; zero for the others."""
    size = batch.blueprint.slices.size
    projectors = np.zeros((len(batch), size, size))
    for (design, _, place), gram in zip(parts(batch.blueprint), grams, strict=True):
        columns = batch.active[models, place] & ~design.is_penalised
        scaled = masked(gram * ALIASED_SHARE / alias_floor(design), columns)
        projectors[models, place, place] = null_projector(scaled, ALIASED_SHARE)
    return projectors
