import re
from base64 import b64encode
from dataclasses import replace

import pytest
from jinja2 import ChoiceLoader, DictLoader
from report_cases import CASES, example, findings_of, text_of

from akaike.checks.records import KindSection
from akaike.history.records import Change, Changes
from akaike.report.templating import environment
from akaike.resampling.records import Effort


@pytest.fixture
def section(written):
    return lambda case, name=None: text_of((written(case) / "report.html").read_text(encoding="utf-8"), name)


@pytest.mark.parametrize(
    ("case", "name", "figures"),
    [
        ("grassland", "verdict", "0.447 0.320 1.40"),
        ("grassland", "terms", "1.00 0.58 0.23"),
        ("poisson_behind", "ranking", "355 0.14 131.2"),
        ("poisson_behind", "checks", "4.5 2.39"),
        ("smooth", "verdict", "1025.40 0.85 5.7"),
        ("smooth", "effects", "16.3"),
    ],
)
def test_the_published_figures_of_the_examples_appear(section, case, name, figures):
    assert set(figures.split()) <= set(re.findall(r"\d+(?:\.\d+)?", section(case, name)))


@pytest.mark.parametrize(
    ("case", "name", "phrase"),
    [
        ("grassland", "verdict", "A delta is not a p-value"),
        ("grassland", "terms", "A middling summed weight shows nothing"),
        ("grassland", "ranking", "Uninformative: only adds to moisture (rank 2)"),
        ("grassland", "robustness", "Ranked by BIC changes moisture"),
        ("poisson_behind", "terms", "Summed weights are not interpreted"),
        ("poisson_behind", "effects", "Withheld"),
        ("smooth", "checks", "Effective df"),
        ("mixed", "checks", "Fewer than five groups"),
        ("mixed", "checks", "conditional R²"),
        ("mixed", "ranking", "y ~ a + (a | site)"),
        ("two_part", "verdict", "y ~ a with zero inflation ~ b"),
        ("two_part", "checks", "log-odds of an extra zero"),
        ("two_part", "checks", "Rootogram"),
        ("separated", "ranking", "separat"),
        ("unrankable", "ranking", "not ranked"),
        ("single", "data", "Of 40 rows read, 34 were used and 6 lost"),
        ("thousands", "ranking", "best model + mean_growing_season_soil_measure_"),
    ],
)
def test_sections_say_what_the_analysis_found(section, case, name, phrase):
    assert phrase in section(case, name)


@pytest.mark.parametrize("case", CASES)
def test_no_raw_value_reaches_the_reader(section, case):
    assert not re.findall(r"\b(?:nan|None|inf|Markup)\b|np\.|&amp;|&lt;|&#", section(case))


@pytest.mark.parametrize("case", CASES)
def test_the_references_are_those_cited(section, case):
    methods, references = section(case, "reuse").split(" References ")
    cited = set(re.findall(r"(\w+)(?: and \w+| et al\.)? (\d{4})[;)]", methods.split(" Results ")[0]))
    assert cited == set(re.findall(r"(?:^|\. )(\w+), [A-Z]\.[^()]*\((\d{4})\)", references))


def test_the_methods_claim_only_what_ran(section, html_of):
    claims = ("bootstrap", "cross-validation", "simulated")
    assert all(claim in section("grassland", "reuse") for claim in claims)
    plain = html_of(findings_of(example("grassland"), all_subsets="biomass ~ moisture + aspect", resamples=0))
    assert not any(claim in text_of(plain, "reuse") for claim in (*claims, "REML", "c-hat"))
    assert "By a test of each term in the global model, moisture is supported" in text_of(plain, "verdict")
    assert "resamples: 0" in text_of(plain, "terms")


def test_a_costly_analysis_gives_its_cost_and_setting_and_an_approximate_one_says_so(html_of):
    findings = CASES["grassland"]()
    efforts = {"baseline": Effort("too slow", 200, 1200), "stability": Effort("quadratic", 300)}
    resampling = replace(findings.resampling, efforts=findings.resampling.efforts | efforts, baselines=())
    html = html_of(replace(findings, resampling=resampling))
    assert "about 20 minutes; resamples: 200 runs it" in text_of(html, "terms")
    assert "quadratic approximation" in text_of(html, "robustness")
    assert "quadratic approximation" in text_of(html, "reuse")


