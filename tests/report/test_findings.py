"""The sentences and figures of what was found, against the tables and against known truths."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from report_cases import CASES, findings_of, text_of

from akaike.config.load import settings_from_keywords
from akaike.index.overview import write_overview
from akaike.index.records import Outcome
from akaike.outputs.outcome import outcome_of
from akaike.report.context import opening
from akaike.report.stories import direction
from akaike.report.write import figures_of

ROWS = 160


def survey():
    random = np.random.default_rng(3)
    data = pd.DataFrame(
        {
            "canopy": random.uniform(0, 100, ROWS),
            "noise": random.normal(size=ROWS),
            "fence": np.tile(["fenced", "grazed"], ROWS // 2),
            "stage": np.repeat(["after", "before"], ROWS // 2),
            "hours": random.uniform(1, 5, ROWS),
            "area": np.exp(random.uniform(0, 7, ROWS)),
        }
    )
    is_hit = (data.fence == "grazed") & (data.stage == "after")
    return data.assign(
        height=np.where(data.fence == "grazed", -0.05, 0.05) * (data.canopy - 50) + random.normal(size=ROWS),
        seedlings=random.poisson(data.hours * 4 * np.where(is_hit, 0.5, 1)),
        species=3 * data.area**0.25 * np.exp(random.normal(0, 0.2, ROWS)),
    )


@cache
def found(formula, **keywords):
    return findings_of(
        survey(), all_subsets=formula, resamples=0, levels={"stage": ["before", "after"]}, **keywords
    )


def paragraph(html, name):
    return Markup(re.search(f'id="{name}">(.*?)</p>', html, re.DOTALL)[1]).striptags()


def test_crossing_slopes_are_told_by_level_and_never_pooled(html_of):
    findings = found("height ~ canopy * fence + noise")
    verdict, html = opening(findings), html_of(findings)
    assert "The effect of canopy on mean height depends on fence." in verdict
    assert re.search(r"rises .* where fence is fenced .* falls .* where it is grazed", verdict)
    slopes = re.search(r"slope per unit of canopy is (\S+) .*?, and \N{MINUS SIGN}(\S+) ", verdict).groups()
    assert list(map(float, slopes)) == pytest.approx([0.05, 0.05], abs=0.01)
    figures = figures_of(findings)
    assert [text.get_text() for text in figures["interaction-1"].legends[0].texts] == [
        "fence fenced",
        "fence grazed",
    ]
    assert [figures[name].axes[0].get_xlabel() for name in figures if name.startswith("curve")] == ["noise"]
    results = paragraph(html, "results")
    assert "but not noise" in results and "As noise" not in results
    assert "noise†" in text_of(html, "effects")


def test_a_before_after_design_gets_its_difference_of_differences(html_of):
    findings = found("seedlings ~ stage * fence + offset(log(hours))", family="poisson", confidence=0.9)
    html = html_of(findings)
    results, (last, *_) = (
        paragraph(html, "results"),
        [e for e in findings.averages.contrasts if e.is_difference],
    )
    assert "mean seedlings per unit of hours" in results
    assert re.search(
        r"not clearly different where fence was fenced .*, and lower where it was grazed", results
    )
    assert (
        f"ratio of ratios {last.ratio:.2f}, 90% CI {last.ratio_lower:.2f} to {last.ratio_upper:.2f}"
        in results
    )
    totals = survey().groupby(["fence", "stage"])[["seedlings", "hours"]].sum()
    changes = (totals.seedlings / totals.hours).unstack().eval("after / before")
    rate = (totals.seedlings / totals.hours).grazed.after
    assert f"({rate:.2f} against" in results and f" {rate:.2f} " in text_of(html, "effects")
    assert last.ratio == pytest.approx(changes.grazed / changes.fenced, rel=1e-3)
    assert "difference of differences \N{MINUS SIGN}" in results
    assert "95%" not in text_of(html, "effects")
    assert "log(hours) as an offset" in paragraph(html, "methods")


def test_a_power_law_has_its_exponent_and_logarithmic_axes_in_its_own_units():
    findings = found("log10(species) ~ log(area)")
    exponent, lower, upper = map(
        float, re.search(r"power (\S+) \(95% CI (\S+) to (\S+)\)", opening(findings)).groups()
    )
    assert exponent == pytest.approx(
        np.polyfit(np.log(survey().area), np.log(survey().species), 1)[0], abs=0.001
    )
    assert lower < 0.25 < upper and "geometric mean species" in opening(findings)
    (axes,) = figures_of(findings)["curve-1"].axes
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_ylabel()) == ("log", "log", "species")
    assert axes.get_ylim()[1] > survey().species.max()


def test_methods_name_the_filter_the_cut_and_the_constraints(html_of):
    keywords = {"filter": "hours > 2", "average_over": {"delta": 4}, "keep": ["fence"], "standardise": "2sd"}
    methods = paragraph(
        html_of(findings_of(survey(), all_subsets="height ~ fence + noise", resamples=0, **keywords)),
        "methods",
    )
    for words in (
        "where hours > 2",
        "height ~ fence + noise",
        "Every model held fence",
        "ΔAICc below 4",
        "two standard dev",
    ):
        assert words in methods


def test_a_repaired_analysis_offers_no_text(html_of):
    random, site = np.random.default_rng(0), np.repeat(np.arange(12), 10)
    data = pd.DataFrame({"site": site, "x": random.normal(size=120), "y": 2 * random.normal(size=12)[site]})
    html = html_of(
        findings_of(data.assign(y=data.y + random.normal(size=120)), all_subsets="y ~ x", resamples=0)
    )
    assert "No text is offered" in text_of(html, "reuse")
    assert 'id="results"' not in html and "ranking.tex" not in html


def test_a_limit_that_only_touches_no_change_has_no_direction():
    effect = CASES["grassland"]().averages.effects[0]
    assert (direction(effect), direction(replace(effect, lower=1e-12))) == (1, 0)


def test_the_summary_of_many_analyses_can_be_read_alone(tmp_path):
    data = survey()
    data.loc[:4, "height"] = np.nan
    outcomes = [
        outcome_of(
            findings_of(data, all_subsets=f"{y} ~ canopy * fence + area", resamples=0, repairs=False),
            Outcome(y, y, y),
        )
        for y in ("height", "species")
    ]
    settings = replace(
        settings_from_keywords({"all_subsets": "response ~ canopy * fence + area"}), responses=("a",)
    )
    write_overview(
        settings, [*outcomes, Outcome("dodo", "dodo", "dodo", ["It is 0 in all rows."])], tmp_path, False
    )
    text = text_of((tmp_path / "report.html").read_text(encoding="utf-8") + "<script>")
    for words in (
        "response ~ canopy * fence + area",
        "height 155 5",
        "species 160 0",
        "depends on fence",
        "canopy, where fence is grazed (difference)",
        "▲",
        "▼",
        "dodo Failed. It is 0",
        "As area goes",
    ):
        assert words in text


def test_a_smooth_by_a_factor_is_not_called_an_interaction_for_its_shared_curve():
    data = survey().assign(y=lambda d: np.sin(d.canopy / 15) + 0.3 * d.noise)
    models = {"flat": "y ~ fence", "curved": "y ~ fence + s(canopy, by = fence)"}
    verdict = opening(findings_of(data, models=models, resamples=0))
    assert "Mean y varies with canopy and fence" in verdict and "depends" not in verdict


def test_a_map_gives_away_no_coordinate(html_of):
    data = survey().assign(x=lambda d: 181_000 + 10 * d.canopy, y=lambda d: 333_000 + 200 * d.hours)
    data = data.assign(zinc=data.canopy / 20 + np.sin(data.hours) + data.noise)
    html = html_of(findings_of(data, models={"flat": "zinc ~ 1", "map": "zinc ~ s(x, y)"}, resamples=0))
    assert "Mean zinc varies over the sampled area." in text_of(html, "verdict")
    assert not re.search(r"\b(181|333),?\d{3}\b", text_of(html))
