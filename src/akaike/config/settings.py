"""One dataset's settings, as checked values. Formulas are still text."""

from dataclasses import dataclass, field
from typing import Any

CRITERIA = ("AIC", "AICc", "BIC", "QAIC", "QAICc")


@dataclass(frozen=True)
class ModelSettings:
    """A named model, or the `all_subsets` formula, with the dataset's defaults filled in."""

    name: str
    formula: str
    family: str = "gaussian"
    link: str | None = None
    options: dict[str, Any] = field(default_factory=dict)  # the keys that its kind declares


@dataclass(frozen=True)
class Settings:
    name: str
    models: tuple[ModelSettings, ...]
    is_all_subsets: bool = False  # then `models` holds the global model alone
    folder: str = "."  # `data` and `predict` are relative to it
    data: tuple[str, ...] = ()  # paths or globs, as typed
    predict: str | None = None
    keep: tuple[str, ...] = ()
    max_terms: int | None = None
    exclusive: tuple[tuple[str, ...], ...] = ()
    criterion: str = "auto"
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    missing: tuple[str, ...] | None = None
    missing_in: dict[str, tuple[str, ...]] = field(default_factory=dict)  # `missing`, given by column
    labels: dict[str, str] = field(default_factory=dict)
    title: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None  # "." or ","
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    earliest_year: int | None = None  # two-digit years fall in the hundred years from it
    total_rows: str | None = None  # "drop" or "keep"
    repeated_rows: str | None = None  # likewise
    resamples: int | None = None  # None is `auto`
    seed: int = 1973
    leave_out: tuple[str, ...] | None = None  # None is the columns named like a site or a year
    responses: tuple[str, ...] = ()
    by: str | None = None
    join: tuple[dict[str, Any], ...] = ()  # each has `data`, and perhaps `key`, `sheet` and `encoding`
    gather: dict[str, Any] = field(default_factory=dict)  # empty, or `columns`, `names` and `values`
    derive: dict[str, str] = field(default_factory=dict)
    filter: str | None = None
    frequencies: str | None = None
    tree: str | None = None  # also where no model uses it, since a repair may
    confidence: float = 0.95
    average_over: dict[str, float] = field(default_factory=dict)  # empty, or one of delta and weight
    standardise: str | None = None  # "sd" or "2sd"
    c_hat: float | None = None  # only with QAIC and QAICc
    sampling: dict[str, tuple[str, ...]] = field(default_factory=dict)  # an absent part is found by name
    repairs: bool = True
    pdf: bool = True
    figures: dict[str, Any] = field(default_factory=dict)  # may have `formats`, and `width` in millimetres
    table_rows: int | str | None = None  # a number, or "all"
    # Not a key: the DataFrames that `compare` was given under `join`, by the names that `join` has for them.
    tables: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
