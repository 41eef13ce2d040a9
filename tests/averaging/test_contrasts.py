"""Means, contrasts and ratios, against statsmodels and against their definitions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats
from simulated_plots import PLOTS, compare, keyed

RATIO = ["ratio", "ratio_lower", "ratio_upper"]
CHANGE = ["estimate", "lower", "upper"]


def row(table, **wanted):
    found = table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]
    assert len(found) == 1
    return found.iloc[0]


def theirs(fit, name, level=0.95):
    return np.array([fit.params[name], *fit.conf_int(1 - level).loc[name]])


def test_simple_effects_and_their_difference_are_the_coefficients_of_a_full_model():
    formula = "height ~ soil * grazed"
    contrasts, fit = (
        compare(models={"full": formula}, confidence=0.8).contrasts,
        smf.ols(formula, PLOTS).fit(),
    )
    for at, name in (("clay", "grazed[T.yes]"), ("sand - clay", "soil[T.sand]:grazed[T.yes]")):
        found = row(contrasts, predictor="grazed", at=at)
        assert list(found[CHANGE]) == pytest.approx(theirs(fit, name, 0.8))
    assert contrasts.ratio.isna().all()


def test_a_three_way_interaction_has_its_triple_difference():
    data = PLOTS.assign(side=np.where(PLOTS.z > 0, "south", "north"))
    formula = "height ~ grazed * soil * side"
    found = row(
        compare(data, models={"full": formula}).contrasts,
        within="soil, side",
        at="loam - clay, south - north",
    )
    fit = smf.ols(formula, data).fit()
    assert list(found[CHANGE]) == pytest.approx(theirs(fit, "grazed[T.yes]:soil[T.loam]:side[T.south]"))


@pytest.mark.parametrize(
    ("family", "response", "model"), [("poisson", "count", smf.poisson), ("binomial", "present", smf.logit)]
)
def test_ratios_are_rate_ratios_and_odds_ratios(family, response, model):
    formula = f"{response} ~ soil * grazed"
    contrasts, fit = (
        compare(models={"full": formula}, family=family, criterion="AIC").contrasts,
        model(formula, PLOTS).fit(disp=0),
    )
    for at, name in (("clay", "grazed[T.yes]"), ("loam - clay", "soil[T.loam]:grazed[T.yes]")):
        assert list(row(contrasts, predictor="grazed", at=at)[RATIO]) == pytest.approx(
            np.exp(theirs(fit, name)), rel=1e-4
        )


@pytest.mark.parametrize("response", ["log(mass)", "log10(mass)", "log(mass, 2)"])
def test_a_logged_response_has_ratios_of_geometric_means_in_any_base(response):
    found = row(compare(models={"only": f"{response} ~ grazed + x"}).contrasts, predictor="grazed")
    fit = smf.ols("np.log(mass) ~ grazed + x", PLOTS).fit()
    assert list(found[RATIO]) == pytest.approx(np.exp(theirs(fit, "grazed[T.yes]")))


def test_a_mean_is_the_mean_prediction_with_its_predictors_set():
    result = compare(all_subsets="count ~ soil * x + z", family="poisson")
    assert len(result.means) == 3 + 9
    for _, mean in result.means.iterrows():
        settings = {"soil": mean.level} | ({"x": float(mean["at"])} if mean.within else {})
        assert mean.estimate == pytest.approx(result.predict(PLOTS.assign(**settings)).fit.mean())


def test_the_interval_of_a_weak_effect_is_over_the_models_that_hold_it():
    models = {"a": "height ~ x", "b": "height ~ x + z", "c": "height ~ x + z + grazed"}
    result = compare(models=models, criterion="BIC")
    weights, effect = keyed(result.selection).weight[["b", "c"]], row(result.effects, predictor="z")
    fits = [smf.ols(models[name], PLOTS).fit() for name in weights.index]

    def below(slope):
        return np.average(
            [stats.t.cdf(slope, f.df_resid, f.params.z, f.bse.z) for f in fits], weights=weights
        )

    limits = [optimize.brentq(lambda slope, p=p: below(slope) - p, -50, 50) for p in (0.025, 0.975)]
    span = effect["to"] - effect["from"]
    assert (effect.lower, effect.upper) == pytest.approx(span * np.array(limits), rel=1e-5)


def test_an_interval_includes_its_estimate():
    models = {"without": "height ~ x", "with": "height ~ x + z + I(z^2) + I(z^3) + I(z^4) + grazed"}
    data = PLOTS.assign(height=PLOTS.height + PLOTS.height.std() * 0.5 * (PLOTS.grazed == "yes"))
    result = compare(data, models=models, criterion="BIC")
    assert (
        (result.effects.lower <= result.effects.estimate) & (result.effects.estimate <= result.effects.upper)
    ).all()
    assert (result.effects.upper - result.effects.lower).min() > 0.01


@pytest.mark.parametrize("cut", [{"delta": 2}, {"weight": 0.9}])
def test_a_cut_set_is_averaged_as_if_it_were_all(cut):
    result = compare(all_subsets="height ~ x + z + soil + effort", average_over=cut)
    table = result.selection
    kept = table[table.delta < 2] if "delta" in cut else table[table.cumulative_weight - table.weight < 0.9]
    assert 1 < len(kept) < len(table) == 16
    named = compare(models={terms: f"height ~ {terms}" for terms in kept.terms})
    pd.testing.assert_frame_equal(result.predict(), named.predict())
    pd.testing.assert_frame_equal(keyed(result.coefficients), keyed(named.coefficients), check_like=True)


def test_what_no_averaged_model_holds_has_no_interval():
    effect = row(
        compare(all_subsets="height ~ x + soil + effort", average_over={"delta": 0.01}).effects,
        predictor="effort",
    )
    assert (effect.estimate, effect.note) == (0, "no interval: no averaged model holds it")


def test_many_levels_are_compared_only_with_the_reference():
    contrasts = compare(
        PLOTS.assign(plot=[f"p{i % 36}" for i in range(144)]), models={"m": "height ~ plot"}
    ).contrasts
    assert (len(contrasts), set(contrasts["from"])) == (35, {"p0"})
