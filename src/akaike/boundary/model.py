"""One fitted model, and what some kinds can say of it row by row."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.needs import Capability
from akaike.families.base import Family
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Term

if TYPE_CHECKING:
    from akaike.boundary.space import ModelSpace


@dataclass(frozen=True)
class Dispersion:
    """A goodness-of-fit statistic over what it should be: for a GLM, Pearson's over its residual df."""

    ratio: float  # may be below 1
    df: float
    p_value: float


@dataclass(frozen=True)
class Parameter:
    part: str  # "" for the mean, a part's name, or "shape"
    name: str  # such as "Shrub[Many]", "theta" or "sigma"
    estimate: float  # NaN where it is withheld
    se: float  # NaN where there is none
    note: str = ""


@dataclass(frozen=True)
class VarianceComponent:
    group: str
    groups: int
    effect: str  # "intercept", or the slope's name
    sd: float
    correlations: tuple[float, ...]  # with the earlier effects of the same random term
    at_boundary: bool


class Smooth(NamedTuple):
    term: Term
    edf: float
    basis_size: int
    bend_df: float  # the part of `edf` that is beyond straight lines


class Replication(NamedTuple):
    """What stands behind a test by F."""

    df: float
    units: float  # rows, or the groups that the terms were measured on


class FittedModel:
    """The defaults suit a model that is no more than a likelihood and a count of parameters."""

    link = ""  # of its first part, in a word
    separated_levels: tuple[str, ...] = ()  # such as "habitat = fen"

    def __init__(self, space: "ModelSpace", included: Bools, fit: Fits) -> None:
        self.space, self.included, self.fit = space, included, fit

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for term, is_in in zip(self.space.terms, self.included[0], strict=True) if is_in)

    @property
    def spec(self) -> ModelSpec:
        return self.space.spec.holding(set(self.terms))

    def fit_measures(self) -> dict[str, float]:
        """Such as "R²", the main one first."""
        return {}

    def k_parts(self) -> dict[str, float]:
        return {"estimated parameters": float(self.fit.k[0])}

    def other_parameters(self) -> tuple[Parameter, ...]:
        """Those that are not among its coefficients."""
        return ()

    def variance_components(self) -> tuple[VarianceComponent, ...]:
        return ()

    @property
    def test_df(self) -> float:
        """What it counts for in a likelihood-ratio test."""
        return float(self.fit.k[0])

    def smooths(self) -> tuple[Smooth, ...]:
        return ()

    def search_df(self, terms: Collection[Term]) -> float:
        """What a test of these terms must add to their df, where chi-square would flatter this fit."""
        return 0.0

    def replication(self, terms: Collection[Term]) -> Replication | None:
        """Where a test of these terms is by F, and not by chi-square."""
        return None

    def dispersion(self, seed: int, is_needed: bool = True) -> Dispersion | None:
        """Asked of the global model, for c-hat. A slow one may be skipped unless it `is_needed`."""
        return None

    def by_row(self) -> dict[str, Floats]:
        """Columns of its own for rows.csv, such as a site's state given its history."""
        return {}

    def likelihood_error(self) -> float:
        """What an exact integral would add to its log-likelihood, where that is only approximate."""
        return 0.0

    def settled_options(self) -> dict[str, Any]:
        """Asked of the global model before the set is fitted: config keys that every candidate then takes."""
        return {}


class Simulable(FittedModel, Capability, ABC):
    absence = "these models cannot be simulated"
    can_overdisperse = True  # whether `simulate` heeds `c_hat`

    @abstractmethod
    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        """New responses on the same design, as replicates by rows, with new random effects."""


class HasResiduals(FittedModel, Capability, ABC):
    """Enough for the search for dependence among the rows."""

    absence = "these models have no residuals"

    @property
    @abstractmethod
    def pearson(self) -> Floats:
        """One by rows: independent and of variance 1, if the model is right."""


class Diagnosable(HasResiduals):
    """Each row has a distribution of its own. Arrays over rows have a first axis of length 1."""

    @property
    @abstractmethod
    def family(self) -> Family: ...

    @property
    @abstractmethod
    def fitted(self) -> Floats:
        """On the scale of the response, and conditional on any random effects."""

    @property
    @abstractmethod
    def fixed_eta(self) -> Floats:
        """Anything that rises with what the predictors alone expect."""

    @property
    @abstractmethod
    def leverage(self) -> Floats: ...

    @property
    @abstractmethod
    def residual_df(self) -> float: ...

    @abstractmethod
    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        """Responses for these rows, given any random effects, and their Pearson residuals."""

    @abstractmethod
    def expected_zeros(self) -> tuple[float, float]:
        """Their number and its variance, less the part that fitting has already matched."""

    def dispersion(self, seed: int = 0, is_needed: bool = True) -> Dispersion:
        statistic, df = float(np.sum(self.pearson**2)), self.residual_df
        if df < 0.5:
            return Dispersion(np.nan, 0, np.nan)
        return Dispersion(statistic / df, df, float(scipy.special.chdtrc(df, statistic)))
