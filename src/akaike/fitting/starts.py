"""Where searches begin."""

import numpy as np
from scipy.special import logit

from akaike.arrays import Bools, Floats
from akaike.design.blueprint import Blueprint
from akaike.design.groupings import spread_parameter
from akaike.fitting.batch import Batch
from akaike.fitting.linalg import masked, solve

RANDOM_SHARES = (0.6,)  # starting standard deviations, relative to the noise of one row
SMOOTH_SHARES = (0.3, 3.0)


def cold_starts(batch: Batch) -> list[Floats]:
    """From a constant mean. A zero part may explain most zeros, some or none, so it is tried all three ways."""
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
    blueprint, layout = batch.blueprint, batch.blueprint.layout
    response, fitted, link = blueprint.response, blueprint.fitted, blueprint.distribution.link
    offset = np.zeros(len(fitted)) if fitted.offset is None else fitted.offset
    typical = np.clip(response.observed[rows].mean(keepdims=True), link.lowest + 1e-300, link.highest)
    level = link.apply(typical) - (np.log(np.exp(offset).mean()) if link.name == "log" else offset.mean())
    start = np.zeros(batch.active.shape)
    start[:, layout.mean] = nearest(
        fitted.mean, level * np.ones((1, len(fitted))), batch.active[:, layout.mean]
    )
    zero_level = logit(zero_share) - (0 if fitted.zero_offset is None else fitted.zero_offset.mean())
    start[:, layout.zero] = nearest(
        fitted.zero, np.full((1, len(fitted)), zero_level), batch.active[:, layout.zero]
    )
    trials = None if response.trials is None else response.trials[rows]
    start[:, layout.shape] = blueprint.family.start(
        response.y[rows], trials, link.inverse(level + offset)[rows]
    )
    return start


def nearest(columns: Floats, targets: Floats, free: Bools) -> Floats:
    """The coefficients whose linear predictor comes closest to each target."""
    return solve(masked((columns.T @ columns)[None], free), (targets @ columns) * free)[0]


def projected(batch: Batch, parameters: Floats, information: Floats) -> Floats:
    """Each sub-model's optimum under the quadratic approximation at a larger model's."""
    mean, free = batch.blueprint.layout.mean, batch.active[:, batch.blueprint.layout.mean]
    block = information[:, mean, mean]
    target = (block @ parameters[:, mean, None])[..., 0]
    start = np.broadcast_to(parameters, batch.active.shape).copy()
    start[:, mean] = solve(masked(block, free), target * free)[0]
    return off_boundary(batch.blueprint, start) * batch.active


def off_boundary(blueprint: Blueprint, parameters: Floats) -> Floats:
    """A variance of zero is always a flat point, so a search must not begin there."""
    layout, start = blueprint.layout, parameters.copy()
    start[:, layout.shape] = blueprint.family.off_boundary(start[:, layout.shape])
    spreads = start[:, layout.random.start :]
    spreads[(np.abs(spreads) < 0.05) & _is_deviation(blueprint)] = 0.5
    return start


def with_spreads(batch: Batch, plain: Floats) -> list[Floats]:
    """From the fit without random effects and smooths, with each of a few sizes for them."""
    blueprint, layout, rows = batch.blueprint, batch.blueprint.layout, batch.blueprint.fitted
    start = off_boundary(blueprint, plain)
    noise = np.ones(len(batch))
    if blueprint.family.kind == "continuous":
        weights = batch.row_information(blueprint.eta(plain, rows), blueprint.sides(plain, rows))
        noise = 1 / (np.sqrt(weights.mean(axis=1)) * blueprint.mean.unit)
    if blueprint.family.is_scaled and blueprint.groupings:
        start[:, layout.shape] -= 0.3
    starts = []
    for share in SMOOTH_SHARES if batch.active[:, layout.smooth].any() else RANDOM_SHARES:
        start = start.copy()
        start[:, layout.random.start :] = spread_parameter(RANDOM_SHARES[0] * noise)[:, None] * _is_deviation(
            blueprint
        )
        start[:, layout.smooth] = spread_parameter(share * noise)[:, None]
        starts.append(start * batch.active)
    return starts


def _is_deviation(blueprint: Blueprint) -> Bools:
    """Of the parameters from the random effects on, those on the diagonal of a covariance root."""
    random = [row == column for grouping in blueprint.groupings for row, column in grouping.entries]
    return np.array(random + [True] * len(blueprint.mean.splines), dtype=bool)
