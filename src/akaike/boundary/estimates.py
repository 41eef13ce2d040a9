"""Named estimates with their covariance and df, worked out only for the models that need them."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.needs import Capability
from akaike.boundary.space import ModelSpace
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets
from akaike.formula.structure import Term
from akaike.solvers.linalg import CrossProducts, masked, pseudo_inverse

SEPARATED = "separated: its estimate is infinite"
ALIASED = "aliased: the data cannot tell it from other columns"
LOOSE_SHARE = 1e-9
EVERY = slice(None)


@dataclass(frozen=True)
class Estimates:
    """Models of one space. The projectors are None when no model has that trouble."""

    included: Bools  # models by terms
    active: Bools  # models by parameters
    parameters: Floats
    covariance: Floats
    residual_df: Floats
    uses_t: bool
    aliased: Floats | None = None  # onto the directions that the data cannot tell apart
    runaway: Floats | None = None  # onto the directions in which the fit has gone to infinity

    def __len__(self) -> int:
        return len(self.parameters)

    def take(self, models: Ints | Bools | slice) -> "Estimates":
        arrays = {name: value[models] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]


class Coefficients(NamedTuple):
    """Some named estimates, in the user's units, as models by coefficients."""

    part: str  # "" for the first
    names: list[str]  # without the part
    terms: list[Term | None]  # marked with the part; None for an intercept or the like
    value: Floats
    variance: Floats
    is_runaway: Bools  # may have one row for all the models, and so may the next
    is_aliased: Bools
    design: Design | None = None  # with `place`, where they are linear in the parameters
    place: slice = EVERY
    meaning: str = ""  # such as a curve's name: they are averaged only over models in which it is the same
    runaway_reason: str = SEPARATED
    directions: Floats | None = None  # with `design`: coefficients by the parameters at `place`


class GroupEffect(NamedTuple):
    """One level's departure from the population, on the link scale, given the data."""

    group: str
    level: str
    effect: str  # "intercept", or the slope's name
    estimate: float
    sd: float


class Estimable(ModelSpace, Capability):
    absence = "these models have no estimates"

    @abstractmethod
    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        """`c_hat` is given under a quasi criterion, and widens every standard error."""

    @abstractmethod
    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]: ...

    @property
    def coefficient_scale(self) -> Mapping[str, object]:
        """What coefficients mean. Each key is the reason to withhold their averages if its values differ."""
        return {}

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        """The df of t, and a factor for the standard error, of something that moves with these columns."""
        df = estimates.residual_df
        return df if estimates.uses_t else np.full_like(df, np.inf), np.ones_like(df)

    def target_rule(
        self, estimates: Estimates, columns: Collection[str] | None, gradient: Floats
    ) -> tuple[Floats, Floats]:
        """The same, as models by targets, for targets with this gradient: models by targets by parameters."""
        df, widening = self.interval_rule(estimates, columns)
        return df[:, None], widening[:, None]

    def random_effects(self, included: Bools, fit: Fits) -> Iterator[GroupEffect]:
        """Of one model."""
        yield from ()

    def explained(self, included: Bools, fits: Fits) -> Floats:
        """Each model's main measure of fit, such as R², or NaN. Override it where a batch is quicker."""
        models = (self.model(included[[i]], fits.take(slice(i, i + 1))) for i in range(len(fits)))
        return np.array([next(iter(model.fit_measures().values()), np.nan) for model in models])

    @property
    def can_pool(self) -> bool:
        return False

    def pooled(self, subsets: Subsets, fits: Fits, weights: Floats) -> Estimates:
        """Where `can_pool`, one model with the exact mean and covariance of millions."""
        raise NotImplementedError


def from_information(included: Bools, active: Bools, fits: Fits, n: int, c_hat: float | None) -> Estimates:
    """The usual estimates: the stored parameters, with the inverse of their information."""
    size = active.shape[1]
    covariance = pseudo_inverse(masked(fits.information[:, :size, :size], active)) * active[:, None]
    df = np.maximum(n - active.sum(axis=1, dtype=float), 1)
    parameters = fits.parameters[:, :size]
    return Estimates(included, active, parameters, covariance * (c_hat or 1), df, c_hat is not None)


def design_coefficients(
    estimates: Estimates, design: Design, place: slice, part: str = "", mapping: Floats | None = None
) -> Coefficients:
    """The unpenalised coefficients of a linear predictor whose parameters lie at `place`, perhaps mapped."""
    plain = np.flatnonzero(~np.isin(design.term_of, list(design.splines)))
    transform = design.transform[plain] if mapping is None else mapping[plain] @ design.transform
    return Coefficients(
        part,
        [design.names[j] for j in plain],
        [design.terms[t].of_part(part) if t >= 0 else None for t in design.term_of[plain]],
        estimates.parameters[:, place] @ transform.T,
        np.maximum(CrossProducts(transform).quadratic(estimates.covariance[:, place, place]), 0),
        is_loose(estimates.runaway, transform, place),
        is_loose(estimates.aliased, transform, place),
        design,
        place,
        directions=transform,
    )


def is_loose(
    projector: Floats | None, directions: Floats, place: slice = EVERY, share: float = LOOSE_SHARE
) -> Bools:
    """Models by directions: whether each reaches into a model's undetermined part.

    The directions are the same for every model, or else have the models on a first axis.
    """
    if projector is None:
        return np.zeros((1, directions.shape[-2]), dtype=bool)
    block = projector[:, place, place]
    is_shared = directions.ndim == 2
    reach = (
        CrossProducts(directions).quadratic(block) if is_shared else np.vecdot(directions @ block, directions)
    )
    return np.asarray(reach > share * np.vecdot(directions, directions))


def holders(space: ModelSpace, included: Bools, term: Term | None) -> Bools:
    """The models that have a coefficient of this term."""
    return included[:, space.terms.index(term)] if term in space.terms else np.ones(len(included), dtype=bool)
