"""Decides whether a column is numbers, dates or a factor, and reads it as that."""

from enum import Flag, auto

import numpy as np

from akaike.arrays import Floats
from akaike.config.settings import Settings
from akaike.ingest.columns import factors, quantities
from akaike.ingest.columns.missing import MissingRule
from akaike.ingest.columns.reading import Reading
from akaike.ingest.sources.cells import Cells
from akaike.ingest.sources.sheet import Stack
from akaike.ingest.table import Column, Table


class Use(Flag):
    """What the formulas do with a column."""

    AS_IT_IS = auto()
    NUMBERS = auto()
    LEVELS = auto()


def read_column(
    stack: Stack, name: str, use: Use, levels: tuple[str, ...] | None, settings: Settings
) -> Column:
    cells, rule = stack.cells(name), MissingRule(settings.missing)
    if levels is None and Use.LEVELS not in use and (values := _plain_numbers(cells, rule)) is not None:
        column = Column("number", values)
    elif levels is None:
        column = _from_texts(Reading(name, cells, stack.rows, settings), use)
    else:
        reading = Reading(name, cells, stack.rows, settings)
        source = " under `levels`. Correct those cells, or add to the list."
        column = Column("factor", None, *factors.given_levels(reading, levels, source))
    return _without_sentinels(column, name, stack.rows, rule)


def read_column_like(stack: Stack, name: str, fitted: Column, settings: Settings) -> Column:
    """A column of rows to predict, in the kind and with the levels of the column that was fitted."""
    cells, rule = stack.cells(name), MissingRule(settings.missing)
    if (
        fitted.kind == "number"
        and fitted.codes is None
        and (values := _plain_numbers(cells, rule)) is not None
    ):
        return _without_sentinels(Column("number", values), name, stack.rows, rule)
    reading = Reading(name, cells, stack.rows, settings)
    days = quantities.dates(reading) if fitted.kind == "date" else None
    by_text = quantities.numbers(reading) if fitted.kind == "number" else days
    values = None if by_text is None else by_text[reading.codes]
    if fitted.codes is None:
        return _without_sentinels(Column(fitted.kind, values), name, stack.rows, rule)
    source = (
        " in the rows that were fitted. Nothing can be predicted for another: correct or remove those rows."
    )
    return Column(fitted.kind, values, *factors.given_levels(reading, fitted.levels, source, days))


def _plain_numbers(cells: list[Cells], rule: MissingRule) -> Floats | None:
    parts, marks = [], rule.among_numbers
    for part in cells:
        if (values := part.plain_numbers(marks)) is None:
            return None
        parts.append(values)
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return np.where(rule.lists(values), np.nan, values) if rule.listed else values


def _without_sentinels(column: Column, name: str, rows: Table, rule: MissingRule) -> Column:
    if column.kind == "number" and column.values is not None:
        quantities.refuse_sentinels(name, column.values, rows, rule)
    return column


def _from_texts(reading: Reading, use: Use) -> Column:
    is_number = ~np.isnan(reading.numbers)
    if reading.parts[0].order and Use.NUMBERS not in use:
        return Column("factor", None, *factors.text_levels(reading))
    if reading.is_mostly(is_number) or reading.is_blank.all():
        is_irregular = ((~is_number | reading.is_doubtful) & ~reading.is_blank).any()
        if (use == Use.LEVELS and is_irregular) or (Use.NUMBERS not in use and _is_marked_as_labels(reading)):
            return Column("factor", None, *factors.number_levels(reading))
        values = quantities.numbers(reading)[reading.codes]
        return (
            Column("number", values, *factors.number_levels(reading))
            if Use.LEVELS in use
            else Column("number", values)
        )
    if quantities.are_dates(reading) and not (use == Use.LEVELS and _are_unclear_dates(reading)):
        days = quantities.dates(reading)
        values = days[reading.codes]
        return (
            Column("date", values, *factors.date_levels(reading, days))
            if Use.LEVELS in use
            else Column("date", values)
        )
    if use != Use.LEVELS:
        quantities.refuse_units_in_cells(reading)
    if Use.NUMBERS in use:
        quantities.numbers(reading)
    return Column("factor", None, *factors.text_levels(reading))


def _is_marked_as_labels(reading: Reading) -> bool:
    """A categorical, or whole numbers that a DataFrame holds as text, which is how pandas users mark codes."""
    first = reading.parts[0]
    return first.order is not None or (
        first.is_typed and all(map(str.isdecimal, filter(None, reading.texts)))
    )


def _are_unclear_dates(reading: Reading) -> bool:
    """As groups, these serve just as well as text."""
    has_strays = bool((np.isnan(np.fmin(*reading.dates)) & ~reading.is_blank).any())
    return has_strays or quantities.could_swap(reading)
