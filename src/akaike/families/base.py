"""What a family must say about itself."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np

from akaike.arrays import Bools, Floats

Shape = Sequence[Floats]  # a family's own parameters, unconstrained, each broadcasting against the rows
Kind = Literal[
    "discrete", "continuous", "continuous with a mass at zero", "continuous with masses at 0 and 1"
]


class Derivatives(NamedTuple):
    """Each row's log-density, its derivative in the predictor, and minus its second derivative."""

    value: Floats
    score: Floats
    weight: Floats


class Family(ABC):
    """A response distribution, written on the scale `t` of its default link.

    The log-density is `kernel + normaliser + constant`. Only the kernel is computed for every row of every
    model, and at a response of zero it is the whole log-density. `trials` is None where each row has one.
    The inverse link gives a row's `location`, which for most families is its mean.
    """

    name: str
    kind: Kind
    links: tuple[str, ...]  # the default first
    domain: str  # what the response must be, to complete "needs ..."
    shapes: tuple[str, ...] = ()  # names of the family's own parameters, the dispersion last
    log_dispersion_ratio = 1.0  # the logarithm of the dispersion as users know it, over the last shape
    limit: str = ""  # what it means when those are at a boundary
    wider: tuple[str, ...] = ()  # the families that add a dispersion to this one
    separate_shapes: tuple[tuple[int, int], ...] = ()  # pairs that share no term of the log-density
    is_count = False
    lacks_zero = False  # so that a hurdle can supply the zeros
    is_located_at_mean = True
    is_mean_proportional = True  # to the location
    is_normal = False  # on the scale of `working`, so least squares fits it
    takes_trials = False
    is_scaled = False  # has a residual scale exp(2 shape): standard errors use Pearson's, and t
    is_glm = True  # standard errors use the expected information, with the shape held fixed
    is_exponential = True  # at a given shape, so that the variance gives the expected information
    has_normaliser = False
    cost = 1.0  # of one kernel, relative to Poisson's, for planning how much to resample

    @abstractmethod
    def outside(self, y: Floats) -> Bools:
        """The rows that this family cannot have produced."""

    @abstractmethod
    def kernel(self, y: Floats, trials: Floats | None, t: Floats, shape: Shape) -> Derivatives: ...

    def normaliser(self, y: Floats, shape: Shape) -> Floats:
        """The part that depends on the shape but not on the mean."""
        return np.zeros_like(y)

    def constant(self, y: Floats, trials: Floats | None) -> Floats:
        return np.zeros_like(y)

    @abstractmethod
    def variance(self, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        """Of the response, or of the proportion where there are trials."""

    @abstractmethod
    def simulate(self, rng: np.random.Generator, mean: Floats, trials: Floats | None, shape: Shape) -> Floats:
        """One response for each element of `mean`."""

    def overdispersed(
        self, rng: np.random.Generator, mean: Floats, trials: Floats | None, c_hat: float
    ) -> Floats:
        """Responses with `c_hat` times the variance, for families without a shape."""
        raise NotImplementedError

    def working(self, y: Floats) -> Floats:
        """The response on the scale on which residuals are taken."""
        return y

    def mean(self, location: Floats, shape: Shape) -> Floats:
        return location

    def moments(self, location: Floats, trials: Floats | None, shape: Shape) -> tuple[Floats, Floats]:
        """The mean and the variance."""
        return self.mean(location, shape), self.variance(location, trials, shape)

    def likelihood(self, y: Floats) -> Kind:
        """What its density of these values can be compared with."""
        return self.kind

    def with_log_dispersion(self) -> Self:
        """The same family, with a last shape that is linear in the logarithm of its dispersion."""
        return self

    def start(self, y: Floats, trials: Floats | None, mean: Floats) -> list[float]:
        """A rough shape, from the moments about `mean`."""
        return []

    def natural(self, shape: Shape) -> list[Floats]:
        """The shape as users know it."""
        return []

    def at_boundary(self, shape: Shape) -> Bools | bool:
        return False

    def off_boundary(self, shape: Floats) -> Floats:
        """A shape from which a search can move. The last axis holds the parameters."""
        return shape


class Mixture(Family):
    """Extra variation that can vanish.

    Its size is sinh²(shape), so that the plain family is an ordinary point which Newton's method reaches.
    """

    is_logged = False  # then its size is exp(shape), as a dispersion formula needs

    def with_log_dispersion(self) -> Self:
        logged = copy.copy(self)
        logged.is_logged = True
        return logged

    def extra(self, shape: Shape) -> Floats:
        return np.asarray((np.exp(shape[0]) if self.is_logged else np.sinh(shape[0]) ** 2) + 1e-13)

    def shape_for(self, extra: float) -> list[float]:
        extra = np.clip(extra, 0.02, 1e12)
        return [float(np.log(extra) if self.is_logged else np.arcsinh(np.sqrt(extra)))]

    def shrunk(self, shape: Floats, share: float) -> Floats:
        """A shape with less of the extra variation."""
        return shape + 2 * float(np.log(share)) if self.is_logged else shape * share

    def at_boundary(self, shape: Shape) -> Bools:
        return self.extra(shape) < (1e-6 if self.is_logged else 1e-7)

    def off_boundary(self, shape: Floats) -> Floats:
        return np.maximum(shape, -7) if self.is_logged else np.where(np.abs(shape) < 1e-2, 0.1, shape)
