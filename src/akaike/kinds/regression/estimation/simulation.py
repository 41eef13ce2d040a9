"""What one model expects of data like its own."""

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.solvers.linalg import masked, pseudo_inverse

LARGEST_LEVERAGE = 0.6
STEP = 1e-5


def simulate(model: RowwiseFit, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
    """New responses on the same design, with new random effects."""
    blueprint, auxiliary = model.blueprint, list(model.auxiliary)
    eta = model.fixed_eta.repeat(count, axis=0)
    for grouping, root in zip(
        blueprint.groupings, blueprint.covariance_factors(model.parameters), strict=True
    ):
        effects = rng.standard_normal((count, grouping.count, root.shape[1]))
        eta += np.vecdot(effects[:, grouping.codes], grouping.matrix @ root[0])
    if blueprint.is_least_squares:  # the maximum-likelihood sigma is too small
        auxiliary[0] = auxiliary[0] + 0.5 * np.log(len(blueprint.matrices) / max(model.residual_df, 1))
    return blueprint.distribution.simulate(rng, eta, blueprint.response.trials, auxiliary, c_hat)


def conditional_draws(
    model: RowwiseFit, rng: np.random.Generator, rows: Ints, count: int, c_hat: float
) -> tuple[Floats, Floats]:
    """Given the random effects, as in DHARMa, with their Pearson residuals."""
    blueprint, trials = model.blueprint, model.blueprint.response.trials
    auxiliary = [
        predictor if predictor.shape[1] == 1 else predictor[:, rows] for predictor in model.auxiliary
    ]
    eta = (_unshrunk(model) if blueprint.groupings else model.eta)[:, rows]
    trials = None if trials is None else trials[rows]
    draws = blueprint.distribution.simulate(
        rng, np.broadcast_to(eta, (count, len(rows))), trials, auxiliary, c_hat
    )
    return draws, blueprint.distribution.pearson(draws, trials, eta, auxiliary)


def _unshrunk(model: RowwiseFit) -> Floats:
    """Each row has pulled its group's effect towards itself, which would make its residual too small."""
    reach, leverage = 3 * model.blueprint.mean.unit, np.minimum(model.leverage, LARGEST_LEVERAGE)
    working = model.batch.derivatives(model.eta, model.auxiliary).score / np.maximum(
        model.weights, 1e-8 * model.weights.max()
    )
    eta = model.eta - (1 / np.sqrt(1 - leverage) - 1) * working.clip(-reach, reach)
    return np.asarray(
        np.maximum(eta, 0.5 * model.eta) if model.blueprint.distribution.needs_positive_eta else eta
    )


def _zero_chances(model: RowwiseFit, eta: Floats, auxiliary: list[Floats]) -> Floats:
    nothing, trials = np.zeros(eta.shape[1]), model.blueprint.response.trials
    return np.exp(model.blueprint.distribution.derivatives(nothing, trials, eta, auxiliary).value)


def expected_zeros(model: RowwiseFit) -> tuple[float, float]:
    """Their number and its variance, less the part that fitting has already matched."""
    blueprint, active = model.blueprint, model.estimates.active
    if blueprint.groupings or active[0, blueprint.slices.smooth].any():
        # Three-point quadrature over what is still unknown of each row's linear predictor.
        reach = np.sqrt(3 * model.leverage / np.maximum(model.weights, 1e-12)).clip(
            max=3 * blueprint.mean.unit
        )
        around = _zero_chances(model, model.eta + reach * np.array([[-1], [0], [1]]), model.auxiliary)
        chances = np.array([1, 4, 1]) / 6 @ np.where(np.isfinite(around) & (around <= 1), around, around[1])
        return float(chances.sum()), float(chances @ (1 - chances))
    chances = _zero_chances(model, model.eta, model.auxiliary)[0]
    variance = float(chances @ (1 - chances))
    slopes = np.zeros(active.shape[1])
    for j in np.flatnonzero(active[0]):
        moved = model.parameters + STEP * (np.arange(len(slopes)) == j)
        eta, auxiliary = (
            blueprint.eta(moved, blueprint.matrices),
            blueprint.auxiliary(moved, blueprint.matrices),
        )
        slopes[j] = (_zero_chances(model, eta, auxiliary).sum() - chances.sum()) / STEP
    information = DirectLikelihood(model.batch)(model.parameters, np.zeros(1, dtype=np.intp)).information
    matched = float(slopes @ pseudo_inverse(masked(information, active))[0] @ slopes)
    return float(chances.sum()), max(variance - matched, 0.05 * variance)
