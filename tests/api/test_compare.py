"""The tables of `akaike.compare`, and the rows that it predicts."""

import numpy as np
import pandas as pd
import pytest
from simulated_plots import NEW, PLOTS, compare, refusal

import akaike
from akaike.errors import AkaikeError

FORMULA = "height ~ x + soil"
COLUMNS = {
    "selection": "model terms family n k loglik criterion score delta weight cumulative_weight "
    "evidence_ratio status selected_share",
    "importance": "term summed_weight models noise_median noise_95",
    "coefficients": "coefficient full full_se conditional conditional_se",
    "effects": "predictor from to estimate se lower upper",
    "predictions": "fit se lower upper",
    "checks": "check status message",
}


@pytest.mark.parametrize(("table", "columns"), COLUMNS.items(), ids=list(COLUMNS))
def test_by_default_each_table_has_its_columns_filled(table, columns):
    found = getattr(akaike.compare(PLOTS, all_subsets=FORMULA), table)[columns.split()]
    assert len(found)
    assert found.notna().all(axis=None)


def test_a_model_without_predictors_has_every_table():
    result = akaike.compare(PLOTS, all_subsets="height ~ 1")
    assert list(result.selection.weight) == [1]
    assert result.importance.empty
    assert result.effects.empty
    assert result.coefficients.full[0] == pytest.approx(PLOTS.height.mean())
    assert "fail" not in set(result.checks.status)


def test_fitted_rows_keep_their_index_and_the_frame_is_left_alone():
    data = PLOTS.assign(x=PLOTS.x.mask(PLOTS.index == 3)).set_axis(PLOTS.index[::-1] * 10)
    before = data.copy()
    result = compare(data, all_subsets=FORMULA)
    pd.testing.assert_frame_equal(result.predict(), result.predict(data.dropna()))
    pd.testing.assert_frame_equal(data, before)


def test_the_predict_keyword_takes_a_frame():
    result = compare(all_subsets=FORMULA, predict=NEW[::-1])
    pd.testing.assert_frame_equal(result.predictions, result.predict(NEW)[::-1])


@pytest.mark.parametrize(
    "formula", [FORMULA, "height ~ s(x) + soil + (1 | site)", "height ~ poly(x, 2) * soil"]
)
def test_a_missing_cell_costs_only_its_own_row(formula):
    result = compare(all_subsets=formula)
    found = result.predict(NEW.assign(x=[np.nan, 0, 2], soil=["sand", None, "loam"]))
    assert found.fit[:2].isna().all()
    assert found.note[:2].str.contains("missing").all()
    assert found.fit[2] == pytest.approx(result.predict(NEW).fit[2])


def test_new_rows_use_the_missing_setting():
    found = compare(all_subsets=FORMULA, missing=["-999"]).predict(NEW.assign(x=[-999, 0, 2]))
    assert list(found.fit.isna()) == [True, False, False]


@pytest.mark.parametrize(
    ("new", "words"), [(NEW.assign(soil="peat"), "peat"), (NEW.drop(columns="soil"), "soil")]
)
def test_new_rows_that_cannot_be_predicted_are_refused(new, words):
    with pytest.raises(AkaikeError, match=words):
        compare(all_subsets=FORMULA).predict(new)


def test_a_misspelt_keyword_gets_the_near_match():
    assert "Did you mean 'criterion'?" in refusal(all_subsets=FORMULA, criteron="AIC")
