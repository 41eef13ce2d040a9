"""What the quantile residuals say of the best model's distribution, shape and spread."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from akaike.arrays import Floats
from akaike.boundary.predictors import Predictor, predictors_of, thinned
from akaike.checks.advice import Advice
from akaike.checks.records import Check, Residuals
from akaike.checks.simulation import Simulation
from akaike.checks.subject import Subject, advised, p_text
from akaike.repairs.remedies import Remedy
from akaike.repairs.scatter import (
    NOTABLE_SHARE,
    curves_for,
    is_transformed,
    looks_like_counts,
    other_families,
    plain_term,
    trend,
)

# Anderson-Darling's 5% point, and its 1% point when the location and the scale were estimated.
DISCRETE_LIMIT, CONTINUOUS_LIMIT = 2.49, 1.2
LEVEL = 0.04
# With many rows, a departure can be certain and yet too small to matter.
NOTABLE_GAP = 0.025
MOST_POINTS, MOST_PANELS = 2000, 12


def residuals_to_draw(subject: Subject, simulation: Simulation) -> Residuals:
    shown, model = thinned(len(simulation.rows), MOST_POINTS), simulation.model
    rows = simulation.rows[shown]
    used = {name for term in subject.best.spec.formula.terms for name in term.columns}
    predictors = sorted(
        predictors_of(subject.candidates.specs, subject.candidates.table), key=lambda p: p.name not in used
    )[:MOST_PANELS]
    return Residuals(
        quantiles=simulation.quantiles[shown],
        fitted=model.fitted[0, rows],
        predictors={predictor.name: predictor.settings[rows] for predictor in predictors},
        levels={predictor.name: predictor.levels for predictor in predictors if predictor.is_categorical},
        rows=len(subject.candidates.table),
    )


def residual_checks(subject: Subject, simulation: Simulation) -> Iterator[Check]:
    if looks_like_counts(simulation.model):
        yield _counts_as_measurements(subject)
    yield _distribution(subject, simulation)
    scores = ndtri(simulation.quantiles)
    yield from _pattern(subject, simulation, scores)
    yield from _spread(subject, simulation, scores)


def _counts_as_measurements(subject: Subject) -> Check:
    response = subject.candidates.response
    name, what = (
        ("binomial", "0s and 1s") if response.is_binary else ("poisson", "small whole numbers, like counts")
    )
    message = f"{response.name} holds only {what}, but it was fitted as a Gaussian measurement."
    reason = f"The family {name} suits it, though the two likelihoods cannot be compared."
    is_doubtful = "dispersion" in subject.best.spec.parts or np.any(response.y == 0)
    advice = subject.adviser().for_all(Remedy(family=name), reason)
    return advised("family", "fail" if is_doubtful else "note", None, message, advice)


def _distribution(subject: Subject, simulation: Simulation) -> Check:
    ordered, count = np.sort(simulation.quantiles), len(simulation.quantiles)
    places = (np.arange(count) + 0.5) / count
    statistic = float(-count - 2 * places @ (np.log(ordered) + np.log1p(-ordered[::-1])))
    family = simulation.model.family
    limit = CONTINUOUS_LIMIT if family.kind == "continuous" else DISCRETE_LIMIT
    if statistic < limit or np.abs(ordered - places).max() < NOTABLE_GAP:
        message = "The best model's quantile residuals are as evenly spread as its family predicts."
        return Check("residual distribution", "pass", statistic, message)
    message = (
        f"The best model's quantile residuals are not evenly spread (Anderson-Darling {statistic:.1f}, "
        f"against a limit of {limit:.1f}), so its family describes the scatter poorly."
    )
    return advised("residual distribution", "fail", statistic, message, _other_family(subject, simulation))


def _other_family(subject: Subject, simulation: Simulation) -> Advice | None:
    y, model = subject.candidates.response.y, simulation.model
    if model.family.kind != "continuous" or y.min() != 0 or is_transformed(model.spec):
        return subject.adviser().best_of(other_families(model))
    name = "tweedie" if np.any(y != np.round(y)) else "binomial" if y.max() == 1 else "negbin"
    reason = (
        f"The family {name} suits such a response, though its likelihood cannot be ranked beside this one."
    )
    return subject.adviser().for_all(Remedy(family=name), reason)


def _pattern(subject: Subject, simulation: Simulation, scores: Floats) -> Iterator[Check]:
    predictors = predictors_of(subject.candidates.specs, subject.candidates.table)
    if not predictors:
        return
    trends = [trend(scores, p.settings[simulation.rows], None if p.is_categorical else 3) for p in predictors]
    worst = min(range(len(trends)), key=lambda j: trends[j][0])
    p_value, share = min(trends[worst][0] * len(trends), 1), trends[worst][1]
    if p_value > LEVEL or share < NOTABLE_SHARE:
        yield Check(
            "residual pattern", "pass", p_value, "The residuals show no pattern against any predictor."
        )
        return
    message = (
        f"The residuals still follow {predictors[worst].name} ({p_text(p_value)}, allowing for the number of "
        "predictors), so the best model misses part of its effect."
    )
    yield advised("residual pattern", "fail", p_value, message, _freer_term(subject, predictors[worst]))


def _freer_term(subject: Subject, predictor: Predictor) -> Advice | None:
    specs = subject.candidates.specs if subject.candidates.subsets else [subject.best.spec]
    is_held = any(predictor.name in term.columns for term in specs[0].formula.terms)
    remedies = curves_for(predictor, specs) if is_held else [Remedy(terms=(plain_term(predictor),))]
    return subject.adviser().best_of(remedies)


def _spread(subject: Subject, simulation: Simulation, scores: Floats) -> Iterator[Check]:
    fitted = simulation.model.fixed_eta[0, simulation.rows]
    if np.ptp(fitted) == 0 or (
        subject.candidates.response.trials is None and simulation.model.family.takes_trials
    ):
        return
    p_value, share = trend(np.abs(scores), fitted, 1)
    if p_value > LEVEL or share < NOTABLE_SHARE:
        yield Check(
            "residual spread", "pass", p_value, "The residuals are equally spread at all fitted values."
        )
        return
    message = (
        f"The spread of the residuals changes with the fitted value ({p_text(p_value)}) in a way that the "
        "family does not expect, so some intervals are too narrow."
    )
    yield advised("residual spread", "fail", p_value, message, _other_family(subject, simulation))
