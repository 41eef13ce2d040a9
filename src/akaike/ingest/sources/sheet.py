"""One table as its source has it, and several stacked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from akaike.arrays import Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed, suggestion
from akaike.frame.table import Table
from akaike.ingest.sources.cells import Cells
from akaike.ingest.sources.headers import Header, units


@dataclass(frozen=True)
class Doubt:
    """Rows that may be no observations."""

    lines: Ints
    problem: str


@dataclass(frozen=True)
class Sheet:
    path: str  # as the config spells it; empty for a DataFrame
    header: Header
    cells: Callable[[int], Cells]  # a column is read only if it is needed
    lines: Ints
    read_as: tuple[str, ...] = ()
    sha256: str = ""
    notes: tuple[str, ...] = ()  # for the report
    doubts: tuple[Doubt, ...] = ()

    @property
    def title(self) -> str:
        return self.path or "the DataFrame"

    def take(self, rows: Ints) -> "Sheet":
        return replace(self, cells=cache(lambda index: self.cells(index).take(rows)), lines=self.lines[rows])

    def locate(self, lines: Ints) -> str:
        rows = Table({}, lines, np.zeros_like(lines), (self.path,) if self.path else ())
        return rows.locate(np.arange(len(lines)))

    def refuse_doubts(self) -> None:
        """Only about the rows that are still here."""
        left = [(np.intersect1d(doubt.lines, self.lines), doubt.problem) for doubt in self.doubts]
        if problems := [f"{self.locate(lines)}: {problem}" for lines, problem in left if len(lines)]:
            raise AkaikeError(*problems)

    def index(self, name: str) -> int:
        found = self.header.find(name)
        if len(found) != 1:
            problem = self.not_found(name)
            raise AkaikeError(problem[0].upper() + problem[1:])
        return found[0]

    def not_found(self, name: str) -> str:
        if found := self.header.find(name):
            columns = listed(f"{index + 1} ({shown(self.header.names[index])})" for index in found)
            return f"the name {shown(name)} fits columns {columns} of {self.title}. Rename all but one."
        names = [shown(other)[1:-1] for other in self.header.names if other]
        advice = suggestion(name[:100], names) if names else "It has no header."
        return f"there is no column {shown(name)} in {self.title}. {advice}"


@dataclass(frozen=True)
class Stack:
    """Sheets one below another, matched by column name."""

    sheets: Sequence[Sheet]

    @cached_property
    def rows(self) -> Table:
        """Where each row came from, without any columns."""
        lines = np.concatenate([sheet.lines for sheet in self.sheets])
        files = np.repeat(np.arange(len(self.sheets), dtype=np.int32), [len(s.lines) for s in self.sheets])
        return Table({}, lines, files, tuple(sheet.path for sheet in self.sheets if sheet.path))

    @property
    def title(self) -> str:
        return listed(sheet.title for sheet in self.sheets)

    def headers(self, name: str) -> dict[str, str]:
        return {sheet.title: sheet.header.names[sheet.index(name)] for sheet in self.sheets}

    def cells(self, name: str) -> list[Cells]:
        if len(self.sheets) > 1:
            refuse_other_units(self.headers(name))
        return [sheet.cells(sheet.index(name)) for sheet in self.sheets]


def refuse_other_units(headers: dict[str, str]) -> None:
    """`headers` gives one column's header in each of several places."""
    by_units = {units(name).casefold(): f"{shown(name)} in {place}" for place, name in headers.items()}
    by_units.pop("", None)
    if len(by_units) > 1:
        raise AkaikeError(f"The units differ between {listed(by_units.values())}. Convert them to one.")
