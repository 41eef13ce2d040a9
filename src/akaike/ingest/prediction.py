"""Reads rows to predict, coded as the rows that were fitted."""

from dataclasses import replace

import numpy as np

from akaike.config.problems import Problems
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.spec import Use, Variable
from akaike.frame.records import Frame
from akaike.frame.table import Table
from akaike.ingest.columns.factors import is_same_level
from akaike.ingest.columns.kinds import read_column, read_column_like
from akaike.ingest.sources.sheet import Sheet, Stack, refuse_other_units
from akaike.ingest.uses import column_uses, variables
from akaike.ingest.validation import check_finite


def needed_columns(frame: Frame) -> list[str]:
    return list(column_uses(_inputs(frame)))


def rows_to_predict(sheet: Sheet, frame: Frame, settings: Settings) -> Table:
    if not len(sheet.lines):
        raise AkaikeError(f"There are no rows to predict in {sheet.title}.")
    if settings.by and frame.level is not None and sheet.header.find(settings.by):
        sheet = _rows_of_level(sheet, settings.by, frame.level, settings)
        if not len(sheet.lines):
            return frame.table.take(sheet.lines)
    stack, problems = Stack([sheet]), Problems()
    prefix = "" if sheet.path else "In the rows to predict: "
    headers = {column.name: column.header for column in frame.summary.columns}
    columns = {}
    for name in needed_columns(frame):
        with problems.gathered(prefix):
            refuse_other_units({"the data": headers[name], **stack.headers(name)})
            columns[name] = read_column_like(stack, name, frame.table.columns[name], settings)
    problems.raise_any()
    table = replace(stack.rows, columns=columns)
    for variable in _inputs(frame):
        with problems.gathered(prefix):
            check_finite(variable.expression, table, frame.table)
    problems.raise_any()
    return table


def _inputs(frame: Frame) -> list[Variable]:
    """Predictions are for the population, so they need no groups."""
    return [variable for variable in variables(frame.specs) if variable.role in ("predictor", "offset")]


def _rows_of_level(sheet: Sheet, by: str, level: str, settings: Settings) -> Sheet:
    column = read_column(Stack([sheet]), by, Use.LEVELS, None, settings)
    assert column.codes is not None
    codes = [code for code, other in enumerate(column.levels) if is_same_level(other, level)]
    rows = np.flatnonzero(np.isin(column.codes, codes))
    return replace(sheet, cells=lambda index: sheet.cells(index).take(rows), lines=sheet.lines[rows])
