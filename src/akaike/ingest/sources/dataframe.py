"""Reads a pandas DataFrame, without changing it."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from akaike.errors import AkaikeError
from akaike.ingest.sources.cells import Cells, Numbers, Texts, spell
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Sheet

_EXACT_IN_A_FLOAT = 2**53


def read_dataframe(data: object, decimal: str | None = None) -> Sheet:
    if not isinstance(data, pd.DataFrame):
        raise AkaikeError(f"The data must be a pandas DataFrame, not a {type(data).__name__}.")
    header = Header(map(_name, data.columns))
    # Finding a column by position takes several times as long as by a name that is unique.
    names = data.columns if data.columns.is_unique and data.columns.nlevels == 1 else None
    columns = cache(lambda at: _cells(data.iloc[:, at] if names is None else data[names[at]], decimal or ""))
    return Sheet("", header, columns, np.arange(1, len(data) + 1))


def _name(label: object) -> str:
    return " ".join(map(spell, label)) if isinstance(label, tuple) else spell(label)


def _cells(column: "pd.Series[Any]", decimal: str) -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.dtype.categories)
        texts = _texts(column.cat.codes.to_numpy(), levels, decimal)
        is_default = not column.dtype.ordered and levels == sorted(levels, key=str)
        return replace(texts, order=() if is_default else tuple(texts.texts[1:]))
    if column.dtype.kind in "fiu":
        values = np.array(column.to_numpy(np.float64, na_value=np.nan))
        if column.dtype.kind == "f" or not (np.abs(values) >= _EXACT_IN_A_FLOAT).any():
            return Numbers(values, decimal or ".")
    if column.dtype == object:  # any cell may have a type of its own, even one without a hash
        is_text = all(isinstance(cell, str) for cell in column.dropna())
        column = column.map(lambda cell: spell(cell, decimal), na_action="ignore")
    else:
        is_text = column.dtype.kind not in "iu"
    codes, distinct = column.factorize()
    return replace(_texts(codes, list(distinct), decimal), is_typed=is_text)


def _texts(codes: Any, distinct: list[object], decimal: str) -> Texts:
    return Texts(
        codes.astype(np.intp) + 1, ["", *(spell(value, decimal) for value in distinct)], decimal, True
    )
