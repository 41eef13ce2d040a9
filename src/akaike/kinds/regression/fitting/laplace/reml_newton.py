"""Newton's method for REML with a Hessian in closed form, where smooths are the only latent terms.

Each penalty S_j falls with the square of a standard deviation, whose logarithm is r_j. With S = Σ S_j,
D_j = S_j / S and V = (X'WX + S)⁻¹, and if W is held still (Wood 2011, J. R. Stat. Soc. B 73: 3):

    dβ/dr_j       = 2 V S_j β
    g_j = dL/dr_j = β'S_j β + tr(V S_j) - tr(D_j)
    d²L/dr_j dr_k = 4 β'S_j V S_k β + 2 tr(V S_j V S_k) - 2 tr(D_j D_k) - 2 g_j [j = k]

The gradient that the search follows is the exact one, so holding W moves no optimum.
"""

from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.groupings import deviation, deviation_derivative, deviation_parameter
from akaike.kinds.regression.fitting.batch import Aim, Batch
from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood
from akaike.kinds.regression.fitting.laplace.penalised import floored, penalised
from akaike.solvers.information import times
from akaike.solvers.linalg import Definite, masked
from akaike.solvers.newton import Optimum, Point, maximise
from akaike.solvers.quasi_newton import Evaluate

SMALLEST_DEVIATION = 1e-4  # below which rounding swamps the Hessian
LEAST_START = 0.003  # since zero is a flat point
NOTABLE_GAIN = 0.002
APPROACH_STEPS, LONGEST_STEP = 4, 3.0  # the latter is a factor on a standard deviation


def suits(likelihood: LaplaceLikelihood) -> bool:
    """Whether the only other parameter, if any, is the log of a normal residual's standard deviation."""
    blueprint = likelihood.blueprint
    others = blueprint.slices.smooth.start - blueprint.slices.mean.stop
    return bool(others == blueprint.distribution.is_linear)


def approached(likelihood: LaplaceLikelihood, tries: Batch, starts: Floats) -> tuple[Floats, Floats]:
    """Nearer starts, and their `eta`, by steps that hold W and so never touch the rows.

    Each multiplies a variance by β'S_j β / (tr D_j - tr V S_j) (Wood and Fasiolo 2017, Biometrics 73: 1071).
    """
    smooth, held = likelihood.blueprint.slices.smooth, tries.active[:, likelihood.columns]
    modes, starts = likelihood.modes(starts, replace(tries, aim=Aim.LIKELIHOOD)), starts.copy()
    weights = np.maximum(modes.derivatives.weight, 0) * np.ones_like(modes.eta)
    data, deviations = (
        masked(likelihood.latent.dense_gram(weights), held),
        np.abs(deviation(starts[:, smooth])),
    )
    coefficients = starts[:, likelihood.columns] + modes.prior.to_effects(modes.effects)
    target = (times(data, coefficients) + likelihood.latent.from_rows(modes.derivatives.score)) * held
    for _ in range(APPROACH_STEPS):
        each, shares, covariance = _penalties(
            likelihood, np.maximum(deviations, SMALLEST_DEVIATION), data, held
        )
        df = shares.sum(axis=2) - times(each, covariance.diagonal(0, 1, 2))
        factors = np.sqrt(times(each, times(covariance, target) ** 2) / np.maximum(df, 1e-12))
        deviations *= np.where(np.isfinite(factors), factors, 1).clip(1 / LONGEST_STEP, LONGEST_STEP)
    starts[:, smooth] = deviation_parameter(np.maximum(deviations, LEAST_START)) * tries.active[:, smooth]
    return starts, np.where(np.isfinite(modes.value)[:, None], modes.eta, np.nan)


def straightened(likelihood: LaplaceLikelihood, parameters: Floats, data: Floats) -> tuple[Ints, Floats]:
    """Models that would gain, with W held, if one curve were straight; and those points to start from.

    Each curve can have an optimum of either kind, and the usual starts treat all the curves alike.
    """
    smooth, held = likelihood.blueprint.slices.smooth, likelihood.batch.active[:, likelihood.columns]
    deviations = np.maximum(np.abs(deviation(parameters[:, smooth])), SMALLEST_DEVIATION)
    data, count = masked(data, held), deviations.shape[1]
    rates = likelihood.penalties * held[:, None]
    target = times(penalised(data, rates / deviations[..., None] ** 2), parameters[:, likelihood.columns])

    def reml(deviations: Floats) -> Floats:
        each = rates / deviations[..., None] ** 2
        whole, total = Definite(penalised(data, each)), each.sum(axis=1)
        fit = np.vecdot(target, whole.solve(target[..., None])[..., 0])
        return np.asarray(0.5 * (fit - whole.log_determinant + np.log(total + (total == 0)).sum(axis=1)))

    values = np.array([reml(np.where(own, SMALLEST_DEVIATION, deviations)) for own in np.eye(count)])
    which, models = np.nonzero(values > reml(deviations) + NOTABLE_GAIN)
    starts = parameters[models]
    starts[np.arange(len(models)), smooth.start + which] = deviation_parameter(np.array(LEAST_START))
    return models, starts


def _penalties(
    likelihood: LaplaceLikelihood, deviations: Floats, data: Floats, held: Bools
) -> tuple[Floats, Floats, Floats]:
    """The diagonals of each S_j and D_j, and V."""
    each = likelihood.penalties * held[:, None] / deviations[..., None] ** 2
    shares = each / np.maximum(each.sum(axis=1, keepdims=True), 1e-300)
    return each, shares, Definite(penalised(masked(data, held), each)).inverse


