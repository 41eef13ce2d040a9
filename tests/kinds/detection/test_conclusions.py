"""What is said of the animal and of its detection, and the traps."""

import numpy as np
import pandas as pd
import pytest
from detection_cases import CAMERAS, COUNTS, OCCUPANCY, SEASONS, cameras, survey
from kind_cases import compare, report_text

from akaike.kinds.detection.goodness import HistoryStatistic


def check(result, name):
    return result.checks.set_index("check").loc[name]


def supported(result):
    return set(result.importance.query("supported == True").term)


def test_the_camera_example_tells_the_marten_from_its_detection(tmp_path):
    result = compare(cameras(), **CAMERAS, resamples=100)
    assert supported(result) == {"forest", "detection: placement", "detection: rain"}
    assert set(result.effects.query("predictor == 'placement'").quantity) == {"occupancy", "detection"}
    assert "fail" not in set(result.checks.status)
    text = report_text(result, tmp_path)
    for words in (
        "Detection histories",
        "95% sure",
        "MacKenzie and Bailey 2004",
        "occupancy was 0.",
    ):
        assert words in text
    assert "detection-by-visits" in result.figures
    assert "occupancy_given_history" in (tmp_path / "tables" / "rows.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("settings", [OCCUPANCY, COUNTS])
def test_an_effect_on_detection_is_never_credited_to_the_animal(settings):
    data = survey(settings, sites=300, slope=0, chance=-0.7, shared=1.3)
    result = compare(data, **settings, criterion="AICc")
    assert "x" in result.selection.terms[0].split(" + ")
    assert supported(result) == {"detection: w"}
    assert "the ranking mistakes for an effect on" in result.verdict
    assert "As x goes" not in result.verdict
    assert '"~ w + x"' in check(result, "effects on detection").message
    assert supported(compare(data, **settings | {"detection": "~ w + x"}, criterion="AICc")) == {
        "detection: w",
        "detection: x",
    }


def test_a_species_that_is_hardly_seen_gets_no_verdict():
    result = compare(survey(OCCUPANCY, sites=80, level=-3.6, slope=1.8), **OCCUPANCY, criterion="AICc")
    assert check(result, "detections").status == "fail"
    assert "x" not in supported(result)
    assert result.verdict.startswith("No verdict")


def test_occupancy_at_one_has_a_status_and_no_estimate(tmp_path):
    result = compare(survey(OCCUPANCY, level=30, chance=2), **OCCUPANCY, criterion="AICc")
    assert result.selection.status.str.contains("occupancy is 0 or 1").all()
    own = result.best.coefficients.set_index("coefficient").estimate
    assert np.isnan(own["(Intercept)"])
    assert own["detection: w"] == pytest.approx(0.6, abs=0.3)
    assert "weak ridge penalty" in report_text(result, tmp_path)
    # With every site seen to be occupied, the exact binomial limit is 0.976.
    typical = result.predict(pd.DataFrame({"x": [0.0]})).iloc[0]
    assert 0.9 < typical.lower < 0.98
    assert typical.upper == pytest.approx(1)
    assert typical.lower <= typical.fit <= typical.upper


@pytest.mark.parametrize("settings", [OCCUPANCY, COUNTS])
def test_a_habitat_without_a_detection_gets_an_upper_limit(settings):
    data = survey(settings).assign(habitat=lambda d: np.where(d.site < 15, "bog", "wood"))
    data.loc[data.habitat == "bog", "y"] = 0
    result = compare(data, **settings | {"all_subsets": "y ~ habitat"}, criterion="AICc")
    bog = result.predict(pd.DataFrame({"habitat": ["bog"]})).iloc[0]
    assert bog.lower == pytest.approx(0, abs=1e-4)
    assert 0.12 < bog.upper < 0.6  # the profile limit is about 0.14
    effect = result.effects.query("predictor == 'habitat'").iloc[0]
    assert 0 < effect.lower < effect.estimate < effect.upper


@pytest.mark.parametrize("settings", [OCCUPANCY, COUNTS | {"abundance": "negbin"}])
def test_uneven_detection_leaves_the_state_unestablished_though_the_fit_passes(settings):
    result = compare(survey(settings, level=1, spread=1.5, seed=1), **settings)
    assert check(result, "goodness of fit").status == "pass"
    assert check(result, "even detection").status == "fail"
    assert "itself is not established" in result.verdict
    assert "Allowing for imperfect detection" not in result.verdict


def test_an_estimate_from_few_visits_states_what_it_assumes():
    assert "is higher than this; 2 visits" in compare(survey(OCCUPANCY, visits=2), **OCCUPANCY).verdict


def test_an_abundance_that_runs_away_is_withheld(tmp_path):
    data = survey(COUNTS)
    # Visits to a site are less alike than chance, which no finite abundance allows.
    data["y"] = np.random.default_rng(0).poisson(np.exp(0.8 * data.x) * np.where(data.index % 2, 0.5, 1.5))
    result = compare(data, **COUNTS, criterion="AICc")
    assert "runaway" in result.selection.status[0]
    assert result.predictions.fit.isna().all()
    assert result.coefficients.set_index("coefficient").full["x"] == pytest.approx(0.8, abs=0.15)
    assert check(result, "limit of abundance").status == "fail"
    assert "abundance itself is not established" in report_text(result, tmp_path)


def test_a_dynamic_report_follows_the_seasons(tmp_path):
    result = compare(survey(SEASONS), **SEASONS, criterion="AICc")
    assert supported(result) == {"x", "colonisation: x", "detection: w"}
    assert "Occupancy through the seasons" in report_text(result, tmp_path)


@pytest.mark.parametrize(("settings", "visits"), [(OCCUPANCY, 5), (OCCUPANCY, 12), (COUNTS, 4)])
def test_auto_turns_to_quasi_likelihood_only_for_a_poor_fit(settings, visits):
    sound, poor = (compare(survey(settings, visits=visits, level=1, spread=s), **settings) for s in (0, 2))
    assert set(sound.selection.criterion) == {"AICc"}
    assert set(poor.selection.criterion) == {"QAICc"}
    assert check(poor, "goodness of fit").value > 1.2
    assert ["is not established" in result.verdict for result in (sound, poor)] == [False, True]


def test_the_history_statistic_is_chi_square_over_every_history():
    data = survey(OCCUPANCY, visits=2).groupby("site").filter(lambda own: len(own) == 2)
    model = compare(data, **OCCUPANCY, criterion="AICc")._analysis.averaging.model(3)
    rows = model.by_row()
    psi, p, y = rows["occupancy"][::2], rows["detection"].reshape(-1, 2), data.y.to_numpy().reshape(-1, 2)
    wanted = 0
    for history in ([0, 0], [0, 1], [1, 0], [1, 1]):
        expected = (psi * np.where(history, p, 1 - p).prod(axis=1) + (1 - psi) * (not any(history))).sum()
        wanted += ((y == history).all(axis=1).sum() - expected) ** 2 / expected
    statistic = HistoryStatistic(model.visits, model.parameters)
    assert statistic(model.parameters, model.visits.observed)[0] == pytest.approx(wanted)


def test_a_step_in_a_sparse_survey_seldom_makes_noise_supported_without_a_baseline():
    settings = OCCUPANCY | {"all_subsets": "y ~ x + u", "criterion": "AICc", "resamples": 0, "repairs": False}
    surveys = (survey(OCCUPANCY, sites=50, visits=3, level=2.5, chance=-0.8, seed=seed) for seed in range(60))
    p_values = [compare(data, **settings).importance.set_index("term").p_value["u"] for data in surveys]
    assert np.mean(np.less(p_values, 0.05)) < 0.12
