"""Reads xlsx, xls and ods workbooks."""

import io
from collections.abc import Collection
from dataclasses import replace
from datetime import time
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, MergedCellsNotSupported

from akaike.config.problems import shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed, suggestion
from akaike.ingest.sources import layout, ods, xlsx
from akaike.ingest.sources.markup import TOP_ROWS, Markup, opened, with_parts
from akaike.ingest.sources.sheet import Sheet

_Grid = tuple[list[layout.Row], list[int]]  # the filled rows, and their numbers


def read_workbook(data: bytes, path: str, settings: Settings, wanted: Collection[str]) -> Sheet:
    try:
        data, markups = _scanned(data, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        markups = {name: markups.get(name, Markup()) for name in _candidates(book, path, settings)}
        grids = {name: _grid(book, name, markup) for name, markup in markups.items()}
    except AkaikeError:
        raise
    except Exception:  # zipfile, zlib and calamine each have several for a damaged file
        raise AkaikeError(
            f"{path} cannot be opened as a workbook. Save it again as xlsx or CSV, without a password."
        ) from None
    filled = {name: grid for name, grid in grids.items() if grid[0]} or {
        name: grid for name, grid in grids.items() if markups[name].is_too_large
    }
    name = _only_sheet(filled, path, wanted)
    markups[name].refuse_too_large(path, shown(name))
    rows, lines = grids[name]
    found = layout.find_layout(rows, lines, wanted, settings.decimal or layout.decimal_mark(rows))
    sheet = layout.sheet_of(path, rows, lines, found)
    read_as = f"workbook, sheet {shown(name)}", *sheet.read_as
    return replace(sheet, read_as=read_as, notes=_hidden_rows(sheet, markups[name]))


def _scanned(data: bytes, path: str) -> tuple[bytes, dict[str, Markup]]:
    """calamine lays a sheet out in full, so one with a stray cell far away is cut down to its top."""
    if data.startswith(b"PK"):
        archive = opened(data, path)
        for part, scan in ((xlsx.WORKBOOK, xlsx.scan), (ods.CONTENT, ods.scan)):
            if part in archive.namelist():
                markups, cut = scan(archive)
                return with_parts(archive, cut) if cut else data, markups
    return data, {}


def _hidden_rows(sheet: Sheet, markup: Markup) -> tuple[str, ...]:
    is_hidden = np.zeros(markup.height + 1, dtype=bool)
    for lines in markup.hidden_lines:
        is_hidden[lines.start : lines.stop] = True
    hidden = np.intersect1d(sheet.lines, np.flatnonzero(is_hidden))
    if not len(hidden):
        return ()
    return (
        f"Rows that are hidden in the workbook were read like the others: {sheet.locate(hidden)}. "
        "To leave them out, delete them or set `filter`.",
    )


def _candidates(book: CalamineWorkbook, path: str, settings: Settings) -> list[str]:
    if settings.sheet is None:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == type(sheet.visible).Visible]
    choices = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    choices |= {name.strip().casefold(): name for name in book.sheet_names}
    if settings.sheet.casefold() in choices:
        return [choices[settings.sheet.casefold()]]
    if path == settings.predict:
        return book.sheet_names
    raise AkaikeError(
        f"{path} has no sheet {shown(settings.sheet)}. {suggestion(settings.sheet, book.sheet_names)}"
    )


def _grid(book: CalamineWorkbook, name: str, markup: Markup) -> _Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), markup.merges
    if not markup.height:  # an xls, which has no markup to search
        markup.height, markup.width = sheet.total_height + 1, sheet.total_width + 1
    most = TOP_ROWS if markup.is_too_large else None
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    if not markup.is_too_large:
        _correct(cells, markup)
    rows = {
        line: row for line, row in enumerate(cells, 1) if row.count("") < len(row) and layout.is_filled(row)
    }
    for (top, left), (bottom, _) in merged:  # a label merged down several rows belongs to each
        if top + 1 in rows and left < len(rows[top + 1]):
            for line in filter(rows.__contains__, range(top + 2, min(bottom + 1, len(cells)) + 1)):
                if rows[line][left] == "":
                    rows[line][left] = rows[top + 1][left]
    return list(rows.values()), list(rows)


def _correct(cells: list[list[Any]], markup: Markup) -> None:
    if markup.corrections:
        cells += [[] for _ in range(markup.height - len(cells))]
        for row in cells:
            row += [""] * (markup.width - len(row))
    for (line, column), value in markup.corrections.items():
        cells[line][column] = value
    for (line, column), value in markup.early_dates.items():
        if isinstance(cells[line][column], time):  # all that calamine keeps of a date before 1900
            cells[line][column] = value


def _only_sheet(grids: dict[str, _Grid], path: str, wanted: Collection[str]) -> str:
    if not grids:
        raise AkaikeError(
            f"{path} has no data on the sheets that were read. Name the right one under `sheet`."
        )
    names = [
        name
        for name, (rows, _) in grids.items()
        if rows and 2 * layout.find_header(rows, wanted)[1] > len(wanted)
    ]
    names = names or list(grids)
    if len(names) > 1:
        raise AkaikeError(
            f"{path} has data on the sheets {listed(map(shown, names), most=10)}. "
            f"Say which to use, as in `sheet: {names[0]}`."
        )
    return names[0]
