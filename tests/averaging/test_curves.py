"""The curves that the report draws."""

import numpy as np
import pandas as pd
import pytest
from simulated_plots import PLOTS, analyse, compare

KEYWORDS = {"all_subsets": "count ~ z + x * soil + offset(log(effort))", "family": "poisson"}


def test_a_curve_is_the_mean_prediction_over_the_rows():
    result = compare(**KEYWORDS)
    for _, point in result.curves.iloc[::9].iterrows():
        settings = {point.predictor: point.x} | ({point.within: point["at"]} if point.within else {})
        assert point.estimate == pytest.approx(result.predict(PLOTS.assign(**settings)).fit.mean())


def test_the_curve_of_a_factor_is_its_means():
    result = compare(**KEYWORDS)
    drawn, means = (t.query("predictor == 'soil' and within == ''") for t in (result.curves, result.means))
    np.testing.assert_allclose(*(table[["estimate", "lower", "upper"]] for table in (drawn, means)))


def test_each_level_has_its_own_range_and_points():
    curves = [curve for curve in analyse(**KEYWORDS).averages.curves if curve.within]
    assert [curve.at for curve in curves] == [(soil,) for soil in sorted(set(PLOTS.soil))]
    for curve in curves:
        rows = PLOTS[PLOTS.soil == curve.at[0]]
        assert (curve.x[0], curve.x[-1]) == pytest.approx((rows.x.min(), rows.x.max()))
        np.testing.assert_allclose(curve.observed_y, rows["count"] / rows.effort * PLOTS.effort.mean())


def test_the_best_supported_predictor_comes_first():
    assert analyse(**KEYWORDS).averages.curves[0].predictor == "x"


def test_a_long_table_keeps_the_height_of_its_curves():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(20_000, 2)), columns=["x", "z"])
    data["y"] = random.random(20_000) < 1 / (1 + np.exp(-0.5 * data.x - 1.5 * data.z))
    result = compare(data, models={"only": "y ~ x + z"}, family="binomial")
    for _, point in result.curves.query("predictor == 'x'").iloc[::20].iterrows():
        exact = result.predict(data.assign(x=point.x)).fit.mean()
        assert abs(point.estimate - exact) < (point.upper - point.lower) / 4
