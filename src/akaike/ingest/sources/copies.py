"""Finds rows that one stacked file repeats from another: a copy, another format, or a later export."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.errors import AkaikeError
from akaike.ingest.sources.cells import Cells, numbers_in
from akaike.ingest.sources.sheet import Sheet
from akaike.ingest.spelling.dates import read_dates
from akaike.ingest.spelling.missing import MARKS_AMONG_NUMBERS

_FEWEST_ROWS = 3
_TELLING_BITS = 15  # responses that would agree by chance once in 2^15 times
_MANY_KINDS = 20  # of row: too many for two files to have as many of each by chance
_RIVALS = 3  # the earlier files that each is compared with: those that share the most rows
_MIXER = 0x2545F4914F6CDD1D  # odd, and without a pattern in its bits


def find_copies(sheets: Sequence[Sheet], responses: Collection[str]) -> Iterator[tuple[int, Ints, Sheet]]:
    """Each sheet that repeats rows, by its position; those rows; and the sheet that had them first."""
    columns = _shared_columns(sheets) if len(sheets) > 1 else {}
    if not columns:
        return
    measured = {index for name in responses for index in sheets[0].header.find(name)} & columns.keys()
    outcomes = _mixed([columns[index] for index in measured or [max(columns)]])
    _, outcome, counts = np.unique(outcomes, return_inverse=True, return_counts=True)
    _, first, rows = np.unique(_mixed(columns.values()), return_index=True, return_inverse=True)
    ends = np.cumsum([len(sheet.lines) for sheet in sheets])
    owners = np.searchsorted(ends, first, side="right")
    parts, shares = np.split(rows, ends[:-1]), np.split(counts[outcome] / len(rows), ends[:-1])
    for position, part in enumerate(parts[1:], 1):
        earlier, shared = np.unique(owners[part][owners[part] < position], return_counts=True)
        if not len(earlier):
            continue
        is_copied, original = np.zeros(len(part), dtype=bool), None
        for other in dict.fromkeys([*earlier[np.argsort(-shared)][:_RIVALS].tolist(), position - 1]):
            repeated = np.isin(_numbered(part), _numbered(parts[other]))
            if _is_copy(part, parts[other], repeated, shares[position], shares[other]):
                is_copied |= repeated
                if original is None or repeated.sum() > original[0]:
                    original = repeated.sum(), sheets[other]
        if original:
            yield position, np.flatnonzero(is_copied), original[1]


def _is_copy(rows: Ints, other: Ints, repeated: Bools, shares: Floats, other_shares: Floats) -> bool:
    """Sites and their covariates repeat by design, so only the responses count as evidence.

    A row's share is that of all rows that have its response: the chance that a new visit gives it again.
    """
    count, (shorter, longer) = int(repeated.sum()), sorted((rows, other), key=len)
    if count < _FEWEST_ROWS:
        return False
    bits = -np.log2(shares[repeated]).sum()
    are_distinct = len(np.unique(longer)) >= 0.9 * len(longer)
    if count == len(shorter):
        is_in_order = shorter.tobytes() in longer.tobytes()
        if count == len(longer) and is_in_order:
            return bool(shares.min() <= 0.5)  # two files of nothing but absences may both be true
        if are_distinct or (count == len(longer) and len(np.unique(rows)) >= _MANY_KINDS):
            return bool(bits > _TELLING_BITS)
        if is_in_order:  # it could have matched at any place, but exports grow at one end
            is_at_an_end = (longer[:count] == shorter).all() or (longer[-count:] == shorter).all()
            return bool(bits > _TELLING_BITS + (0 if is_at_an_end else np.log2(len(longer))))
    expected = min(shares, other_shares, key=len).sum()
    is_most = count >= 0.8 * len(shorter) and count > 2.5 * expected
    return bool(are_distinct and bits > _TELLING_BITS and (is_most or count > 8 * expected))


def _shared_columns(sheets: Sequence[Sheet]) -> dict[int, Ints]:
    """A number for each cell of the stack, in the named columns that every sheet has."""
    columns = {}
    for index, name in enumerate(sheets[0].header.names):
        with suppress(AkaikeError):
            if name:
                cells = [sheet.cells(sheet.index(name)) for sheet in sheets]
                columns[index] = np.concatenate([_fingerprints(part) for part in cells])
    return columns


def _fingerprints(cells: Cells) -> Ints:
    """The same for a cell whatever format holds it."""
    values = numbers_in(cells)
    if values is not None:
        fractions, exponents = np.frexp(values)
        rounded = np.ldexp(fractions.round(11), exponents) + 0.0  # which turns -0 into 0
        return np.where(np.isnan(values), -1, rounded.view(np.int64))
    found = cells.as_texts()
    days = np.fmin.reduce(read_dates(found.texts).days)
    prints = [
        -1 if text in MARKS_AMONG_NUMBERS else hash(text.casefold() if np.isnan(day) else _in_any_order(day))
        for text, day in zip(found.texts, days.tolist(), strict=True)
    ]
    return np.array(prints, dtype=np.int64)[found.codes]


def _in_any_order(days: float) -> tuple[int, ...]:
    day = date.fromordinal(date(1970, 1, 1).toordinal() + int(days // 1))
    return (*sorted((day.year % 100, day.month, day.day)), round(days % 1 * 1440))


def _mixed(columns: Collection[Ints]) -> Ints:
    mixed = np.zeros(len(next(iter(columns))), dtype=np.int64)
    for column in columns:
        mixed = (mixed ^ column) * _MIXER
        mixed ^= mixed >> 29
    return mixed


def _numbered(rows: Ints) -> Ints:
    """Tells a row's first occurrence from its second, so that each can match only once."""
    order = np.argsort(rows, kind="stable")
    occurrence = np.empty_like(rows)
    occurrence[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    return (rows << 32) + occurrence
