"""A regression, as later stages see it."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Coefficients, Estimates, design_coefficients
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import FittedModel
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Predictive, Quantity, Targets
from akaike.boundary.replicates import Replicates, Resamplable, Shortcut, Units
from akaike.boundary.space import MOST_SUBSETS, ModelSpace
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.regression import replicates as refitting
from akaike.kinds.regression.blueprint import Blueprint, ModelMatrices, checked_distribution
from akaike.kinds.regression.estimation import group_df, means, predictions
from akaike.kinds.regression.estimation.covariance import estimates_of
from akaike.kinds.regression.fitting import restarts
from akaike.kinds.regression.fitting.cost import fit_seconds
from akaike.kinds.regression.fitting.linear import subsets as linear
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.troubles import is_log_series, without_aliased
from akaike.kinds.regression.model import Regression

MOST_LINEAR = 2**25
LINEAR_SECONDS = 5e-7  # for each subset
FEWEST_ROWS = 3
LINE_EDF = 1.01


class Space(Predictive, Resamplable):
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint, distribution = blueprint, blueprint.distribution
        self.spec, self.table, self.response = blueprint.spec, blueprint.table, blueprint.response
        self.terms, self.label = blueprint.mean.terms, distribution.label
        self.likelihood = blueprint.family.kind
        self.quantities = (Quantity("mean", distribution.link),)
        self.quasi_obstacle = distribution.quasi_obstacle(self.response.is_binary)
        self.wider_families = () if self.quasi_obstacle else blueprint.family.wider
        self.has_one_optimum, self.is_divisible = blueprint.is_glm, not blueprint.is_least_squares

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        if len(table) < FEWEST_ROWS:
            raise AkaikeError(
                f"Only {len(table)} complete rows are left, too few to compare models. Add data."
            )
        return [cls(Blueprint(spec, table, subsets))]

    @classmethod
    def most_subsets(cls, spec: ModelSpec) -> int:
        is_plain = not spec.formula.random and not any(map(is_smooth, spec.formula.terms))
        distribution = checked_distribution(spec)
        is_linear = distribution.is_linear and distribution.link.name == "identity"
        return MOST_LINEAR if is_plain and is_linear else MOST_SUBSETS

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        return fit_batch(batch_of(self.blueprint, included), guide)

    def fit_seconds(self, share: float = 1) -> float:
        return fit_seconds(self.blueprint, share)

    def model(self, included: Bools, fit: Fits) -> Regression:
        return Regression(self, self.blueprint, included, fit)

    def fit_subsets(self, subsets: Subsets, shard: int, shards: int, threads: int) -> Fits:
        if self.blueprint.is_least_squares:
            return linear.fit_all(subsets, self.blueprint)
        return super().fit_subsets(subsets, shard, shards, threads)

    def subsets_seconds(self, count: int) -> float:
        return count * LINEAR_SECONDS if self.blueprint.is_least_squares else super().subsets_seconds(count)

    def pilot_fit(self) -> Fits | None:
        # A sub-model may use a column that the full model had to drop.
        if self.blueprint.mean.splines or without_aliased(batch_of(self.blueprint, self.every_term))[1].any():
            return None
        return super().pilot_fit()

    def to_store(self, fits: Fits) -> Fits:
        is_cheap_to_redo = self.blueprint.is_glm and not self.blueprint.mean.splines
        return fits.without_information() if is_cheap_to_redo else fits

    def restart(self, included: Bools, source: ModelSpace, nested: Fits) -> Fits | None:
        if self.blueprint.is_least_squares or not isinstance(source, Space):
            return None
        return restarts.restarted(batch_of(self.blueprint, included), source.blueprint, nested.parameters)

    @property
    def cells_in_a_fit(self) -> int:
        blueprint = self.blueprint
        has_latent = bool(blueprint.groupings or blueprint.mean.splines)
        return max(blueprint.slices.size**2, len(blueprint.matrices) * has_latent)

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        return {
            Trouble.SHAPE_AT_LIMIT: f"boundary: {self.blueprint.family.limit}",
            Trouble.PART_AT_LIMIT: "boundary: the zero part vanishes or is certain for some rows",
            Trouble.RIDGE: "boundary: theta is zero, so the counts above zero follow a log series",
        }

    def collapsed(self, included: Bools, fits: Fits) -> Bools | None:
        design = self.blueprint.mean
        if not design.splines or not fits.edf.size:
            return None
        edf = fits.edf[:, : len(design)] @ (design.term_of[:, None] == np.arange(len(self.terms)))
        return np.asarray(included & (edf < LINE_EDF) & [is_smooth(term) for term in self.terms])

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        return estimates_of(self.blueprint, included, fits, c_hat)

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        blueprint = self.blueprint
        mean = design_coefficients(estimates, blueprint.mean, blueprint.slices.mean)
        is_level = np.array([term is None for term in mean.terms], dtype=bool)
        has_sunk = is_log_series(blueprint, estimates.parameters)[:, None] & is_level
        yield mean._replace(is_runaway=mean.is_runaway | has_sunk)
        if part := blueprint.distribution.zero_part:
            yield design_coefficients(estimates, blueprint.zero, blueprint.slices.zero, part)

    @property
    def coefficient_scale(self) -> Mapping[str, object]:
        distribution = self.blueprint.distribution
        link = "the candidates differ in link, so their coefficients are on different scales"
        zeros = "only some candidates have a zero part, so their coefficients mean different things"
        return {link: distribution.link.name, zeros: bool(distribution.zero_part)}

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        if not self.blueprint.groupings:
            return super().interval_rule(estimates, columns)
        return group_df.interval_rule(self.blueprint, estimates, columns)

    @property
    def can_pool(self) -> bool:
        return self.blueprint.is_least_squares and self.blueprint.distribution.link.name == "identity"

    def pooled(self, subsets: Subsets, fits: Fits, weights: Floats) -> Estimates:
        return linear.pooled(subsets, self.blueprint, fits, weights)

    def rows(self, table: Table) -> ModelMatrices:
        return self.blueprint.matrices_for(table)

    def value(self, quantity: Quantity, parameters: Floats, rows: ModelMatrices) -> Floats:
        return means.population_mean(self.blueprint, parameters, rows, self.blueprint.eta(parameters, rows))

    def predict(self, quantity: Quantity, estimates: Estimates, rows: ModelMatrices) -> Targets:
        return predictions.at_rows(self.blueprint, estimates, rows, *self.interval_rule(estimates, None))

    def means(self, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
        return predictions.over_grid(self.blueprint, estimates.parameters, grid)

    def units(self) -> list[Units]:
        return [
            Units(str(g.group), g.codes, g.group.columns[0] if len(g.group.columns) == 1 else "")
            for g in self.blueprint.groupings
        ]

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        return refitting.refit(self.blueprint, included, replicate, replicates, guides, self.chunk_size)

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        return refitting.shortcut(self.blueprint, subsets, whole, self.chunk_size)

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        return self.value(self.quantities[0], parameters, self.blueprint.matrices.take(rows))
