"""From each model's estimates of some targets to their average."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.averaging.records import Band
from akaike.averaging.tail_areas import Component, tail_limits
from akaike.boundary.quantities import Targets

STRAY_WEIGHT = 1e-5
TROUBLED_WEIGHT = 1e-3  # models that together weigh less cannot move a limit far
IMPOSSIBLE = "withheld: so far out, a model gives no possible mean"
RUNAWAY = "withheld: an estimate behind it runs off to infinity"
ALIASED = "withheld: aliased columns leave it undetermined"
SWAMPED = "withheld: a model with almost no weight has so huge a mean that it swamps the average"
SEPARATED = "no interval: separation makes an estimate behind it infinite"
UNBOUNDED = "no interval: the data set no limit to it"
UNHELD = "no interval: no averaged model holds it"


class Votes(NamedTuple):
    """Some models' targets. The weights are relative, and 0 leaves a model out of the interval."""

    targets: Targets
    weights: Floats
    interval_weights: Floats
    stand_in: Targets | None = None  # the same from finite fits, for the intervals of those that ran away


def average(votes: Sequence[Votes], exact: Targets | None, confidence: float, reach: float = np.inf) -> Band:
    """`exact` is a pooled model that the votes sample. A sound average is within `reach` of its interval."""
    if any(vote.stand_in for vote in votes):
        return _with_stand_ins(votes, confidence, reach)
    total = sum(vote.weights.sum() for vote in votes)
    parts = [(vote.weights / total, vote.targets) for vote in votes]
    undefined = sum(_set_aside_undefined(*part) for part in parts) > STRAY_WEIGHT
    aliased = sum(_share(weights, part.is_aliased) for weights, part in parts) > TROUBLED_WEIGHT
    moments = parts if exact is None else [(np.ones(1), exact)]
    fit = np.asarray(sum(weights @ part.estimate for weights, part in moments))
    se = np.sqrt(sum(weights @ (part.variance + (part.estimate - fit) ** 2) for weights, part in moments))
    lower, upper, doubts = _interval(votes, fit, se, confidence)
    swamped = np.maximum(fit - upper, lower - fit) > reach + (upper - lower)
    has_run_away = sum(_share(weights, part.is_runaway) for weights, part in parts) > STRAY_WEIGHT
    troubles = {
        RUNAWAY: undefined & has_run_away,
        IMPOSSIBLE: undefined,
        ALIASED: aliased,
        SWAMPED: swamped,
    } | doubts
    worst = np.select(list(troubles.values()), np.arange(len(troubles)), -1)
    se, lower, upper = (np.where(worst < 0, values, np.nan) for values in (se, lower, upper))
    notes = np.array([*troubles, ""], dtype=object)[worst].tolist()
    return Band(np.where(undefined | aliased | swamped, np.nan, fit), se, lower, upper, notes)


def _with_stand_ins(votes: Sequence[Votes], confidence: float, reach: float) -> Band:
    """A stand-in shows how far from a limit the truth may lie, but the limit itself fits best of all.

    So the interval spans two: the stand-ins', and the models' own with whatever is at a limit as certain.
    """
    finite, certain = [], []
    for own, weights, interval_weights, stand_in in votes:
        other = stand_in or own
        is_lent = own.is_runaway & ~other.is_runaway
        own = own._replace(
            variance=np.where(is_lent, other.variance, own.variance), is_runaway=own.is_runaway & ~is_lent
        )
        finite.append(Votes(own._replace(centre=other.centre, se=other.se), weights, interval_weights))
        certain.append(Votes(own._replace(se=np.where(is_lent, 0, own.se)), weights, interval_weights))
    band = average(finite, None, confidence, reach)
    lower, upper, _ = _interval(certain, band.fit, band.se, confidence)
    lower, upper = np.fmin(lower, band.fit), np.fmax(upper, band.fit)
    return replace(band, lower=np.minimum(band.lower, lower), upper=np.maximum(band.upper, upper))


def _interval(
    votes: Sequence[Votes], fit: Floats, se: Floats, confidence: float
) -> tuple[Floats, Floats, dict[str, Bools]]:
    """The limits, and where each reason to distrust them holds."""
    total = sum(vote.interval_weights.sum() for vote in votes)
    if not total:
        return fit, fit, {UNHELD: np.ones(len(fit), dtype=bool)}
    components, loose = [], np.zeros(len(fit))
    for part, _, weights, _ in votes:
        loose += _share(weights / total, part.is_runaway | part.is_aliased)
        if weights.any():
            held = slice(None) if weights.all() else weights > 0
            components.append(
                Component(part.link, part.centre[held], part.se[held], part.df[held], weights[held])
            )
    lower, upper = tail_limits(components, fit, se, confidence)
    return lower, upper, {SEPARATED: loose > TROUBLED_WEIGHT, UNBOUNDED: ~np.isfinite(upper - lower)}


def _set_aside_undefined(weights: Floats, targets: Targets) -> Floats:
    """Zeroes what a model cannot estimate, lest one without weight spoil the average. Gives that weight."""
    if np.isfinite(weights @ targets.variance + weights @ targets.estimate).all():
        return np.zeros(targets.estimate.shape[1])
    is_undefined = ~np.isfinite(targets.estimate + targets.variance)
    for values in (targets.estimate, targets.variance, targets.centre, targets.se):
        values[is_undefined] = 0
    return weights @ is_undefined


def _share(weights: Floats, flags: Bools) -> Floats:
    return np.asarray(weights @ flags if len(flags) == len(weights) else weights.sum() * flags[0])
