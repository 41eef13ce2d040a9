"""What is really at the sites, which the likelihood sums over."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.kinds.detection.parts import Part
from akaike.kinds.detection.survey import Survey

IMPOSSIBLE = -1e30  # the log of 0, kept finite so that differences have a meaning


class Evidence(NamedTuple):
    """What the visits contribute, for some models."""

    records: Any  # from `State.records`
    replicate: Ints  # of the records, for each model
    missed: Floats  # models by occasions: the log of the chance that every visit misses what is there
    slopes: Floats  # of that in the parameters of detection: models by parameters by occasions
    weights: Floats  # of the sites: by models, or one row for all


class Summed(NamedTuple):
    """The likelihood but for each detection's log odds, and its derivatives with `slopes` held fixed."""

    loglik: Floats  # models by sites
    present: Floats  # models by occasions: the mean state, given the history
    gradient: Floats  # in the state's own parameters
    information: Floats  # in all the parameters


class State(ABC):
    def __init__(self, survey: Survey, parts: Sequence[Part]) -> None:
        self.survey, self.parts = survey, {part.name: part for part in parts}

    @abstractmethod
    def records(self, y: Floats) -> Any:
        """All that the sum needs to know of these replicates by visits."""

    @abstractmethod
    def summed(self, parameters: Floats, evidence: Evidence) -> Summed: ...

    @abstractmethod
    def expected(self, parameters: Floats) -> Floats:
        """Models by occasions, before any visit."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, parameters: Floats, count: int) -> Ints:
        """Replicates by occasions, from one model."""

    @abstractmethod
    def levels_to_start(self, y: Floats) -> list[dict[str, float]]:
        """Rough linear predictors by part, 0 where not given. The likeliest come first."""

    @abstractmethod
    def seconds(self, y: Floats) -> float:
        """To sum once, for one model."""


def logistic(eta: Floats) -> tuple[Floats, Floats]:
    """The chance, and minus the log of its complement."""
    odds = np.exp(eta)
    return odds / (1 + odds), np.log1p(odds)


def either(eta: Floats, log_if_so: Floats, log_if_not: Floats) -> tuple[Floats, Floats, Floats]:
    """For an event with these log odds: the data's log-likelihood, and its chance before and after them."""
    prior, normaliser = logistic(eta)
    log_if_so = log_if_so + eta
    gap = log_if_so - log_if_not
    lesser = np.exp(-np.minimum(np.abs(gap), 200))
    loglik = np.maximum(log_if_so, log_if_not) + np.log1p(lesser) - normaliser
    return loglik, prior, np.where(gap > 0, 1, lesser) / (1 + lesser)
