"""The likelihood of models without random effects or penalties."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.blueprint import Rows
from akaike.families.base import Slopes
from akaike.fitting.batch import Batch
from akaike.fitting.linalg import CrossProducts
from akaike.fitting.newton import Point
from akaike.fitting.sides import Stencil, side_columns, start_point
from akaike.parallel import pieces

TILE_CELLS = 1 << 14  # models by rows, sized so that a tile's arrays stay in the cache
TILE_ROWS = 512
VALUE, SCORE = attrgetter("value"), attrgetter("score")


class DirectLikelihood:
    """A tile's linear predictors are one matrix product, and so are its gradients and its Hessians."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._blueprint = batch, batch.blueprint
        self._used = np.flatnonzero(batch.active[:, self._blueprint.layout.mean].any(axis=0))
        self._rows = replace(self._blueprint.fitted, mean=self._blueprint.fitted.mean[:, self._used])

    def __call__(self, parameters: Floats, models: Ints) -> Point:
        batch, used = self._batch.take(models), self._used
        point = start_point(batch, parameters)
        score, gram = np.zeros((len(models), len(used))), np.zeros((len(models), len(used), len(used)))
        for tile, span, rows, products, eta in self._tiles(parameters):
            part = Point(*(whole[tile] for whole in point))
            slopes = self._with_sides(batch.take(tile), parameters[tile], eta, rows, span, part)
            part.value[:] += slopes.value.sum(axis=1)
            score[tile] += slopes.score @ rows.mean
            gram[tile] += products.gram(slopes.weight)
        point.gradient[:, used] = score
        point.information[:, used[:, None], used] = gram
        return point

    def fisher(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The expected information of the mean's coefficients and, if there is a scale, Pearson's statistic."""
        blueprint, used = self._blueprint, self._used
        gram, pearson = np.zeros((len(parameters), len(used), len(used))), np.zeros(len(parameters))
        for tile, span, rows, products, eta in self._tiles(parameters):
            y, trials = blueprint.response.y[span], blueprint.response.trials
            seen = y, None if trials is None else trials[span], eta, blueprint.sides(parameters[tile], rows)
            gram[tile] += products.gram(blueprint.distribution.information(*seen))
            if blueprint.family.is_scaled:
                pearson[tile] += np.square(blueprint.distribution.pearson(*seen)).sum(axis=1)
        information = np.zeros((len(parameters), len(blueprint.mean), len(blueprint.mean)))
        information[:, used[:, None], used] = gram
        return information, pearson

    def _tiles(self, parameters: Floats) -> Iterator[tuple[slice, slice, Rows, CrossProducts, Floats]]:
        coefficients = parameters[:, self._used]
        for span in pieces(len(self._rows), max(TILE_ROWS, TILE_CELLS // len(parameters))):
            rows = self._rows.take(span)
            products = CrossProducts(rows.mean)
            for tile in pieces(len(parameters), TILE_CELLS // len(rows)):
                eta = coefficients[tile] @ rows.mean.T
                if rows.offset is not None:
                    eta += rows.offset
                yield tile, span, rows, products, eta

    def _with_sides(
        self, batch: Batch, parameters: Floats, eta: Floats, rows: Rows, span: slice, point: Point
    ) -> Slopes:
        """The slopes in the mean, having added those in the sides to `point`."""
        sides = self._blueprint.sides(parameters, rows)
        centre = batch.slopes(eta, sides, span)
        if not sides:
            return centre
        stencil = Stencil(
            lambda moved: batch.slopes(eta, moved, span), sides, len(self._blueprint.family.shapes)
        )
        places = side_columns(self._blueprint, rows)
        for j, (place, columns) in enumerate(places):
            point.gradient[:, place] += stencil.slope(j, VALUE) @ columns
            cross = _cross(stencil.slope(j, SCORE), rows.mean, columns)
            point.information[:, self._used, place] -= cross
            point.information[:, place, self._used] -= cross.mT
        for j, k, bend in stencil.bends(centre, VALUE):
            cross = _cross(bend, places[j][1], places[k][1])
            point.information[:, places[j][0], places[k][0]] += cross
            if j != k:
                point.information[:, places[k][0], places[j][0]] += cross.mT
        return centre


def _cross(weights: Floats, left: Floats, right: Floats) -> Floats:
    pairs = (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
    return (weights @ pairs).reshape(len(weights), left.shape[1], right.shape[1])