class RemlNewton:
    """Its parameters are those after the mean's. It keeps what each search saw at its best point."""

    def __init__(self, likelihood: LaplaceLikelihood, evaluate: Evaluate, owner: Ints) -> None:
        self._likelihood, self._evaluate, self._tries = likelihood, evaluate, likelihood.batch.take(owner)
        self._free = self._tries.active[:, likelihood.blueprint.slices.mean.stop :]
        (count, size), width = self._free.shape, len(likelihood.columns)
        self._outer, self._value = np.zeros((count, size)), np.full(count, -np.inf)
        self.eta = np.full((count, len(likelihood.blueprint.matrices)), np.nan)
        self.coefficients, self.data = np.zeros((count, width)), np.zeros((count, width, width))
        self.sensitivity = np.zeros((count, size, width))

    def maximise(self, start: Floats, tolerance: float) -> Optimum:
        found = maximise(self, start, self._free, tolerance, is_exact=False)
        # The last step was not evaluated. Solved again, a smooth that it straightened is left with no bends.
        likelihood, smooth = self._likelihood, slice(-len(self._likelihood.penalties), None)
        held = self._tries.active[:, likelihood.columns]
        before, after = (
            (likelihood.penalties * held[:, None] / floored(outer[:, smooth])[..., None] ** 2).sum(axis=1)
            for outer in (self._outer, found.parameters)
        )
        target = (times(self.data, self.coefficients) + before * self.coefficients) * held
        if likelihood.blueprint.distribution.is_linear:
            rescaling = np.exp(2 * (self._outer - found.parameters)[:, :1])
            self.data, target = self.data * rescaling[..., None], target * rescaling
        information = Definite(penalised(masked(self.data, held), after[:, None]))
        self.coefficients = information.solve(target[..., None])[..., 0]
        return found

    def __call__(self, outer: Floats, models: Ints) -> Point:
        likelihood, at = self._likelihood, self._evaluate(outer, models, self.eta[models])
        blueprint, batch = likelihood.blueprint, self._tries.take(models)
        parameters = np.hstack([np.zeros((len(outer), blueprint.slices.mean.stop)), outer])
        weights = batch.row_information(at.eta, blueprint.auxiliary(parameters, blueprint.matrices))
        data = likelihood.latent.dense_gram(weights * np.ones_like(at.eta))
        information, sensitivity = self._curvature(outer, models, at.coefficients, data, at.gradient)
        better = (at.value > self._value[models] - 1e-6) & np.isfinite(information.sum(axis=(1, 2)))
        kept = self._outer, self._value, self.eta, self.coefficients, self.data, self.sensitivity
        for whole, new in zip(
            kept, (outer, at.value, at.eta, at.coefficients, data, sensitivity), strict=True
        ):
            whole[models[better]] = new[better]
        return Point(at.value, at.gradient, information)

    def _curvature(
        self, outer: Floats, models: Ints, coefficients: Floats, data: Floats, exact_gradient: Floats
    ) -> tuple[Floats, Floats]:
        """The information, and how the coefficients move with each parameter."""
        likelihood, batch = self._likelihood, self._tries.take(models)
        smooth, held = slice(-len(likelihood.penalties), None), batch.active[:, likelihood.columns]
        deviations = deviation(outer[:, smooth])
        deviations = np.copysign(np.maximum(np.abs(deviations), SMALLEST_DEVIATION), deviations)
        each, shares, covariance = _penalties(likelihood, deviations, data, held)
        pulls = each * coefficients[:, None]
        sizes = times(pulls, coefficients)
        gradient = sizes + times(each, covariance.diagonal(0, 1, 2)) - shares.sum(axis=2)
        moves = 2 * pulls @ covariance
        own = 2 * (pulls @ moves.mT + each @ covariance**2 @ each.mT - shares @ shares.mT)
        np.einsum("mjj->mj", own)[:] -= 2 * gradient
        hessian, sensitivity = (
            np.zeros((*outer.shape, outer.shape[1])),
            np.zeros((*outer.shape, held.shape[1])),
        )
        hessian[:, smooth, smooth], sensitivity[:, smooth] = own, moves
        if likelihood.blueprint.distribution.is_linear:
            # Scaling every deviation alike changes only the weight of the penalised sum of squares.
            unpenalised = (held & ~likelihood.penalties.any(axis=0)).sum(axis=1)
            squares = (
                exact_gradient[:, 0] + gradient.sum(axis=1) + batch.each(batch.sample.sizes) - unpenalised
            )
            hessian[:, 0, smooth] = hessian[:, smooth, 0] = cross = -2 * sizes - own.sum(axis=1)
            hessian[:, 0, 0] = -2 * (squares + cross.sum(axis=1)) - own.sum(axis=(1, 2))
            sensitivity[:, 0] = -moves.sum(axis=1)
        rates = np.ones_like(outer)  # of r in the parameter, with the derivative 1 - rates²
        rates[:, smooth] = deviation_derivative(outer[:, smooth]) / deviations
        hessian *= rates[:, :, None] * rates[:, None]
        np.einsum("mjj->mj", hessian)[:, smooth] += gradient * (1 - rates[:, smooth] ** 2)
        return -hessian, sensitivity * rates[..., None]
