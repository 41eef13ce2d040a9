"""What the numbers allow the report to claim. The sentences are in `templates/report/`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from markupsafe import Markup

from akaike.checks.records import Check, Checks
from akaike.ranking.records import Alternative, Ranking
from akaike.report.models import LEADING, NULL_TERMS, Models, Row
from akaike.report.templating import environment

CLEAR_WEIGHT = 0.9
MODERATE_RATIO = 3
STRONG_RATIO = 10
PLAUSIBLE_DELTA = 10
HIGHEST_C_HAT = 4

Strength = Literal["weak", "moderate", "strong"]
Outcome = Literal["alone", "clear", "unrivalled", "ahead", "open"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    best: Row
    rival: Row | None  # the next model that does more than add uninformative terms to a better one
    strength: Strength | None  # of the evidence against the rival
    null_wins: bool
    uninformative_terms: tuple[str, ...]  # what plausible models add without earning it, and the best lacks
    needs_another_family: bool
    distinct: int  # the candidates, less those that repeat another
    failed: tuple[Check, ...]
    other_criteria: tuple[Alternative, ...]  # those that put another model first
    other_c_hats: tuple[Alternative, ...]  # the same, within a factor of two of the c-hat in use


def judge(ranking: Ranking, checks: Checks, label: Callable[[str], str] = str) -> Verdict:
    models = Models(ranking, label)
    selection = ranking.selection
    rivals = np.flatnonzero(selection.simpler[1 : models.listed] < 0) + 1
    rival = models[int(rivals[0])] if len(rivals) else None
    strength = _strength(rival.evidence_ratio) if rival else None
    has_predictors = any(terms != NULL_TERMS for terms in selection.terms[: models.listed])
    failed = tuple(check for check in checks.items if check.status == "fail")
    are_all_judged = all(check.check != "convergence" for check in failed)  # a failed fit may beat it
    return Verdict(
        outcome=_outcome(ranking, strength),
        best=models[0],
        rival=rival,
        strength=strength,
        null_wins=selection.terms[0] == NULL_TERMS and has_predictors and are_all_judged,
        uninformative_terms=_uninformative_terms(models),
        needs_another_family=ranking.c_hat > HIGHEST_C_HAT,
        distinct=ranking.candidates - len(ranking.duplicates),
        failed=failed,
        other_criteria=_upsets(ranking.other_criteria, ranking.c_hat, factor=1),
        other_c_hats=_upsets(ranking.other_c_hats, ranking.c_hat, factor=2),
    )


def headline(ranking: Ranking, checks: Checks, label: Callable[[str], str] = str) -> str:
    """The verdict as one sentence of plain text."""
    template = environment().get_template("report/headline.html")
    return Markup(
        template.render(ranking=ranking, verdict=judge(ranking, checks, label), alone=True)
    ).striptags()


def _strength(evidence_ratio: float) -> Strength:
    if evidence_ratio >= STRONG_RATIO:
        return "strong"
    return "moderate" if evidence_ratio >= MODERATE_RATIO else "weak"


def _outcome(ranking: Ranking, strength: Strength | None) -> Outcome:
    if ranking.ranked == 1:
        return "alone"
    if ranking.selection.weight[0] >= CLEAR_WEIGHT:
        return "clear"
    if strength == "weak":
        return "open"
    return "ahead" if strength == "moderate" else "unrivalled"


def _uninformative_terms(models: Models) -> tuple[str, ...]:
    """Only a leading model could be taken for a rival, so the rest are not searched."""
    added = (
        term
        for row in models.leading(LEADING)
        if row.simpler is not None and row.delta <= PLAUSIBLE_DELTA
        for term in row.terms_beyond(models[row.simpler])
    )
    in_best = models[0].terms
    return tuple(term for term in dict.fromkeys(added) if term not in in_best)


def _upsets(others: tuple[Alternative, ...], c_hat: float, factor: float) -> tuple[Alternative, ...]:
    """A ranking under a c-hat that the data rule out is no threat to the verdict."""
    return tuple(o for o in others if not o.same_best and c_hat / factor <= o.c_hat <= c_hat * factor)
