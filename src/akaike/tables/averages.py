"""The tables of coefficients, means, contrasts and curves."""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import zip_longest

import numpy as np

from akaike.averaging.records import Coefficient, Curve, Effect, Mean, ModelCoefficient, Setting, joined
from akaike.tables.columns import Columns, columns_of


def coefficients_table(coefficients: Sequence[Coefficient]) -> Columns:
    return columns_of(coefficients, *(field.name for field in fields(Coefficient)))


def models_table(coefficients: Sequence[ModelCoefficient]) -> Columns:
    return columns_of(coefficients, *(field.name for field in fields(ModelCoefficient)))


def effects_table(effects: Sequence[Effect]) -> Columns:
    return {name: column for name, column in contrasts_table(effects).items() if name not in ("within", "at")}


def contrasts_table(effects: Sequence[Effect]) -> Columns:
    numbers = "estimate", "se", "lower", "upper", "global_estimate", "global_lower", "global_upper"
    shown = [_as_ratio(effect) if effect.outcome.is_relative else effect for effect in effects]
    return {
        **_outcomes(effects, "level"),
        "predictor": [effect.predictor for effect in effects],
        "from": [effect.start for effect in effects],
        "to": [effect.end for effect in effects],
        "within": [", ".join(effect.within) for effect in effects],
        "at": [_place(effect.at, effect.against) for effect in effects],
        **columns_of(shown, *numbers, "ratio", "ratio_lower", "ratio_upper", "note"),
    }


def means_table(means: Sequence[Mean]) -> Columns:
    return {
        **_outcomes(means, "response_level"),
        **columns_of(means, "predictor", "level"),
        "within": [", ".join(mean.within) for mean in means],
        "at": [_place(mean.at) for mean in means],
        **columns_of(means, "estimate", "se", "lower", "upper", "note"),
    }


def curves_table(curves: Sequence[Curve]) -> Columns:
    points = [curve for curve in curves for _ in curve.x]
    table = {
        **_outcomes(points, "level"),
        "predictor": [curve.predictor for curve in points],
        "x": [curve.setting(x) for curve in curves for x in curve.x.tolist()],
        "within": [", ".join(curve.within) for curve in points],
        "at": [_place(curve.at) for curve in points],
    }
    averaged, whole = joined([c.averaged for c in curves]), joined([c.global_model for c in curves])
    numbers = {"estimate": averaged.fit, "lower": averaged.lower, "upper": averaged.upper}
    numbers |= {"global_estimate": whole.fit, "global_lower": whole.lower, "global_upper": whole.upper}
    is_ratio = np.array([curve.outcome.is_relative for curve in points], dtype=bool)
    with np.errstate(over="ignore"):
        shown = {name: np.where(is_ratio, np.exp(x), x) for name, x in numbers.items()}
    return table | {name: np.where(np.isinf(x), np.nan, x) for name, x in shown.items()}


def _outcomes(records: Sequence[Effect | Mean | Curve], level: str) -> Columns:
    """The columns that tell several quantities apart, where there are several."""
    table = {"quantity": [one.outcome.name for one in records], level: [one.outcome.level for one in records]}
    return {name: column for name, column in table.items() if len(set(column)) > 1}


def _place(at: Sequence[Setting], against: Sequence[Setting | None] = ()) -> str:
    """Such as `after - before, north`."""
    return ", ".join(
        " - ".join(one if isinstance(one, str) else f"{one:.12g}" for one in pair if one is not None)
        for pair in zip_longest(at, against)
    )


def _as_ratio(effect: Effect) -> Effect:
    ends = {end: getattr(effect, f"ratio_{end}") for end in ("lower", "upper")}
    ends |= {f"global_{end}": getattr(effect, f"global_ratio_{end}") for end in ("lower", "upper")}
    se = effect.se * effect.ratio
    return replace(effect, estimate=effect.ratio, se=se, global_estimate=effect.global_ratio, **ends)
