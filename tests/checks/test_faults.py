"""Each check passes on good data, fires on its fault, and offers a config line that mends it."""

import numpy as np
import pandas as pd
import pytest
import yaml
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns

NOISE = normal_columns(len(PLOTS), 1, seed=3).x0
DATA = PLOTS.assign(
    twin=PLOTS.x + 0.1 * NOISE,
    copy=2 * PLOTS.x,
    skewed=np.random.default_rng(0).exponential(size=len(PLOTS)),
    even=[3, 4, 5] * 48,
    wavy=3 * np.sin(2 * PLOTS.depth) + NOISE,
    fanned=np.random.default_rng(0).gamma(20, np.exp(PLOTS.depth / 3)),
    slipped=PLOTS.height.mask(PLOTS.x == PLOTS.x.max(), 40),
    thinned=np.random.default_rng(0).poisson(4, len(PLOTS)) * (NOISE > -0.5),
    absent=PLOTS.present * (PLOTS.soil != "sand"),
    rare=(PLOTS.x.rank() % 40 == 0) * 1,
    noise=NOISE,
)


def check_of(name, **keywords):
    return next(check for check in analyse(DATA, **keywords).checks.items if check.check == name)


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


@pytest.mark.parametrize("is_named", [False, True], ids=["subsets", "named"])
@pytest.mark.parametrize(
    ("name", "formula", "keywords"),
    [
        ("dispersion", "clumped ~ x", {"family": "poisson", "criterion": "AICc"}),
        ("dispersion", "cbind(hatched, trials - hatched) ~ x", {"family": "binomial", "criterion": "AIC"}),
        ("zeros", "thinned ~ x", {"family": "poisson", "criterion": "AICc"}),
        ("residual distribution", "skewed ~ 1", {}),
        ("residual spread", "fanned ~ depth", {}),
        ("residual pattern", "height_curved ~ x + depth", {}),
        ("basis size", "wavy ~ s(depth, k = 6)", {}),
    ],
)
def test_the_advice_mends_the_fault(name, formula, keywords, is_named):
    models = {"models": {"first try": formula}} if is_named else {"all_subsets": formula}
    check = check_of(name, **keywords, **models)
    assert check.status == "fail"
    line = yaml.safe_load(check.config_line)
    advised = {"models": models["models"] | line} if is_named else models | line
    assert check_of(name, **keywords | advised).status == "pass"


@pytest.mark.parametrize(
    ("name", "status", "words", "formula", "family"),
    [
        ("collinearity", "fail", "twin", "height ~ x + twin + z", "gaussian"),
        ("aliasing", "fail", "repeat", "height ~ x + copy", "gaussian"),
        ("separation", "fail", "only zeros", "absent ~ soil", "binomial"),
        ("convergence", "fail", "exactly", "copy ~ x", "gaussian"),
        ("sample size", "fail", "3 cases of the rarer outcome", "rare ~ x + (1 | site)", "binomial"),
        ("influential rows", "fail", f"row {PLOTS.x.argmax() + 1}", "slipped ~ x", "gaussian"),
        ("dispersion", "note", "QAICc allows for that", "cbind(hatched, trials - hatched) ~ x", "binomial"),
        ("dispersion", "fail", "family: negbin", "clumped_grouped ~ x", "poisson"),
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


def test_the_collinearity_advice_keeps_the_pair_apart():
    formula = "height ~ x + twin + z"
    line = yaml.safe_load(check_of("collinearity", all_subsets=formula).config_line)
    terms = compare(DATA, all_subsets=formula, **line).selection.terms
    assert len(terms) == 6
    assert not terms.str.contains("x + twin", regex=False).any()


def test_the_checks_that_simulate_seldom_fire_on_a_true_model():
    rng, statuses = np.random.default_rng(0), []
    for _ in range(60):
        data = PLOTS[["x"]].assign(y=rng.poisson(np.exp(0.5 + 0.5 * PLOTS.x)))
        statuses.append(keyed(compare(data, models={"true": "y ~ x"}, family="poisson").checks).status)
    assert (pd.DataFrame(statuses) != "pass").mean().max() <= 0.12
