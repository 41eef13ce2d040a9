"""The checks that only regressions have."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from akaike.arrays import Floats
from akaike.checks.advice import Advice
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import Subject, advised, p_text
from akaike.design.groupings import is_one_intercept
from akaike.families.tweedie import LOWEST_POWER
from akaike.kinds.regression import weights_of
from akaike.kinds.regression.estimation.integration import LARGEST_ERROR, bias, errors
from akaike.kinds.regression.estimation.measures import variance_components
from akaike.kinds.regression.estimation.residuals import is_row_level
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.ranking.criteria import akaike_weights
from akaike.ranking.rank import criterion_of
from akaike.repairs.remedies import Remedy

LARGEST_BIAS = 1.0  # in standard errors
FEWEST_GROUPS, DRAWS, NORMALITY_P, NOTABLE_DEPARTURE = 8, 50, 0.03, 0.02
SAME_SCALE, NOTABLE_SHIFT = 0.1, 0.2


@dataclass(frozen=True)
class Quadrature:
    """The facts of the report's words on it."""

    group: str
    nodes: int
    is_automatic: bool


def integration(subject: Subject, whole: RowwiseFit) -> Iterator[Check | KindSection]:
    """`whole` is the global model."""
    blueprint, name = whole.blueprint, "integration"
    if not blueprint.is_approximated:
        return
    from akaike.kinds.regression.fitting.laplace.quadrature import QuadratureLikelihood

    by_grouping = errors(whole)
    error = float(by_grouping.sum())
    size = f"about {abs(error):.1f}" if abs(error) >= 0.1 else "under 0.1"
    if blueprint.uses_quadrature:
        is_automatic = all(model.options.get(name) != "quadrature" for model in subject.settings.models)
        message = (
            "The random effects were integrated out by adaptive quadrature. Laplace's approximation would "
            f"put the global model's log-likelihood out by {size}."
        )
        yield Check(name, "pass", error, message)
        facts = Quadrature(str(blueprint.groupings[0].group), QuadratureLikelihood.nodes, is_automatic)
        yield KindSection("regression", "", facts)
        return
    facts_text = f"Laplace's approximation puts the global model's log-likelihood out by {size}"
    if not abs(error) > LARGEST_ERROR:
        yield Check(name, "pass", error, f"{facts_text}, which is too little to matter.")
        return
    # Over many rows their own effects' errors add up, and yet need not bend the likelihood.
    of_groups = by_grouping @ [not is_row_level(grouping) for grouping in blueprint.groupings]
    if abs(of_groups) <= LARGEST_ERROR and (shift := bias(whole)) < LARGEST_BIAS:
        message = (
            f"{facts_text}. That comes from the effect for each row, and moves no estimate by over "
            f"{shift:.1f} standard errors. It matters only against a model without that effect."
        )
        yield Check(name, "pass", error, message)
        return
    message = (
        f"{facts_text}, because the groups have few informative rows each. The variances and coefficients "
        "may be biased, and close rankings wrong."
    )
    advice = "Try this setting:", "integration: quadrature"
    if not is_one_intercept(blueprint.groupings):
        way_out = "See whether the conclusions hold with one random intercept, which is integrated accurately"
        if any(map(is_row_level, blueprint.groupings)):
            way_out += ", and with `negbin` or `betabinomial` in place of an effect for each row"
        advice = f"{way_out}.", ""
    yield advised(name, "fail", error, message, advice)


