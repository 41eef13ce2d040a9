"""Tests between nested named models."""

import pytest
import statsmodels.formula.api as smf
from scipy import stats
from simulated_plots import PLOTS, compare
from statsmodels.genmod.families import Poisson


def nested(response):
    return {"small": f"{response} ~ x", "large": f"{response} ~ x + soil"}


def only_test(**keywords):
    (test,) = compare(**keywords).tests.itertuples()
    assert (test.simpler, test.fuller, test.df) == ("small", "large", 2)
    return test


def test_gaussian_models_get_the_exact_f_test():
    small, large = (smf.ols(formula, PLOTS).fit() for formula in nested("height").values())
    test = only_test(models=nested("height"))
    assert test.test == "F"
    assert (test.test_statistic, test.p_value) == pytest.approx(large.compare_f_test(small)[:2])


@pytest.mark.parametrize(("criterion", "kind"), [("AIC", "chi-square"), ("QAIC", "F")])
def test_counts_get_chi_square_or_under_c_hat_f(criterion, kind):
    small, large = (smf.glm(f, PLOTS, family=Poisson()).fit(tol=1e-12) for f in nested("clumped").values())
    drop, c_hat = small.deviance - large.deviance, large.pearson_chi2 / large.df_resid
    expected = stats.f.sf(drop / 2 / c_hat, 2, large.df_resid) if kind == "F" else stats.chi2.sf(drop, 2)
    test = only_test(models=nested("clumped"), family="poisson", criterion=criterion)
    assert test.test == kind
    assert (test.statistic, test.p_value) == pytest.approx((drop, expected))


@pytest.mark.parametrize(
    "other",
    [
        "mass ~ z + soil",
        "mass ~ x + s(z)",
        "mass ~ x + z + (1 | site)",
        "mass ~ x + z + offset(effort)",
        {"formula": "mass ~ x + z", "link": "log"},
        {"formula": "mass ~ x + z", "family": "gamma"},
    ],
)
def test_models_that_differ_in_more_than_plain_fixed_terms_are_not_tested(other):
    assert compare(models={"small": "mass ~ x", "other": other}).tests.empty
