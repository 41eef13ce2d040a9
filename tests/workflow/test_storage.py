import csv
import io
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akaike.frame.table import Column
from akaike.outputs.csv_text import csv_bytes, stacked
from akaike.storage import cache
from akaike.storage.codec import decode, encode
from akaike.storage.files import replacing
from akaike.workflow.results.folders import folder_names

quick = settings(derandomize=True, max_examples=150, deadline=None)
plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
nested = st.recursive(
    plain, lambda item: st.lists(item) | st.tuples(item, item) | st.dictionaries(plain, item)
)


def read(table):
    return list(csv.reader(io.StringIO(table.decode(), newline="")))


@quick
@given(nested)
def test_values_come_back_with_their_types(value):
    assert repr(decode(json.loads(json.dumps(encode(value, []))), [])) == repr(value)


def test_records_come_back_with_their_arrays(tmp_path):
    columns = [Column("number", np.array([0.1, np.nan, row])) for row in range(12)]
    cache.save(tmp_path / "x.npz", {"": columns})
    for saved, loaded in zip(columns, cache.load(tmp_path / "x.npz")[""], strict=True):
        np.testing.assert_array_equal(saved.values, loaded.values)


def test_arrays_of_every_size_keep_their_shape_and_type(tmp_path):
    grid = np.arange(6.0).reshape(2, 3)
    arrays = [np.array([True]), grid.T, grid[:0], np.array(2.5), np.arange(3, dtype="u1"), np.arange(20_000)]
    cache.save(tmp_path / "x.npz", arrays)
    for saved, loaded in zip(arrays, cache.load(tmp_path / "x.npz"), strict=True):
        np.testing.assert_array_equal(loaded, saved, strict=True)
        assert loaded.flags.writeable and loaded.flags.aligned


@pytest.mark.parametrize("kind", ["os:getcwd", "akaike.storage.files:write_file"])
def test_a_cached_file_can_name_only_records(kind):
    with pytest.raises(TypeError, match="not a record"):
        decode({kind: []}, [])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "history.json"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"half")
        raise OSError("full")
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("history.json", "old")]


@quick
@given(st.lists(st.floats(), min_size=1))
def test_numbers_keep_full_precision_and_nan_is_empty(numbers):
    cells = [row[0] for row in read(csv_bytes({"x": np.array(numbers), "row": range(len(numbers))}))[1:]]
    assert [float(cell) if cell else None for cell in cells] == [
        None if math.isnan(x) else x for x in numbers
    ]


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =A1", "\t=A1", "-N"])
def test_what_a_spreadsheet_would_run_stays_text(text):
    assert read(csv_bytes({text: [text]})) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize(
    "text", ["-1", "-0.5", "+2", "-", "a + b", "Shrub[Many]", 'a,"b"\r\nc', "é;=1", "None"]
)
def test_ordinary_text_is_unchanged(text):
    assert read(csv_bytes({"level": [text]})) == [["level"], [text]]


def test_stacking_keeps_cells_and_aligns_columns():
    tables = {"wren": csv_bytes({"a": [-1e-9], "b": ["=x"]}), "=robin": csv_bytes({"a": [-math.inf]})}
    assert read(stacked(tables, "analysis")) == [
        ["analysis", "a", "b"],
        ["wren", "-1e-09", "'=x"],
        ["'=robin", "-Inf", ""],
    ]


@quick
@given(st.lists(st.text(',"\r\n;=a '), min_size=1))
def test_stacking_keeps_any_text(texts):
    table = csv_bytes({"a,b": texts, "c": texts})
    assert [row[1:] for row in read(stacked({"wren": table}, "analysis"))] == read(table)


@quick
@given(
    st.sets(st.text() | st.sampled_from(["..", "../x", "a", "A", "{x}", "<logs>", "index.html", "é" * 300]))
)
def test_names_never_choose_a_path_or_share_a_folder(names):
    folders = folder_names(names, Path("nowhere")).values()
    assert len({folder.casefold() for folder in folders} - {"index.html"}) == len(names)
    for folder in folders:
        assert 0 < len(folder.encode()) < 200
        assert not folder.startswith(".") and not set(folder) & set("/\\{}<>~\0\n")


def test_plain_names_are_their_own_folders():
    names = ["grassland-30", "Parus major", "Mésange", "2024", "v1.2"]
    assert list(folder_names(names, Path("nowhere")).values()) == names


def test_a_name_keeps_its_folder_as_namesakes_come_and_go(tmp_path):
    folders = {}
    for names in (["ponds"], ["ponds", "Ponds"], ["Ponds"], ["PONDS", "Ponds", "ponds"]):
        for name, folder in folder_names(names, tmp_path).items():
            assert folders.setdefault(name, folder) == folder
            (tmp_path / folder).mkdir(exist_ok=True)
    assert len({folder.casefold() for folder in folders.values()}) == 3


def test_no_folder_is_named_as_a_device_of_windows(tmp_path):
    assert folder_names(["con"], tmp_path)["con"].startswith("con-")
