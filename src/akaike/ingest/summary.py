"""Says how each column was read, what it cost, and what looks like a slip."""

import re
from collections.abc import Iterator

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.config.problems import shown
from akaike.errors import listed
from akaike.formula.spec import Variable
from akaike.formula.structure import Expression, spelled
from akaike.frame.records import ColumnSummary
from akaike.frame.table import Table
from akaike.ingest.preparation.gather import ROW

_COSTLY_SHARE = 0.1
_FEWEST_ROWS_FOR_AN_ID = 10
_MOST_CODES = 6
_CODE_NAME = re.compile(
    r"(^|[\W_])(site|plot|block|group|treat(ment)?|trt|code|type|class|habitat|species|sex|transect|"
    r"station|region|district|observer|subject|id)([\W_]?(id|no|code))?$",
    re.IGNORECASE,
)


def column_summaries(
    used: list[Variable], headers: dict[str, str], read: Table, kept: Table, gaps: dict[str, Bools]
) -> tuple[ColumnSummary, ...]:
    """`gaps` marks the missing cells of each column of `read` that has any."""
    roles = {name: variable.role for variable in reversed(used) for name in variable.expression.columns}
    gaps_in_row = sum(gaps.values(), np.zeros(len(read), dtype=np.int32))
    found = []
    for name, column in kept.columns.items():
        if name not in roles or name == ROW:  # a kind of model, or `visits`, added it
            continue
        values = column.values if column.codes is None or column.kind == "date" else None
        low, high = (None, None)
        if values is not None and not column.is_missing.all():
            low, high = float(np.nanmin(values)), float(np.nanmax(values))
        kind = "factor" if values is None else column.kind
        lost = (0, 0, "")
        if name in gaps:
            lost = int(gaps[name].sum()), int((gaps_in_row[gaps[name]] == 1).sum()), read.locate(gaps[name])
        found.append(ColumnSummary(name, kind, roles[name], column.levels, low, high, *lost, headers[name]))
    return tuple(found)


def notes(
    used: list[Variable], columns: tuple[ColumnSummary, ...], kept: Table, rows_read: int
) -> Iterator[str]:
    plain = {v.expression.text for v in used if v.role == "predictor" and v.expression.kind == "name"}
    for column in columns:
        name, values = shown(column.name), kept.columns[column.name].values
        if column.role != "response" and column.only_missing >= max(_COSTLY_SHARE * rows_read, 2):
            yield (
                f"Column {name} alone costs {column.only_missing:,} of {rows_read:,} rows, in every model. "
                f"Without it, {len(kept) + column.only_missing:,} rows could be used."
            )
        if column.role != "predictor" or len(kept) < _FEWEST_ROWS_FOR_AN_ID:
            continue
        if 2 * len(column.levels) > len(kept):
            yield (
                f"Predictor {name} has {len(column.levels):,} levels in {len(kept):,} rows, like an ID. "
                "If it only names the rows, take it out of the formula."
            )
        elif column.name in plain and column.kind == "number" and values is not None:
            yield from _whole_number_note(column, values)


def circular_notes(used: list[Variable], definitions: dict[str, Expression]) -> Iterator[str]:
    """Deriving hides what a formula would refuse: a predictor that holds the response."""
    origins: dict[str, set[str]] = {}

    def sources(expression: Expression) -> set[str]:
        return {source for name in expression.columns for source in origins.get(name, {name})}

    for name, definition in definitions.items():
        origins[name] = sources(definition)
    response = set[str]().union(*(sources(v.expression) for v in used if v.role == "response"))
    counts_trials = sum(variable.role == "response" for variable in used) > 1
    for variable in used if response and not counts_trials else ():
        if variable.role == "predictor" and response <= sources(variable.expression):
            yield (
                f"Predictor {variable.expression} and the response both come from "
                f"{listed(map(shown, sorted(response)))}, so their relation is partly arithmetic."
            )


def _whole_number_note(column: ColumnSummary, values: Floats) -> Iterator[str]:
    if values[0] % 1 or (np.rint(values) != values).any():
        return
    name, distinct = shown(column.name), np.unique(values)
    counts_up = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    is_named_as_code = bool(_CODE_NAME.search(column.name))
    if len(distinct) == len(values) and (counts_up or is_named_as_code):
        yield f"Predictor {name} numbers the rows, like an ID. If it only names them, leave it out."
    elif len(distinct) > 2 and (is_named_as_code or (counts_up and len(distinct) <= _MOST_CODES)):
        yield (
            f"Predictor {name} takes {len(distinct)} whole values and is fitted as a number, with one slope. "
            f"If they are codes for categories, write factor({spelled(column.name)})."
        )
