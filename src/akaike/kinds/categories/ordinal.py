"""Ordered categories by cumulative logits, as R's `clm`: a positive coefficient raises the category."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Coefficients, Estimates, design_coefficients, is_loose
from akaike.boundary.fits import Fits
from akaike.boundary.model import HasResiduals
from akaike.boundary.quantities import ODDS_RATIO, Quantity
from akaike.boundary.replicates import Sample
from akaike.checks.records import Check
from akaike.checks.subject import Subject
from akaike.design.slopes import PredictorRows, Slopes
from akaike.design.subsets import Subsets
from akaike.families.links import LINKS
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.categories import cumulative
from akaike.kinds.categories.base import CategorySpace, Sloped, Surface
from akaike.kinds.categories.model import FittedCategories
from akaike.kinds.categories.proportional_odds import proportional_odds
from akaike.solvers.linalg import CrossProducts
from akaike.solvers.newton import Point

HIGHER = Quantity(
    "odds",
    LINKS["identity"],
    words="odds of a higher category of {response}",
    ratio=ODDS_RATIO,
    is_relative=True,
)


class Ordinal(CategorySpace):
    design: Slopes

    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        super().__init__(spec, table, subsets)
        self.design = Slopes(self.terms, table, self.needed)
        self.fitted_rows, self.products = self.rows(table), CrossProducts(self.design.matrix)
        self.slopes = slice(len(self.design))
        self.steps = slice(len(self.design), len(self.design) + len(self.categories) - 1)
        cuts = logit(self.counts.cumsum()[:-1] / len(table)) + np.mean(self.fitted_rows.offset) + 1e-9
        self.origin = np.concatenate([np.zeros(len(self.design)), np.diff(cuts, prepend=0)])
        self.quantities += (HIGHER,)

    def active(self, included: Bools) -> Bools:
        others = np.ones((len(included), len(self.origin) - len(self.design)), dtype=bool)
        return np.hstack([self.design.columns_of(included), others])

    def estimable(self, active: Bools, sample: Sample, replicate: Ints) -> Bools:
        """A category that a replicate lacks has no width."""
        free = active.copy()
        free[:, self.steps.start + 1 : self.steps.stop] = (self._tally(sample)[1][:, 1:-1] > 0)[replicate]
        return super().estimable(free, sample, replicate)

    @cached_property
    def _own_tally(self) -> tuple[Ints, Floats]:
        return self.codes[None], self.counts[None].astype(float)

    def _tally(self, sample: Sample) -> tuple[Ints, Floats]:
        if sample is self.data:
            return self._own_tally
        codes = self.categories.codes(sample.y)
        return codes, self.categories.counts(codes, sample.weights)

    def point(self, parameters: Floats, sample: Sample, is_curved: bool = True) -> Point:
        (codes, counts), steps = self._tally(sample), parameters[:, self.steps]
        eta = self.fitted_rows.eta(parameters[:, self.slopes])
        above, below, value = cumulative.tails(eta, *cumulative.bounds(steps, codes))
        up, down = (
            (above, below) if sample.weights is None else (above * sample.weights, below * sample.weights)
        )
        widths, _, curvature = gaps = cumulative.gap_terms(steps, counts)
        information = np.zeros((len(steps), 0, 0))
        if is_curved:
            densities = up * (1 - above), down * (1 - below)
            information = cumulative.information(self.products, *densities, codes, steps.shape[1])
            own = np.arange(self.steps.start, self.steps.stop)
            information[:, own, own] += curvature
        return Point(sample.total(value) + widths, self._gradient(up, down, codes, gaps[1]), information)

    def _gradient(self, above: Floats, below: Floats, codes: Ints, of_gaps: Floats) -> Floats:
        of_steps = cumulative.by_step(above, -below, codes, of_gaps.shape[1]) + of_gaps
        return np.hstack([(below - above) @ self.fitted_rows.columns, of_steps])

    def tail_scores(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The gradient in each row's upper cut, and minus that in its lower one."""
        eta = self.fitted_rows.eta(parameters[:, self.slopes])
        return cumulative.tails(eta, *cumulative.bounds(parameters[:, self.steps], self.codes[None]))[:2]

    def row_scores(self, parameters: Floats) -> Floats:
        """A variance gets none, since it hardly bears on the errors of the rest."""
        (above, below), own = (part.T for part in self.tail_scores(parameters)), self.codes[:, None]
        steps, scores = np.arange(len(self.categories) - 1), np.zeros((len(own), len(self.origin)))
        of_gaps = cumulative.gap_terms(parameters[:, self.steps], np.ones((1, len(self.categories))))[1]
        scores[:, self.slopes] = (below - above) * self.fitted_rows.columns
        scores[:, self.steps] = above * (own >= steps) - below * (own > steps) + of_gaps * (own == steps)
        return scores

    def fit_seconds(self, share: float = 1) -> float:
        return 2e-5 + len(self.table) * (1e-7 + 1e-8 * len(self.categories) + 1e-10 * len(self.origin) ** 2)

    def model(self, included: Bools, fit: Fits) -> "FittedOrdinal":
        return FittedOrdinal(self, included, fit)

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        yield design_coefficients(estimates, self.design, self.slopes)
        names = ["|".join(pair) for pair in pairwise(self.categories.levels)]
        directions = np.zeros((len(names), len(self.origin)))
        directions[:, self.slopes], directions[:, self.steps] = -self.design.centre, np.tri(len(names))
        yield Coefficients(
            "threshold",
            names,
            [None] * len(names),
            estimates.parameters @ directions.T,
            np.maximum(CrossProducts(directions).quadratic(estimates.covariance), 0),
            is_loose(estimates.runaway, directions),
            is_loose(estimates.aliased, directions),
        )

    def sampled_shifts(self, parameters: Floats) -> Floats:
        """Models by equally likely effects of the groups that were sampled."""
        return np.zeros((len(parameters), 1))

    def new_shifts(self, parameters: Floats) -> Floats:
        """The same, for groups that were not."""
        return np.zeros((len(parameters), 1))

    def below_cuts(
        self, parameters: Floats, eta: Floats, shifts: Floats, cuts: slice
    ) -> tuple[Floats, Floats]:
        """Models by cuts by rows: the chance of lying below a cut, and the density there."""
        distance = parameters[:, self.steps].cumsum(axis=1)[:, cuts, None] - eta[:, None]
        chance, density = np.zeros((2, *distance.shape))
        for shift in shifts.T:
            own = expit(distance - shift[:, None, None])
            chance += own
            density += own * (1 - own)
        return chance / shifts.shape[1], density / shifts.shape[1]

    def chances(self, parameters: Floats, rows: PredictorRows) -> Floats:
        eta = rows.eta(parameters[:, self.slopes])
        below, _ = self.below_cuts(parameters, eta, self.new_shifts(parameters), slice(None))
        return np.asarray(np.diff(below, axis=1, prepend=0, append=1).mT)

    def direction(self, quantity: Quantity, columns: Floats) -> Floats:
        direction = np.zeros((len(columns), len(self.origin)))
        direction[:, self.slopes] = columns
        if quantity.level:
            direction[:, self.steps][:, : self.categories.levels.index(quantity.level) + 1] = -1
        return direction

    def surface(self, quantity: Quantity, parameters: Floats) -> Surface:
        others = len(self.origin) - len(self.design)

        def log_odds(rows: PredictorRows) -> Sloped:
            eta = rows.eta(parameters[:, self.slopes])
            return Sloped(eta, np.ones_like(eta)[:, None], np.zeros((len(eta), others, len(rows))))

        if quantity.is_relative:
            return log_odds
        code, shifts = self.categories.levels.index(quantity.level), self.sampled_shifts(parameters)
        cuts = np.arange(len(self.categories) - 1)[own := slice(max(code - 1, 0), code + 1)]
        signs = np.where(cuts == code, 1.0, -1.0)
        holds = (np.arange(others)[:, None] <= cuts) * signs

        def chance(rows: PredictorRows) -> Sloped:
            below, density = self.below_cuts(parameters, rows.eta(parameters[:, self.slopes]), shifts, own)
            value = signs @ below + (code == len(self.categories) - 1)
            return Sloped(value, -(signs @ density)[:, None], holds @ density)

        return chance


