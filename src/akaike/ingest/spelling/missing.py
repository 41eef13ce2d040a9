"""Which cells are missing."""

import math
import re

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.ingest.spelling.numerals import plain_number

_NEVER_A_VALUE = ("", "#N/A", "#NV", "NaN", "<NA>")
_MARKS = ("NA", "N/A", "n.a.", "NaN", "NULL", "#N/A", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}")
_ANY_CASE = frozenset(map(str.casefold, _MARKS))
MARKS_AMONG_NUMBERS = frozenset({"", *_MARKS, *_ANY_CASE})  # whatever the config says
_WORDS = ("Na", "Nan", "Null")
UNCALCULATED = "#UNCALCULATED"  # stands for a formula whose result the workbook does not hold
SPREADSHEET_ERROR = re.compile(r"#(?!N/A)[A-Z/0]+[!?]|Err:\d{3}")


class MissingRule:
    """`missing` adds to the usual marks. With the empty text among them, or none, it is the whole list."""

    def __init__(self, listed: tuple[str, ...] | None, column: str | None = None) -> None:
        self.column = column  # if the config lists them column by column
        self.listed = listed or ()
        self.is_complete = listed is not None and (not listed or "" in listed)
        self._always = {"", *self.listed, *(() if self.is_complete else _NEVER_A_VALUE)}
        values = [plain_number(text.replace(",", ".")) for text in self.listed]
        self._values = [value for value in values if not math.isnan(value)]

    @property
    def among_numbers(self) -> set[str]:
        return self._always | MARKS_AMONG_NUMBERS

    def is_always_missing(self, text: str) -> bool:
        return text in self._always

    @staticmethod
    def is_usual_mark(text: str) -> bool:
        """Missing among numbers and dates, though it could be a level."""
        return (text.casefold() in _ANY_CASE and text not in _WORDS) or text in _NEVER_A_VALUE

    def lists(self, values: Floats) -> Bools:
        return np.isin(values, self._values) if self._values else np.zeros(len(values), dtype=bool)

    def setting(self, *more: str) -> str:
        """The config line that makes more texts missing."""
        texts = dict.fromkeys([*self.listed, *more])
        plain = [
            text if re.fullmatch(r"-?\w[\w./]*", text) else "'" + text.replace("'", "''") + "'"
            for text in texts
        ]
        listing = f"[{', '.join(plain)}]"
        return (
            f"`missing: {listing}`"
            if self.column is None
            else f"`missing: {{{_key(self.column)}: {listing}}}`"
        )


def _key(column: str) -> str:
    return column if column.isidentifier() else "'" + column.replace("'", "''") + "'"
