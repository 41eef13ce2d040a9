"""What a column is taken for, what is asked, and that the setting in each message settles it."""

import pytest
from ingest_cases import beside_y, contents, frame_of, refusal

MARCH_1 = 19783  # 2024


def x_of(folder, cells, formula="y ~ x", **keys):
    return contents(frame_of(folder, beside_y(cells), formula, **keys).table)["x"]


@pytest.mark.parametrize(
    ("cells", "formula", "levels"),
    [
        (["b", "C", "a", "NA", "Éa", "f"], "y ~ x", ("a", "b", "C", "Éa", "f")),
        (["TRUE", "FALSE"], "y ~ x", ("FALSE", "TRUE")),
        (["Yes", "No"], "y ~ x", ("No", "Yes")),
        (["+", "-"], "y ~ x", ("+", "-")),
        (["25-29", "<25", "30", ">35"], "y ~ x", ("25-29", "30", "<25", ">35")),
        (["10 mg", "5 mg"], "y ~ x", ("10 mg", "5 mg")),
        (["<script>", "=1+1", "../{{ x }}"], "y ~ x", ("../{{ x }}", "<script>", "=1+1")),
        (["10", "9", "9.0", "n/a", "-1"], "y ~ factor(x)", ("-1", "9", "10")),
        (["2", "1", "3+", "10"], "y ~ factor(x)", ("1", "2", "10", "3+")),
        (
            ["90071992547409930", "90071992547409931"],
            "y ~ (1 | x)",
            ("90071992547409930", "90071992547409931"),
        ),
        (["13/1/2024", "02/02/2023", "2/2/2023"], "y ~ (1 | x)", ("2023-02-02", "2024-01-13")),
        (["01/02/2024", "01/03/2024"], "y ~ (1 | x)", ("01/02/2024", "01/03/2024")),
        (["1-marsh-10", "1.2.10"], "y ~ x", ("1-marsh-10", "1.2.10")),
    ],
)
def test_levels_stay_as_typed_with_the_reference_first(tmp_path, cells, formula, levels):
    assert frame_of(tmp_path, beside_y(cells), formula).table.columns["x"].levels == levels


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-13"],
        ["2024/3/1 00:00", "2024-03-13T00:00:00Z"],
        ["01.03.2024", "13.03.2024"],
        ["3/1/24", "3/13/24 12:00 AM"],
        ["1-Mar-24", "March 13, 2024"],
    ],
)
def test_dates_are_days(tmp_path, cells):
    assert x_of(tmp_path, [*cells, "NA"]) == [MARCH_1, MARCH_1 + 12]


@pytest.mark.parametrize(
    ("cells", "words", "keys", "settled"),
    [
        (["EU", "NA", "SA"], "line 3: column 'x' has 'NA'", {"missing": ["NA"]}, ["EU", "SA"]),
        (["EU", "NA", "SA"], "`missing: ['']`", {"missing": [""]}, ["EU", "NA", "SA"]),
        (["EU", "NA"], "`levels`", {"levels": {"x": ["NA", "EU"]}}, ["EU", "NA"]),
        (["bog", "n/a", "fen"], "`missing: [n/a]`", {"missing": ["n/a"]}, ["bog", "fen"]),
        (
            ["a", "A", "a", "b"],
            "line 3: column 'x' has 'A' as well as 'a'",
            {"levels": {"x": ["a", "b"]}},
            [*"aaab"],
        ),
        (["a", "<b>a</b>", "a", "b"], "formatting", {"levels": {"x": ["a", "b"]}}, [*"aaab"]),
        (["a", "**a**", "a", "b"], "formatting", {"levels": {"x": ["a", "b"]}}, [*"aaab"]),
        (["a", "A"], "differ only in case", {"levels": {"x": ["a", "A"]}}, ["a", "A"]),
        (["1", "-999.0", "2", "NA"], "`missing: [-999]`", {"missing": [-999]}, [1, 2]),
        (["0", "-9999", "30000"], "`missing: ['', NA]`", {"missing": ["", "NA"]}, [0, -9999, 30000]),
        (["1", "<0.05", "2"], "`missing: ['<0.05']`", {"missing": ["<0.05"]}, [1, 2]),
        (["1", "2", *["12?"] * 3], "lines 4, 5 and 6: column 'x' has '12?'", {"missing": "12?"}, [1, 2]),
        (["0,5", "1.250"], "line 3: column 'x' has '1.250'", {"decimal": "comma"}, [0.5, 1250]),
        (["1.5", "1,250"], "`decimal: point`", {"decimal": "point"}, [1.5, 1250]),
        (["01/03/2024", "02/03/2024"], "`date_order: dmy`", {"date_order": "dmy"}, [MARCH_1, MARCH_1 + 1]),
        (["03/01/2024", "03/02/2024"], "could be swapped", {"date_order": "mdy"}, [MARCH_1, MARCH_1 + 1]),
    ],
)
def test_what_is_ambiguous_is_asked_and_can_be_settled(tmp_path, cells, words, keys, settled):
    assert words in refusal(tmp_path, beside_y(cells), "y ~ x")
    assert x_of(tmp_path, cells, **keys) == settled


