"""Troubled fits are named, and ranked whenever their likelihood is sound."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_plots import PLOTS, compare, keyed, refusal

from akaike.kinds.regression.fitting.laplace import penalised


def fit(data, formula, **keywords):
    return compare(data, models={"only": formula}, **{"criterion": "AICc"} | keywords).selection.iloc[0]


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_complete_separation_reaches_a_likelihood_of_one(link):
    row = fit(PLOTS.assign(y=(PLOTS.x > 0) * 1), "y ~ x", family="binomial", link=link)
    assert (row.status, row.weight) == ("separated", 1)
    assert row.loglik == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(
    ("family", "formula"),
    [
        ("poisson", "count ~ x + soil"),
        ("negbin", "clumped ~ x + soil"),
        ("binomial", "present ~ x + soil"),
        ("tweedie", "catch ~ x + soil"),
        ("poisson", "count_grouped ~ soil + (1 | site)"),
        ("poisson", "count_curved ~ soil + s(depth, k = 6)"),
    ],
)
@pytest.mark.parametrize("level", ["clay", "sand"])
def test_a_level_of_zeros_adds_nothing_to_the_likelihood(family, formula, level):
    response, is_empty = formula.split()[0], PLOTS.soil == level
    row = fit(PLOTS.assign(**{response: PLOTS[response].mask(is_empty, 0)}), formula, family=family)
    without = fit(PLOTS[~is_empty], formula, family=family)
    assert row.status == "separated"
    assert row.loglik == pytest.approx(without.loglik, abs=0.1 if "s(" in formula else 1e-4)


def test_a_steep_but_finite_slope_is_not_separation():
    data = PLOTS.assign(y=(PLOTS.x + 0.1 * PLOTS.z > 0) * 1)
    assert fit(data, "y ~ x", family="binomial").status == "ok"


@pytest.mark.parametrize(
    ("family", "response"), [("gaussian", "height"), ("negbin", "clumped"), ("beta", "cover")]
)
def test_with_aliased_columns_k_follows_the_rank(family, response):
    data = PLOTS.assign(total=PLOTS.x + PLOTS.z)
    selection = keyed(compare(data, all_subsets=f"{response} ~ x + z + total", family=family).selection)
    aliased, plain = selection.loc["x + z + total"], selection.loc["x + z"]
    assert (aliased.status, plain.status) == ("aliased columns", "ok")
    assert (aliased.k, aliased.loglik) == pytest.approx((plain.k, plain.loglik))


def test_an_empty_cell_is_not_counted():
    data = PLOTS.query("soil != 'sand' or grazed == 'no'")
    row = fit(data, "height ~ soil * grazed")
    assert (row.status, row.k) == ("aliased columns", 5 + 1)


@pytest.mark.parametrize(
    ("formula", "plain", "richer"),
    [
        ("y ~ 1", "poisson", {"family": "negbin"}),
        ("y ~ 1", "poisson", {"family": "negbin1"}),
        ("y ~ 1", "poisson", {"zero_inflation": "~ 1"}),
        ("y ~ 1", "poisson", {"formula": "y ~ (1 | site)"}),
        ("y ~ 1", "gaussian", {"formula": "y ~ (1 | site)"}),
        ("cbind(y, 8 - y) ~ 1", "binomial", {"family": "betabinomial"}),
    ],
)
def test_a_boundary_fit_equals_the_plain_one_and_still_counts_its_parameter(formula, plain, richer):
    data = PLOTS.assign(y=[0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3] * 12)
    models = {"plain": formula, "richer": {"formula": formula} | richer}
    selection = keyed(compare(data, models=models, family=plain).selection)
    assert selection.status["richer"].startswith("boundary")
    assert selection.loglik["richer"] == pytest.approx(selection.loglik["plain"], abs=1e-4)
    assert selection.k["richer"] == selection.k["plain"] + 1


def test_an_exact_fit_is_not_ranked():
    selection = keyed(compare(PLOTS.assign(y=2 * PLOTS.x + 1), all_subsets="y ~ x + z").selection)
    assert set(selection.weight.dropna().index) == {"1", "z"}
    assert "fits exactly" in selection.status["x"]


def test_a_set_of_only_exact_fits_is_refused():
    assert "exact function" in refusal(PLOTS.assign(y=2 * PLOTS.x + 1), models={"copy": "y ~ x"})


def test_counts_in_the_billions_keep_their_digits():
    data = pd.DataFrame({"y": np.random.default_rng(0).poisson(2e9, 50)})
    expected = stats.poisson(data.y.mean()).logpmf(data.y).sum()
    assert fit(data, "y ~ 1", family="poisson").loglik == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("link", ["log", "inverse"])
def test_a_link_that_needs_a_positive_mean_refuses_a_negative_response(link):
    assert "link" in refusal(PLOTS.assign(y=-PLOTS.height), all_subsets="y ~ x", link=link)


def test_a_saturated_model_has_too_few_rows_and_is_no_failure():
    result = compare(PLOTS[:5], all_subsets="height ~ x + z + depth + effort")
    assert "too few rows" in keyed(result.selection).status["x + z + depth + effort"]
    assert keyed(result.checks).status["convergence"] == "pass"


def test_a_hurdle_whose_theta_vanishes_is_a_boundary_fit():
    data = pd.DataFrame({"y": [0] * 20 + [1] * 20 + [2, 2, 3, 9, 40]})
    assert fit(data, "y ~ 1", family="negbin", hurdle="~ 1").status.startswith("boundary")


def test_a_smooth_without_curvature_is_unranked_and_stops_nothing(monkeypatch):
    def singular(design, columns):
        raise np.linalg.LinAlgError

    monkeypatch.setattr(penalised, "_native_basis", singular)
    selection = keyed(compare(models={"line": "height ~ x", "smooth": "height ~ s(x)"}).selection)
    assert selection.weight["line"] == 1
    assert "did not converge" in selection.status["smooth"]


@pytest.mark.parametrize("family", ["negbin", "negbin1"])
@pytest.mark.parametrize("size", [5e8, 1e11])
def test_huge_counts_converge(family, size):
    rng = np.random.default_rng(0)
    data = PLOTS.assign(y=np.round(size * np.exp(0.3 * PLOTS.x) * rng.gamma(8, 1 / 8, len(PLOTS))))
    result = compare(data, all_subsets="y ~ x + z", family=family)
    assert set(result.selection.status) == {"ok"}
    assert keyed(result.coefficients).full["x"] == pytest.approx(0.3, abs=0.08)


def test_separation_names_its_level():
    data = PLOTS.assign(y=PLOTS.present * (PLOTS.soil != "loam"))
    checks = keyed(compare(data, all_subsets="y ~ soil * grazed", family="binomial").checks)
    assert "soil = loam are" in checks.message["separation"]


def test_tweedie_on_whole_numbers_fails_and_advises_counts():
    check = keyed(compare(all_subsets="alive ~ x", family="tweedie").checks).loc["tweedie power"]
    assert check.status == "fail"
    assert check.message.endswith("family: negbin")
