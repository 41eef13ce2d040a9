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
from akaike.kinds.regression.blueprint import Blueprint, Rows
from akaike.kinds.regression.fitting.batch import Batch
from akaike.solvers.newton import Point

Result = TypeVar("Result")
ZERO_STEP = 3e-3


class Stencil(Generic[Result]):
    """A function of the sides, evaluated at them and a small step to either side of each."""

    def __init__(self, function: Callable[[Shape], Result], sides: Shape, shapes: int) -> None:
        self._function, self._sides = function, sides
        # Near zero a shape's scale is set by the counts, which may be large.
        self.steps = [1e-3 * np.minimum(np.abs(side) + 0.05, 1) for side in sides[:shapes]]
        self.steps += [np.full((1, 1), ZERO_STEP)] * (len(sides) - shapes)
        self._around = [(self._moved(1, j), self._moved(-1, j)) for j in range(len(sides))]

    def slope(self, side: int, part: Callable[[Result], Floats]) -> Floats:
        above, below = self._around[side]
        return (part(above) - part(below)) * (0.5 / self.steps[side])

    def bend(self, j: int, k: int, centre: Result, part: Callable[[Result], Floats]) -> Floats:
        """Minus the second derivative in two sides."""
        twice = 2 * part(centre)
        if j == k:
            return (twice - sum(map(part, self._around[j]))) / self.steps[j] ** 2
        along = sum(map(part, (*self._around[j], *self._around[k])))
        across = part(self._moved(1, j, k)) + part(self._moved(-1, j, k))
        return (along - across - twice) / (2 * self.steps[j] * self.steps[k])

    def _moved(self, sign: int, *which: int) -> Result:
        sides = [side + sign * self.steps[j] if j in which else side for j, side in enumerate(self._sides)]
        return self._function(sides)


def side_columns(blueprint: Blueprint, rows: Rows) -> list[tuple[slice, Floats]]:
    """For each side, its parameters and the columns that they multiply."""
    shape = blueprint.layout.shape
    sides = [(slice(j, j + 1), np.ones((len(rows), 1))) for j in range(shape.start, shape.stop)]
    return sides + [(blueprint.layout.zero, rows.zero)] * bool(blueprint.distribution.zero_part)


def start_point(batch: Batch, parameters: Floats, with_information: bool = True) -> Point:
    """The family's normaliser and its derivatives, to which a fitter adds the kernel's."""
    count, size = parameters.shape
    point = Point(np.zeros(count), np.zeros((count, size)), np.zeros((count, size * with_information, size)))
    if batch.blueprint.family.has_normaliser:
        first = batch.blueprint.layout.shape.start
        shape = list(parameters[:, batch.blueprint.layout.shape].T[:, :, None])
        stencil = Stencil(lambda moved: batch.normaliser(moved)[:, None], shape, len(shape))
        point.value[:] = batch.normaliser(shape)
        for j in range(len(shape)):
            point.gradient[:, first + j] = stencil.slope(j, np.asarray)[:, 0]
        for j, k in combinations_with_replacement(range(len(shape) * with_information), 2):
            bend = stencil.bend(j, k, point.value[:, None], np.asarray)[:, 0]
            point.information[:, first + j, first + k] = point.information[:, first + k, first + j] = bend
    return point
