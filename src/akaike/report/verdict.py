"""What the numbers allow the report to claim. The sentences are in `templates/report/`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from akaike.checks.records import Check, KindSection
from akaike.conclusion import Support, term_support
from akaike.formula.hierarchy import curves, needs
from akaike.formula.structure import Term
from akaike.ranking.likelihood_ratios import SIGNIFICANT
from akaike.ranking.records import Alternative, Lead, Ranking
from akaike.report.findings import Findings
from akaike.report.models import LEADING, NULL_TERMS, Models, Row

CLEAR_WEIGHT = 0.9
CLEAR_DELTA = 4.4  # the lead at which one of two models has that weight
TIED_RATIO = 1.25
MODERATE_RATIO = 3
STRONG_RATIO = 10
PLAUSIBLE_DELTA = 10
HIGHEST_C_HAT = 4

Strength = Literal["weak", "moderate", "strong"]
Outcome = Literal[
    "alone",
    "clear",
    "unrivalled",
    "ahead",
    "open",
    "tie",
    "unearned",  # it leads only by unsupported terms
    "structure",  # it leads by its family, its random effects or the like
    "few groups",  # it leads by terms that were measured on too few groups
    "dependent",  # the rows are not independent, and no model could allow for that
]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    best: Row
    rival: Row | None  # the next model that does more than add uninformative terms to a better one
    strength: Strength | None  # of the evidence against the rival
    null_wins: bool
    support: dict[str, Support]  # of each term that can be judged
    supported: tuple[str, ...]  # the heaviest first
    unsupported: tuple[str, ...]
    bent: tuple[str, ...]  # the lines that are in neither, since their curve is supported in their place
    unearned: tuple[str, ...]  # the unsupported terms that the best model leads by
    matter_together: bool  # the unsupported terms, since the models without any of them are far behind
    leads: tuple[Lead, ...]  # over the models of another structure, those that it explains first
    uninformative_terms: tuple[str, ...]  # what plausible models add without earning it, and the best lacks
    needs_another_family: bool
    distinct: int  # the candidates, less those that repeat another
    failed: tuple[Check, ...]
    other_criteria: tuple[Alternative, ...]  # those that put another model first
    other_c_hats: tuple[Alternative, ...]  # the same, within a factor of two of the c-hat in use
    thin: Lead | None  # a lead that rests on too few groups
    own: KindSection | None  # a kind's own verdict, where the weights cannot be trusted


def judge(findings: Findings) -> Verdict:
    ranking, checks, selection = findings.ranking, findings.checks, findings.ranking.selection
    models, support = (
        Models(ranking, findings.label),
        term_support(ranking, findings.resampling, checks.barred),
    )
    if is_dependent := findings.repairs.bars_support:
        support = {}
    supported = tuple(term for term, one in support.items() if one.is_supported)
    bent = _bent(ranking, supported, support)
    rivals = np.flatnonzero(selection.simpler[1 : models.listed] < 0) + 1
    rival = models[int(rivals[0])] if len(rivals) else None
    own = next((section for section in checks.sections if section.outcome), None)
    strength = _strength(rival.evidence_ratio) if rival and not own else None
    has_predictors = any(terms != NULL_TERMS for terms in selection.terms[: models.listed])
    failed = tuple(check for check in checks.items if check.status == "fail")
    are_all_judged = all(check.check != "convergence" for check in failed)  # a failed fit may beat it
    explained = [lead for lead in ranking.leads if _is_explained(lead, models)]
    unearned = _unearned(ranking, models, support)
    outcome = _by_weight(ranking, rival)
    thin = next((lead for lead in ranking.leads if lead.honest_delta < CLEAR_DELTA), None)
    doubts: dict[Outcome, object] = {"structure": explained, "unearned": unearned, "few groups": thin}
    if outcome in ("clear", "unrivalled"):
        outcome = next((doubt for doubt, holds in doubts.items() if holds), outcome)
    elif outcome == "ahead" and rival and set(unearned) >= set(models[0].terms_beyond(rival)) != set():
        outcome = "unearned"
    if is_dependent and ranking.ranked > 1:
        outcome = "dependent"
    return Verdict(
        outcome=own.outcome if own and own.outcome else outcome,
        best=models[0],
        rival=rival,
        strength=strength,
        null_wins=not (models[0].terms or supported or explained) and has_predictors and are_all_judged,
        support=support,
        supported=supported,
        unsupported=tuple(term for term in support if term not in supported + bent),
        bent=bent,
        unearned=unearned,
        matter_together=_are_needed(ranking, models, support, supported + bent)
        if supported
        else len(support) > 1 and _null_is_far_behind(ranking, models),
        leads=tuple(dict.fromkeys([*explained, *(lead for lead in ranking.leads if lead.differences)])),
        uninformative_terms=tuple(term for term in _uninformative_terms(models) if term not in supported),
        needs_another_family=ranking.c_hat > HIGHEST_C_HAT,
        distinct=ranking.candidates - len(ranking.duplicates),
        failed=failed,
        other_criteria=_upsets(ranking.other_criteria, ranking.c_hat, factor=1),
        other_c_hats=_upsets(ranking.other_c_hats, ranking.c_hat, factor=2),
        thin=thin,
        own=own,
    )


def _bent(ranking: Ranking, supported: tuple[str, ...], support: dict[str, Support]) -> tuple[str, ...]:
    terms = _terms(ranking)
    standing = [terms[name] for name in supported if name in terms]
    lines = (name for name in support if name not in supported and name in terms)
    return tuple(name for name in lines if any(curves(other, terms[name]) for other in standing))


def _strength(evidence_ratio: float) -> Strength:
    if evidence_ratio >= STRONG_RATIO:
        return "strong"
    return "moderate" if evidence_ratio >= MODERATE_RATIO else "weak"


def _by_weight(ranking: Ranking, rival: Row | None) -> Outcome:
    if ranking.ranked == 1:
        return "alone"
    if ranking.selection.weight[0] >= CLEAR_WEIGHT:
        return "clear"
    if rival is None or rival.evidence_ratio >= STRONG_RATIO:
        return "unrivalled"
    if rival.evidence_ratio >= MODERATE_RATIO:
        return "ahead"
    return "open" if rival.evidence_ratio >= TIED_RATIO else "tie"


def _is_explained(lead: Lead, models: Models) -> bool:
    """Whether a model of other terms would be a close rival, if it had the winner's structure."""
    best, other = models[0], models[lead.row]
    has_other_terms = set(best.terms) != set(other.terms)
    only_adds = set(best.terms) < set(other.terms) and lead.delta > 0
    return (
        bool(lead.differences)
        and has_other_terms
        and not only_adds
        and lead.delta < CLEAR_DELTA <= other.delta
    )


