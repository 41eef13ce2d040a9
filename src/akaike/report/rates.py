"""With an offset the tables give means for the average row, and a reader wants them per unit."""

from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from akaike.averaging.records import Averages, Band, Curve, Effect, Influence, Mean, Outcome

SMALLEST_RATE = 0.1  # a lower one is given per 10, 100 or more units
_LEVELS: dict[type, tuple[str, ...]] = {
    Mean: ("estimate", "lower", "upper"),
    Effect: ("start_mean", "end_mean"),
    Curve: ("observed_y",),
    Band: ("fit", "lower", "upper"),
}
_DIFFERENCES: dict[type, tuple[str, ...]] = {
    Mean: ("se",),
    Effect: ("estimate", "se", "lower", "upper", "global_estimate", "global_lower", "global_upper"),
    Band: ("se",),
}

Record = TypeVar("Record", Mean, Effect, Curve, Band, Influence)


def as_rates(averages: Averages) -> Averages:
    """Ratios stay as they are, and so do predictions, which have their own rows' offsets."""
    if not any(effect.outcome.per for effect in averages.effects):
        return averages

    @cache
    def per_unit(outcome: Outcome) -> Outcome:
        means = [e.start_mean for e in averages.effects if e.outcome == outcome and np.isfinite(e.start_mean)]
        rate = np.max(outcome.in_own_units(means), initial=0) / outcome.per_amount
        power = np.ceil(np.log10(SMALLEST_RATE / rate)) if rate > 0 else 0
        return replace(outcome, per_amount=float(10 ** max(power, 0)))

    def converted(record: Record, outcome: Outcome) -> Record:
        if not outcome.per:
            return record
        factor, own = per_unit(outcome).per_amount / outcome.per_amount, vars(record)
        levels: tuple[str, ...] = _LEVELS.get(type(record), ())
        differences: tuple[str, ...] = _DIFFERENCES.get(type(record), ())
        changes: dict[str, Any]
        if outcome.log_unit:
            changes = {name: own[name] + np.log(factor) / outcome.log_unit for name in levels}
        else:
            changes = {name: own[name] * factor for name in (*levels, *differences)}
        changes |= {name: converted(band, outcome) for name, band in own.items() if isinstance(band, Band)}
        if "outcome" in own:
            changes["outcome"] = per_unit(outcome)
        return replace(record, **changes)

    names = "influences", "effects", "means", "contrasts", "curves"
    changed = {name: tuple(converted(one, one.outcome) for one in getattr(averages, name)) for name in names}
    return replace(averages, **changed)  # type: ignore[arg-type]
