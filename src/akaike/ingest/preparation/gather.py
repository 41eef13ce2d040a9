"""Turns several columns into one, with a row for each of their cells."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from akaike.arrays import Ints
from akaike.config.problems import Problems, shown
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import Use
from akaike.ingest.preparation.prepared import Located, Prepared, Source, made_column
from akaike.ingest.sources.cells import Numbers, Texts
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Sheet, Stack

MAX_ROWS = 50_000_000
ROW = ".row"
VISIT = "visit"


def gathered(table: Prepared) -> Prepared:
    """Each row's new rows stay together, as in tidyr's `pivot_longer`."""
    given = table.settings.gather
    indices = list(dict.fromkeys(_indices(table, given["columns"])))
    headers = [table.header.names[index] for index in indices]
    _refuse_taken(table, [given["names"]], indices)
    long = _lengthened(table, {given["values"]: indices})
    return long.with_columns([(given["names"], _labels(long, headers))])


def by_visit(table: Prepared, columns: Mapping[str, Sequence[str]]) -> Prepared:
    """A row for each visit, with the position of the row that it came from, and the visit's number."""
    groups = {name: _indices(table, listed_names) for name, listed_names in columns.items()}
    every = [index for indices in groups.values() for index in indices]
    if len(set(every)) < len(every):
        twice = next(index for index in every if every.count(index) > 1)
        raise AkaikeError(f"column {shown(table.header.names[twice])} is listed twice. List each once.")
    if len(set(map(len, groups.values()))) > 1:
        counts = listed(f"{shown(name)} has {len(indices)}" for name, indices in groups.items())
        raise AkaikeError(f"each list needs a column for every visit, but {counts}.")
    long, width = _lengthened(table, groups), len(every) // len(groups)

    def positions(name: str, rows: Ints | None, use: Use) -> Located:
        rows = np.arange(len(long)) if rows is None else rows
        return Located(
            made_column(name, Numbers((rows // width + 1).astype(np.float64)), long.rows.take(rows))
        )

    numbers = [str(visit + 1) for visit in range(width)]
    added = [(ROW, positions), (VISIT, _labels(long, numbers, tuple(numbers)))]
    added = [(name, source) for name, source in added if name == ROW or not long.header.find(name)]
    return replace(long.with_columns(added), hidden=tuple(name for name, _ in added))


def _indices(table: Prepared, names: Sequence[str]) -> list[int]:
    """`wren:robin` stands for those two and all between."""
    problems, found = Problems(), list[int]()
    for name in names:
        with problems.gathered():
            is_range = name.count(":") == 1 and not table.header.find(name)
            ends = sorted(map(table.index, name.split(":") if is_range else [name]))
            found += range(ends[0], ends[-1] + 1)
    problems.raise_any()
    return found


def _refuse_taken(table: Prepared, new: Iterable[str], leaving: Collection[int]) -> None:
    for index, name in enumerate(table.header.names):
        if name in new and index not in leaving:
            raise AkaikeError(f"{table.title} already has a column {shown(name)}. Choose another name.")


def _lengthened(table: Prepared, groups: Mapping[str, list[int]]) -> Prepared:
    """Each group of columns becomes one."""
    leaving = {index for indices in groups.values() for index in indices}
    width = len(leaving) // len(groups)
    _refuse_taken(table, groups, leaving)
    if len(table) * width > MAX_ROWS:
        raise AkaikeError(f"this makes {len(table) * width:,} rows, and the limit is {MAX_ROWS:,}.")
    added = [(name, _values(table, [table.header.names[i] for i in group])) for name, group in groups.items()]
    return table.take(np.repeat(np.arange(len(table)), width)).with_columns(added, without=leaving)


def _labels(long: Prepared, texts: list[str], order: tuple[str, ...] | None = None) -> Source:
    def source(name: str, rows: Ints | None, use: Use) -> Located:
        rows = np.arange(len(long)) if rows is None else rows
        return Located(made_column(name, Texts(rows % len(texts), texts, order=order), long.rows.take(rows)))

    return source


def _values(table: Prepared, headers: list[str]) -> Source:
    width = len(headers)

    def source(name: str, rows: Ints | None, use: Use) -> Located:
        wide_rows, columns = np.divmod(np.arange(len(table) * width) if rows is None else rows, width)
        order = np.argsort(columns.astype(np.min_scalar_type(width)), kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(columns, minlength=width))[:-1])
        at, start, sheets = np.empty(len(order), dtype=np.intp), 0, list[Sheet]()
        for header, part in zip(headers, parts, strict=True):
            if len(part):
                found = table.locate(header, wide_rows[part])
                at[part] = start + (np.arange(len(part)) if found.at is None else found.at)
                start += len(found.stack.rows)
                sheets += [_renamed(sheet, header, name) for sheet in found.stack.sheets]
        return Located(Stack(sheets), at)

    return source


def _renamed(sheet: Sheet, header: str, name: str) -> Sheet:
    """Its path tells a message which column the cell was in."""
    index, path = sheet.index(header), f"{sheet.title}, under {shown(header)}"
    return replace(sheet, path=path, header=Header([name]), cells=lambda _: sheet.cells(index))
