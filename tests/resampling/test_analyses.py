"""The noise baseline, stability, sample sizes, cross-validation and leaving out sites."""

from dataclasses import asdict

import numpy as np
import pytest
from scipy import special, stats
from simulated_plots import PLOTS, analyse, compare, keyed, normal_columns

SUBSETS = {"all_subsets": "height ~ x + depth + soil"}


@pytest.mark.parametrize(
    "keywords",
    [
        SUBSETS,
        {"all_subsets": "clumped ~ x + z", "family": "poisson"},
        {"models": {"a": "height_grouped ~ x + (1 | site)", "b": "height_grouped ~ x + z + (1 | site)"}},
    ],
)
def test_results_depend_on_the_seed_alone(keywords):
    def run(seed, threads):
        analysis = analyse(resamples=30, seed=seed, **keywords)
        analysis.threads = threads
        return analysis.resampling

    first = run(seed=1, threads=1)
    np.testing.assert_equal(asdict(first), asdict(run(seed=1, threads=3)))
    assert first.predictive != run(seed=2, threads=1).predictive


@pytest.mark.parametrize(
    ("response", "family", "criterion"),
    [("height", "gaussian", "AIC"), ("count", "poisson", "AIC"), ("clumped", "poisson", "QAIC")],
)
def test_the_baseline_of_one_column_follows_chi_square(response, family, criterion):
    result = compare(all_subsets=f"{response} ~ x + z", family=family, criterion=criterion, resamples=2000)
    expected = special.expit(stats.chi2(1).ppf([0.5, 0.95]) / 2 - 1)
    np.testing.assert_allclose(result.importance[["noise_median", "noise_95"]], [expected] * 2, atol=0.06)


@pytest.mark.parametrize("extra", ["I(x^2)", "x:grazed + grazed", "s(x)"])
def test_a_real_effect_is_supported_beside_terms_that_need_it(extra):
    baselines = analyse(all_subsets=f"height ~ x + depth + {extra}", resamples=100).resampling.baselines
    supported = {baseline.term for baseline in baselines if baseline.supported}
    assert supported & {"x", "s(x)"}
    assert "depth" not in supported


def test_kept_terms_and_named_sets_get_no_baseline():
    importance = keyed(compare(keep=["x"], resamples=20, **SUBSETS).importance)
    assert list(importance.index[importance.noise_95.isna()]) == ["x"]
    assert "noise_95" not in compare(models={"a": "height ~ x", "b": "height ~ z"}, resamples=20).importance


def test_a_clear_winner_wins_nearly_every_bootstrap():
    models = {"z": "height ~ z", "x": "height ~ x", "again": "height ~ x"}
    shares = keyed(compare(models=models, resamples=100).selection).selected_share
    assert shares.dropna().to_dict() == {"x": 1, "z": 0}


def test_weights_sharpen_towards_those_of_the_whole_sample():
    result = compare(all_subsets="height ~ x", resamples=200)
    curve = result.sample_size.query("model == 'x'")
    assert curve.weight.is_monotonic_increasing
    assert (curve.n.iloc[-1], curve.weight.iloc[-1]) == pytest.approx(
        (len(PLOTS), result.selection.weight[0])
    )


def test_cross_validation_sees_overfitting():
    errors = keyed(compare(normal_columns(25, 11), all_subsets="x0 ~ .", resamples=10).cross_validation).rmse
    assert errors["null"] < errors["average"] < errors["global"]


def test_cross_validation_holds_out_whole_groups():
    data = PLOTS[PLOTS.site <= "s06"]
    result = compare(data, all_subsets="height_grouped ~ x + (1 | site)", resamples=10)
    y = data.height_grouped
    others = (y.sum() - y.groupby(data.site).transform("sum")) / (len(y) - 12)
    expected = np.mean((y - others) ** 2) ** 0.5
    assert keyed(result.cross_validation).rmse["null"] == pytest.approx(expected, rel=1e-4)


def test_leaving_out_a_site_gives_the_ranking_of_the_other_rows():
    analysis = analyse(resamples=10, **SUBSETS)
    left_out = [one for one in analysis.resampling.left_out if one.column == "site"]
    assert len(left_out) == PLOTS.site.nunique()
    for one in left_out:
        weights = keyed(compare(PLOTS[PLOTS.site != one.level], **SUBSETS).selection).weight
        assert one.best == weights.idxmax()
        assert one.chosen_weight == pytest.approx(weights[analysis.ranking.selection.model[0]])


def test_auto_runs_everything_with_at_least_200_replicates():
    efforts = analyse(resamples="auto", **SUBSETS).resampling.efforts
    assert {effort.method for effort in efforts.values()} == {"exact"}
    assert min(efforts["baseline"].replicates, efforts["stability"].replicates) >= 200


def test_zero_resamples_switch_everything_off():
    result = compare(resamples=0, **SUBSETS)
    assert "selected_share" not in result.selection
    assert result.sample_size.empty
    assert result.cross_validation.empty


def test_noise_is_not_supported_beside_a_term_that_separates():
    data = PLOTS.assign(y=(PLOTS.x > 0) * 1)
    analysis = analyse(data, all_subsets="y ~ x + z + depth", family="binomial", resamples=50)
    assert [one.term for one in analysis.resampling.baselines if one.supported] == ["x"]


def test_auto_leaves_out_what_is_too_slow_and_names_the_setting_that_runs_it(monkeypatch):
    monkeypatch.setattr("akaike.resampling.planning.TOO_SLOW", 0)
    skipped = analyse(resamples="auto", **SUBSETS).resampling
    effort = skipped.efforts["stability"]
    assert (effort.method, skipped.selected_share) == ("too slow", None)
    assert effort.seconds > 0
    assert analyse(resamples=effort.replicates, **SUBSETS).resampling.selected_share.sum() == pytest.approx(1)


def test_progress_counts_up_to_the_total():
    analysis, calls = analyse(resamples=20, **SUBSETS), []
    analysis.progress = lambda *call: calls.append(call)
    assert analysis.resampling.baselines
    assert [call[1:] for call in calls if call[0] == "noise baseline"] == [(1, 3), (2, 3), (3, 3)]
