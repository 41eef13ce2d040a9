"""Ordinal and multinomial models. R's answers are from ordinal's clm and clmm, and nnet's multinom."""

import numpy as np
import pandas as pd
import pytest
from category_cases import check, scores
from kind_cases import compare, refusal, report_text

from akaike.boundary.replicates import Replicates, Sample

WORDS = {1: "poor", 2: "fair", 3: "good", 4: "best"}
FORMS = [("ordinal", ""), ("multinomial", ""), ("ordinal", " + (1 | site)")]


def one(data, formula, family="ordinal", **settings):
    return compare(data, models={"m": formula}, family=family, **settings)


@pytest.mark.parametrize(
    ("site_sd", "formula", "family", "loglik", "estimates", "errors"),
    [
        (
            0,
            "y ~ x + habitat + offset(z)",
            "ordinal",
            -310.4756574,
            [1.269508, -0.799948, 0.561828, -2.044206, -0.236047, 1.082343],
            [0.160124, 0.324133, 0.315673, 0.273998, 0.237283, 0.249622],
        ),
        (
            1,
            "y ~ x + habitat + (1 | site)",
            "ordinal",
            -276.3897238,
            [1.137733, -0.682271, 0.352254, -2.355774, -0.348156, 0.796288],
            [0.155070, 0.322310, 0.311088, 0.383804, 0.347661, 0.352029],
        ),
        (
            1,
            "y ~ x + habitat + (1 | observer) + (1 | site)",
            "ordinal",
            -275.0625696,
            [1.179589, -0.726536, 0.310928, -2.420289, -0.354972, 0.818021],
            [0.158794, 0.324884, 0.314054, 0.423883, 0.387822, 0.391539],
        ),
        (
            0,
            "y ~ x",
            "multinomial",
            -295.3031037,
            [0.604798, 0.388589, 0.435425, 0.977335, 0.503680, 1.711959],
            [0.224206, 0.240490, 0.230039, 0.265125, 0.234828, 0.278896],
        ),
    ],
)
def test_a_fit_is_that_of_r(site_sd, formula, family, loglik, estimates, errors):
    result = one(scores(site_sd=site_sd), formula, family)
    assert result.selection.loglik[0] == pytest.approx(loglik, abs=1e-4)  # clmm stops short of its modes
    assert result.coefficients.full.tolist() == pytest.approx(estimates, abs=2e-4)
    assert result.coefficients.full_se.tolist() == pytest.approx(errors, abs=2e-4)


def test_each_categorys_chance_is_that_of_r():
    found = one(scores(), "y ~ x + habitat").predict(pd.DataFrame({"x": [1.0], "habitat": ["fen"]}))
    assert found.level.tolist() == ["1", "2", "3", "4"]
    assert found.fit.tolist() == pytest.approx([0.093333, 0.253976, 0.291858, 0.360833], abs=1e-5)
    assert found.se.tolist() == pytest.approx([0.025345, 0.042541, 0.034439, 0.060267], abs=1e-5)


def test_the_groups_effects_are_those_of_r():
    effects = one(scores(site_sd=1), "y ~ x + habitat + (1 | site)").best.random_effects.set_index("level")
    assert effects.estimate[["s0", "s1"]].tolist() == pytest.approx([-0.317538, -0.826331], abs=1e-4)


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_subsets_are_the_models_fitted_one_by_one(family, more):
    data = scores(site_sd=1).assign(x=lambda d: 5e6 + 300 * d.x)
    together = compare(data, all_subsets="y ~ x + I(x^2) + habitat" + more, family=family).selection
    alone = compare(data, models={terms: f"y ~ {terms}{more}" for terms in together.terms}, family=family)
    assert set(together.status) == {"ok"}
    assert alone.selection.loglik.tolist() == pytest.approx(together.loglik.tolist(), abs=1e-5)


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_mean_chances_sum_to_one_and_are_near_the_shares_seen(family, more):
    data = scores(site_sd=1)
    means = one(data, "y ~ habitat" + more, family).means
    chances = means.groupby("response_level")
    assert chances.estimate.mean().sum() == pytest.approx(1)
    assert chances.estimate.mean().tolist() == pytest.approx(
        data.y.value_counts(True).sort_index().tolist(), abs=0.03
    )


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_a_resample_of_units_is_a_fit_to_their_copies(family, more):
    data = scores(site_sd=1)
    data = data[(data.y != 2) | (data.site == "s0")].reset_index(
        drop=True
    )  # so the resample lacks a category
    units = pd.factorize(data.site)[0]
    times = np.where(data.site == "s0", 0, np.array([1, 2, 0, 3] * 3)[units])
    analysis = one(data, "y ~ x" + more, family)._analysis
    space = analysis.candidates.spaces[0]
    replicates = Replicates(Sample(space.response.y[None], times[None].astype(float)), units)
    refit = space.refit(space.every_term, np.zeros(1, dtype=int), replicates, analysis.fits)
    copies = pd.concat([data[times > c].assign(site=lambda d, c=c: d.site + "'" * c) for c in range(3)])
    assert refit.is_sound[0]
    assert refit.loglik[0] == pytest.approx(one(copies, "y ~ x" + more, family).selection.loglik[0], abs=0.02)


