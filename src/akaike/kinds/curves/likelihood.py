"""A curve's likelihood in any family. `parameters` are the coefficients, and then the family's shape."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.families.distribution import Distribution
from akaike.kinds.curves.mean import MeanFunction, Rows
from akaike.solvers.linalg import solve

TINY = 1e-100
RIDGE = 1e-13  # added to a scaled diagonal, so that columns which repeat others can be solved for


class Point(NamedTuple):
    value: Floats
    gradient: Floats
    information: Floats  # Fisher's
    target: Floats  # with `weight`, the least-squares problem in the mean that has the same gradient
    weight: Floats


@dataclass(frozen=True)
class Likelihood:
    """`y` and `frequencies` have one row for all the models, or else a row for each."""

    mean: MeanFunction
    distribution: Distribution
    rows: Rows
    y: Floats
    trials: Floats | None
    frequencies: Floats
    precisions: Floats  # of each row, relative to a typical one; 1 unless the family is normal

    @property
    def size(self) -> int:
        return self.mean.size + len(self.distribution.family.shapes)

    @cached_property
    def observed(self) -> Floats:
        return self.y if self.trials is None else self.y / self.trials

    def of_models(self, models: Ints | slice) -> "Likelihood":
        if len(self.y) == len(self.frequencies) == 1:
            return self
        y, frequencies = (part if len(part) == 1 else part[models] for part in (self.y, self.frequencies))
        return replace(self, y=y, frequencies=frequencies)

    def on_rows(self, rows: Ints) -> "Likelihood":
        trials = None if self.trials is None else self.trials[rows]
        own = self.rows.take(rows), self.y[:, rows], trials, self.frequencies[:, rows], self.precisions[rows]
        return Likelihood(self.mean, self.distribution, *own)

    def pooled(self) -> "Likelihood":
        """With every parameter the same in all rows."""
        return replace(self, mean=MeanFunction(self.mean.curve, {}), rows=replace(self.rows, designs={}))

    def shape(self, parameters: Floats) -> list[Floats]:
        return list(parameters[:, self.mean.size : self.size].T[:, :, None])

    def row_shape(self, parameters: Floats) -> list[Floats]:
        """With each row's own sigma."""
        shape = self.shape(parameters)
        return [shape[0] - 0.5 * np.log(self.precisions)] if self.distribution.family.is_normal else shape

    def eta(self, mean: Floats) -> Floats:
        """On the family's own scale; NaN outside its range. A curve may touch the end, as at the origin."""
        link = self.distribution.link
        if np.isinf(link.lowest):
            return mean
        mean = np.where((mean >= 0) & (mean <= link.highest), mean, np.nan)
        return link.apply(mean.clip(TINY, link.highest - 1e-15))

    def densities(self, mean: Floats, shape: list[Floats]) -> Floats:
        """Each row's log-density, and NaN where the mean could not have given it."""
        densities = self.distribution.log_density(self.y, self.trials, self.eta(mean), shape)
        if np.isfinite((link := self.distribution.link).lowest):
            is_certain = (mean == link.lowest) | (mean == link.highest)
            densities = np.where(is_certain & (mean != self.observed), np.nan, densities)
        return densities

    def value(self, parameters: Floats, mean: Floats | None = None) -> Floats:
        """Minus infinity where it is undefined. A normal family's sigma is set to its best, in place."""
        mean = self.mean(parameters, self.rows) if mean is None else mean
        if (family := self.distribution.family).is_normal:
            residuals = family.working(self.y) - family.working(mean)
            squares = np.vecdot(residuals**2, self.frequencies * self.precisions)
            size = self.frequencies.sum(axis=1)
            parameters[:, -1] = 0.5 * np.log(squares / size + 1e-300)
            value = self._constant - size * (parameters[:, -1] + 0.5)
        else:
            value = self._total(self.densities(mean, self.shape(parameters)))
        return np.where(np.isfinite(value), value, -np.inf)

    def point(self, parameters: Floats) -> Point:
        distribution, size = self.distribution, self.mean.size
        mean = self.mean(parameters, self.rows)
        value, eta, shape = self.value(parameters, mean), self.eta(mean), self.row_shape(parameters)
        slope = distribution.link.slope(eta, distribution.link.inverse(eta))
        score = distribution.derivatives(self.y, self.trials, eta, shape).score / slope
        weight = distribution.information(self.y, self.trials, eta, shape) / slope**2
        target = np.where(weight > 0, mean + score / weight, mean)
        jacobian, weight = self.mean.jacobian(parameters, self.rows), weight * self.frequencies
        gradient, information = np.zeros_like(parameters), np.zeros((len(value), self.size, self.size))
        gradient[:, :size] = np.vecdot(jacobian, (score * self.frequencies)[:, None])
        information[:, :size, :size] = (jacobian * weight[:, None]) @ jacobian.mT
        for j in range(size, self.size):
            gradient[:, j], information[:, j, j] = self._in_shape(parameters, j, mean, value)
        is_finite = np.isfinite(gradient.sum(axis=1) + information.sum(axis=(1, 2)))
        return Point(np.where(is_finite, value, -np.inf), gradient, information, target, weight)

    def with_linear(self, parameters: Floats, free: Bools, target: Floats, weight: Floats) -> Floats:
        """The free linear coefficients by weighted least squares, given the rest."""
        linear = np.flatnonzero(self.mean.is_linear)
        free = np.broadcast_to(free[..., linear], (len(parameters), len(linear)))
        if not free.any():
            return parameters
        moved = parameters.copy()
        moved[:, linear] = np.where(free, 0, moved[:, linear])
        root = np.sqrt(weight)
        columns = self.mean.jacobian(moved, self.rows, only_linear=True) * root[:, None]
        rest = (target - self.mean(moved, self.rows)) * root
        right = np.vecdot(columns, rest[:, None])
        moved[:, linear] += damped_solve(columns @ columns.mT, right, free, np.zeros(1))
        return moved

    def within_range(self, start: Floats, end: Floats) -> Floats:
        """A step, cut short before the mean of any row leaves the family's range."""
        link = self.distribution.link
        if np.isinf(link.lowest):
            return end
        before, after = self.mean(start, self.rows), self.mean(end, self.rows)
        edge = after.clip(link.lowest, link.highest)
        share = np.where(np.abs(edge - after) > 0, 0.9 * (edge - before) / (after - before), 1)
        return np.asarray(start + np.nan_to_num(share).min(axis=1, keepdims=True) * (end - start))

    def completed(self, coefficients: Floats, free: Bools) -> tuple[Floats, Floats]:
        """Guesses with their linear coefficients and a rough shape filled in, and their likelihoods."""
        family, observed = self.distribution.family, self.observed
        level = np.full_like(observed[0], observed.mean())
        shape = family.start(self.y[0], self.trials, level)
        parameters = np.hstack([coefficients, np.tile(shape, (len(coefficients), 1))])
        rough = observed if family.outside(np.zeros(1))[0] else 0.9 * observed + 0.1 * level
        weight = self.frequencies / family.variance(rough, self.trials, self.row_shape(parameters[:1]))
        value, free = np.full(len(parameters), -np.inf), np.broadcast_to(free, parameters.shape)
        # A flatter target keeps within the family's range a mean that would have left it.
        for share in (1, 0.7, 0) if self.mean.linear and np.isfinite(self.distribution.link.lowest) else (1,):
            if (todo := np.flatnonzero(np.isinf(value))).size:
                trial = self.with_linear(
                    parameters[todo], free[todo], level + share * (observed - level), weight
                )
                value[todo], parameters[todo] = self.value(trial), trial
        return parameters, value

    def made_possible(self, starts: Floats, free: Bools) -> Floats:
        """Those that have no likelihood, with their free linear coefficients solved for afresh."""
        starts, free = starts.copy(), np.broadcast_to(free, starts.shape)
        if (is_lost := np.isinf(self.value(starts))).any():
            starts[is_lost] = self.completed(starts[is_lost, : self.mean.size], free[is_lost])[0]
        return starts

    @cached_property
    def _constant(self) -> Floats:
        return self._total(self.distribution.constant(self.y, self.trials) + 0.5 * np.log(self.precisions))

    def _total(self, values: Floats) -> Floats:
        return np.asarray(np.vecdot(np.where(self.frequencies > 0, values, 0), self.frequencies))

    def _in_shape(self, parameters: Floats, j: int, mean: Floats, value: Floats) -> tuple[Floats, Floats]:
        """The slope and the curvature. The shape is all but orthogonal to the mean, so that is enough."""
        if self.distribution.family.is_normal:
            return np.zeros(1), 2 * self.frequencies.sum(axis=1)
        step = 1e-3 * np.minimum(np.abs(parameters[:, j]) + 0.05, 1)
        move = np.outer(step, np.arange(self.size) == j)
        above, below = self.value(parameters + move, mean), self.value(parameters - move, mean)
        slope = (above - below) / (2 * step)
        # No step is then longer than 1.
        return slope, np.maximum(np.abs(2 * value - above - below) / step**2, np.abs(slope) + 1e-6)


def damped_solve(matrices: Floats, vectors: Floats, free: Bools, damping: Floats) -> Floats:
    """With `damping` added to the diagonal. Scaling makes the units of the parameters irrelevant."""
    diagonal = matrices.diagonal(0, 1, 2) + damping
    free = free & (diagonal > 0) & np.isfinite(diagonal)
    scale = np.where(free, diagonal, np.inf) ** -0.5
    scaled = np.nan_to_num(matrices * scale[:, :, None] * scale[:, None])
    np.einsum("mii->mi", scaled)[:] = 1 + RIDGE
    return solve(scaled, np.nan_to_num(vectors * scale), free)[0] * scale
