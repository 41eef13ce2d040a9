"""Each model's coefficients, their intervals, and standardising them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from simulated_plots import PLOTS, compare, keyed


def test_each_model_has_the_estimates_and_r2_of_statsmodels():
    result = compare(all_subsets="height ~ x + z + effort", confidence=0.9)
    for model, r2 in result.selection[["model", "r2"]].to_numpy():
        fit = smf.ols(f"height ~ {model}", PLOTS).fit()
        ours = result.models.query("model == @model")[["estimate", "se", "lower", "upper"]]
        np.testing.assert_allclose(ours, np.column_stack([fit.params, fit.bse, fit.conf_int(0.1)]), rtol=1e-6)
        assert r2 == pytest.approx(fit.rsquared, abs=1e-9)


def test_the_average_of_one_model_has_its_interval():
    result = compare(models={"only": "count ~ x + soil"}, family="poisson")
    np.testing.assert_allclose(*(table[["lower", "upper"]] for table in (result.coefficients, result.models)))


@pytest.mark.parametrize(("setting", "deviations"), [("sd", 1), ("2sd", 2)])
@pytest.mark.parametrize("terms", ["x * grazed + z", "x + I(x^2) + z + x:z", "log(effort) * x * grazed"])
def test_standardising_is_fitting_centred_and_scaled_columns(terms, setting, deviations):
    numbers = PLOTS[["x", "z"]].assign(effort=np.log(PLOTS.effort))
    scaled = (numbers - numbers.mean()) / (deviations * numbers.std())
    is_grazed = PLOTS.grazed == "yes"
    data = scaled.assign(count=PLOTS["count"], grazed=is_grazed - is_grazed.mean())
    keywords = {"family": "poisson", "criterion": "AIC"}
    ours = compare(all_subsets=f"count ~ {terms}", standardise=setting, **keywords)
    refitted = compare(data, all_subsets=f"count ~ {terms.replace('log(effort)', 'effort')}", **keywords)
    np.testing.assert_allclose(
        *(r.models[["estimate", "se"]] for r in (ours, refitted)), rtol=1e-4, atol=1e-6
    )
    assert ours.coefficients.full.notna().all()
    pd.testing.assert_frame_equal(
        ours.selection, compare(all_subsets=f"count ~ {terms}", **keywords).selection
    )


def test_what_does_not_map_is_withheld():
    table = keyed(compare(models={"only": "height ~ x + x:z + effort"}, standardise="sd").coefficients)
    assert set(table.index[table.full.isna()]) == {"(Intercept)", "x", "x:z"}
    assert "cannot be standardised" in table.note["x"]
