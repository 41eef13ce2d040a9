"""Reads dates as days since 1970."""

import math
import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from akaike.arrays import Floats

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


def read_dates(texts: Sequence[str]) -> tuple[Floats, Floats]:
    """Each text read with the day first, and with the month first. NaN where that gives no date."""
    day_first, month_first = np.full((2, len(texts)), np.nan)
    for index, text in enumerate(texts):
        if found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None):
            parts = found.groupdict("")
            if "a" in parts:
                day_first[index] = _days(parts, parts["a"], parts["b"])
                month_first[index] = _days(parts, parts["b"], parts["a"])
            else:
                day_first[index] = month_first[index] = _days(parts, parts["d"], parts["m"])
    return day_first, month_first


def _days(parts: dict[str, str], day: str, month: str) -> float:
    year, hour = int(parts["y"]), int(parts["H"] or 0)
    if len(parts["y"]) == 2:
        year += 1900 if year >= 69 else 2000
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    try:
        number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month.lower(), 0)
        moment = datetime(year, number, int(day), hour, int(parts["M"] or 0))
    except ValueError:
        return math.nan
    return ((moment - _EPOCH).total_seconds() + float(parts["S"] or 0)) / 86_400
