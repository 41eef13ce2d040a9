"""How much models explain: R², or what stands in for it."""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.fits import Fits, Trouble
from akaike.families.base import Shape
from akaike.families.distribution import Distribution
from akaike.families.links import LINKS
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.auxiliary import start_point
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.starts import cold_starts
from akaike.kinds.regression.predictors import MEAN
from akaike.parallel import pieces
from akaike.solvers.newton import maximise

LATENT_VARIANCES = {"logit": np.pi**2 / 3, "probit": 1.0, "cloglog": np.pi**2 / 6}
TILE_CELLS = 1 << 14


def fit_measures(blueprint: Blueprint, included: Bools, fit: Fits) -> dict[str, float]:
    """Of one model, the main one first."""
    if _is_mixed(blueprint, fit)[0]:
        marginal, conditional = _mixed_r_squared(blueprint, fit)
        return {"marginal R²": float(marginal[0]), "conditional R²": float(conditional[0])}
    name = "R²" if blueprint.family.is_normal else "deviance explained"
    return {
        name if blueprint.is_glm else "likelihood-ratio R²": float(explained(blueprint, included, fit)[0])
    }


def explained(blueprint: Blueprint, included: Bools, fits: Fits) -> Floats:
    """The main measure of each model."""
    if blueprint.is_glm and blueprint.family.shapes and not blueprint.has_closed_form:
        return _deviance_explained(blueprint, included, fits)
    is_mixed = _is_mixed(blueprint, fits)
    found = np.zeros(len(fits)) if is_mixed.all() else _from_logliks(blueprint, fits)
    if is_mixed.any():
        found[is_mixed] = _mixed_r_squared(blueprint, fits.take(is_mixed))[0]
    return found


def _is_mixed(blueprint: Blueprint, fits: Fits) -> Bools:
    """Under separation the fixed terms' variance is infinite."""
    return ~fits.has(Trouble.SEPARATED) & bool(blueprint.groupings)


def _from_logliks(blueprint: Blueprint, fits: Fits) -> Floats:
    """The likelihood-ratio R² is the ordinary one for least squares, and needs no saturated model."""
    null = batch_of(blueprint, ~blueprint.every_term)
    lowest = fit_batch(null).loglik
    gain = np.maximum(fits.loglik - lowest, 0)
    if blueprint.is_glm and not blueprint.family.shapes:
        return np.minimum(gain / (_saturated(null, []) + null.constant() - lowest), 1)
    return np.asarray(-np.expm1(-2 * gain / null.sample.sizes))


def _saturated(batch: Batch, auxiliary: Shape) -> Floats:
    """The kernel of a model that fits every row."""
    family, response = batch.blueprint.family, batch.blueprint.response
    natural = LINKS[family.links[0]]
    exact = natural.apply(np.clip(response.observed, natural.lowest + 1e-15, natural.highest - 1e-15))
    return batch.sample.total(family.kernel(response.y, response.trials, exact[None], auxiliary).value)


def _deviance_explained(blueprint: Blueprint, included: Bools, fits: Fits) -> Floats:
    """Against the model with only an intercept and any offset, at the same dispersion."""
    rows, mean, parameters = (
        blueprint.matrices,
        blueprint.slices.mean,
        fits.parameters[:, : blueprint.slices.size],
    )
    null = batch_of(blueprint, np.zeros_like(included))
    level, free = parameters.copy(), null.active.copy()
    level[:, mean], free[:, mean.stop :] = cold_starts(null.take(slice(1)))[0][:, mean], False
    # Among rows that are alike, the mean of the response is already the best constant.
    if rows.offset is not None or blueprint.dispersion or null.sample.weights is not None:
        level = maximise(DirectLikelihood(null), level, free).parameters
    auxiliary = blueprint.auxiliary(parameters, rows)
    own = fits.loglik - null.constant() - start_point(null, parameters, with_information=False).value
    plain, saturated = np.zeros((2, len(fits)))
    for tile in pieces(len(fits), TILE_CELLS // len(rows)):
        shape = [predictor[tile] for predictor in auxiliary]
        plain[tile] = null.derivatives(blueprint.eta(level[tile], rows), shape).value.sum(axis=1)
        saturated[tile] = _saturated(null, shape)
    return np.asarray(np.clip((own - plain) / (saturated - plain), 0, 1))


def _mixed_r_squared(blueprint: Blueprint, fits: Fits) -> tuple[Floats, Floats]:
    """Nakagawa and Schielzeth (2013), with Johnson's (2014) mean variance for random slopes."""
    rows, parameters = blueprint.matrices, fits.parameters[:, : blueprint.slices.size]
    fixed = blueprint.eta(parameters, rows.with_part(MEAN, rows.mean, None)).var(axis=1)
    parts = zip(rows.random, blueprint.covariance_factors(parameters), strict=True)
    random = np.asarray(sum((z.T @ z @ factor * factor).sum(axis=(1, 2)) for z, factor in parts)) / len(rows)
    total = fixed + random + _residual_variance(blueprint, parameters, random)
    return fixed / total, (fixed + random) / total


def _residual_variance(blueprint: Blueprint, parameters: Floats, random: Floats) -> Floats | float:
    """On the link scale."""
    link, family = blueprint.distribution.link, blueprint.family
    if family.takes_trials:
        return LATENT_VARIANCES[link.name]
    auxiliary, eta = (
        blueprint.auxiliary(parameters, blueprint.matrices),
        blueprint.eta(parameters, blueprint.matrices),
    )
    if family.is_normal and blueprint.distribution.has_default_link:
        return np.asarray(np.exp(2 * auxiliary[0]).mean(axis=1))
    is_log = link.name == "log"
    level = eta.mean(axis=1) + 0.5 * is_log * (random + eta.var(axis=1))
    typical = [part.mean(axis=1) for part in auxiliary]
    relative = 1 / Distribution(family, link).pearson_weights(
        None, level, typical, 1e-6 * blueprint.mean.unit
    )
    return np.log1p(relative) if is_log else relative
