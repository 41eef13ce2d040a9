"""Parses text in slabs of whole lines, side by side, straight into each column's final array."""

import csv
import io
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from akaike.arrays import Bools, Floats, Ints
from akaike.ingest.columns.missing import MARKS_AMONG_NUMBERS
from akaike.ingest.memory import unfilled
from akaike.ingest.sources.arrow import ArrowCells, finite_or_missing
from akaike.ingest.sources.layout import is_filled
from akaike.parallel import in_parallel

SLAB_BYTES = 2_000_000  # its working memory is used again for the next, and stays in the cache
_COLUMNS_IN_A_SLAB = 200  # wider tables get larger slabs, since each column of each has a price


class IrregularError(Exception):
    """A slab does not fit the columns and types that were asked for."""


@dataclass
class Slab:
    text: pa.Buffer
    rows: slice


@dataclass(frozen=True)
class Parsed:
    """A column of numbers with a stray text in it is in neither mapping."""

    numbers: dict[int, Floats]
    texts: dict[int, pa.ChunkedArray]
    is_blank: Bools


class Body:
    """The lines below the header."""

    def __init__(
        self, data: bytes, start: int, line_end: bytes, separator: str, decimal: str, width: int
    ) -> None:
        self._parsing = ParseOptions(delimiter=separator, ignore_empty_lines=False)
        self._decimal = decimal
        self._as_text = dict.fromkeys(range(width), pa.string())
        cuts, size = [start], SLAB_BYTES * math.ceil(width / _COLUMNS_IN_A_SLAB)
        while cuts[-1] < len(data):
            cuts.append(data.find(line_end, cuts[-1] + size) + 1 or len(data))
        texts = [pa.py_buffer(data)[first:last] for first, last in pairwise(cuts)]
        counts = in_parallel(lambda text: _line_count(text, line_end), texts, pa.cpu_count())
        starts = list(accumulate(counts, initial=0))
        self._slabs = [Slab(text, slice(*rows)) for text, rows in zip(texts, pairwise(starts), strict=True)]
        self.length = starts[-1]

    def parse(self, types: Mapping[int, pa.DataType]) -> Parsed:
        """Columns that are not in `types` are text."""
        types = {index: types.get(index, text) for index, text in self._as_text.items()}
        numbers = {index: unfilled(self.length) for index, kind in types.items() if kind == pa.float64()}
        others = {index: kind for index, kind in types.items() if index not in numbers}
        is_blank = np.empty(self.length, dtype=bool)
        spoiled: set[int] = set()

        def parse_slab(slab: Slab) -> dict[int, pa.ChunkedArray]:
            try:
                columns = self._read(slab, types | dict.fromkeys(spoiled.copy(), pa.string()))
            except IrregularError:
                columns = self._read_with_care(slab, self._as_text | others)
            for index, values in numbers.items():
                if index in spoiled or (found := self._numbers(columns[index])) is None:
                    spoiled.add(index)
                else:
                    values[slab.rows] = found
            blank = _blank_rows(columns.values())
            # Among numbers, NA and an empty cell look alike.
            is_blank[slab.rows] = (
                _blank_rows(self._read(slab, self._as_text).values()) if blank.any() else blank
            )
            return {index: columns[index] for index in others}

        parts = list(in_parallel(parse_slab, self._slabs, pa.cpu_count()))
        texts = {index: _joined([part[index] for part in parts]) for index in others}
        return Parsed({index: numbers[index] for index in numbers.keys() - spoiled}, texts, is_blank)

    def text_of(self, index: int) -> pa.ChunkedArray:
        parts = in_parallel(lambda slab: self._read(slab, {index: pa.string()}), self._slabs, pa.cpu_count())
        return _joined([part[index] for part in parts])

    def last_rows(self, rows: Ints) -> Iterator[Sequence[str]]:
        """The cells of these rows, from the last one up."""
        for slab in reversed(self._slabs):
            first, last = np.searchsorted(rows, (slab.rows.start, slab.rows.stop))
            columns = self._read(slab, self._as_text).values()
            for row in (rows[first:last] - slab.rows.start)[::-1].tolist():
                yield [column[row].as_py() for column in columns]

    def _read_with_care(self, slab: Slab, types: Mapping[int, pa.DataType]) -> dict[int, pa.ChunkedArray]:
        try:
            return self._read(slab, types)
        except IrregularError:
            slab.text = _evened(slab.text, self._parsing.delimiter, len(self._as_text))
            return self._read(slab, types)

    def _read(self, slab: Slab, types: Mapping[int, pa.DataType]) -> dict[int, pa.ChunkedArray]:
        reading = ReadOptions(
            use_threads=False, block_size=len(slab.text) + 1, column_names=list(map(str, self._as_text))
        )
        conversion = ConvertOptions(
            column_types={str(index): kind for index, kind in types.items()},
            include_columns=list(map(str, types)),
            null_values=list(MARKS_AMONG_NUMBERS),
            decimal_point=self._decimal or ".",
            check_utf8=False,
        )
        try:
            table = read_csv(slab.text, reading, self._parsing, conversion)
        except pa.ArrowInvalid:
            raise IrregularError from None
        if len(table) != slab.rows.stop - slab.rows.start:
            raise IrregularError
        return dict(zip(types, table.columns, strict=True))

    def _numbers(self, column: pa.ChunkedArray) -> Floats | None:
        if column.type == pa.float64():
            return finite_or_missing(column)
        return ArrowCells(column, self._decimal).plain_numbers(MARKS_AMONG_NUMBERS)


def _line_count(text: pa.Buffer, line_end: bytes) -> int:
    """A slab's last byte ends a line, whatever it is."""
    return int(np.count_nonzero(np.frombuffer(text, "u1")[:-1] == line_end[0])) + 1


def _evened(text: pa.Buffer, separator: str, width: int) -> pa.Buffer:
    """With short rows filled up, and empty cells past the last column taken off."""
    content, evened = text.to_pybytes().decode(errors="replace"), io.StringIO()
    try:
        rows = list(
            csv.reader(io.StringIO(content, None), delimiter=separator, skipinitialspace=True, strict=True)
        )
    except csv.Error:
        raise IrregularError from None
    # An odd quotation mark may close a cell that began in the slab before.
    if content.count('"') % 2 or any(is_filled(row[width:]) for row in rows):
        raise IrregularError
    csv.writer(evened, delimiter=separator).writerows(row[:width] + [""] * (width - len(row)) for row in rows)
    return pa.py_buffer(evened.getvalue().encode())


def _joined(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks])


def _blank_rows(columns: Collection[pa.ChunkedArray]) -> Bools:
    is_blank = np.ones(len(next(iter(columns))), dtype=bool)
    for column in sorted(columns, key=lambda column: column.type != pa.float64()):
        if not is_blank.any():
            break
        if column.type == pa.float64():
            is_blank &= column.is_null().to_numpy()
        else:
            is_blank &= ArrowCells(column, "").are_empty()
    return is_blank
