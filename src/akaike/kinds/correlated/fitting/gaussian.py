"""Gaussian and lognormal models, whose residuals are correlated, as in nlme's gls and lme by ML."""

from functools import cached_property

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.fits import Trouble, flag
from akaike.kinds.correlated.fitting.fitter import Departures, Fitter
from akaike.kinds.correlated.fitting.profile import Models, maximum, stencil
from akaike.kinds.correlated.fitting.working import ABSENT, EXACT, SHARERS, WorkingModel
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.linear.least_squares import EXACT_FIT
from akaike.solvers.linalg import solve

ITERATIONS = 4
SECONDS_A_MODEL = 1e-4


class GaussianFitter(Fitter):
    def maximise(self, batch: Batch, start: Floats | None) -> tuple[Floats, Ints, Floats, Floats]:
        mean, sigma, working = self.blueprint.slices.mean, self.blueprint.slices.shape.start, self._working
        free, rows = batch.active[:, mean], working.sizes[batch.replicate]
        moving = self.free(batch)[:, self.theta]
        theta = None if start is None else self.dependence.inside(start[:, self.theta]) * moving
        found, grams = maximum(working, Models(free, moving, batch.replicate, batch.tolerance), theta)
        coefficients = solve(grams[:, :-1, :-1], grams[:, -1, :-1], free)[0]
        variance = (grams[:, -1, -1] - np.vecdot(coefficients, grams[:, -1, :-1])) / rows
        parameters, information = (
            np.zeros((len(batch), self.size)),
            np.zeros((len(batch), self.size, self.size)),
        )
        parameters[:, mean], parameters[:, self.theta] = coefficients, found.parameters
        parameters[:, 0] += self._centre / self.blueprint.mean.unit
        parameters[:, sigma] = 0.5 * np.log(variance)
        information[:, mean, mean] = grams[:, :-1, :-1] / variance[:, None, None]
        information[:, sigma, sigma], information[:, self.theta[:, None], self.theta] = (
            2 * rows,
            found.information,
        )
        is_exact = ~(variance * rows > EXACT_FIT * grams[:, -1, -1]) & np.isfinite(grams[:, -1, -1])
        trouble = flag(is_exact, Trouble.EXACT) | flag(~found.converged & ~is_exact, Trouble.UNCONVERGED)
        return found.value + batch.constant(), trouble, parameters, information

    def scale(self, parameters: Floats) -> Floats:
        return np.exp(parameters[:, self.blueprint.slices.shape.start]) / self.blueprint.mean.unit

    def working(self, parameters: Floats) -> WorkingModel:
        return self._working

    def departures(self, parameters: Floats) -> Departures:
        blueprint, sigma = self.blueprint, float(np.exp(parameters[0, self.blueprint.slices.shape.start]))
        values = blueprint.family.working(blueprint.response.y) - blueprint.eta(
            parameters, blueprint.matrices
        )
        return Departures(values / sigma, np.full_like(values, EXACT), sigma)

    def seconds(self, models: float) -> float:
        size = self.dependence.size
        alone = ITERATIONS * len(stencil(size)) * self.dependence.seconds
        return SECONDS_A_MODEL + alone * min(1, 2 * SHARERS.get(size, np.inf if size else 0.5) / models)

    @cached_property
    def _centre(self) -> float:
        """Taken off the response, to keep the sums of squares small."""
        return float(self._on_link_scale(self.blueprint.response.y).mean()) * self.blueprint.mean.intercept

    def _on_link_scale(self, y: Floats) -> Floats:
        offset = self.blueprint.matrices.offset
        return self.blueprint.family.working(y) - (0 if offset is None else offset)

    @cached_property
    def _working(self) -> WorkingModel:
        sample = self.batch(self.blueprint.every_term).sample
        is_kept = (
            np.ones((1, sample.y.shape[1]), dtype=bool) if sample.weights is None else sample.weights > 0
        )
        response, columns = self._on_link_scale(sample.y) - self._centre, self.blueprint.matrices.mean
        precision = np.where(is_kept, EXACT, ABSENT)
        return WorkingModel(self.dependence, columns, response, precision, self.sample is not None)
