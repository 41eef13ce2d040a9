"""c-hat, the global model that gives it, and when it changes the family."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from simulated_plots import PLOTS, analyse, compare, refusal
from statsmodels.genmod.families import Poisson

OVERDISPERSED = {"all_subsets": "clumped ~ x + z", "family": "poisson"}


@pytest.mark.parametrize(
    ("keywords", "families"),
    [
        (OVERDISPERSED, {"negbin"}),
        ({"models": {"a": "clumped ~ x", "b": "clumped ~ z"}, "family": "poisson"}, {"negbin"}),
        (OVERDISPERSED | {"criterion": "AICc"}, {"poisson"}),
        (OVERDISPERSED | {"hurdle": "~ 1"}, {"hurdle poisson"}),
        ({"all_subsets": "count ~ x + soil + offset(log(effort))", "family": "poisson"}, {"poisson"}),
        ({"all_subsets": "cbind(hatched, trials - hatched) ~ x", "family": "binomial"}, {"betabinomial"}),
        ({"all_subsets": "present ~ x", "family": "binomial"}, {"binomial"}),
        (
            {"models": {f: {"formula": "clumped ~ x", "family": f} for f in ("poisson", "negbin1")}},
            {"poisson", "negbin1"},
        ),
    ],
)
def test_auto_widens_the_family_only_of_overdispersed_one_part_counts(keywords, families):
    selection = compare(**keywords).selection
    assert set(selection.family) == families
    assert set(selection.criterion) == {"AICc"}


def test_auto_takes_the_family_whose_variance_made_the_data():
    rng, mean = np.random.default_rng(0), np.exp(2 + 1.2 * PLOTS.x)
    data = PLOTS.assign(y=rng.poisson(rng.gamma(mean / 4, 4)))
    chosen, declared = (compare(data, all_subsets="y ~ x + z", family=f) for f in ("poisson", "negbin1"))
    pd.testing.assert_frame_equal(chosen.selection, declared.selection)
    pd.testing.assert_frame_equal(chosen.effects, declared.effects)


def test_a_given_c_hat_replaces_the_estimate():
    row = compare(**OVERDISPERSED, criterion="QAIC", c_hat=2.5).selection.iloc[0]
    assert row.score == pytest.approx(-2 * row.loglik / 2.5 + 2 * row.k)


@pytest.mark.parametrize(
    "keywords",
    [
        {"all_subsets": "clumped ~ x + z + soil", "max_terms": 1},
        {"all_subsets": "clumped ~ x + z + soil", "exclusive": [["x", "soil"]]},
        {"models": {"a": "clumped ~ x", "b": "clumped ~ soil + z"}},
    ],
)
def test_c_hat_comes_from_the_global_model_even_if_it_is_no_candidate(keywords):
    whole = smf.glm("clumped ~ x + z + soil", PLOTS, family=Poisson()).fit(tol=1e-12)
    assert analyse(family="poisson", criterion="QAICc", **keywords).ranking.c_hat == pytest.approx(
        whole.pearson_chi2 / whole.df_resid
    )


def test_c_hat_is_at_least_one():
    ranking = analyse(
        all_subsets="trials ~ x", family="poisson", criterion="QAIC", data=PLOTS.query("trials > 9")
    ).ranking
    assert ranking.dispersion.ratio < 1
    assert ranking.c_hat == 1


def test_dispersion_is_conditional_on_random_effects():
    formula = "count_grouped ~ x + soil + offset(log(effort))"
    ratios = [
        analyse(all_subsets=formula + random, family="poisson", criterion="AICc").ranking.dispersion.ratio
        for random in ("", " + (x | site) + (1 | year)")
    ]
    assert ratios[0] > 2
    assert ratios[1] == pytest.approx(1, abs=0.25)


def test_with_too_few_rows_for_the_union_the_largest_candidate_is_global():
    models = {"a": "height ~ x + z + depth", "b": "height ~ effort + trials", "c": "height ~ mass + cover"}
    assert analyse(PLOTS[:8], models=models).ranking.global_model == models["a"]


@pytest.mark.parametrize("criterion", ["QAIC", "QAICc"])
@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"all_subsets": "present ~ x", "family": "binomial"}, "0/1 data"),
        (OVERDISPERSED | {"zero_inflation": "~ 1"}, "zero part"),
        (OVERDISPERSED | {"family": "negbin"}, "its own dispersion"),
        ({"all_subsets": "height ~ x"}, "its own dispersion"),
    ],
)
def test_quasi_criteria_are_refused_where_c_hat_means_nothing(keywords, reason, criterion):
    assert reason in refusal(criterion=criterion, **keywords)
