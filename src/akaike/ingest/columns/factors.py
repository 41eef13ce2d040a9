"""Reads a column as a factor: which texts are one level, and in what order the levels go."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.config.problems import shown
from akaike.errors import listed
from akaike.frame.table import date_text
from akaike.ingest.columns.reading import Reading
from akaike.ingest.sources.cells import spell, tidy
from akaike.ingest.sources.headers import folded
from akaike.ingest.spelling.missing import SPREADSHEET_ERROR
from akaike.ingest.spelling.numerals import plain_number

Coding = tuple[Ints, tuple[str, ...]]  # each row's code, and the levels

_WHOLE = re.compile(r"([-+]?[0-9]{1,40})(?:\.0*)?")
_FORMATTING = re.compile(
    r"\x1b\[[0-9;]*m|</?(?:b|i|u|em|strong)>|&nbsp;|\*\*?(\w[^*]*)\*\*?"
)  # left by pasting
_CODE = re.compile("[A-Z][A-Z0-9]{0,3}")
_CODE_LIKE_NA = re.compile("[A-Z][A-Z]|N[A-Z][A-Z0-9]")
_CLOSED_SETS = (  # in which NA has no place
    {"Y", "N", "YES", "NO"},
    {"N", "NE", "E", "SE", "S", "SW", "W", "NW", "NNE", "ENE", "ESE", "SSE", "SSW", "WSW", "WNW", "NNW"},
    {"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"},
)


def text_levels(reading: Reading) -> Coding:
    is_level = ~reading.is_absent
    if not reading.rule.is_complete:
        _refuse_marks(reading, is_level)
        is_level &= reading.where("NA".__ne__)
    levels = list(reading.chosen(is_level))
    _refuse_near_twins(reading, levels)
    order = {level: rank for rank, level in enumerate(reading.parts[0].order or ())}
    levels.sort(key=lambda level: (order.get(level, len(order)), folded(level), level))
    return _coding(reading, reading.texts, is_level, levels)


def number_levels(reading: Reading) -> Coding:
    """1 and 1.0 are one level, but the codes 1.1 and 1.10 are two. Any text comes after the numbers."""
    is_level = ~reading.is_blank
    spellings: dict[object, str] = {}
    labels = [
        spellings.setdefault(_identity(label), label) if used else ""
        for label, used in zip(_number_labels(reading), is_level.tolist(), strict=True)
    ]
    _refuse_near_twins(reading, list(reading.chosen(is_level & np.isnan(reading.numbers))))
    values = dict(zip(labels, np.nan_to_num(reading.numbers, nan=np.inf).tolist(), strict=True))
    levels = sorted(spellings.values(), key=lambda level: (values[level], folded(level), level))
    return _coding(reading, labels, is_level, levels)


def date_levels(reading: Reading, days: Floats) -> Coding:
    labels, is_level = _date_labels(days), ~np.isnan(days)
    return _coding(reading, labels, is_level, sorted(set(labels) - {""}))


def given_levels(reading: Reading, levels: Sequence[str], advice: str, days: Floats | None = None) -> Coding:
    """Codes into levels that are already known. `advice` ends the message about any other cell."""
    levels = list(dict.fromkeys(tidy(level) for level in levels if level))
    exact = {level: level for level in levels}
    alike = _unique([_identity(_loosely(level)) for level in levels], levels)
    equal = _unique([plain_number(level) for level in levels], levels)
    own = _number_labels(reading) if days is None else _date_labels(days)
    labels = [
        exact.get(text) or exact.get(label) or alike.get(_identity(_loosely(label))) or equal.get(value) or ""
        for text, label, value in zip(reading.texts, own, reading.numbers.tolist(), strict=True)
    ]
    is_level = np.array([bool(label) for label in labels]) & ~reading.is_absent
    is_level &= ~reading.is_blank | reading.where(exact.__contains__)
    if (unknown := ~is_level & ~reading.is_blank).any():
        raise reading.problem(unknown, f", but its levels are {listed(map(shown, levels), most=10)}{advice}")
    return _coding(reading, labels, is_level, levels)


def is_same_level(first: str, second: str) -> bool:
    return _identity(_loosely(first)) == _identity(_loosely(second))


def _coding(reading: Reading, labels: Sequence[str], is_level: Bools, levels: Sequence[str]) -> Coding:
    codes = {level: code for code, level in enumerate(levels)}
    by_text = np.where(is_level, [codes.get(label, -1) for label in labels], -1)
    return by_text[reading.codes], tuple(levels)


def _number_labels(reading: Reading) -> list[str]:
    """As typed, but with a decimal point, no thousands separators, and no `.0` if all are whole."""
    labels = list(reading.texts)
    for index in np.flatnonzero(~np.isnan(reading.numbers) & ~reading.is_doubtful).tolist():
        label, value = labels[index].replace(",", "."), float(reading.numbers[index])
        labels[index] = label if plain_number(label) == value else spell(value)
    if (reading.numbers % 1 > 0).any():
        return labels
    return [whole[1] if (whole := _WHOLE.fullmatch(label)) else label for label in labels]


def _date_labels(days: Floats) -> list[str]:
    return ["" if np.isnan(day) else date_text(day) for day in days.tolist()]


def _identity(label: str) -> object:
    whole = _WHOLE.fullmatch(label)
    return int(whole[1]) if whole else label


def _loosely(level: str) -> str:
    plain = unicodedata.normalize("NFKC", _FORMATTING.sub(r"\1", level))
    return " ".join(plain.casefold().split()).rstrip(".,;")


def _unique(keys: Sequence[object], levels: Sequence[str]) -> dict[object, str]:
    counts = Counter(keys)
    return {key: level for key, level in zip(keys, levels, strict=True) if counts[key] == 1}


def _refuse_garbled_twins(reading: Reading, levels: set[str]) -> None:
    """A file in two encodings that was saved again has both `Böle` and `BÃ¶le`."""
    garbled = {
        tidy(level.encode().decode("cp1252", "replace")): level for level in levels if not level.isascii()
    }
    if twins := sorted(garbled.keys() & levels):
        raise reading.problem(
            reading.where(twins.__contains__),
            f" as well as {listed(shown(garbled[twin]) for twin in twins)}: the same text, garbled by "
            "another encoding. Spell each level one way, or list both under `levels` to keep them apart.",
        )


def _refuse_near_twins(reading: Reading, levels: Sequence[str]) -> None:
    _refuse_garbled_twins(reading, set(levels))
    counts = Counter(map(_loosely, levels))
    if twins := {level for level in levels if counts[_loosely(level)] > 1}:
        rows = Counter[str]()
        for text, count in zip(reading.texts, reading.counts.tolist(), strict=True):
            rows[text] += count
        commonest = {_loosely(level): level for level in sorted(sorted(twins), key=rows.__getitem__)}
        raise reading.problem(
            reading.where((twins - set(commonest.values())).__contains__),
            f" as well as {listed(map(shown, commonest.values()))}, which differ only in case, spacing, "
            "formatting or a final stop. Spell each level one way, or list the column's levels under "
            "`levels`: one spelling to merge them, or both to keep them apart.",
        )


def _could_include_na(levels: set[str]) -> bool:
    """Short codes in capitals, some of them like it. `F` and `M` are not, nor are `AMRO` and `NOCA`."""
    codes = set(filter(_CODE.fullmatch, levels))
    is_closed = any(codes <= known for known in _CLOSED_SETS)
    return 2 * len(codes) > len(levels) and any(map(_CODE_LIKE_NA.fullmatch, codes)) and not is_closed


def _refuse_marks(reading: Reading, is_level: Bools) -> None:
    """`NA` is missing unless it could be a code. The other marks are levels only if the user says so."""
    levels = set(reading.chosen(is_level))
    others = set(reading.chosen(~reading.is_blank))
    doubtful = set(filter(reading.rule.is_usual_mark, levels)) - {"NA", "null"}
    if "+" in others:
        doubtful -= {"-", "--"}
    if "NA" in levels and _could_include_na(others):
        doubtful.add("NA")
    doubtful.update(filter(SPREADSHEET_ERROR.fullmatch, levels))
    if doubtful:
        raise reading.problem(
            reading.where(doubtful.__contains__),
            f" among levels such as {listed(map(shown, sorted(others)[:3]))}. If that means missing, set "
            f"{reading.rule.setting(*sorted(doubtful))}. If it is a level, list the column's levels under "
            f"`levels`, or set {reading.rule.setting('', *{'NA'} - doubtful)}.",
        )
