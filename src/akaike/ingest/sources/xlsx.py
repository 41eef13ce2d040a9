"""Searches the XML of an xlsx (ECMA-376, SpreadsheetML) for what calamine passes over."""

import re
from datetime import datetime, timedelta
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from akaike.ingest.sources.markup import TOP_ROWS, Markup, Place
from akaike.ingest.spelling.missing import UNCALCULATED

WORKBOOK = "xl/workbook.xml"

_TAG = rb"<(?:\w+:)?"
_CELL = _TAG + rb'c (?=[^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})")([^<>/]*)>\s*'
_FILLED = re.compile(_TAG + rb'c (?:[^<>]*? )??r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')
_FORMULA = _TAG + rb"f(?: [^<>]*)?(?:/>|(?<!/)>[^<>]*<[^<>]*>)\s*"
_VALUE = _TAG + rb"v(?: [^<>]*)?"
_CALCULATED = re.compile(_CELL + _FORMULA + rb"(?:" + _VALUE + rb">([^<>]*))?")
_NEGATIVE = re.compile(_CELL + rb"(?:" + _FORMULA + rb")?" + _VALUE + rb">(-[1-9][0-9]{0,5}(?:\.[0-9]+)?)<")
_ROW = re.compile(_TAG + rb'row (?=[^<>]*?\br="([0-9]{1,9})")([^<>]*)>')
_HIDDEN = re.compile(rb'\bhidden="(?:1|true)"')
_END_OF_ROWS = re.compile(rb"</(?:\w+:)?sheetData>")
_TRUE = ("1", "true")


def scan(archive: ZipFile) -> tuple[dict[str, Markup], dict[str, bytes]]:
    """Each sheet's markup by its name, and the parts to replace so that none is too large to load."""
    book = fromstring(archive.read(WORKBOOK))
    links = {
        link.get("Id"): link.get("Target", "")
        for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    is_pending = any(found.get("fullCalcOnLoad") in _TRUE for found in book.iterfind("{*}calcPr"))
    is_1904 = any(found.get("date1904") in _TRUE for found in book.iterfind("{*}workbookPr"))
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
    parts = {name.lower(): name for name in archive.namelist()}
    markups, cut = {}, {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        target = next((links.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        if part := parts.get("xl/" + target.lower().removeprefix("/").removeprefix("xl/")):
            xml = archive.read(part)
            markup = markups[sheet.get("name", "")] = _markup(xml, is_pending, epoch)
            if markup.is_too_large:
                cut[part] = _top(xml)
    return markups, cut


def _markup(xml: bytes, is_pending: bool, epoch: datetime) -> Markup:
    markup, columns = Markup(), set()
    for cell in _FILLED.finditer(xml):
        columns.add(cell[1])
        markup.height = max(markup.height, int(cell[2]))
    markup.width = max(map(_column_number, columns), default=0)
    hidden = (int(row[1]) for row in _ROW.finditer(xml) if _HIDDEN.search(row[2]))
    markup.hidden_lines = [range(line, line + 1) for line in hidden]
    markup.corrections = dict.fromkeys(_uncalculated(xml, is_pending), UNCALCULATED)
    markup.early_dates = {
        _place(cell): epoch + timedelta(seconds=round(float(cell[4]) * 86_400))
        for cell in _NEGATIVE.finditer(xml)
        if b' s="' in b" " + cell[3] and float(cell[4]) > -690_000  # back to the year 10
    }
    return markup


def _uncalculated(xml: bytes, is_pending: bool) -> list[Place]:
    """Programs that write formulas store no result, or store 0 and ask for a calculation on opening."""
    cells = list(_CALCULATED.finditer(xml))
    calculated = {cell[1] for cell in cells if cell[4] not in (None, b"", b"0")}
    return [
        _place(cell)
        for cell in cells
        if (is_pending and cell[1] not in calculated) or (not cell[4] and b't="str"' not in cell[3])
    ]


def _top(xml: bytes) -> bytes:
    """Empty if even the top holds a far cell, which only a damaged file can."""
    rows, end = list(_ROW.finditer(xml)), _END_OF_ROWS.search(xml)
    start = next((row.start() for row in rows if int(row[1]) > TOP_ROWS), None)
    top = xml[:start] + xml[end.start() :] if start and end else b""
    return top if all(int(cell[2]) <= TOP_ROWS for cell in _FILLED.finditer(top)) else b""


def _place(cell: re.Match[bytes]) -> Place:
    return int(cell[2]) - 1, _column_number(cell[1]) - 1


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
