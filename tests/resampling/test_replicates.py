"""A selection on a replicate is the selection that the replicate would get as data."""

import numpy as np
import pandas as pd
import pytest
from simulated_plots import PLOTS, analyse

from akaike.boundary.replicates import Replicates, Sample
from akaike.parallel import numerics
from akaike.ranking.criteria import akaike_weights
from akaike.ranking.rank import global_model
from akaike.resampling.baseline import noise_baselines
from akaike.resampling.records import Effort
from akaike.resampling.reselection import Reselection

SITES = pd.factorize(PLOTS.site)[0]
FIXED = [
    ("height ~ x + z + soil", {}),
    ("count ~ x + z + soil + offset(log(effort))", {"family": "poisson"}),
    ("cbind(alive, trials - alive) ~ x + z + soil", {"family": "binomial"}),
    ("present ~ x + z + soil", {"family": "binomial"}),
    ("clumped ~ x + z + soil", {"family": "negbin"}),
    ("mass ~ x + z + soil", {"family": "gamma"}),
    ("patchy ~ x + z + soil", {"family": "negbin", "zero_inflation": "~ z"}),
]
MIXED = [
    ("height_grouped ~ x + z + soil + (1 | site)", {}),
    ("clumped_grouped ~ x + z + soil + (1 | site)", {"family": "negbin"}),
]
SMOOTH = [
    ("height ~ x + s(x) + z", {}),
    ("count ~ s(x) + s(z) + offset(log(effort))", {"family": "poisson"}),
]


def all_subsets(formula, keywords, data=PLOTS):
    return analyse(data, all_subsets=formula, criterion="AICc", **keywords)


def bootstrap(analysis, count):
    units = SITES if analysis.candidates.spaces[0].units() else None
    codes = PLOTS.index if units is None else units
    size = codes.max() + 1
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), count)
    return Replicates(Sample(analysis.candidates.response.y[None], draws[:, codes] * 1.0), units)


def reselection(analysis):
    candidates, ranking = analysis.candidates, analysis.ranking
    return Reselection(candidates, analysis.fits, ranking, global_model(candidates, ranking), 0, 1, None)


@numerics()
def weights(analysis, replicates, method):
    return akaike_weights(reselection(analysis).scores(replicates, Effort(method)))


@pytest.mark.parametrize(("formula", "keywords"), FIXED + MIXED)
def test_row_weights_act_as_repeated_rows_and_each_copy_of_a_site_is_a_new_site(formula, keywords):
    analysis = all_subsets(formula, keywords)
    replicates = bootstrap(analysis, 2)
    rows = PLOTS.loc[PLOTS.index.repeat(replicates.sample.weights[1].astype(int))]
    rows = rows.assign(site=rows.site + "-" + rows.groupby(level=0).cumcount().astype(str))
    expected = all_subsets(formula, keywords, rows).ranking.selection
    np.testing.assert_allclose(
        weights(analysis, replicates, "exact")[expected.index, 1], expected.weight, atol=1e-3
    )


@pytest.mark.parametrize(("formula", "keywords"), FIXED[1:] + MIXED)
def test_the_quadratic_approximation_agrees_with_exact_refits(formula, keywords):
    analysis = all_subsets(formula, keywords)
    replicates = bootstrap(analysis, 40)
    exact, quadratic = (weights(analysis, replicates, method) for method in ("exact", "quadratic"))
    assert np.abs(exact - quadratic).max(axis=0).mean() < 0.03
    assert np.mean(exact.argmax(axis=0) == quadratic.argmax(axis=0)) >= 0.9


@pytest.mark.parametrize(("formula", "keywords"), SMOOTH)
def test_smooths_that_keep_their_smoothness_give_nearly_the_weights_of_exact_refits(formula, keywords):
    analysis = all_subsets(formula, keywords)
    replicates = bootstrap(analysis, 200)
    exact, quadratic = (weights(analysis, replicates, method) for method in ("exact", "quadratic"))
    assert not np.array_equal(exact, quadratic)
    assert np.abs(exact - quadratic).max(axis=0).mean() < 0.06
    np.testing.assert_allclose(quadratic.mean(axis=1), exact.mean(axis=1), atol=0.03)


@pytest.mark.parametrize(("formula", "keywords"), FIXED[1:5] + MIXED[:1])
def test_the_approximate_baseline_agrees_with_the_exact_one(formula, keywords):
    selection = reselection(all_subsets(formula, keywords))
    with numerics():
        exact, quadratic = (
            [(one.median, one.upper) for one in noise_baselines(selection, Effort(method, 200))]
            for method in ("exact", "quadratic")
        )
    np.testing.assert_allclose(quadratic, exact, atol=0.02)
