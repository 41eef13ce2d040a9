"""Laplace's approximation to a likelihood with its latent coefficients integrated out.

Integrating the random effects gives a mixed model's likelihood. Integrating every coefficient of the mean as
well, the unpenalised ones with a flat prior, gives the REML criterion that chooses the smoothness.

The effects are b = Λu, where Λ is a covariance factor and the spherical effects u are standard normal (Bates,
Mächler, Bolker and Walker 2015, J. Stat. Softw. 67(1)). With η = Xβ + ZΛu, and for each row the log-density
l, its score s = dl/dη and its weight w = -d²l/dη²:

    h(u) = Σ l - u'u / 2                                        (1)
    H    = Λ'Z'WZΛ + I, which is minus the Hessian of h         (2)
    L    = h(û) - log|H| / 2, at the mode û of h                (3)

The gradient of (3) is exact, as in TMB (Kristensen and others 2016, J. Stat. Softw. 70(5)). h is
flat at û, so the moving mode matters only through log|H|, and one solution, the adjoint, accounts for it:

    v = diag(ZΛ H⁻¹ Λ'Z'), each row's conditional variance      (4)
    d = -v (dw/dη) / 2, the score of -log|H| / 2                (5)
    a = H⁻¹ Λ'Z'd, the adjoint, and r = ZΛa                     (6)
    dL/dβ = X't, with the total score t = s + d - wr            (7)
    dL/dφ = Σ d(l + rs - vw / 2)/dφ, for an auxiliary φ         (8)
    dL/dΛ = Z't û' + Z's a' - Z'WZΛ H⁻¹                         (9)

Where the search for û stops with a Newton step e still to take, e joins the adjoint and (a + e / 2)'He joins
L. That leaves an error of the second order in e, so a rough fit can stop early.

A smooth's penalties are diagonal. With the weights D of its penalties, each of which has a standard deviation
τ, a coefficient's entry on the diagonal of Λ is

    λ = (Σ D / τ²)^(-1/2), so that dλ/dτ = D (λ / τ)³           (10)
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.groupings import deviation, deviation_derivative
from akaike.families.base import Derivatives, Shape
from akaike.kinds.regression.fitting.auxiliary import Stencil, auxiliary_columns, start_point
from akaike.kinds.regression.fitting.batch import Aim, Batch
from akaike.kinds.regression.fitting.laplace.factorisation import DenseFactorisation, Factorisation, Prior
from akaike.kinds.regression.fitting.laplace.latent import Latent
from akaike.parallel import pieces
from akaike.solvers.linalg import weighted_grams
from akaike.solvers.newton import RETREAT, Optimum, rounding
from akaike.solvers.quasi_newton import Evaluation, QuasiNewton

TILE_CELLS = 1 << 15
FLAT_PRECISION = 1e-4  # not zero, or a separated coefficient would make the integral infinite
NO_DEVIATION = 1e-60  # stands for zero in a division
MODE_TOLERANCE, ROUGH_MODE_TOLERANCE = 1e-13, 1e-3  # on e'He
MOST_MODE_ITERATIONS = 60


class Modes(NamedTuple):
    effects: Floats  # spherical
    eta: Floats
    derivatives: Derivatives
    factorisation: Factorisation
    value: Floats  # NaN where no mode was found
    prior: Prior
    auxiliary: Shape
    step: Floats  # e
    gradient: Floats  # He


class LaplaceLikelihood:
    nodes = 1  # at which each effect is evaluated

    def __init__(self, batch: Batch, integrates_mean: bool = False) -> None:
        self.batch, self.blueprint = batch, batch.blueprint
        design = self.blueprint.mean
        self.columns = np.flatnonzero(batch.active[:, : len(design)].any(axis=0) & integrates_mean)
        self.latent = Latent(self.blueprint.groupings, self.blueprint.matrices.mean[:, self.columns])
        self.penalties: Floats = design.penalties[:, self.columns]
        self._is_penalised = design.is_penalised[self.columns]
        self._auxiliary_columns = auxiliary_columns(self.blueprint, self.blueprint.matrices)

    def maximise(self, start: Floats, free: Bools, hint: Floats | None = None) -> Optimum:
        """`hint` approximates the information. A rough fit spares most of the differences that give it."""
        batch, blueprint, mean = self.batch, self.blueprint, self.blueprint.slices.mean
        rows, is_trusting = len(blueprint.matrices), batch.is_rough
        search = QuasiNewton(self.evaluate, free, batch.tolerance, rows, hint, is_trusting=is_trusting)
        found = search.maximise(start)
        if batch.aim is not Aim.CURVATURE:
            return found
        if self.nodes > 1:  # the effects are then too far from normal for X'V⁻¹X
            return found._replace(information=search.differenced(free))
        # Variances and shapes share next to no information with the slopes, but a further part may.
        others = free & (np.arange(free.shape[1]) >= mean.stop) & blueprint.has_further_parts
        information = search.differenced(others)
        for tile in self._tiles(len(batch)):
            modes = self.modes(found.parameters[tile], batch.take(tile), search.eta[tile])
            information[tile, mean, mean] = self._mean_information(modes)
        return found._replace(information=information)

    def _mean_information(self, modes: Modes) -> Floats:
        """X'V⁻¹X, which is X'WX less what the effects can take up."""
        weight, columns = modes.derivatives.weight, self.blueprint.matrices.mean
        loads, moves = self.loads(modes)
        return weighted_grams(columns, weight) - loads.mT @ moves

    def loads(self, modes: Modes) -> tuple[Floats, Floats]:
        """Λ'Z'WX and H⁻¹ times it, each as models by effects by the mean's columns."""
        by_rows = (modes.derivatives.weight * column for column in self.blueprint.matrices.mean.T)
        loads, moves = np.zeros((2, *modes.effects.shape, len(self.blueprint.mean)))
        for j, by_row in enumerate(by_rows):
            loads[..., j] = load = modes.prior.spherical_gradient(self.latent.from_rows(by_row))
            moves[..., j] = modes.factorisation.solve(load)
        return loads, moves

    def _tiles(self, models: int) -> list[slice]:
        cells = max(len(self.blueprint.matrices) * self.nodes, self.latent.cells // 2)
        return pieces(models, TILE_CELLS // cells)

    def evaluate(self, parameters: Floats, models: Ints, eta: Floats) -> Evaluation:
        """`eta` is where to start looking for the modes; NaN means at zero."""
        tiles = [
            self._tile(parameters[t], self.batch.take(models[t]), eta[t]) for t in self._tiles(len(models))
        ]
        return tiles[0] if len(tiles) == 1 else Evaluation(*map(np.concatenate, zip(*tiles, strict=True)))

    def prior(self, parameters: Floats, batch: Batch, dense_scale: Floats | None = None) -> Prior:
        is_flat = batch.active[:, self.columns] & ~self._is_penalised
        if dense_scale is None:
            dense_scale = is_flat + self._smooth_deviations(parameters)[1]
        precision = np.ones((len(batch), self.latent.size))
        self.latent.dense_of(precision)[:] = np.where(is_flat, FLAT_PRECISION, 1)
        return Prior(
            self.latent,
            *self.latent.covariance_factors(self.blueprint.covariance_factors(parameters), dense_scale),
            precision,
        )

    def _smooth_deviations(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Each penalty's 1 / τ, and each integrated column's λ by (10), or zero where it has none."""
        if not self.penalties.size:
            return parameters[:, self.blueprint.slices.smooth], np.zeros((len(parameters), len(self.columns)))
        deviations = deviation(parameters[:, self.blueprint.slices.smooth])
        inverses = 1 / np.where(deviations == 0, NO_DEVIATION, deviations)
        scales = (inverses**2 @ self.penalties + ~self._is_penalised / NO_DEVIATION**2) ** -0.5
        return inverses, scales * (scales > NO_DEVIATION**0.5)

    def modes(self, parameters: Floats, batch: Batch, near: Floats | None = None) -> Modes:
        rows = self.blueprint.matrices
        fixed = self.blueprint.eta(parameters, rows)
        near = np.full_like(fixed, np.nan) if near is None else near
        auxiliary = self.blueprint.auxiliary(parameters, rows)
        return _find_modes(batch, self.prior(parameters, batch), fixed, auxiliary, near)

    def adjoint(self, batch: Batch, modes: Modes, variance: Floats) -> tuple[Floats, Floats]:
        """Equations (5) and (6). To first order, the adjoint is also the effects' mean less their mode."""
        score = self._determinant_score(batch, modes, variance)
        return score, modes.factorisation.solve(modes.prior.spherical_gradient(self.latent.from_rows(score)))

    def _tile(self, parameters: Floats, batch: Batch, eta: Floats) -> Evaluation:
        blueprint, rows, modes = self.blueprint, self.blueprint.matrices, self.modes(parameters, batch, eta)
        prior, (variance, lead_gradient, border_gradient, _) = modes.prior, modes.factorisation.uncertainty()
        determinant_score, adjoint = self.adjoint(batch, modes, variance)
        rest, adjoint = np.vecdot(adjoint + 0.5 * modes.step, modes.gradient), adjoint + modes.step
        row_adjoint = self.latent.to_rows(prior.to_effects(adjoint))
        total_score = modes.derivatives.score + determinant_score - modes.derivatives.weight * row_adjoint
        value, gradient, _ = start_point(batch, parameters, with_information=False)
        gradient[:, blueprint.slices.mean] = total_score @ rows.mean
        self._add_auxiliary_gradient(
            gradient,
            batch,
            modes.eta,
            modes.auxiliary,
            lambda at: at.value + row_adjoint * at.score - 0.5 * variance * at.weight,
        )
        for by_row, effects in ((total_score, modes.effects), (modes.derivatives.score, adjoint)):
            (lead, border), (lead_effects, border_effects) = map(
                self.latent.split, (self.latent.from_rows(by_row), effects)
            )
            lead_gradient = lead_gradient - (lead * lead_effects.mT).sum(axis=(1, 2))
            border_gradient = border_gradient - prior.border.bands_of(border.mT, border_effects.mT)
        self._add_variance_gradient(gradient, parameters, -lead_gradient, -border_gradient)
        effects = prior.to_effects(modes.effects + modes.step)
        coefficients = parameters[:, self.columns] + self.latent.dense_of(effects)
        value += modes.value + rest - 0.5 * modes.factorisation.log_determinant
        return Evaluation(value, gradient, modes.eta, coefficients)

    def _add_auxiliary_gradient(
        self,
        gradient: Floats,
        batch: Batch,
        eta: Floats,
        auxiliary: Shape,
        summand: Callable[[Derivatives], Floats],
    ) -> None:
        """Equation (8)."""
        stencil = Stencil(partial(batch.derivatives, eta), auxiliary, len(self.blueprint.family.shapes))
        for j, (place, columns) in enumerate(self._auxiliary_columns):
            gradient[:, place] += stencil.slope(j, summand, columns)

    def _determinant_score(self, batch: Batch, modes: Modes, variance: Floats) -> Floats:
        eta, auxiliary = modes.eta, modes.auxiliary
        if self.blueprint.distribution.is_linear:
            return np.zeros_like(eta)
        step = 1e-4 * self.blueprint.mean.unit
        above = batch.derivatives(eta + step, auxiliary).weight
        if batch.is_rough:
            return (modes.derivatives.weight - above) * variance * (0.5 / step)
        return (batch.derivatives(eta - step, auxiliary).weight - above) * variance * (0.25 / step)

    def _add_variance_gradient(
        self, gradient: Floats, parameters: Floats, lead: Floats, border: Floats
    ) -> None:
        slices = self.blueprint.slices
        per_grouping, per_column = self.latent.factor_gradients(
            self.blueprint.covariance_factors(parameters), lead, border
        )
        slopes = [
            slope[:, *np.transpose(grouping.entries)]
            for grouping, slope in zip(self.blueprint.groupings, per_grouping, strict=True)
        ]
        deviations = slice(slices.random.start, None)
        inverses, scales = self._smooth_deviations(parameters)
        per_penalty = (per_column * scales**3) @ self.penalties.T * inverses**3
        gradient[:, deviations] = np.hstack([*slopes, per_penalty])
        gradient[:, deviations] *= deviation_derivative(parameters[:, deviations])


def _find_modes(batch: Batch, prior: Prior, base: Floats, auxiliary: Shape, near: Floats) -> Modes:
    """Maximises (1) by Newton's method, with the first step linearised about the predictors `near`."""
    latent, is_cold = prior.latent, np.isnan(near[:, 0])
    eta = np.where(is_cold[:, None], base, near) if is_cold.any() else near
    derivatives = batch.derivatives(eta, auxiliary)
    factorisation, weight, _ = _factorise(prior, derivatives.weight)
    step = factorisation.solve(
        prior.spherical_gradient(latent.from_rows(derivatives.score + weight * (eta - base)))
    )
    best = np.where(is_cold, derivatives.value.sum(axis=1), -np.inf)
    previous, gain = np.zeros_like(step), np.full(len(batch), np.inf)
    found, retreats = np.zeros(len(batch), dtype=bool), np.zeros(len(batch))
    tolerance, gradient = ROUGH_MODE_TOLERANCE if batch.is_rough else MODE_TOLERANCE, np.zeros_like(step)
    for _ in range(MOST_MODE_ITERATIONS):
        effects = previous + step
        eta = base + latent.to_rows(prior.to_effects(effects))
        derivatives = batch.derivatives(eta, auxiliary)
        value = derivatives.value.sum(axis=1) - 0.5 * np.vecdot(prior.precision * effects, effects)
        worse = ~(value > best - 100 * rounding(value)) & (retreats < 20)
        if worse.any():
            step[worse] *= RETREAT
            retreats += worse * np.where(np.isfinite(step.sum(axis=1)), 1, 20)
            continue
        is_exact = np.ones(len(batch), dtype=bool)
        if not batch.blueprint.distribution.is_linear:
            factorisation, _, is_exact = _factorise(prior, derivatives.weight)
        gradient = prior.spherical_gradient(latent.from_rows(derivatives.score)) - prior.precision * effects
        step = factorisation.solve(gradient)
        last_gain, gain = gain, np.vecdot(gradient, step)
        is_still = (gain < tolerance) | ((gain < 1e-8) & (gain > 0.1 * last_gain))
        found = (is_still | (found & (gain < 1e-8))) & is_exact
        if np.all(found | is_still | ~np.isfinite(gain) | (retreats >= 20)):
            break
        previous, best = effects, value
    value = np.where(found, value, np.nan)
    return Modes(effects, eta, derivatives, factorisation, value, prior, auxiliary, step, gradient)


def _factorise(prior: Prior, weight: Floats) -> tuple[Factorisation, Floats, Bools]:
    """Away from the mode some families curve the wrong way; those rows are then taken as flat."""
    factorised = Factorisation if prior.latent.is_sparse else DenseFactorisation
    factorisation = factorised(prior, weight)
    is_exact = factorisation.is_definite
    if not is_exact.all():
        weight = np.where(is_exact[:, None], weight, np.maximum(weight, 0))
        factorisation = factorised(prior, weight)
    return factorisation, weight, is_exact
