"""The numbers behind the checks, against statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns
from statsmodels.genmod.families import Poisson
from statsmodels.stats.outliers_influence import variance_inflation_factor


def values(formula, **keywords):
    return keyed(compare(models={"only": formula}, **keywords).checks).value


def test_a_linear_model():
    formula = "height ~ x + mass + cover"
    ours, theirs = values(formula), smf.ols(formula, PLOTS).fit()
    inflation = max(variance_inflation_factor(theirs.model.exog, column) for column in (1, 2, 3))
    assert ours["absolute fit"] == pytest.approx(theirs.rsquared)
    assert ours["collinearity"] == pytest.approx(inflation)
    assert ours["influential rows"] == pytest.approx(theirs.get_influence().cooks_distance[0].max())


def test_a_poisson_model_with_an_offset():
    ours = values("count ~ x + offset(log(effort))", family="poisson", criterion="AIC")
    theirs = smf.glm("count ~ x", PLOTS, family=Poisson(), exposure=PLOTS.effort).fit(tol=1e-12)
    assert ours["absolute fit"] == pytest.approx(1 - theirs.deviance / theirs.null_deviance)
    assert ours["dispersion"] == pytest.approx(theirs.pearson_chi2 / theirs.df_resid)
    assert ours["zeros"] == pytest.approx((PLOTS["count"] == 0).sum() / np.exp(-theirs.mu).sum())
    assert ours["influential rows"] == pytest.approx(theirs.get_influence().cooks_distance[0].max())


def test_a_mixed_model_has_variance_components_and_two_r_squared():
    best = analyse(models={"only": "height_grouped ~ x + (1 | site)"}).checks.best
    theirs = smf.mixedlm("height_grouped ~ x", PLOTS, groups="site").fit(reml=False)
    fixed, sites = theirs.predict().var(ddof=1), theirs.cov_re.iloc[0, 0]
    shares = np.array([fixed, fixed + sites]) / (fixed + sites + theirs.scale)
    (component,) = best.variance_components
    assert (component.groups, component.sd) == pytest.approx((12, sites**0.5), rel=1e-3)
    assert [best.fit_measures["marginal R²"], best.fit_measures["conditional R²"]] == pytest.approx(
        shares, abs=0.005
    )
    assert sum(best.k_parts.values()) == 4


@pytest.mark.parametrize(
    ("formula", "keywords"),
    [
        ("height ~ x", {"link": "log"}),
        ("mass ~ x + offset(z)", {"family": "lognormal"}),
        ("mass ~ x", {"family": "gamma"}),
        ("clumped ~ x", {"family": "negbin"}),
        ("clumped ~ x", {"family": "negbin1"}),
        ("cbind(alive, trials - alive) ~ x", {"family": "binomial", "link": "cloglog"}),
        ("cover ~ x", {"family": "beta"}),
        ("catch ~ x", {"family": "tweedie"}),
        ("patchy ~ x", {"family": "negbin", "zero_inflation": "~ z"}),
        ("patchy ~ x", {"family": "poisson", "hurdle": "~ z"}),
        ("count_curved ~ s(depth)", {"family": "poisson"}),
        ("height_grouped ~ x + (1 | site)", {}),
    ],
)
def test_the_independent_refit_agrees(formula, keywords):
    assert values(formula, **keywords)["independent refit"] == pytest.approx(0, abs=1e-3)


def test_the_rootogram_counts_the_rows():
    bars = analyse(models={"only": "count ~ x + offset(log(effort))"}, family="poisson").checks.rootogram
    assert list(bars.observed) == [(PLOTS["count"] == count).sum() for count in bars.counts]
    assert bars.expected.sum() == pytest.approx(bars.observed.sum(), rel=0.03)


def test_the_fit_of_a_two_part_model_is_measured_by_its_likelihood():
    keywords = {"family": "poisson", "zero_inflation": "~ 1"}
    null, full = compare(all_subsets="patchy ~ x", **keywords).selection.sort_values("k").loglik
    expected = 1 - np.exp(2 * (null - full) / len(PLOTS))
    assert values("patchy ~ x", **keywords)["absolute fit"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_a_variance_of_zero_passes_the_independent_refit(seed):
    data = normal_columns(900, 1, seed).assign(site=np.arange(900) % 4)
    checks = keyed(compare(data, models={"only": "x0 ~ (1 | site)"}).checks)
    assert checks.status["independent refit"] == "pass"
