import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report_cases import CASES, findings_of, text_of

from akaike.checks.records import Check
from akaike.report.context import headline, opening
from akaike.report.verdict import judge


def with_weights(weights, simpler, noise=("aspect",)):
    """The grassland analysis, as if its leading models had these weights."""
    findings = CASES["grassland"]()
    weight = np.pad(weights, (0, 8 - len(weights)), constant_values=1e-9)
    selection = replace(
        findings.ranking.selection,
        weight=weight,
        evidence_ratio=weight[0] / weight,
        delta=2 * np.log(weight[0] / weight),
        simpler=np.pad(simpler, (0, 8 - len(simpler)), constant_values=0),
    )
    baselines = tuple(replace(one, supported=one.term not in noise) for one in findings.resampling.baselines)
    resampling = replace(findings.resampling, baselines=baselines)
    return replace(findings, ranking=replace(findings.ranking, selection=selection), resampling=resampling)


@pytest.mark.parametrize(
    ("weights", "simpler", "outcome", "rival", "strength"),
    [
        ([0.95, 0.05], [-1, -1], "clear", 2, "strong"),
        ([0.9, 0.1], [-1, -1], "clear", 2, "moderate"),
        ([0.75, 0.25], [-1, -1], "ahead", 2, "moderate"),
        ([0.74, 0.26], [-1, -1], "open", 2, "weak"),
        ([0.503, 0.497], [-1, -1], "tie", 2, "weak"),
        ([0.7, 0.29, 0.01], [-1, 0, -1], "unrivalled", 3, "strong"),
        ([0.7, 0.3], [-1, 0], "unrivalled", None, None),
    ],
)
def test_the_verdict_weighs_the_best_model_against_its_first_real_rival(
    weights, simpler, outcome, rival, strength
):
    findings = with_weights(weights, simpler)
    verdict = judge(findings)
    assert (verdict.outcome, verdict.rival and verdict.rival.rank, verdict.strength) == (
        outcome,
        rival,
        strength,
    )
    assert headline(findings).startswith("The clear winner") == (outcome == "clear")


def test_the_headline_is_plain_text():
    findings = CASES["awkward"]()
    assert "<script>alert(1)</script>" in headline(findings)
    assert "<i>" not in headline(findings)


def test_a_toss_up_names_supported_terms_noise_and_uninformative_models(html_of):
    verdict = text_of(html_of(CASES["grassland"]()), "verdict")
    assert "No clear winner" in verdict
    assert "moisture alone, is weak: the evidence ratio is 1.40" in verdict
    assert "moisture is supported; nitrogen and aspect cannot be told from noise" in verdict
    assert "models that add aspect to a better one without earning it are uninformative" in verdict


def test_a_winning_null_model_is_not_proof_of_no_effect(html_of):
    verdict = text_of(html_of(CASES["null_wins"]()), "verdict")
    assert "null model" in verdict
    assert "no term is supported" in verdict
    assert "does not show that there is none" in verdict


@pytest.mark.parametrize(("c_hat", "advised"), [(3.9, False), (4.1, True)])
def test_quasi_likelihood_opens_the_report_and_gives_way_to_a_family_above_four(html_of, c_hat, advised):
    findings = CASES["overdispersed"]()
    verdict = text_of(html_of(replace(findings, ranking=replace(findings.ranking, c_hat=c_hat))), "verdict")
    assert verdict.index("QAICc") < verdict.index("winner")
    assert ("use another family, such as family: negbin" in verdict) == advised


def test_unconverged_candidates_and_failed_checks_qualify_the_verdict(html_of):
    findings = CASES["unrankable"]()
    ranking = replace(findings.ranking, unconverged=1)
    checks = replace(findings.checks, items=(Check("zeros", "fail", 2.0, "Too many zeros.", "hurdle: ~ 1"),))
    assert headline(replace(findings, ranking=ranking, checks=checks)).endswith(
        "; 1 candidate did not converge; 1 check failed."
    )
    html = html_of(replace(findings, ranking=ranking, checks=checks))
    assert "a better model may be missing" in text_of(html, "verdict")
    assert "Too many zeros." in text_of(html, "verdict")
    assert "hurdle: ~ 1" in text_of(html, "checks")


