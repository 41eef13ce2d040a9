"""What a term's summed weight would be if the term did nothing."""

from zlib import crc32

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.formula.hierarchy import curves, is_smooth, needs
from akaike.formula.structure import Term
from akaike.kinds.regression.estimation.model import FittedModel
from akaike.kinds.regression.fitting.batch import Sample
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.ranking.criteria import akaike_weights
from akaike.resampling.records import Effort, NoiseBaseline
from akaike.resampling.reselection import Replicates, Reselection

CORRECTED_SHARE = 0.15
TIE = 1e-6  # where every replicate gives the same weight, only rounding tells them apart


def open_terms(selection: Reselection) -> list[int]:
    """The terms that some ranked candidates hold and some do not."""
    is_open = {term.term for term in selection.ranking.importance if term.models and not term.kept}
    return [t for t, term in enumerate(selection.candidates.terms) if str(term) in is_open]


def noise_baselines(selection: Reselection, effort: Effort) -> tuple[NoiseBaseline, ...]:
    candidates, tested = selection.candidates, open_terms(selection)
    nulls = [_without(selection.whole, candidates.terms[t]) for t in tested]

    def summed_weights(job: int, part: slice) -> Floats:
        # Seeded by name, so that the order of the terms makes no difference.
        rng = selection.rng(1, crc32(str(candidates.terms[tested[job]]).encode()), part.start)
        y = simulate(nulls[job], rng, part.stop - part.start, selection.ranking.c_hat)
        scores, holds = (
            selection.scores(Replicates(Sample(y), origin=nulls[job].parameters), effort),
            candidates.holding(tested[job]),
        )
        summed = np.asarray(holds.astype(float) @ akaike_weights(scores))
        if effort.method == "quadratic":
            tail = np.flatnonzero(summed > np.nanquantile(summed, 1 - CORRECTED_SHARE))
            summed[tail] = _corrected(selection, y[tail], scores[:, tail], holds)
        return summed

    observed = {term.term: term.summed_weight for term in selection.ranking.importance}
    baselines = []
    for t, parts in zip(
        tested,
        selection.in_pieces("noise baseline", summed_weights, len(tested), effort),
        strict=True,
    ):
        name, noise = str(candidates.terms[t]), np.concatenate(parts)
        if (noise := noise[np.isfinite(noise)]).size:
            # Weibull's quantile is the one that a further draw exceeds exactly one time in twenty.
            median, upper = np.quantile(np.minimum(noise, 1), [0.5, 0.95], method="weibull").tolist()
            baselines.append(NoiseBaseline(name, median, upper, observed[name] > upper + TIE))
    return tuple(baselines)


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
    """The global model without a term and those that need it. A smooth falls back on its line."""
    terms = whole.blueprint.mean.terms
    held = {term for term, is_in in zip(terms, whole.included[0], strict=True) if is_in}
    kept = {
        term
        for term in held
        if not (term == dropped or needs(term, dropped) or (is_smooth(term) and curves(term, dropped)))
    }
    if is_smooth(dropped) and dropped in held:
        kept |= {term for term in terms if curves(dropped, term)}
    included = np.array([[term in kept for term in terms]])
    return FittedModel(whole.blueprint, included, fit_batch(batch_of(whole.blueprint, included)))


def simulate(model: FittedModel, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
    """New responses on the same design, with new random effects."""
    blueprint, sides = model.blueprint, list(model.sides)
    eta = model.fixed_eta.repeat(count, axis=0)
    for grouping, root in zip(blueprint.groupings, blueprint.roots(model.parameters), strict=True):
        effects = rng.standard_normal((count, grouping.count, root.shape[1]))
        eta += np.vecdot(effects[:, grouping.codes], grouping.matrix @ root[0])
    if blueprint.is_least_squares:  # the maximum-likelihood sigma is too small
        sides[0] = sides[0] + 0.5 * np.log(len(blueprint.fitted) / max(model.residual_df, 1))
    return blueprint.distribution.simulate(rng, eta, blueprint.response.trials, sides, c_hat)
