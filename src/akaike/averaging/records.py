"""What averaging hands on. A withheld number is NaN, and `note` gives the reason."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from akaike.arrays import Floats
from akaike.frame.table import date_text

Setting = str | float  # a level or a date as text, or a number


@dataclass(frozen=True)
class Outcome:
    """A headline quantity, with all that it takes to speak of it."""

    name: str
    level: str  # the category, for a category's chance
    words: str  # with {response} and {level} to fill in; "" for the response's mean
    response: str  # the column or the expression, without any logarithm around it
    ratio: str  # "ratio", "odds ratio", "hazard ratio"..., or "" where ratios are not given
    log_unit: float = 0  # where estimates are logarithms, the natural logarithm of their base
    is_relative: bool = False  # only ratios have a meaning, so there are no means
    is_proportion: bool = False
    is_binary: bool = False
    success: str = ""  # the level that counts as success, for a two-level text response
    per: str = ""  # what the offset measures, such as "effort"
    per_amount: float = 1  # how much of it a mean refers to: that of the average row

    def in_own_units(self, estimates: ArrayLike) -> Floats:
        """Geometric means, or ratios, in place of logarithms."""
        return np.asarray(np.exp(self.log_unit * np.asarray(estimates)) if self.log_unit else estimates)


@dataclass(frozen=True)
class Coefficient:
    coefficient: str
    full: float
    full_se: float
    conditional: float
    conditional_se: float
    lower: float
    upper: float
    note: str = ""


@dataclass(frozen=True)
class ModelCoefficient:
    model: str
    coefficient: str
    estimate: float
    se: float
    lower: float
    upper: float
    note: str = ""


@dataclass(frozen=True)
class Mean:
    outcome: Outcome
    predictor: str
    level: Setting
    within: tuple[str, ...]
    at: tuple[Setting, ...]
    estimate: float
    se: float
    lower: float
    upper: float
    note: str = ""


@dataclass(frozen=True)
class Effect:
    """The change in a mean as one predictor moves, perhaps with others held `at` some settings."""

    outcome: Outcome
    predictor: str
    start: Setting
    end: Setting
    span: str  # "quartiles", "range" or "levels"
    within: tuple[str, ...]
    at: tuple[Setting, ...]
    against: tuple[Setting | None, ...]  # where not None, the effect there is taken from the one `at`
    estimate: float
    se: float
    lower: float
    upper: float
    global_estimate: float
    global_lower: float
    global_upper: float
    ratio: float
    ratio_lower: float
    ratio_upper: float
    global_ratio: float
    global_ratio_lower: float
    global_ratio_upper: float
    start_mean: float  # NaN for a difference of effects
    end_mean: float
    note: str = ""

    @property
    def is_difference(self) -> bool:
        return any(other is not None for other in self.against)


@dataclass(frozen=True)
class Band:
    """Estimates with their intervals."""

    fit: Floats
    se: Floats
    lower: Floats
    upper: Floats
    note: list[str]


def joined(bands: Sequence[Band]) -> Band:
    fit, se, lower, upper = np.hstack([np.zeros((4, 0)), *([b.fit, b.se, b.lower, b.upper] for b in bands)])
    return Band(fit, se, lower, upper, [note for band in bands for note in band.note])


def blank(count: int) -> Band:
    fit, se, lower, upper = np.full((4, count), np.nan)
    return Band(fit, se, lower, upper, [""] * count)


@dataclass(frozen=True)
class Predictions:
    quantity: str
    levels: tuple[str, ...]  # the categories, or ("",)
    bands: tuple[Band, ...]  # for each of those


@dataclass(frozen=True)
class Curve:
    """Means over the fitted rows along one predictor. A relative outcome is 0 at its reference."""

    outcome: Outcome
    predictor: str
    kind: str  # number, factor or date (days since 1970)
    levels: tuple[str, ...]
    is_logged: bool  # the models take the predictor's logarithm
    within: tuple[str, ...]
    at: tuple[Setting, ...]
    x: Floats  # for a factor, the index into `levels`
    averaged: Band
    global_model: Band
    observed_x: Floats  # of the rows nearest to `at`, and thinned when there are many
    observed_y: Floats

    def setting(self, x: float) -> Setting:
        if self.levels:
            return self.levels[int(x)]
        return date_text(round(x)) if self.kind == "date" else x


@dataclass(frozen=True)
class Influence:
    """A term, and the columns that move an outcome together through it."""

    term: str
    outcome: Outcome
    columns: tuple[str, ...]
    is_interaction: bool  # its support says that they interact, and not only that they matter


@dataclass(frozen=True)
class Averages:
    response: str  # the column's name, or the expression
    is_proportion: bool  # predictions are probabilities of success
    success: str  # the level that counts as success, for a two-level text response
    confidence: float
    average_over: dict[str, float]
    averaged_models: int
    standardise: str | None
    coefficients: tuple[Coefficient, ...]
    models: tuple[ModelCoefficient, ...]  # of the leading models
    r2: Floats  # of the same
    influences: tuple[Influence, ...]
    effects: tuple[Effect, ...]  # those of `contrasts` that start from the reference, within nothing
    means: tuple[Mean, ...]
    contrasts: tuple[Effect, ...]
    curves: tuple[Curve, ...]  # the best supported predictors first, and then the interactions
    predicted: tuple[Predictions, ...]  # the first is `fit`; none for models that make none
    predicts_new_rows: bool
    rows: dict[str, Floats]  # the best model's fitted values and residuals, where it has them

    @property
    def predictions(self) -> Band | None:
        return self.predicted[0].bands[0] if self.predicted else None