def _unearned(ranking: Ranking, models: Models, support: dict[str, Support]) -> tuple[str, ...]:
    """The terms by which alone the best model leads some other, if the data do not support them."""
    best = models[0]
    weak = {term for term in best.terms if term in support and not support[term].is_supported}
    if ranking.is_all_subsets:
        terms = _terms(ranking)
        optional = {item.term for item in ranking.importance if not item.kept} & weak
        others = [terms[term] for term in best.terms if term not in weak]
        return tuple(t for t in best.terms if t in optional and not any(needs(o, terms[t]) for o in others))
    for lead in ranking.leads:
        beyond = best.terms_beyond(models[lead.row])
        if beyond and (weak.issuperset(beyond) or lead.p_value >= SIGNIFICANT):
            return tuple(beyond)
    return ()


def _are_needed(
    ranking: Ranking, models: Models, support: dict[str, Support], standing: tuple[str, ...]
) -> bool:
    """Whether every plausible subset holds one of several doubted terms, as when two are nearly the same."""
    terms = _terms(ranking)
    held = [terms[name] for name in standing if name in terms]
    doubted = {
        t for t in support.keys() & terms.keys() - set(standing) if not any(needs(h, terms[t]) for h in held)
    }
    doubted -= {item.term for item in ranking.importance if item.kept}
    plausible = int(np.count_nonzero(ranking.selection.delta <= PLAUSIBLE_DELTA))
    if not ranking.is_all_subsets or len(doubted) < 2 or plausible == models.listed:
        return False
    return not any(doubted.isdisjoint(models[row].terms) for row in range(plausible))


def _terms(ranking: Ranking) -> dict[str, Term]:
    return {str(term): term for spec in ranking.settlement.specs for term in spec.terms}


def _null_is_far_behind(ranking: Ranking, models: Models) -> bool:
    terms = ranking.selection.terms[: models.listed]
    if NULL_TERMS not in terms:
        return False
    row = terms.index(NULL_TERMS)
    lead = next((lead for lead in ranking.leads if lead.row == row), Lead(row, (), models[row].delta, np.nan))
    return lead.delta > PLAUSIBLE_DELTA and not lead.p_value >= SIGNIFICANT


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
