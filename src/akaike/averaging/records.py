"""What averaging hands on. A withheld number is NaN, and `note` gives the reason."""

from dataclasses import dataclass

from akaike.arrays import Floats


@dataclass(frozen=True)
class Coefficient:
    coefficient: str
    full: float
    full_se: float
    conditional: float
    conditional_se: float
    note: str = ""


@dataclass(frozen=True)
class Effect:
    predictor: str
    start: str | float  # a level or a date as text, or a number
    end: str | float
    span: str  # "quartiles", "range" or "levels"
    estimate: float
    se: float
    lower: float
    upper: float
    global_estimate: float
    global_lower: float
    global_upper: float
    note: str = ""


@dataclass(frozen=True)
class Band:
    """Estimates on the response scale, with 95% intervals."""

    fit: Floats
    se: Floats
    lower: Floats
    upper: Floats
    note: list[str]


@dataclass(frozen=True)
class Curve:
    """Predictions along one predictor, with other numbers at their median and factors at their mode."""

    predictor: str
    kind: str  # number, factor or date (days since 1970)
    levels: tuple[str, ...]
    x: Floats  # for a factor, the index into `levels`
    averaged: Band
    global_model: Band
    candidates: Floats  # a row for each of the leading models, in the order of the ranking
    observed_x: Floats  # thinned when there are many rows
    observed_y: Floats


@dataclass(frozen=True)
class Averages:
    response: str  # the column's name, or the expression
    is_proportion: bool  # predictions are probabilities of success
    success: str  # the level that counts as success, for a two-level text response
    coefficients: tuple[Coefficient, ...]
    effects: tuple[Effect, ...]
    predictions: Band | None  # None for models that make none
    predicts_new_rows: bool
    curves: tuple[Curve, ...]  # the best supported predictors first
