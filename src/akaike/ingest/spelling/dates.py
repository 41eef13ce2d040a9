"""Reads dates as days since 1970."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from akaike.arrays import Bools, Floats

ORDERS = ("dmy", "mdy", "ymd")
USUAL_EARLIEST_YEAR = 1969

_EPOCH = datetime(1970, 1, 1)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name[:end]: number for number, name in enumerate(_MONTHS, 1) for end in (3, 4, None)}
_TIME = (
    r"(?:(?:T|,? +)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AP]M)?(?:Z| ?UTC|[-+]\d\d:?\d\d)?)?"
)
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<y>[12]\d{3})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
        r"(?P<a>\d\d?)(?P<s>[-/.]) ?(?P<b>\d\d?)(?P=s) ?(?P<y>[12]\d{3})",
        r"(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<y>\d\d)",
        r"(?P<a>\d\d)(?P<s>[-.])(?P<b>\d\d)(?P=s)(?P<y>\d\d)",  # 1.2.10 is more likely a plot's code
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>[a-z]{3,9})\.?,?[-/ ]?(?P<y>[12]\d{3}|\d\d)",
        r"(?P<m>[a-z]{3,9})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>[12]\d{3})",
    )
]
_DATE_HEADER = re.compile(
    r"(^|[\W_])(date|datum|fecha|dato|datetime|timestamp)($|[\W_])|[a-z](?-i:Date)$", re.I
)
_COMPACT = re.compile(r"(1[7-9]\d\d|20\d\d)(\d\d)(\d\d)")
_SERIAL_ZERO = datetime(1899, 12, 30)
_SERIALS = (25_569, 55_000)  # 1970 to 2050, which is past any count of days since 1970


@dataclass(frozen=True)
class Dates:
    days: Floats  # a row for each of ORDERS, with NaN where a text is no date in that order
    has_short_year: Bools

    @property
    def is_date(self) -> Bools:
        return np.asarray(~np.isnan(self.days).all(axis=0))


def read_dates(texts: Sequence[str], earliest_year: int = USUAL_EARLIEST_YEAR) -> Dates:
    """A year of two digits falls in the hundred from `earliest_year`."""
    days, is_short = np.full((len(ORDERS), len(texts)), np.nan), np.zeros(len(texts), dtype=bool)
    for index, text in enumerate(texts):
        if found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None):
            parts = found.groupdict("")
            year, is_short[index] = parts["y"], len(parts["y"]) == 2
            first, second = (parts["a"], parts["b"]) if "a" in parts else (parts["d"], parts["m"])
            days[:, index] = _days(parts, year, second, first, earliest_year)
            if "a" in parts:
                days[1, index] = _days(parts, year, first, second, earliest_year)
            if is_short[index] and len(first) == 2:
                days[2, index] = _days(parts, first, second, year, earliest_year)
            elif is_short[index] or "a" in parts:
                days[2, index] = np.nan
    return Dates(days, is_short)


def names_dates(header: str) -> bool:
    return bool(_DATE_HEADER.search(header))


def number_as_date(text: str, value: float) -> str:
    """20240313, or a spreadsheet's 45364, written out. Any other text stays as it is."""
    if compact := _COMPACT.fullmatch(text):
        return "-".join(compact.groups())
    if _SERIALS[0] <= value < _SERIALS[1]:
        return str(_SERIAL_ZERO + timedelta(seconds=round(value * 86_400)))
    return text


def years_of(days: Floats) -> Floats:
    """NaN stays NaN."""
    years = np.floor(np.nan_to_num(days)).astype(int).astype("datetime64[D]").astype("datetime64[Y]")
    return np.where(np.isnan(days), np.nan, years.astype(int) + 1970)


def _days(parts: dict[str, str], year_text: str, month: str, day: str, earliest_year: int) -> float:
    year, hour = int(year_text), int(parts["H"] or 0)
    if len(year_text) == 2:
        year = earliest_year + (year - earliest_year) % 100
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    try:
        number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month.lower(), 0)
        moment = datetime(year, number, int(day), hour, int(parts["M"] or 0))
    except ValueError:
        return math.nan
    return ((moment - _EPOCH).total_seconds() + float(parts["S"] or 0)) / 86_400
