"""Derivatives in the shape parameters and the zero part.

Families give derivatives in the linear predictor only. These come from central differences, which is what
lets a new family, link or zero part work in every fitter.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Generic, TypeVar

import numpy as np

from akaike.arrays import Floats
from akaike.families.base import Shape
from akaike.kinds.regression.blueprint import Blueprint, ModelMatrices
from akaike.kinds.regression.fitting.batch import Batch
from akaike.solvers.newton import Point

Result = TypeVar("Result")
ZERO_STEP = 3e-3


class Stencil(Generic[Result]):
    """A function of the auxiliary predictors, evaluated a small step to either side of each."""

    def __init__(self, function: Callable[[Shape], Result], auxiliary: Shape, shapes: int) -> None:
        self._function, self._auxiliary = function, auxiliary
        # Near zero a shape's scale is set by the counts, which may be large.
        self.steps = [1e-3 * np.minimum(np.abs(predictor) + 0.05, 1) for predictor in auxiliary[:shapes]]
        self.steps += [np.full((1, 1), ZERO_STEP)] * (len(auxiliary) - shapes)
        self._around = [(self._moved(1, j), self._moved(-1, j)) for j in range(len(auxiliary))]

    def slope(self, predictor: int, part: Callable[[Result], Floats]) -> Floats:
        above, below = self._around[predictor]
        return (part(above) - part(below)) * (0.5 / self.steps[predictor])

    def curvature(self, j: int, k: int, centre: Result, part: Callable[[Result], Floats]) -> Floats:
        """Minus the second derivative in two of them."""
        twice = 2 * part(centre)
        if j == k:
            return (twice - sum(map(part, self._around[j]))) / self.steps[j] ** 2
        along = sum(map(part, (*self._around[j], *self._around[k])))
        across = part(self._moved(1, j, k)) + part(self._moved(-1, j, k))
        return (along - across - twice) / (2 * self.steps[j] * self.steps[k])

    def _moved(self, sign: int, *which: int) -> Result:
        auxiliary = [
            predictor + sign * self.steps[j] if j in which else predictor
            for j, predictor in enumerate(self._auxiliary)
        ]
        return self._function(auxiliary)


def auxiliary_columns(blueprint: Blueprint, rows: ModelMatrices) -> list[tuple[slice, Floats]]:
    """For each auxiliary predictor, its parameters and the columns that they multiply."""
    shape = blueprint.slices.shape
    auxiliary = [(slice(j, j + 1), np.ones((len(rows), 1))) for j in range(shape.start, shape.stop)]
    return auxiliary + [(blueprint.slices.zero, rows.zero)] * bool(blueprint.distribution.zero_part)


def start_point(batch: Batch, parameters: Floats, with_information: bool = True) -> Point:
    """The family's normaliser and its derivatives, to which a fitter adds the kernel's."""
    count, size = parameters.shape
    point = Point(np.zeros(count), np.zeros((count, size)), np.zeros((count, size * with_information, size)))
    if batch.blueprint.family.has_normaliser:
        first = batch.blueprint.slices.shape.start
        shape = list(parameters[:, batch.blueprint.slices.shape].T[:, :, None])
        stencil = Stencil(lambda moved: batch.normaliser(moved)[:, None], shape, len(shape))
        point.value[:] = batch.normaliser(shape)
        for j in range(len(shape)):
            point.gradient[:, first + j] = stencil.slope(j, np.asarray)[:, 0]
        for j, k in combinations_with_replacement(range(len(shape) * with_information), 2):
            curvature = stencil.curvature(j, k, point.value[:, None], np.asarray)[:, 0]
            point.information[:, first + j, first + k] = point.information[:, first + k, first + j] = (
                curvature
            )
    return point
