"""Effects: the mean change in prediction when one predictor moves."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.combine import Targets, average
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.means import is_loose, is_plain, means_of, other_parameters
from akaike.averaging.predictors import Predictor, predictors_of
from akaike.averaging.records import Effect
from akaike.boundary.candidates import Candidates
from akaike.families.links import LINKS
from akaike.kinds.regression.blueprint import Blueprint, Rows
from akaike.kinds.regression.estimation.estimates import Estimates
from akaike.kinds.regression.estimation.group_df import interval_rule
from akaike.parallel import in_parallel, pieces

TILE_CELLS = 1 << 15
TILE_ROWS = 1024


class Move(NamedTuple):
    predictor: Predictor
    settings: Sequence[float]  # from the first to each of the others
    span: str


def averaged_effects(
    candidates: Candidates, ensemble: Ensemble, whole: Ensemble, threads: int = 1
) -> tuple[Effect, ...]:
    """`whole` is the global model alone."""
    moves = [_move(predictor) for predictor in predictors_of(candidates)]
    if not moves:
        return ()

    def measure(estimates: Estimates) -> Targets:
        parts = in_parallel(partial(_targets, estimates), moves, threads if len(estimates) > 32 else 1)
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


def _targets(estimates: Estimates, move: Move) -> Targets:
    blueprint, name = estimates.blueprint, move.predictor.name
    mean_part, columns = blueprint.layout.mean, blueprint.mean.columns_using([name])
    is_elsewhere = name in blueprint.columns_beside_terms
    users = np.flatnonzero(estimates.active[:, mean_part][:, columns].any(axis=1) | is_elsewhere)
    moved = estimates.take(users)
    is_alone = all(term.columns == (name,) for term in blueprint.mean.terms if name in term.columns)
    at_settings = (
        _by_shifting if is_alone and blueprint.mean.intercept and not is_elsewhere else _by_rebuilding
    )
    means, gradients, centres = at_settings(moved, move)
    estimate, variance = np.zeros((2, len(estimates), len(move.settings) - 1))
    changes = gradients[:, 1:] - gradients[:, :1]
    estimate[users] = means[:, 1:] - means[:, :1]
    variance[users] = np.maximum(np.vecdot(changes, changes @ moved.covariance), 0)
    df, widening = interval_rule(estimates, columns)
    is_runaway, is_aliased = (
        np.broadcast_to(is_loose(projector, centres[1:] - centres[0], mean_part), estimate.shape)
        for projector in (estimates.runaway, estimates.aliased)
    )
    se, df = np.sqrt(variance) * widening[:, None], np.broadcast_to(df[:, None], estimate.shape)
    return Targets(estimate, variance, LINKS["identity"], estimate, se, df, is_runaway, is_aliased)


def _rows_at(blueprint: Blueprint, predictor: Predictor, setting: float) -> Rows:
    return blueprint.rows(predictor.set_in(blueprint.table, np.full(len(blueprint.table), float(setting))))


def _by_rebuilding(estimates: Estimates, move: Move) -> tuple[Floats, Floats, Floats]:
    """The mean predictions and their gradients, as models by settings, and each setting's mean row."""
    tables = (_rows_at(estimates.blueprint, move.predictor, setting) for setting in move.settings)
    parts = [
        (*_mean_over_rows(estimates.blueprint, estimates.parameters, rows), rows.mean.mean(axis=0))
        for rows in tables
    ]
    means, gradients, centres = zip(*parts, strict=True)
    return np.stack(means, axis=1), np.stack(gradients, axis=1), np.stack(centres)


def _by_shifting(estimates: Estimates, move: Move) -> tuple[Floats, Floats, Floats]:
    """The same for a predictor without interactions, whose settings are only shifts of the intercept."""
    blueprint, settings = estimates.blueprint, np.array(move.settings, dtype=float)
    one_row = blueprint.table.take(np.zeros(len(settings), dtype=np.intp))
    centres = blueprint.mean.rows(move.predictor.set_in(one_row, settings))
    shifts = np.zeros((len(settings), blueprint.layout.size))
    shifts[:, blueprint.layout.mean] = (centres - centres[0]) / centres[0, 0]
    parameters = estimates.parameters[:, None].repeat(len(settings), axis=1)
    parameters[:, :, 0] += estimates.parameters @ shifts.T
    rows = _rows_at(blueprint, move.predictor, settings[0])
    means, gradients = _mean_over_rows(blueprint, parameters.reshape(-1, blueprint.layout.size), rows)
    gradients = gradients.reshape(parameters.shape)
    return means.reshape(parameters.shape[:2]), gradients + gradients[:, :, :1] * shifts, centres


def _mean_over_rows(blueprint: Blueprint, parameters: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Each model's mean prediction, and its gradient in the parameters."""
    if is_plain(blueprint) and blueprint.distribution.link.name == "identity":
        offset = None if rows.offset is None else rows.offset.mean(keepdims=True)
        rows = Rows(rows.mean.mean(axis=0, keepdims=True), offset, rows.zero[:1], None, ())
    mean, gradient = np.zeros(len(parameters)), np.zeros(parameters.shape)
    for span in pieces(len(rows), max(TILE_ROWS, TILE_CELLS // max(len(parameters), 1))):
        part = rows.take(span)
        for tile in pieces(len(parameters), TILE_CELLS // len(part)):
            means = means_of(blueprint, parameters[tile], part)
            mean[tile] += means.mean.sum(axis=1)
            gradient[tile, blueprint.layout.mean] += means.slope @ part.mean
            if means.others is not None:
                gradient[tile, other_parameters(blueprint)] += means.others.sum(axis=1)
    return mean / len(rows), gradient / len(rows)