def effect_distribution(model: RowwiseFit) -> Iterator[Check]:
    """If the model is right, one draw of the effects given the data is a normal sample (Waagepetersen 2006).

    Shapiro and Francia's statistic is averaged over such draws, which errs towards passing.
    """
    components, rng, tests = iter(variance_components(model)), np.random.default_rng(0), []
    for g, grouping in enumerate(model.blueprint.groupings):
        own = [next(components) for _ in grouping.effect_names]
        if grouping.count < FEWEST_GROUPS or is_row_level(grouping):
            continue
        _, means, covariance = model.effects.of_grouping(g)
        for j, component in enumerate(own):
            if not component.at_boundary:
                noise = np.sqrt(np.maximum(covariance[:, j, j], 0)) * rng.standard_normal(
                    (DRAWS, grouping.count)
                )
                tests.append((*_shapiro_francia(means[:, j] + noise), component))
    if not tests:
        return
    p_value, departure, worst = min(tests, key=lambda test: test[0])
    p_value, name = min(p_value * len(tests), 1), "random-effect distribution"
    if p_value > NORMALITY_P or departure < NOTABLE_DEPARTURE:
        yield Check(name, "pass", p_value, "The groups' effects are as near to normal as the model assumes.")
        return
    effects = "effects" if worst.effect == "intercept" else f"slopes in {worst.effect}"
    message = (
        f"The {effects} of {worst.group} are far from normal ({p_text(p_value)}), as when a species is "
        f"absent from some groups or one group is unlike the rest. Their SD of {worst.sd:.3g} describes them "
        "poorly, and predictions hold for the sampled groups only. Look for a predictor that tells such "
        "groups apart."
    )
    yield Check(name, "fail", p_value, message)


def _shapiro_francia(draws: Floats) -> tuple[float, float]:
    """The p-value by Royston's (1993) approximation, and 1 - W'."""
    count = draws.shape[1]
    scores = scipy.special.ndtri((np.arange(count) + 0.625) / (count + 0.25))
    fit = (np.sort(draws) @ scores) ** 2 / (scores @ scores * count * draws.var(axis=1))
    log_departure, u = np.log1p(-fit).mean(), np.log(count)
    z = (log_departure + 1.2725 - 1.0521 * (np.log(u) - u)) / (1.0308 - 0.26758 * (np.log(u) + 2 / u))
    return float(scipy.special.ndtr(-z)), float(np.exp(log_departure))


def tweedie_power(subject: Subject, model: RowwiseFit) -> Iterator[Check]:
    if model.blueprint.family.name != "tweedie" or (power := model.shape[0]) > LOWEST_POWER + 0.01:
        return
    y = model.blueprint.response.y
    message = (
        f"Tweedie's power is at its floor of {LOWEST_POWER}, where the density turns into spikes at the "
        "multiples of one value. The likelihood then measures how the data were rounded, and the ranking is "
        "not sound."
    )
    advice: Advice | None = (
        "If they are counts divided by an effort, model the counts, with offset(log(effort)).",
        "",
    )
    if np.all(y == np.round(y)):
        advice = subject.adviser().for_all(
            Remedy(family="negbin"), "These are whole numbers, which a family for counts suits."
        )
    yield advised("tweedie power", "fail", power, message, advice)


def weight_scale(subject: Subject) -> Iterator[Check]:
    """Weights that multiply the log-likelihood are set against a penalty that does not grow with them."""
    candidates, weights = subject.candidates, weights_of(subject.best.spec)
    if (multipliers := candidates.response.multipliers) is None:
        return
    mean, name = float(multipliers.mean()), "weights"
    facts = f"The weights average {mean:.3g}, so each row counts as that many observations."
    if abs(np.log(mean)) < SAME_SCALE:
        yield Check(
            name, "pass", mean, f"The weights average {mean:.3g}, so their scale does not decide the ranking."
        )
        return
    rescaled = replace(subject.fits, loglik=subject.fits.loglik / mean)
    own, other = (
        akaike_weights(criterion_of(subject.ranking).scores(candidates, f)) for f in (subject.fits, rescaled)
    )
    best, rival = int(own.argmax()), int(other.argmax())
    is_decisive = rival != best or abs(own[best] - other[best]) > NOTABLE_SHIFT
    outcome = f"At an average of 1, the leader's weight goes from {own[best]:.2f} to {other[best]:.2f}"
    outcome += f", and '{candidates.names(np.array([rival]))[0]}' leads." if rival != best else "."
    message = f"{facts} {outcome} Intervals depend on the scale too."
    lead = "If they count repeated rows, give them as `frequencies`. If only their ratios matter, set:"
    line = f"weights: {json.dumps(f'({weights}) / {mean:.6g}', ensure_ascii=False)}"
    yield advised(name, "fail" if is_decisive else "note", mean, message, (lead, line))
