"""Each way of saving a table gives the clean result, through both the general and the bulk reader."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ingest_cases import CLEAN, ROWS, contents, frame_of, frames_of, refusal, text_of, with_cell

from akaike.errors import AkaikeError
from akaike.ingest.sources import delimited

TEXT = text_of(ROWS)
DECIMAL_COMMAS = [[cell.replace(".", ",") for cell in row] for row in ROWS]
QUOTED = [[f'"{cell}"' for cell in row] for row in ROWS]
NUMBERED = [[f'"{number or ""}"', *row] for number, row in enumerate(ROWS)]
FORMS = {
    "clean": TEXT,
    "separated by spaces": text_of(QUOTED, " "),
    "tabs": text_of(ROWS, "\t"),
    "semicolons": text_of(ROWS, ";"),
    "decimal commas": text_of(DECIMAL_COMMAS, ";"),
    "decimal commas and tabs": text_of(DECIMAL_COMMAS, "\t"),
    "quoted decimal commas": text_of([[f'"{cell}"' for cell in row] for row in DECIMAL_COMMAS]),
    "thousands": text_of(with_cell(3, "count", '"1,250"')),
    "spaced thousands": text_of(with_cell(3, "count", "1\xa0250")),
    "true minus": TEXT.replace("-", "\N{MINUS SIGN}"),
    "full-width digits": TEXT.replace("7", "\N{FULLWIDTH DIGIT SEVEN}"),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": text_of(ROWS, "\t", "\r\n").encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "decomposed accents": TEXT.replace("é", "e\u0301", 2),
    "CRLF": text_of(ROWS, end="\r\n"),
    "CR": text_of(ROWS, end="\r"),
    "no final line end": TEXT.rstrip(),
    "titles": f"Survey of mass, 2024\nmass,in grams\n\n{TEXT}",
    "Excel's hint": f"sep=;\n{text_of(ROWS, ';')}",
    "footnote": f"{TEXT}\nSource: field book 3,,,\n",
    "empty rows": text_of([*ROWS[:3], [], [""] * 4, *ROWS[3:], [], []]),
    "empty columns": text_of([["", row[0], "", *row[1:]] for row in ROWS]),
    "trailing separators": text_of(ROWS, end=",\n"),
    "trailing separators below the header": text_of(ROWS[:1]) + text_of(ROWS[1:], end=",,\n"),
    "spaces": text_of(ROWS, " , ", " \n"),
    "padded with NUL": with_cell(2, "habitat", "bog\0\0"),
    "spaces and quotes": text_of(QUOTED, ", "),
    "write.csv": text_of(NUMBERED).replace(",,", ",NA,"),
    "write.table with commas": text_of([ROWS[0], *NUMBERED[1:]]),
    "write.table": text_of([ROWS[0], *NUMBERED[1:]], "\t"),
    **{f"missing as {mark}": with_cell(5, "depth", mark) for mark in ("NA", "n/a", "NaN", "-", ".", "#N/A")},
}


@pytest.fixture(autouse=True, params=["general", "bulk"])
def reader(request, monkeypatch):
    if request.param != "general":
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_gives_the_clean_result(tmp_path, form):
    frame = frame_of(tmp_path, FORMS[form], "mass ~ .")
    assert contents(frame.table) == CLEAN
    assert frame.table.columns["habitat"].levels == ("bog", "Fen", "None", "pré salé")
    assert frame.summary.rows_read == 7


@pytest.mark.parametrize("header", ["Mass (g),DEPTH [m],Habitât,count ", 'mass,"depth, m",habitat,Count'])
def test_headers_match_despite_case_units_and_accents(tmp_path, header):
    assert contents(frame_of(tmp_path, [[header], *ROWS[1:]]).table) == CLEAN


def test_two_spellings_of_a_column_are_one_term(tmp_path):
    frame = frame_of(tmp_path, "y,Body mass (g)\n1,2\n2,5\n4,3\n", "y ~ body_mass + Body.mass..g.")
    assert str(frame.specs[0].formula) == "y ~ body_mass"


def test_faults_in_unused_columns_stop_nothing(tmp_path):
    notes = ["notes,notes", "<5,-999", '"two\nlines",a', "12?,A", "\0,1", '5" deep,', "1.250,x", "NA,NB"]
    frame = frame_of(tmp_path, [[*row, note] for row, note in zip(ROWS, notes, strict=True)])
    assert contents(frame.table) == CLEAN
    assert frame.table.lines.tolist() == [2, 3, 5, 7, 8, 9]


def test_lines_count_titles_and_empty_rows(tmp_path):
    frame = frame_of(tmp_path, [["Survey"], [], *ROWS[:2], [], *ROWS[2:]])
    assert frame.table.lines.tolist() == [4, 6, 7, 9, 10, 11]
    assert frame.summary.files[0].read_as == "UTF-8 text, commas, header on line 3"


def test_codes_with_fractions_keep_their_spelling(tmp_path):
    frame = frame_of(tmp_path, "y,plot\n1,1.1\n2,1.10\n4,1.2\n3,1.1\n", "y ~ (1 | plot)")
    assert frame.table.columns["plot"].levels == ("1.1", "1.10", "1.2")


def test_many_repeated_cells_read_as_a_few_do(tmp_path):
    frame = frame_of(tmp_path, [ROWS[0], *ROWS[1:] * 40])
    assert contents(frame.table) == {name: cells * 40 for name, cells in CLEAN.items()}


def test_one_column_of_decimal_commas_is_one_column(tmp_path):
    assert contents(frame_of(tmp_path, "y\n1,5\n2,25\n3\n", "y ~ 1").table) == {"y": [1.5, 2.25, 3]}


def test_another_encoding_can_be_named(tmp_path):
    content = TEXT.replace("pré salé", "łąka").encode("cp1250")
    assert "łąka" in frame_of(tmp_path, content, encoding="cp1250").table.columns["habitat"].levels


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("utf-8-sig", "cp1252"), ("cp1252", "utf-8")])
def test_a_file_in_two_encodings_is_asked_about(tmp_path, encodings):
    content = text_of(ROWS[:5]).encode(encodings[0]) + text_of(ROWS[5:]).encode(encodings[1])
    line = 4 if encodings[0] == "cp1252" else 8
    assert f"plots.csv, line {line}: this line is not UTF-8" in refusal(tmp_path, content)


def test_a_level_that_another_encoding_garbled_is_asked_about(tmp_path):
    rows = with_cell(8, "habitat", "pré salé".encode().decode("cp1252"))
    assert "line 8: column 'habitat' has 'prÃ© salÃ©' as well as 'pré salé'" in refusal(tmp_path, rows)


def test_files_stack_by_column_name(tmp_path):
    (tmp_path / "2023.csv").write_text(text_of(ROWS[:4]), "utf-8")
    later = [[name.title() for name in ROWS[0]], *DECIMAL_COMMAS[4:]]
    (tmp_path / "2024.csv").write_text(text_of([row[::-1] for row in later], ";"), "cp1252")
    (tmp_path / "2025.csv").write_text(text_of(ROWS[:1]))
    frame = frame_of(tmp_path, None, data="20*.csv")
    assert contents(frame.table) == CLEAN
    assert [(file.path, file.rows) for file in frame.summary.files] == [
        ("2023.csv", 3),
        ("2024.csv", 4),
        ("2025.csv", 0),
    ]
    assert frame.summary.columns[1].missing_at == "2024.csv, line 2"


@pytest.mark.parametrize(
    ("header", "words"), [("y,z", "no column 'x' in b.csv"), ("y,x (kg)", "units differ")]
)
def test_stacked_files_must_agree(tmp_path, header, words):
    (tmp_path / "b.csv").write_text(f"{header}\n3,4\n")
    assert words in refusal(tmp_path, "y,x (g)\n1,2\n", "y ~ x", data=["plots.csv", "b.csv"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("plot,mass,depth\n1,2,5,7\n2,3,5,8\n", "line 2: this row has 4 cells"),
        (with_cell(3, "depth", "1,5"), "line 3: this row has 5 cells"),
        (with_cell(3, "habitat", '"Fen'), "line 3: a quotation mark"),
        (
            text_of([[*row, note] for row, note in zip(ROWS, 'nab""efg', strict=True)]),
            "line 4: a quotation mark",
        ),
        (with_cell(3, "depth", "inf"), "line 3: column 'depth' has 'inf'"),
        ([ROWS[0], ["g", "m", "", "n"], *ROWS[1:]], "gives the units"),
        (ROWS + ROWS, "line 9: column 'mass' has 'mass' among its numbers. That looks like a second header"),
        ([*ROWS, ["79.4", "", "Total", ""]], "line 9: the row marked 'Total'"),
        ([*ROWS, ["79.4", "6.125", "", "1279"]], "line 9: this row is the sum"),
        ([[*row, row[1]] for row in ROWS], "fits columns 2 ('depth') and 5 ('depth')"),
        (ROWS[:1], "no rows of data"),
        ("\n", "is empty"),
        (b"\x89PNG\r\n" + bytes(50), "is not text"),
    ],
)
def test_a_broken_file_is_refused_with_the_place(tmp_path, content, words):
    assert words in refusal(tmp_path, content)


CELLS = [
    "1",
    "2.5",
    "0",
    "-3",
    "4,5",
    "1.250",
    "",
    "NA",
    "a",
    "A",
    "b",
    "1e999",
    "-999",
    "1/2/2024",
    "13/2/24",
    '"',
    " ",
]
TABLES = st.tuples(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4), max_size=7), st.sampled_from(",;\t")
).map(lambda pair: text_of([["y", "x", "g"], *pair[0]], pair[1]).encode())


@settings(
    derandomize=True,
    max_examples=250,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.differing_executors],
)
@given(
    TABLES
    | st.tuples(st.sampled_from([b"", b"y,x\n", b"PK\x03\x04", b"PAR1\x15"]), st.binary()).map(b"".join),
    st.sampled_from(["y ~ 1", "y ~ .", "y ~ log(x) + (1 | g)", "y ~ factor(x)", "cbind(y, g) ~ poly(x, 2)"]),
    st.sampled_from([{}, {"by": "g"}, {"predict": "plots.csv"}, {"missing": []}, {"decimal": "comma"}]),
)
def test_any_file_gives_complete_rows_or_our_error(tmp_path, content, formula, keys):
    try:
        frames = frames_of(tmp_path, content, formula, **keys)
    except AkaikeError as error:
        assert error.problems
        return
    for frame in frames.values():
        if not isinstance(frame, AkaikeError):
            assert all(None not in cells for cells in contents(frame.table).values())
