"""What is said of curves: estimates, intervals, averages, the report and refusals."""

import numpy as np
import pandas as pd
import pytest
from kind_cases import compare, refusal, report_text

# fmt: off
RATES = [
    10.4, 8.9, 18.4, 17.9, 28.3, 26.4, 30.8, 32.9, 43.8, 43.6, 45.6, 44.5,
    8.4, 7.5, 12.7, 13, 21.3, 18.9, 25.1, 24.8, 33.5, 30.7, 36.4, 36.4,
]
# fmt: on
DATA = pd.DataFrame(
    {"x": np.tile(np.repeat([0.5, 1, 2, 4, 8, 16], 2), 2), "g": list("a" * 12 + "b" * 12), "y": RATES}
)
COMMON = {"formula": "y ~ x", "curve": "michaelis_menten"}
BY_GROUP = COMMON | {"parameters": {"top": "~ g"}}
NOISE = np.random.default_rng(0).normal(size=30)
X = np.linspace(1, 10, 30)


def intervals(result):
    (section,) = (one for one in result._analysis.checks.sections if one.kind == "curves")
    return {(one.parameter, one.where): one for one in section.facts.curves[0].intervals}


def test_estimates_and_profile_intervals_match_nls():
    result = compare(DATA, models={"m": BY_GROUP})
    assert result.selection.loglik[0] == pytest.approx(-43.7986666)
    half = result.models.set_index("coefficient").loc["half"]
    assert (half.estimate, half.se) == pytest.approx((2.033522, 0.1366821), rel=1e-4)
    found = intervals(result)
    for key, limits in {
        ("top", "g = a"): (49.617639, 54.585165),
        ("top", "g = b"): (37.867686, 42.212133),
        ("half", ""): (1.765384, 2.340589),
    }.items():
        assert (found[key].lower, found[key].upper) == pytest.approx(limits, rel=3e-4)


def test_a_column_may_share_its_name_with_a_parameter():
    renamed = compare(DATA.rename(columns={"x": "top"}), models={"m": COMMON | {"formula": "y ~ top"}})
    assert renamed.selection.loglik[0] == pytest.approx(
        compare(DATA, models={"m": COMMON}).selection.loglik[0]
    )


def test_start_alone_names_the_parameters_and_a_bad_one_does_no_harm():
    own = {"formula": "y ~ top * x / (half + x)", "start": {"top": -1e9, "half": -2}}
    logliks = (compare(DATA, models={"m": model}).selection.loglik[0] for model in (own, COMMON))
    assert next(logliks) == pytest.approx(next(logliks))


def test_all_subsets_varies_the_terms_of_the_parameters():
    parameters = {"top": "~ g", "half": "~ g"}
    result = compare(DATA, all_subsets="y ~ x", curve="michaelis_menten", parameters=parameters, resamples=20)
    assert len(result.selection) == 4
    assert (result.selection.terms[0], result.selection.loglik[0]) == (
        "x + top: g",
        pytest.approx(-43.7986666),
    )
    supported = result.importance.set_index("term").supported
    assert (supported["top: g"], supported["half: g"]) == (True, False)


def test_a_parameter_is_averaged_only_where_it_means_the_same():
    models = {name: {"formula": "y ~ x", "curve": name} for name in ("gompertz", "logistic")}
    result = compare(DATA, models=models | {"line": "y ~ log(x)"})
    own = result.models.query("coefficient == 'K'").estimate
    averaged = result.coefficients[result.coefficients.coefficient.str.startswith("K")]
    assert sorted(averaged.conditional) == pytest.approx(sorted(own))
    assert averaged.full.isna().all()


def test_resampling_a_straight_curve_is_resampling_the_line():
    line = {"formula": "y ~ a + b * log(x)", "parameters": ["a", "b"]}
    curves, lines = (compare(DATA, models={"m": m, "mm": COMMON}, resamples=50) for m in (line, "y ~ log(x)"))
    assert list(curves.selection.selected_share) == pytest.approx(
        list(lines.selection.selected_share), abs=0.03
    )
    assert list(curves.cross_validation.rmse) == pytest.approx(list(lines.cross_validation.rmse), rel=1e-3)


def test_an_asymptote_that_is_never_approached_is_not_stated(tmp_path):
    result = compare(pd.DataFrame({"x": X, "y": 3 * X + NOISE}), models={"m": COMMON})
    assert np.isinf(intervals(result)["top", ""].upper)
    text = report_text(result, tmp_path)
    assert "top is" not in text
    assert "the data do not come near the asymptote" in text


def test_a_threshold_in_a_straight_line_may_be_at_the_edge():
    result = compare(
        pd.DataFrame({"x": X, "y": X + NOISE}), models={"m": {"formula": "y ~ x", "curve": "breakpoint"}}
    )
    assert intervals(result)["at", ""].doubt == "edge"


def test_the_report_draws_each_curve_and_gives_its_parameters(tmp_path):
    text = report_text(compare(DATA, models={"common": COMMON, "by group": BY_GROUP}), tmp_path)
    assert "top for g = a is 52.0 (95% profile interval 49.6 to 54.6)" in text
    assert len(list((tmp_path / "figures").glob("fitted-curve-*.svg"))) == 2


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (COMMON | {"curve": "gompetz"}, "Did you mean 'gompertz'?"),
        (COMMON | {"parameters": {"tpo": "~ g"}}, "'tpo', which is no parameter of michaelis_menten"),
        (COMMON | {"start": {"halve": 2}}, "top and half"),
        (COMMON | {"start": {"half": "two"}}, "one number for half"),
        (COMMON | {"formula": "y ~ x + g"}, "{top: ~ g}"),
        (COMMON | {"formula": "y ~ x + (1 | g)"}, "no random effects"),
        (COMMON | {"parameters": {"top": "~ (1 | g)"}}, "no random effects"),
        (COMMON | {"formula": "y ~ g"}, "'g'"),
        (COMMON | {"formula": "y ~ s(x)"}, "takes one number"),
        (COMMON | {"link": "log"}, "takes no `link`"),
        (COMMON | {"formula": "y ~ I(x - 0.5)", "family": "gamma"}, "not above 0 in rows 1, 2, 13 and 14"),
        ({"formula": "y ~ I(x - 3)", "curve": "power"}, "is undefined in rows"),
        ({"formula": "y ~ a * x^bb", "parameters": ["a", "b"]}, "other names are x and bb"),
        ({"formula": "y ~ a * x^power", "parameters": ["a"]}, "'power'"),
        ({"formula": "y ~ a * x + (1 | g)", "parameters": ["a"]}, "no random effects"),
        ({"formula": "y ~ a * y", "parameters": ["a"]}, "also on the right"),
    ],
)
def test_bad_input_gets_one_message(model, words):
    assert words in refusal(DATA, models={"m": model})


def test_a_common_curve_is_nested_in_one_that_differs_by_group():
    result = compare(DATA, models={"common": COMMON, "by group": BY_GROUP})
    gain = np.ptp(result.selection.loglik)
    (test,) = result._analysis.ranking.tests
    assert (test.test, test.test_statistic) == ("F", pytest.approx(21 * np.expm1(2 * gain / 24)))
    assert result.importance.set_index("term").supported["top: g"]
