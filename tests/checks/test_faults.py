"""Each check passes on good data and fires on its fault."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns

NOISE = normal_columns(len(PLOTS), 1, seed=3).x0
DATA = PLOTS.assign(
    twin=PLOTS.x + 0.1 * NOISE,
    copy=2 * PLOTS.x,
    even=[3, 4, 5] * 48,
    slipped=PLOTS.height.mask(PLOTS.x == PLOTS.x.max(), 40),
    absent=PLOTS.present * (PLOTS.soil != "sand"),
    rare=(PLOTS.x.rank() % 40 == 0) * 1,
    noise=NOISE,
)


@pytest.mark.parametrize(
    ("formula", "keywords"),
    [
        ("height ~ x + soil", {}),
        ("mass ~ x + soil", {"family": "gamma"}),
        ("count ~ x + soil + offset(log(effort))", {"family": "poisson"}),
        ("clumped ~ x + soil", {"family": "negbin"}),
        ("present ~ x + soil", {"family": "binomial"}),
        ("cbind(alive, trials - alive) ~ x + soil", {"family": "binomial"}),
        ("cbind(hatched, trials - hatched) ~ x + soil", {"family": "betabinomial"}),
        ("cover ~ x + soil", {"family": "beta"}),
        ("catch ~ x + soil", {"family": "tweedie"}),
        ("patchy ~ x + soil", {"family": "negbin", "zero_inflation": "~ z"}),
        ("height_curved ~ x + soil + s(depth)", {}),
        ("height_grouped ~ x + soil + (x | site)", {}),
    ],
)
def test_the_model_that_made_the_data_fails_no_check(formula, keywords):
    checks = compare(models={"true": formula}, **keywords).checks
    assert list(checks.message[checks.status == "fail"]) == []


@pytest.mark.parametrize(
    ("name", "status", "words", "formula", "family"),
    [
        ("collinearity", "fail", "twin", "height ~ x + twin + z", "gaussian"),
        ("aliasing", "fail", "repeat", "height ~ x + copy", "gaussian"),
        ("separation", "fail", "only zeros", "absent ~ soil", "binomial"),
        ("convergence", "fail", "exactly", "copy ~ x", "gaussian"),
        ("sample size", "fail", "3 cases of the rarer outcome", "rare ~ x + (1 | site)", "binomial"),
        ("influential rows", "fail", f"row {PLOTS.x.argmax() + 1}", "slipped ~ x", "gaussian"),
        ("dispersion", "note", "vary less", "even ~ x", "poisson"),
        ("groups", "note", "3 levels of soil", "height ~ x + (1 | soil)", "gaussian"),
        ("boundary fits", "note", "still counts in k", "even ~ x", "negbin"),
        ("straight smooths", "note", "s(x)", "mass ~ s(x)", "lognormal"),
        ("absolute fit", "note", "least wrong", "noise ~ x", "gaussian"),
    ],
)
def test_a_check_names_what_it_found(name, status, words, formula, family):
    check = keyed(compare(DATA, all_subsets=formula, family=family).checks).loc[name]
    assert check.status == status
    assert words in check.message


def test_the_checks_that_simulate_seldom_fire_on_a_true_model():
    rng, statuses = np.random.default_rng(0), []
    for _ in range(60):
        data = PLOTS[["x"]].assign(y=rng.poisson(np.exp(0.5 + 0.5 * PLOTS.x)))
        statuses.append(keyed(compare(data, models={"true": "y ~ x"}, family="poisson").checks).status)
    assert (pd.DataFrame(statuses).fillna("pass") != "pass").mean().max() <= 0.12


def test_a_separated_mixed_model_claims_no_r_squared_that_it_lacks():
    checks = compare(DATA, models={"only": "absent ~ soil + (1 | site)"}, family="poisson").checks
    check = keyed(checks).loc["absolute fit"]
    assert "nan" not in check.message
    assert not check.value > 0.9


@pytest.mark.parametrize(
    ("rows", "criterion", "words"),
    [(20, "AICc", "fewer than 10"), (100, "AIC", "AICc is safer"), (15, "BIC", "more models")],
)
def test_few_rows_are_noted(rows, criterion, words):
    result = compare(
        PLOTS[:rows], all_subsets="height ~ x + z + depth + effort + grazed", keep=["x"], criterion=criterion
    )
    assert words in keyed(result.checks).message["sample size"]


@pytest.mark.parametrize(
    ("status", "words", "formula", "family"),
    [
        ("note", "QAICc allows for that", "cbind(hatched, trials - hatched) ~ x", "binomial"),
        ("fail", "family: negbin", "clumped_grouped ~ x", "poisson"),
    ],
)
def test_quasi_likelihood_covers_only_mild_overdispersion(status, words, formula, family):
    check = keyed(compare(all_subsets=formula, family=family, criterion="QAICc").checks).loc["dispersion"]
    assert check.status == status
    assert words in check.message


def test_skewed_counts_without_zeros_are_seldom_called_overdispersed():
    def dispersion(seed, spread):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=600)
        frame = pd.DataFrame({"x": x, "y": rng.poisson(np.exp(1.5 * x - 2 + spread * rng.normal(size=600)))})
        keys = {"models": {"m": "y ~ x"}, "family": "truncated_poisson", "criterion": "AICc"}
        return analyse(frame[frame.y > 0], **keys).ranking.dispersion

    sound = [dispersion(seed, 0) for seed in range(100)]
    by_chi_square = np.mean([stats.chi2.sf(one.ratio * one.df, one.df) < 0.05 for one in sound])
    assert np.mean([one.p_value < 0.05 for one in sound]) <= 0.06 < by_chi_square
    assert all(dispersion(seed, 1).p_value < 0.05 for seed in range(5))
