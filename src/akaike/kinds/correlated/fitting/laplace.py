"""Laplace's approximation to the likelihood of a latent Gaussian effect u, and its gradient.

With a = K^-1 u and W each row's curvature, the value at the mode is log p(y | u) - a'u / 2 - log|I + KW| / 2.
Newton's steps and the gradient need only solves with V = K + 1/W: see Rasmussen and Williams (2006), Gaussian
Processes for Machine Learning, sections 3.4 and 5.5.1.
"""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.kinds.correlated.covariance.dependence import Dependence
from akaike.kinds.regression.fitting.batch import Batch
from akaike.solvers.hermite import normal_rule

LEAST_WEIGHT = 1e-8
MOST_STEPS = 60
LONGEST_STEP, NEARBY = 2.0, 0.1  # on the link scale
TOLERANCE, ROUGH_TOLERANCE = 2e-5, 3e-3  # on the last step
NODES = 11
DIFFERENCE = 1e-5


class Mode(NamedTuple):
    """Models by rows. The working response is `eta + score / weight`."""

    eta: Floats
    score: Floats
    weight: Floats
    variance: Floats  # of eta, given the data
    skew: Floats  # from the mode of eta to its mean


class Evaluation(NamedTuple):
    value: Floats
    gradient: Floats
    gram: Floats  # X' V^-1 X
    mode: Mode


def evaluate(
    batch: Batch, dependence: Dependence, parameters: Floats, eta: Floats, free: Bools | None
) -> Evaluation:
    """`eta` is a guess at the mode. The gradient is left at zero without `free`."""
    blueprint, size = batch.blueprint, batch.blueprint.slices.size
    theta, unit, columns = (
        parameters[:, size : size + dependence.size],
        blueprint.mean.unit,
        blueprint.matrices.mean,
    )
    fixed, auxiliary = (
        blueprint.eta(parameters, blueprint.matrices),
        blueprint.auxiliary(parameters, blueprint.matrices),
    )
    eta, is_found = _near_mode(batch, dependence, parameters, fixed, eta)
    at = batch.derivatives(eta, auxiliary)
    weight = _off_zero(np.nan_to_num(at.weight), unit)
    covariance, residual = dependence.covariance(theta, weight), eta - fixed + at.score / weight
    above, below = (batch.derivatives(eta + move, auxiliary).weight for move in (1e-4 * unit, -1e-4 * unit))
    variance = (1 - covariance.inverse_diagonal() / weight) / weight
    pull = -0.5 * variance * (above - below) / (2e-4 * unit)  # of the determinant on eta
    values = np.empty((2 + columns.shape[1], *eta.shape))
    values[0], values[1], values[2:] = residual, pull / weight, columns.T[:, None]
    solved = covariance.solve(values)
    score, adjoint, last_step = solved[0], solved[1], (at.score - solved[0]) / weight
    mode = Mode(eta + last_step, score, weight, variance, (pull - adjoint) / weight)
    rows = batch.derivatives(mode.eta, auxiliary).value - 0.5 * score * (mode.eta - fixed) + pull * last_step
    value = rows.sum(axis=1) + batch.normaliser(auxiliary).sum(axis=1) - 0.5 * covariance.log_determinant
    gradient = np.zeros(parameters.shape)
    gradient[:, blueprint.slices.mean] = (score + adjoint) @ columns
    for j in () if free is None else np.flatnonzero(free.any(axis=0)).tolist():
        moved = DIFFERENCE * (np.arange(parameters.shape[1]) == j)
        if j >= size:
            other = dependence.covariance(theta + moved[size : size + dependence.size], weight)
            rise = np.vecdot(0.5 * residual + pull / weight, score - other.solve(residual[None])[0])
            gradient[:, j] = (rise - 0.5 * (other.log_determinant - covariance.log_determinant)) / DIFFERENCE
        elif j >= blueprint.slices.mean.stop:
            up, down = (_given_mode(batch, parameters + sign * moved, mode) for sign in (1, -1))
            gradient[:, j] = (up - down) / (2 * DIFFERENCE)
    return Evaluation(
        np.where(is_found, value, np.nan), gradient, solved[2:].transpose(1, 0, 2) @ columns, mode
    )


def laplace_error(batch: Batch, parameters: Floats, mode: Mode) -> Floats:
    """About what the exact log-likelihood would add, by quadrature over each row's effect on its own."""
    auxiliary = batch.blueprint.auxiliary(parameters, batch.blueprint.matrices)
    at, ratio = batch.derivatives(mode.eta, auxiliary), np.zeros(mode.eta.shape)
    for node, share in zip(*normal_rule(NODES), strict=True):
        step = node * np.sqrt(np.maximum(mode.variance, 0))
        quadratic = at.value + at.score * step - 0.5 * at.weight * step**2
        ratio += share * np.exp(
            np.nan_to_num(batch.derivatives(mode.eta + step, auxiliary).value - quadratic, nan=-np.inf)
        )
    return np.asarray(np.log(ratio).sum(axis=1))


def _given_mode(batch: Batch, parameters: Floats, mode: Mode) -> Floats:
    """All that moves with a shape or the zero part, to first order."""
    auxiliary = batch.blueprint.auxiliary(parameters, batch.blueprint.matrices)
    at = batch.derivatives(mode.eta, auxiliary)
    rows = at.value + mode.skew * at.score - 0.5 * mode.variance * at.weight
    return np.asarray(rows.sum(axis=1) + batch.normaliser(auxiliary).sum(axis=1))


def _near_mode(
    batch: Batch, dependence: Dependence, parameters: Floats, fixed: Floats, eta: Floats
) -> tuple[Floats, Bools]:
    """Stops when the next step, which the caller takes, will be tiny. Far away, every weight is positive."""
    blueprint, unit = batch.blueprint, batch.blueprint.mean.unit
    theta = parameters[:, blueprint.slices.size :][:, : dependence.size]
    eta, tolerance = eta.copy(), ROUGH_TOLERANCE if batch.is_rough else TOLERANCE
    todo: Ints = np.arange(len(eta))
    length, reach = np.full(len(eta), np.inf), np.full(len(eta), LONGEST_STEP)
    for _ in range(MOST_STEPS):
        at = batch.take(todo).derivatives(
            eta[todo], blueprint.auxiliary(parameters[todo], blueprint.matrices)
        )
        is_near = length[todo, None] < NEARBY
        weight = _off_zero(np.where(is_near, at.weight, np.abs(at.weight)), unit)
        residual = eta[todo] - fixed[todo] + at.score / weight
        step = (at.score - dependence.covariance(theta[todo], weight).solve(residual[None])[0]) / weight
        longest = np.abs(step).max(axis=1) / unit
        reach[todo] *= np.where(longest > length[todo], 0.7, 1)  # in case it swings to and fro
        eta[todo] += step.clip(-unit * reach[todo, None], unit * reach[todo, None])
        is_newton = is_near[:, 0] | (at.weight >= 0).all(axis=1)
        length[todo] = longest
        if not len(todo := todo[np.where(is_newton, longest**2, longest) > tolerance]):
            break
    return np.nan_to_num(eta), length**2 <= tolerance


def _off_zero(weight: Floats, unit: float) -> Floats:
    return np.where(np.abs(weight) > LEAST_WEIGHT / unit**2, weight, LEAST_WEIGHT / unit**2)
