import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest_cases import contents, frame_of, refusal

from akaike.config.load import settings_from_keywords
from akaike.errors import AkaikeError
from akaike.formula.reader import FormulaReader
from akaike.frame.variables import evaluate

TEXT = """y,x,h,date,burnt,Na
1.5,0.5,bog,2020-02-29,TRUE,1
2.5,,fen,2021-12-31,FALSE,2
0.5,-2.5,,1969-01-01,TRUE,7
4.5,4,fen,,FALSE,3
"""


def derived(folder, expression):
    return frame_of(folder, TEXT, "y ~ 1", derive={"new": expression}).prepared["new"].texts()


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("round(x)", "0,,-2,4"),
        ("log2(abs(x) * 2) > 2", "FALSE,,TRUE,TRUE"),
        ("pmin(x, y, 2) + pmax(y, 2)", "2.5,,-0.5,6.5"),
        ("round(sin(pi / 2) * y + cos(0) + tan(0) + asin(0) + qlogis(plogis(1)), 3)", "3.5,4.5,2.5,6.5"),
        ('x > 0 & h == "bog"', "TRUE,FALSE,FALSE,FALSE"),
        ('x > 0 | h == "fen"', "TRUE,TRUE,,TRUE"),
        ('!h %in% c("bog", "marsh")', "FALSE,TRUE,TRUE,TRUE"),
        ("Na %in% 2:3", "FALSE,TRUE,FALSE,TRUE"),
        ("ifelse(is.na(x), 0, x)", "0.5,0,-2.5,4"),
        ("ifelse(x < 0, NA, sqrt(x * 2 + 8))", "3,,,4"),
        ('ifelse(burnt, "ash", h)', "ash,fen,ash,fen"),
        ("burnt == F", "FALSE,TRUE,FALSE,TRUE"),
        ("year(date) * 100 + month(date)", "202002,202112,196901,"),
        ("yday(date)", "60,365,1,"),
        ('"2020-03-01" > date', "TRUE,FALSE,TRUE,"),
        ("date + 1", "2020-03-01,2022-01-01,1969-01-02,"),
        ('"spring"', "spring,spring,spring,spring"),
    ],
)
def test_values_and_gaps_follow_the_rules_of_r(tmp_path, expression, answer):
    assert derived(tmp_path, expression) == answer.split(",")


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("date > 2020-03-01", "Put a date in quotes"),
        ("year(x) > 3", "needs dates"),
        ("x == NA", "is.na(x)"),
        ("h & x > 0", "Compare it with a level"),
        ("x > 0 and y > 0", "Write '&'"),
    ],
)
def test_a_slip_in_a_condition_is_named(tmp_path, condition, words):
    assert words in refusal(tmp_path, TEXT, "y ~ 1", filter=condition)


def test_a_formula_may_make_levels_and_fill_gaps(tmp_path):
    formula = 'y ~ ifelse(is.na(x), 0, x) + as.factor(month(date)) + ifelse(Na > 1, "salt", "fresh")'
    assert contents(frame_of(tmp_path, TEXT, formula).table) == {
        "y": [1.5, 2.5, 0.5],
        "ifelse(is.na(x), 0, x)": [0.5, 0, -2.5],
        "month(date)": ["2", "12", "1"],
        'ifelse(Na > 1, "salt", "fresh")': ["fresh", "salt", "salt"],
    }


def test_relevel_sets_the_reference(tmp_path):
    table = frame_of(tmp_path, TEXT, 'y ~ relevel(factor(h), ref = "fen")').table
    assert (table.columns["h"].levels, contents(table)["h"]) == (("fen", "bog"), ["bog", "fen", "fen"])


def test_a_column_called_pi_comes_before_the_constant(tmp_path):
    assert list(frame_of(tmp_path, TEXT.replace("Na", "pi"), "y ~ I(2 * pi)").table.columns) == ["y", "pi"]


def test_mgcv_spellings_are_read():
    formula = FormulaReader().formula('y ~ s(x, bs = "tp") + s(site, bs = "re") + s(x, site, bs = "re")')
    assert str(formula) == "y ~ s(x) + (1 | site) + (0 + x | site)"


@pytest.mark.parametrize(
    ("typed", "family", "link"),
    [
        ("nbinom2", "negbin", None),
        ("nbinom1()", "negbin1", None),
        ('Gamma(link = "inverse")', "gamma", "inverse"),
        ("binomial(probit)", "binomial", "probit"),
        ("beta_family(link='logit')", "beta", "logit"),
    ],
)
def test_r_families_are_read(typed, family, link):
    [model] = settings_from_keywords({"all_subsets": "y ~ x", "family": typed}).models
    assert (model.family, model.link) == (family, link)


@pytest.mark.parametrize(
    ("key", "words"), [("subset", "filter:"), ("delta", "average_over:"), ("m.lim", "max_terms:")]
)
def test_r_arguments_get_our_line(key, words):
    with pytest.raises(AkaikeError, match=words):
        settings_from_keywords({"all_subsets": "y ~ x", key: 2})


def test_bound_names_broadcast():
    curve = FormulaReader().expression("top * x / (1 + x)", bound=["top"])
    found = evaluate(curve, {"top": np.array([[2.0], [4.0]]), "x": np.array([1.0, 3.0])})
    assert found.tolist() == [[1, 1.5], [2, 3]]


LEAVES = st.sampled_from(
    ["x", "h", "date", "burnt", "2", "NA", "pi", '"bog"', '"2020-01-01"', "__import__", "\"open('f', 'w')\""]
)
SIGNS = st.sampled_from([*"+-*/^<&|:$.", "==", "!=", "%in%", "<-", "::"])
CALLS = st.sampled_from(["I", "log", "round", "scale", "is.na", "year", "factor", "c", "pmin", "!", "-"]) | (
    st.sampled_from(["eval", "exec", "system", "open", "getattr", "np.load"])
)
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda part: (
        st.builds("({} {} {})".format, part, SIGNS, part)
        | st.builds("{}({})".format, CALLS, part)
        | st.builds("ifelse({}, {}, {})".format, part, part, part)
    ),
    max_leaves=5,
)


def test_any_expression_gives_a_column_or_our_error_and_runs_no_code(tmp_path):
    events, is_watching = [], [False]
    risky = ("compile", "exec", "import", "os.system", "subprocess.Popen")
    sys.addaudithook(lambda event, _: events.append(event) if is_watching[0] and event in risky else None)

    def attempt(keys):
        try:
            assert len(frame_of(tmp_path, TEXT, **{"formula": "y ~ 1", **keys}).table) <= 4
        except AkaikeError as error:
            assert error.problems

    @settings(derandomize=True, max_examples=300, deadline=None, database=None)
    @given(EXPRESSIONS)
    def check(text):
        for keys in (
            {"filter": text},
            {"derive": {"z": text}, "formula": "y ~ z"},
            {"formula": f"y ~ I({text})"},
        ):
            attempt(keys)  # the first time may import a module
            is_watching[0] = True
            try:
                attempt(keys)
            finally:
                is_watching[0] = False
        assert not events

    check()
    assert [path.name for path in tmp_path.iterdir()] == ["plots.csv"]


def test_a_regression_does_not_ignore_survival_times(tmp_path):
    assert "Surv() needs `family: cox`" in refusal(tmp_path, TEXT, "Surv(Na, y) ~ x")
