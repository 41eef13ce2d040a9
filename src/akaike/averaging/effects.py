"""Effects: the mean change in prediction when one predictor moves."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from akaike.averaging.combine import average
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.records import Effect
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import Estimates, is_loose
from akaike.boundary.predictors import Grid, Predictor, predictors_of
from akaike.boundary.quantities import Predictive, Targets
from akaike.families.links import LINKS
from akaike.parallel import in_parallel


class Move(NamedTuple):
    predictor: Predictor
    settings: Sequence[float]  # from the first to each of the others
    span: str


def averaged_effects(
    candidates: Candidates, ensemble: Ensemble, whole: Ensemble, threads: int = 1
) -> tuple[Effect, ...]:
    """`whole` is the global model alone."""
    moves = [_move(predictor) for predictor in predictors_of(candidates.specs, candidates.table)]
    if not moves:
        return ()

    def measure(space: Predictive, estimates: Estimates) -> Targets:
        parts = in_parallel(partial(_targets, space, estimates), moves, threads if len(estimates) > 32 else 1)
        estimate, variance, _, centre, se, df, is_runaway, is_aliased = (
            column[0] if field == "link" else np.hstack(column)
            for field, column in zip(Targets._fields, zip(*parts, strict=True), strict=True)
        )
        return Targets(estimate, variance, LINKS["identity"], centre, se, df, is_runaway, is_aliased)

    band, other = average(ensemble, measure)[0], average(whole, measure)[0]
    pairs = [(move, end) for move in moves for end in move.settings[1:]]
    return tuple(
        Effect(
            predictor=predictor.name,
            start=predictor.label(settings[0]),
            end=predictor.label(end),
            span=span,
            estimate=float(band.fit[j]),
            se=float(band.se[j]),
            lower=float(band.lower[j]),
            upper=float(band.upper[j]),
            global_estimate=float(other.fit[j]),
            global_lower=float(other.lower[j]),
            global_upper=float(other.upper[j]),
            note=band.note[j] or ("no ranked model holds it" if band.se[j] == 0 else ""),
        )
        for j, ((predictor, settings, span), end) in enumerate(pairs)
    )


def _move(predictor: Predictor) -> Move:
    if predictor.is_categorical:
        return Move(predictor, range(len(predictor.levels)), "levels")
    lowest, lower, upper, highest = np.quantile(predictor.settings, [0, 0.25, 0.75, 1]).tolist()
    return (
        Move(predictor, (lower, upper), "quartiles")
        if lower < upper
        else Move(predictor, (lowest, highest), "range")
    )


def _targets(space: Predictive, estimates: Estimates, move: Move) -> Targets:
    name, grid = move.predictor.name, Grid((move.predictor,), np.array(move.settings, dtype=float)[:, None])
    users = np.flatnonzero(space.uses(estimates.included, name))
    estimate, variance = np.zeros((2, len(estimates), len(move.settings) - 1))
    is_runaway, is_aliased = np.zeros((2, *estimate.shape), dtype=bool)
    if users.size:
        moved = estimates.take(users)
        means = space.means(space.quantities[0], moved, grid)
        changes, directions = (array[..., 1:, :] - array[..., :1, :] for array in means[1:])
        estimate[users] = means.value[:, 1:] - means.value[:, :1]
        variance[users] = np.maximum(np.vecdot(changes, changes @ moved.covariance), 0)
        is_runaway[users], is_aliased[users] = (
            is_loose(p, directions) for p in (moved.runaway, moved.aliased)
        )
    df, widening = space.interval_rule(estimates, [name])
    se, df = np.sqrt(variance) * widening[:, None], np.broadcast_to(df[:, None], estimate.shape)
    return Targets(estimate, variance, LINKS["identity"], estimate, se, df, is_runaway, is_aliased)
