"""The curves that the report draws."""

import numpy as np
import pandas as pd
import pytest
from simulated_plots import PLOTS, analyse, compare

KEYWORDS = {"all_subsets": "count ~ z + x + soil + offset(log(effort))", "family": "poisson"}


@pytest.mark.parametrize("predictor", ["x", "soil"])
def test_a_curve_is_the_prediction_with_the_other_columns_typical(predictor):
    (curve,) = (curve for curve in analyse(**KEYWORDS).averages.curves if curve.predictor == predictor)
    typical = PLOTS[["x", "z", "effort"]].median().to_dict() | {"soil": PLOTS.soil.mode()[0]}
    rows = pd.DataFrame(typical | {predictor: curve.levels or curve.x})
    expected = compare(**KEYWORDS).predict(rows)
    np.testing.assert_allclose(
        [curve.averaged.fit, curve.averaged.upper], expected[["fit", "upper"]].T, rtol=1e-6
    )


def test_the_best_supported_predictor_comes_first():
    assert analyse(**KEYWORDS).averages.curves[0].predictor == "x"
