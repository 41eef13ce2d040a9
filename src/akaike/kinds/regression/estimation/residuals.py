"""Residuals given the random effects, and the draws that they are compared with, as in DHARMa.

An effect that belongs to about one row would absorb that row's residual, so it counts as part of the noise.
"""

from functools import cached_property

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.groupings import Grouping
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.solvers.hermite import normal_rule

LARGEST_LEVERAGE = 0.6
FEWEST_ROWS_A_GROUP = 1.5
NODES = 15


def is_row_level(grouping: Grouping) -> bool:
    return len(grouping.codes) < FEWEST_ROWS_A_GROUP * grouping.count


class Residuals:
    def __init__(self, model: RowwiseFit) -> None:
        self._model, blueprint = model, model.blueprint
        self._distribution, self.eta, self._noise = (
            blueprint.distribution,
            model.eta,
            np.zeros(len(model.eta[0])),
        )
        factors, rows = blueprint.covariance_factors(model.parameters), np.arange(len(self._noise))
        own = [g for g, grouping in enumerate(blueprint.groupings) if is_row_level(grouping)]
        self._has_noise = bool(own) and not self._distribution.needs_positive_eta
        if self._has_noise:
            effects = model.effects
            self.eta = model.fixed_eta + effects.latent.to_rows(effects.mean)
            for g in own:
                columns = blueprint.groupings[g].matrix
                self.eta -= np.vecdot(effects.mean[:, effects.latent.positions(g, rows)], columns)
                self._noise += np.square(columns @ factors[g][0]).sum(axis=1)

    @cached_property
    def leverage(self) -> Floats:
        """At the weight that a row would have without its own effect, which follows its residual."""
        model, fitted = self._model, self._fitted_leverage
        if not self._has_noise:
            return fitted
        own = model.batch.expected_information(self.eta, model.auxiliary)
        ratio = (1 / np.maximum(model.weights, 1e-300) + self._noise) / (
            1 / np.maximum(own, 1e-300) + self._noise
        )
        return np.asarray(ratio * fitted / (1 + (ratio - 1) * fitted))

    @cached_property
    def _fitted_leverage(self) -> Floats:
        model = self._model
        if not self._has_noise:
            return model.leverage
        return np.clip(1 - (1 - model.leverage) * (1 + model.weights * self._noise), 0, 1)

    @cached_property
    def pearson(self) -> Floats:
        return self._pearson(self._model.blueprint.response.y, self.eta, np.arange(len(self._noise)))

    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        """Responses for these rows, and their Pearson residuals."""
        eta = (self._unshrunk() if self._model.blueprint.groupings else self.eta)[:, rows]
        drawn = np.broadcast_to(eta, (count, len(rows)))
        if self._has_noise:
            drawn = drawn + np.sqrt(self._noise[rows]) * rng.standard_normal(drawn.shape)
        draws = self._distribution.simulate(rng, drawn, *self._given(rows), c_hat)
        return draws, self._pearson(draws, eta, rows)

    def _given(self, rows: Ints) -> tuple[Floats | None, list[Floats]]:
        trials = self._model.blueprint.response.trials
        auxiliary = [part if part.shape[1] == 1 else part[:, rows] for part in self._model.auxiliary]
        return None if trials is None else trials[rows], auxiliary

    def _pearson(self, y: Floats, eta: Floats, rows: Ints) -> Floats:
        (trials, auxiliary), noise = self._given(rows), self._noise[rows]
        if not self._has_noise:
            return self._distribution.pearson(y, trials, eta, auxiliary)
        if self._distribution.is_linear:
            return (self._distribution.family.working(y) - eta) / np.sqrt(np.exp(2 * auxiliary[0]) + noise)
        x, omega = normal_rule(NODES)
        means, variances = self._distribution.moments(eta + x[:, None] * np.sqrt(noise), trials, auxiliary)
        mean = omega @ means
        residuals = np.atleast_2d(y if trials is None else y / trials) - mean
        return np.asarray(residuals / np.sqrt(omega @ (variances + (means - mean) ** 2)))

    def _unshrunk(self) -> Floats:
        """Each row has drawn its group's effect towards itself, which would make its residual too small."""
        model = self._model
        reach, leverage = 3 * model.blueprint.mean.unit, np.minimum(self._fitted_leverage, LARGEST_LEVERAGE)
        score = model.batch.derivatives(model.eta, model.auxiliary).score
        working = model.eta - self.eta + score / np.maximum(model.weights, 1e-8 * model.weights.max())
        eta = self.eta - (1 / np.sqrt(1 - leverage) - 1) * working.clip(-reach, reach)
        return np.asarray(np.maximum(eta, 0.5 * self.eta) if self._distribution.needs_positive_eta else eta)
