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
NOTES = np.array(
    [
        "",
        "no interval: separation makes an estimate behind it infinite",
        "withheld: aliased columns leave it undetermined",
        "withheld: a predictor is missing or out of a term's domain",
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
    reason = np.select([~np.isfinite(fit), aliased, runaway], [3, 2, 1], 0)
    se, lower, upper = (np.where(reason > 0, np.nan, values) for values in (se, lower, upper))
    leading = np.concatenate([part.estimate[:LEADING] for _, part in parts[:LEADING]])[:LEADING]
    return Band(np.where(reason > 1, np.nan, fit), se, lower, upper, NOTES[reason].tolist()), leading


def _share(weights: Floats, flags: Bools) -> Floats:
    return np.asarray(weights @ flags if len(flags) == len(weights) else weights.sum() * flags[0])
