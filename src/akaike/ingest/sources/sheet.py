"""One table as its source has it, and several stacked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from akaike.arrays import Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed, suggestion
from akaike.ingest.sources.cells import Cells
from akaike.ingest.sources.headers import Header, units
from akaike.ingest.table import Table


@dataclass(frozen=True)
class Sheet:
    path: str  # as the config spells it; empty for a DataFrame
    header: Header
    cells: Callable[[int], Cells]  # a column is read only if it is needed
    lines: Ints
    read_as: tuple[str, ...] = ()
    sha256: str = ""

    @property
    def title(self) -> str:
        return self.path or "the DataFrame"

    def index(self, name: str) -> int:
        found = self.header.find(name)
        if not found:
            names = [other for other in self.header.names if other]
            advice = (
                suggestion(name[:100], [other[:100] for other in names]) if names else "It has no header."
            )
            raise AkaikeError(f"There is no column {shown(name)} in {self.title}. {advice}")
        if len(found) > 1:
            columns = listed(f"{index + 1} ({shown(self.header.names[index])})" for index in found)
            raise AkaikeError(
                f"In {self.title}, {shown(name)} could be columns {columns}. Rename all but one."
            )
        return found[0]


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

    def cells(self, name: str) -> list[Cells]:
        indices = [sheet.index(name) for sheet in self.sheets]
        if len(indices) > 1:
            headers = {s.path: s.header.names[index] for s, index in zip(self.sheets, indices, strict=True)}
            _refuse_other_units(headers)
        return [sheet.cells(index) for sheet, index in zip(self.sheets, indices, strict=True)]


def _refuse_other_units(headers: dict[str, str]) -> None:
    by_units = {units(name).casefold(): f"{shown(name)} in {path}" for path, name in headers.items()}
    by_units.pop("", None)
    if len(by_units) > 1:
        raise AkaikeError(f"The units differ between {listed(by_units.values())}. Convert them to one.")
