"""Finds rows of totals and subtotals, which would otherwise be fitted as huge observations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.ingest.sources.cells import Cells, numbers_in
from akaike.ingest.sources.sheet import Sheet

_TOTAL = "tota+l(?:e|s|es)?|totaux|gesamt|summ[ae]|somme"
_MEAN = "mean|average|avg|mittelwert|moyenne|promedio"
_CERTAIN = f"(?:sub|sous|grand|overall)[- ]?(?:{_TOTAL})|zwischensumme|(?:teil|gesamt)ergebnis"
_WORDS = f"{_CERTAIN}|{_TOTAL}|{_MEAN}|sum|all|ergebnis"
_FIRST_COLUMNS = 30
_GROUP_COLUMNS = 4  # the groups that get subtotals are named at the left
_LAST_ROWS = 4
_MOST_ROWS_SEARCHED = 50_000  # for subtotals that have no label
_LONGEST_BLOCK = 1_000
_ROUNDING = 1e-4


def find_totals(sheet: Sheet) -> Iterator[tuple[Ints, str]]:
    """Each set of such rows, with what gives it away."""
    columns = {}
    for index in range(min(len(sheet.header.names), _FIRST_COLUMNS)):
        with suppress(AkaikeError):  # a fault in a column that no model uses
            columns[index] = sheet.cells(index)
    if len(sheet.lines) < 3:
        return
    table, found = _Sums(columns, len(sheet.lines)), np.zeros(len(sheet.lines), dtype=bool)
    for index, cells in columns.items():
        for rows, labels in _labelled(cells, index, table):
            if not found[rows].all():
                found[rows] = True
                which = "row marked {} looks" if len(rows) == 1 else "rows marked {} look"
                yield rows, f"the {which.format(listed(map(shown, labels)))} like a summary of others"
    rows, summed = table.unlabelled()
    if len(rows := rows[~found[rows]]):
        names = listed(shown(sheet.header.names[index]) for index in summed)
        yield rows, f"{'this' if len(rows) == 1 else 'each'} row is the sum of rows above it in {names}"


def _labelled(cells: Cells, index: int, table: "_Sums") -> Iterator[tuple[Ints, list[str]]]:
    """`total` may also be a treatment and `Sum` a season, so most labels need a second sign."""
    rows = cells.matching(rf"\b(?:{_WORDS})\b")
    if not len(rows):
        return
    found = cells.take(rows).as_texts()

    def marked(pattern: str) -> Bools:
        return np.array([bool(re.fullmatch(pattern, text[:100], re.I)) for text in found.texts])[found.codes]

    is_summary = marked(rf"(.+ )?({_CERTAIN})\b.*") if index < _GROUP_COLUMNS else marked(f"({_CERTAIN}):?")
    is_total = marked(f"({_TOTAL}):?")
    is_bare = is_total | marked(f"(overall )?({_MEAN}|sum):?")
    is_phrase = marked(f".+ ({_TOTAL}):?|({_TOTAL}):? .+") & (index == 0)
    if 2 * cells.are_empty().sum() < table.length:  # otherwise it is a column of remarks
        is_alone = np.bincount(found.codes)[found.codes] == 1
        is_at_an_end = ((rows == 0) | (rows >= table.length - _LAST_ROWS)) & (table.length > _LAST_ROWS)
        is_summary |= is_alone & (is_total | is_at_an_end & (is_bare | is_phrase))
        if (is_named := is_bare | is_phrase).any() and table.has_gap[rows[is_named]].all():
            is_summary |= is_named
    is_mean = marked(rf".*\b({_MEAN})\b.*")
    for kind, as_means in ((is_mean, True), (~is_mean, False), (is_total, False)):
        if kind.any() and table.summarise(rows[kind], rows, as_means):
            is_summary |= kind
    if is_summary.any():
        yield rows[is_summary], list(dict.fromkeys(found.texts[code] for code in found.codes[is_summary]))


class _Sums:
    """The arithmetic of a sheet's columns of numbers."""

    def __init__(self, columns: dict[int, Cells], length: int) -> None:
        self.columns, self.length = columns, length
        found = {index: numbers_in(cells) for index, cells in columns.items()}
        self.numbers = {index: values for index, values in found.items() if values is not None}

    @cached_property
    def has_gap(self) -> Bools:
        """Whether a row leaves empty a column that most rows fill, as a total does with dates and names."""
        gaps = [cells.are_empty() for cells in self.columns.values()]
        return np.asarray(
            sum((gap for gap in gaps if 2 * gap.sum() < self.length), np.zeros(self.length)) > 0
        )

    def summarise(self, rows: Ints, labelled: Ints, as_means: bool) -> bool:
        """Whether in some column most of `rows` sum up the block above them, or below, or the whole table."""
        edges, at = np.r_[-1, labelled, self.length], np.searchsorted(labelled, rows)
        blocks = (edges[at] + 1, rows), (rows + 1, edges[at + 2]), (0 * rows, 0 * rows + self.length)
        for values in self.numbers.values():
            plain, stated = values.copy(), values[rows]
            plain[labelled] = np.nan
            sums, filled, nonzero = _running(plain), _running(~np.isnan(plain)), _running(np.abs(plain) > 0)
            for start, end in blocks:
                expected = (sums[end] - sums[start]) / (
                    np.maximum(filled[end] - filled[start], 1) ** as_means
                )
                is_telling = nonzero[end] - nonzero[start] > 1
                agrees = is_telling & np.isclose(
                    stated, expected, rtol=10 * _ROUNDING if as_means else _ROUNDING
                )
                # Small whole numbers add up by chance, and a year is its own mean.
                is_rare = ~np.isin(stated, plain) if agrees.any() else agrees
                is_pattern = (agrees & is_rare).any() or (agrees.sum() > 3 and not as_means)
                if is_pattern and agrees.sum() >= 0.7 * is_telling.sum():
                    return True
        return False

    def unlabelled(self) -> tuple[Ints, list[int]]:
        """Rows that sum a block above them more exactly than chance allows, and the columns that do."""
        found: dict[int, list[int]] = {}
        if self.length > _MOST_ROWS_SEARCHED and not any(map(_ends_in_its_sum, self.numbers.values())):
            return np.zeros(0, dtype=np.intp), []
        blocks = self._blocks()
        while blocks.size and (new := dict(self._unlikely(*blocks))).keys() - found.keys():
            latest = max(new.keys() - found.keys())
            found |= new
            ends = np.arange(latest + 3, min(latest + _LONGEST_BLOCK, self.length))
            blocks = np.array([0 * ends + latest + 1, ends])  # the next block starts below this total
        last = self.length - 1
        if found and (summed := [i for i, v in self.numbers.items() if _is_grand_total(v, list(found))]):
            found[last] = summed
        return np.array(sorted(found), dtype=np.intp), sorted(set().union(*found.values()))

    def _blocks(self) -> Ints:
        """The first row of each block that might have a total, and the row where that would be."""
        if self.length > _MOST_ROWS_SEARCHED:
            return np.array([[0], [self.length - 1]])
        rows = np.arange(self.length)
        blocks = [np.array([0 * rows, rows])]
        for index, cells in list(self.columns.items())[:_GROUP_COLUMNS]:
            groups = self.numbers[index] if index in self.numbers else cells.as_texts().codes
            edges = np.flatnonzero(np.r_[True, groups[1:] != groups[:-1], True])
            blocks += [np.array([edges[:-1], edges[1:] - own]) for own in (0, 1)]
        starts, ends = np.divmod(np.unique([self.length + 1, 1] @ np.hstack(blocks)), self.length + 1)
        return np.array([starts, ends])[:, (ends - starts > 1) & (ends < self.length)]

    def _unlikely(self, starts: Ints, ends: Ints) -> Iterator[tuple[int, list[int]]]:
        agreeing: dict[int, dict[int, float]] = {}
        for index, (sums, nonzero) in self._running.items():
            stated = self.numbers[index][ends]
            errors = np.abs(sums[ends] - sums[starts] - stated)
            agrees = (errors < _ROUNDING * np.abs(stated)) & (nonzero[ends] - nonzero[starts] > 1)
            for block in np.flatnonzero(agrees).tolist():
                agreeing.setdefault(block, {})[index] = self._chance(index, stated[block], errors[block])
        gapped = int(self.has_gap[ends].sum()) if agreeing else 0
        for block, chances in agreeing.items():
            start, row = int(starts[block]), int(ends[block])
            chance = float(
                np.prod(list({round(each, 12) for each in chances.values()}))
            )  # once if in proportion
            varying = sum(v[row] == v[row] and (v[start:row] != v[row]).any() for v in self.numbers.values())
            if 2 * len(chances) <= varying:
                is_total = chance * len(ends) < 1e-6
            elif row == self.length - 1 and not start:
                is_total = chance < 0.005
            else:
                is_total = chance * gapped < 0.01 if self.has_gap[row] else chance * len(ends) < 1e-4
            if is_total:
                yield row, list(chances)

    def _chance(self, index: int, stated: float, error: float) -> float:
        """Of so large a value, times that of its being so near to a given sum."""
        sizes, step = self._sizes[index]
        smaller, no_larger = (np.searchsorted(sizes, abs(stated), side) for side in ("left", "right"))
        by_size = (len(sizes) - smaller) * min(1, max(step, 2 * error) / abs(stated))
        return float(max(by_size, no_larger - smaller - 1) / len(sizes))  # designs repeat round values

    @cached_property
    def _running(self) -> dict[int, tuple[Floats, Floats]]:
        return {index: (_running(v), _running(np.abs(v) > 0)) for index, v in self.numbers.items()}

    @cached_property
    def _sizes(self) -> dict[int, tuple[Floats, float]]:
        """Each column's sorted sizes, and the smallest step between them."""
        found = {}
        for index, values in self.numbers.items():
            sizes = np.sort(np.abs(values[~np.isnan(values)]))
            steps = np.diff(sizes, prepend=0)
            found[index] = sizes, float(steps[steps > 1e-9 * sizes].min(initial=np.inf))
        return found


def _running(values: Floats | Bools) -> Floats:
    """Entry i is the sum of the rows above row i."""
    return np.concatenate([[0.0], np.nancumsum(values)])


def _ends_in_its_sum(values: Floats) -> bool:
    total = values[:-1].sum(where=~np.isnan(values[:-1]))
    return bool(abs(total - values[-1]) < _ROUNDING * abs(values[-1]))


def _is_grand_total(values: Floats, subtotals: list[int]) -> bool:
    return len(values) - 1 not in subtotals and _ends_in_its_sum(np.delete(values, subtotals))
