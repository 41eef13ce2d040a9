"""Cox and conditional logistic models. R's answers are from survival's coxph, clogit and cox.zph."""

import numpy as np
import pandas as pd
import pytest
from category_cases import check, lives, steps
from kind_cases import compare, refusal, report_text

from akaike.boundary.replicates import Replicates, Sample
from akaike.kinds.risk_sets.proportional_hazards import drifts

MATCHED, SURVIVAL = "used ~ x + habitat + strata(step)", "Surv(days, died) ~ x + habitat"
INTERVALS = "Surv(entry, exit, died) ~ x + offset(z) + strata(habitat)"


def keys(formula, data=None):
    is_cox = formula.startswith("Surv")
    data = (lives() if is_cox else steps()) if data is None else data
    return {"frame": data, "family": "cox" if is_cox else "conditional"}


def one(formula, data=None, **settings):
    return compare(models={"m": formula}, **keys(formula, data), **settings)


def subsets(formula, data=None, **settings):
    return compare(all_subsets=formula, **keys(formula, data), **settings)


def model_of(result):
    return result._analysis.candidates.model(result._analysis.fits, 0)


@pytest.mark.parametrize(
    ("formula", "loglik", "estimates", "errors"),
    [
        (MATCHED, -170.882779, [0.701346, -0.555783, 0.114454], [0.119674, 0.267421, 0.247123]),
        (
            MATCHED + " + cluster(animal)",
            -170.882779,
            [0.701346, -0.555783, 0.114454],
            [0.098993, 0.288001, 0.241748],
        ),
        (SURVIVAL, -711.8345789, [0.888041, -0.037369, 0.867138], [0.096502, 0.203545, 0.198518]),
        (INTERVALS, -561.2167677, [0.862068], [0.106113]),
        (
            "Surv(entry, exit, died) ~ x + habitat + cluster(site)",
            -649.3836936,
            [0.892499, -0.016330, 0.808978],
            [0.065049, 0.184964, 0.134236],
        ),
    ],
)
def test_a_fit_is_that_of_r(formula, loglik, estimates, errors):
    result = one(formula)
    assert result.selection.loglik[0] == pytest.approx(loglik, abs=1e-6)
    assert result.coefficients.full.tolist() == pytest.approx(estimates, abs=2e-5)
    assert result.coefficients.full_se.tolist() == pytest.approx(errors, abs=2e-5)


@pytest.mark.parametrize(("formula", "p_values"), [(SURVIVAL, [0.834642, 0.938558]), (INTERVALS, [0.871117])])
def test_the_test_of_proportional_hazards_is_that_of_r(formula, p_values):
    model = model_of(one(formula))
    assert list(drifts(model.space, model.risks, model.free).values()) == pytest.approx(p_values, abs=1e-4)


def test_hazards_that_cross_are_found():
    assert check(one(SURVIVAL), "proportional hazards").status == "pass"
    found = check(one(SURVIVAL, lives(crossing=0.7)), "proportional hazards")
    assert found.status == "fail"
    assert "hazard ratio of x changes" in found.message


def test_n_counts_events_and_effects_are_hazard_ratios():
    result = one(SURVIVAL)
    assert result.selection.n[0] == lives().died.sum()
    assert result.effects.set_index("to").ratio["wood"] == pytest.approx(np.exp(0.867138), rel=1e-4)


def test_predictions_are_risks_against_the_average_row():
    found = one("Surv(days, died) ~ x").predict(pd.DataFrame({"x": lives().x.mean() + np.arange(2)}))
    slope = one("Surv(days, died) ~ x").coefficients.full[0]
    assert found.fit.tolist() == pytest.approx([1, np.exp(slope)])


@pytest.mark.parametrize("formula", [MATCHED, SURVIVAL, INTERVALS])
def test_subsets_are_the_models_fitted_one_by_one(formula):
    together, analysis = subsets(formula), subsets(formula)._analysis
    alone = [
        one(str(analysis.candidates.spec(i))).selection.loglik[0] for i in range(len(together.selection))
    ]
    assert analysis.fits.loglik.tolist() == pytest.approx(alone, abs=1e-6)


