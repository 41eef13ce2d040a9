import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akaike.frame.table import Column, Table
from akaike.history.rows import compare_rows, row_marks


def marks(values, levels=("a",), level="a"):
    rows = len(values)
    columns = {
        "x": Column("number", np.array(list(values), float)),
        "g": Column("factor", codes=np.full(rows, levels.index(level)), levels=levels),
    }
    return row_marks(Table(columns, np.arange(rows), np.zeros(rows, int)))


@pytest.mark.parametrize(
    ("before", "after", "added_removed_edited"),
    [
        ([1, 2, 3], [1, 2, 3, 4, 5], (2, 0, 0)),
        ([1, 2, 3], [0, 1, 9, 3, 4], (2, 0, 1)),
        ([1, 2, 3, 4], [2, 3, 4, 5], (1, 1, 0)),
        ([1, 2, 3, 4], [1, 4], (0, 2, 0)),
        ([0, 0, 1, 0, 0, 1], [0, 1, 1, 0, 0, 1], (0, 0, 1)),
        ([0, 0, 1, 0, 0, 1], [1, 0, 1, 0, 1, 1], (0, 0, 2)),
        ([1, 1], [1, 1, 1], (1, 0, 0)),
        ([0.0, 1], [-0.0, 1], (0, 0, 0)),
    ],
)
def test_rows_added_removed_and_edited(before, after, added_removed_edited):
    found = compare_rows(marks(before), marks(after))
    assert (found.added, found.removed, found.edited) == added_removed_edited
    assert not found.reordered


def test_sorting_the_file_or_a_new_level_edits_no_row():
    found = compare_rows(marks([1, 2, 3], ("b",), "b"), marks([3, 1, 2], ("a", "b"), "b"))
    assert (found.added, found.removed, found.edited, found.reordered) == (0, 0, 0, True)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)))
def test_the_counts_always_add_up(before, after):
    found = compare_rows(marks(before), marks(after))
    assert len(before) + found.added - found.removed == len(after)
    assert min(found.added, found.removed, found.edited) >= 0
