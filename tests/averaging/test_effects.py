"""Effects and intervals, where the definition gives the answer without R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from simulated_plots import NEW, PLOTS, compare, keyed


@pytest.mark.parametrize(
    "keywords",
    [
        {"all_subsets": "count ~ x * soil + I(x^2) + offset(log(effort))", "family": "poisson"},
        {"all_subsets": "patchy ~ soil", "family": "negbin", "zero_inflation": "~ x"},
        {"all_subsets": "present_grouped ~ s(x) + soil + (1 | site)", "family": "binomial"},
    ],
)
def test_an_effect_is_the_mean_change_in_prediction(keywords):
    result = compare(**keywords)
    assert sorted(result.effects.predictor) == ["soil", "soil", "x"]
    for name, start, end, estimate in result.effects[["predictor", "from", "to", "estimate"]].to_numpy():
        before, after = (result.predict(PLOTS.assign(**{name: value})).fit.mean() for value in (start, end))
        assert estimate == pytest.approx(after - before)


@pytest.mark.parametrize(
    ("values", "span"), [(np.arange(144.0), (35.75, 107.25)), ([0] * 140 + [1, 2, 3, 7], (0, 7))]
)
def test_a_number_moves_between_its_quartiles_or_else_over_its_range(values, span):
    effects = compare(PLOTS.assign(w=values), all_subsets="height ~ w").effects
    assert (effects["from"][0], effects["to"][0]) == span


def test_one_linear_model_gets_the_usual_t_interval():
    theirs = smf.ols("height ~ x * soil", PLOTS).fit().get_prediction(NEW).summary_frame().iloc[:, :4]
    ours = compare(models={"only": "height ~ x * soil"}).predict(NEW)
    np.testing.assert_allclose(ours[["fit", "se", "lower", "upper"]], theirs)


def test_the_global_interval_is_that_of_the_global_model_alone():
    averaged = compare(all_subsets="height ~ x + z + soil").effects
    alone = compare(models={"global": "height ~ x + z + soil"}).effects
    columns = ["estimate", "lower", "upper"]
    np.testing.assert_allclose(averaged[[f"global_{column}" for column in columns]], alone[columns])


def test_a_site_level_treatment_has_sites_as_its_replicates():
    rng, site = np.random.default_rng(0), np.repeat(np.arange(6), 20)
    data = pd.DataFrame({"site": site, "burnt": np.where(site < 3, "no", "yes")})
    data["y"] = rng.normal(size=6)[site] + 0.5 * rng.normal(size=120)
    means = data.groupby("site").y.mean()
    effect = keyed(compare(data, models={"mixed": "y ~ burnt + (1 | site)"}).effects).loc["burnt"]
    expected = stats.ttest_ind(means[3:], means[:3]).confidence_interval()
    assert (effect.lower, effect.upper) == pytest.approx(expected, abs=1e-3)
