"""`weights`, in each of its three meanings."""

import numpy as np
import pytest
from simulated_plots import PLOTS, compare, keyed, refusal

NUMBERS = ["loglik", "k", "weight"]


@pytest.mark.parametrize("rest", ["z", "s(z)", "(1 | site)"])
@pytest.mark.parametrize("family", ["gaussian", "lognormal"])
def test_the_scale_of_weights_that_divide_the_variance_changes_nothing(family, rest):
    one, other = (
        compare(all_subsets=f"mass_grouped ~ x + {rest}", family=family, weights=weights)
        for weights in ("effort", "1000 * effort")
    )
    np.testing.assert_allclose(one.selection[NUMBERS], other.selection[NUMBERS], atol=1e-5)
    np.testing.assert_allclose(
        one.effects[["estimate", "lower"]], other.effects[["estimate", "lower"]], rtol=1e-4
    )


def test_least_squares_agrees_with_the_same_variances_as_an_offset():
    weighted = compare(all_subsets="height ~ x + z", weights="effort")
    offset = compare(all_subsets="height ~ x + z", dispersion="~ offset(-log(effort) / 2)")
    np.testing.assert_allclose(weighted.selection[NUMBERS], offset.selection[NUMBERS], atol=1e-5)
    assert keyed(weighted.checks).status["independent refit"] == "pass"


def test_for_a_proportion_they_are_the_trials_even_if_it_was_rounded():
    data = PLOTS.assign(share=(PLOTS.alive / PLOTS.trials).round(2))
    shares = compare(data, all_subsets="share ~ x + z", family="binomial", weights="trials")
    counts = compare(all_subsets="cbind(alive, trials - alive) ~ x + z", family="binomial")
    np.testing.assert_allclose(shares.selection[NUMBERS], counts.selection[NUMBERS])
    assert "not a whole number out of" in refusal(
        all_subsets="cover ~ x", family="binomial", weights="trials"
    )


@pytest.mark.parametrize("formula", ["clumped ~ x", "clumped_grouped ~ x + (1 | site)"])
def test_whole_multipliers_give_the_likelihood_of_repeated_rows_but_not_their_n(formula):
    weighted = compare(models={"m": formula}, family="negbin", weights="trials").selection
    repeated = compare(PLOTS.loc[PLOTS.index.repeat(PLOTS.trials)], models={"m": formula}, family="negbin")
    assert weighted.loglik[0] == pytest.approx(repeated.selection.loglik[0], abs=1e-4)
    assert weighted.n[0] == len(PLOTS)


def test_a_check_says_when_their_scale_decides_the_ranking():
    def check(weights):
        data = PLOTS.assign(noise=np.random.default_rng(1).normal(size=len(PLOTS)))
        result = compare(
            data, all_subsets="count ~ x + noise", family="poisson", weights=weights, repairs=False
        )
        return keyed(result.checks).loc["weights"]

    assert check("500 * effort").status == "fail"
    assert check(check("500 * effort").message.split('weights: "')[1].rstrip('"')).status == "pass"


def test_the_guard_keeps_different_multipliers_apart_but_not_different_variances():
    models = {"plain": "mass ~ x", "weighted": {"formula": "mass ~ x", "weights": "effort"}}
    assert "cannot be ranked together" in refusal(models=models, family="gamma")
    assert compare(models=models).selection.weight.notna().all()


@pytest.mark.parametrize(
    ("weights", "words"),
    [("x", "filter: x > 0"), ("2", "name a column"), ("varIdent(form = ~ 1 | soil)", "dispersion: ~")],
)
def test_refusals_give_the_way_out(weights, words):
    assert words in refusal(all_subsets="height ~ z", weights=weights)
