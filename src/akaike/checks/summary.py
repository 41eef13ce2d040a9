"""One model's parameters, and how much it explains."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.coefficients import ALIASED, SEPARATED, user_coefficients
from akaike.averaging.means import random_variance
from akaike.boundary.fits import Trouble
from akaike.checks.records import Check, ModelSummary, Parameter, VarianceComponent
from akaike.checks.subject import Subject
from akaike.design.matrix import INTERCEPT
from akaike.families.links import LINKS
from akaike.kinds.regression.estimation.estimates import estimates_of
from akaike.kinds.regression.estimation.model import FittedModel
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.starts import cold_starts
from akaike.kinds.regression.fitting.troubles import vanished
from akaike.solvers.newton import maximise

LATENT_VARIANCES = {"logit": np.pi**2 / 3, "probit": 1.0, "cloglog": np.pi**2 / 6}
LITTLE_EXPLAINED = 0.1


def summarise(subject: Subject, row: int) -> ModelSummary:
    model, ranking = subject.model(row) if row else subject.best, subject.ranking
    blueprint, spec = model.blueprint, subject.adviser(row).spec
    k_parts = _k_parts(model) | ({"c-hat": 1.0} if ranking.is_quasi else {})
    return ModelSummary(
        name=spec.name,
        formula=str(spec.formula),
        family=blueprint.family.name,
        link=blueprint.distribution.link.name,
        zero_part=blueprint.distribution.zero_part,
        fit_measures=_fit_measures(model),
        k_parts={name: count for name, count in k_parts.items() if count > 1e-9},
        parameters=_parameters(model, ranking.quasi_c_hat),
        variance_components=_variance_components(model),
    )


def absolute_fit(best: ModelSummary) -> Check:
    value = next(iter(best.fit_measures.values()))
    measures = " and ".join(f"{name} is {size:.2f}" for name, size in best.fit_measures.items())
    if value >= LITTLE_EXPLAINED:
        return Check("absolute fit", "pass", value, f"The best model's {measures}.")
    has_predictors = best.k_parts.get("fixed effects", 0) > 1 or "smooths (effective)" in best.k_parts
    message = (
        f"The best model's {measures}. A ranking only finds the least wrong model of the set, and this "
        + ("one's predictors explain little." if has_predictors else "one has no predictors.")
    )
    return Check("absolute fit", "note", value, message)


def _k_parts(model: FittedModel) -> dict[str, float]:
    blueprint, active = model.blueprint, model.estimates.active[0]
    in_smooth = np.isin(blueprint.mean.term_of, list(blueprint.mean.splines))
    parts = {
        "fixed effects": float(np.sum(active[blueprint.layout.mean] & ~in_smooth)),
        "smooths (effective)": 0.0,
        "zero part": float(active[blueprint.layout.zero].sum()),
        "random-effect (co)variances": float(active[blueprint.layout.random].sum()),
        **dict.fromkeys(blueprint.family.shapes, 1.0),
    }
    parts["smooths (effective)"] = float(model.fit.k[0]) - sum(parts.values())
    return parts


def _parameters(model: FittedModel, c_hat: float | None) -> tuple[Parameter, ...]:
    parameters = []
    for part in user_coefficients(estimates_of(model.blueprint, model.included, model.fit, c_hat)):
        for j, name in enumerate(part.names):
            if part.is_zero_part or part.term_of[j] < 0 or model.included[0, part.term_of[j]]:
                note = ALIASED if part.is_aliased[0, j] else SEPARATED if part.is_runaway[0, j] else ""
                estimate, se = (np.nan, np.nan) if note else (part.value[0, j], part.variance[0, j] ** 0.5)
                parameters.append(
                    Parameter("zero" if part.is_zero_part else "mean", name, float(estimate), float(se), note)
                )
    family = model.blueprint.family
    shapes = zip(family.shapes, family.natural(model.sides), strict=True)
    note = family.limit if np.any(family.at_boundary(model.sides)) else ""
    return (
        *parameters,
        *(Parameter("shape", name, float(value.item()), np.nan, note) for name, value in shapes),
    )


def _variance_components(model: FittedModel) -> tuple[VarianceComponent, ...]:
    components = []
    for grouping, root in zip(
        model.blueprint.groupings, model.blueprint.roots(model.parameters), strict=True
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


def _fit_measures(model: FittedModel) -> dict[str, float]:
    blueprint = model.blueprint
    if blueprint.groupings and not model.fit.has(Trouble.SEPARATED)[0]:  # else the fixed variance is infinite
        return _mixed_r_squared(model)
    if not blueprint.is_glm:  # no saturated model to take a deviance from
        null = fit_batch(batch_of(blueprint, np.zeros_like(model.included)))
        gain = max(float(model.fit.loglik[0] - null.loglik[0]), 0)
        return {"likelihood-ratio R²": -float(np.expm1(-2 * gain / len(blueprint.fitted)))}
    return {"R²" if blueprint.family.is_normal else "deviance explained": _deviance_explained(model)}


def _deviance_explained(model: FittedModel) -> float:
    """Against the model with only an intercept and any offset, at the same shape."""
    blueprint, response = model.blueprint, model.blueprint.response
    null = batch_of(blueprint, np.zeros_like(model.included))
    start, free = cold_starts(null)[0], null.active.copy()
    start[:, blueprint.layout.shape] = model.parameters[:, blueprint.layout.shape]
    free[:, blueprint.layout.shape] = False
    null_eta = blueprint.eta(maximise(DirectLikelihood(null), start, free).parameters, blueprint.fitted)
    natural = LINKS[blueprint.family.links[0]]
    exact = natural.apply(np.clip(response.observed, natural.lowest + 1e-15, natural.highest - 1e-15))
    perfect = blueprint.family.kernel(response.y, response.trials, exact[None], model.sides).value.sum()
    own, plain = (null.slopes(eta, model.sides).value.sum() for eta in (model.eta, null_eta))
    return float(np.clip((own - plain) / (perfect - plain), 0, 1))


def _mixed_r_squared(model: FittedModel) -> dict[str, float]:
    """Nakagawa and Schielzeth (2013), with Johnson's (2014) mean variance for random slopes."""
    blueprint = model.blueprint
    fixed = float(np.var(blueprint.eta(model.parameters, replace(blueprint.fitted, offset=None))))
    random = float(random_variance(blueprint, model.parameters, blueprint.fitted).mean())
    total = fixed + random + _residual_variance(model, random)
    return {"marginal R²": fixed / total, "conditional R²": (fixed + random) / total}


def _residual_variance(model: FittedModel, random: float) -> float:
    """On the link scale."""
    distribution, family = model.blueprint.distribution, model.blueprint.family
    if family.takes_trials:
        return LATENT_VARIANCES[distribution.link.name]
    is_log = distribution.link.name == "log" and not distribution.is_linear
    eta: Floats = model.fixed_eta.mean(keepdims=True) + 0.5 * is_log * (random + model.fixed_eta.var())
    mean = distribution.link.inverse(eta)
    relative = float(
        (family.variance(mean, None, model.sides) / distribution.link.slope(eta, mean) ** 2).item()
    )
    return float(np.log1p(relative)) if is_log else relative
