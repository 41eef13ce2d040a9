"""What a workbook's cells hide: formulas with no result, errors, early dates, hidden rows and stray cells."""

import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from ingest_cases import contents, frame_of, refusal
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from akaike.frame.table import date_text

XLSX, ODS = {"data": "plots.xlsx"}, {"data": "plots.ods"}


def book_of(*cells):
    book = openpyxl.Workbook()
    for row in [["y", "z", "x"], *([row * 7 % 5, row, cell] for row, cell in enumerate(cells))]:
        book.active.append(row)
    return book


def save_xlsx(folder, book, *edits):
    book.save(folder / "first.xlsx")
    with zipfile.ZipFile(folder / "first.xlsx") as old, zipfile.ZipFile(folder / "plots.xlsx", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
            for before, after in edits:
                xml = xml.replace(before, after)
            new.writestr(name, xml)


def ods_row(*cells, **attributes):
    row = TableRow(**attributes)
    for cell in cells:
        if isinstance(cell, str):
            cell = {"valuetype": "string", "text": cell}
        elif not isinstance(cell, dict):
            cell = {"valuetype": "float", "value": cell}
        row.addElement(element := TableCell(**{key: value for key, value in cell.items() if key != "text"}))
        if "text" in cell:
            element.addElement(P(text=cell["text"]))
    return row


def save_ods(folder, **sheets):
    book = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(table := Table(name=name))
        for row in rows:
            table.addElement(row)
    book.save(str(folder / "plots.ods"))


def plots(last=4, **attributes):
    return [ods_row("y", "x"), ods_row(1, 2), ods_row(3, 7, **attributes), ods_row(2, last)]


@pytest.mark.parametrize("stored", ["<v/>", "", "<v>0</v>"])
def test_formulas_that_were_never_calculated_are_asked_about(tmp_path, stored):
    save_xlsx(tmp_path, book_of(1.5, "=2*1", "=3*1", 4), ("<v/>", stored))
    message = refusal(tmp_path, None, "y ~ x", **XLSX)
    assert "plots.xlsx, lines 3 and 4: column 'x' has formulas whose results were never" in message
    assert len(frame_of(tmp_path, None, "y ~ z", **XLSX).table) == 4


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("<v/>", "<v>0</v>"), (' fullCalcOnLoad="1"', "")], [1.5, 0, 0, 4]),
        ([("2*1</f><v/>", "2*1</f><v>2</v>"), ("<v/>", "<v>0</v>")], [1.5, 2, 0, 4]),
        ([("><f>", ' t="str"><f>'), (' fullCalcOnLoad="1"', "")], [1.5, 4]),
    ],
    ids=["zeros", "stored by the program", "empty texts"],
)
def test_calculated_formulas_are_their_results(tmp_path, edits, expected):
    save_xlsx(tmp_path, book_of(1.5, "=2*1", "=0*1", 4), *edits)
    assert contents(frame_of(tmp_path, None, "y ~ x", **XLSX).table)["x"] == expected


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ({"formula": "of:=1/0", "valuetype": "float", "value": 0, "text": "#DIV/0!"}, "'#DIV/0!'"),
        ({"formula": "of:=LN(0)", "valuetype": "string", "stringvalue": "", "text": "Err:502"}, "'Err:502'"),
        ({"formula": "of:=2*2"}, "formulas whose results"),
    ],
)
def test_an_ods_cell_without_a_value_is_neither_zero_nor_missing(tmp_path, cell, words):
    save_ods(tmp_path, plots=plots(cell))
    assert f"line 4: column 'x' has {words}" in refusal(tmp_path, None, "y ~ x", **ODS)


def test_not_available_in_an_ods_is_missing(tmp_path):
    save_ods(tmp_path, plots=plots({"formula": "of:=NA()", "valuetype": "float", "value": 0, "text": "#N/A"}))
    assert contents(frame_of(tmp_path, None, "y ~ x", **ODS).table)["x"] == [2, 7]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_dates_before_1900_are_read(tmp_path, epoch):
    book = book_of(date(1850, 5, 3), datetime(1887, 1, 2, 12), date(1950, 6, 1))
    book.epoch = epoch
    book.active["B2"].value, book.active["B2"].number_format = -18138, "0.00"
    save_xlsx(tmp_path, book)
    found = contents(frame_of(tmp_path, None, "y ~ x + z", **XLSX).table)
    assert list(map(date_text, found["x"])) == ["1850-05-03", "1887-01-02 12:00:00", "1950-06-01"]
    assert found["z"] == [-18138, 1, 2]


@pytest.mark.parametrize("keys", [XLSX, ODS])
def test_hidden_rows_are_read_with_a_note(tmp_path, keys):
    book = book_of(2, 7, 4)
    book.active.row_dimensions[3].hidden = True
    save_xlsx(tmp_path, book)
    save_ods(tmp_path, plots=plots(visibility="filter"))
    frame = frame_of(tmp_path, None, "y ~ x", **keys)
    assert contents(frame.table)["x"] == [2, 7, 4]
    assert (
        f"hidden in the workbook were read like the others: {keys['data']}, line 3." in frame.summary.notes[0]
    )


@pytest.mark.parametrize("keys", [XLSX, ODS])
def test_a_stray_cell_on_another_sheet_stops_nothing(tmp_path, keys):
    book = book_of(2, 7, 4)
    scratch = book.create_sheet("scratch", 0)
    scratch["A1"], scratch["XFD1048576"] = "sums", 1
    save_xlsx(tmp_path, book)
    far = [
        ods_row("sums"),
        ods_row({}, numberrowsrepeated=900_000),
        ods_row({"numbercolumnsrepeated": 900}, 1),
    ]
    save_ods(tmp_path, scratch=far, plots=plots())
    assert contents(frame_of(tmp_path, None, "y ~ x", **keys).table)["x"] == [2, 7, 4]
    assert "sheet 'scratch' reaches row" in refusal(tmp_path, None, "y ~ x", sheet="scratch", **keys)
