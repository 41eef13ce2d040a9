"""Reads a column as numbers."""

import re

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.frame.table import Table
from akaike.ingest.columns.reading import Reading
from akaike.ingest.sources.cells import spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.spelling.codes import far_codes
from akaike.ingest.spelling.missing import MissingRule

_WITH_UNITS = re.compile(r"([$€£¥] ?)?[-+]?\d[\d.,]*( ?[^\d\s.,][^\d]{0,11})?")
_MOST_LEVELS_WITH_UNITS = 10
_IN_BRACKETS = re.compile(r"\([\d.,]*\d[.,]\d+\)")


def numbers(reading: Reading) -> Floats:
    """A value for each of the reading's texts."""
    refuse_strays(reading, np.isnan(reading.numbers), "numbers")
    if (doubtful := reading.is_doubtful & ~reading.is_blank).any():
        settle = "" if reading.settings.decimal else "Set `decimal: comma` or `decimal: point`, or write"
        raise reading.problem(
            doubtful,
            ", where it is not clear which sign is the decimal mark. "
            f"{settle or 'Write'} every number with the same mark and no thousands separator.",
        )
    return np.where(reading.is_blank, np.nan, reading.numbers)


def refuse_units_in_cells(reading: Reading) -> None:
    """A few doses such as `10 mg` are a factor, but a whole column of `12.5%` was meant as numbers."""
    filled = ~reading.is_blank
    if filled.sum() > _MOST_LEVELS_WITH_UNITS:
        found = [_WITH_UNITS.fullmatch(text) for text in reading.chosen(filled)]
        units = {"".join(match.groups("")).strip() for match in found if match} - {""}
        if all(found) and len(units) == 1:
            advice = f"Take {shown(units.pop())} out of the cells to use them as numbers. {reading.as_factor}"
            raise reading.problem(filled & np.isnan(reading.numbers), f". {advice}")


def refuse_brackets(reading: Reading) -> None:
    """Spreadsheets can write -1.5 as (1.5). A column of mostly such numbers is no factor."""
    in_brackets = reading.where(_IN_BRACKETS.fullmatch) & ~reading.is_blank
    if in_brackets.any() and reading.is_mostly(in_brackets | ~np.isnan(reading.numbers)):
        advice = f". If those are negative numbers, write them with a minus sign. {reading.as_factor}"
        raise reading.problem(in_brackets, advice)


def refuse_codes(name: str, values: Floats, rows: Table, rule: MissingRule) -> None:
    if not rule.is_complete and (found := far_codes(values)):
        codes = [spell(code) for code in found]
        alone = MissingRule(rule.listed, name).setting(*codes)
        raise AkaikeError(
            f"{rows.locate(np.isin(values, found))}: column {shown(name)} has {listed(codes)}, far from its "
            f"other values. If that means missing, set {rule.setting(*codes)}"
            f"{f', or {alone} for this column alone' * (rule.column is None)}. If it is a real value, "
            f"set {rule.setting('', 'NA')}."
        )


def refuse_strays(reading: Reading, strays: Bools, kind: str) -> None:
    strays = strays & ~reading.is_blank
    if not strays.any():
        return
    texts, files = list(reading.chosen(strays)), reading.rows.file_codes
    rows = np.flatnonzero(strays[reading.codes])
    if not reading.is_mostly(~strays):
        advice = f", but the models need {kind} there."
    elif Header(texts[:20]).find(reading.name):
        advice = f" among its {kind}. That looks like a second header: delete the row."
    else:
        advice = f" among its {kind}. "
        if np.isin(rows, np.searchsorted(files, files[rows])).all() and not texts[0][-1].isdigit():
            advice += "If this row gives the units, delete it. Otherwise correct"
        else:
            advice += "Correct"
        advice += f" those cells, or set {reading.rule.setting(*texts[:5])} to leave their rows out. "
        advice += reading.as_factor
    raise reading.problem(strays, advice)
