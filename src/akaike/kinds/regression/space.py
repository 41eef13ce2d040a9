"""A regression, as later stages see it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Coefficients, Estimates, GroupEffect, design_coefficients
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import FittedModel
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Predictive, Quantity, Targets
from akaike.boundary.replicates import Replicates, Resamplable, Sample, Shortcut, Units
from akaike.boundary.space import MOST_SUBSETS, ModelSpace
from akaike.design.groupings import is_one_intercept
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.families.links import LINKS
from akaike.formula.hierarchy import is_smooth
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression import replicates as refitting
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation import degrees_of_freedom, means, predictions
from akaike.kinds.regression.estimation.covariance import estimates_of, models_of, with_population
from akaike.kinds.regression.estimation.explained import explained
from akaike.kinds.regression.estimation.population import population_of
from akaike.kinds.regression.fitting import restarts
from akaike.kinds.regression.fitting.cost import fit_seconds
from akaike.kinds.regression.fitting.linear import subsets as linear
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.troubles import is_log_series, without_aliased
from akaike.kinds.regression.model import Regression
from akaike.kinds.regression.predictors import MEAN, ModelMatrices
from akaike.kinds.regression.quadratic import NEGLIGIBLE_BEND
from akaike.kinds.regression.validation import checked_distribution

MOST_LINEAR = 2**25
LINEAR_SECONDS = 5e-7  # for each subset
FEWEST_ROWS = 3
MOST_STORED_CELLS = 1 << 23  # of all the subsets' information matrices
IN_GROUP = "fit_in_group"


class Space(Predictive, Resamplable):
    def __init__(self, blueprint: Blueprint, count: int = 1) -> None:
        """`count` is the number of its candidates."""
        self.blueprint, distribution, self._count = blueprint, blueprint.distribution, count
        self.spec, self.table, self.response = blueprint.spec, blueprint.table, blueprint.response
        self.terms, self.label = blueprint.terms, distribution.label
        self.likelihood = distribution.likelihood(self.response.y)
        self.quantities = tuple(_quantities(blueprint))
        is_open = self.spec.options.get("integration", "auto") == "auto"
        self.has_open_settings = (
            is_open and blueprint.is_approximated and is_one_intercept(blueprint.groupings)
        )
        self.quasi_obstacle = distribution.quasi_obstacle(self.response.is_binary)
        self.wider_families = () if self.quasi_obstacle else blueprint.family.wider
        self.has_one_optimum = blueprint.is_glm and not blueprint.has_further_parts
        self.is_divisible = not blueprint.is_least_squares

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        if len(table) < FEWEST_ROWS:
            raise AkaikeError(
                f"Only {len(table)} complete rows are left, too few to compare models. Add data."
            )
        return [cls(Blueprint(spec, table, subsets), len(subsets or [spec]))]

    @classmethod
    def most_subsets(cls, spec: ModelSpec) -> int:
        is_plain = not spec.formula.random and not any(map(is_smooth, spec.formula.terms))
        is_plain &= DISPERSION not in spec.parts
        distribution = checked_distribution(spec)
        is_linear = distribution.is_linear and distribution.link.name == "identity"
        return MOST_LINEAR if is_plain and is_linear else MOST_SUBSETS

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        if guide is None and len(included) == 1 and included.all():
            return self._whole_fit
        return fit_batch(batch_of(self.blueprint, included), guide)

    @cached_property
    def _whole_fit(self) -> Fits:
        """It settles the defaults, and then guides the subsets."""
        return fit_batch(batch_of(self.blueprint, self.every_term))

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
        blueprint = self.blueprint
        is_cheap = blueprint.is_glm and not blueprint.dispersion
        is_bulky = self._count * blueprint.slices.size**2 > MOST_STORED_CELLS
        return fits.without_information() if (is_cheap or is_bulky) and not blueprint.mean.splines else fits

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
        limits = ["the zero part vanishes or is certain"] * bool(self.blueprint.zero)
        limits += ["the extra dispersion vanishes or is infinite"] * (DISPERSION in self.spec.parts)
        return {
            Trouble.SHAPE_AT_LIMIT: f"boundary: {self.blueprint.family.limit}",
            Trouble.PART_AT_LIMIT: f"boundary: {', or '.join(limits)} for some rows",
            Trouble.RIDGE: "boundary: theta is zero, so the counts above zero follow a log series",
        }

    def collapsed(self, included: Bools, fits: Fits) -> Bools | None:
        design = self.blueprint.mean
        if not design.splines or not fits.edf.size:
            return None
        bends = (fits.edf[:, : len(design)] * design.is_penalised) @ (
            design.term_of[:, None]
            == [design.terms.index(t) if t in design.terms else -2 for t in self.terms]
        )
        return np.asarray(included & (bends < NEGLIGIBLE_BEND) & [is_smooth(term) for term in self.terms])

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        return with_population(self.blueprint, estimates_of(self.blueprint, included, fits, c_hat))

    def explained(self, included: Bools, fits: Fits) -> Floats:
        return explained(self.blueprint, included, fits)

    def random_effects(self, included: Bools, fit: Fits) -> Iterator[GroupEffect]:
        if self.blueprint.groupings:
            yield from self.model(included, fit).rowwise.effects.listed()

    def uses(self, included: Bools, column: str) -> Bools:
        """A random slope, or a dispersion that leaves the mean alone, gives a predictor no effect."""
        parts = self.quantities[0].parts or ()
        held = [predictor for part, predictor in self.blueprint.predictors.items() if part in parts]
        if any(column in offset.columns for predictor in held for offset in predictor.formula.offsets):
            return np.ones(len(included), dtype=bool)
        users = [p.columns_of(self.terms, included)[:, p.design.columns_using([column])] for p in held]
        return np.asarray(np.hstack(users).any(axis=1))

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        blueprint = self.blueprint
        mean = design_coefficients(estimates, blueprint.mean, blueprint.slices.mean)
        is_level = np.array([term is None for term in mean.terms], dtype=bool)
        has_sunk = is_log_series(blueprint, estimates.parameters)[:, None] & is_level
        yield mean._replace(is_runaway=mean.is_runaway | has_sunk)
        for part in self.spec.parts:
            yield design_coefficients(
                estimates, blueprint.predictors[part].design, blueprint.predictors[part].place, part
            )

    @property
    def coefficient_scale(self) -> Mapping[str, object]:
        distribution = self.blueprint.distribution
        link = "the candidates differ in link, so their coefficients are on different scales"
        zeros = "only some candidates have a zero part, so their coefficients mean different things"
        return {link: distribution.link.name, zeros: bool(distribution.zero_part)}

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        df, widening = degrees_of_freedom.interval_rule(self.blueprint, estimates, columns)
        return df[:, 0], widening[:, 0]

    def target_rule(
        self, estimates: Estimates, columns: Collection[str] | None, gradient: Floats
    ) -> tuple[Floats, Floats]:
        return degrees_of_freedom.interval_rule(
            self.blueprint, estimates, columns, gradient[..., self.blueprint.slices.mean]
        )

    @property
    def can_pool(self) -> bool:
        return self.blueprint.is_least_squares and self.blueprint.distribution.link.name == "identity"

    def pooled(self, subsets: Subsets, fits: Fits, weights: Floats) -> Estimates:
        return linear.pooled(subsets, self.blueprint, fits, weights)

    def rows(self, table: Table) -> ModelMatrices:
        groups = tuple(grouping.codes_in(table) for grouping in self.blueprint.groupings)
        return replace(self.blueprint.matrices_for(table), groups=groups)

    def value(self, quantity: Quantity, parameters: Floats, rows: ModelMatrices) -> Floats:
        count, size = parameters.shape
        included, is_free = self.every_term.repeat(count, axis=0), np.zeros((count, size), dtype=bool)
        exact = Estimates(included, is_free, parameters, np.zeros((count, size, size)), np.ones(count), False)
        return self.predict(quantity, with_population(self.blueprint, exact), rows).estimate

    def predict(self, quantity: Quantity, estimates: Estimates, rows: ModelMatrices) -> Targets:
        if quantity.name == IN_GROUP:
            return predictions.within_groups(self.blueprint, estimates, rows)
        if quantity.parts and MEAN not in quantity.parts:
            return predictions.zero_chances(self.blueprint, estimates, rows)
        return predictions.at_rows(self.blueprint, estimates, rows, is_conditional=not quantity.is_headline)

    def means(self, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
        return predictions.over_grid(self.blueprint, models_of(estimates), grid)

    def units(self) -> list[Units]:
        return [
            Units(str(g.group), g.codes, g.group.columns[0] if len(g.group.columns) == 1 else "")
            for g in self.blueprint.groupings
        ]

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        return refitting.refit(self.blueprint, included, replicate, replicates, guides, self.chunk_size)

    def refit_seconds(self, share: float) -> float:
        return fit_seconds(self.blueprint, share, is_rough=True)

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        return refitting.shortcut(self.blueprint, subsets, whole, self.chunk_size)

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        blueprint, seen = self.blueprint, np.ones((1, len(self.table)))
        seen[0, rows] = 0  # their responses must not reach the prediction through the groups' effects
        batch = batch_of(
            blueprint, self.every_term.repeat(len(parameters), axis=0), Sample(self.response.y[None], seen)
        )
        models = means.Models(parameters, population_of(batch, parameters))
        return means.means_of(blueprint, models, blueprint.matrices.take(rows)).mean


def _quantities(blueprint: Blueprint) -> Iterator[Quantity]:
    """The mean, that within a fitted group, and each part of a two-part model."""
    distribution, link = blueprint.distribution, blueprint.distribution.link
    is_positive = blueprint.family.links[0] == "log"
    ratio = "ratio" if is_positive else "" if blueprint.family.is_normal else None
    above = (MEAN,) if distribution.conditional.is_located_at_mean else (MEAN, DISPERSION)
    yield Quantity(
        "mean", link, parts=above + ((blueprint.zero.part,) if blueprint.zero else ()), ratio=ratio
    )
    if blueprint.groupings:
        yield Quantity(IN_GROUP, link, is_headline=False, stand_in="mean")
    if blueprint.zero:
        names = (
            ("zero_chance", "positive_mean")
            if distribution.zero_part == "hurdle"
            else ("excess_zero_chance", "count_mean")
        )
        yield Quantity(names[0], LINKS["logit"], is_headline=False, parts=(blueprint.zero.part,))
        yield Quantity(names[1], link, is_headline=False, parts=above)
