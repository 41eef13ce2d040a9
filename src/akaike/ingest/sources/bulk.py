"""Reads a large text file quickly, if no row of it spans several lines."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa

from akaike.arrays import Floats
from akaike.ingest.columns.missing import MARKS_AMONG_NUMBERS
from akaike.ingest.sources.arrow import ArrowCells
from akaike.ingest.sources.cells import Cells, Numbers, Texts
from akaike.ingest.sources.layout import Layout, above_footnotes
from akaike.ingest.sources.sheet import Sheet
from akaike.ingest.sources.slabs import Body, IrregularError

_LINE_END = re.compile(rb"\r\n|\r|\n")
_LIKELY_CODES = 4  # the first columns of whole numbers tend to name sites or years, whose text is needed


@dataclass(frozen=True, kw_only=True)
class _Measurements(Numbers):
    """Read straight into numbers, so their text has to be read again in the rare case that it matters."""

    reread: Callable[[], Cells]

    def plain_numbers(self, missing: Collection[str]) -> Floats:
        return self.values

    def as_texts(self) -> Texts:
        return self.reread().as_texts()


def read_regular(
    data: bytes, path: str, separator: str, layout: Layout, header_end: int, sample: Sequence[Sequence[str]]
) -> Sheet | None:
    """None if rows are too long or span lines, which the general reader explains or copes with."""
    end = next(islice(_LINE_END.finditer(data), header_end - 1, None), None)
    if end is None or end.end() == len(data) or (end[0] == b"\r" and b"\n" in data):
        return None
    body = Body(data, end.end(), end.group()[-1:], separator, layout.decimal, len(layout.header.names))
    try:
        parsed = body.parse(_quick_types(sample, layout.decimal or "."))
    except IrregularError:
        return None
    rows = np.flatnonzero(~parsed.is_blank)
    lines = rows + (header_end + 1)
    count, remarks = above_footnotes(layout, lines, body.last_rows(rows))
    if not count:
        return None
    rows = rows[:count]
    kept = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows

    def text(index: int) -> Cells:
        column = parsed.texts[index] if index in parsed.texts else body.text_of(index)
        return ArrowCells(column[kept] if isinstance(kept, slice) else column.take(kept), layout.decimal)

    @cache
    def cells(index: int) -> Cells:
        if index not in parsed.numbers:
            return text(index)
        return _Measurements(parsed.numbers[index][kept], layout.decimal or ".", reread=lambda: text(index))

    return Sheet(path, layout.header, cells, lines[:count], remarks)


def _quick_types(sample: Sequence[Sequence[str]], decimal: str) -> dict[int, pa.DataType]:
    """A guess, which decides only how fast the columns are read."""
    number = re.compile(rf" *[-+]?[0-9]+([{decimal}][0-9]+)?(?:[eE][-+]?[0-9]+)? *")
    types, whole = {}, 0
    for index, cells in enumerate(zip(*sample, strict=False)):
        found = [number.fullmatch(cell) for cell in cells if cell.strip() not in MARKS_AMONG_NUMBERS]
        are_numbers = bool(found) and all(found)
        are_whole = are_numbers and not any(match and match[1] for match in found)
        whole += are_whole
        if are_numbers and not (are_whole and whole <= _LIKELY_CODES):
            types[index] = pa.float64()
        elif 2 * len(set(cells)) < len(cells):
            types[index] = pa.dictionary(pa.int32(), pa.string())
    return types
