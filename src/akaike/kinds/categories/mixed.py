"""Ordered categories with random intercepts, by Laplace's approximation, as R's `clmm`."""

import copy
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.estimates import Estimates, GroupEffect
from akaike.boundary.fits import Fits, Trouble, flag
from akaike.boundary.model import FittedModel, Replication, VarianceComponent
from akaike.boundary.replicates import Replicates, Sample, Shortcut, Units, as_copies
from akaike.design.by_group import is_between
from akaike.design.groupings import (
    deviation,
    deviation_derivative,
    deviation_parameter,
    groupings_of,
    is_nested,
)
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Term
from akaike.frame.table import Table
from akaike.kinds.categories import cumulative
from akaike.kinds.categories.intercepts import Curvature, Intercepts
from akaike.kinds.categories.ordinal import FittedOrdinal, Ordinal
from akaike.solvers.linalg import CrossProducts
from akaike.solvers.newton import Point

MOST_IN_BORDER = 300
MOST_MODE_STEPS, LONGEST_STEP = 60, 2.0  # the latter in logits
DIFFERENCE = 1e-5
NEGLIGIBLE_DEVIATION = 1e-3
FEW_GROUPS = 20
NODES = ndtri((np.arange(24) + 0.5) / 24)
NODES /= NODES.std()


class Mode(NamedTuple):
    effects: Floats
    tails: cumulative.Tails
    curvature: Curvature


