"""Whether each term's hazard ratio stays the same over time: Grambsch and Therneau's (1994) score test.

As in R's `cox.zph`, time is measured by the Kaplan-Meier curve.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.checks.records import Check
from akaike.checks.subject import p_text
from akaike.design.by_group import summing
from akaike.errors import listed
from akaike.formula.structure import Term
from akaike.frame import variables
from akaike.kinds.risk_sets.likelihood import Risks
from akaike.kinds.risk_sets.outcomes import Outcomes

if TYPE_CHECKING:
    from akaike.kinds.risk_sets.space import Space

DOUBTFUL_P, FAILED_P = 0.015, 0.005  # for all terms together; with few events the test is liberal
NAME = "proportional hazards"


def proportional_hazards(space: "Space", risks: Risks, free: Bools) -> Iterator[Check]:
    if not (found := drifts(space, risks, free)):
        return
    adjusted = {term: 1 - (1 - p_value) ** len(found) for term, p_value in found.items()}
    worst = min(adjusted, key=adjusted.__getitem__)
    if (p_value := adjusted[worst]) >= DOUBTFUL_P:
        message = f"No hazard ratio of the best model clearly changes over time ({p_text(p_value)})."
        yield Check(NAME, "pass", p_value, message)
        return
    way_out = (
        "Split the follow-up into periods with Surv(start, stop, event), and let it interact with the period."
    )
    if len(worst.variables) == 1 and variables.is_factor(worst.variables[0], space.table):
        way_out += f" If {worst} need only be allowed for, write strata({worst}) in its place."
    message = (
        f"The hazard ratio of {listed(term for term, own in adjusted.items() if own < DOUBTFUL_P)} changes "
        f"over time ({p_text(p_value)}), so the one given is only an average over the follow-up. {way_out}"
    )
    yield Check(NAME, "fail" if p_value < FAILED_P else "note", p_value, message)


def drifts(space: "Space", risks: Risks, free: Bools) -> dict[Term, float]:
    """Each term's p-value for a coefficient that moves with time."""
    events, term_of = space.sets.events, space.design.term_of[free]
    time = _share_gone(space.outcomes, space.outcomes.stop[events])
    time = (time - time.mean())[:, None]
    plain, shared, own = (risks.information(space.products, time**j)[0][np.ix_(free, free)] for j in range(3))
    carried = shared @ np.linalg.pinv(plain, hermitian=True)
    variance = own - carried @ shared
    scores = risks.scores(time)[:, free] - risks.scores()[:, free] @ carried.T
    if space.clusters:
        sums = summing(space.clusters.codes) @ scores
        variance = sums.T @ sums
    # The fitted columns are mixtures, and each term is to be tested as it was written.
    written = np.linalg.inv(space.design.transform[np.ix_(free, free)])
    written /= np.linalg.norm(written, axis=0)
    score, variance, found = scores.sum(axis=0) @ written, written.T @ variance @ written, {}
    for t in np.unique(term_of):
        values, vectors = np.linalg.eigh(variance[np.ix_(term_of == t, term_of == t)])
        if (is_kept := values > 1e-4).any():
            statistic = np.sum((score[term_of == t] @ vectors[:, is_kept]) ** 2 / values[is_kept])
            found[space.terms[t]] = float(scipy.special.chdtrc(is_kept.sum(), statistic))
    return found


def _share_gone(outcomes: Outcomes, times: Floats) -> Floats:
    """One minus the Kaplan-Meier curve of all the strata together, just before each event."""
    moments, moment, counts = np.unique(times, return_inverse=True, return_counts=True)
    entered, left = (np.searchsorted(np.sort(own), moments) for own in (outcomes.start, outcomes.stop))
    return np.asarray(1 - np.cumprod(np.append(1, 1 - counts / (entered - left)))[moment])
