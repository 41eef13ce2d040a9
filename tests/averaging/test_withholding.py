"""Numbers that would mislead are withheld with the reason, and no others."""

import pandas as pd
import pytest
from simulated_plots import PLOTS, compare, keyed

NO_SAND = PLOTS.assign(count=PLOTS["count"].mask(PLOTS.soil == "sand", 0))
EMPTY_CELL = PLOTS.query("soil != 'sand' or grazed == 'no'")


def two_models(**other):
    return {"models": {"one": "patchy ~ z", "other": {"formula": "patchy ~ z", **other}}, "family": "negbin"}


@pytest.mark.parametrize(
    ("keywords", "withheld", "reason"),
    [
        ({"all_subsets": "height ~ x * grazed + z"}, {"x", "grazed[yes]"}, "x:grazed"),
        ({"all_subsets": "height ~ x + I(x^2) + z"}, {"x"}, "I(x^2)"),
        ({"models": {"a": "height ~ x + z", "b": "height ~ x + I(x^2)"}}, {"x"}, "I(x^2)"),
        ({"all_subsets": "height ~ x * z", "max_terms": 2}, set(), ""),
        (two_models(family="poisson"), set(), ""),
        (two_models(link="identity"), {"(Intercept)", "z"}, "link"),
        (two_models(hurdle="~ 1"), {"(Intercept)", "z", "hurdle: (Intercept)"}, "zero part"),
        (
            {"data": NO_SAND, "all_subsets": "count ~ x + soil", "family": "poisson"},
            {"soil[sand]"},
            "separated",
        ),
        ({"data": PLOTS.assign(w=2 * PLOTS.z), "all_subsets": "height ~ x + z + w"}, {"z", "w"}, "aliased"),
    ],
)
def test_coefficients(keywords, withheld, reason):
    table = keyed(compare(**keywords).coefficients)
    numbers = table.drop(columns="note")
    assert set(table.index[numbers.isna().any(axis=1)]) == set(table.index[table.note != ""]) == withheld
    assert all(reason in table.note[name] for name in withheld)


def test_separation_costs_only_the_intervals_that_it_touches():
    result = compare(NO_SAND, all_subsets="count ~ x + soil", family="poisson")
    effects, predictions = result.effects, result.predict()
    assert effects.estimate.notna().all()
    assert list(effects.upper.isna()) == list(effects["to"] == "sand")
    assert list(predictions.note.str.contains("separation")) == list(PLOTS.soil == "sand")
    assert predictions.fit[PLOTS.soil == "sand"].max() < 1e-4


def test_an_empty_cell_is_not_predicted():
    predictions = compare(EMPTY_CELL, models={"cells": "height ~ soil * grazed"}).predict(PLOTS)
    assert list(predictions.fit.notna()) == list(PLOTS.index.isin(EMPTY_CELL.index))
    cell_means = EMPTY_CELL.groupby(["soil", "grazed"]).height.transform("mean")
    assert list(predictions.fit.dropna()) == pytest.approx(list(cell_means))


@pytest.mark.parametrize(
    ("formula", "keywords", "far"),
    [
        ("mass ~ x", {"family": "gamma", "link": "inverse"}, 50),
        ("mass ~ x", {"family": "gamma", "link": "identity"}, -50),
        ("count ~ x", {"family": "poisson"}, 1e5),
    ],
)
def test_an_impossible_prediction_is_withheld(formula, keywords, far):
    predictions = compare(models={"only": formula}, **keywords).predict(pd.DataFrame({"x": [0, far]}))
    assert list(predictions.fit.isna()) == list(predictions.note != "") == [False, True]
    assert "no possible mean" in predictions.note[1]


@pytest.mark.parametrize("random", ["", " + (1 | site)"])
def test_a_cell_of_successes_has_no_finite_coefficient(random):
    data = PLOTS.assign(y=PLOTS.present.mask((PLOTS.soil == "sand") & (PLOTS.grazed == "yes"), 1))
    table = keyed(compare(data, all_subsets=f"y ~ soil * grazed{random}", family="binomial").coefficients)
    assert "separated" in table.note["soil[sand]:grazed[yes]"]
    assert table.conditional_se.max() < 10


def test_a_mean_over_some_separated_rows_keeps_its_interval():
    result = compare(NO_SAND, all_subsets="count ~ x + soil", family="poisson")
    assert result.curves.query("predictor == 'x'").upper.notna().all()
    assert list(result.means.upper.isna()) == list(result.means.level == "sand")
