"""Which models are uninformative, which terms are supported, and what counts only once."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns


def weak_effects(seed):
    data = normal_columns(40, 5, seed).rename(columns={"x4": "y"})
    return data.assign(y=data.y + 0.6 * data.x0 + 0.2 * data.x1, x3=data.x3 + data.x2)


def p_value(table, simpler, fuller):
    return chi2.sf(2 * (table.loglik[fuller] - table.loglik[simpler]), table.k[fuller] - table.k[simpler])


@pytest.mark.parametrize("seed", range(8))
def test_named_and_generated_models_get_the_same_labels_by_the_rule(seed):
    data, terms = weak_effects(seed), ["x0", "x1", "x2", "x3"]
    names = [" + ".join(some) or "1" for size in range(5) for some in combinations(terms, size)]
    generated = keyed(compare(data, all_subsets="y ~ .").selection)
    named = keyed(compare(data, models={name: f"y ~ {name}" for name in names}).selection)
    assert named.simpler_model.to_dict() == generated.simpler_model.to_dict()
    for name, simpler in generated.simpler_model.items():
        held = [term for term in terms if term in name]
        lacking = {t: " + ".join(other for other in held if other != t) or "1" for t in held}
        assert bool(simpler) == any(p_value(generated, less, name) > 0.25 for less in lacking.values())
        if simpler:
            assert p_value(generated, simpler, name) > 0.25
            assert all(p_value(generated, lacking[t], name) > 0.25 for t in held if t not in simpler)


def test_one_strong_addition_among_weak_ones_is_not_dismissed():
    data = normal_columns(200, 7, seed=4).rename(columns={"x6": "y"})
    data["y"] -= smf.ols("y ~ x0 + x1 + x2 + x3 + x4 + x5", data).fit().fittedvalues - 0.15 * data.x0
    table = keyed(compare(data, models={"none": "y ~ 1", "all": "y ~ ."}).selection)
    assert p_value(table, "none", "all") > 0.25
    assert table.simpler_model["all"] == ""


def test_without_a_baseline_a_term_is_tested_in_the_global_model():
    whole = smf.ols("height ~ x + z + depth", PLOTS).fit()
    for keywords in (
        {"all_subsets": "height ~ x + z + depth"},
        {"models": {"a": "height ~ x + z", "b": "height ~ depth"}},
    ):
        found = {term.term: term.p_value for term in analyse(**keywords).ranking.importance}
        assert found == pytest.approx(whole.pvalues.drop("Intercept").to_dict(), rel=1e-6)


def test_a_term_measured_once_a_group_is_tested_on_the_groups():
    rng, site = np.random.default_rng(1), np.repeat(np.arange(8), 12)
    data = pd.DataFrame({"site": site, "x": rng.normal(size=8)[site]})
    data["y"] = rng.normal(size=8)[site] + 0.5 * rng.normal(size=len(site))
    (term,) = analyse(data, all_subsets="y ~ x + (1 | site)").ranking.importance
    assert term.p_value == pytest.approx(
        smf.ols("y ~ x", data.groupby("site").mean()).fit().pvalues.x, rel=1e-3
    )


@pytest.mark.parametrize(
    "keywords", [{"all_subsets": "mass ~ x + s(x)"}, {"models": {"x": "mass ~ x", "s(x)": "mass ~ s(x)"}}]
)
def test_a_smooth_that_is_a_line_counts_once(keywords):
    table = keyed(compare(family="lognormal", **keywords).selection)
    assert np.isnan(table.weight["s(x)"])
    assert "repeats the model 'x'" in table.status["s(x)"]
    assert table.weight["x"] == pytest.approx(1)


def test_a_straight_smooth_is_ranked_where_its_line_is_no_candidate():
    table = keyed(compare(all_subsets="mass ~ s(x)", family="lognormal").selection)
    assert table.weight["s(x)"] == pytest.approx(1)


def test_a_rival_is_refitted_in_the_structure_of_the_winner():
    models = {"none": "height_grouped ~ x", "depth": "height_grouped ~ x + depth + (1 | site)"}
    (lead,) = analyse(models=models).ranking.leads
    alike = keyed(compare(models=models | {"none": "height_grouped ~ x + (1 | site)"}).selection)
    assert lead.differences == ("random effects",)
    assert lead.delta == pytest.approx(alike.score["none"] - alike.score["depth"], abs=1e-4)