class MixedOrdinal(Ordinal):
    has_one_optimum = False

    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        super().__init__(spec, table, subsets)
        self.groupings = sorted(groupings_of(spec.formula.random, table, 1), key=lambda one: -one.count)
        self.intercepts = Intercepts([grouping.codes for grouping in self.groupings])
        if self.intercepts.main == len(table):
            raise AkaikeError(
                f"Each level of {self.groupings[0].group} has one row, so its random effect cannot be "
                "estimated. Remove it, or group by a column that rows share."
            )
        if self.intercepts.border > MOST_IN_BORDER:
            raise AkaikeError(
                f"Beside {self.groupings[0].group}, the random effects have {self.intercepts.border:,} "
                f"levels, and for an ordinal model the limit is {MOST_IN_BORDER}. Leave one out."
            )
        self.origin = np.append(self.origin, deviation_parameter(np.full(len(self.groupings), 0.8)))
        self.can_run_away = np.arange(len(self.origin)) < self.steps.stop

    def deviations(self, parameters: Floats) -> Floats:
        return deviation(parameters[:, self.steps.stop : len(self.origin)])

    def boundaries(self, parameters: Floats) -> Ints:
        has_vanished = np.abs(self.deviations(parameters)) < NEGLIGIBLE_DEVIATION
        return flag(any_of(has_vanished), Trouble.VARIANCE_AT_ZERO)

    def capacity(self, sample: Sample) -> Floats:
        """That of the fixed effects alone. A variance is never aliased."""
        plain = Ordinal.point(self, np.tile(self.origin, (len(sample), 1)), sample).information
        capacity = np.tile(plain.max() * np.eye(len(self.origin)), (len(sample), 1, 1))
        capacity[:, : self.steps.stop, : self.steps.stop] = plain
        return capacity

    def mode(self, parameters: Floats, sample: Sample, start: Floats | None = None) -> Mode:
        """The effects that are most likely, given the data."""
        intercepts, weights = self.intercepts, 1 if sample.weights is None else sample.weights
        scales = self.deviations(parameters)[:, intercepts.grouping]
        eta = self.fitted_rows.eta(parameters[:, self.slopes])
        bounds = cumulative.bounds(parameters[:, self.steps], self._tally(sample)[0])
        effects, step = np.zeros_like(scales) if start is None else start, np.full_like(scales, np.inf)
        for _ in range(MOST_MODE_STEPS):
            above, below, _ = tails = cumulative.tails(eta + intercepts.on_rows(effects * scales), *bounds)
            curvature = Curvature(intercepts, scales, weights * (above * (1 - above) + below * (1 - below)))
            if not np.any(np.abs(step) > 1e-6):
                break
            step = curvature.solve(scales * intercepts.totals(weights * (below - above)) - effects)
            step /= np.abs(step * scales / LONGEST_STEP).max(axis=1, initial=1, keepdims=True)
            effects = effects + step
        return Mode(effects, tails, curvature)

    def _slopes(self, parameters: Floats, sample: Sample, mode: Mode) -> tuple[Floats, Floats, Floats]:
        """In each row's two cuts and in the variances. The determinant moves with the mode."""
        intercepts, weights = self.intercepts, 1 if sample.weights is None else sample.weights
        effects, (above, below, _), curvature = mode
        deviations, reach = self.deviations(parameters), curvature.reach()
        scales, leverage = deviations[:, intercepts.grouping], np.einsum("kmn,mk->mn", reach, deviations)
        upper, lower = weights * above * (1 - above), weights * below * (1 - below)
        skews = upper * (0.5 - above) * leverage, lower * (0.5 - below) * leverage
        pull = curvature.solve(scales * intercepts.totals(skews[1] - skews[0]))
        moved = intercepts.on_rows(pull * scales)
        up, down = weights * above + skews[0] + moved * upper, weights * below + skews[1] - moved * lower
        by_level = (
            intercepts.totals(down - up) * effects + intercepts.totals(weights * (below - above)) * pull
        )
        of_deviations = np.add.reduceat(by_level, np.cumsum(intercepts.sizes) - intercepts.sizes, axis=1)
        of_deviations -= np.vecdot(reach, upper + lower).T
        return up, down, of_deviations * deviation_derivative(parameters[:, self.steps.stop :])

    def tail_scores(self, parameters: Floats) -> tuple[Floats, Floats]:
        return self._slopes(parameters, self.data, self.mode(parameters, self.data))[:2]

    def _laplace(self, parameters: Floats, sample: Sample, mode: Mode) -> tuple[Floats, Floats]:
        """The log-likelihood and its gradient."""
        (codes, counts), (effects, (_, _, value), curvature) = self._tally(sample), mode
        up, down, of_deviations = self._slopes(parameters, sample, mode)
        widths, of_gaps, _ = cumulative.gap_terms(parameters[:, self.steps], counts)
        loglik = (
            sample.total(value) + widths - 0.5 * (np.vecdot(effects, effects) + curvature.log_determinant)
        )
        return loglik, np.hstack([self._gradient(up, down, codes, of_gaps), of_deviations])

    def point(self, parameters: Floats, sample: Sample, is_curved: bool = True) -> Point:
        mode = self.mode(parameters, sample)
        value, gradient = self._laplace(parameters, sample, mode)
        size = len(self.origin) * is_curved
        information = np.zeros((len(parameters), size, size))
        for j, move in enumerate(DIFFERENCE * np.eye(size)):
            moved = self._laplace(
                parameters + move, sample, self.mode(parameters + move, sample, mode.effects)
            )
            information[:, j] = (gradient - moved[1]) / DIFFERENCE
        return Point(value, gradient, 0.5 * (information + information.mT))

    @property
    def cells_in_a_point(self) -> int:
        return len(self.table) + len(self.intercepts.grouping) * self.intercepts.border // 8

    def fit_seconds(self, share: float = 1) -> float:
        intercepts = self.intercepts
        border = len(intercepts.grouping) * intercepts.border * (3e-8 + 1e-9 * intercepts.border)
        return (len(self.origin) + 2) * (2e-5 + 4e-7 * len(self.table) * len(self.groupings) + 2 * border)

    def model(self, included: Bools, fit: Fits) -> "FittedMixed":
        return FittedMixed(self, included, fit)

    def units(self) -> list[Units]:
        return [
            Units(str(g.group), g.codes, g.group.columns[0] if len(g.group.columns) == 1 else "")
            for g in self.groupings
        ] + super().units()

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        space, replicates = self._with_copies(replicates)
        return Ordinal.refit(space, included, replicate, replicates, guides)

    def curvature(self, parameters: Floats, replicates: Replicates) -> Floats:
        space, replicates = self._with_copies(replicates)
        return Ordinal.curvature(space, parameters, replicates)

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        found = super().shortcut(subsets, whole)
        return found and found._replace(is_doubtful=min(self.intercepts.sizes) < FEW_GROUPS)

    def _with_copies(self, replicates: Replicates) -> tuple["MixedOrdinal", Replicates]:
        """Each copy of a unit gets rows of its own, so that it can have effects of its own."""
        if replicates.units is None or replicates.sample.weights is None:
            return self, replicates
        rows, copies, sample = as_copies(replicates.sample.y, replicates.sample.weights)
        space = copy.copy(self)
        space.fitted_rows = self.fitted_rows.take(rows)
        space.intercepts = Intercepts(
            [g.take(rows, copies * is_nested(g.codes, replicates.units)).codes for g in self.groupings]
        )
        space.products = CrossProducts(space.fitted_rows.columns)
        return space, Replicates(sample)

    def conditional(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Models by rows: the mean and variance of the row's effects together, given the data."""
        mode, deviations = (
            self.mode(parameters[:, : len(self.origin)], self.data),
            self.deviations(parameters),
        )
        mean = self.intercepts.on_rows(mode.effects * deviations[:, self.intercepts.grouping])
        return mean, np.maximum(np.einsum("kmn,mk->mn", mode.curvature.reach(), deviations), 0)

    def sampled_shifts(self, parameters: Floats) -> Floats:
        """Each combination of groups counts once. Their mixture is cut into equal shares of its variance."""
        rows = np.unique(self.intercepts.places, axis=1, return_index=True)[1]
        mean, variance = (part[:, rows, None] for part in self.conditional(parameters))
        points = np.sort((mean + np.sqrt(variance) * NODES).reshape(len(mean), -1))
        centre = points.mean(axis=1, keepdims=True)
        shifts = points.reshape(len(mean), len(NODES), -1).mean(axis=2) - centre
        return np.asarray(centre + shifts * (points.std(axis=1) / (shifts.std(axis=1) + 1e-300))[:, None])

    def new_shifts(self, parameters: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self.deviations(parameters), axis=1, keepdims=True) * NODES)

    def random_effects(self, included: Bools, fit: Fits) -> Iterator[GroupEffect]:
        parameters, intercepts = fit.parameters[:, : len(self.origin)], self.intercepts
        mode, scales = self.mode(parameters, self.data), self.deviations(parameters)[0, intercepts.grouping]
        variances = mode.curvature.variances()[0]
        for grouping, places in zip(self.groupings, intercepts.places, strict=True):
            for at, level in zip(np.unique(places), grouping.levels, strict=True):
                scale = float(scales[at])
                estimate, sd = scale * float(mode.effects[0, at]), abs(scale) * float(variances[at]) ** 0.5
                yield GroupEffect(str(grouping.group), level, "intercept", estimate, sd)

    def between_groups(self, active: Bools, columns: Bools) -> tuple[Floats, Floats]:
        """The df and the units behind columns that were measured on groups; infinite for the others."""
        df, units = np.full((2, len(active)), np.inf)
        for grouping in self.groupings:
            held = active[:, self.slopes] & is_between(self.design.matrix, grouping.codes)
            own = np.maximum(grouping.count - 1 - held.sum(axis=1), 1)
            is_tighter = (held & columns).any(axis=1) & (own < df)
            df[is_tighter], units[is_tighter] = own[is_tighter], grouping.count
        return df, units

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        if columns is None:
            units = np.full(len(estimates), float(min(self.intercepts.sizes)))
            df = units - 1
        else:
            df, units = self.between_groups(estimates.active, self.design.columns_using(columns))
        widening = np.sqrt(np.divide(units, df, out=np.ones_like(df), where=np.isfinite(df)))
        clusters_df, clusters_widening = super().interval_rule(estimates, columns)
        return np.minimum(df, clusters_df), np.maximum(widening, clusters_widening)


class FittedMixed(FittedOrdinal):
    space: MixedOrdinal

    def group_effects(self, rng: np.random.Generator | None = None, count: int = 1) -> Floats:
        if rng is None:
            return self.space.conditional(self.parameters)[0]
        intercepts = self.space.intercepts
        scales = self.space.deviations(self.parameters)[:, intercepts.grouping]
        return intercepts.on_rows(scales * rng.normal(size=(count, scales.shape[1])))

    def variance_components(self) -> tuple[VarianceComponent, ...]:
        deviations = np.abs(self.space.deviations(self.parameters)[0]).tolist()
        return tuple(
            VarianceComponent(str(g.group), g.count, "intercept", sd * is_real, (), not is_real)
            for g, sd in zip(self.space.groupings, deviations, strict=True)
            for is_real in [sd >= NEGLIGIBLE_DEVIATION]
        )

    def replication(self, terms: Collection[Term]) -> Replication | None:
        space = self.space
        columns = space.design.columns_of(space.mask(terms))[0]
        (df,), (units,) = space.between_groups(space.active(self.included), columns)
        return Replication(float(df), float(units)) if np.isfinite(df) else None
