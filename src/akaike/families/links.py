"""Links, and how each maps onto the scale on which a family writes its density."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from akaike.arrays import Floats
from akaike.families.special import HALF_LOG_2PI

Transform = Callable[[Floats], Floats]
# Takes a linear predictor to a family's own scale, with the first and second derivatives.
Rescaling = Callable[[Floats], tuple[Floats, Floats, Floats]]


@dataclass(frozen=True)
class Link:
    name: str
    apply: Transform
    inverse: Transform
    slope: Callable[[Floats, Floats], Floats]  # of the mean, given the linear predictor and the mean
    lowest: float = -np.inf  # the range of the mean
    highest: float = np.inf
    increasing: bool = True


LINKS = {
    link.name: link
    for link in (
        Link("identity", np.positive, np.positive, lambda eta, _: np.ones_like(eta)),
        Link("log", np.log, np.exp, lambda _, mean: mean, 0),
        Link("inverse", np.reciprocal, np.reciprocal, lambda _, mean: -mean * mean, 0, increasing=False),
        Link(
            "logit",
            lambda mean: np.log(mean / (1 - mean)),
            lambda eta: 1 / (1 + np.exp(-eta)),
            lambda _, mean: mean * (1 - mean),
            0,
            1,
        ),
        Link(
            "probit",
            lambda mean: scipy.special.ndtri(mean),
            lambda eta: scipy.special.ndtr(eta),
            lambda eta, _: np.exp(-0.5 * eta * eta - HALF_LOG_2PI),
            0,
            1,
        ),
        Link(
            "cloglog",
            lambda mean: np.log(-np.log1p(-mean)),
            lambda eta: -np.expm1(-np.exp(eta)),
            lambda eta, _: np.exp(eta - np.exp(eta)),
            0,
            1,
        ),
    )
}


def _probit_to_logit(eta: Floats) -> tuple[Floats, Floats, Floats]:
    below, above = scipy.special.log_ndtr(eta), scipy.special.log_ndtr(-eta)
    slope = np.exp(-0.5 * eta * eta - HALF_LOG_2PI - below - above)
    return below - above, slope, slope * (slope * np.tanh(0.5 * (below - above)) - eta)


def _cloglog_to_logit(eta: Floats) -> tuple[Floats, Floats, Floats]:
    hazard = np.exp(np.clip(eta, -700, 6.5))
    mean = -np.expm1(-hazard)
    slope = hazard / mean
    return hazard + np.log(mean), slope, slope * (1 - slope * np.exp(-hazard))


def _log_to_identity(eta: Floats) -> tuple[Floats, Floats, Floats]:
    mean = np.exp(eta)
    return mean, mean, mean


RESCALINGS: dict[tuple[str, str], Rescaling] = {
    ("probit", "logit"): _probit_to_logit,
    ("cloglog", "logit"): _cloglog_to_logit,
    ("identity", "log"): lambda eta: (np.log(eta), 1 / eta, -1 / eta**2),
    ("inverse", "log"): lambda eta: (-np.log(eta), -1 / eta, 1 / eta**2),
    ("log", "identity"): _log_to_identity,
    ("inverse", "identity"): lambda eta: (1 / eta, -1 / eta**2, 2 / eta**3),
}
