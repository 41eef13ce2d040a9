"""A table with typed columns, which remembers where each row came from."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.errors import listed
from akaike.parallel import in_parallel

_EPOCH = datetime(1970, 1, 1)
_LONG = 200_000  # rows, from which copying mostly waits for memory


@dataclass(frozen=True)
class Column:
    """Numbers and dates (days since 1970) have `values`. Factors have `codes` into `levels`.

    A number or date that a formula also uses in `factor()` or as a group has both.
    """

    kind: Literal["number", "factor", "date"]
    values: Floats | None = None  # NaN is missing
    codes: Ints | None = None  # -1 is missing
    levels: tuple[str, ...] = ()  # the reference first
    is_ordered: bool = False  # whether the user gave the levels' order

    @property
    def is_missing(self) -> Bools:
        if self.codes is not None:
            return self.codes < 0
        assert self.values is not None
        return np.isnan(self.values)

    def take(self, rows: Ints | slice) -> "Column":
        return replace(
            self,
            values=None if self.values is None else self.values[rows],
            codes=None if self.codes is None else self.codes[rows],
        )

    def repeated(self, count: int) -> "Column":
        """A constant, once for each row."""
        return replace(
            self,
            values=None if self.values is None else np.full(count, self.values),
            codes=None if self.codes is None else np.full(count, self.codes),
        )

    def all_missing(self, count: int) -> "Column":
        values, codes = np.full(count, np.nan), np.full(count, -1)
        return replace(
            self, values=None if self.values is None else values, codes=None if self.codes is None else codes
        )

    def texts(self) -> list[str]:
        """Each row's level, date or number; empty where it is missing."""
        factor = self.as_factor()
        assert factor.codes is not None
        return list(map((*factor.levels, "").__getitem__, factor.codes.tolist()))

    def as_factor(self) -> "Column":
        """Numbers and dates become levels, in their own order."""
        if self.values is None or self.codes is not None:
            return replace(self, kind="factor", values=None)
        distinct = np.unique(self.values[~self.is_missing])
        spell = date_text if self.kind == "date" else lambda value: f"{value + 0.0!r}".removesuffix(".0")
        codes = np.where(self.is_missing, -1, np.searchsorted(distinct, self.values))
        return Column("factor", None, codes, tuple(map(spell, distinct.tolist())))

    def without_unused_levels(self) -> "Column":
        if self.codes is None:
            return self
        is_used = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:] > 0
        if is_used.all():
            return self
        levels = tuple(level for level, used in zip(self.levels, is_used.tolist(), strict=True) if used)
        return replace(self, codes=np.append(np.cumsum(is_used) - 1, -1)[self.codes], levels=levels)


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]  # by the name that the parsed formulas use
    lines: Ints  # each row's line in its file, or its position from 1 in a DataFrame
    file_codes: Ints  # each row's index into `files`
    files: tuple[str, ...] = ()  # as the config spells them; empty for a DataFrame
    typed: dict[str, Column] = field(default_factory=dict)  # of rows to predict: their own cells, as levels

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints | slice) -> "Table":
        threads = 2 if len(self.lines[rows]) > _LONG else 1
        taken = in_parallel(lambda column: column.take(rows), list(self.columns.values()), threads)
        columns = dict(zip(self.columns, taken, strict=True))
        typed = {name: column.take(rows) for name, column in self.typed.items()}
        return Table(columns, self.lines[rows], self.file_codes[rows], self.files, typed)

    def locate(self, rows: Ints | Bools) -> str:
        """Where a user finds these rows: `plots.csv, lines 4, 9 and 12`."""
        lines, codes = self.lines[rows], self.file_codes[rows]
        places = []
        for code in np.unique(codes):
            found = list(dict.fromkeys(lines[codes == code].tolist()))  # gathered rows share a line
            unit = f"{self.files[code]}, line" if self.files else "row"
            places.append(f"{unit}{'s' * (len(found) > 1)} {listed(found)}")
        return "; ".join(places)


def days_of(moment: datetime) -> float:
    return (moment - _EPOCH) / timedelta(days=1)


def date_text(days: float) -> str:
    """`2024-03-01`, with the time of day if there is one."""
    return str(_EPOCH + timedelta(seconds=round(days * 86_400))).removesuffix(" 00:00:00")
