"""Tells which rows were added, removed or edited, from four bytes for each row of the earlier run.

The marks are part of the history's format: a release that computes them otherwise needs a new version.
"""

import base64
import zlib
from dataclasses import dataclass

import numpy as np

from akaike.arrays import Bools, Ints
from akaike.frame.table import Column, Table

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class RowChanges:
    added: int
    removed: int
    edited: int
    new_rows: Ints  # the rows added or edited; empty if repeated rows leave that in doubt
    reordered: bool  # the same rows in another order


def row_marks(table: Table) -> str:
    state = np.zeros(len(table), np.uint64)
    for name in sorted(table.columns):
        state ^= _bits(table.columns[name])
        for _ in range(2):
            state = (state ^ (state >> np.uint64(32))) * _ODD
    return base64.b64encode((state >> np.uint64(32)).astype("<u4").tobytes()).decode()


def _bits(column: Column) -> Ints:
    if column.values is not None:
        return (column.values + 0.0).view(np.uint64)  # adding zero turns -0 into 0
    # By the level's text, because a new level moves the codes of the others.
    levels = np.array([zlib.crc32(level.encode()) for level in column.levels], np.uint64)
    return np.asarray(levels[column.codes])


def compare_rows(before: str, after: str) -> RowChanges:
    """Rows have no identity, so an edit is a row that has gone with a new one in its place."""
    old, new = (np.frombuffer(base64.b64decode(marks), "<u4") for marks in (before, after))
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    gone, come = _surplus(old, new), _surplus(new, old)
    both = min(len(old), len(new))
    in_place = (old[:both] != new[:both]) & np.isin(old, old[gone])[:both] & np.isin(new, new[come])[:both]
    lost, gained = int(gone.sum()), int(come.sum())
    edited = min(lost, gained, max(int(in_place.sum()), _between_same_neighbours(gone, come)))
    is_certain = np.isin(new, new[come]).sum() == gained
    new_rows = start + np.flatnonzero(come & is_certain)
    return RowChanges(gained - edited, lost - edited, edited, new_rows, len(old) > 0 and not lost + gained)


def _common_start(old: Ints, new: Ints) -> int:
    both = min(len(old), len(new))
    return int(np.argmax(np.append(old[:both] != new[:both], True)))


def _surplus(rows: Ints, others: Ints) -> Bools:
    """The rows that `others` lacks, counting repeats."""
    order = np.argsort(rows, kind="stable")
    ordered, pool = rows[order], np.sort(others)
    repeat = np.arange(len(rows)) - np.searchsorted(ordered, ordered)
    surplus = np.empty(len(rows), bool)
    surplus[order] = repeat >= np.searchsorted(pool, ordered, "right") - np.searchsorted(pool, ordered)
    return surplus


def _between_same_neighbours(gone: Bools, come: Bools) -> int:
    gaps = int((~gone).sum()) + 1
    lost, gained = (np.bincount(np.cumsum(~rows)[rows], minlength=gaps) for rows in (gone, come))
    return int(np.minimum(lost, gained).sum())
