"""Zero parts and dispersion formulas as named predictors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_plots import PLOTS, analyse, compare, keyed, refusal


def test_two_groups_with_their_own_variances_get_welchs_interval_and_test():
    rng = np.random.default_rng(0)
    first, second = rng.normal(0, 1, 30), rng.normal(2, 3, 6)
    data = pd.DataFrame({"f": ["a"] * 30 + ["b"] * 6, "y": [*first, *second]})
    result = compare(data, models={"m": "y ~ f"}, dispersion="~ f")
    welch = stats.ttest_ind(second, first, equal_var=False)
    contrast, mean = result.contrasts.iloc[0], result.means.iloc[1]
    assert [contrast.lower, contrast.upper] == pytest.approx(welch.confidence_interval(), abs=0.02)
    assert [mean.lower, mean.upper] == pytest.approx(
        stats.ttest_1samp(second, 0).confidence_interval(), abs=0.01
    )
    assert np.log(keyed(result.importance).p_value["f"] / welch.pvalue) == pytest.approx(0, abs=0.4)
    ratio = keyed(result.coefficients).full["dispersion: f[b]"]
    assert ratio == pytest.approx(np.log(second.std() / first.std()), abs=1e-4)


def test_unequal_scatter_within_sites_hardly_widens_a_contrast_between_them():
    rng, site = np.random.default_rng(1), np.arange(84) // 7
    data = pd.DataFrame({"site": site, "f": np.where(site % 2, "a", "b"), "dose": np.arange(84) % 7.0})
    data["y"] = 3 * rng.normal(size=12)[site] + np.exp(-0.6 * data.dose) * rng.normal(size=84)
    keywords = {"models": {"m": "y ~ f + dose + (1 | site)"}, "dispersion": "~ dose + f", "resamples": 0}
    contrast, means = compare(data, **keywords).contrasts.iloc[0], data.y[data.dose == 6]
    by_sites = stats.ttest_ind(means[::2], means[1::2]).confidence_interval()  # these rows hardly scatter
    assert contrast.upper - contrast.lower == pytest.approx(by_sites.high - by_sites.low, rel=0.05)


@pytest.mark.parametrize(
    ("response", "family", "key"),
    [
        ("height", "gaussian", "dispersion"),
        ("mass", "gamma", "dispersion"),
        ("clumped", "negbin", "dispersion"),
        ("catch", "tweedie", "dispersion"),
        ("patchy", "poisson", "zero_inflation"),
        ("catch", "lognormal", "hurdle"),
    ],
)
def test_subsets_of_a_further_part_match_the_named_models(response, family, key):
    shared = {"family": family, "criterion": "AICc"}
    subsets = compare(all_subsets=f"{response} ~ x", also_vary=[key], **{key: "~ z * grazed"}, **shared)
    part = key.replace("_", " ")
    models = {
        "1": {"formula": f"{response} ~ 1", key: "~ 1"},
        "two": {"formula": f"{response} ~ x", key: "~ z"},
    }
    named, found = keyed(compare(models=models, **shared).selection), subsets.selection.set_index("terms")
    assert len(found) == 10
    assert set(named.terms) == {"1", f"x + {part}: z"}
    np.testing.assert_allclose(found.loc[named.terms, ["loglik", "k"]], named[["loglik", "k"]], atol=1e-4)


@pytest.mark.parametrize(("family", "name"), [("negbin", "theta"), ("negbin1", "phi"), ("gamma", "shape")])
def test_a_dispersion_coefficient_is_the_log_of_the_familys_own_parameter(family, name):
    def theirs(rows):
        space = analyse(rows, models={"m": f"{response} ~ 1"}, family=family).candidates.spaces[0]
        (parameter,) = space.fit_model(space.every_term).other_parameters()
        assert parameter.name == name
        return np.log(parameter.estimate)

    response = "mass" if family == "gamma" else "clumped"
    apart = [theirs(rows) for _, rows in PLOTS.groupby("grazed")]
    result = compare(models={"m": f"{response} ~ grazed"}, family=family, dispersion="~ grazed")
    together = keyed(result.best.coefficients).estimate
    found = together[["dispersion: (Intercept)", "dispersion: grazed[yes]"]].cumsum()
    np.testing.assert_allclose(found, apart, atol=1e-3)


def test_a_predictor_of_the_dispersion_alone_has_no_effect_on_the_mean():
    assert list(compare(all_subsets="height ~ x", dispersion="~ z").effects.predictor) == ["x"]


def test_a_dispersion_that_vanishes_in_one_level_is_a_boundary():
    data = PLOTS.assign(y=np.where(PLOTS.grazed == "yes", 3 + PLOTS.index % 2, PLOTS.clumped))
    result = compare(data, models={"m": "y ~ grazed"}, family="negbin", dispersion="~ grazed")
    assert "dispersion vanishes" in result.selection.status[0]
    assert np.isnan(keyed(result.coefficients).full["dispersion: grazed[yes]"])
    assert np.isfinite(result.effects.lower).all()


@pytest.mark.parametrize(
    ("keywords", "zero", "rest"),
    [
        ({"family": "negbin", "zero_inflation": "~ z"}, "excess_zero_chance", "count_mean"),
        ({"family": "poisson", "hurdle": "~ z"}, "zero_chance", "positive_mean"),
        ({"family": "lognormal", "zero_inflation": "~ z"}, "zero_chance", "positive_mean"),
    ],
)
def test_the_parts_multiply_to_the_mean(keywords, zero, rest):
    predicted = compare(models={"m": "patchy ~ x"}, **keywords).predict()
    np.testing.assert_allclose((1 - predicted[zero]) * predicted[rest], predicted.fit)


def test_amounts_with_a_hurdle_rank_beside_tweedie():
    models = {
        "tweedie": {"formula": "catch ~ x", "family": "tweedie", "hurdle": "none"},
        "gamma": "catch ~ x",
    }
    assert compare(models=models, family="gamma", hurdle="~ 1").selection.weight.notna().all()


def test_a_truncated_family_with_a_zero_part_is_a_hurdle():
    spelled_as_in_r = compare(models={"m": "patchy ~ x"}, family="truncated_negbin", zero_inflation="~ z")
    ours = compare(models={"m": "patchy ~ x"}, family="negbin", hurdle="~ z")
    assert spelled_as_in_r.selection.loglik[0] == pytest.approx(ours.selection.loglik[0])


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"all_subsets": "count ~ x", "family": "poisson", "dispersion": "~ z"}, "family: negbin"),
        ({"all_subsets": "height ~ x", "dispersion": "~ 0 + z"}, "intercept"),
        ({"all_subsets": "height ~ x", "also_vary": ["dispersion"]}, "is not set"),
        ({"models": {"m": "height ~ x"}, "dispersion": "~ z", "also_vary": ["dispersion"]}, "all_subsets"),
        ({"all_subsets": "count ~ x", "family": "truncated_poisson"}, "family: poisson"),
        ({"all_subsets": "soil ~ x", "family": "binomial"}, "family: multinomial"),
        ({"all_subsets": "cover ~ x", "family": "binomial"}, "write the response as cbind"),
    ],
)
def test_refusals_give_the_way_out(keywords, words):
    assert words in refusal(**keywords)


@pytest.mark.parametrize(
    ("formula", "keywords"),
    [
        ("height ~ x + z", {"dispersion": "~ soil", "also_vary": ["dispersion"], "weights": "effort"}),
        ("count ~ x + z", {"family": "compois"}),
        ("I(clumped_grouped + 1) ~ x + (1 | site)", {"family": "truncated_negbin", "weights": "effort"}),
        ("pmin(pmax(2 * cover_grouped - 0.4, 0), 1) ~ x + (1 | site)", {"family": "ordbeta"}),
        ("catch_curved ~ s(x)", {"family": "lognormal", "hurdle": "~ z", "dispersion": "~ grazed"}),
        ("present_grouped ~ x + (1 | site)", {"family": "binomial", "integration": "quadrature"}),
    ],
)
def test_each_can_be_resampled_and_checked(formula, keywords):
    result = compare(all_subsets=formula, resamples=20, repairs=False, **keywords)
    assert np.isfinite(result.importance.noise_95).all()
    assert np.isfinite(result.effects[["estimate", "lower", "upper"]]).all(axis=None)
    assert keyed(result.checks).status["convergence"] == "pass"


def test_a_variance_that_could_shrink_to_nothing_is_never_ranked():
    data = PLOTS.assign(f=np.where(PLOTS.index == 0, "odd", PLOTS.grazed), first=(PLOTS.index == 0) * 1.0)
    assert "f = odd" in refusal(data, all_subsets="height ~ x", dispersion="~ f")
    assert "family: binomial" in refusal(all_subsets="present ~ x", family="ordbeta")
    selection = compare(
        data, all_subsets="height ~ first", keep="first", dispersion="~ first", also_vary="dispersion"
    ).selection
    assert list(selection.weight.isna()) == list(selection.terms.str.contains("dispersion"))
