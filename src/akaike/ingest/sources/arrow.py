"""Reads with Arrow: Parquet, and large text files in which every line is one whole row."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from akaike.arrays import Bools, Floats, Ints
from akaike.errors import AkaikeError
from akaike.ingest.sources.cells import Cells, Numbers, Texts, spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.layout import Layout, check_size
from akaike.ingest.sources.sheet import Sheet

_LINE_END = re.compile(rb"\r\n|\r|\n")
_SAMPLE = 100


@dataclass(frozen=True)
class ArrowCells:
    array: pa.ChunkedArray
    decimal: str
    is_typed: bool = False

    def plain_numbers(self, missing: Collection[str]) -> Floats | None:
        if self.is_typed:
            return None
        # A failing cast is slow, and a sample shows most columns of text for what they are.
        if self._cast(self.array[:_SAMPLE], missing) is None:
            return None
        return self._cast(self.array, missing)

    def as_texts(self) -> Texts:
        distinct = pc.unique(self.array)
        texts = [spell(value) for value in distinct.to_pylist()]
        return Texts(pc.index_in(self.array, distinct).to_numpy(), texts, self.decimal, self.is_typed)

    def are_empty(self) -> Bools:
        if self.is_typed:
            return self.as_texts().are_empty()
        return np.asarray(pc.binary_length(pc.ascii_trim_whitespace(self.array)).to_numpy() == 0)

    def take(self, rows: Ints) -> "ArrowCells":
        if len(rows) > _SAMPLE:
            return replace(self, array=self.array.take(rows))
        chunks = [chunk for row in rows.tolist() for chunk in self.array[row : row + 1].chunks]
        return replace(self, array=pa.chunked_array(chunks, self.array.type))

    def _cast(self, texts: pa.ChunkedArray, missing: Collection[str]) -> Floats | None:
        texts = pc.ascii_trim_whitespace(texts)
        is_missing = pc.is_in(texts, pa.array(list(missing), texts.type))
        if count := pc.sum(is_missing).as_py():
            texts = pc.if_else(is_missing, pa.scalar(None, texts.type), texts)
        if self.decimal == ",":
            if pc.any(pc.match_substring(texts, ".")).as_py():
                return None
            texts = pc.replace_substring(texts, ",", ".")
        try:
            values: Floats = texts.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            return None
        return values if np.isfinite(values).sum() + (count or 0) == len(values) else None


def read_regular_text(text: str, path: str, separator: str, layout: Layout, header_end: int) -> Sheet | None:
    """None if rows are ragged or span lines, which the general reader explains or copes with."""
    data = text.encode()
    start = next(islice(_LINE_END.finditer(data), header_end - 1, None), None)
    if start is None or (b'"' in data and f'{separator} "'.encode() in data):
        return None
    line_end = start.group()[-1:]
    count = data.count(line_end, start.end()) + (not data.endswith(line_end))
    check_size(path, count, len(layout.header.names))
    names = [str(index) for index in range(len(layout.header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start.end() :],
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != count:
        return None
    rows = _filled_rows(table)
    table = table.take(rows) if len(rows) < count else table
    columns = [ArrowCells(column, layout.decimal) for column in table.columns]
    return Sheet(path, layout.header, columns.__getitem__, rows + header_end + 1, layout.remarks)


def read_parquet(data: bytes, path: str) -> Sheet:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.py_buffer(data))
        check_size(path, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pa.ArrowException, OSError, UnicodeError):
        raise AkaikeError(f"{path} is a damaged Parquet file. Write it again.") from None
    columns = cache(lambda index: _typed_cells(table.column(index), table.column_names[index], path))
    return Sheet(path, Header(table.column_names), columns, np.arange(table.num_rows) + 1, ("Parquet",))


def _filled_rows(table: pa.Table) -> Ints:
    is_blank = np.ones(table.num_rows, dtype=bool)
    for column in table.columns:
        if is_blank.any():
            is_blank &= ArrowCells(column, "").are_empty()
    return np.flatnonzero(~is_blank)


def _typed_cells(column: pa.ChunkedArray, name: str, path: str) -> Cells:
    kind = column.type
    try:
        if pa.types.is_dictionary(kind):
            texts = ArrowCells(column.cast(kind.value_type), "", is_typed=True).as_texts()
            levels = [spell(level) for chunk in column.chunks for level in chunk.dictionary.to_pylist()]
            return replace(texts, order=tuple(dict.fromkeys(levels)) if kind.ordered else ())
        if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return Numbers(column.cast(pa.float64()).to_numpy())
        if pa.types.is_integer(kind):
            return ArrowCells(column.cast(pa.string()).fill_null(""), ".")  # a long ID would not fit a float
        return ArrowCells(column, "", is_typed=True).as_texts()
    except (pa.ArrowException, OverflowError, ValueError):
        raise AkaikeError(f"{path}: column '{name}' holds {kind}, not numbers, dates or text.") from None
