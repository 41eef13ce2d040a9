"""How wiggly the smooths came out, and whether their bases held them back."""

from collections.abc import Iterator

import numpy as np

from akaike.checks.records import Check, SmoothSummary
from akaike.checks.subject import Subject, advised
from akaike.errors import listed
from akaike.formula.hierarchy import is_smooth
from akaike.formula.structure import Expression, Term
from akaike.repairs.remedies import Remedy

LINE_EDF = 1.05
WORTHWHILE_GAIN = 4
MOST_SUBSETS, MOST_NAMED = 3, 20


def smooth_rows(subject: Subject) -> list[int]:
    """The leading rows of the selection table that have a smooth."""
    candidates, index = subject.candidates, subject.ranking.selection.index[: len(subject.ranked_rows)]
    has_smooth = np.zeros(len(index), dtype=bool)
    for t, term in enumerate(candidates.terms):
        if is_smooth(term):
            has_smooth |= candidates.holding(t)[index]
    return [
        int(row) for row in np.flatnonzero(has_smooth)[: MOST_SUBSETS if candidates.subsets else MOST_NAMED]
    ]


def smooth_summaries(subject: Subject) -> tuple[SmoothSummary, ...]:
    return tuple(
        SmoothSummary(subject.ranking.selection.model[row], str(term), edf, size, edf < LINE_EDF)
        for row in smooth_rows(subject)
        for term, edf, size in subject.model(row).smooths()
    )


def smooth_checks(subject: Subject, summaries: tuple[SmoothSummary, ...]) -> Iterator[Check]:
    if lines := [smooth for smooth in summaries if smooth.is_line]:
        which = listed(f"{smooth.term} in '{smooth.model}'" for smooth in lines)
        message = f"The data give no reason to bend {which}: the fit is that of a straight line."
        yield Check("straight smooths", "note", len(lines), message)
    for row in smooth_rows(subject)[:1]:
        yield _basis_size(subject, row)


def _basis_size(subject: Subject, row: int) -> Check:
    """Refits the leading smooth model with bases twice the size."""
    spec, adviser = subject.spec(row), subject.adviser(row)
    smooths = tuple(filter(is_smooth, spec.formula.terms))
    remedy = Remedy(terms=tuple(map(_doubled, smooths)), in_place_of=smooths)
    gain = float(np.fmax(adviser.gain(remedy), 0))
    if gain < WORTHWHILE_GAIN:
        message = (
            f"Doubling the basis of each smooth in '{spec.name}' brings no real gain, so it was large enough."
        )
        return Check("basis size", "pass", gain, message)
    message = (
        f"Doubling the basis of each smooth in '{spec.name}' lowers {subject.ranking.criterion} by "
        f"{gain:.1f}, so the data bend more than it allows."
    )
    return advised("basis size", "fail", gain, message, adviser.best_of([remedy]))


def _doubled(term: Term) -> Term:
    subject, size = term.variables[0].arguments
    return Term((Expression("call", "s", (subject, Expression("number", str(2 * int(size.text))))),))
