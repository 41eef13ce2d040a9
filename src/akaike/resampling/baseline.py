"""What a term's summed weight would be if the term did nothing."""

from dataclasses import replace
from typing import cast
from zlib import crc32

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.model import FittedModel, Simulable
from akaike.boundary.replicates import Replicates, Sample
from akaike.formula.hierarchy import curves, is_smooth, without_term
from akaike.formula.structure import Term
from akaike.ranking.criteria import akaike_weights
from akaike.resampling.records import Effort, NoiseBaseline
from akaike.resampling.reselection import Reselection

CORRECTED_SHARE = 0.15
BRIEF_REPLICATES = 39  # the second highest is then an exact test at 5%
IN_DOUBT = (1e-4, 0.5)  # a term's p-value in the global model
TIE = 1e-6  # where every replicate gives the same weight, only rounding tells them apart


def open_terms(selection: Reselection) -> list[int]:
    """The terms that some ranked candidates hold and some do not."""
    is_open = {term.term for term in selection.ranking.importance if term.models and not term.kept}
    return [t for t, term in enumerate(selection.candidates.terms) if str(term) in is_open]


def noise_baselines(
    selection: Reselection, effort: Effort, is_brief: bool = False
) -> tuple[NoiseBaseline, ...]:
    """If it `is_brief`, only the decisions are wanted, and a term far from doubt gets few replicates."""
    if not cast(Simulable, selection.whole).can_overdisperse:  # then the replicates' own c-hat is 1
        selection = replace(selection, ranking=replace(selection.ranking, c_hat=1.0))
    candidates, tested = selection.candidates, open_terms(selection)
    terms, nulls = candidates.terms, [_without(selection.whole, candidates.terms[t]) for t in tested]
    # A line and its smooth share one predictor's weight, so that neither alone need stand out.
    smooths = [
        [s for s, term in enumerate(terms) if is_smooth(term) and curves(term, terms[t])] for t in tested
    ]

    def summed_weights(job: int, part: slice) -> Floats:
        # Seeded by name, so that the order of the terms makes no difference.
        rng = selection.rng(1, crc32(str(terms[tested[job]]).encode()), part.start)
        y = cast(Simulable, nulls[job]).simulate(rng, part.stop - part.start, selection.ranking.c_hat)
        scores = selection.scores(Replicates(Sample(y), origin=nulls[job].fit.parameters), effort)
        holds, weights = candidates.holding(tested[job]), akaike_weights(scores)
        summed = np.asarray(holds.astype(float) @ weights)
        if effort.method == "quadratic":
            tail = np.flatnonzero(summed > np.nanquantile(summed, 1 - CORRECTED_SHARE))
            summed[tail] = _corrected(selection, y[tail], scores[:, tail], holds)
        return np.stack([summed, sum((candidates.holding(s) @ weights for s in smooths[job]), summed)])

    observed = {term.term: term.summed_weight for term in selection.ranking.importance}
    baselines, pooled = {}, {}
    plain = {
        t.term for t in selection.ranking.importance if t.p_value < IN_DOUBT[0] or t.p_value > IN_DOUBT[1]
    }
    few = min(effort.replicates, BRIEF_REPLICATES) if is_brief else effort.replicates
    counts = [few if str(terms[t]) in plain else effort.replicates for t in tested]
    results = selection.in_pieces("noise baseline", summed_weights, len(tested), effort, counts=counts)
    for t, own, parts in zip(tested, smooths, results, strict=True):
        name, noise = str(terms[t]), np.hstack(parts)
        if (noise := np.minimum(noise[:, np.isfinite(noise[0])], 1)).size:
            # Weibull's quantile is the one that a further draw exceeds exactly one time in twenty.
            (median, _), (upper, both) = np.quantile(noise, [0.5, 0.95], axis=1, method="weibull").tolist()
            baselines[name] = NoiseBaseline(name, median, upper, observed[name] > upper + TIE)
            if own and sum(observed[str(terms[s])] for s in (t, *own)) > both + TIE:
                pooled[name] = [str(terms[s]) for s in (t, *own)]
    for line, family in pooled.items():
        if not any(name in baselines and baselines[name].supported for name in family):
            baselines[line] = replace(baselines[line], supported=True, with_its_smooth=True)
    return tuple(baselines.values())


def _corrected(selection: Reselection, y: Floats, scores: Floats, holds: Bools) -> Floats:
    """Refits the best model with the term and the best without it, and shifts each side by its error.

    The quadratic approximation is weakest in the upper tail, which is where the 95th percentile lies.
    """
    if not len(y):
        return np.zeros(0)
    sides, replicate = (np.flatnonzero(holds), np.flatnonzero(~holds)), np.arange(len(y))
    errors = []
    for side in sides:
        best = side[scores[side].argmin(axis=0)]
        exact = selection.exact_scores(best, replicate, Replicates(Sample(y)))
        errors.append(exact - scores[best, replicate])
    scores[sides[0]] += np.nan_to_num(errors[0] - errors[1], posinf=0, neginf=0)
    return np.asarray(holds.astype(float) @ akaike_weights(scores))


def _without(whole: FittedModel, dropped: Term) -> FittedModel:
    return whole.space.fit_model(whole.space.mask(without_term(whole.terms, dropped, whole.space.terms)))
