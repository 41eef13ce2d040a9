"""An analysis in brief, for the pages that list many."""

import math
from collections.abc import Iterator
from dataclasses import replace

from akaike.averaging.records import Averages, Effect
from akaike.index.records import EffectSize, Outcome
from akaike.report.context import brief_findings, headline
from akaike.report.findings import Findings
from akaike.report.models import Models
from akaike.report.stories import direction, in_telling_order, interactions, supported_columns
from akaike.report.verdict import judge

_MOST_SUPPORT_COLUMNS = 40


def outcome_of(findings: Findings, blank: Outcome) -> Outcome:
    ranking = findings.ranking
    selection = ranking.selection
    best = selection.model[0]
    if ranking.is_all_subsets:
        support = [(term.term, term.summed_weight) for term in ranking.importance if not term.kept]
    else:
        support = list(zip(selection.model, selection.weight[: ranking.ranked], strict=False))
    is_one_of_many = bool(blank.label)
    return replace(
        blank,
        verdict=headline(findings),
        best=best,
        best_name=Models(ranking, findings.label).full(best),
        weight=float(selection.weight[0]),
        criterion=ranking.criterion,
        is_all_subsets=ranking.is_all_subsets,
        failed_checks=[check.check for check in findings.checks.items if check.status == "fail"],
        changed=findings.changes.run_times[-1] if findings.changes else "",
        support={name: float(weight) for name, weight in support[:_MOST_SUPPORT_COLUMNS]},
        above_noise=findings.supported if ranking.is_all_subsets else None,
        rows_used=findings.summary.rows_used,
        rows_lost=findings.summary.rows_read - findings.summary.rows_used,
        family=selection.family[0],
        is_repaired=findings.repairs.repaired is not None,
        findings=brief_findings(findings) if is_one_of_many else "",
        effects=list(_effect_sizes(findings.conclusive))[:_MOST_SUPPORT_COLUMNS] if is_one_of_many else [],
    )


def _effect_sizes(findings: Findings) -> Iterator[EffectSize]:
    averages, label = findings.averages, findings.label
    terms = judge(findings).supported
    supported, interacting = supported_columns(averages, terms), interactions(averages, terms)
    has_several = len({effect.outcome.name for effect in averages.effects}) > 1
    for effect in (*averages.effects, *_simple_effects(averages)):
        outcome, own = effect.outcome, {effect.predictor, *effect.within}
        sets = [columns for same, columns in supported if same == outcome and effect.predictor in columns]
        words = [
            label(effect.predictor),
            f"{effect.end} against {effect.start}" if effect.span == "levels" else "",
            *(f"where {label(column)} is {at}" for column, at in zip(effect.within, effect.at, strict=True)),
            f"on {outcome.name} {outcome.level}".strip() if has_several or outcome.level else "",
        ]
        numbers = effect.estimate, effect.lower, effect.upper
        if outcome.ratio:
            numbers = effect.ratio, effect.ratio_lower, effect.ratio_upper
        crossed = [c for same, c in interacting if same == outcome and effect.predictor in c]
        others = list(
            dict.fromkeys(label(column) for columns in crossed for column in columns if column not in own)
        )
        yield EffectSize(
            name=", ".join(filter(None, words)),
            scale=outcome.ratio or "difference",
            numbers=[number if math.isfinite(number) else None for number in numbers],
            direction=direction(effect) if sets and not others else 0,
            depends_on=others,
            is_wanted=not effect.within or any(own == set(columns) for columns in sets),
        )


def _simple_effects(averages: Averages) -> Iterator[Effect]:
    """Within the levels of one factor, which mean the same in every analysis, and each pair one way round."""
    references = {effect.predictor: effect.start for effect in averages.effects if effect.span == "levels"}
    pairs = {tuple(in_telling_order(i.columns, averages.effects)) for i in averages.influences}
    for effect in averages.contrasts:
        is_told = (effect.predictor, *effect.within) in pairs and len(effect.within) == 1
        is_from_reference = references.get(effect.predictor, effect.start) == effect.start
        if is_told and is_from_reference and effect.within[0] in references and not effect.is_difference:
            yield effect
