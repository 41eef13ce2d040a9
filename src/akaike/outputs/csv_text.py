"""Tables as CSV that R, pandas and spreadsheets all read as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

_FORMULA = re.compile(r"\s*[=+\-@].", re.DOTALL)
_NUMBER = re.compile(r"[+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|Inf)")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_WRITTEN_CELL = re.compile(r'((?:"[^"]*")+|[^,\n]*)[,\n]')
_NOT_FINITE = {"nan": "", "inf": "Inf", "-inf": "-Inf"}


def csv_bytes(columns: Mapping[str, Iterable[Any]]) -> bytes:
    cells = [[_cell(name), *_cells(values)] for name, values in columns.items()]
    return _joined(zip(*cells, strict=True))


def stacked(tables: Mapping[str, bytes], column: str) -> bytes:
    """The tables one below the other, with each one's key in a first column."""
    parts = {key: _written_columns(table.decode()) for key, table in tables.items()}
    names = list(dict.fromkeys(name for columns in parts.values() for name in columns))
    rows: list[Iterable[str]] = [[_cell(column), *names]]
    for key, columns in parts.items():
        rows += zip(repeat(_cell(key)), *(columns.get(name, repeat("")) for name in names), strict=False)
    return _joined(rows)


def _written_columns(table: str) -> dict[str, list[str]]:
    """With each cell as `_cell` wrote it."""
    cells, width = _WRITTEN_CELL.findall(table), len(next(csv.reader(io.StringIO(table, newline=""))))
    return {cells[at]: cells[at + width :: width] for at in range(width)}


def _joined(rows: Iterable[Iterable[str]]) -> bytes:
    return "".join(",".join(row) + "\n" for row in rows).encode()


def _cells(values: Iterable[Any]) -> Iterable[str]:
    """Long columns are arrays of numbers, or few texts many times over."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "fi":
        texts = list(map(repr, values.tolist()))
        return map(_NOT_FINITE.get, texts, texts)
    return map(lru_cache(typed=True)(_cell), values)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        text = float.__repr__(value)
        return _NOT_FINITE.get(text, text)
    if not isinstance(value, str):
        return "" if value is None else str(value)
    would_run = _FORMULA.match(value) and not _NUMBER.fullmatch(value)  # in a spreadsheet
    text = f"'{value}" if would_run else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
