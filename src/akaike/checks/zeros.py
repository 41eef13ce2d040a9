"""Observed against expected zeros, and against expected counts."""

from collections.abc import Iterator

import numpy as np

from akaike.checks.records import Check, Rootogram
from akaike.checks.simulation import Simulation
from akaike.checks.subject import Subject, advised, p_text
from akaike.repairs.scatter import excess_zeros, other_families, zero_remedies

TOO_MANY_P, TOO_FEW_P = 0.025, 0.01
NOTABLE_SHARE = 0.01  # of the rows
MOST_BARS = 30


def zeros(subject: Subject, simulation: Simulation) -> Iterator[Check]:
    model, response, count = simulation.model, subject.candidates.response, len(subject.candidates.table)
    if model.family.kind == "continuous" or (model.family.takes_trials and response.trials is None):
        return
    observed = int(np.sum(response.y == 0))
    gap, p_value = excess_zeros(model)
    expected = observed - gap
    ratio = observed / expected if expected > 0.05 else None
    facts = (
        f"The data have {observed:,} zero{'s' * (observed != 1)}, and the best model expects {expected:,.1f}."
    )
    if p_value > (TOO_MANY_P if gap > 0 else TOO_FEW_P) or abs(gap) < NOTABLE_SHARE * count:
        yield Check("zeros", "pass", ratio, facts)
        return
    # Under a quasi criterion the draws are overdispersed, which makes more zeros by itself.
    if subject.ranking.c_hat > 1 and gap > 0 and observed <= count * np.mean(simulation.draws == 0):
        message = f"{facts} The overdispersion alone explains the excess."
        yield advised("zeros", "note", ratio, message, subject.adviser().best_of(other_families(model)))
        return
    advice = subject.adviser().best_of(zero_remedies(model, gap > 0))
    message = f"{facts} That is {'more' if gap > 0 else 'fewer'} than chance explains ({p_text(p_value)})."
    yield advised("zeros", "fail", ratio, message, advice)


def rootogram(subject: Subject, simulation: Simulation) -> Rootogram | None:
    if not simulation.model.family.is_count:
        return None
    y = subject.candidates.response.y
    highest = max(float(np.quantile(y, 0.99)), 3)
    width = np.ceil((highest + 1) / MOST_BARS)
    edges = np.arange(0, highest + width + 1, width) - 0.5
    expected = np.histogram(simulation.plain_draws, edges)[0] * len(y) / simulation.draws.size
    return Rootogram(edges[:-1] + 0.5, np.histogram(y, edges)[0].astype(float), expected)
