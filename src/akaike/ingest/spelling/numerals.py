"""Reads numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5."""

import math
import re
from collections.abc import Sequence

import numpy as np

from akaike.arrays import Bools, Floats

_PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_GROUPED = re.compile(r"([-+]?[1-9][0-9]{0,2}([., '\u2019])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)([.,])([0-9]+))?")
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,+-"}
_TYPOGRAPHY = {ord("\N{MINUS SIGN}"): "-", ord("\N{EN DASH}"): "-", **_FULL_WIDTH}
_OTHER_MARK = {".": ",", ",": "."}


def plain_number(text: str) -> float:
    """NaN unless the text is a finite number with at most a decimal point."""
    value = float(text) if _PLAIN.fullmatch(text) else math.nan
    return value if math.isfinite(value) else math.nan


def read_numerals(texts: Sequence[str], decimal: str, is_stated: bool) -> tuple[Floats, Bools]:
    """One column's values, NaN for what is no number, and which of them are in doubt.

    `decimal` is the mark that the file seems to use, or that the config states.
    """
    if decimal != ",":
        values = np.array([plain_number(text) for text in texts])
        others = (texts[index] for index in np.flatnonzero(np.isnan(values)).tolist())
        if all(_numeral(text)[1] is None for text in others):
            return values, np.zeros(len(texts), dtype=bool)
    values, marks, groupings = (np.array(part) for part in zip(*map(_numeral, texts), strict=True))
    is_point, is_comma = marks == ".", marks == ","
    if is_point.sum() != is_comma.sum():  # the column's own evidence comes first
        own = "." if is_point.sum() > is_comma.sum() else ","
        decimal, is_stated = own, is_stated and own == decimal
    other = _OTHER_MARK[decimal or "."]
    is_thousands = marks == f"{other}?"
    values[is_thousands] = np.round(values[is_thousands] * 1000)
    # Among whole numbers in a file of decimal points, 1,250 is safe. Nothing else is, without a precedent.
    is_safe = (
        is_stated or (groupings == other).any() or (decimal == "." and not np.isin(marks, (".", ".?")).any())
    )
    return values, (marks == other) | (is_thousands & (not is_safe))


def _numeral(text: str) -> tuple[float, str | None, str]:
    """The value, the decimal mark that it shows (followed by ? for 1.250), and its thousands separator."""
    text = text.translate(_TYPOGRAPHY)
    value = plain_number(text.replace(",", "."))
    if not math.isnan(value):
        mark = "," if "," in text else "." if "." in text else ""
        return value, mark + "?" * bool(_EITHER.fullmatch(text)), ""
    if grouped := _GROUPED.fullmatch(text):
        whole, separator, mark, fraction = grouped.groups("")
        return (
            plain_number(f"{whole.replace(separator, '')}.{fraction}"),
            mark or _OTHER_MARK.get(separator, ""),
            separator,
        )
    return math.nan, None, ""