def test_changes_are_listed_and_plotted_after_the_first_run(section, html_of):
    assert "first recorded run" in section("grassland", "changes")
    facts = (
        Change("cause", "data", "", "", "The data changed."),
        Change("rows", "", "", "", "5 rows were added."),
    )
    times = ("2025-02-22T06:00:00Z", "2025-03-01T06:00:00Z")
    changes = Changes(times, facts, {"moisture": (None, 0.3), "1": (0.1, 0.0)})
    html = html_of(replace(CASES["grassland"](), changes=changes))
    assert "2025-02-22 at 06:00 UTC. The data changed." in text_of(html, "changes")
    assert "5 rows were added." in text_of(html, "changes")
    assert 'alt="Weights of the leading models over 2 runs."' in html
    again = html_of(replace(CASES["grassland"](), changes=replace(changes, is_unchanged=True)))
    assert "This run changed no result. The results last changed on 2025-03-01" in text_of(again, "changes")


def test_a_table_too_large_to_embed_is_pointed_to(html_of):
    html = html_of(replace(CASES["single"](), downloads={"selection.csv": bytes(5_000_000)}))
    assert "selection.csv (5.0 MB) is too large to embed" in text_of(html, "provenance")
    assert len(html) < 1_000_000


def test_no_table_of_the_users_rows_is_embedded(html_of):
    downloads = dict.fromkeys(("predictions.csv", "rows.csv"), b"nest,52.1234") | {"effects.csv": b"effect"}
    html = html_of(replace(CASES["smooth"](), downloads=downloads))
    assert b64encode(b"effect").decode() in html
    assert b64encode(b"nest,52.1234").decode() not in html
    assert "env = " not in text_of(html, "effects")


def test_a_model_of_many_terms_is_named_by_them(section):
    best = CASES["thousands"]().ranking.selection.model[0]
    assert f"was {best} (AICc" in section("thousands", "reuse")
    assert best in section("thousands", "verdict")


FRAGMENT = """
{% set references = {"Birch 1990": "Birch, B. (1990). Rings."} %}
{% macro section(facts) %}<p>{{ facts }} in {{ label("biomass") }}</p>{% endmacro %}
{% macro methods(facts) %}We counted rings {{ cite("Birch 1990") }}.{% endmacro %}
{% macro finding(facts) %}Growth slowed.{% endmacro %}
"""


def test_a_kind_of_model_adds_its_section_and_its_sentences(html_of, monkeypatch):
    fragments = DictLoader({"kinds/trees.html": FRAGMENT, "kinds/silent.html": ""})
    monkeypatch.setattr(environment(), "loader", ChoiceLoader([fragments, environment().loader]))
    findings = CASES["grassland"]()
    sections = KindSection("trees", "Growth", "<3 rings"), KindSection("silent", "", None)
    html = html_of(replace(findings, checks=replace(findings.checks, sections=sections)))
    assert "<h2>Effects <h2>Growth <h2>Robustness" in " ".join(re.findall("<h2>[^<]*", html))
    assert text_of(html, "trees-1") == "Growth <3 rings in biomass"
    assert "Growth slowed." in text_of(html, "verdict")
    reuse = text_of(html, "reuse")
    assert all(words in reuse for words in ("rings (Birch 1990).", "Growth slowed.", "Birch, B. (1990)"))


def test_a_report_claims_no_residuals_or_predictions_where_the_models_have_none(html_of):
    findings = CASES["grassland"]()
    best = replace(findings.checks.best, link="", parameters=(), k_parts={})
    bare = replace(
        findings,
        ranking=replace(findings.ranking, unit="species"),
        checks=replace(findings.checks, residuals=None, best=best),
        averages=replace(findings.averages, predicted=(), effects=(), curves=(), coefficients=()),
    )
    html = html_of(bare)
    assert "n = 55 species)" in text_of(html, "reuse")
    assert not re.search("quantile residuals|were averaged| link", text_of(html, "reuse"))
    assert "No candidate has a predictor" not in text_of(html, "effects")
