"""An analysis in one line, for the pages that list many."""

from dataclasses import replace

from akaike.index.records import Outcome
from akaike.report.context import headline
from akaike.report.findings import Findings
from akaike.report.models import Models

_MOST_SUPPORT_COLUMNS = 40


def outcome_of(findings: Findings, blank: Outcome) -> Outcome:
    ranking = findings.ranking
    selection = ranking.selection
    best = selection.model[0]
    if ranking.is_all_subsets:
        support = [(term.term, term.summed_weight) for term in ranking.importance if not term.kept]
    else:
        support = list(zip(selection.model, selection.weight[: ranking.ranked], strict=False))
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
    )
