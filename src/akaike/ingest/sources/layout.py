"""Finds the table among a sheet's rows: below any titles, above any footnotes."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, takewhile

import numpy as np

from akaike.arrays import Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError
from akaike.ingest.sources.cells import Cells, cells_of, spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Sheet

HEAD_ROWS = 100  # the header is among this many filled rows
MAX_COLUMNS = 20_000
MAX_CELLS = 100_000_000

Row = Sequence[object]

_HEAD_CELLS = 50_000

# 1,250 and 1.250 could each be either, so they are no evidence.
_DECIMAL = re.compile(r"[-+]?(?![1-9]\d{0,2}[.,]\d{3}$)\d*([.,])\d+(?:[eE][-+]?\d+)?")
_FOOTNOTE = re.compile(r"[#*†(].*|\S+(\s+\S+){2,}|.*:\s.*", re.DOTALL)
_NUMBER = re.compile(r"[-+]?[\d.,]+")


@dataclass(frozen=True)
class Layout:
    header: Header
    position: int  # of the header among the filled rows
    decimal: str
    remarks: tuple[str, ...]


def is_filled(row: Row) -> bool:
    return any(map(_has_content, row))


def find_layout(
    rows: Sequence[Row], lines: Sequence[int], wanted: Collection[str], decimal: str, row_names: bool = False
) -> Layout:
    """`rows` are the first filled rows of a sheet. `row_names` says whether to look for R's."""
    position, _ = find_header(rows, wanted)
    names = [spell(cell) for cell in rows[position]]
    remarks = [f"header on line {lines[position]}"] * (lines[position] > 1)
    if row_names and _has_row_names(names, rows[position + 1 : HEAD_ROWS]):
        names.insert(0, "")
    return Layout(Header(names), position, decimal, (*["decimal commas"] * (decimal == ","), *remarks))


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> tuple[int, int]:
    """The first row with the most wanted names and the table's width, and how many of the names it has."""
    widths = [sum(map(_has_content, row)) for row in rows[:HEAD_ROWS]]
    widest = max(widths)
    best, best_score = 0, (-1, False, False)
    for position, width in enumerate(widths[: max(10, _HEAD_CELLS // widest)]):
        header = Header(spell(cell) for cell in rows[position])
        found = sum(bool(header.find(name)) for name in wanted)
        score = found, 2 * width > widest, found > 0 and width >= widest - 1
        if score > best_score:
            best, best_score = position, score
        if score == (len(wanted), True, True):
            break
    return best, best_score[0]


def decimal_mark(rows: Sequence[Row], has_semicolons: bool = False) -> str:
    cells = islice(chain.from_iterable(rows), 5_000)
    marks = [
        found[1] for cell in cells if isinstance(cell, str) and (found := _DECIMAL.fullmatch(cell.strip()))
    ]
    if marks.count(",") > marks.count(".") or (has_semicolons and set(marks) != {"."}):
        return ","
    return "." if marks else ""


def sheet_of(
    path: str,
    rows: Sequence[Row],
    lines: Sequence[int],
    layout: Layout,
    make_cells: Callable[[Row, str], Cells] = cells_of,
) -> Sheet:
    """`rows` are all the filled rows of a sheet."""
    start = layout.position + 1
    check_size(path, len(rows) - start, len(layout.header.names))
    count, remarks = above_footnotes(layout, lines[start:], reversed(rows[start:]))
    body, end = rows[start : start + count], start + count

    @cache
    def cells(index: int) -> Cells:
        return make_cells([row[index] if index < len(row) else "" for row in body], layout.decimal)

    return Sheet(path, layout.header, cells, np.array(lines[start:end], dtype=np.intp), remarks)


def above_footnotes(
    layout: Layout, lines: Sequence[int] | Ints, from_the_last: Iterable[Row]
) -> tuple[int, tuple[str, ...]]:
    """How many of the filled rows below the header are data, and the remarks on the sheet."""
    notes = takewhile(_is_footnote, from_the_last) if len(layout.header.names) > 1 else ()
    count = len(lines) - sum(1 for _ in notes)
    return count, (*layout.remarks, *(f"notes from line {line} left out" for line in lines[count:][:1]))


def check_size(path: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise AkaikeError(
            f"{path} has about {rows:,} rows by {columns:,} columns, and the limits are {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells. Save only the columns that the models use."
        )


def refuse_long_rows(path: str, rows: Sequence[Row], lines: Sequence[int], layout: Layout) -> None:
    """In a text file, a cell too many may have pushed the others into the wrong columns."""
    width = len(layout.header.names)
    for row, line in islice(zip(rows, lines, strict=True), layout.position + 1, None):
        if len(row) > width and is_filled(row[width:]):
            raise AkaikeError(
                f"{path}, line {line}: this row has {len(row)} cells, ending in {shown(str(row[-1]))}, but "
                f"the header has {width}. Put quotes around a cell that holds the separator, as a decimal "
                "comma may, or give the last column a name."
            )


def _has_content(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _has_row_names(names: list[str], body: Sequence[Row]) -> bool:
    """R's `write.table` gives the row names no cell in the header."""
    if not body or any(len(row) != len(names) + 1 for row in body) or not any(row[-1] for row in body):
        return False
    first = [str(row[0]) for row in body]
    if all(name.isdecimal() and len(name) < 10 for name in first):
        return [int(name) for name in first] == sorted(set(map(int, first)))
    return len(set(first)) == len(first) and not any(map(_NUMBER.fullmatch, first))


def _is_footnote(row: Row) -> bool:
    filled = [cell for cell in row if _has_content(cell)]
    return len(filled) == 1 and isinstance(filled[0], str) and bool(_FOOTNOTE.fullmatch(filled[0].strip()))
