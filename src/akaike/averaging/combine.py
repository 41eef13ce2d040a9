"""From each model's estimates of some targets to their average."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.means import TROUBLED_WEIGHT
from akaike.averaging.records import Band
from akaike.averaging.tail_areas import Component, tail_limits
from akaike.families.links import Link
from akaike.fitting.estimates import Estimates

LEADING = 20
STRAY_WEIGHT = 1e-5
NOTES = np.array(
    [
        "",
        "no interval: separation makes an estimate behind it infinite",
        "withheld: aliased columns leave it undetermined",
        "withheld: a predictor is missing, or so far out that a model gives no possible mean",
        "withheld: a model with almost no weight has so huge a mean that it swamps the average",
    ],
    dtype=object,
)


class Targets(NamedTuple):
    """Models by targets. The interval's parts are on the scale of `link`."""

    estimate: Floats
    variance: Floats
    link: Link
    centre: Floats
    se: Floats
    df: Floats
    is_runaway: Bools
    is_aliased: Bools


def average(ensemble: Ensemble, measure: Callable[[Estimates], Targets]) -> tuple[Band, Floats]:
    """The average, and the estimates of the leading members."""
    parts = [(members.weights, measure(members.estimates)) for members in ensemble.members]
    leading = np.concatenate([part.estimate[:LEADING] for _, part in parts[:LEADING]])[:LEADING]
    undefined = sum(_set_aside_undefined(*part) for part in parts) > STRAY_WEIGHT
    exact = parts if ensemble.pooled is None else [(np.ones(1), measure(ensemble.pooled))]
    total = sum(weights.sum() for weights, _ in exact)
    fit = np.asarray(sum(weights @ part.estimate for weights, part in exact) / total)
    se = np.sqrt(
        sum(weights @ (part.variance + (part.estimate - fit) ** 2) for weights, part in exact) / total
    )
    components = [Component(part.link, part.centre, part.se, part.df, weights) for weights, part in parts]
    lower, upper = tail_limits(components, fit, se)
    runaway = sum(_share(weights, part.is_runaway) for weights, part in parts) > TROUBLED_WEIGHT
    aliased = sum(_share(weights, part.is_aliased) for weights, part in parts) > TROUBLED_WEIGHT
    reach = np.ptp(ensemble.members[0].estimates.blueprint.response.observed) + (upper - lower)
    swamped = (fit > upper + reach) | (fit < lower - reach)
    reason = np.select([undefined, aliased, swamped, runaway], [3, 2, 4, 1], 0)
    se, lower, upper = (np.where(reason > 0, np.nan, values) for values in (se, lower, upper))
    return Band(np.where(reason > 1, np.nan, fit), se, lower, upper, NOTES[reason].tolist()), leading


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
