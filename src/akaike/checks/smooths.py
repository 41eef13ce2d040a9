"""How wiggly the smooths came out, and whether their bases held them back."""

from collections.abc import Iterator

import numpy as np

from akaike.checks.records import Check, SmoothSummary
from akaike.checks.subject import Subject, advised
from akaike.errors import listed
from akaike.formula.hierarchy import is_smooth
from akaike.formula.smooths import smooth_of
from akaike.repairs.remedies import Remedy

NEGLIGIBLE_BEND = 0.05  # in effective df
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
        SmoothSummary(subject.ranking.selection.model[row], str(term), edf, size, bend < NEGLIGIBLE_BEND)
        for row in smooth_rows(subject)
        for term, edf, size, bend in subject.model(row).smooths()
    )


def smooth_checks(subject: Subject, summaries: tuple[SmoothSummary, ...]) -> Iterator[Check]:
    if lines := [smooth for smooth in summaries if smooth.is_line]:
        which = listed(f"{smooth.term} in '{smooth.model}'" for smooth in lines)
        message = f"The data give no reason to bend {which}: the fit is that of a straight line."
        yield Check("straight smooths", "note", len(lines), message)
    for row in smooth_rows(subject)[:1]:
        yield from _basis_size(subject, row)


def _basis_size(subject: Subject, row: int) -> Iterator[Check]:
    """Refits the leading smooth model with bases twice the size."""
    spec, adviser = subject.spec(row), subject.adviser(row)
    smooths = list(filter(None, map(smooth_of, spec.formula.terms)))
    remedy = Remedy(
        terms=tuple(smooth.doubled().term for smooth in smooths),
        in_place_of=tuple(smooth.term for smooth in smooths),
    )
    gain = float(np.maximum(adviser.gain(remedy), 0))
    if np.isnan(gain):
        message = f"'{spec.name}' could not be refitted with larger bases, so their size is untested."
        yield Check("basis size", "note", gain, message)
    elif gain < WORTHWHILE_GAIN:
        message = (
            f"Doubling the basis of each smooth in '{spec.name}' brings no real gain, so it was large enough."
        )
        yield Check("basis size", "pass", gain, message)
    else:
        message = (
            f"Doubling the basis of each smooth in '{spec.name}' lowers {subject.ranking.criterion} by "
            f"{gain:.1f}, so the data bend more than it allows."
        )
        yield advised("basis size", "fail", gain, message, adviser.best_of([remedy]))
