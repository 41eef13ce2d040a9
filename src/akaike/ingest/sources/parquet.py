"""Reads Parquet."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from akaike.config.problems import shown
from akaike.errors import AkaikeError
from akaike.ingest.sources.arrow import ArrowCells
from akaike.ingest.sources.cells import Cells, Numbers, spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.layout import check_size
from akaike.ingest.sources.sheet import Sheet


def read_parquet(data: bytes, path: str) -> Sheet:
    try:
        file = parquet.ParquetFile(pa.py_buffer(data))
        check_size(path, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        names = table.column_names
    except (pa.ArrowException, OSError, UnicodeError):
        raise AkaikeError(f"{path} is a damaged Parquet file. Write it again.") from None
    has_numbers = any(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in table.schema.types)

    @cache
    def cells(index: int) -> Cells:
        try:
            return _cells(table.column(index), has_numbers)
        except (pa.ArrowException, OverflowError, ValueError):
            raise AkaikeError(
                f"{path}: column {shown(names[index])} holds {table.column(index).type}, which cannot be "
                "read as numbers, dates or text. Convert it, or leave it out of the formulas."
            ) from None

    return Sheet(path, Header(names), cells, np.arange(len(table)) + 1, ("Parquet",))


def _cells(column: pa.ChunkedArray, has_numbers: bool) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind):
        levels = [spell(level) for chunk in column.chunks for level in chunk.dictionary.to_pylist()]
        texts = ArrowCells(column.cast(kind.value_type), "").as_texts()
        return replace(texts, order=tuple(dict.fromkeys(levels)) if kind.ordered else ())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Numbers(column.cast(pa.float64()).to_numpy())
    if pa.types.is_integer(kind):
        return ArrowCells(column.cast(pa.string()).fill_null(""), ".")  # a long ID would not fit a float
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    return replace(ArrowCells(column, "").as_texts(), is_typed=is_text and has_numbers)
