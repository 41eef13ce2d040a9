"""Reads rows to predict, coded as the rows that were fitted."""

from dataclasses import replace

import numpy as np

from akaike.config.problems import Problems
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.ingest.columns.factors import given_levels
from akaike.ingest.columns.kinds import read_column_like
from akaike.ingest.columns.reading import Reading
from akaike.ingest.records import Frame
from akaike.ingest.sources.sheet import Sheet, Stack
from akaike.ingest.specs import Variable, column_uses, variables
from akaike.ingest.table import Table
from akaike.ingest.validation import check_finite


def needed_columns(frame: Frame) -> list[str]:
    return list(column_uses(_inputs(frame)))


def rows_to_predict(sheet: Sheet, frame: Frame, settings: Settings) -> Table:
    if not len(sheet.lines):
        raise AkaikeError(f"There are no rows to predict in {sheet.title}.")
    if settings.by and frame.level is not None and sheet.header.find(settings.by):
        sheet = _rows_of_level(sheet, settings.by, frame.level, settings)
    stack, problems = Stack([sheet]), Problems()
    if not len(sheet.lines):
        return frame.table.take(sheet.lines)
    columns = {}
    for name in needed_columns(frame):
        with problems.gathered("" if sheet.path else "In the rows to predict: "):
            columns[name] = read_column_like(stack, name, frame.table.columns[name], settings)
    problems.raise_any()
    table = replace(stack.rows, columns=columns)
    for variable in _inputs(frame):
        with problems.gathered("" if sheet.path else "In the rows to predict: "):
            check_finite(variable.expression, table, frame.table)
    problems.raise_any()
    return table


def _inputs(frame: Frame) -> list[Variable]:
    """Predictions are for the population, so they need no groups."""
    return [variable for variable in variables(frame.specs) if variable.role in ("predictor", "offset")]


def _rows_of_level(sheet: Sheet, by: str, level: str, settings: Settings) -> Sheet:
    stack = Stack([sheet])
    codes, _ = given_levels(Reading(by, stack.cells(by), stack.rows, settings), [level], None)
    rows = np.flatnonzero(codes == 0)
    return replace(sheet, cells=lambda index: sheet.cells(index).take(rows), lines=sheet.lines[rows])
