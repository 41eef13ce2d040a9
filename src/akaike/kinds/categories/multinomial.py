"""Baseline-category logits (Agresti 2013, section 8.1). Each category but the first has its own predictor."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Coefficients, Estimates, design_coefficients
from akaike.boundary.fits import Fits
from akaike.boundary.quantities import Quantity
from akaike.boundary.replicates import Sample
from akaike.design.matrix import MOST_COLUMNS, Design
from akaike.design.slopes import PredictorRows
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.categories.base import CategorySpace, Sloped, Surface
from akaike.kinds.categories.model import FittedCategories
from akaike.solvers.linalg import CrossProducts
from akaike.solvers.newton import Point


class Multinomial(CategorySpace):
    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        super().__init__(spec, table, subsets)
        self.design = Design(self.terms, True, table, self.needed)
        self.predictors = len(self.categories) - 1
        if (size := self.predictors * len(self.design)) > MOST_COLUMNS:
            raise AkaikeError(
                f"Its terms make {size:,} coefficients for {len(self.categories)} categories, and the limit "
                f"is {MOST_COLUMNS:,}. Merge categories or levels."
            )
        self._products = CrossProducts(self.design.matrix)
        shares = np.log(self.counts[1:] / self.counts[0]) / self.design.matrix[0, 0]
        self.origin = np.outer(shares + 1e-9, np.arange(len(self.design)) == 0).ravel()

    def active(self, included: Bools) -> Bools:
        return np.tile(self.design.columns_of(included), self.predictors)

    def _eta(self, parameters: Floats, columns: Floats) -> Floats:
        """Models by categories by rows."""
        eta = np.zeros((len(parameters), self.predictors + 1, len(columns)))
        eta[:, 1:] = (parameters.reshape(-1, columns.shape[1]) @ columns.T).reshape(
            len(eta), self.predictors, -1
        )
        return eta

    def point(self, parameters: Floats, sample: Sample, is_curved: bool = True) -> Point:
        columns, count = self.design.matrix, len(parameters)
        eta, weights = (
            self._eta(parameters, columns),
            1 if sample.weights is None else sample.weights[:, None],
        )
        eta -= eta.max(axis=1, keepdims=True)
        seen = (sample.y[:, None] == self.categories.values[:, None]) * weights
        chances = np.exp(eta)
        totals = chances.sum(axis=1, keepdims=True)
        chances /= totals
        value = np.vecdot(eta, seen).sum(axis=1) - (weights * np.log(totals)).sum(axis=(1, 2))
        expected = chances * weights
        gradient = ((seen - expected)[:, 1:].reshape(-1, len(columns)) @ columns).reshape(count, -1)
        if not is_curved:
            return Point(value, gradient, np.zeros((count, 0, 0)))
        information = np.zeros((count, *2 * (self.predictors, columns.shape[1])))
        for i, j in combinations_with_replacement(range(self.predictors), 2):
            block = self._products.gram(expected[:, i + 1] * ((i == j) - chances[:, j + 1]))
            information[:, i, :, j] = information[:, j, :, i] = block
        return Point(value, gradient, information.reshape(count, *2 * (gradient.shape[1],)))

    def row_scores(self, parameters: Floats) -> Floats:
        residuals = (
            np.eye(self.predictors + 1)[self.codes] - self.chances(parameters, self.rows(self.table))[0]
        )
        return np.asarray((residuals[:, 1:, None] * self.design.matrix[:, None]).reshape(len(residuals), -1))

    def fit_seconds(self, share: float = 1) -> float:
        return 2e-5 + len(self.table) * (4e-8 * (self.predictors + 1) + 1e-10 * len(self.origin) ** 2)

    def model(self, included: Bools, fit: Fits) -> FittedCategories:
        return FittedMultinomial(self, included, fit)

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        (first, *others), width = self.categories.levels, len(self.design)
        for j, level in enumerate(others):
            own = design_coefficients(estimates, self.design, slice(j * width, (j + 1) * width))
            yield own._replace(part=f"{level} vs {first}")

    def chances(self, parameters: Floats, rows: PredictorRows) -> Floats:
        return np.asarray(scipy.special.softmax(self._eta(parameters, rows.columns), axis=1).mT)

    def direction(self, quantity: Quantity, columns: Floats) -> Floats:
        """The reference category rests on every logit, in shares that cannot cancel."""
        code, codes = self.categories.levels.index(quantity.level), np.arange(1, self.predictors + 1)
        return np.asarray(np.kron(codes == code if code else np.sqrt(codes + np.pi), columns))

    def surface(self, quantity: Quantity, parameters: Floats) -> Surface:
        code = self.categories.levels.index(quantity.level)
        is_own = (np.arange(1, self.predictors + 1) == code)[:, None]

        def at(rows: PredictorRows) -> Sloped:
            chances = self.chances(parameters, rows).mT
            return Sloped(chances[:, code], chances[:, [code]] * (is_own - chances[:, 1:]), chances[:, :0])

        return at


class FittedMultinomial(FittedCategories):
    space: Multinomial

    @property
    def _chances(self) -> Floats:
        return np.asarray(self.space.chances(self.parameters, self.space.rows(self.space.table))[0])

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        cumulative = self._chances.cumsum(axis=1)[:, :-1]
        return self.space.categories.drawn(rng, np.broadcast_to(cumulative, (count, *cumulative.shape)))

    def level_scores(self) -> Floats:
        return self.row_scores[:, :: len(self.space.design)]

    def k_parts(self) -> dict[str, float]:
        return {"intercepts": self.space.predictors, "slopes": float(self.fit.k[0]) - self.space.predictors}