def test_a_hump_is_described_by_its_peak_and_not_as_no_effect(html_of):
    verdict = text_of(html_of(CASES["smooth"]()), "verdict")
    assert re.search(r"Along env, mean y peaks at 16\.\d \(95% CI .*?\) near 5\.\d", verdict)
    assert "reaches zero" not in verdict


def test_a_lone_model_wins_nothing(html_of):
    verdict = text_of(html_of(CASES["single"]()), "verdict")
    assert "nothing is compared" in verdict
    assert "winner" not in verdict


def test_the_null_model_is_not_said_to_win_while_a_candidate_has_failed():
    y, a = np.random.default_rng(3).normal(size=(2, 60))
    data = pd.DataFrame({"y": y, "a": a, "copy": 2 * y})
    found = findings_of(data, models={"null": "y ~ 1", "a": "y ~ a", "copy": "y ~ copy"}, resamples=0)
    assert found.ranking.selection.model[0] == "null"
    assert "No predictor improves" not in headline(found)


def sites(seed, count):
    rng, site = np.random.default_rng(seed), np.repeat(np.arange(count), 12)
    data = pd.DataFrame(rng.normal(size=(count, 3))[site], columns=list("abc")).assign(site=site)
    return data.assign(
        y=rng.normal(size=count)[site] + rng.normal(size=len(site)), z=rng.normal(size=len(site))
    )


def test_a_tie_names_the_undecided_term():
    tie = [0.503, 0.497], [-1, -1]
    weak = with_weights(*tie, noise=("aspect", "nitrogen"))
    assert "and moisture alone (0.50), which leaves nitrogen undecided" in headline(weak)
    assert "undecided" not in headline(with_weights(*tie))  # it is supported there


def test_a_model_that_wins_by_its_random_effect_says_so():
    found = findings_of(sites(1, 20), models={"none": "y ~ 1", "z": "y ~ z + (1 | site)"}, resamples=0)
    assert found.ranking.selection.weight[0] > 0.99
    assert "its random effects won the comparison, and not its predictors" in headline(found)
    assert "Given the same, that model would go from" in opening(found)


def test_useless_predictors_of_a_few_sites_are_seldom_the_clear_winner():
    models = {"none": "y ~ 1 + (1 | site)", "three": "y ~ a + b + c + (1 | site)"}
    found = [findings_of(sites(seed, 8), models=models, resamples=0, repairs=False) for seed in range(40)]
    by_weight = [
        one
        for one in found
        if one.ranking.selection.model[0] == "three" and one.ranking.selection.weight[0] > 0.9
    ]
    assert len(by_weight) >= 3
    assert sum(judge(one).outcome == "clear" for one in by_weight) <= 1


def test_the_report_opens_with_a_change_of_family():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": rng.normal(size=80), "y": rng.negative_binomial(1, 0.1, 80)})
    text = opening(findings_of(data, all_subsets="y ~ a", family="poisson", resamples=0))
    assert re.match(
        r"The counts vary [\d.]+ times as much as Poisson errors allow, so every model was fitted as", text
    )


@pytest.mark.parametrize("effect", [0, 1])
def test_twin_predictors_are_said_to_matter_together_only_if_they_do(effect):
    rng = np.random.default_rng(2)
    data = pd.DataFrame(rng.normal(size=(60, 4)), columns=["depth", "shade", "canopy", "y"])
    data["canopy"] = data.shade + 0.03 * data.canopy
    data["y"] += data.depth + effect * data.shade
    text = opening(findings_of(data, all_subsets="y ~ depth + shade + canopy"))
    assert "depth is supported; " in text
    assert ("every plausible model holds at least one of those" in text) == bool(effect)


def test_a_line_is_not_called_noise_when_its_smooth_is_supported():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(120, 3)), columns=["depth", "shade", "y"])
    data["y"] += 2 * np.sin(2 * data.depth)
    text = opening(findings_of(data, all_subsets="y ~ depth + s(depth) + shade"))
    assert "s(depth) is supported; shade cannot be told from noise" in text
