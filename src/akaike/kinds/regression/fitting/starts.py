"""Where searches begin."""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.design.groupings import deviation_parameter
from akaike.families.base import Mixture
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.solvers.linalg import solve

# Standard deviations of random effects and of smooths, relative to the noise of one row, and the share of the
# extra dispersion that is left. Either kind of term can take over the overdispersion, which makes two optima.
DEVIATION_STARTS = ((0.5, 0.3, 1.0), (2.0, 3.0, 0.3))
STRAIGHT_START = (0.5, 0.03, 1.0)  # leaves all of it to the family
FEW_EXCESS_ZEROS = 0.1
EDGE_DIRECTIONS = 400


def cold_starts(batch: Batch) -> list[Floats]:
    """From a constant mean. A zero part is tried as explaining most zeros, some and almost none."""
    blueprint, y = batch.blueprint, batch.blueprint.response.y
    everywhere = np.ones(len(y), dtype=bool)
    if not blueprint.distribution.zero_part:
        return [_constant_start(batch, everywhere, 0.5)]
    zeros = float(np.mean(y == 0))
    if blueprint.distribution.zero_part == "hurdle":
        return [_constant_start(batch, y > 0, zeros)]
    shares = ((y > 0, zeros), (everywhere, 0.4 * zeros), (everywhere, 0.03 * zeros))
    return [_constant_start(batch, rows, share) for rows, share in shares]


def _constant_start(batch: Batch, rows: Bools, zero_share: float) -> Floats:
    blueprint, slices = batch.blueprint, batch.blueprint.slices
    response, fitted, link = blueprint.response, blueprint.matrices, blueprint.distribution.link
    offset = np.zeros(len(fitted)) if fitted.offset is None else fitted.offset
    typical = np.clip(response.observed[rows].mean(keepdims=True), link.lowest + 1e-300, link.highest)
    level = link.apply(typical) - (np.log(np.exp(offset).mean()) if link.name == "log" else offset.mean())
    if blueprint.distribution.needs_positive_eta:
        level = np.maximum(level, 0.5 * link.apply(typical) - offset.min())
    start = np.zeros(batch.active.shape)
    start[:, slices.mean] = nearest(
        fitted.mean,
        level * np.ones((1, len(fitted))),
        batch.active[:, slices.mean] & ~blueprint.mean.is_penalised,
    )
    if blueprint.zero:
        columns, zero_offset = fitted.parts[blueprint.zero.part]
        log_odds = scipy.special.logit(zero_share) - (0 if zero_offset is None else zero_offset.mean())
        start[:, slices.zero] = nearest(
            columns, np.full((1, len(fitted)), log_odds), batch.active[:, slices.zero]
        )
    trials = None if response.trials is None else response.trials[rows]
    start[:, slices.shape] = blueprint.family.start(
        response.y[rows], trials, link.inverse(level + offset)[rows]
    )
    if blueprint.dispersion and (own_offset := fitted.parts[DISPERSION].offset) is not None:
        start[:, slices.shape.stop - 1] -= own_offset.mean()
    return start


def edge_start(batch: Batch, parameters: Floats) -> Floats | None:
    """A zero part that is a step, cutting off the zeros that lie beyond every other row in some direction.

    Where there are few excess zeros, that can be the highest optimum, and no smooth path leads to it.
    The models must have the same terms in their zero parts.
    """
    blueprint, rows, fullest = batch.blueprint, batch.blueprint.matrices, parameters[-1:]
    is_zero, auxiliary = blueprint.response.y == 0, blueprint.auxiliary(fullest, rows)
    assert blueprint.zero is not None
    columns, held = rows.parts[blueprint.zero.part].columns, batch.active[-1, blueprint.slices.zero]
    if not blueprint.zero.design.intercept or np.mean(scipy.special.expit(auxiliary[-1])) > FEW_EXCESS_ZEROS:
        return None
    directions = np.random.default_rng(0).standard_normal((EDGE_DIRECTIONS, len(held))) * held
    directions[:, 0] = 0
    inside = np.array([(columns[~is_zero] @ direction).max() for direction in directions])
    beyond = directions @ columns[is_zero].T - inside[:, None]
    surprise = -blueprint.distribution.derivatives(
        blueprint.response.y, None, blueprint.eta(fullest, rows), auxiliary
    ).value
    gaps = np.where(beyond > 1e-6, beyond, np.inf).min(axis=1)
    gains = (beyond > 1e-6) @ np.nan_to_num(surprise[0, is_zero]) + 1e-6 * np.where(
        np.isfinite(gaps), gaps, 0
    )
    if gains[best := np.argmax(gains)] <= 0:
        return None
    start = off_boundary(blueprint, parameters)
    step = directions[best] - np.eye(len(held))[0] * (inside[best] + gaps[best] / 2) / columns[0, 0]
    start[:, blueprint.slices.zero] = step * 12 / gaps[best]
    return start * batch.active


