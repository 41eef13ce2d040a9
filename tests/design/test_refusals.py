"""Models that the data or the family cannot support."""

import pytest
from simulated_plots import PLOTS, compare, refusal


@pytest.mark.parametrize(
    ("family", "response", "value", "advice"),
    [
        ("gamma", "mass", 0, "family: tweedie"),
        ("lognormal", "mass", -1, "family: gaussian"),
        ("tweedie", "catch", -1, "family: gaussian"),
        ("poisson", "count", 1.5, "offset(log(effort))"),
        ("negbin", "count", -1, "family: gaussian"),
        ("binomial", "present", 2, "cbind(successes, failures)"),
        ("binomial", "present", 0.5, "cbind(successes, failures)"),
        ("beta", "cover", 0, "family: ordbeta"),
        ("beta", "cover", 40, "percentages"),
    ],
)
def test_a_response_outside_the_family_is_refused_with_its_row(family, response, value, advice):
    data = PLOTS.assign(y=PLOTS[response].astype(float).mask(PLOTS.index == 6, value))
    message = refusal(data, all_subsets="y ~ x", family=family)
    assert "row 7" in message
    assert advice in message


@pytest.mark.parametrize(
    ("formula", "keywords", "words"),
    [
        ("count ~ x", {"family": "poison"}, "Did you mean 'poisson'?"),
        ("count ~ x", {"family": "poisson", "link": "probit"}, "log and identity"),
        ("catch ~ x", {"zero_inflation": "~ 1"}, "family: tweedie"),
        ("trials ~ x", {"family": "poisson", "hurdle": "~ 1"}, "has no zeros"),
        ("grazed ~ x", {}, "family: binomial"),
        ("soil ~ x", {"family": "binomial"}, "clay, loam and sand"),
        ("present ~ x", {"family": "betabinomial"}, "several trials"),
        ("cbind(alive, trials) ~ x", {"family": "poisson"}, "family: binomial"),
        ("cbind(alive, alive - trials) ~ x", {"family": "binomial"}, "failures, not the total"),
        ("same ~ x", {}, "nothing to explain"),
        ("height ~ s(present)", {}, "at least 3 distinct values"),
        ("height ~ x + (1 | plot)", {}, "one row"),
        ("mass ~ x + (1 | site)", {"family": "gamma", "link": "inverse"}, "link: log"),
    ],
)
def test_the_message_gives_the_cause_or_the_way_out(formula, keywords, words):
    data = PLOTS.assign(same=3.0, plot=[f"p{row}" for row in PLOTS.index])
    assert words in refusal(data, all_subsets=formula, **keywords)


def test_two_rows_are_too_few():
    assert "Add data" in refusal(PLOTS[:2], all_subsets="height ~ 1")


def test_a_design_past_the_limit_names_its_widest_term():
    assert "soil:site:year:factor(trials) makes" in refusal(
        models={"wide": "height ~ soil:site:year:factor(trials)"}
    )


def test_a_fault_that_models_share_is_said_once():
    message = refusal(models={"a": "catch ~ x", "b": "catch ~ z"}, family="gamma")
    assert message.count("The family gamma needs") == 1


def test_the_second_level_of_a_text_response_is_the_success():
    data = PLOTS.assign(seen=PLOTS.present.map({0: "No", 1: "Yes"}))
    fit = compare(data, all_subsets="seen ~ 1", family="binomial").predict().fit
    assert fit[0] == pytest.approx(PLOTS.present.mean())
