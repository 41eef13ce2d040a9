"""Each fault of the error structure is repaired, and the pasted lines give the repaired analysis."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from simulated_plots import analyse, compare, keyed

from akaike.analysis import Analysis
from akaike.config.load import parse_config
from akaike.config.settings import ModelSettings
from akaike.ingest.frames import read_frames
from akaike.repairs.remedies import Remedy

ROWS = 150
SITE = np.repeat(np.arange(10), 15)


def field(seed, **columns):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": rng.normal(size=ROWS), "depth": rng.normal(size=ROWS), "e": rng.normal(size=ROWS)}
    )
    return frame.assign(**columns), rng


def clustered():
    """Shade is useless, and measured once a site."""
    frame, rng = field(5, site=[f"s{site}" for site in SITE])
    effects = rng.normal(size=10)
    frame["shade"] = rng.normal(size=10)[SITE]
    return frame.assign(y=frame.depth + effects[SITE] + frame.e)


def slopes():
    frame, rng = field(2, site=SITE)
    return frame.assign(y=rng.normal(size=10)[SITE] * (1 + frame.x) + frame.e)


def counts(zeros=0.0, theta=1e6):
    frame, rng = field(3)
    y = rng.poisson(rng.gamma(theta, np.exp(2 + 0.4 * frame.x) / theta))
    return frame.assign(y=y * (rng.random(ROWS) >= zeros))


def curved():
    frame, _ = field(4)
    return frame.assign(y=frame.x**2 + frame.e)


def plots_within_sites():
    frame, rng = field(5, site=SITE, plot=np.arange(ROWS) % 3)
    return frame.assign(y=1.5 * rng.normal(size=30)[3 * SITE + frame["plot"]] + frame.e)


def split_plots():
    frame, rng = field(6, site=SITE, mowing=np.resize(["none", "spring", "autumn"], ROWS))
    return frame.assign(
        y=rng.normal(size=10)[SITE] + rng.normal(size=(10, 3))[SITE, np.arange(ROWS) % 3] + frame.e
    )


def trapped():
    frame, rng = field(10)
    return frame.assign(traps=(traps := rng.integers(1, 8, ROWS)), y=rng.poisson(2 * traps))


FAULTS = {
    "offset": (trapped, "y ~ x + offset(traps)", {"family": "poisson"}, "offset(log(traps))"),
    "sites": (clustered, "y ~ depth + shade", {}, "(1 | site)"),
    "plots numbered within sites": (plots_within_sites, "y ~ x", {}, "(1 | site:plot)"),
    "split plots": (split_plots, "y ~ x + mowing + (1 | site)", {}, "(1 | site/mowing)"),
    "slopes": (slopes, "y ~ x + depth + (1 | site)", {}, "(x | site)"),
    "zeros": (lambda: counts(zeros=0.3), "y ~ x + depth", {"family": "poisson"}, ": ~ 1"),
    "dispersion": (
        lambda: counts(theta=1.5),
        "y ~ x",
        {"family": "poisson", "criterion": "AIC"},
        "family: negbin",
    ),
    "curve": (curved, "y ~ x + depth", {}, "I(x^2)"),
}


def settings_for(formula, is_named):
    null = "y ~ 1" + " + offset(traps)" * ("offset" in formula) + " + (1 | site)" * ("|" in formula)
    return {"models": {"null": null, "all of them": formula}} if is_named else {"all_subsets": formula}


@pytest.mark.parametrize("is_named", [False, True], ids=["subsets", "named"])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_lines_give_the_repaired_analysis_and_need_no_further_repair(fault, is_named):
    make, formula, keywords, change = FAULTS[fault]
    data, keywords = make(), keywords | settings_for(formula, is_named)
    result = compare(data, **keywords)
    adopted = result.repairs[result.repairs.adopted]
    assert [change in one for one in adopted.change] == [True]
    lines = yaml.load(analyse(data, **keywords).search.lines, yaml.BaseLoader)
    pasted = compare(data, **keywords | lines)
    columns = ["model", "family", "k", "loglik", "weight"]
    pd.testing.assert_frame_equal(pasted.selection[columns], result.repaired_selection[columns])
    assert not pasted.repairs.adopted.any()


@pytest.mark.parametrize("is_named", [False, True])
def test_the_lines_keep_a_reference_level_that_the_formula_chose(is_named):
    data = clustered().assign(plot_type=lambda d: np.resize(["burnt", "control", "mown"], len(d)))
    keywords = settings_for('y ~ x * relevel(plot_type, ref = "control")', is_named) | {"resamples": 0}
    repairs = compare(data, **keywords).repairs
    effects = compare(data, **keywords | yaml.safe_load(repairs.setting[repairs.adopted].iloc[-1])).effects
    assert set(effects[effects.predictor == "plot_type"]["from"]) == {"control"}


def test_the_tables_stay_as_written_while_support_rests_on_the_repair():
    keywords = {"data": clustered(), "all_subsets": "y ~ depth + shade"}
    repaired, written = compare(**keywords), compare(repairs=False, **keywords)
    pd.testing.assert_frame_equal(repaired.selection, written.selection)
    assert keyed(written.importance).supported.to_dict() == {"depth": True, "shade": True}
    assert keyed(repaired.importance).supported.to_dict() == {"depth": True, "shade": False}
    assert "depth is still supported and shade is not" in repaired.verdict
    assert not written.repairs.adopted.any()
    assert keyed(written.checks).status["independence"] == "fail"


def test_a_gain_is_measured_on_the_rows_that_both_fits_have():
    data = clustered()
    data.loc[:19, "site"] = None
    result = compare(data, all_subsets="y ~ depth + shade")
    both = compare(data, models={"plain": "y ~ depth + shade", "sites": "y ~ depth + shade + (1 | site)"})
    assert set(result.selection.n) == {ROWS}
    assert set(result.repaired_selection.n) == {ROWS - 20}
    assert result.repairs.gain[0] == pytest.approx(keyed(both.selection).delta["plain"], abs=1e-4)


def test_sampling_names_a_column_that_its_name_does_not():
    data = clustered().rename(columns={"site": "pond of origin"})
    assert not compare(data, all_subsets="y ~ depth").repairs.adopted.any()
    named = compare(data, all_subsets="y ~ depth", sampling={"groups": ["pond of origin"]})
    assert named.repairs.change[0] == "(1 | `pond of origin`)"


def test_plots_get_an_effect_only_together_with_their_sites():
    lines = analyse(split_plots(), all_subsets="y ~ x + mowing").search.lines
    assert "(1 | site)" in lines and "(1 | mowing:site)" in lines


def test_repairs_combine():
    frame, rng = field(6, site=SITE)
    y = rng.poisson(np.exp(2 + 0.7 * rng.normal(size=10)[SITE])) * (rng.random(ROWS) > 0.3)
    result = compare(frame.assign(y=y), all_subsets="y ~ x", family="poisson")
    assert result.repairs.adopted.sum() == 2
    assert set(result.repaired_selection.family) <= {"zero-inflated poisson", "hurdle poisson"}


def test_variances_that_differ_with_two_predictors_are_told_as_one_problem():
    frame, _ = field(4)
    frame["y"] = frame.e * np.exp(0.7 * frame.x + 0.5 * frame.depth)
    verdict = compare(frame, all_subsets="y ~ x + depth", resamples=0).verdict
    assert "The scatter changes with x and depth, and these models ignore it." in verdict
    assert "With dispersion: ~ x + depth, which is better by" in verdict


def test_sound_data_are_seldom_repaired():
    frames = (field(seed, site=SITE, year=np.arange(ROWS) % 15)[0] for seed in range(100, 160))
    assert sum(compare(frame, all_subsets="e ~ x + depth").repairs.adopted.any() for frame in frames) <= 5


def test_with_many_responses_the_line_says_response(tmp_path):
    clustered().rename(columns={"y": "wren"}).to_csv(tmp_path / "birds.csv", index=False)
    keys = {"data": "birds.csv", "responses": ["wren", "e"], "all_subsets": "response ~ depth"}
    settings = parse_config({"datasets": {"birds": keys}}, tmp_path)["birds"]
    search = Analysis(settings, read_frames(settings)["wren"]).search
    assert search.lines == 'all_subsets: "response ~ depth + (1 | site)"'


def test_the_leading_subsets_stand_in_where_all_would_take_too_long(monkeypatch):
    monkeypatch.setattr("akaike.repairs.repeat.LONGEST_SELECTION", 0)
    monkeypatch.setattr("akaike.repairs.repeat.LEADING", 3)
    result = compare(clustered(), all_subsets="y ~ depth + shade + x")
    assert set(result.repaired_selection.model) == set(result.selection.model[:3])
    assert keyed(result.importance).supported.to_dict() == {"depth": True, "shade": False, "x": False}
    assert "only the 3 leading ones were repeated" in result.verdict


def test_a_logged_response_is_not_offered_a_family_that_logs_it_again():
    frame, rng = field(8)
    data = frame.assign(y=np.exp(1 + rng.lognormal(0.3 * frame.x, 0.6)))
    result = compare(data, all_subsets="log(y) ~ x")
    assert keyed(result.checks).status["residual distribution"] == "fail"
    assert not any(name in " ".join(result.checks.message) for name in ("gamma", "lognormal"))


def test_counts_taken_for_measurements_get_a_family_and_no_false_curve():
    frame, rng = field(9)
    result = compare(frame.assign(y=rng.poisson(np.exp(1 + 0.6 * frame.x))), all_subsets="y ~ x + depth")
    assert result.verdict.startswith("y holds only small whole numbers")
    assert "family: poisson" in result.verdict
    assert not result.repairs.problem.str.contains("curve").any()


def test_a_variance_is_not_tried_for_each_of_many_small_levels():
    frame, rng = field(3, variety=[f"v{row % 40}" for row in range(ROWS)])
    frame["y"] = frame.x + frame.e * rng.lognormal(0, 1, 40)[np.arange(ROWS) % 40]
    assert "dispersion: ~ variety" not in set(compare(frame, all_subsets="y ~ x + variety").repairs.change)


def test_a_family_with_its_own_scatter_takes_the_place_of_a_nugget():
    model = ModelSettings("m", "y ~ x", options={"correlation": "corAR1(form = ~ year, nugget = TRUE)"})
    for family, keeps_it in (("lognormal", True), ("gamma", False)):
        changed = Remedy(family=family).applied(model, SimpleNamespace(parts={}), False)
        assert ("nugget" in changed.options["correlation"]) == keeps_it


def test_models_named_for_their_families_are_said_to_have_lost_them():
    rng = np.random.default_rng(1)
    x = rng.normal(size=400)
    data = pd.DataFrame({"x": x, "y": rng.poisson(rng.gamma(np.exp(2 + 1.2 * x) / 5, 5))})
    models = {family: {"formula": "y ~ x", "family": family} for family in ("poisson", "negbin")}
    assert "Every model is now negbin1, whatever its name." in compare(data, models=models).verdict
