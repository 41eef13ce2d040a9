"""Laplace's approximation to a likelihood with its latent coefficients integrated out.

Integrating the random effects gives a mixed model's likelihood. Integrating every coefficient of the mean as
well, the unpenalised ones with a flat prior, gives the REML criterion that chooses the smoothness.
"""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.groupings import spread, spread_slope
from akaike.families.base import Shape, Slopes
from akaike.kinds.regression.fitting.auxiliary import Stencil, side_columns, start_point
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.laplace.factorisation import Factorisation, Prior
from akaike.kinds.regression.fitting.laplace.latent import Latent
from akaike.parallel import pieces
from akaike.solvers.newton import RETREAT, rounding

TILE_CELLS = 1 << 16
FLAT_PRECISION = 1e-4  # not zero, or a separated coefficient would make the integral infinite
MODE_TOLERANCE = 1e-13
MOST_MODE_ITERATIONS = 60


class Modes(NamedTuple):
    effects: Floats  # standard normal
    eta: Floats
    slopes: Slopes
    factorisation: Factorisation
    value: Floats  # NaN where no mode was found


class Evaluation(NamedTuple):
    value: Floats
    gradient: Floats
    eta: Floats
    coefficients: Floats  # of the integrated columns of the mean


class LaplaceLikelihood:
    def __init__(self, batch: Batch, integrates_mean: bool = False) -> None:
        self.batch, self.blueprint = batch, batch.blueprint
        design = self.blueprint.mean
        self.columns = np.flatnonzero(batch.active[:, : len(design)].any(axis=0) & integrates_mean)
        self.latent = Latent(self.blueprint.groupings, self.blueprint.fitted.mean[:, self.columns])
        owns = design.term_of[self.columns] == np.array(list(design.splines), dtype=int)[:, None]
        self.penalties: Bools = owns & design.is_penalised[self.columns]  # smooths by integrated columns
        self._side_columns = side_columns(self.blueprint, self.blueprint.fitted)

    def evaluate(self, parameters: Floats, models: Ints, eta: Floats) -> Evaluation:
        """`eta` is where to start looking for the modes; NaN means at zero."""
        size = TILE_CELLS // max(len(self.blueprint.fitted), self.latent.cells // 2)
        tiles = [
            self._tile(parameters[t], self.batch.take(models[t]), eta[t]) for t in pieces(len(models), size)
        ]
        return tiles[0] if len(tiles) == 1 else Evaluation(*map(np.concatenate, zip(*tiles, strict=True)))

    def prior(self, parameters: Floats, batch: Batch, dense_scale: Floats | None = None) -> Prior:
        is_flat = batch.active[:, self.columns] & ~self.penalties.any(axis=0)
        if dense_scale is None:
            dense_scale = is_flat + spread(parameters[:, self.blueprint.layout.smooth]) @ self.penalties
        precision = np.ones((len(batch), self.latent.size))
        self.latent.dense_of(precision)[:] = np.where(is_flat, FLAT_PRECISION, 1)
        return Prior(
            self.latent, *self.latent.roots(self.blueprint.roots(parameters), dense_scale), precision
        )

    def _tile(self, parameters: Floats, batch: Batch, eta: Floats) -> Evaluation:
        blueprint, rows = self.blueprint, self.blueprint.fitted
        prior, sides = self.prior(parameters, batch), blueprint.sides(parameters, rows)
        modes = _find_modes(batch, prior, blueprint.eta(parameters, rows), sides, eta)
        variance, lead_slope, border_slope = modes.factorisation.uncertainty()
        # The log-determinant moves with the modes; `shift` is the adjoint that accounts for that.
        tilt = self._tilt(batch, modes.eta, sides, variance)
        shift = modes.factorisation.solve(prior.standard_slopes(self.latent.from_rows(tilt)))
        row_shift = self.latent.to_rows(prior.real(shift))
        pull = modes.slopes.score + tilt - modes.slopes.weight * row_shift
        value, gradient, _ = start_point(batch, parameters, with_information=False)
        gradient[:, blueprint.layout.mean] = pull @ rows.mean
        stencil = Stencil(lambda moved: batch.slopes(modes.eta, moved), sides, len(blueprint.family.shapes))
        for j, (place, columns) in enumerate(self._side_columns):
            slope = stencil.slope(j, lambda at: at.value + row_shift * at.score - 0.5 * variance * at.weight)
            gradient[:, place] += slope @ columns
        for by_row, effects in ((pull, modes.effects), (modes.slopes.score, shift)):
            (lead, border), (lead_effects, border_effects) = map(
                self.latent.split, (self.latent.from_rows(by_row), effects)
            )
            lead_slope = lead_slope - (lead * lead_effects.mT).sum(axis=(1, 2))
            border_slope = border_slope - (border * border_effects.mT).sum(axis=1)
        self._add_spread_slopes(gradient, parameters, -lead_slope, -border_slope)
        coefficients = parameters[:, self.columns] + self.latent.dense_of(prior.real(modes.effects))
        value += modes.value - 0.5 * modes.factorisation.log_determinant
        return Evaluation(value, gradient, modes.eta, coefficients)

    def _tilt(self, batch: Batch, eta: Floats, sides: Shape, variance: Floats) -> Floats:
        """The slope of minus half the log-determinant in each row's linear predictor."""
        if self.blueprint.distribution.is_linear:
            return np.zeros_like(eta)
        step = 1e-4 * self.blueprint.mean.unit
        change = batch.slopes(eta - step, sides).weight - batch.slopes(eta + step, sides).weight
        return change * variance * (0.25 / step)

    def _add_spread_slopes(self, gradient: Floats, parameters: Floats, lead: Floats, border: Floats) -> None:
        layout = self.blueprint.layout
        per_grouping, per_column = self.latent.root_slopes(self.blueprint.roots(parameters), lead, border)
        slopes = [
            slope[:, *np.transpose(grouping.entries)]
            for grouping, slope in zip(self.blueprint.groupings, per_grouping, strict=True)
        ]
        spreads = slice(layout.random.start, None)
        gradient[:, spreads] = np.hstack([*slopes, per_column @ self.penalties.T])
        gradient[:, spreads] *= spread_slope(parameters[:, spreads])


