"""Searches the XML of an ods (OpenDocument) for what calamine passes over."""

import html
import re
from itertools import pairwise, product
from zipfile import ZipFile

from akaike.ingest.sources.layout import MAX_COLUMNS
from akaike.ingest.sources.markup import TOP_ROWS, Markup
from akaike.ingest.spelling.missing import SPREADSHEET_ERROR, UNCALCULATED

CONTENT = "content.xml"

_TABLE = re.compile(rb'<table:table [^<>]*?table:name="([^"]*)"')
_TAG = re.compile(
    rb"<table:(?:covered-)?table-(row|cell)(?=[\s/>])([^<>]*)>(?:\s*<text:p>([#E][^<>]{1,20})</text:p>)?"
)
_ROW = re.compile(rb"<table:table-row(?=[\s/>])(?:[^<>]*/>|.*?</table:table-row>)", re.DOTALL)
_REPEATS = re.compile(rb'-repeated="([0-9]{1,12})"')
_ROWS_SPANNED = re.compile(rb'number-rows-spanned="([0-9]{1,7})"')
_HIDDEN = re.compile(rb'table:visibility="(?:collapse|filter)"')


def scan(archive: ZipFile) -> tuple[dict[str, Markup], dict[str, bytes]]:
    """Each sheet's markup by its name, and the parts to replace so that none is too large to load."""
    xml = archive.read(CONTENT)
    tables = list(_TABLE.finditer(xml))
    pieces = [xml[start:end] for start, end in pairwise([0, *(table.start() for table in tables), len(xml)])]
    found = [_markup(piece) for piece in pieces]
    markups = {
        html.unescape(table[1].decode()): markup for table, markup in zip(tables, found[1:], strict=True)
    }
    if not any(markup.is_too_large for markup in found):
        return markups, {}
    kept = (
        _top(piece) if markup.is_too_large else piece for piece, markup in zip(pieces, found, strict=True)
    )
    return markups, {CONTENT: b"".join(kept)}


def _markup(xml: bytes) -> Markup:
    """The format writes a run of like rows or cells once, with a count."""
    markup, rows, columns = Markup(), range(0), range(0)
    for kind, attributes, text in (tag.groups(b"") for tag in _TAG.finditer(xml)):
        if kind == b"row":
            rows, columns = range(rows.stop, rows.stop + _repeats(attributes)), range(0)
            if _HIDDEN.search(attributes):
                markup.hidden_lines.append(range(rows.start + 1, rows.stop + 1))
            continue
        columns = range(columns.stop, columns.stop + _repeats(attributes))
        if b"value-type" not in attributes and b"table:formula" not in attributes:
            continue
        markup.height, markup.width = rows.stop, max(markup.width, columns.stop)
        if span := _ROWS_SPANNED.search(attributes):
            markup.merges.append(
                ((rows.start, columns.start), (rows.start + int(span[1]) - 1, columns.start))
            )
        if (correction := _correction(attributes, text.decode(errors="replace"))) and not markup.is_too_large:
            markup.corrections |= dict.fromkeys(product(rows, columns), correction)
    return markup


def _correction(attributes: bytes, text: str) -> str:
    """An error is stored as 0 or as the empty text, and only displayed as what it is."""
    if text == "#N/A" or SPREADSHEET_ERROR.fullmatch(text):
        return text
    if b'value-type="error"' in attributes:
        return text or "#ERROR!"
    # LibreOffice gives a formula whose result is the empty text no type, but it does give it a paragraph.
    return UNCALCULATED if b"value-type" not in attributes and attributes.endswith(b"/") else ""


def _top(xml: bytes) -> bytes:
    height = 0

    def kept(row: re.Match[bytes]) -> bytes:
        nonlocal height
        height += _repeats(row[0].partition(b">")[0])
        return row[0] if height <= TOP_ROWS and _markup(row[0]).width <= MAX_COLUMNS else b""

    return _ROW.sub(kept, xml)


def _repeats(attributes: bytes) -> int:
    return int(found[1]) if (found := _REPEATS.search(attributes)) else 1
