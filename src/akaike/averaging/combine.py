"""From each model's estimates of some targets to their average."""

from collections.abc import Callable
from typing import cast

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.records import Band
from akaike.averaging.tail_areas import Component, tail_limits
from akaike.boundary.estimates import Estimates
from akaike.boundary.quantities import Predictive, Targets

LEADING = 20
STRAY_WEIGHT = 1e-5
TROUBLED_WEIGHT = 1e-3  # models that together weigh less cannot move a 95% limit far
IMPOSSIBLE = "withheld: so far out, a model gives no possible mean"
ALIASED = "withheld: aliased columns leave it undetermined"
SWAMPED = "withheld: a model with almost no weight has so huge a mean that it swamps the average"
SEPARATED = "no interval: separation makes an estimate behind it infinite"
UNBOUNDED = "no interval: the data set no limit to it"


def average(ensemble: Ensemble, measure: Callable[[Predictive, Estimates], Targets]) -> tuple[Band, Floats]:
    """The average, and the estimates of the leading members."""
    parts = [(m.weights, measure(cast(Predictive, m.space), m.estimates)) for m in ensemble.members]
    first = cast(Predictive, ensemble.members[0].space)
    leading = np.concatenate([part.estimate[:LEADING] for _, part in parts[:LEADING]])[:LEADING]
    undefined = sum(_set_aside_undefined(*part) for part in parts) > STRAY_WEIGHT
    exact = parts if ensemble.pooled is None else [(np.ones(1), measure(first, ensemble.pooled))]
    total = sum(weights.sum() for weights, _ in exact)
    fit = np.asarray(sum(weights @ part.estimate for weights, part in exact) / total)
    se = np.sqrt(
        sum(weights @ (part.variance + (part.estimate - fit) ** 2) for weights, part in exact) / total
    )
    components = [Component(part.link, part.centre, part.se, part.df, weights) for weights, part in parts]
    lower, upper = tail_limits(components, fit, se)
    runaway = sum(_share(weights, part.is_runaway) for weights, part in parts) > TROUBLED_WEIGHT
    aliased = sum(_share(weights, part.is_aliased) for weights, part in parts) > TROUBLED_WEIGHT
    reach = np.ptp(first.response.observed) + (upper - lower)
    swamped = (fit > upper + reach) | (fit < lower - reach)
    troubles = {IMPOSSIBLE: undefined, ALIASED: aliased, SWAMPED: swamped, SEPARATED: runaway}
    troubles[UNBOUNDED] = ~np.isfinite(upper - lower)
    worst = np.select(list(troubles.values()), np.arange(len(troubles)), -1)
    se, lower, upper = (np.where(worst < 0, values, np.nan) for values in (se, lower, upper))
    notes = np.array([*troubles, ""], dtype=object)[worst].tolist()
    return Band(np.where(undefined | aliased | swamped, np.nan, fit), se, lower, upper, notes), leading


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
