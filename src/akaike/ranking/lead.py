"""Why the best model leads: by its terms, or by its family, random effects or correlation."""

from dataclasses import replace

import numpy as np
import scipy

from akaike.boundary.model import FittedModel
from akaike.boundary.space import fit_spec
from akaike.ranking.likelihood_ratios import Tester
from akaike.ranking.records import Lead, Selection

MOST_RIVALS = 12


def leads(tester: Tester, selection: Selection, ranked: int) -> tuple[Lead, ...]:
    """Over each of the leading named models. Subsets all have one structure, and a baseline judges them."""
    candidates = tester.candidates
    if candidates.subsets:
        return ()
    best, *rivals = (
        candidates.model(tester.fits, int(i)) for i in selection.index[:ranked][: MOST_RIVALS + 1]
    )
    found = []
    for row, rival in enumerate(rivals, 1):
        differences = _differences(best, rival)
        alike = _in_structure_of(best, rival) if differences else rival
        lead = Lead(row, differences, np.nan, np.nan)
        if alike is not None:
            score = tester.criterion.score(alike.fit.loglik, alike.fit.k, candidates.n)[0]
            lead = _tested(replace(lead, delta=float(score - selection.score[0])), tester, alike, best)
        found.append(lead)
    return tuple(found)


def _tested(lead: Lead, tester: Tester, rival: FittedModel, best: FittedModel) -> Lead:
    added = set(best.terms) - set(rival.terms)
    if rival.space.structure.context != best.space.structure.context or not set(rival.terms) < set(
        best.terms
    ):
        return lead
    test, replication = tester.test(rival, best, ("", "")), best.replication(added)
    if replication is None or replication.units >= tester.candidates.n:
        return replace(lead, p_value=test.p_value)
    # AICc corrects for few rows, and knows nothing of few groups.
    honest_delta = float(scipy.special.chdtri(test.df, test.p_value) - 2 * test.df)
    return replace(lead, p_value=test.p_value, groups=round(replication.units), honest_delta=honest_delta)


def _differences(winner: FittedModel, other: FittedModel) -> tuple[str, ...]:
    best, rival = winner.space.spec, other.space.spec
    # A curve's parts are its parameters, which only differ in their terms.
    parts = best.parts | rival.parts if winner.space.can_drop_terms and other.space.can_drop_terms else {}
    differences = {
        "family": (best.family, best.link) != (rival.family, rival.link),
        "random effects": set(best.formula.random) != set(rival.formula.random),
        **{part: part not in best.parts or part not in rival.parts for part in parts},
        "correlation": best.options.get("correlation") != rival.options.get("correlation"),
    }
    return tuple(name for name, differs in differences.items() if differs)


def _in_structure_of(best: FittedModel, rival: FittedModel) -> FittedModel | None:
    """The rival's terms, and all else from the winner. A curve's terms cannot be moved to another model."""
    own, other = best.space.spec, rival.space.spec
    if best.space.can_drop_terms and rival.space.can_drop_terms:
        formula = replace(other.formula, random=own.formula.random)
        parts = {part: other.parts.get(part, same) for part, same in own.parts.items()}
        spec = replace(own, formula=formula, parts=parts)
    elif _differences(best, rival) == ("family",):
        spec = replace(other, family=own.family)
    else:
        return None
    return fit_spec(spec, best.space.table)
