"""Models of one blueprint that are fitted together, each to the data or to a replicate of it."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.replicates import Sample
from akaike.families.base import Derivatives, Shape
from akaike.kinds.regression.blueprint import Blueprint
from akaike.solvers.newton import TOLERANCE

EVERY = slice(None)
ROUGH_TOLERANCE = 1e-3


class Aim(Enum):
    """What a fit is for, as its tolerance. Replicates are fitted roughly: one start, and no diagnosis."""

    RESULT = TOLERANCE
    LIKELIHOOD = ROUGH_TOLERANCE  # of a replicate, without its information
    CURVATURE = 2e-2  # a replicate's coefficients and their information


def observed_sample(blueprint: Blueprint) -> Sample:
    return multiplied(blueprint, Sample(blueprint.response.y[None]))


def multiplied(blueprint: Blueprint, sample: Sample) -> Sample:
    """With any weights that multiply the log-likelihood. Its `sizes` are then their sums, and not `n`."""
    if (multipliers := blueprint.response.multipliers) is None:
        return sample
    return Sample(
        sample.y, multipliers * (np.ones((len(sample), 1)) if sample.weights is None else sample.weights)
    )


@dataclass(frozen=True)
class Batch:
    blueprint: Blueprint
    active: Bools  # models by parameters
    sample: Sample
    replicate: Ints  # of each model
    aim: Aim = Aim.RESULT

    def __len__(self) -> int:
        return len(self.active)

    @property
    def has_latent(self) -> bool:
        """Whether any of its models has random effects or smooths."""
        return bool(self.active[:, self.blueprint.slices.random.start :].any())

    @property
    def is_rough(self) -> bool:
        return self.aim is not Aim.RESULT

    @property
    def tolerance(self) -> float:
        return float(self.aim.value)

    def take(self, models: Ints | Bools | slice) -> "Batch":
        return replace(self, active=self.active[models], replicate=self.replicate[models])

    def each(self, per_replicate: Floats) -> Floats:
        """From replicates to models. A single row is left to broadcast."""
        return per_replicate if len(per_replicate) == 1 else per_replicate[self.replicate]

    def derivatives(self, eta: Floats, auxiliary: Shape, rows: slice = EVERY) -> Derivatives:
        trials, weights = self.blueprint.response.trials, self.sample.weights
        y = self.each(self.sample.y[:, rows]).astype(eta.dtype, copy=False)
        trials = None if trials is None else trials[rows].astype(eta.dtype, copy=False)
        derivatives = self.blueprint.distribution.derivatives(y, trials, eta, auxiliary)
        if weights is None:
            return derivatives
        weights = self.each(weights[:, rows]).astype(eta.dtype, copy=False)
        return Derivatives(*(weights * part for part in derivatives))

    def row_information(self, eta: Floats, auxiliary: Shape) -> Floats:
        y, trials = self.each(self.sample.y), self.blueprint.response.trials
        weights = self.blueprint.distribution.information(y, trials, eta, auxiliary)
        return weights if self.sample.weights is None else weights * self.each(self.sample.weights)

    def expected_information(self, eta: Floats, auxiliary: Shape) -> Floats:
        """Free of each row's own residual, which observed weights are not."""
        blueprint = self.blueprint
        if blueprint.family.is_exponential and not blueprint.zero:
            return self.row_information(eta, auxiliary)
        step = 1e-6 * blueprint.mean.unit
        weights = blueprint.distribution.pearson_weights(blueprint.response.trials, eta, auxiliary, step)
        return weights if self.sample.weights is None else weights * self.each(self.sample.weights)

    def normaliser(self, shape: Shape) -> Floats:
        """The family's normaliser, for each model: by rows if the dispersion varies, and otherwise summed."""
        family, tally, weights = self.blueprint.family, self.sample.tally, self.sample.weights
        if tally is not None and not self.blueprint.dispersion:
            return np.asarray(np.vecdot(family.normaliser(tally[0], shape), self.each(tally[1]))[:, None])
        by_row = family.normaliser(self.each(self.sample.y), shape)
        by_row = by_row if weights is None else by_row * self.each(weights)
        return by_row if self.blueprint.dispersion else by_row.sum(axis=1, keepdims=True)

    def constant(self) -> Floats:
        # Simulations compare models of one family, so it cancels.
        if self.is_rough and len(self.sample.y) > 1:
            return np.zeros(1)
        constants = self.blueprint.distribution.constant(self.sample.y, self.blueprint.response.trials)
        return self.each(self.sample.total(constants))
