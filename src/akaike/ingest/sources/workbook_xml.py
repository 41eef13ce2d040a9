"""What calamine does not tell: a workbook's size before it is loaded, and the merged cells of an ods."""

import io
import re
import zipfile
from collections.abc import Iterator

from akaike.errors import AkaikeError

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]{1,12})"')
_ODS_ROWS_SPANNED = re.compile(rb'number-rows-spanned="([0-9]{1,7})"')
_ODS_CONTENT = "content.xml"

Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two corners, counted from 0


def check_unpacked_size(data: bytes, path: str) -> None:
    """calamine lays a sheet out in full, so one stray cell far away would exhaust the memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise AkaikeError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
    for part in archive.namelist():
        if "worksheets/" in part or part == _ODS_CONTENT:
            width = height = 0
            for row, column in (_ods_cells if part == _ODS_CONTENT else _xlsx_cells)(archive.read(part)):
                width, height = max(width, column), max(height, row)
                check_extent(height, width, path)


def ods_merges(data: bytes, sheet: int) -> list[Merge]:
    """Those that run down several rows."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    xml = archive.read(_ODS_CONTENT) if _ODS_CONTENT in archive.namelist() else b""  # an xlsb has none
    return [
        ((row - 1, column - 1), (row + int(span[1]) - 2, column - 1))
        for number, row, column, attributes in (_ods_runs(xml) if _ODS_ROWS_SPANNED.search(xml) else ())
        if number == sheet and (span := _ODS_ROWS_SPANNED.search(attributes))
    ]


def _xlsx_cells(xml: bytes) -> Iterator[tuple[int, int]]:
    return ((int(cell[2]), _column_number(cell[1])) for cell in _FILLED_CELL.finditer(xml))


def _ods_cells(xml: bytes) -> Iterator[tuple[int, int]]:
    return ((row, column) for _, row, column, _ in _ods_runs(xml))


def _ods_runs(xml: bytes) -> Iterator[tuple[int, int, int, bytes]]:
    """Each run of filled cells: its sheet, last row and column, and attributes. The format counts repeats."""
    sheet, row, column = -1, 0, 0
    for kind, attributes in (tag.groups() for tag in _ODS_TAG.finditer(xml)):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if kind == b"table":
            sheet, row = sheet + 1, 0
        elif kind == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in attributes:
                yield sheet, row, column, attributes


def check_extent(rows: int, columns: int, path: str) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise AkaikeError(
            f"{path} has a sheet that reaches row {rows:,} and column {columns:,}, past the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
