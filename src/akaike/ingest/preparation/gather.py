"""Turns several columns into one, with a row for each of their cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from akaike.arrays import Ints
from akaike.config.problems import Problems, shown
from akaike.errors import AkaikeError
from akaike.formula.spec import Use
from akaike.ingest.preparation.prepared import Located, Prepared, made_column
from akaike.ingest.sources.cells import Texts
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Sheet, Stack

MAX_ROWS = 50_000_000


def gathered_columns(table: Prepared) -> list[int]:
    """`wren:robin` stands for those two and all between."""
    problems, found = Problems(), list[int]()
    for name in table.settings.gather["columns"]:
        with problems.gathered():
            is_range = name.count(":") == 1 and not table.header.find(name)
            ends = sorted(map(table.index, name.split(":") if is_range else [name]))
            found += range(ends[0], ends[-1] + 1)
    problems.raise_any()
    return list(dict.fromkeys(found))


def gathered(table: Prepared, indices: Sequence[int]) -> Prepared:
    """Each row's new rows stay together, as in tidyr's `pivot_longer`."""
    names, width = [table.header.names[index] for index in indices], len(indices)
    new = table.settings.gather["names"], table.settings.gather["values"]
    if taken := [name for name in new if name in table.header.names and name not in names]:
        raise AkaikeError(f"{table.title} already has a column {shown(taken[0])}. Choose another name.")
    if len(table) * width > MAX_ROWS:
        raise AkaikeError(f"this makes {len(table) * width:,} rows, and the limit is {MAX_ROWS:,}.")
    long = table.take(np.repeat(np.arange(len(table)), width))

    def labels(name: str, rows: Ints | None, use: Use) -> Located:
        rows = np.arange(len(long)) if rows is None else rows
        return Located(made_column(name, Texts(rows % width, names), long.rows.take(rows)))

    def values(name: str, rows: Ints | None, use: Use) -> Located:
        wide_rows, columns = np.divmod(np.arange(len(long)) if rows is None else rows, width)
        order = np.argsort(columns.astype(np.min_scalar_type(width)), kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(columns, minlength=width))[:-1])
        at, start, sheets = np.empty(len(order), dtype=np.intp), 0, list[Sheet]()
        for header, part in zip(names, parts, strict=True):
            if len(part):
                found = table.locate(header, wide_rows[part])
                at[part] = start + (np.arange(len(part)) if found.at is None else found.at)
                start += len(found.stack.rows)
                sheets += [_renamed(sheet, header, name) for sheet in found.stack.sheets]
        return Located(Stack(sheets), at)

    return long.with_columns(zip(new, (labels, values), strict=True), without=indices)


def _renamed(sheet: Sheet, header: str, name: str) -> Sheet:
    """Its path tells a message which column the cell was in."""
    index, path = sheet.index(header), f"{sheet.title}, under {shown(header)}"
    return replace(sheet, path=path, header=Header([name]), cells=lambda _: sheet.cells(index))
