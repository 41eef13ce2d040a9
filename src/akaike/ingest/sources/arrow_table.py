"""Reads what has Arrow's types: a Parquet file, or a DataFrame of polars and the like."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from akaike.config.problems import shown
from akaike.errors import AkaikeError
from akaike.ingest.sources.arrow import ArrowCells
from akaike.ingest.sources.cells import Cells, Numbers, spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.layout import check_size
from akaike.ingest.sources.sheet import Sheet


def read_parquet(data: bytes, path: str) -> Sheet:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.py_buffer(data))
        check_size(path, file.metadata.num_rows, file.metadata.num_columns)
        return replace(read_table(file.read(), path), read_as=("Parquet",))
    except (pa.ArrowException, OSError, UnicodeError):
        raise AkaikeError(f"{path} is a damaged Parquet file. Write it again.") from None


def read_table(table: pa.Table, path: str, decimal: str = "") -> Sheet:
    has_numbers = any(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in table.schema.types)

    @cache
    def cells(index: int) -> Cells:
        try:
            return _cells(table.column(index), decimal, has_numbers)
        except (pa.ArrowException, OverflowError, ValueError):
            raise AkaikeError(
                f"Column {shown(sheet.header.names[index])} of {sheet.title} holds "
                f"{table.column(index).type}, which cannot be read as numbers, dates or text. Convert it, "
                "or leave it out of the formulas."
            ) from None

    sheet = Sheet(path, Header(table.column_names), cells, np.arange(len(table)) + 1)
    return sheet


def _cells(column: pa.ChunkedArray, decimal: str, has_numbers: bool) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind):
        levels = [spell(level) for chunk in column.chunks for level in chunk.dictionary.to_pylist()]
        values = [_without_views(chunk.dictionary).take(chunk.indices) for chunk in column.chunks]
        texts = ArrowCells(pa.chunked_array(values), decimal).as_texts()
        return replace(texts, order=tuple(dict.fromkeys(levels)) if kind.ordered else ())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Numbers(np.array(column.cast(pa.float64()).to_numpy()), decimal or ".")
    if pa.types.is_integer(kind):
        return ArrowCells(column.cast(pa.string()).fill_null(""), ".")  # a long ID would not fit a float
    column = _without_views(column)
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return replace(ArrowCells(column, decimal).as_texts(), is_typed=is_text and has_numbers)


def _without_views(array: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Few of Arrow's functions take the type in which polars holds text."""
    return array.cast(pa.large_string()) if pa.types.is_string_view(array.type) else array
