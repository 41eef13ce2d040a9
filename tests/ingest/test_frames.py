"""Rows chosen, the summary, rows to predict, and many analyses."""

import subprocess
import sys

import pytest
from ingest_cases import CLEAN, ROWS, beside_y, contents, frame_of, frames_of, refusal, text_of, with_cell

from akaike.errors import AkaikeError

SURVEY = "site,frogs,newts,depth\nb,1,0,1.5\na,4,2,2\na,2,x,3\nb,7,1,\nb,3,5,4\nc,2,2,1\n,9,8,7\n"


def test_rows_are_chosen_once_for_all_models(tmp_path):
    rows = with_cell(6, "count", "")
    rows[4][3] = ""
    models = {
        "null": "mass ~ 1",
        "deep": "mass ~ depth + habitat",
        "many": {"formula": "mass ~ 1", "hurdle": "~ count"},
    }
    summary = frame_of(tmp_path, rows, models=models).summary
    assert (summary.rows_read, summary.rows_used) == (7, 5)
    assert [(c.name, c.kind, c.role, c.missing, c.only_missing, c.missing_at) for c in summary.columns] == [
        ("mass", "number", "response", 0, 0, ""),
        ("depth", "number", "predictor", 1, 0, "plots.csv, line 5"),
        ("habitat", "factor", "predictor", 0, 0, ""),
        ("count", "number", "predictor", 2, 1, "plots.csv, lines 5 and 6"),
    ]
    assert summary.columns[2].levels == ("bog", "Fen", "pré salé")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([f"p{row}" for row in range(12)], "12 levels in 12 rows, like an ID"),
        ([str(row + 1) for row in range(12)], "numbers the rows"),
        ([str(row % 3 + 1) for row in range(12)], "write factor(x)"),
        ([f"{row}.5" if row % 3 else "" for row in range(12)], "alone costs 4 of 12 rows"),
    ],
)
def test_likely_slips_get_a_note(tmp_path, cells, words):
    (note,) = frame_of(tmp_path, beside_y(cells), "y ~ x").summary.notes
    assert words in note


def test_a_plain_measurement_gets_no_note(tmp_path):
    assert frame_of(tmp_path, beside_y([str(row * 3 % 17) for row in range(12)]), "y ~ x").summary.notes == ()


def test_a_level_called_total_is_no_totals_row(tmp_path):
    cells = ["partial", "total"] * 4
    assert contents(frame_of(tmp_path, beside_y(cells), "y ~ x").table)["x"] == cells


def test_a_doubling_series_is_no_totals_row(tmp_path):
    assert len(frame_of(tmp_path, beside_y([str(2**step) for step in range(16)]), "y ~ x").table) == 16


def test_every_problem_comes_at_once_and_names_its_model(tmp_path):
    models = {"a": "mass ~ dept + count", "b": "mass ~ dept", "c": "mass ~ erf(depth)"}
    problems = refusal(tmp_path, with_cell(4, "count", "7?"), models=models).split("\n\n")
    assert [problem[:42] for problem in problems] == [
        "In model 'c': a formula cannot call erf().",
        "In model 'a' and model 'b': there is no co",
        "plots.csv, line 4: column 'count' has '7?'",
    ]


def test_formulas_are_checked_even_without_the_file(tmp_path):
    message = refusal(tmp_path, None, "y ~ x^2")
    assert "no file plots.csv" in message
    assert "I(x^2)" in message


def test_constraints_are_terms_of_the_formula(tmp_path):
    rows = [["mass", "water depth", "habitat", "count"], *ROWS[1:]]
    keys = {"keep": ["water depth"], "exclusive": [["count:`water depth`", "Habitat"]]}
    frame = frame_of(tmp_path, rows, "mass ~ `water depth` * count + habitat", **keys)
    depth, _, habitat, interaction = frame.specs[0].formula.terms
    assert (frame.constraints.keep, frame.constraints.exclusive) == ((depth,), ((interaction, habitat),))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"keep": ["log(depth)"]}, "In `keep`: log(depth) is not a term"),
        ({"exclusive": [["depth", "cont"]]}, "In `exclusive`: there is no column 'cont'"),
        ({"keep": ["depth", "count"], "max_terms": 1}, "at least 2"),
        ({"keep": ["depth", "count"], "exclusive": [["depth", "count"]]}, "`exclusive` allows one"),
        ({"responses": ["mass"]}, "write the word response"),
    ],
)
def test_settings_that_do_not_fit_the_formula_are_refused(tmp_path, keys, words):
    assert words in refusal(tmp_path, ROWS, **keys)


def predicted(folder, text, formula="mass ~ depth + habitat + (1 | count)"):
    (folder / "new.csv").write_text(text, "utf-8")
    return frame_of(folder, ROWS, formula, predict="new.csv").new


