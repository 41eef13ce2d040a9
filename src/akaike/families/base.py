"""What a family must say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats

Shape = Sequence[Floats]  # a family's own parameters, unconstrained, each broadcasting against the rows
Kind = Literal["discrete", "continuous", "continuous with a mass at zero"]


class Derivatives(NamedTuple):
    """Each row's log-density, its derivative in the predictor, and minus its second derivative."""

    value: Floats
    score: Floats
    weight: Floats


class Family(ABC):
    """A response distribution, written on the scale `t` of its default link.

    The log-density is `kernel + normaliser + constant`. Only the kernel is computed for every row of every
    model, and at a response of zero it is the whole log-density. `trials` is None where each row has one.
    """

    name: str
    kind: Kind
    links: tuple[str, ...]  # the default first
    domain: str  # what the response must be, to complete "needs ..."
    shapes: tuple[str, ...] = ()  # names of the family's own parameters
    limit: str = ""  # what it means when those are at a boundary
    wider: tuple[str, ...] = ()  # the families that add a dispersion to this one
    is_count = False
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

    def log_mean_shift(self, shape: Shape) -> Floats | None:
        """What to add to the linear predictor to get the link of the mean, if anything."""
        return None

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

    @staticmethod
    def extra(shape: Shape) -> Floats:
        return np.asarray(np.sinh(shape[0]) ** 2 + 1e-13)

    @staticmethod
    def shape_for(extra: float) -> list[float]:
        return [float(np.arcsinh(np.sqrt(np.clip(extra, 0.02, 1e6))))]

    def at_boundary(self, shape: Shape) -> Bools:
        return self.extra(shape) < 1e-7

    def off_boundary(self, shape: Floats) -> Floats:
        return np.where(np.abs(shape) < 1e-2, 0.1, shape)
