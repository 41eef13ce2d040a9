"""Decides whether a column is numbers, dates or a factor, and reads it as that."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Floats
from akaike.config.problems import shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.spec import Use
from akaike.frame.table import Column, Table
from akaike.ingest.columns import dates, factors, quantities
from akaike.ingest.columns.reading import Reading, missing_rule
from akaike.ingest.sources.cells import Cells
from akaike.ingest.sources.sheet import Stack
from akaike.ingest.spelling.dates import names_dates
from akaike.ingest.spelling.missing import MissingRule


def read_column(
    stack: Stack, name: str, use: Use, levels: tuple[str, ...] | None, settings: Settings
) -> Column:
    cells, rule = stack.cells(name), missing_rule(name, stack.headers(name).values(), settings)
    may_be_dates = Use.NUMBERS not in use and any(map(names_dates, stack.headers(name).values()))
    is_plain = levels is None and Use.LEVELS not in use and not may_be_dates
    if is_plain and (values := _plain_numbers(cells, rule)) is not None:
        return _without_codes(Column("number", values), name, stack.rows, rule)
    reading = Reading(name, stack, settings)
    if levels is None:
        return _without_codes(_from_texts(reading, use), name, stack.rows, rule)
    if Use.NUMBERS in use:
        raise AkaikeError(
            f"The formulas calculate with column {shown(name)}, but `levels` makes it a factor. "
            "Take it out of `levels`."
        )
    advice = " under `levels`. Correct those cells, or add to the list."
    return replace(_factor(factors.given_levels(reading, levels, advice)), is_ordered=True)


def read_column_like(stack: Stack, name: str, fitted: Column, settings: Settings) -> Column:
    """A column of rows to predict, in the kind and with the levels of the column that was fitted."""
    if fitted.kind == "number" and fitted.codes is None:
        column = read_column(stack, name, Use.NUMBERS, None, settings)
        if column.kind == "number":
            return column
    reading = Reading(name, stack, settings)
    days = dates.days(reading, fitted.values) if fitted.kind == "date" else None
    by_text = quantities.numbers(reading) if fitted.kind == "number" else days
    values = None if by_text is None else by_text[reading.codes]
    if fitted.codes is None:
        return Column(fitted.kind, values)
    advice = " in the rows that were fitted. No other can be predicted: correct or remove those rows."
    return Column(fitted.kind, values, *factors.given_levels(reading, fitted.levels, advice, days))


def _plain_numbers(cells: list[Cells], rule: MissingRule) -> Floats | None:
    parts, marks = [], rule.among_numbers
    for part in cells:
        if (values := part.plain_numbers(marks)) is None:
            return None
        parts.append(values)
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return np.where(rule.lists(values), np.nan, values) if rule.listed else values


def _without_codes(column: Column, name: str, rows: Table, rule: MissingRule) -> Column:
    if column.kind == "number" and column.values is not None:
        quantities.refuse_codes(name, column.values, rows, rule)
    return column


def _from_texts(reading: Reading, use: Use) -> Column:
    if reading.parts[0].order and Use.NUMBERS not in use:
        return replace(_factor(factors.text_levels(reading)), is_ordered=True)
    are_numbers = reading.is_mostly(~np.isnan(reading.numbers)) or reading.is_blank.all()
    if are_numbers and not _are_dates_as_numbers(reading, use):
        return _from_numbers(reading, use)
    is_categorical = reading.parts[0].order is not None and Use.NUMBERS not in use
    are_dates = not is_categorical and reading.is_mostly(reading.dates.is_date)
    if are_dates and (use != Use.LEVELS or dates.are_clear(reading)):  # unclear groups serve as well as text
        days = dates.days(reading)
        column = Column("date", days[reading.codes])
        return _with_levels(column, factors.date_levels(reading, days)) if Use.LEVELS in use else column
    if use != Use.LEVELS and not is_categorical:
        quantities.refuse_brackets(reading)
        quantities.refuse_units_in_cells(reading)
    if Use.NUMBERS in use:
        quantities.refuse_strays(reading, np.isnan(reading.numbers), "numbers")
    return _factor(factors.text_levels(reading))


def _from_numbers(reading: Reading, use: Use) -> Column:
    is_irregular = ((np.isnan(reading.numbers) | reading.is_doubtful) & ~reading.is_blank).any()
    if (use == Use.LEVELS and is_irregular) or _is_marked_as_labels(reading, use):
        return _factor(factors.number_levels(reading))
    numbers = Column("number", quantities.numbers(reading)[reading.codes])
    return _with_levels(numbers, factors.number_levels(reading)) if Use.LEVELS in use else numbers


def _are_dates_as_numbers(reading: Reading, use: Use) -> bool:
    """Unless a formula calculates with them, and so expects them as they are."""
    is_calculated = bool(use & (Use.NUMBERS | Use.RESPONSE))
    return reading.is_named_date and not is_calculated and reading.is_mostly(reading.dates.is_date)


def _is_marked_as_labels(reading: Reading, use: Use) -> bool:
    """A categorical, or whole numbers stored as text, which is how pandas users mark codes."""
    first = reading.parts[0]
    are_codes = first.is_typed and Use.RESPONSE not in use and "".join(reading.texts).isdecimal()
    return Use.NUMBERS not in use and (first.order is not None or are_codes)


def _factor(coding: factors.Coding) -> Column:
    return _with_levels(Column("factor"), coding)


def _with_levels(column: Column, coding: factors.Coding) -> Column:
    return Column(column.kind, column.values, *coding)
