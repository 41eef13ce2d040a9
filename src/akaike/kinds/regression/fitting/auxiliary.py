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
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.predictors import ModelMatrices
from akaike.solvers.newton import Point

Result = TypeVar("Result")
ZERO_STEP = 3e-3


class Stencil(Generic[Result]):
    """A function of the auxiliary predictors, evaluated a small step to either side of each."""

    def __init__(self, function: Callable[[Shape], Result], auxiliary: Shape, shapes: int) -> None:
        self._function, self._auxiliary = function, auxiliary
        # Near zero a shape's scale is set by the counts, which may be large. Each model has one step.
        sizes: list[Floats] = [
            np.abs(predictor).mean(axis=-1, keepdims=True) for predictor in auxiliary[:shapes]
        ]
        self.steps: list[Floats] = [1e-3 * np.minimum(size + 0.05, 1) for size in sizes]
        self.steps += [np.full((1, 1), ZERO_STEP)] * (len(auxiliary) - shapes)
        self._around = [(self._moved(1, j), self._moved(-1, j)) for j in range(len(auxiliary))]

    def slope(self, j: int, part: Callable[[Result], Floats], columns: Floats) -> Floats:
        """The derivative of a part of the result in one predictor, times the columns."""
        above, below = (part(at) @ columns for at in self._around[j])
        return (above - below) * (0.5 / self.steps[j])

    def curvature(
        self, j: int, k: int, centre: Result, part: Callable[[Result], Floats], columns: Floats
    ) -> Floats:
        """Likewise, minus the second derivative in two of them."""

        def total(*results: Result) -> Floats:
            return np.asarray(sum(part(at) @ columns for at in results))

        if j == k:
            return (2 * total(centre) - total(*self._around[j])) / self.steps[j] ** 2
        along, across = (
            total(*self._around[j], *self._around[k]),
            total(self._moved(1, j, k), self._moved(-1, j, k)),
        )
        return (along - across - 2 * total(centre)) / (2 * self.steps[j] * self.steps[k])

    def _moved(self, sign: int, *which: int) -> Result:
        auxiliary = [
            predictor + sign * self.steps[j] if j in which else predictor
            for j, predictor in enumerate(self._auxiliary)
        ]
        return self._function(auxiliary)


def auxiliary_columns(blueprint: Blueprint, rows: ModelMatrices) -> list[tuple[slice, Floats]]:
    """For each auxiliary predictor, its parameters and the columns that they multiply."""
    shape, named = blueprint.slices.shape, filter(None, (blueprint.dispersion, blueprint.zero))
    constants = range(shape.start, shape.stop - bool(blueprint.dispersion))
    columns = [(slice(j, j + 1), np.ones((len(rows), 1))) for j in constants]
    return columns + [(predictor.place, rows.parts[predictor.part].columns) for predictor in named]


def add_derivatives(
    point: Point,
    stencil: Stencil[Result],
    centre: Result,
    value_of: Callable[[Result], Floats],
    places: list[tuple[slice, Floats]],
    separate: tuple[tuple[int, int], ...] = (),
) -> None:
    """Adds the gradient in the auxiliary predictors' parameters, and any information among them."""

    for j, (place, columns) in enumerate(places):
        point.gradient[:, place] += stencil.slope(j, value_of, columns)
    for j, k in combinations_with_replacement(range(len(places) * bool(point.information.size)), 2):
        if (j, k) in separate:
            continue
        (first, left), (second, right) = places[j], places[k]
        curvature = stencil.curvature(j, k, centre, value_of, column_pairs(left, right))
        curvature = curvature.reshape(len(curvature), left.shape[1], right.shape[1])
        point.information[:, first, second] += curvature
        if j != k:
            point.information[:, second, first] += curvature.mT


def column_pairs(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)


def start_point(batch: Batch, parameters: Floats, with_information: bool = True) -> Point:
    """The family's normaliser and its derivatives, to which a fitter adds the kernel's."""
    blueprint, (count, size) = batch.blueprint, parameters.shape
    point = Point(np.zeros(count), np.zeros((count, size)), np.zeros((count, size * with_information, size)))
    if blueprint.family.has_normaliser:
        shapes = len(blueprint.family.shapes)
        rows = blueprint.matrices if blueprint.dispersion else blueprint.matrices.take(slice(1))
        shape = blueprint.auxiliary(parameters, rows)[:shapes]
        centre, stencil = batch.normaliser(shape), Stencil(batch.normaliser, shape, shapes)
        point.value[:] = centre.sum(axis=1)
        add_derivatives(point, stencil, centre, np.asarray, auxiliary_columns(blueprint, rows)[:shapes])
    return point
