"""Tests between nested models: named ones, and the global model without each term."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import scipy

from akaike.arrays import Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.model import Dispersion, FittedModel
from akaike.boundary.scores import HasScores
from akaike.boundary.space import fit_spec
from akaike.formula.hierarchy import is_smooth, with_term, without_term
from akaike.formula.structure import Term
from akaike.ranking.criteria import Criterion
from akaike.ranking.records import LikelihoodRatio

SIGNIFICANT = 0.05
MOST_HOLDERS = 50  # the leading models that are searched for a term which the global model lacks


@dataclass(frozen=True)
class Tester:
    candidates: Candidates
    fits: Fits
    criterion: Criterion
    dispersion: Dispersion | None

    def test(self, simpler: FittedModel, fuller: FittedModel, names: tuple[str, str]) -> LikelihoodRatio:
        return likelihood_ratio(simpler, fuller, self.criterion, self.dispersion, names)

    def between_named(self, ranked: Ints) -> tuple[LikelihoodRatio, ...]:
        """Between each named model and those nested directly in it."""
        candidates, k = self.candidates, self.fits.k
        if candidates.subsets:
            return ()
        plain = sorted(int(i) for i in ranked if not any(map(is_smooth, candidates.spaces[i].terms)))
        pairs = {(s, f) for s in plain for f in plain if candidates.is_nested(s, f) and k[s] < k[f]}
        direct = [(s, f) for s, f in sorted(pairs) if not any({(s, m), (m, f)} <= pairs for m in plain)]
        return tuple(self.between(*pair) for pair in direct)

    def between(self, simpler: int, fuller: int) -> LikelihoodRatio:
        one, other = self.candidates.names(np.array([simpler, fuller]))
        small, large = (self.candidates.model(self.fits, index) for index in (simpler, fuller))
        return self.test(small, large, (one, other))

    def of_term(self, term: Term, whole: FittedModel, ranked: Ints) -> LikelihoodRatio | None:
        """Drops it, with whatever needs it, from the global model, or else from the best that has it."""
        fuller = self.holding(whole, held) if term in (held := with_term(whole.terms, term)) else None
        if fuller is None:
            others = (self.candidates.model(self.fits, int(index)) for index in ranked[:MOST_HOLDERS])
            fuller = next((model for model in others if term in model.terms), None)
        if fuller is None:
            return None
        simpler = self.holding(fuller, without_term(fuller.terms, term, self.candidates.terms))
        if simpler is None or (simpler.fit.k[0] >= fuller.fit.k[0] and not is_smooth(term)):
            return None
        return self.test(simpler, fuller, ("", ""))

    def holding(self, model: FittedModel, terms: Collection[Term]) -> FittedModel | None:
        """The model of the same structure with these terms: a candidate if possible. None if it fails."""
        if set(terms) == set(model.terms):
            return model
        if (index := self.candidates.find(model.space, terms)) >= 0:
            other = self.candidates.model(self.fits, index)
        elif not model.space.can_drop_terms:
            return None
        elif self.candidates.subsets:
            other = model.space.fit_model(model.space.mask(terms))
        else:
            return with_terms(model, terms)
        return other if other.fit.is_sound[0] else None


def likelihood_ratio(
    simpler: FittedModel,
    fuller: FittedModel,
    criterion: Criterion,
    dispersion: Dispersion | None,
    names: tuple[str, str] = ("", ""),
) -> LikelihoodRatio:
    ratio = max(2 * float(fuller.fit.loglik[0] - simpler.fit.loglik[0]), 0.0) / criterion.c_hat
    tested = set(fuller.terms) - set(simpler.terms)
    df = max(fuller.test_df - simpler.test_df, 1.0) + fuller.search_df(tested)
    if isinstance(fuller, HasScores) and (robust := fuller.robust_test(tested)):
        statistic, denominator = robust
    elif replication := fuller.replication(tested):
        statistic, denominator = np.expm1(ratio / replication.units) * replication.df / df, replication.df
    elif criterion.is_quasi:
        statistic, denominator = ratio / df, dispersion.df if dispersion else 0
    else:
        statistic, denominator = ratio, 0
    facts = *names, ratio * criterion.c_hat, round(df)
    if 0 < denominator < np.inf:
        p_value = scipy.special.fdtrc(df, denominator, statistic)
        return LikelihoodRatio(*facts, "F", float(statistic), float(p_value))
    return LikelihoodRatio(*facts, "chi-square", ratio, float(scipy.special.chdtrc(df, ratio)))


def with_terms(model: FittedModel, terms: Collection[Term]) -> FittedModel | None:
    return fit_spec(model.spec.with_terms(terms), model.space.table)
