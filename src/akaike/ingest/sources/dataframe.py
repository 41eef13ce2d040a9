"""Reads a DataFrame of pandas, or any that converts through Arrow, without changing it."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from akaike.arrays import Ints
from akaike.errors import AkaikeError
from akaike.ingest.sources.arrow_table import read_table
from akaike.ingest.sources.cells import Cells, Numbers, Texts, spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Sheet

_EXACT_IN_A_FLOAT = 2**53


def read_dataframe(data: object, decimal: str | None = None) -> Sheet:
    if not isinstance(data, pd.DataFrame):
        return read_table(_arrow_table(data), "", decimal or "")
    columns = [column for _, column in data.items()]
    has_numbers = any(column.dtype.kind in "fiu" for column in columns)
    cells = cache(lambda index: _cells(columns[index], decimal or "", has_numbers))
    return Sheet("", Header(map(_name, data.columns)), cells, np.arange(1, len(data) + 1))


def _arrow_table(data: object) -> pa.Table:
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        with suppress(pa.ArrowException, TypeError):  # a single column offers these too
            return pa.table(data)
    advice = " Call its collect() first." if hasattr(type(data), "collect") else ""
    raise AkaikeError(
        "The data must be a pandas DataFrame, or a table that converts through Arrow, such as one of "
        f"polars, not a {type(data).__name__}.{advice}"
    )


def _name(label: object) -> str:
    return " ".join(map(spell, label)) if isinstance(label, tuple) else spell(label)


def _cells(column: "pd.Series[Any]", decimal: str, has_numbers: bool) -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.dtype.categories)
        texts = _texts(column.cat.codes.to_numpy(), levels, decimal)
        is_default = not column.dtype.ordered and levels == sorted(levels, key=str)
        return replace(texts, order=() if is_default else tuple(texts.texts[1:]))
    if column.dtype.kind in "fiu":
        values = np.array(column.to_numpy(np.float64, na_value=np.nan))
        if column.dtype.kind == "f" or not (np.abs(values) >= _EXACT_IN_A_FLOAT).any():
            return Numbers(values, decimal or ".")
    is_text = pd.api.types.infer_dtype(column) == "string"
    if column.dtype.kind == "O" and not is_text:  # each cell may have its own type, even one without a hash
        column = column.astype(object).map(lambda cell: spell(cell, decimal), na_action="ignore")
    codes, distinct = column.factorize()
    return replace(_texts(codes, list(distinct), decimal), is_typed=is_text and has_numbers)


def _texts(codes: Ints, distinct: list[object], decimal: str) -> Texts:
    return Texts(codes.astype(np.intp) + 1, ["", *(spell(value, decimal) for value in distinct)], decimal)