def test_two_categories_are_a_logistic_regression():
    data = scores().assign(y=lambda d: np.where(d.y > 2, "yes", "no"))
    models = {
        family: {"formula": "y ~ x", "family": family} for family in ("binomial", "ordinal", "multinomial")
    }
    assert np.ptp(compare(data, models=models).selection.loglik) < 1e-6


def test_text_needs_its_order_and_then_matches_numbers():
    data = scores().assign(grade=lambda d: d.y.map(WORDS))
    assert "levels: {grade:" in refusal(data, models={"m": "grade ~ x"}, family="ordinal")
    named = one(data, "grade ~ x", levels={"grade": ["dead", *WORDS.values()]})
    assert named.coefficients.full.tolist() == pytest.approx(one(data, "y ~ x").coefficients.full.tolist())
    assert "No row used is 'dead'" in check(named, "categories").message


def test_a_rare_category_is_named():
    data = scores()
    data.loc[:1, "y"] = 5
    assert "'5' (2)" in check(one(data, "y ~ x"), "categories").message


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_separation_withholds_only_what_is_infinite(family, more):
    data = scores(site_sd=1)
    data.loc[data.habitat == "wood", "y"] = 4
    result = compare(data, all_subsets="y ~ x + habitat" + more, family=family)
    assert ["separated" in status for status in result.selection.status] == [True, True, False, False]
    withheld = result.coefficients.coefficient[result.coefficients.full.isna()]
    assert len(withheld) and all(name.endswith("habitat[wood]") for name in withheld)
    assert check(result, "separation").status == "fail"
    top = result.effects[result.effects.level == "4"]
    assert top.lower.isna().tolist() == (top.to == "wood").tolist()


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_complete_separation_gives_no_interval(family):
    result = one(scores().assign(y=lambda d: pd.qcut(d.x, 3, labels=False)), "y ~ x", family)
    assert result.effects.lower.isna().all()
    assert result.predictions.lower.isna().all()


def test_a_steep_fit_with_a_far_outlier_is_not_separated():
    data = scores()
    data.loc[0, ["x", "y"]] = 1e4, 4
    assert one(data, "y ~ x").selection.status[0] == "ok"


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_a_repeated_column_adds_nothing_to_k(family):
    table = compare(scores().assign(w=lambda d: 2 * d.x), all_subsets="y ~ x + w", family=family).selection
    assert table.k[:3].nunique() == 1
    assert np.ptp(table.loglik[:3]) < 1e-6


def test_odds_that_are_not_proportional_are_found_and_their_term_named():
    sound, faulty = (compare(scores(widening=w), all_subsets="y ~ x + z", family="ordinal") for w in (0, 0.6))
    assert check(sound, "proportional odds").status == "pass"
    found = check(faulty, "proportional odds")
    assert found.status == "fail"
    assert "The effect of z differs" in found.message


def test_sites_that_differ_are_repaired():
    data, keys = scores(site_sd=1.5), {"all_subsets": "y ~ x", "repairs": True}
    assert "(1 | site)" in compare(data, family="ordinal", **keys).verdict
    assert "cluster(site)" in compare(data, family="multinomial", **keys).verdict


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_slopes_that_differ_by_site_support_no_term(family, more, tmp_path):
    data = scores(seed=2, n=480, slope_sd=1)
    keys = {"all_subsets": "y ~ x + z" + more, "family": family}
    naive, repaired = (compare(data, repairs=on, **keys) for on in (False, True))
    assert naive.importance.supported.all()
    assert repaired.importance.set_index("term").supported.to_dict() == {"x": True, "z": False}
    assert "The effect of z varies from one site to another" in repaired.verdict
    assert "cluster(site)" in report_text(repaired, tmp_path)


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_a_clusters_scores_are_the_gradient_of_its_own_likelihood(family, more):
    model = one(scores(site_sd=1), f"y ~ x + habitat{more} + cluster(site)", family)._analysis
    space, parameters = model.candidates.spaces[0], model.fits.parameters
    alone = Sample(space.data.y, np.eye(12)[:, space.clusters.codes])
    gradients = space.points(parameters.repeat(12, axis=0), alone, np.arange(12)).gradient
    expected = gradients * space.can_run_away
    np.testing.assert_allclose(space.cluster_scores(parameters), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("formula", "family", "words"),
    [
        ("y ~ s(x)", "ordinal", "poly(x, 2)"),
        ("y ~ x + (x | site)", "ordinal", "write (1 | site) + cluster(site)"),
        ("y ~ x + (1 | site)", "multinomial", "write cluster(site)"),
        ("y ~ 0 + habitat", "ordinal", "needs its intercepts"),
        ("z ~ x", "ordinal", "at most 30 categories"),
        ("y ~ x + strata(site)", "ordinal", "`family: conditional`"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_a_way_out(formula, family, words):
    assert words in refusal(scores(), models={"m": formula}, family=family)


@pytest.mark.parametrize(("family", "more"), FORMS)
def test_the_report_supports_only_the_real_term(family, more, tmp_path):
    result = compare(scores(site_sd=bool(more)), all_subsets="y ~ x + z" + more, family=family, resamples=40)
    assert result.importance.set_index("term").supported.to_dict() == {"x": True, "z": False}
    text = report_text(result, tmp_path)
    assert ("cumulative logits" if family == "ordinal" else "baseline-category logits") in text
    assert "the chance that y is 4" in text