def test_splitting_a_life_into_intervals_changes_nothing():
    data = lives().assign(entry=0)
    halves = [data.assign(days=data.days / 2, died=0), data.assign(entry=data.days / 2)]
    split = one("Surv(entry, days, died) ~ x + habitat", pd.concat(halves))
    assert split.selection.score[0] == pytest.approx(one(SURVIVAL).selection.score[0])


@pytest.mark.parametrize("formula", [MATCHED, INTERVALS])
def test_a_subsample_is_a_fit_to_its_rows(formula):
    data, model = keys(formula)["frame"], model_of(one(formula))
    kept = np.arange(len(data)) // 5 % 3 > 0
    sample = Sample(model.space.response.y[None], kept[None].astype(float))
    refit = model.space.refit(model.included, np.zeros(1, dtype=int), Replicates(sample), model.fit)
    wanted = one(formula, data[kept]).selection
    assert (refit.loglik[0], model.space.sizes(sample)[0]) == pytest.approx(
        (wanted.loglik[0], wanted.n[0]), abs=0.01
    )


@pytest.mark.parametrize("formula", [MATCHED, INTERVALS])
def test_simulated_events_fall_as_the_model_expects(formula):
    model = model_of(one(formula))
    draws, expected = model.simulate(np.random.default_rng(1), 3000, 1), model.risks.expected()[:, 0]
    assert np.all(np.abs(draws.mean(axis=0) - expected) <= 4.5 * np.sqrt(expected / 3000) + 1e-3)


def test_a_stratum_without_its_case_is_named_and_not_counted():
    data = steps()
    data.loc[(data.step == 3) & (data.used == 1), "x"] = np.nan
    result = one(MATCHED, data)
    assert result.selection.n[0] == 119
    assert result.selection.loglik[0] == pytest.approx(one(MATCHED, data[data.step != 3]).selection.loglik[0])
    assert check(result, "strata").status == "note"


