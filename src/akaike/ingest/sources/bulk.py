"""Reads a large text file quickly, if every line of it is one whole row."""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv

from akaike.arrays import Ints
from akaike.ingest.sources.arrow import ArrowCells
from akaike.ingest.sources.cells import Cells, Numbers, Texts
from akaike.ingest.sources.layout import Layout, is_footnote
from akaike.ingest.sources.sheet import Sheet

_LINE_END = re.compile(rb"\r\n|\r|\n")
_MISSING = ("", "NA")
_MEMORY = pa.system_memory_pool()  # Arrow's own asks for huge pages, which virtual machines are slow to give


@dataclass(frozen=True, kw_only=True)
class _Measurements(Numbers):
    """Read straight into numbers, so their text has to be read again in the rare case that it matters."""

    reread: Callable[[], Cells]

    def as_texts(self) -> Texts:
        return self.reread().as_texts()


@dataclass(frozen=True)
class _Body:
    data: pa.Buffer
    separator: str
    layout: Layout

    def read(self, known: Mapping[int, pa.DataType], only: Sequence[int] = ()) -> pa.Table | None:
        columns = range(len(self.layout.header.names))
        types = {str(index): known.get(index, pa.string()) for index in columns}
        conversion = csv.ConvertOptions(
            column_types=types,
            include_columns=list(map(str, only)),
            null_values=_MISSING,
            decimal_point=self.layout.decimal or ".",
            check_utf8=False,
        )
        parsing = csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False)
        try:
            return csv.read_csv(
                self.data, csv.ReadOptions(column_names=list(types)), parsing, conversion, _MEMORY
            )
        except pa.ArrowInvalid:
            return None


def read_regular(
    data: bytes, path: str, separator: str, layout: Layout, header_end: int, sample: Sequence[Sequence[str]]
) -> Sheet | None:
    """None if rows are ragged or span lines, which the general reader explains or copes with."""
    start = next(islice(_LINE_END.finditer(data), header_end - 1, None), None)
    if start is None:
        return None
    body = _Body(pa.py_buffer(data)[start.end() :], separator, layout)
    table = body.read(_quick_types(sample, layout.decimal or ".")) or body.read({})
    if table is None or _spans_lines(data, start, len(table)):
        return None
    rows = _filled_rows(table)
    if not len(rows) or is_footnote([column[int(rows[-1])].as_py() or "" for column in table.columns]):
        return None

    def reread(index: int) -> Cells:
        again = body.read({}, only=[index])
        assert again is not None
        return ArrowCells(_select(again.column(0), rows), layout.decimal)

    unread = dict(enumerate(table.columns))  # so that each is freed once it is converted
    del table

    def converted(index: int) -> Cells:
        column = _select(unread.pop(index), rows)
        if column.type != pa.float64():
            return ArrowCells(column, layout.decimal)
        values = column.combine_chunks(_MEMORY).to_numpy(zero_copy_only=False)
        return _Measurements(values, layout.decimal or ".", reread=lambda: reread(index))

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(converted, list(unread)))
    return Sheet(path, layout.header, columns.__getitem__, rows + header_end + 1, layout.remarks)


def _spans_lines(data: bytes, header_end: re.Match[bytes], rows: int) -> bool:
    start, line_end = header_end.end(), header_end.group()[-1:]
    has_quotes = data.find(b'"', start) >= 0
    return has_quotes and rows != data.count(line_end, start) + (not data.endswith(line_end))


def _quick_types(sample: Sequence[Sequence[str]], decimal: str) -> dict[int, pa.DataType]:
    """Whole numbers stay text for now, since they may be the codes of groups."""
    number = re.compile(rf" *(?:[-+]?[0-9]+([{decimal}][0-9]+)?(?:[eE][-+]?[0-9]+)? *|NA)?")
    types = {}
    for index, cells in enumerate(zip(*sample, strict=False)):
        found = list(map(number.fullmatch, cells))
        if all(found) and any(match and match[1] for match in found):
            types[index] = pa.float64()
        elif 2 * len(set(cells)) < len(cells):
            types[index] = pa.dictionary(pa.int32(), pa.string())
    return types


def _filled_rows(table: pa.Table) -> Ints:
    is_blank = np.ones(len(table), dtype=bool)
    for column in sorted(table.columns, key=lambda column: column.type != pa.float64()):
        if not is_blank.any():
            break
        if column.type == pa.float64():
            is_blank &= column.is_null().to_numpy()
        else:
            is_blank &= ArrowCells(column.cast(pa.string()), "").are_empty()
    return np.flatnonzero(~is_blank)


def _select(column: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    is_one_run = rows[-1] - rows[0] + 1 == len(rows)
    return column.slice(int(rows[0]), len(rows)) if is_one_run else column.take(rows)
