"""Dates that could be misread: years of two digits, and dates held as numbers."""

import pytest
from ingest_cases import beside_y, frame_of, refusal

from akaike.frame.table import date_text

SEASON = [f"{day}/{month:02}/24" for day, month in [(13, 5), (28, 5), (10, 6), (30, 6)]]


def dates_of(table):
    return [date_text(day) for day in table.columns["x"].values]


@pytest.mark.parametrize(
    ("cells", "keys", "dates"),
    [
        (["13/05/55", "13/05/94"], {"earliest_year": 1955}, ["1955-05-13", "1994-05-13"]),
        (["13/05/45", "13/05/12"], {"earliest_year": 1945}, ["1945-05-13", "2012-05-13"]),
        (["3-May-68", "3-May-69"], {"earliest_year": 1968}, ["1968-05-03", "1969-05-03"]),
        (["13/05/1921", "3/5/22"], {"earliest_year": 1922}, ["1921-05-13", "1922-05-03"]),
        (["19-05-01", "23-05-12"], {"date_order": "ymd"}, ["2019-05-01", "2023-05-12"]),
        (["19/05/01", "19/06/28"], {"date_order": "ymd"}, ["2019-05-01", "2019-06-28"]),
        (["19.05.01", "20.05.01"], {"date_order": "ymd"}, ["2019-05-01", "2020-05-01"]),
        (["19-May-01", "19-May-28"], {"date_order": "ymd"}, ["2019-05-01", "2019-05-28"]),
        (["19-05-01", "23-05-12"], {"date_order": "dmy"}, ["2001-05-19", "2012-05-23"]),
    ],
)
def test_an_unclear_year_is_asked_about_and_the_named_setting_settles_it(tmp_path, cells, keys, dates):
    [(key, value)] = keys.items()
    assert f"`{key}: {value}`" in refusal(tmp_path, beside_y(cells), "y ~ x")
    assert dates_of(frame_of(tmp_path, None, "y ~ x", **keys).table) == dates


@pytest.mark.parametrize(
    ("cells", "keys", "first", "last"),
    [
        (SEASON, {}, "2024-05-13", "2024-06-30"),
        (["13/05/85", "13/05/99", "13/05/24"], {}, "1985-05-13", "2024-05-13"),
        (["13-May-24", "15-May-24"], {}, "2024-05-13", "2024-05-15"),
        (["98-05-01", "03-05-12"], {}, "1998-05-01", "2003-05-12"),
        (["13/05/2024", "14/05/2024"], {"date_order": "ymd"}, "2024-05-13", "2024-05-14"),
    ],
)
def test_a_clear_year_is_not_asked_about(tmp_path, cells, keys, first, last):
    dates = dates_of(frame_of(tmp_path, beside_y(cells), "y ~ x", **keys).table)
    assert (dates[0], dates[-1]) == (first, last)


def test_dates_to_predict_take_the_century_nearest_to_the_fitted_ones(tmp_path):
    (tmp_path / "new.csv").write_text("x\n13/05/25\n13/05/60\n13/05/95\n")
    frame = frame_of(tmp_path, beside_y(["1910-05-01", "1931-05-01"]), "y ~ x", predict="new.csv")
    assert dates_of(frame.new) == ["1925-05-13", "1960-05-13", "1895-05-13"]


@pytest.mark.parametrize("cells", [["45364", "45383"], ["20240313", "20240401"], ["45364", "2024-04-01"]])
def test_a_column_named_as_dates_may_hold_them_as_numbers(tmp_path, cells):
    (tmp_path / "new.csv").write_text("Survey date\n45365\n")
    text = beside_y(cells).replace("x", "Survey date")
    frame = frame_of(tmp_path, text, "y ~ survey_date", predict="new.csv")
    assert frame.table.columns["survey_date"].values.tolist() == [19795, 19814]
    assert frame.new.columns["survey_date"].values.tolist() == [19796]


@pytest.mark.parametrize(("header", "first"), [("date", 120), ("date", 19795), ("candidates", 45364)])
def test_other_numbers_are_no_dates(tmp_path, header, first):
    column = frame_of(tmp_path, f"y,{header}\n1,{first}\n3,{first + 9}\n", "y ~ .").table.columns[header]
    assert (column.kind, column.values[0]) == ("number", first)


def test_groups_need_no_century(tmp_path):
    frame = frame_of(tmp_path, beside_y(["13/05/55", "13/05/56"]), "y ~ (1 | x)")
    assert frame.table.columns["x"].levels == ("13/05/55", "13/05/56")
