"""The most complete model, which gives c-hat, the noise baseline and a second opinion on intervals."""

from dataclasses import replace

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import are_alternatives, is_smooth
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import RandomTerm, Term
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.model import FittedModel, fitted_candidate
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.ranking.records import Dispersion, Ranking


def choose_global(candidates: Candidates, fits: Fits, scores: Floats) -> tuple[ModelSpec, FittedModel]:
    """`scores` says which model is best, and which are ranked."""
    spec = _union(candidates, int(np.argmin(scores)))
    index = _position(candidates, spec)
    try:
        if index is not None:
            model = fitted_candidate(candidates, fits, index)
        else:
            blueprint, included = _place(candidates, spec)
            model = FittedModel(blueprint, included, fit_batch(batch_of(blueprint, included)))
        if model.fit.is_sound[0] and candidates.n - model.fit.k[0] > 1:
            return spec, model
    except AkaikeError:  # the union is past a limit that each candidate is within
        pass
    sizes = np.where(np.isfinite(scores), fits.k, -1)
    largest = np.flatnonzero(sizes == sizes.max())
    index = int(largest[np.argmin(scores[largest])])
    return candidates.spec(index), fitted_candidate(candidates, fits, index)


def global_model(candidates: Candidates, ranking: Ranking) -> FittedModel:
    return FittedModel(*_place(candidates, ranking.global_spec), ranking.global_fit)


def dispersion_of(model: FittedModel) -> Dispersion:
    statistic, df = float(np.sum(model.pearson**2)), model.residual_df
    if df < 0.5:
        return Dispersion(np.nan, 0, np.nan)
    return Dispersion(statistic / df, df, float(scipy.special.chdtrc(df, statistic)))


def _place(candidates: Candidates, spec: ModelSpec) -> tuple[Blueprint, Bools]:
    if candidates.subsets:
        return candidates.blueprints[0], np.array(
            [[t in spec.formula.terms for t in candidates.terms]], dtype=bool
        )
    known = [blueprint for blueprint in candidates.blueprints if blueprint.spec == spec]
    blueprint = known[0] if known else Blueprint(spec, candidates.table)
    return blueprint, blueprint.every_term


def _position(candidates: Candidates, spec: ModelSpec) -> int | None:
    """In doubling order, a candidate that holds every term comes last."""
    for index in [len(candidates) - 1] if candidates.subsets else range(len(candidates)):
        if replace(candidates.spec(index), name=spec.name) == spec:
            return index
    return None


def _union(candidates: Candidates, best: int) -> ModelSpec:
    specs = [blueprint.spec for blueprint in candidates.blueprints]
    base = specs[0 if candidates.subsets else best]
    terms = list(dict.fromkeys(term for spec in specs for term in spec.formula.terms))
    kept: list[Term] = []
    for term in sorted(terms, key=lambda t: -float(t.variables[0].arguments[1].text) if is_smooth(t) else 0):
        if not any(are_alternatives(term, other) for other in kept):
            kept.append(term)
    formula = replace(
        base.formula,
        intercept=any(spec.formula.intercept for spec in specs),
        terms=tuple(term for term in terms if term in kept),
        random=_merged([term for spec in specs for term in spec.formula.random]),
    )
    union = replace(base, name="global", formula=formula)
    alike = [spec for spec in specs if _same_but_for_order(spec, union)]
    return alike[0] if alike else union


def _same_but_for_order(spec: ModelSpec, union: ModelSpec) -> bool:
    one, other = spec.formula, union.formula
    is_alike = set(one.terms) == set(other.terms) and set(one.random) == set(other.random)
    reordered = replace(one, terms=other.terms, random=other.random)
    return is_alike and replace(spec, name=union.name, formula=reordered) == union


def _merged(terms: list[RandomTerm]) -> tuple[RandomTerm, ...]:
    """A group's effects are correlated if any model has them so."""
    merged: list[RandomTerm] = []
    for group in dict.fromkeys(term.group for term in terms):
        own = list(dict.fromkeys(term for term in terms if term.group == group))
        if any(term.intercept + len(term.slopes) > 1 for term in own):
            slopes = tuple(dict.fromkeys(slope for term in own for slope in term.slopes))
            own = [RandomTerm(group, any(term.intercept for term in own), slopes)]
        merged += own
    return tuple(merged)