def nearest(columns: Floats, targets: Floats, free: Bools) -> Floats:
    """The coefficients whose linear predictor comes closest to each target."""
    return solve((columns.T @ columns)[None], targets @ columns, free)[0]


def projected(batch: Batch, parameters: Floats, information: Floats) -> Floats:
    """Each sub-model's optimum under the quadratic approximation at a larger model's."""
    mean, free = batch.blueprint.slices.mean, batch.active[:, batch.blueprint.slices.mean]
    block = information[:, mean, mean]
    target = (block @ parameters[:, mean, None])[..., 0]
    start = np.broadcast_to(parameters, batch.active.shape).copy()
    start[:, mean] = solve(block, target, free)[0]
    if batch.blueprint.family.is_scaled:  # the scale takes up what the dropped terms explained
        loss = np.maximum(np.vecdot(target, parameters[:, mean] - start[:, mean]), 0)
        start[:, batch.blueprint.slices.shape.start] += 0.5 * np.log1p(loss / batch.each(batch.sample.sizes))
    return off_boundary(batch.blueprint, start) * batch.active


def off_boundary(blueprint: Blueprint, parameters: Floats) -> Floats:
    """A variance of zero is always a flat point, so a search must not begin there."""
    slices, start = blueprint.slices, parameters.copy()
    start[:, slices.shape] = blueprint.family.off_boundary(start[:, slices.shape])
    if isinstance(blueprint.family, Mixture):  # a dispersion that has vanished in some rows is flat too
        start[:, slices.dispersion] *= np.abs(start[:, slices.dispersion]).max(axis=1, initial=0)[:, None] < 3
    deviations = start[:, slices.random.start :]
    deviations[(np.abs(deviations) < 0.05) & _is_deviation(blueprint)] = 0.5
    return start


def with_deviations(batch: Batch, plain: Floats) -> list[Floats]:
    """From the fit without random effects and smooths, with each of a few sizes for them."""
    blueprint, slices, rows = batch.blueprint, batch.blueprint.slices, batch.blueprint.matrices
    noise = np.ones(len(batch))
    if blueprint.family.kind == "continuous":
        weights = batch.row_information(blueprint.eta(plain, rows), blueprint.auxiliary(plain, rows))
        weights = weights / np.mean(
            1 if blueprint.response.multipliers is None else blueprint.response.multipliers
        )
        noise = 1 / (np.sqrt(weights.mean(axis=1)) * blueprint.mean.unit)
    starts = []
    is_contested = isinstance(blueprint.family, Mixture) and bool(batch.active[:, slices.smooth].any())
    for random_share, smooth_share, shape_share in DEVIATION_STARTS + (STRAIGHT_START,) * is_contested:
        start = off_boundary(blueprint, plain)
        start[:, slices.random.start :] = deviation_parameter(random_share * noise)[:, None] * _is_deviation(
            blueprint
        )
        start[:, slices.smooth] = deviation_parameter(smooth_share * noise)[:, None]
        if blueprint.family.is_scaled:
            start[:, slices.shape] -= 0.3 * bool(blueprint.groupings)
        elif isinstance(blueprint.family, Mixture):
            start[:, slices.shape] = blueprint.family.shrunk(start[:, slices.shape], shape_share)
        starts.append(start * batch.active)
    return starts


def _is_deviation(blueprint: Blueprint) -> Bools:
    """Of the parameters from the random effects on, those on the diagonal of a covariance root."""
    random = [row == column for grouping in blueprint.groupings for row, column in grouping.entries]
    return np.array(random + [True] * len(blueprint.mean.penalties), dtype=bool)
