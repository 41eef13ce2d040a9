"""What one model expects of data like its own."""

import numpy as np
import scipy

from akaike.arrays import Floats
from akaike.boundary.replicates import Sample
from akaike.kinds.regression.estimation.random_effects import ConditionalEffects
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.solvers.linalg import masked, pseudo_inverse

FEWEST_DRAWS, MOST_DRAWS, MOST_CELLS = 16, 80, 200_000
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


def underdispersion_p(model: RowwiseFit, seed: int) -> float:
    """For a mixed model, the chance of a Pearson ratio as large as its own.

    Effects that are fitted to few or small counts take more from the residuals than their df say, so the
    ratio is judged against simulations, each with its own modes, and not against chi-square.
    """
    blueprint, response = model.blueprint, model.blueprint.response
    count = int(np.clip(MOST_CELLS // len(response.y), FEWEST_DRAWS, MOST_DRAWS))
    y = np.vstack([response.y, simulate(model, np.random.default_rng([seed, 1]), count, 1)])
    batch = batch_of(blueprint, model.included.repeat(len(y), axis=0), Sample(y), np.arange(len(y)))
    effects = ConditionalEffects(batch, model.parameters.repeat(len(y), axis=0))
    statistic = np.square(
        blueprint.distribution.pearson(y, response.trials, effects.eta, model.auxiliary)
    ).sum(axis=1)
    leverage = batch.expected_information(effects.eta, model.auxiliary) * effects.row_variance
    own, *others = np.log(statistic / np.maximum(1 - leverage, 0.01).sum(axis=1))
    # Only the lower half sets the scale, since Pearson's statistic has a long upper tail.
    low, middle = np.nanquantile(others, [scipy.special.ndtr(-1), 0.5])
    return float(scipy.special.stdtr(count / 4, (middle - own) / max(middle - low, 1e-9)))


def _zero_chances(model: RowwiseFit, eta: Floats, auxiliary: list[Floats]) -> Floats:
    return model.blueprint.distribution.zero_chance(model.blueprint.response.trials, eta, auxiliary)


def expected_zeros(model: RowwiseFit) -> tuple[float, float]:
    """Their number and its variance, less the part that fitting has already matched."""
    blueprint, active = model.blueprint, model.estimates.active
    if blueprint.groupings or active[0, blueprint.slices.smooth].any():
        # Three-point quadrature over what is still unknown of each row's linear predictor.
        reach = np.sqrt(3 * model.leverage / np.maximum(model.weights, 1e-12)).clip(
            max=3 * blueprint.mean.unit
        )
        eta = (
            model.fixed_eta + model.effects.latent.to_rows(model.effects.mean)
            if blueprint.groupings
            else model.eta
        )
        around = _zero_chances(model, eta + reach * np.array([[-1], [0], [1]]), model.auxiliary)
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
