"""What ordinal and multinomial models share: each category's chance, on any rows."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.clusters import ClusterSpace
from akaike.boundary.estimates import Estimates, is_loose
from akaike.boundary.fits import Trouble
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Quantity, Targets
from akaike.boundary.space import ModelSpace
from akaike.design.slopes import PredictorRows, in_order, predictor_rows
from akaike.design.subsets import Subsets
from akaike.families.links import LINKS
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.categories.response import categories_of
from akaike.parallel import pieces

TILE_CELLS = 1 << 16


class Sloped(NamedTuple):
    """A quantity, and how it moves. The parameters are each linear predictor's in turn, then the others."""

    value: Floats  # models by rows
    by_predictor: Floats  # models by linear predictors by rows
    by_others: Floats  # models by the other parameters by rows


Surface = Callable[[PredictorRows], Sloped]


class CategorySpace(ClusterSpace):
    likelihood = "discrete"

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        return [cls(spec, table, subsets)]

    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        self.terms, self.needed = in_order(spec.terms, subsets)
        self.spec, self.table, self.label = spec, table, spec.family
        self.categories = categories_of(spec, table)
        self.response = self.categories.response
        self.codes = self.categories.codes(self.response.y)
        self.counts = np.bincount(self.codes)
        self.quasi_obstacle = "" if self.clusters else f"{spec.family} without cluster()"
        words = "chance that {response} is {level}"
        self.quantities = tuple(
            Quantity("chance", LINKS["logit"], level, words=words, ratio="")
            for level in self.categories.levels
        )

    @abstractmethod
    def surface(self, quantity: Quantity, parameters: Floats) -> Surface: ...

    @abstractmethod
    def direction(self, quantity: Quantity, columns: Floats) -> Floats:
        """Rows by parameters: the logit behind a quantity, which has no gradient once it is certain."""

    @abstractmethod
    def chances(self, parameters: Floats, rows: PredictorRows) -> Floats:
        """Models by rows by categories, in groups that the models have not seen."""

    @property
    def coefficient_scale(self) -> Mapping[str, object]:
        return {"the candidates differ in family, so their coefficients mean different things": self.label}

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        return {Trouble.SEPARATED: "the categories are separated: the predictors rule some out for some rows"}

    def rows(self, table: Table) -> PredictorRows:
        return predictor_rows(self.design, self.spec.formula.offsets, table)

    def value(self, quantity: Quantity, parameters: Floats, rows: Any) -> Floats:
        return self.surface(quantity, parameters)(rows).value

    def jacobian(self, quantity: Quantity, parameters: Floats, rows: Any) -> Floats:
        found = self.surface(quantity, parameters)(rows)
        blocks = [slope[..., None] * rows.columns for slope in found.by_predictor.swapaxes(0, 1)]
        return np.concatenate([*blocks, found.by_others.mT], axis=2)

    def predict(self, quantity: Quantity, estimates: Estimates, rows: Any) -> Targets:
        is_runaway = is_loose(estimates.runaway, self.direction(quantity, rows.columns))
        return super().predict(quantity, estimates, rows)._replace(is_runaway=is_runaway)

    def means(self, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
        count, size = estimates.parameters.shape
        value, gradient = np.zeros((count, len(grid.settings))), np.zeros((count, len(grid.settings), size))
        tiles = pieces(count, TILE_CELLS // min(len(self.table), grid.most_rows or len(self.table)))
        surfaces = [self.surface(quantity, estimates.parameters[tile]) for tile in tiles]
        columns = np.zeros((len(grid.settings), len(self.design)))
        for setting, table in enumerate(grid.tables(self.table)):
            rows = self.rows(table)
            columns[setting] = rows.columns.mean(axis=0)
            for tile, surface in zip(tiles, surfaces, strict=True):
                found = surface(rows)
                value[tile, setting] = found.value.mean(axis=1)
                sums = np.hstack(
                    [*(found.by_predictor @ rows.columns).swapaxes(0, 1), found.by_others.sum(axis=2)]
                )
                gradient[tile, setting] = sums / len(rows)
        return Means(value, gradient, self.direction(quantity, columns))

    def observed(self, quantity: Quantity) -> Floats | None:
        if not quantity.level:
            return None
        return np.asarray(self.codes == self.categories.levels.index(quantity.level), dtype=float)

    def explained_by(self, loglik: Floats) -> Floats:
        """Nagelkerke's R²."""
        return np.asarray(super().explained_by(loglik) / -np.expm1(2 * self.null_loglik / self.n))

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        return self.chances(parameters[:, : len(self.origin)], self.rows(self.table).take(rows))

    def held_out_loss(self, expected: Floats, rows: Ints) -> Floats:
        """Brier's score."""
        return np.asarray(np.square(expected - np.eye(len(self.categories))[self.codes[rows]]).sum(axis=-1))
