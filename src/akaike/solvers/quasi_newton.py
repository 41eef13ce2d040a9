"""Hessians for a likelihood with latent effects integrated out, which itself gives only gradients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.parallel import pieces
from akaike.solvers.newton import Optimum, Point, ascent, maximise

DIFFERENCE = 1e-5
MOST_UPDATES = 10
MOST_CELLS = 1 << 21


class Evaluation(NamedTuple):
    value: Floats
    gradient: Floats
    eta: Floats  # the linear predictor at the effects' modes
    coefficients: Floats  # any that were integrated out with the effects


# Takes parameters, their models' positions in the batch, and the `eta` to start from, or NaN.
Evaluate = Callable[[Floats, Ints, Floats], Evaluation]


class QuasiNewton:
    """BFGS updates on the way up, and differences of the gradient whenever a fit seems to have arrived.

    So convergence is judged by the true Hessian, unless the search `is_trusting`. After a step s that lowers
    the gradient by y, the information B becomes B + yy' / y's - Bss'B / s'Bs.
    """

    def __init__(
        self,
        evaluate: Evaluate,
        free: Bools,
        tolerance: float,
        rows: int,
        information: Floats | None = None,  # an approximation to start from
        coefficients: int = 0,
        is_trusting: bool = False,
    ) -> None:
        count, size = free.shape
        self._evaluate, self._free, self._tolerance = evaluate, free, tolerance
        self._confirmed_below = -np.inf if is_trusting else tolerance
        self._parameters = np.full((count, size), np.nan)
        self._last = Point(np.full(count, -np.inf), np.zeros((count, size)), np.zeros((count, size, size)))
        self._updates = np.full(count, MOST_UPDATES if information is None else 0)
        if information is not None:
            self._last.information[:] = information[:, :size, :size]
        self.eta = np.full((count, rows), np.nan)
        # How the integrated coefficients move with each parameter.
        self.sensitivity = np.zeros((count, size, coefficients))

    def maximise(self, start: Floats) -> Optimum:
        return maximise(self, start, self._free, self._tolerance, is_exact=False)

    def __call__(self, parameters: Floats, models: Ints) -> Point:
        at = self._evaluate(parameters, models, self.eta[models])
        better = (at.value > self._last.value[models] - 1e-6) & np.isfinite(at.gradient.sum(axis=1))
        moved, parameters, gradient = models[better], parameters[better], at.gradient[better]
        self._update(moved, parameters, gradient)
        self._parameters[moved], self.eta[moved] = parameters, at.eta[better]
        self._last.value[moved], self._last.gradient[moved] = at.value[better], gradient
        up = ascent(gradient, self._last.information[moved], self._free[moved])
        is_stale = ~up.is_concave | (self._updates[moved] >= MOST_UPDATES)
        self._refresh(moved[is_stale | (up.gain < self._confirmed_below)], self._free)
        return Point(at.value, at.gradient, self._last.information[models])

    def _update(self, models: Ints, parameters: Floats, gradient: Floats) -> None:
        step = parameters - self._parameters[models]
        change = (self._last.gradient[models] - gradient) * self._free[models]
        expected = np.einsum("mij,mj->mi", self._last.information[models], step) * self._free[models]
        found_curvature, expected_curvature = np.vecdot(step, change), np.vecdot(step, expected)
        is_safe = (found_curvature > 0.02 * expected_curvature) & (expected_curvature > 0)
        for vector, curvature in ((change, found_curvature), (expected, -expected_curvature)):
            vector = vector[is_safe]
            self._last.information[models[is_safe]] += (
                vector[:, :, None] * (vector / curvature[is_safe, None])[:, None]
            )
        self._updates[models] += np.where(is_safe | np.isnan(found_curvature), 1, MOST_UPDATES)

    def differenced(self, along: Bools) -> Floats:
        """The information where the search ended, in the rows and columns of these parameters alone."""
        self._last.information[:] = 0
        self._refresh(np.flatnonzero(any_of(along) & np.isfinite(self._last.value)), along)
        return self._last.information

    def _refresh(self, models: Ints, along: Bools) -> None:
        for piece in pieces(len(models), MOST_CELLS // (self.eta.shape[1] * (along.shape[1] + 1))):
            self._difference(models[piece], along[models[piece]])

    def _difference(self, models: Ints, along: Bools) -> None:
        owner, moved = np.nonzero(along)
        # The unmoved point is evaluated again, so that its modes are as exact as those of the moved ones.
        everyone = np.concatenate([models, models[owner]])
        parameters = self._parameters[everyone]
        parameters[len(models) + np.arange(len(moved)), moved] += DIFFERENCE
        at = self._evaluate(parameters, everyone, self.eta[everyone])
        information = np.zeros((len(models), *self._last.information.shape[1:]))
        information[owner, moved] = (at.gradient[owner] - at.gradient[len(models) :]) / DIFFERENCE
        information *= self._free[models][:, None, :]
        self._last.information[models] = (information + information.mT) / (
            1 + (along[:, :, None] & along[:, None])
        )
        self.sensitivity[models[owner], moved] = (
            at.coefficients[len(models) :] - at.coefficients[owner]
        ) / DIFFERENCE
        self._updates[models] = 0
