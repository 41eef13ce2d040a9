"""What one model's k is made of, its variances, and how much it explains."""

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import VarianceComponent
from akaike.families.distribution import Distribution
from akaike.families.links import LINKS
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.starts import cold_starts
from akaike.kinds.regression.fitting.troubles import vanished
from akaike.kinds.regression.predictors import MEAN
from akaike.solvers.newton import maximise

LATENT_VARIANCES = {"logit": np.pi**2 / 3, "probit": 1.0, "cloglog": np.pi**2 / 6}


def k_parts(model: RowwiseFit) -> dict[str, float]:
    blueprint, active = model.blueprint, model.estimates.active[0]
    in_smooth = np.isin(blueprint.mean.term_of, list(blueprint.mean.splines))
    parts = {
        "fixed effects": float(np.sum(active[blueprint.slices.mean] & ~in_smooth)),
        "smooths (effective)": 0.0,
        "zero part": float(active[blueprint.slices.zero].sum()),
        "dispersion terms": float(active[blueprint.slices.dispersion].sum()),
        "random-effect (co)variances": float(active[blueprint.slices.random].sum()),
        **dict.fromkeys(blueprint.family.shapes, 1.0),
    }
    parts["smooths (effective)"] = float(model.fit.k[0]) - sum(parts.values())
    return parts


def variance_components(model: RowwiseFit) -> tuple[VarianceComponent, ...]:
    components = []
    for grouping, root in zip(
        model.blueprint.groupings, model.blueprint.covariance_factors(model.parameters), strict=True
    ):
        at_boundary, start = vanished(model.blueprint, model.parameters, root)[0], 0
        for design in grouping.designs:
            own = slice(start, start := start + len(design))
            half = design.transform @ (root[0, own, own] * ~at_boundary[own])
            covariance = half @ half.T
            sd = np.sqrt(covariance.diagonal())
            correlation = covariance / np.outer(sd, sd)
            components += [
                VarianceComponent(
                    str(grouping.group),
                    grouping.count,
                    name,
                    float(sd[j]),
                    tuple(correlation[j, :j].tolist()),
                    bool(at_boundary[own][j]),
                )
                for j, name in enumerate(grouping.effect_names[own])
            ]
    return tuple(components)


def fit_measures(model: RowwiseFit) -> dict[str, float]:
    blueprint = model.blueprint
    if blueprint.groupings and not model.fit.has(Trouble.SEPARATED)[0]:  # else the fixed variance is infinite
        return _mixed_r_squared(model)
    if not blueprint.is_glm:  # no saturated model to take a deviance from
        return {"likelihood-ratio R²": float(_from_logliks(blueprint, model.fit)[0])}
    return {"R²" if blueprint.family.is_normal else "deviance explained": _deviance_explained(model)}


def explained(blueprint: Blueprint, fits: Fits) -> Floats | None:
    """The main measure of many models at once, where their log-likelihoods are enough for it."""
    has_deviance = blueprint.is_glm and bool(blueprint.family.shapes) and not blueprint.has_closed_form
    return None if blueprint.groupings or has_deviance else _from_logliks(blueprint, fits)


def _from_logliks(blueprint: Blueprint, fits: Fits) -> Floats:
    null = batch_of(blueprint, ~blueprint.every_term)
    lowest = fit_batch(null).loglik
    gain = np.maximum(fits.loglik - lowest, 0)
    if blueprint.is_glm and not blueprint.family.shapes:
        return np.minimum(gain / (_saturated(null, []) + null.constant() - lowest), 1)
    return np.asarray(-np.expm1(-2 * gain / null.sample.sizes))


def _saturated(batch: Batch, auxiliary: list[Floats]) -> float:
    """The kernel of a model that fits every row."""
    blueprint, response = batch.blueprint, batch.blueprint.response
    natural = LINKS[blueprint.family.links[0]]
    exact = natural.apply(np.clip(response.observed, natural.lowest + 1e-15, natural.highest - 1e-15))
    return float(
        batch.sample.total(
            blueprint.family.kernel(response.y, response.trials, exact[None], auxiliary).value
        )[0]
    )


def _deviance_explained(model: RowwiseFit) -> float:
    """Against the model with only an intercept and any offset, at the same shape."""
    blueprint = model.blueprint
    null = batch_of(blueprint, np.zeros_like(model.included))
    start, free = cold_starts(null)[0], null.active.copy()
    shape = slice(blueprint.slices.shape.start, blueprint.slices.dispersion.stop)
    start[:, shape], free[:, shape] = model.parameters[:, shape], False
    null_eta = blueprint.eta(maximise(DirectLikelihood(null), start, free).parameters, blueprint.matrices)
    perfect = _saturated(null, model.auxiliary)
    own, plain = (null.derivatives(eta, model.auxiliary).value.sum() for eta in (model.eta, null_eta))
    return float(np.clip((own - plain) / (perfect - plain), 0, 1))


def _mixed_r_squared(model: RowwiseFit) -> dict[str, float]:
    """Nakagawa and Schielzeth (2013), with Johnson's (2014) mean variance for random slopes."""
    blueprint = model.blueprint
    fixed = float(
        np.var(
            blueprint.eta(model.parameters, blueprint.matrices.with_part(MEAN, blueprint.matrices.mean, None))
        )
    )
    parts = zip(blueprint.matrices.random, blueprint.covariance_factors(model.parameters), strict=True)
    random = float(sum(np.square(columns @ factor[0]).sum(axis=1).mean() for columns, factor in parts))
    total = fixed + random + _residual_variance(model, random)
    return {"marginal R²": fixed / total, "conditional R²": (fixed + random) / total}


def _residual_variance(model: RowwiseFit, random: float) -> float:
    """On the link scale."""
    distribution, family = model.blueprint.distribution, model.blueprint.family
    if family.takes_trials:
        return LATENT_VARIANCES[distribution.link.name]
    if family.is_normal and distribution.has_default_link:
        return float(np.exp(2 * model.auxiliary[0]).mean())
    is_log = distribution.link.name == "log"
    eta: Floats = model.fixed_eta.mean(keepdims=True) + 0.5 * is_log * (random + model.fixed_eta.var())
    typical = [part.mean(keepdims=True) for part in model.auxiliary]
    one_part = Distribution(family, distribution.link)
    relative = 1 / float(
        one_part.pearson_weights(None, eta, typical, 1e-6 * model.blueprint.mean.unit).item()
    )
    return float(np.log1p(relative)) if is_log else relative
