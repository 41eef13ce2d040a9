"""Observed against expected zeros, and against expected counts."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from akaike.arrays import Floats
from akaike.checks.records import Check, Rootogram
from akaike.checks.simulation import Simulation
from akaike.checks.subject import Subject, advised, p_text
from akaike.kinds.regression.estimation.model import FittedModel
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.solvers.linalg import masked, pseudo_inverse

TOO_MANY_P, TOO_FEW_P = 0.025, 0.01
NOTABLE_SHARE = 0.01  # of the rows
MOST_BARS = 30
STEP = 1e-5


def zeros(subject: Subject, simulation: Simulation) -> Iterator[Check]:
    model, count = subject.best, subject.candidates.n
    blueprint = model.blueprint
    if blueprint.family.kind == "continuous" or (
        blueprint.family.takes_trials and blueprint.response.trials is None
    ):
        return
    observed = int(np.sum(blueprint.response.y == 0))
    expected, variance = _expected_zeros(model)
    gap = observed - expected
    p_value = float(ndtr(-max(abs(gap) - 0.5, 0) / np.sqrt(variance + 0.1)))
    ratio = observed / expected if expected > 0.05 else None
    facts = (
        f"The data have {observed:,} zero{'s' * (observed != 1)}, and the best model expects {expected:,.1f}."
    )
    if p_value > (TOO_MANY_P if gap > 0 else TOO_FEW_P) or abs(gap) < NOTABLE_SHARE * count:
        yield Check("zeros", "pass", ratio, facts)
        return
    # Under a quasi criterion the draws are overdispersed, which makes more zeros by itself.
    if subject.ranking.c_hat > 1 and gap > 0 and observed <= count * np.mean(simulation.draws == 0):
        message = f"{facts} The overdispersion alone explains the excess."
        yield advised("zeros", "note", ratio, message, subject.adviser().wider_family())
        return
    advice = None
    if blueprint.family.is_count and observed:
        advice = subject.adviser().zero_part(hurdle=gap < 0 or bool(blueprint.distribution.zero_part))
    elif blueprint.family.takes_trials and not blueprint.family.shapes:
        advice = subject.adviser().wider_family()
    message = f"{facts} That is {'more' if gap > 0 else 'fewer'} than chance explains ({p_text(p_value)})."
    yield advised("zeros", "fail", ratio, message, advice)


def _zero_chances(model: FittedModel, eta: Floats, sides: list[Floats]) -> Floats:
    nothing, trials = np.zeros(eta.shape[1]), model.blueprint.response.trials
    return np.exp(model.blueprint.distribution.slopes(nothing, trials, eta, sides).value)


def _expected_zeros(model: FittedModel) -> tuple[float, float]:
    """Their number and its variance, less the part that fitting has already matched."""
    blueprint, active = model.blueprint, model.estimates.active
    if blueprint.groupings or active[0, blueprint.layout.smooth].any():
        # Three-point quadrature over what is still unknown of each row's linear predictor.
        reach = np.sqrt(3 * model.leverage / np.maximum(model.weights, 1e-12)).clip(
            max=3 * blueprint.mean.unit
        )
        around = _zero_chances(model, model.eta + reach * np.array([[-1], [0], [1]]), model.sides)
        chances = np.array([1, 4, 1]) / 6 @ np.where(np.isfinite(around) & (around <= 1), around, around[1])
        return float(chances.sum()), float(chances @ (1 - chances))
    chances = _zero_chances(model, model.eta, model.sides)[0]
    variance = float(chances @ (1 - chances))
    slopes = np.zeros(active.shape[1])
    for j in np.flatnonzero(active[0]):
        moved = model.parameters + STEP * (np.arange(len(slopes)) == j)
        eta, sides = blueprint.eta(moved, blueprint.fitted), blueprint.sides(moved, blueprint.fitted)
        slopes[j] = (_zero_chances(model, eta, sides).sum() - chances.sum()) / STEP
    information = DirectLikelihood(model.batch)(model.parameters, np.zeros(1, dtype=np.intp)).information
    matched = float(slopes @ pseudo_inverse(masked(information, active))[0] @ slopes)
    return float(chances.sum()), max(variance - matched, 0.05 * variance)


def rootogram(subject: Subject, simulation: Simulation) -> Rootogram | None:
    if not subject.best.blueprint.family.is_count:
        return None
    y = subject.candidates.response.y
    highest = max(float(np.quantile(y, 0.99)), 3)
    width = np.ceil((highest + 1) / MOST_BARS)
    edges = np.arange(0, highest + width + 1, width) - 0.5
    expected = np.histogram(simulation.plain_draws, edges)[0] * len(y) / simulation.draws.size
    return Rootogram(edges[:-1] + 0.5, np.histogram(y, edges)[0].astype(float), expected)
