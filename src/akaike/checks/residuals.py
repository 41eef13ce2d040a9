"""What the quantile residuals say of the best model's distribution, shape and spread."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc, ndtri

from akaike.arrays import Floats
from akaike.boundary.predictors import Predictor, predictors_of, thinned
from akaike.checks.records import Check, Residuals
from akaike.checks.simulation import Simulation
from akaike.checks.subject import Subject, advised, p_text
from akaike.formula.hierarchy import are_alternatives, is_smooth
from akaike.formula.structure import DEFAULT_BASIS_SIZE, Expression, Term

# Anderson-Darling's 5% point, and its 1% point when the location and the scale were estimated.
DISCRETE_LIMIT, CONTINUOUS_LIMIT = 2.49, 1.2
LEVEL = 0.04
# With many rows, a departure can be certain and yet too small to matter.
NOTABLE_GAP, NOTABLE_SHARE = 0.025, 0.005
MOST_POINTS, MOST_PANELS = 2000, 12


def residuals_to_draw(subject: Subject, simulation: Simulation) -> Residuals:
    shown, model = thinned(len(simulation.rows), MOST_POINTS), simulation.model
    rows = simulation.rows[shown]
    used = {name for term in subject.adviser().spec.formula.terms for name in term.columns}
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
    yield _distribution(subject, simulation)
    scores = ndtri(simulation.quantiles)
    yield from _pattern(subject, simulation, scores)
    yield from _spread(subject, simulation, scores)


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


def _other_family(subject: Subject, simulation: Simulation) -> tuple[str, str] | None:
    """The first family that suits the response and is not yet among the candidates."""
    response, family = subject.candidates.response, simulation.model.family
    tried = {spec.family for spec in subject.candidates.specs}
    if response.trials is not None:
        choices = ["betabinomial"]
    elif family.is_count:
        choices = ["negbin", "negbin1"] * bool(family.shapes or np.mean(simulation.model.pearson**2) > 1)
    elif family.kind == "continuous" and response.y.min() > 0:
        choices = ["beta"] * bool(response.y.max() < 1) + ["gamma", "lognormal", "gaussian"]
    elif family.kind == "continuous" and response.y.min() == 0:
        # These have another kind of likelihood, so they replace the family and cannot stand beside it.
        is_whole = np.all(response.y == np.round(response.y))
        name = "tweedie" if not is_whole else "binomial" if response.y.max() == 1 else "negbin"
        return subject.adviser().setting_family(name)
    else:
        choices = []
    return next((subject.adviser().family(name) for name in choices if name not in tried), None)


def _pattern(subject: Subject, simulation: Simulation, scores: Floats) -> Iterator[Check]:
    predictors = predictors_of(subject.candidates.specs, subject.candidates.table)
    if not predictors:
        return
    trends = [
        _trend(scores, p.settings[simulation.rows], None if p.is_categorical else 3) for p in predictors
    ]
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


def _freer_term(subject: Subject, predictor: Predictor) -> tuple[str, str] | None:
    adviser, name = subject.adviser(), Expression("name", predictor.name)
    held = adviser.spec.formula.terms
    if not subject.candidates.subsets and not any(predictor.name in term.columns for term in held):
        is_coded = predictor.is_categorical and predictor.column.kind != "factor"
        return adviser.terms(
            "more", [Term((Expression("call", "factor", (name,)) if is_coded else name,))], []
        )
    if predictor.is_categorical:
        return None
    if any(is_smooth(term) and predictor.name in term.columns for term in subject.candidates.terms):
        return None
    smooth = Term((Expression("call", "s", (name, Expression("number", str(DEFAULT_BASIS_SIZE)))),))
    replaced = [t for t in held if are_alternatives(smooth, t) or t.columns == (predictor.name,)]
    return adviser.terms("curved", [smooth], [] if subject.candidates.subsets else replaced)


def _spread(subject: Subject, simulation: Simulation, scores: Floats) -> Iterator[Check]:
    fitted = simulation.model.fixed_eta[0, simulation.rows]
    if np.ptp(fitted) == 0 or (
        subject.candidates.response.trials is None and simulation.model.family.takes_trials
    ):
        return
    p_value, share = _trend(np.abs(scores), fitted, 1)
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


def _trend(values: Floats, against: Floats, degree: int | None) -> tuple[float, float]:
    """The p-value, and the share of variance, of a polynomial in the ranks or of the means by level."""
    _, codes, sizes = np.unique(against, return_inverse=True, return_counts=True)
    values = values - values.mean()
    if degree is None or len(sizes) <= degree + 1:
        explained, df = np.sum(np.bincount(codes, values) ** 2 / sizes), len(sizes) - 1
    else:
        ranks = (np.cumsum(sizes) - 0.5 * sizes)[codes] / len(values) - 0.5
        explained, df = np.sum((values @ np.linalg.qr(np.vander(ranks, degree + 1))[0]) ** 2), degree
    share = float(explained / (values @ values))
    return (float(chdtrc(df, share * (len(values) - 1))) if df else 1.0), share
