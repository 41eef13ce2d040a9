"""Refitting to simulated responses and to reweighted rows."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.model import FittedModel
from akaike.boundary.needs import Capability
from akaike.boundary.space import ModelSpace
from akaike.design.subsets import Subsets
from akaike.solvers.linalg import weighted_grams


@dataclass(frozen=True)
class Sample:
    """Responses and row weights, as replicates by rows. One row of responses serves every replicate."""

    y: Floats
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y if self.weights is None else self.weights)

    @cached_property
    def sizes(self) -> Floats:
        return (
            np.full(len(self), float(self.y.shape[1])) if self.weights is None else self.weights.sum(axis=1)
        )

    @cached_property
    def tally(self) -> tuple[Floats, Floats] | None:
        """The distinct responses and each replicate's weight on them, unless they outnumber the rows."""
        values, codes = np.unique(self.y, return_inverse=True)
        if len(values) > self.y.shape[1]:
            return None
        codes = codes.reshape(self.y.shape) + len(values) * np.arange(len(self))[:, None]
        weights = None if self.weights is None else self.weights.ravel()
        counts = np.bincount(codes.ravel(), weights, len(self) * len(values))
        return values, counts.reshape(len(self), -1).astype(float)

    def total(self, values: Floats) -> Floats:
        """Each replicate's weighted sum."""
        return np.asarray((values if self.weights is None else values * self.weights).sum(axis=1))

    def grams(self, columns: Floats) -> Floats:
        """X'WX for each replicate, or just once if there are no weights."""
        return (columns.T @ columns)[None] if self.weights is None else weighted_grams(columns, self.weights)


@dataclass(frozen=True)
class Replicates:
    """Where `units` is given, a row weight above 1 means that many separate copies of its unit."""

    sample: Sample
    units: Ints | None = None
    origin: Floats | None = None  # the global parameters that simulated responses came from


class Units(NamedTuple):
    """Rows that stay together when the data are resampled: a group, a site, a block of time or space."""

    name: str
    codes: Ints  # from 0, without gaps
    column: str = ""  # the table's column, where the units are its levels
    may_split: bool = True  # whether a subsample may take part of a unit

    @property
    def size(self) -> int:
        return int(self.codes.max()) + 1


class Shortcut(NamedTuple):
    """Every subset's fit to some replicates, at far less than the cost of refitting each."""

    logliks: Callable[[Replicates], tuple[Floats, Floats | Ints]]  # with k, as subsets by replicates
    seconds: float  # for one replicate
    is_exact: bool
    is_doubtful: bool = False  # so that more time should go on exact refits before it is used


class Resamplable(ModelSpace, Capability):
    absence = "these models cannot be refitted to other samples"

    def units(self) -> list[Units]:
        """The ways in which rows depend on each other. With none, rows are resampled one by one."""
        return []

    @abstractmethod
    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        """Each model on its replicate, starting from its row of `guides`. A rough tolerance will do."""

    def refit_seconds(self, share: float) -> float:
        return self.fit_seconds(share)

    def sizes(self, sample: Sample) -> Floats:
        """Each replicate's `n`."""
        return sample.sizes

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        """`whole` is the global model."""
        return None

    @abstractmethod
    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        """What models that never saw these rows expect of them: models by rows, perhaps by categories."""

    def held_out_loss(self, expected: Floats, rows: Ints) -> Floats:
        """The squared error of each row, for predictions that have these rows on their second axis."""
        return (expected - self.response.observed[rows]) ** 2


def as_copies(y: Floats, weights: Floats) -> tuple[Ints, Ints, Sample]:
    """Each row as often as any replicate has it: the rows, which copy each is, and the replicates on them."""
    most = weights.max(axis=0).astype(np.intp)
    rows = np.repeat(np.arange(len(most)), most)
    copies = np.arange(len(rows)) - np.repeat(np.cumsum(most) - most, most)
    return rows, copies, Sample(y[:, rows], (weights[:, rows] > copies).astype(float))
