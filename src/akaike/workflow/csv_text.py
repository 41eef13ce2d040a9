"""Tables as CSV that R, pandas and spreadsheets all read as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@].", re.DOTALL)
_NUMBER = re.compile(r"[+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|Inf)")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NOT_FINITE = {"nan": "", "inf": "Inf", "-inf": "-Inf"}


def csv_bytes(columns: Mapping[str, Iterable[Any]]) -> bytes:
    cells = [[_cell(name), *map(_cell, values)] for name, values in columns.items()]
    return "".join(",".join(row) + "\n" for row in zip(*cells, strict=True)).encode()


def stacked(tables: Mapping[str, bytes], column: str) -> bytes:
    """The tables one below the other, with each one's key in a first column."""
    names, rows = {column: None}, []
    for key, table in tables.items():
        reader = csv.DictReader(io.StringIO(table.decode(), newline=""))
        rows += [{**row, column: key} for row in reader]
        names |= dict.fromkeys(reader.fieldnames or ())
    return csv_bytes({name: [row.get(name) for row in rows] for name in names})


def _cell(value: Any) -> str:
    if isinstance(value, float):
        text = float.__repr__(value)
        return _NOT_FINITE.get(text, text)
    if not isinstance(value, str):
        return "" if value is None else str(value)
    would_run = _FORMULA.match(value) and not _NUMBER.fullmatch(value)  # in a spreadsheet
    text = f"'{value}" if would_run else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
