"""The likelihood of models without random effects or penalties."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.families.base import Derivatives
from akaike.kinds.regression.fitting.auxiliary import (
    Stencil,
    add_derivatives,
    auxiliary_columns,
    column_pairs,
    start_point,
)
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.predictors import MEAN, ModelMatrices
from akaike.parallel import pieces
from akaike.solvers.linalg import CrossProducts, unpacked
from akaike.solvers.newton import Point

TILE_BYTES = 200_000  # of one array of models by rows, so that a tile's arrays stay in the cache
TILE_ROWS = 512


class Tile(NamedTuple):
    models: slice
    span: slice
    rows: ModelMatrices
    products: CrossProducts
    eta: Floats


class DirectLikelihood:
    """A tile's linear predictors are one matrix product, and so are its gradients and its Hessians."""

    def __init__(self, batch: Batch, precision: type[np.floating[Any]] = np.float64) -> None:
        self._batch, self._blueprint, self._precision = batch, batch.blueprint, precision
        rows = self._blueprint.matrices
        self._used = np.flatnonzero(batch.active[:, self._blueprint.slices.mean].any(axis=0))
        offset = None if rows.offset is None else rows.offset.astype(precision)
        self._rows = rows.with_part(MEAN, rows.mean.take(self._used, axis=1).astype(precision), offset)

    def __call__(self, parameters: Floats, models: Ints, with_information: bool = True) -> Point:
        batch, used = self._batch.take(models), self._used
        point = start_point(batch, parameters, with_information)
        score, gram = np.zeros((len(models), len(used))), self._no_gram(len(models) * with_information)
        for tile in self._tiles(parameters):
            auxiliary, own = (
                self._blueprint.auxiliary(parameters[tile.models], tile.rows),
                batch.take(tile.models),
            )
            derivatives = own.derivatives(tile.eta, auxiliary, tile.span)
            point.value[tile.models] += derivatives.value @ np.ones(len(tile.rows), self._precision)
            score[tile.models] += derivatives.score @ tile.rows.mean
            if with_information:
                gram[tile.models] += tile.products.packed_gram(derivatives.weight)
            if auxiliary:
                stencil = Stencil(
                    partial(own.derivatives, tile.eta, rows=tile.span),
                    auxiliary,
                    len(self._blueprint.family.shapes),
                )
                self._add_auxiliary(
                    Point(*(whole[tile.models] for whole in point)), stencil, derivatives, tile.rows
                )
        point.gradient[:, used] = score
        if with_information:
            self._place(gram, point.information)
        return point

    def fisher(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The expected information of the mean and, if there is a scale, Pearson's statistic."""
        blueprint, (count, size) = self._blueprint, parameters.shape
        gram, pearson, multipliers = self._no_gram(count), np.zeros(count), blueprint.response.multipliers
        for models, span, rows, products, eta in self._tiles(parameters):
            y, trials = blueprint.response.y[span], blueprint.response.trials
            seen = (
                y,
                None if trials is None else trials[span],
                eta,
                blueprint.auxiliary(parameters[models], rows),
            )
            weights = np.ones(len(y)) if multipliers is None else multipliers[span]
            information = blueprint.distribution.information(*seen)
            gram[models] += products.packed_gram(
                information if multipliers is None else information * weights
            )
            if blueprint.family.is_scaled:
                pearson[models] += np.square(blueprint.distribution.pearson(*seen)) @ weights
        self._place(gram, information := np.zeros((count, size, size)))
        return information, pearson

    def _no_gram(self, count: int) -> Floats:
        return np.zeros((count, len(self._used) * (len(self._used) + 1) // 2))

    def _place(self, gram: Floats, information: Floats) -> None:
        used = self._used
        is_block = not used.size or used[-1] == len(used) - 1  # slices are several times as fast
        block: Any = (slice(len(used)),) * 2 if is_block else (used[:, None], used)
        information[:, *block] = unpacked(gram, len(used))

    def _tiles(self, parameters: Floats) -> Iterator[Tile]:
        coefficients = parameters[:, self._used].astype(self._precision, order="C")
        cells = TILE_BYTES // coefficients.itemsize
        for span in pieces(len(self._rows), max(TILE_ROWS, cells // len(parameters))):
            rows = self._rows.take(span)
            products = CrossProducts(rows.mean)
            for models in pieces(len(parameters), cells // len(rows)):
                eta = coefficients[models] @ rows.mean.T
                if rows.offset is not None:
                    eta += rows.offset
                yield Tile(models, span, rows, products, eta)

    def _add_auxiliary(
        self, point: Point, stencil: Stencil[Derivatives], centre: Derivatives, rows: ModelMatrices
    ) -> None:
        places = auxiliary_columns(self._blueprint, rows)
        add_derivatives(
            point, stencil, centre, lambda at: at.value, places, self._blueprint.distribution.separate
        )
        for j, (place, columns) in enumerate(places):
            cross = stencil.slope(j, lambda at: at.score, column_pairs(rows.mean, columns))
            cross = cross.reshape(len(cross), len(self._used), columns.shape[1])
            point.information[:, self._used, place] -= cross
            point.information[:, place, self._used] -= cross.mT