class FittedOrdinal(FittedCategories, HasResiduals):
    space: Ordinal

    @cached_property
    def eta(self) -> Floats:
        """Of the fixed effects."""
        return self.space.fitted_rows.eta(self.parameters[:, self.space.slopes])

    def group_effects(self, rng: np.random.Generator | None = None, count: int = 1) -> Floats:
        """On each row: those estimated or, given a generator, new ones."""
        return np.zeros((count, len(self.space.table)))

    @property
    def pearson(self) -> Floats:
        """P(lower) - P(higher) (Li and Shepherd 2012), over its standard deviation."""
        space, eta = self.space, self.eta + self.group_effects()
        below = space.below_cuts(self.parameters, eta, np.zeros((1, 1)), slice(None))[0][0]
        chances = np.diff(below, axis=0, prepend=0, append=1)
        residuals = 2 * chances.cumsum(axis=0) - chances - 1
        variance = np.maximum((chances * residuals**2).sum(axis=0), 1e-6)
        return np.asarray(np.take_along_axis(residuals, space.codes[None], 0) / np.sqrt(variance))

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        latent = self.eta + self.group_effects(rng, count) + rng.logistic(size=(count, self.eta.shape[1]))
        return self.space.categories.values[
            np.searchsorted(self.parameters[0, self.space.steps].cumsum(), latent)
        ]

    def level_scores(self) -> Floats:
        return self.row_scores[:, [self.space.steps.start]]

    def k_parts(self) -> dict[str, float]:
        thresholds, variances = len(self.space.categories) - 1, len(self.space.origin) - self.space.steps.stop
        slopes = float(self.fit.k[0]) - thresholds - variances
        return {"slopes": slopes, "thresholds": thresholds, "random-effect variances": variances}

    def own_checks(self, subject: Subject) -> Iterator[Check]:
        space = self.space
        if len(space.categories) > 2 and space.terms:
            shifts = space.new_shifts(self.parameters)
            below, density = space.below_cuts(self.parameters, self.eta, shifts, slice(None))
            yield from proportional_odds(self, below[0].T, density[0].T, subject.settings.seed)
