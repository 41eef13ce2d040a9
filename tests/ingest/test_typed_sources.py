"""Workbooks, Parquet and DataFrames."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from ingest_cases import CLEAN, FORMULA, ROWS, contents, frame_of, refusal

from akaike.config.load import settings_from_keywords
from akaike.errors import AkaikeError
from akaike.ingest.frames import frame_from_dataframe, new_rows

DATA = (
    pd.DataFrame(ROWS[1:], columns=ROWS[0])
    .replace("", None)
    .astype({"mass": float, "depth": float, "count": int})
)
TYPED = [ROWS[0], *DATA.astype(object).where(DATA.notna(), None).to_numpy().tolist()]


def save_workbook(folder, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(folder / "plots.xlsx")
    return {"data": "plots.xlsx"}


def from_dataframe(data, formula="y ~ x", **keys):
    return frame_from_dataframe(data, settings_from_keywords({"all_subsets": formula, **keys}))


@pytest.mark.parametrize("name", ["plots.xlsx", "plots.ods", "plots.parquet"])
def test_each_format_gives_the_clean_result(tmp_path, name):
    if name.endswith("parquet"):
        DATA.set_axis(list("abcdefg")).to_parquet(tmp_path / name)
    else:
        DATA.to_excel(tmp_path / name, startrow=2, startcol=1, engine="odf" if "ods" in name else None)
    assert contents(frame_of(tmp_path, None, "mass ~ .", data=name).table) == CLEAN


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [[cell.replace(".", ",") for cell in row] for row in ROWS],
        [*TYPED[:2], ["9,75", "-1,5", "Fen ", "1250"], *TYPED[3:]],
        [*TYPED[:4], [11.25, "#N/A", "bog", 0], *TYPED[5:]],
        [["Survey"], [], *TYPED[:3], [], *TYPED[3:], [], ["Measured by the field crew"]],
    ],
)
def test_a_sheet_as_people_keep_it_gives_the_clean_result(tmp_path, rows):
    keys = save_workbook(tmp_path, about=[["mass", "in grams"], ["depth", "in metres"]], plots=rows)
    assert contents(frame_of(tmp_path, None, **keys).table) == CLEAN


def test_a_label_merged_down_rows_of_an_ods_belongs_to_each(tmp_path):
    plots = pd.DataFrame({"site": list("aabbbc"), "plot": range(6), "y": [1, 4, 2, 8, 5, 7]})
    with pd.ExcelWriter(tmp_path / "plots.ods", engine="odf") as book:
        pd.DataFrame({"note": ["counted twice"]}).to_excel(book, sheet_name="about")
        plots.set_index(["site", "plot"]).to_excel(book, sheet_name="plots", startrow=2, startcol=1)
    frame = frame_of(tmp_path, None, "y ~ site", data="plots.ods")
    assert contents(frame.table)["site"] == list("aabbbc")


def test_a_sheet_has_dates_booleans_and_merged_labels(tmp_path):
    rows = [
        ["y", "site", "day", "wet"],
        [1, "b", date(2024, 3, 1), True],
        [2, None, datetime(2024, 3, 2, 12), False],
        [4, "a", date(2024, 3, 4), True],
    ]
    frame = frame_of(tmp_path, None, "y ~ .", **save_workbook(tmp_path, ["B2:B3"], plots=rows))
    assert contents(frame.table) == {
        "y": [1, 2, 4],
        "site": ["b", "b", "a"],
        "day": [19783, 19784.5, 19786],
        "wet": ["TRUE", "FALSE", "TRUE"],
    }


def test_several_sheets_with_the_data_need_a_choice(tmp_path):
    keys = save_workbook(tmp_path, old=TYPED[:4], new=TYPED)
    assert "sheets 'old' and 'new'. Say which to use, as in `sheet: old`" in refusal(tmp_path, None, **keys)
    assert "Did you mean 'new'" in refusal(tmp_path, None, sheet="neww", **keys)
    assert contents(frame_of(tmp_path, None, sheet="New", **keys).table) == CLEAN


def test_an_error_cell_is_not_silently_missing(tmp_path):
    keys = save_workbook(tmp_path, plots=[*TYPED, [1, "#DIV/0!", "bog", 2]])
    assert "line 9: column 'depth' has '#DIV/0!'" in refusal(tmp_path, None, **keys)


def test_a_damaged_workbook_is_refused(tmp_path):
    save_workbook(tmp_path, plots=TYPED)
    assert "cannot be opened" in refusal(tmp_path, (tmp_path / "plots.xlsx").read_bytes()[:-200])


@pytest.mark.parametrize(
    "data",
    [
        DATA,
        DATA.convert_dtypes(),
        DATA.convert_dtypes(dtype_backend="pyarrow"),
        DATA.astype(object),
        pd.DataFrame(ROWS[1:], columns=ROWS[0]),
        DATA.astype({"habitat": "category"}).set_axis([0] * 7),
    ],
)
def test_a_dataframe_of_any_dtypes_gives_the_clean_result_and_is_left_alone(data):
    before = data.copy(deep=True)
    frame = from_dataframe(data, FORMULA)
    assert contents(frame.table) == CLEAN
    assert frame.table.columns["habitat"].levels == ("bog", "Fen", "None", "pré salé")
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (pd.array([True, None, False]), ["TRUE", "FALSE"]),
        (pd.Categorical([10, None, 2]), ["10", "2"]),
        (["10", None, "2"], ["10", "2"]),
        (["1.5", "n/a", "2"], [1.5, 2]),
        ([Decimal("1.5"), pd.NA, 2], [1.5, 2]),
        ([[1], None, {"a": 2}], ["[1]", "{'a': 2}"]),
        (pd.to_datetime(["2024-03-01", None, "2024-03-03"]).tz_localize("UTC"), [19783, 19785]),
        ([date(2024, 3, 1), pd.NaT, date(2024, 3, 3)], [19783, 19785]),
        (pd.to_timedelta([36, None, 48], "h"), [1.5, 2]),
    ],
)
def test_pandas_types_keep_their_meaning(x, expected):
    assert contents(from_dataframe(pd.DataFrame({"y": [1.0, 2, 4], "x": x})).table)["x"] == expected


class Stream:
    def __arrow_c_stream__(self, requested_schema=None):
        return pa.table(DATA).__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize("data", [pl.from_pandas(DATA), pa.table(DATA), pa.record_batch(DATA), Stream()])
def test_any_table_that_converts_through_arrow_gives_the_clean_result(data):
    assert contents(from_dataframe(data, FORMULA).table) == CLEAN


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (pl.Series([True, None, False]), ["TRUE", "FALSE"]),
        (pl.Series(["10", None, "2"]), ["10", "2"]),
        (pl.Series(["b", None, "a"], dtype=pl.Categorical), ["b", "a"]),
        (pl.Series([1.5, float("nan"), 2], dtype=pl.Float32), [1.5, 2]),
        (pl.Series([Decimal("1.5"), None, Decimal(2)]), [1.5, 2]),
        (pl.Series([date(2024, 3, 1), None, date(2024, 3, 3)]), [19783, 19785]),
        (
            pl.Series([datetime(2024, 3, 1), None, datetime(2024, 3, 3)]).dt.replace_time_zone("CET"),
            [19783, 19785],
        ),
        (pl.Series([timedelta(hours=36), None, timedelta(days=2)]), [1.5, 2]),
    ],
)
def test_polars_types_keep_their_meaning(x, expected):
    data = pl.DataFrame({"y": [1.0, 2, 4], "x": x, "unused": [[1], [], [2, 3]], "empty": [None] * 3})
    assert contents(from_dataframe(data).table)["x"] == expected


def test_a_polars_enum_keeps_its_own_order():
    x = pl.Series(["high", "low", "mid"], dtype=pl.Enum(["low", "unused", "mid", "high"]))
    frame = from_dataframe(pl.DataFrame({"y": [1, 2, 4], "x": x}))
    assert frame.table.columns["x"].levels == ("low", "mid", "high")


def test_a_categorical_keeps_its_own_order():
    x = pd.Categorical(["high", "low", "mid"], ["low", "unused", "mid", "high"])
    assert from_dataframe(pd.DataFrame({"y": [1, 2, 4], "x": x})).table.columns["x"].levels == (
        "low",
        "mid",
        "high",
    )


def test_column_names_need_not_be_text():
    assert str(from_dataframe(pd.DataFrame([[1, 5], [2, 3]]), "`0` ~ .").specs[0].formula) == "`0` ~ `1`"


def test_a_frame_does_not_follow_later_edits():
    data = pd.DataFrame({"y": [1.0, 2], "x": [3.0, 5]})
    frame = from_dataframe(data)
    data.loc[0, "x"] = 9
    assert contents(frame.table)["x"] == [3, 5]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pd.DataFrame({"y": [1, 2, 3], "x": [1, np.inf, 2]}), "row 2: column 'x' has 'inf'"),
        (pd.DataFrame([[1, 2, 3]], columns=["y", "x", "x"]), "fits columns 2"),
        (pd.DataFrame({"y": [], "x": []}), "no rows"),
        (pl.DataFrame({"y": [1, 2], "x": [3, 5]}).lazy(), "Call its collect"),
        (pl.Series([1, 2]), "not a Series"),
        ("plots.csv", "must be a pandas DataFrame"),
    ],
)
def test_a_bad_dataframe_gets_our_error(data, words):
    with pytest.raises(AkaikeError, match=words):
        from_dataframe(data)


def test_new_rows_take_the_fitted_levels():
    frame = from_dataframe(DATA, "mass ~ habitat + factor(count)")
    new = pd.DataFrame({"habitat": pd.Categorical(["None", None]), "count": [12.0, 2.0]})
    assert contents(new_rows(new, frame)) == {"habitat": ["None", None], "count": ["12", "2"]}
