"""Whether what the best model credits to the animal is really an effect on its detection."""

from collections.abc import Iterator
from dataclasses import dataclass

import scipy

from akaike.boundary.model import FittedModel
from akaike.boundary.space import lay_out_one
from akaike.checks.subject import Subject
from akaike.formula.hierarchy import needs
from akaike.formula.structure import Term
from akaike.kinds.detection import DETECTION

LEVEL = 0.05
MOST_TESTED = 12
# By whether the state needs it once detection has it, and whether detection needs it once the state has it.
VERDICTS = {(True, False): "state", (True, True): "both", (False, True): DETECTION, (False, False): "either"}


@dataclass(frozen=True)
class Attribution:
    """Of a term for the site that the ranking never tried in detection."""

    term: Term  # without its part
    terms: tuple[Term, ...]  # it, and those that need it, in every part but detection
    moved: tuple[Term, ...]  # what detection was given
    acts_on: str  # one of VERDICTS
    p_detection: float  # of adding it to detection
    p_state: float  # of then dropping it from the state

    @property
    def is_likelier_detection(self) -> bool:
        """Whether the state can do without it, and needs it less than detection does."""
        return self.p_state >= max(LEVEL, self.p_detection)


def attributions(subject: Subject, best: FittedModel) -> Iterator[Attribution]:
    held = list(best.terms)
    tried = subject.candidates.terms if subject.candidates.subsets else held
    of_state = {term: term.of_part("") for term in held if term.part != DETECTION}
    main = dict.fromkeys(bare for term, bare in of_state.items() if not any(needs(term, t) for t in held))

    def fitted(terms: list[Term]) -> FittedModel:
        space = lay_out_one(best.spec.with_terms(dict.fromkeys(terms)), best.space.table)
        return space.fit_model(space.every_term)

    def p_value(simpler: FittedModel, fuller: FittedModel) -> float:
        ratio = max(2 * float(fuller.fit.loglik[0] - simpler.fit.loglik[0]), 0) / subject.ranking.c_hat
        return float(scipy.special.chdtrc(max(fuller.fit.k[0] - simpler.fit.k[0], 1), ratio))

    for term in [term for term in main if term.of_part(DETECTION) not in tried][:MOST_TESTED]:
        family = tuple(own for own, bare in of_state.items() if bare == term or needs(bare, term))
        rest = [other for other in held if other not in family]
        # Powers go with their line. Interactions would need terms that detection may lack.
        moved = tuple(dict.fromkeys(t.of_part(DETECTION) for t in family if t.columns == term.columns))
        if not all(f.intercept or f.terms for f in best.spec.with_terms(rest).formulas):
            continue
        if p_value(fitted(rest), best) >= LEVEL:
            continue
        both = fitted([*held, *moved])
        on_detection, on_state = p_value(best, both), p_value(fitted([*rest, *moved]), both)
        acts_on = VERDICTS[on_state < LEVEL, on_detection < LEVEL]
        yield Attribution(term, family, moved, acts_on, on_detection, on_state)
