"""Writes the config's `filter` that leaves out given rows."""

from collections.abc import Iterator

import numpy as np

from akaike.arrays import Bools, Ints
from akaike.config.document import yaml_quoted
from akaike.config.settings import Settings
from akaike.formula.structure import quoted, spelled
from akaike.frame.records import Frame
from akaike.frame.table import Column

LINE = ".line"  # in a filter, a row's line in its file, or its position from 1 in a DataFrame
FILE = ".file"
FEWEST_VALUES = 2  # one alone might well match a row that is added later


def filter_without(rows: Ints, frame: Frame, settings: Settings) -> str:
    """Any filter that is there already, and then not these rows of `frame.table`."""
    parts = [f"({settings.filter})" if "|" in settings.filter else settings.filter] if settings.filter else []
    parts += dict.fromkeys(f"!({' & '.join(_identifying(row, frame, settings))})" for row in rows.tolist())
    return " & ".join(parts)


def filter_line(rows: Ints, frame: Frame, settings: Settings) -> str:
    """The same, ready to paste into a config."""
    return f"filter: {yaml_quoted(filter_without(rows, frame, settings))}"


def _identifying(row: int, frame: Frame, settings: Settings) -> Iterator[str]:
    """A row is known by its values, since its line changes when the file is sorted or grows."""
    table = frame.table
    is_other = (table.lines != table.lines[row]) | (table.file_codes != table.file_codes[row])
    if settings.by and frame.level is not None:
        yield f"{spelled(settings.by)} == {_text(frame.level)}"
    if gathered := settings.gather.get("names"):
        yield f"{spelled(gathered)} == {_cell(frame.prepared[gathered], row)}"
        is_other &= _is_like(frame.prepared[gathered], row)
    count = 0
    for column in frame.summary.columns:
        # Coordinates stay out of reports, and what was worked out may depend on the other rows.
        is_unfit = column.name in (*frame.sampling.space, *frame.recipe.definitions, gathered)
        if is_unfit or column.role not in ("response", "predictor", "offset", "group"):
            continue
        cells = table.columns[column.name]
        still = is_other & _is_like(cells, row)
        if count < FEWEST_VALUES or still.sum() < is_other.sum():
            sign = "%in%" if column.missing else "=="  # or rows that lack it would be lost to other responses
            yield f"{spelled(column.name)} {sign} {_cell(cells, row)}"
            is_other, count = still, count + 1
    if is_other.any() or not count:
        if len(table.files) > 1:
            yield f"{FILE} == {_text(table.files[table.file_codes[row]])}"
        yield f"{LINE} == {table.lines[row]}"


def _is_like(column: Column, row: int) -> Bools:
    cells = np.asarray(column.codes if column.values is None else column.values)
    return np.asarray(cells == cells[row])


def _cell(column: Column, row: int) -> str:
    if column.kind == "number" and column.values is not None:
        return repr(float(column.values[row])).removesuffix(".0")
    return _text(column.take(np.array([row])).texts()[0])


def _text(text: str) -> str:
    return quoted(text, '"')
