"""Scores, weights, and how the table reads."""

import numpy as np
import pytest
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns, refusal

FORMULA = "height ~ x + z + soil + grazed + depth"


def test_the_columns_follow_from_the_scores():
    table = compare(all_subsets=FORMULA).selection
    likelihoods = np.exp(-table.delta / 2)
    assert table.score.is_monotonic_increasing
    np.testing.assert_allclose(table.delta, table.score - table.score[0])
    np.testing.assert_allclose(table.weight, likelihoods / likelihoods.sum())
    np.testing.assert_allclose(table.cumulative_weight, table.weight.cumsum())
    np.testing.assert_allclose(table.evidence_ratio, table.weight[0] / table.weight)


@pytest.mark.parametrize(
    ("band", "low", "high"),
    [
        ("substantial", 0, 2),
        ("grey zone", 2, 4),
        ("considerably less", 4, 7),
        ("little", 7, 10),
        ("implausible", 10, 999),
    ],
)
def test_support_bands(band, low, high):
    table = compare(PLOTS[:50], all_subsets=FORMULA).selection
    is_inside = table.delta.between(low, high)
    assert is_inside.any()
    assert list(table.support == band) == list(is_inside)


def test_the_confidence_set_includes_the_model_that_crosses():
    ranking = analyse(all_subsets=FORMULA).ranking
    before, last = ranking.selection.cumulative_weight[ranking.confidence_set - 2 : ranking.confidence_set]
    assert before < 0.95 <= last


def test_summed_weights_add_up_the_models_that_hold_a_term():
    result = compare(all_subsets="height ~ x * z + soil")
    for term, weight, models in result.importance[["term", "summed_weight", "models"]].to_numpy():
        holds = [term in terms.split(" + ") for terms in result.selection.terms]
        assert (weight, models) == pytest.approx((result.selection.weight[holds].sum(), sum(holds)))


def test_other_criteria_give_what_a_run_with_them_gives():
    others = analyse(all_subsets=FORMULA).ranking.other_criteria
    assert [other.criterion for other in others] == ["AIC", "BIC"]
    for other in others:
        best = compare(all_subsets=FORMULA, criterion=other.criterion).selection.iloc[0]
        assert (other.best, other.best_weight) == (best.model, pytest.approx(best.weight))


@pytest.mark.parametrize(("criterion", "largest"), [("AICc", 4), ("AIC", 6), ("BIC", 6)])
def test_only_the_corrected_criterion_needs_spare_rows(criterion, largest):
    table = compare(normal_columns(6, 5), all_subsets="x0 ~ .", criterion=criterion).selection
    assert list(table.weight.notna()) == list(table.k <= largest)
    assert table.status[table.k > largest].str.contains("too few rows").all()
    assert table.weight.sum() == pytest.approx(1)


def test_a_set_with_no_rankable_model_is_refused():
    assert "Add data" in refusal(PLOTS[:4], models={"line": "height ~ x"})


def test_an_unearned_random_effect_is_labelled_and_keeps_its_weight():
    table = keyed(compare(models={"plain": "height ~ x", "sites": "height ~ x + (1 | site)"}).selection)
    assert table.simpler_model["sites"] == "plain"
    assert table.weight["plain"] / table.weight["sites"] == pytest.approx(np.exp(table.delta["sites"] / 2))
