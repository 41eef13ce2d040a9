"""Reads CSV and its kin."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from akaike.config.files import as_utf8
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.ingest.sources import layout
from akaike.ingest.sources.cells import cells_of
from akaike.ingest.sources.sheet import Sheet

BULK_BYTES = 1_000_000  # from here on, Arrow repays its import
_HEAD_BYTES = 4_000_000
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")
_DOS_END = b"\x1a"
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # the first wins a tie
_LAST_RESORTS = {"\x1f": "one column", " ": "spaces"}  # no file holds the first
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}

_Record = tuple[tuple[str, ...], int, int]  # the cells, the first line and the last


def read_delimited(data: bytes, path: str, settings: Settings, wanted: Collection[str]) -> Sheet:
    if settings.encoding in (None, "utf-8") and not data.startswith(_UTF_16):
        _refuse_two_encodings(data, path)
    try:
        data, encoding = as_utf8(data, path, settings.encoding)
    except AkaikeError as error:
        raise AkaikeError(f"{error} Or name its encoding, as in `encoding: cp1250`.") from None
    data = data.removesuffix(_DOS_END)
    try:
        separator = _separator(data, wanted)
        sheet = _sheet(data, path, separator, settings.decimal, wanted)
    except csv.Error:
        raise AkaikeError(
            f"{path} has a cell of more than {csv.field_size_limit():,} characters. "
            'Look for a quotation mark (") that is never closed.'
        ) from None
    form = f"{_ENCODINGS.get(encoding, encoding)} text", (_SEPARATORS | _LAST_RESORTS)[separator]
    return replace(sheet, read_as=(*form, *sheet.read_as))


def _refuse_two_encodings(data: bytes, path: str) -> None:
    """Read in either one, a name with an accent would become two names."""
    if data.isascii() or (fault := _first_fault(data)) is None or 0 in data[:1_000]:
        return
    utf8 = next((text for text in _BEYOND_ASCII.finditer(data) if _first_fault(text[0]) is None), None)
    if utf8 or data.startswith(codecs.BOM_UTF8):
        bad, good = (len(data[: at + 1].splitlines()) for at in (fault, utf8.start() if utf8 else 0))
        raise AkaikeError(
            f"{path}, line {bad}: this line is not UTF-8, but line {good} is, as when rows are pasted from "
            "another file. Retype the accents in such lines and save the file as UTF-8, or list the parts as "
            "separate files under `data`. If all of it is in another encoding, name that, as in "
            "`encoding: cp1252`."
        )


def _first_fault(text: bytes) -> int | None:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        return error.start
    return None


def _sheet(data: bytes, path: str, separator: str, decimal: str | None, wanted: Collection[str]) -> Sheet:
    head = _head(data, separator)
    if not head:
        raise AkaikeError(f"{path} is empty. It needs a header and a row for each observation.")
    rows, lines, last_lines = zip(*head, strict=True)
    decimal = decimal or layout.decimal_mark(rows, separator == ";")
    # Unless R's quotes start the lines, a cell too many in every row may be a decimal comma.
    row_names = separator != "," or data.count(b'\n"', 0, _HEAD_BYTES) >= len(rows) - 1
    found = layout.find_layout(rows, lines, wanted, decimal, row_names)
    make_cells = cells_of
    if len(data) > BULK_BYTES:
        from akaike.ingest.sources import arrow, bulk

        layout.check_size(path, _rough_line_count(data), len(found.header.names))
        sample = rows[found.position + 1 :]
        if sheet := bulk.read_in_bulk(data, path, separator, found, last_lines[found.position], sample):
            return sheet
        make_cells = arrow.text_cells
    records = list(_records(data, separator))
    _refuse_stray_quotes(records[found.position + 1 :], path, separator, len(found.header.names))
    rows, lines, _ = zip(*records, strict=True)
    layout.refuse_long_rows(path, rows, lines, found)
    return layout.sheet_of(path, rows, lines, found, make_cells)


def _rough_line_count(data: bytes) -> int:
    sample = data[:_HEAD_BYTES]
    return (sample.count(b"\n") or sample.count(b"\r")) * len(data) // len(sample)


def _records(data: bytes, separator: str) -> Iterator[_Record]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    previous = 0
    for row in reader:
        if layout.is_filled(row):
            yield tuple(row), previous + 1, reader.line_num
        previous = reader.line_num


def _head(data: bytes, separator: str) -> list[_Record]:
    return list(islice(_records(data[:_HEAD_BYTES], separator), 2 * layout.HEAD_ROWS))


def _separator(data: bytes, wanted: Collection[str]) -> str:
    """The one that splits the most rows into the same number of cells."""
    head = data[:_HEAD_BYTES]
    scores = {
        separator: _regularity(head, separator) for separator in _SEPARATORS if separator.encode() in head
    }
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    heads = {separator: [row for row, _, _ in _head(head, separator)] for separator in _LAST_RESORTS}
    return max(heads, key=lambda other: layout.find_header(heads[other], wanted)[1] if heads[other] else 0)


def _regularity(data: bytes, separator: str) -> int:
    try:
        rows = [row for row, _, _ in _head(data, separator)]
    except csv.Error:  # a wide row is one huge cell to the wrong separator
        return int(separator == ",")
    split = [row for row in rows if len(row) > 1]
    are_decimals = all(len(row) == 2 and "".join(row).strip(" -").isdigit() for row in split)
    if are_decimals and separator == ",":
        return 0
    return max(Counter(map(len, split)).values(), default=0)


def _refuse_stray_quotes(records: list[_Record], path: str, separator: str, width: int) -> None:
    """A lone quotation mark, such as a ditto mark, would make one cell of the rows that follow it."""
    for row, first, last in records:
        for cell in row if last > first else ():
            breaks = cell.rstrip("\n").count("\n")
            if breaks and cell.count(separator) >= (width - 1) * breaks:
                raise AkaikeError(
                    f'{path}, line {first}: a quotation mark (") opens a cell that runs on to line {last} '
                    "and swallows those rows. Remove it or close it."
                )
