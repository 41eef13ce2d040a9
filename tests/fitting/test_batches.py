"""A model's fit does not depend on what it is fitted with."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns
from statsmodels.genmod import families

from akaike.boundary.fits import join_shards

WIDE = normal_columns(len(PLOTS), 11).assign(y=PLOTS["count"])


@pytest.mark.parametrize(
    ("response", "family", "theirs"),
    [
        ("height", "gaussian", None),
        ("count", "poisson", families.Poisson),
        ("present", "binomial", families.Binomial),
    ],
)
def test_every_subset_matches_statsmodels(response, family, theirs):
    selection = compare(
        all_subsets=f"{response} ~ soil * x + grazed", family=family, criterion="AIC"
    ).selection
    for row in selection.itertuples():
        formula = f"{response} ~ {row.terms}"
        fit = (smf.glm(formula, PLOTS, family=theirs()) if theirs else smf.ols(formula, PLOTS)).fit()
        assert (row.loglik, row.k) == pytest.approx((fit.llf, len(fit.params) + (theirs is None)))


@pytest.mark.parametrize(
    ("response", "always", "keywords"),
    [
        ("height", "1", {"link": "log"}),
        ("height", "offset(depth)", {}),
        ("mass", "1", {"family": "gamma", "link": "identity"}),
        ("patchy", "1", {"family": "negbin", "zero_inflation": "~ z"}),
        ("height_curved", "(1 | site)", {}),
        ("count_grouped", "(1 | year)", {"family": "poisson", "criterion": "AIC"}),
    ],
)
def test_a_subset_fits_as_the_same_model_named(response, always, keywords):
    subsets = keyed(compare(all_subsets=f"{response} ~ z + soil + s(depth) + {always}", **keywords).selection)
    models = {terms: f"{response} ~ {terms} + {always}" for terms in subsets.index}
    named = keyed(compare(models=models, **keywords).selection).loc[subsets.index]
    np.testing.assert_allclose(subsets[["k", "loglik"]], named[["k", "loglik"]], atol=0.01)


@pytest.mark.parametrize("shards", [2, 7])
@pytest.mark.parametrize(
    "keywords",
    [
        {"all_subsets": "y ~ .", "family": "poisson"},
        {"all_subsets": "y ~ ."},
        {"models": {"a": "y ~ x0", "b": "y ~ 1"}},
    ],
)
def test_shards_join_to_the_whole(keywords, shards):
    analysis = analyse(WIDE, **keywords)
    joined = join_shards([analysis.fit_shard(shard, shards).fits for shard in range(shards)])
    np.testing.assert_equal(vars(joined), vars(analysis.fits))


def test_threads_change_no_digit():
    one, three = (compare(WIDE, all_subsets="y ~ .", family="poisson", threads=count) for count in (1, 3))
    for table in ("selection", "coefficients", "effects", "predictions"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(three, table), check_exact=True)


@pytest.mark.parametrize("first_row", [0, 28])
def test_no_model_fits_worse_than_one_nested_in_it(first_row):
    """These few rows give likelihoods with several optima."""
    keywords = {"data": PLOTS[first_row:][:18], "family": "poisson", "zero_inflation": "~ z + x"}
    subsets = compare(all_subsets="patchy_curved ~ x + z + depth + effort", **keywords).selection
    named = compare(
        models={terms: f"patchy_curved ~ {terms}" for terms in subsets.terms}, **keywords
    ).selection
    for selection in (subsets, named):
        logliks = {frozenset(row.terms.split(" + ")) - {"1"}: row.loglik for row in selection.itertuples()}
        assert all(logliks[few] <= logliks[many] + 1e-3 for few in logliks for many in logliks if few < many)


@pytest.mark.parametrize(
    ("family", "intercept", "columns"),
    [
        ("poisson", 0, lambda x: x),
        ("poisson", 14, lambda x: x),
        ("poisson", 0, lambda x: x[:, :1] + 1e-4 * x),
        ("binomial", -3, lambda x: x),
        ("binomial", 0, lambda x: np.exp(2 * x)),
    ],
    ids=["plain", "huge counts", "collinear", "rare events", "long tails"],
)
def test_a_large_batch_loses_no_precision(family, intercept, columns):
    data, rng = normal_columns(400, 9), np.random.default_rng(1)
    theirs = getattr(families, family.title())()
    mean = theirs.fitted(intercept + 0.6 * data.x0)
    data[:] = columns(data.to_numpy())
    data["y"] = rng.poisson(mean) if family == "poisson" else rng.binomial(1, mean)
    selection = compare(data, all_subsets="y ~ .", family=family, criterion="AIC").selection
    assert set(selection.status) == {"ok"}
    for row in selection[::73].itertuples():
        assert row.loglik == pytest.approx(
            smf.glm(f"y ~ {row.terms}", data, family=theirs).fit().llf, abs=1e-5, rel=1e-10
        )
