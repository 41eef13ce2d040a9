"""The likelihood of the visits, with exact derivatives, for many models and replicates at once.

Given what is at a site, each visit is binomial. So a site's log-likelihood is the sum of each detection's
log odds, plus a function of its state's predictors and of the chance that every visit misses.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.replicates import Sample
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.detection import OCCUPANCY
from akaike.kinds.detection.abundance import Abundance
from akaike.kinds.detection.individuals import spare_individuals
from akaike.kinds.detection.occupancy import Occupancy
from akaike.kinds.detection.parts import parts_of
from akaike.kinds.detection.state import Evidence, Summed, logistic
from akaike.kinds.detection.survey import Survey, recorded
from akaike.parallel import pieces
from akaike.solvers.newton import Point

TILE_CELLS = 3 << 14  # larger arrays leave the cache
MOST_STEPS = 1e8  # the sum over sites of the square of their spare individuals


class Observations(NamedTuple):
    """Arrays have a row for each replicate, or one for all."""

    y: Floats
    records: Any
    weights: Floats | None = None  # of the sites
    is_made: Bools | None = None  # where a replicate leaves out some of a site's visits


class Likelihood:
    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        self.survey, self.response = Survey(spec, table), recorded(spec, table)
        self.is_occupancy = spec.family == OCCUPANCY
        self.state_name = OCCUPANCY if self.is_occupancy else "abundance"
        self.parts = {part.name: part for part in parts_of(spec, self.survey, subsets)}
        *of_state, self.detection = self.parts.values()
        self.state = (Occupancy if self.is_occupancy else Abundance)(self.survey, of_state)
        self.size = self.detection.place.stop
        if not self.is_occupancy:
            self._check_counts()

    @cached_property
    def observed(self) -> Observations:
        return self.observations(Sample(self.response.y[None]))

    def observations(self, sample: Sample) -> Observations:
        y, weights, is_made = sample.y, None, None
        if sample.weights is not None:
            weights = self.site_weights(sample.weights)
            if (sample.weights != weights[:, self.survey.site_of]).any():
                is_made = sample.weights > 0
                y = y * is_made
        return Observations(y, self.state.records(y), weights, is_made)

    def site_weights(self, weights: Floats) -> Floats:
        """Each site's visits have its weight, or else are left out."""
        shape = len(weights), self.survey.seasons, -1
        total, count = (self.survey.totals(v).reshape(shape).sum(axis=1) for v in (weights, np.sign(weights)))
        return np.asarray(total / np.maximum(count, 1))

    def grams(self, weights: Floats) -> Floats:
        """For each replicate's weights of the visits, the mean cross-products of each part's columns."""
        grams, of_sites = np.zeros((len(weights), self.size, self.size)), self.site_weights(weights)
        for part in self.parts.values():
            own = (
                weights
                if part is self.detection
                else np.tile(of_sites, len(part.matrix) // self.survey.sites)
            )
            grams[:, part.place, part.place] = part.products.gram(own) / len(part.matrix)
        return grams

    @cached_property
    def gram(self) -> Floats:
        return self.grams(np.ones((1, len(self.survey.table))))

    def at(self, parameters: Floats, data: Observations, replicate: Ints) -> Point:
        tiles = pieces(len(parameters), max(4, TILE_CELLS // self.cells))
        points = [self.point_and_sums(parameters[tile], data, replicate[tile])[0] for tile in tiles]
        return Point(*map(np.concatenate, zip(*points, strict=True)))

    def by_site(self, parameters: Floats, data: Observations) -> Floats:
        """The log-likelihoods, with a row of parameters for each replicate."""
        summed = self.point_and_sums(parameters, data, np.arange(len(parameters)))[1]
        log_odds = self.survey.totals(data.y * self.detection.eta(parameters))
        return np.asarray(
            summed.loglik + log_odds.reshape(len(parameters), self.survey.seasons, -1).sum(axis=1)
        )

    def point_and_sums(self, parameters: Floats, data: Observations, replicate: Ints) -> tuple[Point, Summed]:
        survey, detection = self.survey, self.detection
        is_shared = len(data.y) == 1
        y, eta = data.y if is_shared else data.y[replicate], detection.eta(parameters)
        chance, surprise = logistic(eta)
        if data.is_made is not None:
            chance, surprise = chance * data.is_made[replicate], surprise * data.is_made[replicate]
        weights = np.ones((1, survey.sites)) if data.weights is None else data.weights[replicate]
        slopes = (self._slope_totals @ chance.T).T.reshape(len(eta), len(detection.design), -1)
        evidence = Evidence(
            data.records, replicate * (not is_shared), -survey.totals(surprise), slopes, weights
        )
        loglik, present, gradient, information = summed = self.state.summed(parameters, evidence)
        expected = present.take(survey.occasion_of, axis=1)
        expected *= chance
        if data.weights is not None:
            of_visits = weights.take(survey.site_of, axis=1)
            y, expected = y * of_visits, expected * of_visits
        information[:, detection.place, detection.place] += detection.products.gram(expected * (1 - chance))
        gradient = np.hstack([gradient, y @ detection.matrix - expected @ detection.matrix])
        return Point(np.vecdot(loglik, weights) + np.vecdot(y, eta), gradient, information), summed

    def detection_chance(self, parameters: Floats) -> Floats:
        return logistic(self.detection.eta(parameters))[0]

    def expected(self, parameters: Floats) -> Floats:
        """The mean result of each visit."""
        return self.state.expected(parameters)[:, self.survey.occasion_of] * self.detection_chance(parameters)

    def simulate(self, rng: np.random.Generator, parameters: Floats, count: int) -> Floats:
        present = self.state.draw(rng, parameters, count)[:, self.survey.occasion_of]
        chance = self.detection_chance(parameters)
        if self.is_occupancy:
            return np.asarray(present * (rng.random(present.shape) < chance), dtype=float)
        return np.asarray(rng.binomial(present, chance), dtype=float)

    @cached_property
    def seconds(self) -> float:
        """Of one evaluation for one model."""
        size = len(self.detection.design)
        return len(self.survey.table) * (2e-8 + 2e-9 * size) + self.state.seconds(self.response.y)

    @property
    def cells(self) -> int:
        return len(self.survey.table) + len(self.survey.visit_counts) * self.size // 2

    @cached_property
    def _slope_totals(self) -> Any:
        return self.survey.totals_of_products(-self.detection.matrix)

    def _check_counts(self) -> None:
        y = self.response.y
        if (spare_individuals(self.survey, y) ** 2).sum() + y.max() ** 2 > MOST_STEPS:
            raise AkaikeError(
                f"The counts of {self.response.name} reach {y.max():,.0f} "
                f"({self.survey.table.locate(y == y.max())}), and are past the limit for n_mixture, which "
                "takes each individual to be detected on its own. Check them, or model the counts as they "
                "are, with `family: negbin` and a random effect of the site."
            )
