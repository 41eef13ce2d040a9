"""How well the whole procedure predicts rows that it has not seen."""

from itertools import chain
from typing import cast

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.replicates import Resamplable
from akaike.boundary.space import ModelSpace
from akaike.ranking.criteria import akaike_weights
from akaike.ranking.selection import best_first
from akaike.resampling.records import Effort, PredictiveScore
from akaike.resampling.reselection import Reselection
from akaike.resampling.stability import weighted

FOLDS = 10
MOST_AVERAGED = 100  # models refitted for each fold's average
COVERED = 0.999
STRATEGIES = ("average", "best", "global", "null")


def cross_validate(selection: Reselection, effort: Effort, units: Ints | None) -> tuple[PredictiveScore, ...]:
    """Whole `units` are held out, if there are any, and predicted by the population mean."""
    codes = np.arange(len(selection.candidates.table)) if units is None else units
    folds = selection.rng(4).permutation(codes.max() + 1)[codes] % effort.replicates
    errors = np.full((len(STRATEGIES), len(codes)), np.nan)
    held_out = folds == np.arange(effort.replicates)[:, None]
    (parts,) = selection.in_pieces(
        "cross-validation", lambda _, part: _predictions(selection, effort, held_out[part]), 1, effort
    )
    for rows, values in zip(held_out, chain.from_iterable(parts), strict=True):
        errors[:, rows] = selection.space.held_out_loss(values, np.flatnonzero(rows))
    is_scored = np.isfinite(errors).all(axis=0)
    if not is_scored.any():
        return ()
    by_unit = np.array([np.bincount(codes[is_scored], row) for row in errors[:, is_scored]])
    totals = by_unit.sum(axis=1)
    ratios = totals / totals[0]
    spreads = (
        (by_unit - ratios[:, None] * by_unit[0]).std(axis=1, ddof=1) * np.sqrt(by_unit.shape[1]) / totals[0]
    )
    rows = zip(
        STRATEGIES,
        np.sqrt(totals / is_scored.sum()).tolist(),
        (ratios - 1).tolist(),
        spreads.tolist(),
        strict=True,
    )
    return tuple(PredictiveScore(*row) for row in rows)


def _predictions(selection: Reselection, effort: Effort, held_out: Bools) -> list[Floats]:
    """For each fold, strategies by its rows."""
    replicates, whole = weighted(selection, (~held_out).astype(float)), selection.whole
    scores = selection.scores(replicates, effort)
    chosen = [_worth_averaging(column) for column in scores.T]
    index = np.concatenate([models for models, _ in chosen])
    fold = np.repeat(np.arange(len(chosen)), [len(models) for models, _ in chosen])
    fits = selection.refit(index, fold, replicates)
    null = whole.space.null_model()
    rivals = [(model.space, selection.refit_each(model, replicates)) for model in (whole, null)]
    results = []
    for f, ((models, weights), is_out) in enumerate(zip(chosen, held_out, strict=True)):
        rows, parameters = np.flatnonzero(is_out), fits.parameters[fold == f]
        each = np.concatenate(
            [_means(b, parameters[at], rows) for at, b, _ in selection.candidates.batches(models)]
        )
        others = [_means(space, fit.parameters[f : f + 1], rows)[0] for space, fit in rivals]
        results.append(np.array([np.tensordot(weights, each, 1), each[0], *others]))
    return results


def _worth_averaging(scores: Floats) -> tuple[Ints, Floats]:
    """The best model first. Past the leading ones, an even sample by weight stands for the rest."""
    weights = akaike_weights(scores)
    order = best_first(scores, 50 * MOST_AVERAGED)
    cumulative = np.cumsum(weights[order])
    needed = np.count_nonzero(cumulative < COVERED) + 1
    if needed <= MOST_AVERAGED:
        return order[:needed], weights[order[:needed]] / cumulative[needed - 1]
    half = MOST_AVERAGED // 2
    rest = cumulative[-1] - cumulative[half - 1]
    sampled = np.searchsorted(cumulative, cumulative[half - 1] + (np.arange(half) + 0.5) * rest / half)
    shares = np.concatenate([weights[order[:half]], np.full(half, rest / half)])
    return np.concatenate([order[:half], order[sampled]]), shares / cumulative[-1]


def _means(space: ModelSpace, parameters: Floats, rows: Ints) -> Floats:
    return cast(Resamplable, space).held_out(parameters, rows)
