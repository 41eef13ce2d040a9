"""What the fitters share. A model's parameters are its regression's, the rest of theta, and `SAMPLED`."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble, flag
from akaike.boundary.replicates import Sample
from akaike.design.groupings import deviation, deviation_parameter
from akaike.kinds.correlated.covariance.dependence import Dependence
from akaike.kinds.correlated.fitting.laplace import Mode
from akaike.kinds.correlated.fitting.working import WorkingModel
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.kinds.regression.fitting.troubles import boundaries, without_aliased

SAMPLED = 2  # the mean and the deviation of the latent effects over the rows, which predictions average over
NO_CORRELATION = Trouble.RIDGE  # the range is then anything small, or anything at all


class Departures(NamedTuple):
    """How far one model's rows are from what its predictors expect, on the link scale, over `sigma`."""

    values: Floats
    precision: Floats  # given the correlated and random effects
    sigma: float = 1.0
    mode: Mode | None = None


class Fitter(ABC):
    """For the data or, given a sample whose weights are 0 or 1, roughly for its replicates."""

    def __init__(self, blueprint: Blueprint, dependence: Dependence, sample: Sample | None = None) -> None:
        self.blueprint, self.dependence, self.sample = blueprint, dependence, sample
        own = blueprint.slices.size + np.arange(dependence.unequal.start)
        unequal = blueprint.slices.dispersion.start + np.arange(dependence.size - len(own))
        self.theta = np.append(own, unequal)  # its places among the parameters
        self.size = blueprint.slices.size + len(own) + SAMPLED

    def batch(self, included: Bools, replicate: Ints | None = None) -> Batch:
        return batch_of(self.blueprint, included, self.sample, replicate)

    def free(self, batch: Batch) -> Bools:
        """The regression's own places for random effects only repeat what theta says."""
        free = np.zeros((len(batch), self.size), dtype=bool)
        free[:, self.theta] = True
        free[:, : self.blueprint.slices.size] = batch.active
        free[:, self.blueprint.slices.random] = False
        return free

    def fit(self, included: Bools, guide: Fits | None = None, replicate: Ints | None = None) -> Fits:
        batch, is_aliased = without_aliased(self.batch(included, replicate))
        start = (
            None
            if guide is None
            else np.broadcast_to(guide.parameters[:, : self.size], (len(batch), self.size))
        )
        with np.errstate(all="ignore"):
            loglik, trouble, parameters, information = self.maximise(batch, start)
            theta, random = parameters[:, self.theta], self.blueprint.slices.random
            relative = deviation(theta[:, self.dependence.random])
            parameters[:, random] = deviation_parameter(relative * self.scale(parameters)[:, None])
            trouble |= boundaries(self.blueprint, parameters) & ~np.uint8(NO_CORRELATION)
            trouble |= flag(self.dependence.has_vanished(theta), NO_CORRELATION) | flag(
                is_aliased, Trouble.ALIASED
            )
        k = self.free(batch).sum(axis=1, dtype=float)
        return Fits(loglik, k, trouble, parameters, information, np.zeros((len(batch), 0)))

    @abstractmethod
    def maximise(self, batch: Batch, start: Floats | None) -> tuple[Floats, Ints, Floats, Floats]:
        """The log-likelihood, the trouble, the parameters and their information."""

    @abstractmethod
    def scale(self, parameters: Floats) -> Floats:
        """From the deviations that theta gives to those on the scale of the design's columns."""

    @abstractmethod
    def working(self, parameters: Floats) -> WorkingModel:
        """The linear model that stands for these, with a replicate for each of them or of the sample."""

    @abstractmethod
    def departures(self, parameters: Floats) -> Departures: ...

    @abstractmethod
    def seconds(self, models: float) -> float:
        """For each of so many warm-started fits."""
