"""Reads xlsx, xls and ods workbooks."""

import io
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from python_calamine import CalamineWorkbook, MergedCellsNotSupported

from akaike.config.problems import shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed, suggestion
from akaike.ingest.sources import layout
from akaike.ingest.sources.sheet import Sheet
from akaike.ingest.sources.workbook_xml import check_extent, check_unpacked_size, ods_merges

_Grid = tuple[list[layout.Row], list[int]]  # the filled rows, and their numbers


def read_workbook(data: bytes, path: str, settings: Settings, wanted: Collection[str]) -> Sheet:
    try:
        if data.startswith(b"PK"):
            check_unpacked_size(data, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {name: _grid(book, data, name, path) for name in _candidates(book, path, settings)}
    except AkaikeError:
        raise
    except Exception:  # zipfile, zlib and calamine each have several for a damaged file
        raise AkaikeError(
            f"{path} cannot be opened as a workbook. Save it again as xlsx or CSV, without a password."
        ) from None
    name = _only_sheet({name: grid for name, grid in grids.items() if grid[0]}, path, wanted)
    rows, lines = grids[name]
    found = layout.find_layout(rows, lines, wanted, settings.decimal or layout.decimal_mark(rows))
    sheet = layout.sheet_of(path, rows, lines, found)
    return replace(sheet, read_as=(f"workbook, sheet {shown(name)}", *sheet.read_as))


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


def _grid(book: CalamineWorkbook, data: bytes, name: str, path: str) -> _Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merged = ods_merges(data, book.sheet_names.index(name))
    check_extent(sheet.total_height + 1, sheet.total_width + 1, path)
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = {
        line: row for line, row in enumerate(cells, 1) if row.count("") < len(row) and layout.is_filled(row)
    }
    for (top, left), (bottom, _) in merged:  # a label merged down several rows belongs to each
        if top + 1 in rows and left < len(rows[top + 1]):
            for line in filter(rows.__contains__, range(top + 2, bottom + 2)):
                if rows[line][left] == "":
                    rows[line][left] = rows[top + 1][left]
    return list(rows.values()), list(rows)


def _only_sheet(grids: dict[str, _Grid], path: str, wanted: Collection[str]) -> str:
    if not grids:
        raise AkaikeError(
            f"{path} has no data on the sheets that were read. Name the right one under `sheet`."
        )
    names = [
        name for name, (rows, _) in grids.items() if 2 * layout.find_header(rows, wanted)[1] > len(wanted)
    ]
    names = names or list(grids)
    if len(names) > 1:
        raise AkaikeError(
            f"{path} has data on the sheets {listed(map(shown, names), most=10)}. "
            f"Say which to use, as in `sheet: {names[0]}`."
        )
    return names[0]
