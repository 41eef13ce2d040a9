"""What one model's k is made of, its variances, and how much it explains."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.fits import Trouble
from akaike.boundary.model import VarianceComponent
from akaike.design.matrix import INTERCEPT
from akaike.families.links import LINKS
from akaike.kinds.regression.estimation.means import random_variance
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.starts import cold_starts
from akaike.kinds.regression.fitting.troubles import vanished
from akaike.solvers.newton import maximise

LATENT_VARIANCES = {"logit": np.pi**2 / 3, "probit": 1.0, "cloglog": np.pi**2 / 6}


def k_parts(model: RowwiseFit) -> dict[str, float]:
    blueprint, active = model.blueprint, model.estimates.active[0]
    in_smooth = np.isin(blueprint.mean.term_of, list(blueprint.mean.splines))
    parts = {
        "fixed effects": float(np.sum(active[blueprint.slices.mean] & ~in_smooth)),
        "smooths (effective)": 0.0,
        "zero part": float(active[blueprint.slices.zero].sum()),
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
                    "intercept" if name == INTERCEPT else name,
                    float(sd[j]),
                    tuple(correlation[j, :j].tolist()),
                    bool(at_boundary[own][j]),
                )
                for j, name in enumerate(design.names)
            ]
    return tuple(components)


def fit_measures(model: RowwiseFit) -> dict[str, float]:
    blueprint = model.blueprint
    if blueprint.groupings and not model.fit.has(Trouble.SEPARATED)[0]:  # else the fixed variance is infinite
        return _mixed_r_squared(model)
    if not blueprint.is_glm:  # no saturated model to take a deviance from
        null = fit_batch(batch_of(blueprint, np.zeros_like(model.included)))
        gain = max(float(model.fit.loglik[0] - null.loglik[0]), 0)
        return {"likelihood-ratio R²": -float(np.expm1(-2 * gain / len(blueprint.matrices)))}
    return {"R²" if blueprint.family.is_normal else "deviance explained": _deviance_explained(model)}


def _deviance_explained(model: RowwiseFit) -> float:
    """Against the model with only an intercept and any offset, at the same shape."""
    blueprint, response = model.blueprint, model.blueprint.response
    null = batch_of(blueprint, np.zeros_like(model.included))
    start, free = cold_starts(null)[0], null.active.copy()
    start[:, blueprint.slices.shape] = model.parameters[:, blueprint.slices.shape]
    free[:, blueprint.slices.shape] = False
    null_eta = blueprint.eta(maximise(DirectLikelihood(null), start, free).parameters, blueprint.matrices)
    natural = LINKS[blueprint.family.links[0]]
    exact = natural.apply(np.clip(response.observed, natural.lowest + 1e-15, natural.highest - 1e-15))
    perfect = blueprint.family.kernel(response.y, response.trials, exact[None], model.auxiliary).value.sum()
    own, plain = (null.derivatives(eta, model.auxiliary).value.sum() for eta in (model.eta, null_eta))
    return float(np.clip((own - plain) / (perfect - plain), 0, 1))


def _mixed_r_squared(model: RowwiseFit) -> dict[str, float]:
    """Nakagawa and Schielzeth (2013), with Johnson's (2014) mean variance for random slopes."""
    blueprint = model.blueprint
    fixed = float(np.var(blueprint.eta(model.parameters, replace(blueprint.matrices, offset=None))))
    random = float(random_variance(blueprint, model.parameters, blueprint.matrices).mean())
    total = fixed + random + _residual_variance(model, random)
    return {"marginal R²": fixed / total, "conditional R²": (fixed + random) / total}


def _residual_variance(model: RowwiseFit, random: float) -> float:
    """On the link scale."""
    distribution, family = model.blueprint.distribution, model.blueprint.family
    if family.takes_trials:
        return LATENT_VARIANCES[distribution.link.name]
    is_log = distribution.link.name == "log" and not distribution.is_linear
    eta: Floats = model.fixed_eta.mean(keepdims=True) + 0.5 * is_log * (random + model.fixed_eta.var())
    mean = distribution.link.inverse(eta)
    relative = float(
        (family.variance(mean, None, model.auxiliary) / distribution.link.slope(eta, mean) ** 2).item()
    )
    return float(np.log1p(relative)) if is_log else relative
