"""The most complete model, which gives c-hat, the noise baseline and a second opinion on intervals."""

from dataclasses import replace
from itertools import chain

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.model import FittedModel
from akaike.boundary.space import ModelSpace, lay_out_one
from akaike.errors import AkaikeError
from akaike.fitting.sets import fit_candidates
from akaike.formula.hierarchy import broadest
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Formula, RandomTerm


def choose_global(candidates: Candidates, fits: Fits, scores: Floats) -> tuple[ModelSpec, FittedModel]:
    """`scores` says which model is best, and which are ranked."""
    spec = union(candidates, int(np.argmin(scores)))
    index = _position(candidates, spec)
    try:
        if index is not None:
            model = candidates.model(fits, index)
        else:
            space, included = place(candidates, spec)
            model = space.fit_model(included)
        if _has_room(candidates, model):
            return spec, model
    except AkaikeError:  # the union is past a limit that each candidate is within
        pass
    sizes = np.where(np.isfinite(scores), fits.k, -1)
    largest = np.flatnonzero(sizes == sizes.max())
    index = int(largest[np.argmin(scores[largest])])
    return candidates.spec(index), candidates.model(fits, index)


def global_before_fitting(candidates: Candidates) -> FittedModel | None:
    """The same choice at the cost of few fits. None if no model can be fitted."""
    if subsets := candidates.subsets:
        space, included = place(candidates, union(candidates, 0))
        sizes = subsets.totals(np.ones(len(subsets.terms), dtype=int))
        largest = (subsets.included(np.flatnonzero(sizes == size)[-1:]) for size in np.unique(sizes)[::-1])
        models = map(space.fit_model, chain([included], largest))
        return next((model for model in models if _has_room(candidates, model)), None)
    fits = fit_candidates(candidates)
    scores = np.where(fits.is_sound, fits.k - fits.loglik, np.inf)
    return choose_global(candidates, fits, scores)[1] if np.isfinite(scores.min()) else None


def _has_room(candidates: Candidates, model: FittedModel) -> bool:
    return bool(model.fit.is_sound[0] and (candidates.n or np.inf) - model.fit.k[0] > 1)


def place(candidates: Candidates, spec: ModelSpec) -> tuple[ModelSpace, Bools]:
    """The space of the global model, and its terms there."""
    if candidates.subsets:
        return candidates.spaces[0], candidates.spaces[0].mask(spec.terms)
    known = [space for space in candidates.spaces if space.spec == spec]
    space = known[0] if known else lay_out_one(spec, candidates.table)
    return space, space.every_term


def _position(candidates: Candidates, spec: ModelSpec) -> int | None:
    """In doubling order, a candidate that holds every term comes last."""
    for index in [len(candidates) - 1] if candidates.subsets else range(len(candidates)):
        if replace(candidates.spec(index), name=spec.name) == spec:
            return index
    return None


def union(candidates: Candidates, best: int) -> ModelSpec:
    """The terms and random effects of all the candidates that are of the best one's form, in its family."""
    base = candidates.spaces[0 if candidates.subsets else best].spec
    specs = [s.spec for s in candidates.spaces if (s.spec.kind, s.spec.details) == (base.kind, base.details)]
    formula = _joined(base.formula, [spec.formula for spec in specs])
    parts = {
        part: _joined(own, [spec.parts[part] for spec in specs if part in spec.parts])
        for part, own in base.parts.items()
    }
    whole = replace(base, name="global", formula=formula, parts=parts)
    return next((spec for spec in specs if _same_but_for_order(spec, whole)), whole)


def _joined(base: Formula, formulas: list[Formula]) -> Formula:
    terms = list(dict.fromkeys(term for formula in formulas for term in formula.terms))
    return replace(
        base,
        intercept=any(formula.intercept for formula in formulas),
        terms=tuple(broadest(terms)),
        random=_merged([term for formula in formulas for term in formula.random]),
    )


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
