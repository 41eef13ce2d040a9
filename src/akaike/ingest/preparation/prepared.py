"""A table whose columns lie in several places, each of which can name its own file and line."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from akaike.arrays import Ints
from akaike.config.settings import Settings
from akaike.formula.spec import Use
from akaike.frame.table import Column, Table
from akaike.ingest.columns.kinds import read_column
from akaike.ingest.columns.reading import missing_rule
from akaike.ingest.sources.cells import Cells
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Sheet, Stack


@dataclass(frozen=True)
class Located:
    """The cells of one column, each once, and which of them each row has."""

    stack: Stack
    at: Ints | None = None  # None where they are in the rows' own order

    def spread(self, column: Column) -> Column:
        return column if self.at is None else column.take(self.at)


Source = Callable[[str, Ints | None, Use], Located]  # from a name as typed, the rows wanted, and their use


@dataclass(frozen=True)
class Prepared:
    title: str
    header: Header
    sources: tuple[Source, ...]  # one for each name of the header
    rows: Table  # where each row came from, without any columns
    settings: Settings
    hidden: tuple[str, ...] = ()  # columns that serve only where they are named
    _read: dict[object, Column] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, stack: Stack, settings: Settings) -> "Prepared":
        first = stack.sheets[0]
        sources = (lambda name, rows, use: cells_at(stack, rows),) * len(first.header.names)
        return cls(first.title, first.header, sources, stack.rows, settings)

    def __len__(self) -> int:
        return len(self.rows)

    def index(self, name: str) -> int:
        return self._outline.index(name)

    def not_found(self, name: str) -> str:
        return self._outline.not_found(name)

    def locate(self, name: str, rows: Ints | None = None, use: Use = Use.AS_IT_IS) -> Located:
        return self.sources[self.index(name)](name, rows, use)

    def column(self, name: str, use: Use, levels: tuple[str, ...] | None = None) -> Column:
        if Use.TEXT in use:
            return _without(self.as_typed(name), lambda text: not text)
        if (name, use, levels) not in self._read:
            found = self.locate(name, None, use)
            column = read_column(found.stack, name, use, levels, self.settings)
            self._read[name, use, levels] = found.spread(column)
        return self._read[name, use, levels]

    def as_typed(self, name: str) -> Column:
        """Every different text as a level, whatever it may mean."""
        found = self.locate(name)
        return found.spread(typed_column(found.stack.cells(name)))

    def as_labels(self, name: str) -> Column:
        """The same, but for the texts that mean missing."""
        rule = missing_rule(name, [self.header.names[self.index(name)]], self.settings)
        return _without(
            self.as_typed(name),
            lambda text: rule.is_always_missing(text) or (text == "NA" and not rule.is_complete),
        )

    def listed_levels(self, name: str) -> tuple[str, ...] | None:
        index = self.index(name)
        return next(
            (ls for other, ls in self.settings.levels.items() if index in self.header.find(other)), None
        )

    def take(self, rows: Ints | None) -> "Prepared":
        if rows is None:
            return self
        sources = tuple(partial(_within, source, rows) for source in self.sources)
        return replace(self, sources=sources, rows=self.rows.take(rows))

    def with_columns(self, added: Iterable[tuple[str, Source]], without: Iterable[int] = ()) -> "Prepared":
        gone = set(without)
        own = enumerate(zip(self.header.names, self.sources, strict=True))
        columns = [*(column for index, column in own if index not in gone), *added]
        header = Header(name for name, _ in columns)
        return replace(self, header=header, sources=tuple(source for _, source in columns))

    @cached_property
    def _outline(self) -> Sheet:
        """It words the messages about names."""
        return Sheet(self.title, self.header, _no_cells, self.rows.lines)


def cells_at(stack: Stack, rows: Ints | None) -> Located:
    """Rows may repeat. Those that are not among them are never read, so their faults do no harm."""
    if rows is None:
        return Located(stack)
    is_used = np.zeros(len(stack.rows), dtype=bool)
    is_used[rows] = True
    if is_used.all():
        return Located(stack, rows)
    starts = np.cumsum([len(sheet.lines) for sheet in stack.sheets])[:-1]
    parts = zip(stack.sheets, map(np.flatnonzero, np.split(is_used, starts)), strict=True)
    used = Stack([sheet.take(part) for sheet, part in parts if len(part)])
    return Located(used, None if (rows[1:] > rows[:-1]).all() else (np.cumsum(is_used) - 1)[rows])


def made_column(name: str, cells: Cells, rows: Table) -> Stack:
    """Cells that no file holds, on the lines of the rows that they belong to."""
    whole = Sheet("", Header([name]), lambda _: cells, rows.lines)
    if len(rows.files) < 2:
        return Stack([replace(whole, path="".join(rows.files))])
    parts = ((path, np.flatnonzero(rows.file_codes == code)) for code, path in enumerate(rows.files))
    return Stack([replace(whole.take(part), path=path) for path, part in parts if len(part)])


def typed_column(parts: Iterable[Cells]) -> Column:
    levels: dict[str, int] = {}
    codes = [
        np.array([levels.setdefault(text, len(levels)) for text in part.texts], dtype=np.intp)[part.codes]
        for part in (cells.as_texts() for cells in parts)
    ]
    return Column("factor", None, np.concatenate(codes), tuple(levels))


def _without(column: Column, is_missing: Callable[[str], bool]) -> Column:
    assert column.codes is not None
    gaps = np.array(list(map(is_missing, column.levels)))
    return replace(column, codes=np.where(gaps[column.codes], -1, column.codes)).without_unused_levels()


def _within(source: Source, kept: Ints, name: str, rows: Ints | None, use: Use) -> Located:
    return source(name, kept if rows is None else kept[rows], use)


def _no_cells(index: int) -> Cells:
    raise LookupError(index)
