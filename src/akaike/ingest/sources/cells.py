"""A column's cells, before anyone has decided what they mean."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from numbers import Integral, Real
from typing import Protocol

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.ingest.spelling.missing import MARKS_AMONG_NUMBERS
from akaike.ingest.spelling.numerals import read_numerals

_SAMPLE = 100
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\xad]")
_ODD_SPACES = re.compile("[\xa0\u2007\u2009\u202f]")


class Cells(Protocol):
    def plain_numbers(self, missing: Collection[str]) -> Floats | None:
        """The quick way: the values, if every cell is beyond doubt a number or one of `missing`."""

    def as_texts(self) -> "Texts": ...

    def are_empty(self) -> Bools: ...

    def matching(self, pattern: str) -> Ints:
        """The rows whose text holds this regular expression, in any case."""

    def take(self, rows: Ints) -> "Cells": ...


@dataclass(frozen=True)
class Texts:
    """Each different text once, so that the work of reading it is done once."""

    codes: Ints
    texts: list[str]
    decimal: str = ""  # the decimal mark that the file seems to use, if it shows one
    is_typed: bool = False  # whether the source stores other columns as numbers, but this one as text
    order: tuple[str, ...] | None = None  # of a categorical; empty if it has none of its own

    def plain_numbers(self, missing: Collection[str]) -> None:
        return None

    def as_texts(self) -> "Texts":
        return self

    def are_empty(self) -> Bools:
        return np.array([not text for text in self.texts], dtype=bool)[self.codes]

    def matching(self, pattern: str) -> Ints:
        search = re.compile(pattern, re.IGNORECASE).search
        return np.flatnonzero(np.array([bool(search(text)) for text in self.texts], dtype=bool)[self.codes])

    def take(self, rows: Ints) -> "Texts":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return replace(self, codes=codes, texts=[self.texts[code] for code in used.tolist()])


@dataclass(frozen=True)
class Numbers:
    """Cells that their source stores as numbers."""

    values: Floats
    decimal: str = "."

    def plain_numbers(self, missing: Collection[str]) -> Floats | None:
        return None if np.isinf(self.values).any() else self.values

    def as_texts(self) -> Texts:
        values, codes = np.unique(self.values, return_inverse=True)
        return Texts(codes, [spell(value, self.decimal) for value in values.tolist()], self.decimal)

    def are_empty(self) -> Bools:
        return np.isnan(self.values)

    def matching(self, pattern: str) -> Ints:
        return np.zeros(0, dtype=np.intp)

    def take(self, rows: Ints) -> "Numbers":
        return Numbers(self.values[rows], self.decimal)


def numbers_in(cells: Cells) -> Floats | None:
    """NaN for each cell that is no number, or None for a column that is not mostly numbers."""
    if (values := cells.plain_numbers(MARKS_AMONG_NUMBERS)) is not None:
        return values
    filled = np.flatnonzero(~cells.are_empty())
    sample = cells.take(filled[:: len(filled) // _SAMPLE + 1]).as_texts()
    texts = [text for text in sample.texts if text not in MARKS_AMONG_NUMBERS]
    if not texts or np.isnan(read_numerals(texts, sample.decimal, True)[0]).mean() > 0.5:
        return None
    whole = cells.as_texts()
    return read_numerals(whole.texts, whole.decimal, True)[0][whole.codes]


def cells_of(values: Sequence[object], decimal: str) -> Cells:
    """A column of a text file or a sheet, whose cells may each have a type of their own."""
    types = set(map(type, values))
    if float in types and all(value == "" for value in values if type(value) is not float):
        return Numbers(np.array([np.nan if value == "" else value for value in values]), decimal or ".")
    if types != {str}:  # so that 1 and TRUE stay apart
        values = [spell(value, decimal) for value in values]
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    texts = [spell(value, decimal) for value in codes]
    return Texts(np.fromiter(map(codes.__getitem__, values), np.intp, len(values)), texts, decimal)


def spell(value: object, decimal: str = ".") -> str:
    """A cell as a text file would have it."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, datetime):
        moment = value.replace(tzinfo=None)
        return str(moment.date() if moment.time() == time() else moment)
    if isinstance(value, timedelta):
        return spell(value / timedelta(days=1), decimal)
    if isinstance(value, Real) and not isinstance(value, Integral):
        return repr(float(value)).removesuffix(".0").replace(".", decimal or ".")
    return tidy(str(value))


def tidy(text: str) -> str:
    """Without the differences that nobody can see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text)))
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").strip()
