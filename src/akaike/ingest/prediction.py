"""Reads rows to predict, coded as the rows that were fitted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from akaike.arrays import Ints
from akaike.config.kinds import kinds
from akaike.config.problems import Problems
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.spec import Use, Variable, formula_variables
from akaike.frame.records import Frame
from akaike.frame.table import Column, Table
from akaike.ingest.columns.factors import is_same_level
from akaike.ingest.columns.kinds import read_column_like
from akaike.ingest.preparation.derive import read_input
from akaike.ingest.preparation.keys import loosely
from akaike.ingest.preparation.prepared import Prepared, typed_column
from akaike.ingest.preparation.steps import prepared_for_prediction
from akaike.ingest.sources.sheet import Sheet, refuse_other_units
from akaike.ingest.uses import column_uses, variables
from akaike.ingest.validation import check_finite


def needed_columns(frame: Frame) -> list[str]:
    return list(column_uses(_inputs(frame)))


def rows_to_predict(sheet: Sheet, joins: Sequence[Sheet], frame: Frame, settings: Settings) -> Table:
    if not len(sheet.lines):
        raise AkaikeError(f"There are no rows to predict in {sheet.title}.")
    new, rows = prepared_for_prediction(sheet, joins, frame.recipe, settings), np.arange(len(sheet.lines))
    if settings.by and frame.level is not None and (by := _by_column(new, sheet, settings.by)):
        codes = [code for code, other in enumerate(by.levels) if is_same_level(other, frame.level)]
        rows = np.flatnonzero(np.isin(np.asarray(by.codes), codes))
        if not len(rows):
            return frame.table.take(rows)
        new = new.take(rows)
    problems, prefix = Problems(), "" if sheet.path else "In the rows to predict: "
    headers = {column.name: column.header for column in frame.summary.columns}
    columns, optional = {}, _of_side_parts(frame)
    for name, use in column_uses(_inputs(frame)).items():
        if name in optional and not _has(new, name):
            columns[name] = frame.table.columns[name].all_missing(len(new))
            continue
        with problems.gathered(prefix):
            found = new.locate(name, None, use)
            refuse_other_units({"the data": headers[name], **found.stack.headers(name)})
            columns[name] = found.spread(
                read_column_like(found.stack, name, frame.table.columns[name], settings)
            )
    problems.raise_any()
    table = replace(new.rows, columns=_groups(new, frame) | columns, typed=_typed(sheet, rows))
    for variable in _inputs(frame):
        with problems.gathered(prefix):
            check_finite(variable.expression, table, frame.table)
    problems.raise_any()
    return table


def _inputs(frame: Frame) -> list[Variable]:
    """Predictions are for the population, so they need no groups."""
    return [variable for variable in variables(frame.specs) if variable.role in ("predictor", "offset")]


def _of_side_parts(frame: Frame) -> set[str]:
    """The columns that only parts such as detection use."""
    side, main = set[str](), set[str]()
    for spec in frame.specs:
        for part, formula in {"": spec.formula, **spec.parts}.items():
            names = side if part in kinds()[spec.kind].side_parts else main
            names.update(column_uses(formula_variables(formula)))
    return side - main


def _has(new: Prepared, name: str) -> bool:
    """A joined or derived column also needs those that it comes from."""
    try:
        return bool(new.locate(name))
    except AkaikeError:
        return False


def _by_column(new: Prepared, sheet: Sheet, by: str) -> Column | None:
    """Without one, every row is predicted in every analysis."""
    try:
        return new.column(by, Use.LEVELS)
    except AkaikeError:
        if sheet.header.find(by):
            raise
        return None


def _groups(new: Prepared, frame: Frame) -> dict[str, Column]:
    """Those that the rows have. A group that was not fitted is -1."""
    groups = {}
    for name in column_uses(variable for variable in variables(frame.specs) if variable.role == "group"):
        with suppress(AkaikeError):
            own, levels = read_input(name, Use.LEVELS, new), frame.table.columns[name].levels
            exact = {level: code for code, level in enumerate(levels)}
            alike = {loosely(level): code for level, code in exact.items()}
            alike = alike if len(alike) == len(exact) else {}
            codes = [exact.get(level, alike.get(loosely(level), -1)) for level in own.levels]
            groups[name] = Column("factor", None, np.array([*codes, -1])[own.codes], levels)
    return groups


def _typed(sheet: Sheet, rows: Ints) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for index, name in enumerate(sheet.header.names):
        with suppress(AkaikeError):
            if name:
                columns.setdefault(name, typed_column([sheet.cells(index)]).take(rows))
    return columns
