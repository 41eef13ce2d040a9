"""Whether what the best model credits to the animal is really an effect on its detection."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import scipy

from akaike.boundary.model import FittedModel
from akaike.boundary.space import lay_out_one
from akaike.checks.subject import Subject
from akaike.formula.hierarchy import needs
from akaike.formula.structure import Term
from akaike.kinds.detection import DETECTION

LEVEL = 0.05
MOST_TESTED = 12


@dataclass(frozen=True)
class Attribution:
    """Of a term for the site that the ranking never tried in detection."""

    term: Term
    acts_on: Literal["state", "both", "detection", "either"]
    p_detection: float  # of adding it to detection
    p_state: float  # of then dropping it from the state


def attributions(subject: Subject, best: FittedModel) -> Iterator[Attribution]:
    held = list(best.terms)
    tried = subject.candidates.terms if subject.candidates.subsets else held
    main = [term for term in held if not term.part and not any(needs(term, other) for other in held)]

    def fitted(terms: list[Term]) -> FittedModel:
        space = lay_out_one(best.spec.with_terms(terms), best.space.table)
        return space.fit_model(space.every_term)

    def p_value(simpler: FittedModel, fuller: FittedModel) -> float:
        ratio = max(2 * float(fuller.fit.loglik[0] - simpler.fit.loglik[0]), 0) / subject.ranking.c_hat
        return float(scipy.special.chdtrc(max(fuller.fit.k[0] - simpler.fit.k[0], 1), ratio))

    for term in [term for term in main if term.of_part(DETECTION) not in tried][:MOST_TESTED]:
        family = [other for other in held if other == term or needs(other, term)]
        rest = [other for other in held if other not in family]
        # Powers go with their line. Interactions would need terms that detection may lack.
        moved = [other.of_part(DETECTION) for other in family if other.columns == term.columns]
        if not (rest or best.spec.formula.intercept) or p_value(fitted(rest), best) >= LEVEL:
            continue
        both = fitted(list(dict.fromkeys(held + moved)))
        on_detection, on_state = p_value(best, both), p_value(fitted(list(dict.fromkeys(rest + moved))), both)
        if on_state < LEVEL:
            yield Attribution(term, "both" if on_detection < LEVEL else "state", on_detection, on_state)
        else:
            yield Attribution(term, "detection" if on_detection < LEVEL else "either", on_detection, on_state)