def _find_modes(batch: Batch, prior: Prior, base: Floats, sides: Shape, near: Floats) -> Modes:
    """Newton's method, with the first step linearised about the predictors `near`."""
    latent, is_cold = prior.latent, np.isnan(near[:, 0])
    eta = np.where(is_cold[:, None], base, near) if is_cold.any() else near
    slopes = batch.slopes(eta, sides)
    factorisation, weight, _ = _factorise(prior, slopes.weight)
    step = factorisation.solve(prior.standard_slopes(latent.from_rows(slopes.score + weight * (eta - base))))
    best = np.where(is_cold, slopes.value.sum(axis=1), -np.inf)
    previous, gain = np.zeros_like(step), np.full(len(batch), np.inf)
    found, retreats = np.zeros(len(batch), dtype=bool), np.zeros(len(batch))
    for _ in range(MOST_MODE_ITERATIONS):
        effects = previous + step
        eta = base + latent.to_rows(prior.real(effects))
        slopes = batch.slopes(eta, sides)
        value = slopes.value.sum(axis=1) - 0.5 * np.vecdot(prior.precision * effects, effects)
        worse = ~(value > best - 100 * rounding(value)) & (retreats < 20)
        if worse.any():
            step[worse] *= RETREAT
            retreats += worse * np.where(np.isfinite(step.sum(axis=1)), 1, 20)
            continue
        is_exact = np.ones(len(batch), dtype=bool)
        if not batch.blueprint.distribution.is_linear:
            factorisation, _, is_exact = _factorise(prior, slopes.weight)
        gradient = prior.standard_slopes(latent.from_rows(slopes.score)) - prior.precision * effects
        step = factorisation.solve(gradient)
        last_gain, gain = gain, np.vecdot(gradient, step)
        is_still = (gain < MODE_TOLERANCE) | ((gain < 1e-8) & (gain > 0.1 * last_gain))
        found = (is_still | (found & (gain < 1e-8))) & is_exact
        if np.all(found | is_still | ~np.isfinite(gain) | (retreats >= 20)):
            break
        previous, best = effects, value
    return Modes(effects, eta, slopes, factorisation, np.where(found, value, np.nan))


def _factorise(prior: Prior, weight: Floats) -> tuple[Factorisation, Floats, Bools]:
    """Away from the mode some families curve the wrong way; those rows are then taken as flat."""
    factorisation = Factorisation(prior, weight)
    is_exact = factorisation.is_definite
    if not is_exact.all():
        weight = np.where(is_exact[:, None], weight, np.maximum(weight, 0))
        factorisation = Factorisation(prior, weight)
    return factorisation, weight, is_exact
