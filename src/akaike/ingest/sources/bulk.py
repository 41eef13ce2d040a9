"""Reads a large text file quickly, with Arrow."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from akaike.arrays import Floats, Ints
from akaike.ingest.sources.arrow import ArrowCells, finite_or_missing
from akaike.ingest.sources.cells import Cells, Numbers, Texts
from akaike.ingest.sources.layout import Layout, above_footnotes
from akaike.ingest.sources.records import IrregularError, Records
from akaike.ingest.sources.sheet import Sheet
from akaike.ingest.spelling.missing import MARKS_AMONG_NUMBERS

_BLOCK_BYTES = 4_000_000
_LIKELY_CODES = 4  # the first columns of whole numbers tend to name sites or years, whose text is needed


@dataclass(frozen=True, kw_only=True)
class _Measurements(Numbers):
    """Read straight into numbers, so their text has to be read again in the rare case that it matters."""

    reread: Callable[[], Cells]

    def plain_numbers(self, missing: Collection[str]) -> Floats:
        return self.values

    def as_texts(self) -> Texts:
        return self.reread().as_texts()

    def take(self, rows: Ints) -> "_Measurements":
        return _Measurements(self.values[rows], self.decimal, reread=lambda: self.reread().take(rows))


def read_in_bulk(
    data: bytes, path: str, separator: str, layout: Layout, header_end: int, sample: Sequence[Sequence[str]]
) -> Sheet | None:
    """None if Arrow could read it otherwise than the general reader, which then explains or copes."""
    try:
        return _sheet(Records(data, header_end, separator, len(layout.header.names)), path, layout, sample)
    except (IrregularError, pa.ArrowInvalid):
        return None


def _sheet(records: Records, path: str, layout: Layout, sample: Sequence[Sequence[str]]) -> Sheet:
    rows, decimal = records.filled(), layout.decimal or "."
    count, remarks = above_footnotes(layout, records.lines[rows], map(records.cells, rows[::-1]))
    if not count:
        raise IrregularError
    rows = rows[:count]
    text, width = records.text(rows), len(layout.header.names)

    def parse(types: dict[int, pa.DataType]) -> pa.Table:
        table = read_csv(
            text,
            ReadOptions(column_names=list(map(str, range(width))), block_size=_BLOCK_BYTES),
            ParseOptions(delimiter=records.separator, newlines_in_values=records.span_lines),
            ConvertOptions(
                column_types={str(index): kind for index, kind in types.items()},
                include_columns=list(map(str, types)),
                null_values=list(MARKS_AMONG_NUMBERS),
                decimal_point=decimal,
                check_utf8=False,
            ),
        )
        if len(table) != count:
            raise IrregularError
        return table

    def as_text() -> dict[int, pa.DataType]:
        return dict.fromkeys(range(width), pa.string())

    guessed = {index: kind for index, kind in _quick_types(sample, decimal).items() if index < width}
    table = None
    if all(len(row) == width for row in sample[:count]):
        with suppress(pa.ArrowInvalid):
            table = parse(as_text() | guessed)
    if table is None:
        text, width = records.evened(rows)
        try:
            table = parse(as_text() | guessed)
        except pa.ArrowInvalid:  # text further down a column of numbers
            table = parse(as_text())
    if not all(
        ArrowCells(extra, "").are_empty().all() for extra in table.columns[len(layout.header.names) :]
    ):
        raise IrregularError
    columns = dict(enumerate(table.columns))

    @cache
    def reread(index: int) -> Cells:
        return ArrowCells(parse({index: pa.string()}).column(0), layout.decimal)

    @cache
    def cells(index: int) -> Cells:
        column = columns.pop(index)
        if pa.types.is_dictionary(column.type):  # each block has a dictionary of its own
            column = pa.chunked_array([column.combine_chunks()])
        if column.type != pa.float64():
            return ArrowCells(column, layout.decimal)
        values = finite_or_missing(column)
        return (
            reread(index) if values is None else _Measurements(values, decimal, reread=lambda: reread(index))
        )

    return Sheet(path, layout.header, cells, records.lines[rows], remarks)


def _quick_types(sample: Sequence[Sequence[str]], decimal: str) -> dict[int, pa.DataType]:
    """A guess, which decides only how fast the columns are read."""
    number = re.compile(rf" *[-+]?[0-9]+([{decimal}][0-9]+)?(?:[eE][-+]?[0-9]+)? *")
    types, whole = {}, 0
    for index, cells in enumerate(zip_longest(*sample, fillvalue="")):
        found = [number.fullmatch(cell) for cell in cells if cell.strip() not in MARKS_AMONG_NUMBERS]
        are_numbers = bool(found) and all(found)
        are_whole = are_numbers and not any(match and match[1] for match in found)
        whole += are_whole
        if are_numbers and not (are_whole and whole <= _LIKELY_CODES):
            types[index] = pa.float64()
        elif 2 * len(set(cells)) < len(cells):
            types[index] = pa.dictionary(pa.int32(), pa.string())
    return types
