"""Matches the rows of two tables by their keys."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import Use
from akaike.frame.records import Key
from akaike.frame.table import Column
from akaike.ingest.preparation.prepared import Prepared
from akaike.ingest.sources.headers import folded

_EXACT_IN_A_FLOAT = 2**53

Codes = tuple[Ints, Ints]  # of the two tables' rows, equal where their keys are; -1 where a key is missing


@dataclass(frozen=True)
class Matching:
    left: Prepared
    right: Prepared
    key: Key

    def rows(self) -> Ints:
        """For each row on the left, its row on the right, or -1."""
        left, right = _combined([self._codes(*pair) for pair in self.key])
        counts = np.bincount(right + 1)
        if (is_repeated := (counts[right + 1] > 1) & (right >= 0)).any():
            key = self.described(np.flatnonzero(is_repeated), 1)
            raise AkaikeError(
                f"{self.right.rows.locate(is_repeated)}: the key {key} is in more than one row, and a join "
                "adds no rows. Remove the repeats, or list under `key` the columns that together tell the "
                f"rows of {self.right.title} apart."
            )
        return _look_up(left, right)

    def refuse_near_misses(self, unmatched: Ints) -> None:
        left = self.left.take(unmatched)
        pairs = [(left.as_labels(first), self.right.as_labels(second)) for first, second in self.key]
        near = _look_up(*_combined([_label_codes(*pair, is_loose=True) for pair in pairs]))
        if (near >= 0).any():
            rows = unmatched[near >= 0]
            raise AkaikeError(
                f"{self.left.rows.locate(rows)}: the key {self.described(rows)} matches "
                f"{self.described(near[near >= 0], 1)} in {self.right.title} only apart from case, spacing "
                "or leading zeros. Spell it the same way in both."
            )

    def described(self, rows: Ints, side: int = 0) -> str:
        """Such as `site 'a' and 'b'`."""
        table, names = (self.left, self.right)[side].take(rows[:1_000]), [pair[side] for pair in self.key]
        cells = zip(*(table.as_typed(name).texts() for name in names), strict=True)
        return f"{', '.join(names)} {listed(shown(', '.join(row)) for row in dict.fromkeys(cells))}"

    def _codes(self, left: str, right: str) -> Codes:
        """Numbers and dates match by value, however each file writes them."""
        with suppress(AkaikeError):
            if (second := _key_values(self.right, right)) is not None and (
                first := _key_values(self.left, left)
            ) is not None:
                known = np.append(np.unique(second[~np.isnan(second)]), np.inf)
                places = [
                    np.searchsorted(known, values).clip(max=len(known) - 1) for values in (first, second)
                ]
                return np.where(known[places[0]] == first, places[0], -1), np.where(
                    np.isnan(second), -1, places[1]
                )
        return _label_codes(self.left.as_labels(left), self.right.as_labels(right))


def loosely(label: str) -> str:
    """Without case, accents, spaces, or the zeros that a spreadsheet drops from a number."""
    bare = re.sub(r"\s+", "", folded(label))
    return re.sub(r"^0+(?=\d+$)|(?<=\d)\.0+$", "", bare)


def _key_values(table: Prepared, name: str) -> Floats | None:
    """None where values would confuse codes, as they would 1.1 and 1.10."""
    column = table.column(name, Use.AS_IT_IS)
    if column.values is None or (np.abs(column.values) >= _EXACT_IN_A_FLOAT).any():
        return None
    has_fractions = (
        column.kind == "number" and (np.rint(column.values) != column.values)[~column.is_missing].any()
    )
    if has_fractions and len(table.as_labels(name).levels) > len(column.as_factor().levels):
        return None
    return column.values


def _label_codes(left: Column, right: Column, is_loose: bool = False) -> Codes:
    assert left.codes is not None and right.codes is not None
    first, second = (list(map(loosely, side.levels)) if is_loose else side.levels for side in (left, right))
    known = {label: code for code, label in enumerate(second)}
    codes = [np.array([*(known.get(label, -1) for label in labels), -1]) for labels in (first, second)]
    return codes[0][left.codes], codes[1][right.codes]


def _combined(columns: Sequence[Codes]) -> Codes:
    """One code for each combination that the right table has."""
    left, right = columns[0]
    for next_left, next_right in columns[1:]:
        width = int(next_right.max()) + 1
        left = np.where((left < 0) | (next_left < 0), -1, left * width + next_left)
        right = np.where((right < 0) | (next_right < 0), -1, right * width + next_right)
        known = np.unique(np.append(right, -1))
        places = np.searchsorted(known, left).clip(max=len(known) - 1)
        left, right = np.where(known[places] == left, places - 1, -1), np.searchsorted(known, right) - 1
    return left, right


def _look_up(left: Ints, right: Ints) -> Ints:
    rows = np.full(max(left.max(), right.max()) + 2, -1)
    rows[right] = np.arange(len(right))
    rows[-1] = -1
    return rows[left]
