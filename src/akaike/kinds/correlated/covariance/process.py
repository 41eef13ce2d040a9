"""What a correlated process offers, whether it runs along time, space or a tree."""

from abc import ABC, abstractmethod

import numpy as np

from akaike.arrays import Floats
from akaike.kinds.correlated.places import Places

STEEPNESS = 2.5
FURTHEST = 12.0  # a parameter beyond which the likelihood no longer moves


def share(parameter: Floats) -> Floats:
    """From 0 to 1: logistic in the middle, with each end an ordinary point that Newton's method reaches."""
    return np.asarray(0.5 + 0.5 * np.tanh(STEEPNESS * np.sin(parameter / STEEPNESS)) / np.tanh(STEEPNESS))


class Factor(ABC):
    """S = K + 1/w for each model: a covariance over places or rows, and noise of precision w."""

    log_determinant: Floats  # of I + Kw; NaN where S is no covariance

    @abstractmethod
    def solve(self, values: Floats) -> Floats: ...

    @abstractmethod
    def inverse_diagonal(self) -> Floats: ...

    @abstractmethod
    def whiten(self, values: Floats) -> Floats:
        """Values that are independent and standard normal, if the columns have covariance S."""


class Process(ABC):
    """A correlation over places. Its one parameter is unconstrained, and of no account if `size` is 0."""

    size = 1
    scan: Floats  # values to start from, from weak correlation to strong
    nearest: float  # the least distance between two places of a group
    widest: float
    seconds: float  # of one factorisation
    cells: int  # that one factorisation holds

    def __init__(self, places: Places) -> None:
        self.places = places

    @abstractmethod
    def natural(self, parameter: Floats) -> Floats:
        """Phi, the range, lambda or alpha."""

    @abstractmethod
    def correlation(self, parameter: Floats, distances: Floats) -> Floats: ...

    @abstractmethod
    def factor(self, parameter: Floats, variance: Floats, precision: Floats) -> Factor: ...

    @abstractmethod
    def colour(self, parameter: Floats, noise: Floats) -> Floats:
        """From independent standard normal draws to draws of the process."""
