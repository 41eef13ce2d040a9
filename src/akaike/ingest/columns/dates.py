"""Reads a column as dates: in which order they are written, and in which century they fall."""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.errors import AkaikeError, listed
from akaike.ingest.columns.quantities import refuse_strays
from akaike.ingest.columns.reading import Reading
from akaike.ingest.spelling.dates import ORDERS, Dates, years_of

_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
_LATEST_SURE_YEAR = 2030  # fixed, so that a file reads the same whenever it is run
_MANY_YEARS = 12 * 365


def days(reading: Reading, fitted: Floats | None = None) -> Floats:
    """A value for each of the reading's texts. Years of two digits fall nearest to any `fitted` days."""
    dates = reading.dates
    refuse_strays(reading, ~dates.is_date, "dates")
    if fitted is not None:
        dates = reading.dates_from(round(float(years_of(fitted).mean())) - 50)
    found = _in_one_order(reading, dates)
    if fitted is None and reading.settings.earliest_year is None:
        _refuse_unclear_century(reading, years_of(found), dates.has_short_year)
    return found


def are_clear(reading: Reading) -> bool:
    try:
        days(reading)
    except AkaikeError:
        return False
    return True


def _in_one_order(reading: Reading, dates: Dates) -> Floats:
    by_order = dict(zip(ORDERS, np.where(reading.is_blank, np.nan, dates.days), strict=True))
    stated = reading.settings.date_order
    if stated == "ymd" and not dates.has_short_year.any():
        stated = None  # it is meant for another column
    misfits = {
        order: np.isnan(by_order[order]) & ~reading.is_blank for order in ([stated] if stated else ORDERS)
    }
    possible = {order: by_order[order] for order, misfit in misfits.items() if not misfit.any()}
    if not stated and "ymd" in possible and _is_year_last(reading, possible):
        del possible["ymd"]
    if not possible:
        order = min(misfits, key=lambda order: misfits[order].sum())
        raise reading.problem(
            misfits[order],
            f", which is no date with the {_FIRST[order]} first, as the others are read. "
            "Write dates as 2024-03-01.",
        )
    first, *others = possible.values()
    if others and (differ := (np.array(others) != first).any(axis=0) & ~reading.is_blank).any():
        doubt = "the year could be first or last" if "ymd" in possible else "day and month could be swapped"
        choices = " or ".join(f"`date_order: {order}`" for order in possible)
        raise reading.problem(differ, f", where {doubt}. Set {choices}, or write dates as 2024-03-01.")
    return np.asarray(first)


def _is_year_last(reading: Reading, possible: dict[str, Floats]) -> bool:
    """Whether the year first would scatter one season over many years, as for 13/05/24 to 28/06/24."""
    filled = ~reading.is_blank
    spans = {order: float(np.ptp(days[filled])) for order, days in possible.items()}
    year_first = spans.pop("ymd")
    if spans and all(any(map(str.isalpha, text[:6])) for text in reading.chosen(filled)):
        return year_first >= min(spans.values())  # 13-May-24 is how spreadsheets write dates
    return bool(spans) and year_first > max(_MANY_YEARS, 3 * min(spans.values()))


def _refuse_unclear_century(reading: Reading, years: Floats, is_short: Bools) -> None:
    unclear = is_short & (years > _LATEST_SURE_YEAR)
    if len(in_full := years[~is_short & ~np.isnan(years)]):
        unclear |= is_short & (years > in_full.max() + 50)
    if unclear.any():
        year = int(years[unclear].min())
        raise reading.problem(
            unclear,
            f", where the century is not clear: {listed([year - 100, year])} are written alike. Give the "
            f"first year of the study, as in `earliest_year: {year - 100}`, or write dates as 2024-03-01.",
        )