def test_steps_that_are_numbered_again_for_each_animal_need_both_columns():
    data = steps().assign(step=lambda d: d.step // 12)
    assert "strata(animal, step)" in refusal(models={"m": MATCHED}, **keys(MATCHED, data))
    assert one("used ~ x + habitat + strata(animal, step)", data).selection.loglik[0] == pytest.approx(
        -170.882779
    )


def test_what_is_constant_in_a_stratum_acts_only_through_an_interaction():
    assert "habitat + habitat:sex" in refusal(
        all_subsets="used ~ habitat * sex + strata(step)", **keys(MATCHED)
    )
    result = one("used ~ habitat + habitat:sex + strata(step)")
    assert (result.selection.k[0], result.selection.status[0], len(result.coefficients)) == (4, "ok", 4)
    assert result.effects.groupby("predictor").estimate.count().to_dict() == {"habitat": 2, "sex": 0}


def test_a_level_without_events_is_separated():
    result = one(SURVIVAL, lives().assign(died=lambda d: d.died * (d.habitat != "fen")))
    assert "separated" in result.selection.status[0]
    assert result.coefficients.full.isna().tolist() == [False, True, False]


def test_a_predictor_that_orders_the_deaths_is_separated():
    data = lives().assign(days=lambda d: (-d.x).rank())
    result = subsets("Surv(days, died) ~ x + z", data)
    assert ["separated" in status for status in result.selection.status] == [True, True, False, False]
    assert np.isnan(result.coefficients.set_index("coefficient").full["x"])


def test_a_far_outlier_does_not_stop_the_fit():
    data = lives()
    data.loc[0, ["x", "days", "died"]] = 1e4, 0, 1
    with_it, without = (one(SURVIVAL, rows).selection for rows in (data, data[1:]))
    assert (with_it.status[0], with_it.loglik[0]) == ("ok", pytest.approx(without.loglik[0]))


def test_a_strong_effect_stays_supported_with_clusters():
    result = subsets("used ~ x + z + strata(step) + cluster(animal)", steps(count=1200), resamples=20)
    assert result.importance.set_index("term").supported.to_dict() == {"x": True, "z": False}


@pytest.mark.parametrize("words", [("alive", "dead"), ("no", "Yes"), ("survived", "died"), (False, True)])
def test_plain_words_for_the_event_are_understood(words):
    data = lives().assign(died=lambda d: [words[event] for event in d.died])
    assert one(SURVIVAL, data).selection.loglik[0] == pytest.approx(-711.8345789)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("Surv(days, I(died + 1)) ~ x", "== 2"),
        ("Surv(days, habitat) ~ x", 'habitat == "wood"'),
        ("Surv(days, entry, died) ~ x", "is not later than days"),
        ("Surv(z, died) ~ x", "below zero"),
        ("Surv(days, died) ~ x + (1 | site)", "cluster(site)"),
        ("used ~ x", "strata(step)"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_a_way_out(formula, words):
    assert words in refusal(models={"m": formula}, **keys(formula))


@pytest.mark.parametrize(
    "other",
    [
        "Surv(days, died) ~ x + strata(habitat)",
        "Surv(entry, exit, died) ~ x",
        {"formula": "died ~ x", "family": "binomial"},
    ],
)
def test_the_guard_keeps_partial_likelihoods_apart(other):
    assert "partial likelihood can be compared only" in refusal(
        models={"a": SURVIVAL, "b": other}, **keys(SURVIVAL)
    )


def test_other_families_refuse_a_survival_time():
    assert "`family: cox`" in refusal(lives(), models={"m": SURVIVAL}, family="binomial")


def test_animals_with_slopes_of_their_own_become_clusters(tmp_path):
    data, formula = steps(seed=2, count=600, slope_sd=1), "used ~ x + z + strata(step)"
    naive, repaired = (subsets(formula, data, resamples=100, repairs=on) for on in (False, True))
    assert naive.importance.supported.all()
    assert repaired.importance.set_index("term").supported.to_dict() == {"x": True, "z": False}
    assert "strata(step) + cluster(animal)" in repaired.verdict
    assert "sandwich" in report_text(one(formula + " + cluster(animal)", data), tmp_path)


def test_what_rests_on_one_cluster_or_on_a_few_survivors_is_not_supported():
    data = lives().assign(burnt=lambda d: d.site == "s0", tagged=lambda d: (d.died == 0) & (d.days < 2))
    data["days"] /= np.where(data.burnt, 3, 1)
    result = subsets("Surv(days, died) ~ x + burnt + tagged + cluster(site)", data)
    supported = result.importance.set_index("term").supported.to_dict()
    assert supported == {"x": True, "burnt": False, "tagged": False}


def test_a_few_sites_that_are_alike_seldom_cost_a_claim():
    sets = (lives(seed).assign(site=lambda d: d.index % 3).drop(columns="observer") for seed in range(50))
    assert sum(bool(subsets(SURVIVAL, data, repairs=True)._analysis.search.adopted) for data in sets) <= 3


def test_clusters_that_are_too_fine_are_replaced():
    data = steps(seed=2, count=600, slope_sd=1).assign(burst=lambda d: d.step % 120)
    result = subsets("used ~ x + z + strata(step) + cluster(burst)", data, repairs=True)
    assert result.repairs.change.tolist() == ["cluster(animal)"]


def test_the_null_model_is_not_said_to_have_an_intercept(tmp_path):
    text = report_text(subsets(SURVIVAL), tmp_path)
    assert "no predictors" in text
    assert "intercept only" not in text


@pytest.mark.parametrize(("formula", "words"), [(MATCHED, "odds ratio"), (SURVIVAL, "hazard ratio")])
def test_the_report_supports_only_the_real_term(formula, words, tmp_path):
    result = subsets(formula.replace("habitat", "z"), resamples=40, standardise="sd")
    assert result.importance.set_index("term").supported.to_dict() == {"x": True, "z": False}
    assert words in result.verdict
    assert f"effects are {words}s" in report_text(result, tmp_path)