def test_rows_to_predict_need_no_response_or_group_and_keep_their_gaps(tmp_path):
    new = predicted(tmp_path, "Habitat;Depth\nfen;0,5\nNA;2\nbog;\n")
    assert contents(new) == {"depth": [0.5, 2, None], "habitat": ["Fen", None, "bog"]}


@pytest.mark.parametrize(
    ("text", "formula", "words"),
    [
        ("habitat\nbog\nheath\n", "mass ~ habitat", "new.csv, line 3: column 'habitat' has 'heath'"),
        ("count\n3\n4\n", "mass ~ factor(count)", "new.csv, line 3: column 'count' has '4'"),
        ("count\n3\n0\n", "mass ~ depth + log(count)", "no column 'depth' in new.csv"),
        ("count,depth\n3,1\n0,1\n", "mass ~ depth + log(count)", "new.csv, line 3: log.count. is undefined"),
        ("depth\ndeep\n", "mass ~ depth", "need numbers"),
        ("depth\n2024-03-01\n", "mass ~ depth", "need numbers"),
    ],
)
def test_bad_rows_to_predict_are_refused(tmp_path, text, formula, words):
    with pytest.raises(AkaikeError, match=words):
        predicted(tmp_path, text, formula)


def test_negative_numbers_in_brackets_do_not_become_a_factor(tmp_path):
    assert "minus sign" in refusal(tmp_path, "y,x\n1,(2.5)\n3,(0.5)\n2,1.5\n4,(2.5)\n", "y ~ x")


def test_rows_to_predict_must_have_the_units_of_the_data(tmp_path):
    (tmp_path / "new.csv").write_text("x (cm)\n5\n")
    assert "units differ" in refusal(tmp_path, "y,x (m)\n1,2\n3,5\n", "y ~ x", predict="new.csv")


def test_each_response_is_an_analysis_that_fails_alone(tmp_path):
    frames = frames_of(tmp_path, SURVEY, "response ~ . - site", responses=["frogs", "newts", "toads"])
    assert str(frames["frogs"].specs[0].formula) == "frogs ~ depth"
    assert "column 'newts' has 'x'" in str(frames["newts"])
    assert "no column 'toads'" in str(frames["toads"])


def test_each_level_of_by_has_its_own_rows_and_predictions(tmp_path):
    (tmp_path / "new.csv").write_text("site,depth\nb,9\nb,8\n")
    frames = frames_of(tmp_path, SURVEY, "frogs ~ . - newts", by="site", predict="new.csv")
    assert list(frames) == ["a", "b", "c"]
    assert contents(frames["b"].table) == {"frogs": [1, 3], "depth": [1.5, 4]}
    assert (contents(frames["b"].new), len(frames["a"].new)) == ({"depth": [9, 8]}, 0)
    assert frames["a"].summary.notes == ("Rows with no 'site' are in no analysis: plots.csv, line 8.",)
    assert "depth is the same in every usable row" in str(frames["c"])


def test_responses_and_by_combine(tmp_path):
    frames = frames_of(tmp_path, SURVEY, "response ~ 1", by="site", responses=["frogs", "depth"])
    assert list(frames) == [f"{response}, {site}" for response in ("frogs", "depth") for site in "abc"]


def test_what_spoils_every_analysis_is_raised_once(tmp_path):
    assert "no column 'dept'" in refusal(tmp_path, SURVEY, "frogs ~ dept", by="site")


def test_sites_and_years_are_strata_that_cost_no_row(tmp_path):
    text = "y,Site ID,year,block,crew\n1,a,1,A,p\n2,b,2,a,q\n,z,3,b,p\n4,,2,c,q\n3,c,1,d,p\n"
    frame = frame_of(tmp_path, text, "y ~ 1")
    assert {name: (c.levels, c.codes.tolist()) for name, c in frame.strata.items()} == {
        "Site ID": (("a", "b", "c"), [0, 1, -1, 2])
    }
    assert list(frame_of(tmp_path, text, "y ~ 1", leave_out="crew").strata) == ["crew"]
    assert frame_of(tmp_path, text, "y ~ 1", leave_out=[]).strata == {}
    assert "differ only in case" in refusal(tmp_path, text, "y ~ 1", leave_out=["block"])


def test_the_dot_leaves_out_row_numbers_that_r_read_back(tmp_path):
    rows = [[str(number or "X"), *row] for number, row in enumerate(ROWS)]
    assert contents(frame_of(tmp_path, rows, "mass ~ .").table) == CLEAN


def test_reading_a_small_file_loads_neither_pandas_nor_arrow(tmp_path):
    (tmp_path / "plots.csv").write_text(text_of(ROWS), "utf-8")
    (tmp_path / "config.yaml").write_text("datasets: {a: {data: plots.csv, all_subsets: mass ~ .}}")
    code = (
        "import sys, akaike.config.load as c, akaike.ingest.frames as f;"
        "f.read_frames(c.load_config('config.yaml')['a']);"
        "sys.exit('pandas' in sys.modules or 'pyarrow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == 0
