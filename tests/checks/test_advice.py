"""Doing what a failed check says gives a config that runs, and mends the fault."""

import re

import numpy as np
import pytest
import yaml
from simulated_plots import PLOTS, analyse, compare

RNG, ROWS = np.random.default_rng(0), len(PLOTS)
DATA = PLOTS.assign(
    twin=PLOTS.x + RNG.normal(0, 0.1, ROWS),
    skewed=RNG.lognormal(0, 2, ROWS),
    wavy=3 * np.sin(2 * PLOTS.depth) + RNG.normal(size=ROWS),
    fanned=RNG.gamma(20, np.exp(PLOTS.depth / 3)),
    thinned=RNG.poisson(4, ROWS) * (RNG.random(ROWS) < 0.7),
    seldom_zero=(1 + RNG.poisson(0.3, ROWS)) * (RNG.random(ROWS) < 0.9),
)


def check_of(name, keywords):
    return next(check for check in analyse(DATA, **keywords).checks.items if check.check == name)


def as_advised(keywords, check):
    line = yaml.safe_load(check.config_line)
    removed = re.findall(r"'(\w+)'", check.message.partition(", and remove ")[2])
    kept = {key: value for key, value in keywords.items() if key not in removed}
    return kept | ({"models": keywords["models"] | line} if "under 'models'" in check.message else line)


def assert_mended(name, keywords):
    check = check_of(name, keywords)
    assert check.status == "fail"
    assert check_of(name, as_advised(keywords, check)).status == "pass"


@pytest.mark.parametrize("is_named", [False, True], ids=["subsets", "named"])
@pytest.mark.parametrize(
    ("name", "formula", "keywords"),
    [
        ("dispersion", "clumped ~ x", {"family": "poisson", "criterion": "AICc"}),
        ("dispersion", "clumped_grouped ~ x", {"family": "poisson", "criterion": "QAICc"}),
        ("dispersion", "cbind(hatched, trials - hatched) ~ x", {"family": "binomial", "criterion": "AIC"}),
        ("zeros", "thinned ~ x", {"family": "poisson", "criterion": "AICc"}),
        ("zeros", "seldom_zero ~ x", {"family": "poisson", "zero_inflation": "~ 1"}),
        ("residual distribution", "skewed ~ 1", {"family": "gamma", "link": "identity"}),
        ("residual distribution", "present ~ x", {}),
        ("residual spread", "fanned ~ depth", {}),
        ("residual pattern", "height_curved ~ x + depth", {}),
        ("basis size", "wavy ~ s(depth, k = 6)", {}),
    ],
)
def test_the_advice_mends_the_fault(name, formula, keywords, is_named):
    assert_mended(
        name, keywords | ({"models": {"first try": formula}} if is_named else {"all_subsets": formula})
    )


@pytest.mark.parametrize(
    ("name", "response", "term"),
    [("residual pattern", "height_curved", "depth"), ("basis size", "wavy", "s(depth, k = 6)")],
)
def test_a_kept_term_does_not_block_the_advice(name, response, term):
    assert_mended(name, {"all_subsets": f"{response} ~ x + {term}", "keep": [term]})


def test_the_collinearity_advice_keeps_the_pair_apart():
    keywords = {"all_subsets": "height ~ x + twin + z"}
    terms = compare(DATA, **as_advised(keywords, check_of("collinearity", keywords))).selection.terms
    assert len(terms) == 6
    assert not terms.str.contains("x + twin", regex=False).any()


def test_two_kept_terms_are_not_advised_apart():
    assert not check_of(
        "collinearity", {"all_subsets": "height ~ x + twin", "keep": ["x", "twin"]}
    ).config_line