def test_a_point_in_a_file_of_decimal_commas_is_asked_about(tmp_path):
    assert "line 3: column 'x' has '1.250'" in refusal(tmp_path, "y;x\n1,5;980\n2,5;1.250\n", "y ~ x")


def test_sodium_is_not_missing_nor_missing_sodium(tmp_path):
    assert x_of(tmp_path, ["Na", "NA", "mg"], levels={"x": ["Na", "Mg"]}) == ["Na", "Mg"]


def test_a_value_like_a_sentinel_is_ordinary_within_the_range(tmp_path):
    assert x_of(tmp_path, ["-1200", "-999", "-40"]) == [-1200, -999, -40]


def test_listed_levels_give_the_order_and_make_numbers_a_factor(tmp_path):
    frame = frame_of(tmp_path, beside_y(["1", "2", "3.0"]), "y ~ x", levels={"X": [3, 4, 1, 2]})
    assert (frame.table.columns["x"].kind, frame.table.columns["x"].levels) == ("factor", ("3", "1", "2"))


@pytest.mark.parametrize(
    ("cells", "formula", "keys", "words"),
    [
        (
            ["1", "0", "-2"],
            "y ~ log(x)",
            {},
            "lines 3 and 4: log(x) is undefined, because x is zero or negative",
        ),
        (["1", "0"], "y ~ I(exp(log(x)))", {}, "line 3: log(x) is undefined"),
        (["1", "0"], "y ~ offset(1/x)", {}, "line 3: 1/x is undefined, because x is zero"),
        (["1", "900"], "y ~ exp(x)", {}, "line 3: exp(x) is undefined or too large"),
        (["a", "b"], "y ~ sqrt(x)", {}, "the models need numbers"),
        (["a", "b"], "cbind(x, y) ~ 1", {}, "the models need numbers"),
        (["a", "b"], "y ~ I(x == 'c')", {}, "no row has the level 'c'"),
        (
            ["a", "c"],
            "y ~ x",
            {"levels": {"x": ["a", "b"]}},
            "line 3: column 'x' has 'c', but its levels are",
        ),
        (["a", "b"], "y ~ x", {"levels": {"xx": ["a", "b"]}}, "In `levels`: there is no column 'xx'"),
        (["2", "2"], "y ~ scale(x)", {}, "x is the same in every usable row"),
        (["a", "a", ""], "y ~ (1 | x)", {}, "x is 'a' in every usable row"),
        (["1", "2", "1"], "y ~ poly(x, 2)", {}, "a degree below 2"),
        (["", "NA"], "y ~ x", {}, "Missing are 'x' in 2"),
        ([f"{cover}%" for cover in range(12)], "y ~ x", {}, "Take '%' out of the cells"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "y ~ x", {}, "line 4: column 'x' has '01/15/2024'"),
        (["2024-03-01", "2024-03-02", "2024-02-30"], "y ~ x", {}, "'2024-02-30' among its dates"),
    ],
)
def test_what_cannot_be_fitted_is_refused(tmp_path, cells, formula, keys, words):
    assert words in refusal(tmp_path, beside_y(cells), formula, **keys)
